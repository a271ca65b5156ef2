package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// A trace is parsed once, and kept packed, in four to eight bytes a packet. One that is longer
// than mostPacked, or finds no room for a temporary file, is parsed again by each run.
const (
	mostInMemory = 256 << 10
	mostPacked   = 1 << 30 // since the folder of temporary files may itself be memory
)

// packed is a whole trace, as the varints of [batch.pack].
type packed struct {
	data    io.ReaderAt
	batches []extent
}

type extent struct {
	offset     int64
	size, rows int
}

// recorder is a decoder that packs what passes through it, and hands that over if it reaches the end.
type recorder struct {
	decoder
	done    func(*packed) // nil once it has been called, or the recording is given up
	batches []extent
	pending []byte // not yet in the file
	written int64
	file    *os.File
}

func (r *recorder) fill(b *batch) error {
	err := r.decoder.fill(b)
	if err == nil && r.done != nil && r.record(b) != nil {
		r.giveUp()
	}
	return err
}

func (r *recorder) close() {
	r.giveUp()
	r.decoder.close()
}

func (r *recorder) giveUp() {
	if r.done != nil && r.file != nil {
		_ = r.file.Close() // nothing in it is needed
	}
	r.done, r.pending = nil, nil
}

func (r *recorder) record(b *batch) error {
	start, last := len(r.pending), len(b.packets) < batchRows
	r.pending = b.pack(r.pending)
	r.batches = append(r.batches, extent{r.written + int64(start), len(r.pending) - start, len(b.packets)})
	if len(r.pending) > mostInMemory || last && r.file != nil {
		if err := r.spill(); err != nil {
			return err
		}
	}
	if last {
		whole := &packed{r.file, r.batches}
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

// pack appends a batch's packets and then its needs, with ticks and rows as differences.
func (b *batch) pack(data []byte) []byte {
	tick, row := int64(0), int32(0)
	for i := range b.packets {
		p := &b.packets[i]
		data = binary.AppendUvarint(data, uint64(p.Created-tick))
		data = binary.AppendUvarint(data, uint64(p.Src))
		data = binary.AppendUvarint(data, uint64(p.Dst))
		data, tick = binary.AppendUvarint(data, uint64(p.Flits)), p.Created
	}
	for _, n := range b.needs {
		data = binary.AppendUvarint(data, uint64(n.row-row))
		data, row = binary.AppendUvarint(data, uint64(n.row-n.earlier)), n.row
	}
	return data
}

// unpacker is the decoder of a packed trace.
type unpacker struct {
	*packed
	next   int // batch
	buffer []byte
}

func (*unpacker) close() {}

func (u *unpacker) fill(b *batch) error {
	at := u.batches[u.next]
	u.buffer = slices.Grow(u.buffer[:0], at.size)[:at.size]
	if n, err := u.data.ReadAt(u.buffer, at.offset); n < at.size {
		return fmt.Errorf("reading a trace from its temporary file: %w", err)
	}
	data, read := u.buffer, 0
	take := func() (value int64) {
		for shift := 0; ; shift += 7 {
			c := data[read]
			read++
			if value |= int64(c&0x7f) << (shift & 63); c < 0x80 {
				return value
			}
		}
	}
	tick, row := int64(0), int32(0)
	for i := range at.rows {
		tick += take()
		b.add(tick, int32(take()), int32(take()), int32(take()), int32(u.next*batchRows+i))
	}
	for read < len(data) {
		row += int32(take())
		b.needs = append(b.needs, need{row, row - int32(take())})
	}
	u.next++
	return nil
}
