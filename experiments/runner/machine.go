package runner

import (
	"fmt"
	"io"
	"os"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/cespare/xxhash/v2"
	"github.com/pbnjay/memory"
)

// MachineMemory returns the bytes that this process may use, or 0 if that is unknown.
func MachineMemory() int64 {
	total := memory.TotalMemory()
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 { // a container, or a scheduler's job
		total = min(total, limit)
	}
	return int64(total)
}

// modelSource is a digest of the source code on which results depend. The Makefile has the linker set it.
var modelSource string //nolint:gochecknoglobals // constant once linked

// ModelVersion names the code that produces results, so that no result is reused by other code.
// In a program that make did not build, such as one with a topology of its own, it is a digest of the program.
func ModelVersion() (string, error) {
	if modelSource != "" {
		return modelSource, nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("finding the model's version: %w", err)
	}
	defer func() { _ = program.Close() }()
	digest := xxhash.New() // at several GB/s, since every start pays for it
	_, err = io.Copy(digest, program)
	return fmt.Sprintf("program-%016x", digest.Sum64()), err
}
