package config

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/cespare/xxhash/v2"

	"dualnet/topology/setting"
)

// identity digests the settings that affect the variant's results, and returns the files among them.
func (v *variant) identity(known inputs) (digest string, files []*input, err error) {
	text := make([]byte, 0, 1024)
	for r := range v.settings.values {
		if len(r.texts) == 0 || !v.affectsResult(r.key) {
			continue
		}
		text = append(append(text, '\n'), r.key...)
		for _, item := range r.texts {
			if r.file {
				file, err := known.read(item)
				if err != nil {
					return "", nil, v.locate(setting.Errorf(r.key, "cannot read %s: %v", item, cause(err)))
				}
				item, files = file.digest, append(files, file)
			}
			text = append(append(text, 0), item...)
		}
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:]), files, nil
}

// input is a file that a config names, as it was when the config was planned.
type input struct {
	path, digest string
	info         fs.FileInfo
}

// inputs holds each file by its path.
type inputs map[string]*input

func (known inputs) read(path string) (*input, error) {
	if file, ok := known[path]; ok {
		return file, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	hash := xxhash.New() // it must keep up with the reading of a long trace
	if _, err := io.Copy(hash, file); err != nil {
		return nil, err
	}
	known[path] = &input{path, string(hash.Sum(nil)), info}
	return known[path], nil
}

// CheckFiles returns an error if a file has changed since the curve's identity was taken, so that
// a result may not belong to that identity.
func (c *Curve) CheckFiles() error {
	for _, file := range c.files {
		if now, err := os.Stat(file.path); err != nil || now.Size() != file.info.Size() || !now.ModTime().Equal(file.info.ModTime()) {
			return fmt.Errorf("%s has changed during the run; start the run again", file.path)
		}
	}
	return nil
}
