// Package config turns a config file into checked curves that are ready to run.
//
// Every mistake is a *setting.Error that names the file, the line and the key.
package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dualnet/topology/setting"
)

// Limits on a config. Past them it is refused.
const (
	MaxBytes        = 1 << 20   // of the file
	MaxPorts        = 1 << 24   // in use in one network
	MaxCombinations = 100_000   // of settings other than the seed and the load
	MaxPoints       = 1_000_000 // a curve with load: auto counts as AutoPoints
)

// AutoPoints is about how many loads load: auto takes.
const AutoPoints = 10

// Source is a config as the user gave it.
type Source struct {
	File string   `json:"file"` // names it in messages
	Dir  string   `json:"dir"`  // the folder that its paths are relative to
	Text string   `json:"text"`
	Set  []string `json:"set,omitempty"` // KEY=VALUE overrides, with dotted keys
}

// ReadFile reads a config file.
func ReadFile(path string) (Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return Source{}, unreadable(path, err)
	}
	defer func() { _ = file.Close() }()
	return Read(file, path)
}

// Read reads a config as if it were the named file.
func Read(r io.Reader, path string) (Source, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return Source{}, unreadable(path, err)
	}
	dir, err := setting.Absolute(filepath.Dir(path))
	return Source{File: path, Dir: dir, Text: string(text)}, err
}

func unreadable(path string, err error) error {
	return setting.LineErrorf(path, 0, "%v; name a config file, such as one that 'dualnet example NAME' prints", cause(err))
}

// cause returns a file error without the operation and the path.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
