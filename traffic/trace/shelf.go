package trace

import (
	"cmp"
	"io"
)

// mostShelved returns the most that the blocks in a run's memory weigh, if it can read the others from their file.
// It leaves room for the network.
func mostShelved(sources int) int {
	const most, least, perSource = 100 << 20, 32 << 20, 200
	return max(least, most-perSource*sources)
}

// weight is the bytes of a block, with about those of the lists in which its rows may wait.
func (b *block) weight() int { return b.bytes + 2*b.count*int((b.needs.width+7)/8) }

// shelf keeps blocks at hand: some in memory, and the rest behind a small cache of their file.
type shelf struct {
	room  int // bytes
	file  io.ReaderAt
	lines *[cacheLines]cacheLine
	err   error // of the first reading that failed. The values from then on are their columns' least.
}

const cacheLines, lineBytes = 1 << 13, 256

type cacheLine struct {
	end  int64 // in the file, of its lineBytes; 0 if it is empty
	data [lineBytes + word]byte
}

// put takes a block, and drops its data if there is no room.
func (s *shelf) put(b *block) {
	if b.weight() <= s.room || b.file == nil {
		s.room -= b.weight()
		return
	}
	if s.file == nil {
		s.file, s.lines = b.file, new([cacheLines]cacheLine)
	}
	for _, c := range b.columns() {
		c.data = nil
	}
}

func (s *shelf) remove(b *block) {
	if b.ticks.data != nil {
		s.room += b.weight()
	}
}

// at returns a value of a block that was put.
func (s *shelf) at(c *column, i int) int64 {
	if c.data != nil {
		return c.at(i)
	}
	bit := uint(i) * c.width
	offset := c.offset + int64(bit/8)
	line, start := &s.lines[offset/lineBytes%cacheLines], offset/lineBytes*lineBytes
	if line.end != start+lineBytes {
		if n, err := s.file.ReadAt(line.data[:], start); int64(n) < offset-start+word {
			s.err = cmp.Or(s.err, unreadable(err))
			return c.least
		}
		line.end = start + lineBytes
	}
	return c.decode(line.data[offset-start:], bit%8)
}
