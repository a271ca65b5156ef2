package trace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"dualnet/topology/hot"
)

// A trace is parsed once, and kept packed, in two to ten bytes a packet. One that is longer
// than mostPacked, or finds no room for a temporary file, is parsed again by each run.
const (
	mostInMemory = 256 << 10
	mostPacked   = 1 << 30 // since the folder of temporary files may itself be memory
)

// packed is the blocks of a whole trace. Each has either data or a file.
type packed []block

// recorder keeps a trace's blocks, and hands them over if it gets the last.
type recorder struct {
	done   func(*packed) // nil once it has been called, or if nothing is to be recorded
	blocks packed
	bytes  int64
	file   *os.File // for those past mostInMemory. It has no name, and so lasts no longer than the process or the plan.
}

// add tells a block where it is kept, if it can be.
func (r *recorder) add(b *block) {
	if r.done == nil {
		return
	}
	kept, err := r.keep(b)
	if err != nil {
		r.done, r.blocks = nil, nil
		return
	}
	if r.blocks = append(r.blocks, kept); b.last() {
		r.done(new(r.blocks))
		r.done, r.file = nil, nil
	}
}

func (r *recorder) keep(b *block) (_ block, err error) {
	offset := r.bytes
	switch r.bytes += int64(b.bytes); {
	case r.bytes <= mostInMemory:
		return block{slices.Clone(b.data), b.layout}, nil
	case r.bytes > mostPacked:
		err = io.ErrShortWrite
	case r.file == nil:
		r.file, err = namelessFile()
	}
	if err == nil {
		_, err = r.file.WriteAt(b.data, offset)
	}
	if err == nil {
		b.file, b.offset = r.file, offset
	}
	return block{layout: b.layout}, err
}

func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "dualnet-trace-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil { // as on Windows
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return file, nil
}

// close drops a recording that is not whole.
func (r *recorder) close() {
	if r.file != nil {
		_ = r.file.Close() // nothing in it is needed
	}
}

// rereading is the source of a packed trace.
type rereading struct{ rest packed }

func (*rereading) close() {}

func (r *rereading) next(b *block) error {
	kept := &r.rest[0]
	b.layout, b.data, r.rest = kept.layout, hot.Resized(b.data, kept.bytes), r.rest[1:]
	if kept.file == nil {
		copy(b.data, kept.data)
	} else if n, err := b.file.ReadAt(b.data, b.offset); n < b.bytes {
		return unreadable(err)
	}
	return nil
}

func unreadable(err error) error {
	return fmt.Errorf("reading a trace from its temporary file: %w", err)
}
