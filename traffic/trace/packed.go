package trace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// A trace is parsed once, and kept packed, in four to eight bytes a packet. One that is longer
// than mostPacked, or finds no room for a temporary file, is parsed again by each run.
const (
	mostInMemory = 256 << 10
	mostPacked   = 1 << 30 // since the folder of temporary files may itself be memory
)

// packed is the blocks of a whole trace.
type packed struct {
	data   io.ReaderAt
	bounds []int64 // where each block begins, and the last ends
}

// recorder gathers a trace's blocks, and hands them over if it gets the last.
type recorder struct {
	done    func(*packed) // nil once it has been called, or if nothing is to be recorded
	bounds  []int64
	pending []byte // not yet in the file
	written int64
	file    *os.File
}

func (r *recorder) add(data []byte, last bool) {
	if r.done != nil && r.record(data, last) != nil {
		r.giveUp()
	}
}

func (r *recorder) giveUp() {
	if r.done != nil && r.file != nil {
		_ = r.file.Close() // nothing in it is needed
	}
	r.done, r.pending = nil, nil
}

func (r *recorder) record(data []byte, last bool) error {
	r.pending = append(r.pending, data...)
	r.bounds = append(r.bounds, r.written+int64(len(r.pending)))
	if len(r.pending) > mostInMemory || last && r.file != nil {
		if err := r.spill(); err != nil {
			return err
		}
	}
	if last {
		whole := &packed{r.file, append([]int64{0}, r.bounds...)}
		if r.file == nil {
			whole.data = bytes.NewReader(r.pending)
		}
		r.done(whole)
		r.done = nil
	}
	return nil
}

// spill moves what is pending to a file without a name, which so lasts no longer than the process or the plan.
func (r *recorder) spill() (err error) {
	if r.file == nil {
		if r.file, err = os.CreateTemp("", "dualnet-trace-"); err != nil {
			return err
		}
		if err := os.Remove(r.file.Name()); err != nil { // as on Windows
			return errors.Join(err, r.file.Close(), os.Remove(r.file.Name()))
		}
	}
	if r.written += int64(len(r.pending)); r.written > mostPacked {
		return io.ErrShortWrite
	}
	_, err = r.file.Write(r.pending)
	r.pending = r.pending[:0]
	return err
}

// rereading is the source of a packed trace.
type rereading struct {
	*packed
	blocks int // read so far
}

func (*rereading) close() {}

func (r *rereading) next() (block, error) {
	from, to := r.bounds[r.blocks], r.bounds[r.blocks+1]
	data := make([]byte, to-from)
	if n, err := r.data.ReadAt(data, from); n < len(data) {
		return block{}, unreadable(err)
	}
	r.blocks++
	return blockOf(data, r.data, from), nil
}

func unreadable(err error) error {
	return fmt.Errorf("reading a trace from its temporary file: %w", err)
}
