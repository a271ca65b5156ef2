//go:build unix

package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"os"
)

// stream writes a file without holding it, since a child's peak memory counts from that of this process.
func stream(path string, gzipped bool, write func(io.Writer)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, closeOut := io.Writer(file), func() error { return nil }
	if gzipped {
		zipped := gzip.NewWriter(file)
		out, closeOut = zipped, zipped.Close
	}
	w := bufio.NewWriter(out) // whose Flush reports errors
	write(w)
	return errors.Join(w.Flush(), closeOut(), file.Sync(), file.Close())
}
