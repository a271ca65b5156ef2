package sheet

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"

	"dualnet/topology/setting"
)

// Unpack returns a file's content, which may be compressed with gzip or bzip2.
func Unpack(name string, in io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(in, 1<<16)
	start, _ := buffered.Peek(3) // an error comes again with the first read
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		plain, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, unreadable(name, 0, err)
		}
		return plain, nil
	case string(start) == "BZh":
		return bzip2.NewReader(buffered), nil
	}
	return buffered, nil
}

// filling reads as much as it is asked for, so that a scanner looks at long lines only a few times.
type filling struct{ io.Reader }

func (f filling) Read(buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = f.Reader.Read(buffer[n:])
		n += more
	}
	return n, err
}

// wholeLines is a bufio.SplitFunc that yields many lines at once.
func wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	if !atEOF && end > 0 {
		if end = bytes.LastIndexByte(data, '\n') + 1; end == 0 {
			end = bytes.LastIndexByte(data[:len(data)-1], '\r') + 1 // a last \r may be half a line break
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// cutLine cuts text at its first \n, \r\n or \r.
func cutLine(text []byte) (line, rest []byte) {
	for i, c := range text {
		if c == '\n' || c == '\r' {
			return text[:i], text[i+breakLength(text[i:]):]
		}
	}
	return text, nil
}

// breakLength returns the length of the line break with which text begins.
func breakLength(text []byte) int {
	if text[0] == '\r' && len(text) > 1 && text[1] == '\n' {
		return 2
	}
	return 1
}

func unreadable(name string, line int, err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return setting.LineErrorf(name, line, "the line is longer than %d MiB, the limit; write one row on each line", LongestLine>>20)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return setting.LineErrorf(name, 0, "cannot be read: %v; check the path", failure.Err)
	}
	return setting.LineErrorf(name, 0, "is damaged or cut short (%v); copy or compress it again", err)
}

func tooLarge(name string, maxBytes int64) error {
	return setting.LineErrorf(name, 0, "holds more than %d MiB, the limit for this kind of file; use a smaller one", maxBytes>>20)
}
