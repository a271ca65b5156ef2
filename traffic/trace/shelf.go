package trace

import (
	"cmp"

	"dualnet/topology/hot"
)

// memoryFor returns the bytes that a run's blocks and backlog may take before it reads some blocks from their file.
// For ten million packets, that leaves room in 200 MB for their links and for the network.
func memoryFor(packets int64, sources int) int {
	const fewPackets, perPacket, perSource = 10_000_000, 8, 200
	all := perPacket * max(packets, fewPackets)
	return int(max(all/4, all-perSource*int64(sources)))
}

// shelf reads the blocks that have no data in memory, through a small cache of their file.
type shelf struct {
	lines []cacheLine
	err   error // of the first reading that failed. The values from then on are wrong.
}

const cacheLines, lineBytes, longestRow = 1 << 12, 256, 32

type cacheLine struct {
	start, end int64 // in the file
	data       [lineBytes + longestRow]byte
}

// at returns a value of any block.
func (s *shelf) at(b *block, c *column, i int) int64 {
	if b.data != nil {
		return c.at(b.data, i)
	}
	return c.decode(hot.Load(s.read(&b.layout, c.place(i)), 0))
}

// read returns a row's worth of a block's data, from some byte on.
func (s *shelf) read(l *layout, at int) []byte {
	if s.lines == nil {
		s.lines = make([]cacheLine, cacheLines)
	}
	offset, end := l.offset+int64(at), l.offset+int64(min(at+longestRow, l.bytes))
	line, start := &s.lines[offset/lineBytes%cacheLines], offset/lineBytes*lineBytes
	if line.start != start || line.end < end {
		n, err := l.file.ReadAt(line.data[:], start)
		if line.start, line.end = start, start+int64(n); line.end < end {
			s.err = cmp.Or(s.err, unreadable(err))
		}
	}
	return line.data[offset-start:]
}
