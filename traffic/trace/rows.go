package trace

import (
	"io"
	"math"

	"dualnet/topology/hot"
)

// batchRows is the number of packets that are read at once. A packet's row is its number in the file, from 0.
const batchRows = 4096

// rows is consecutive packets of a file, by column.
type rows struct {
	ticks, src, dst, flits []int64
	// Packet i depends on needs[bounds[i]:bounds[i+1]], each of which is so many rows before it.
	bounds, needs []int64
}

func (r *rows) count() int { return len(r.ticks) }

func (r *rows) reset() {
	*r = rows{r.ticks[:0], r.src[:0], r.dst[:0], r.flits[:0], append(r.bounds[:0], 0), r.needs[:0]}
}

// add adds a packet, whose needs are those appended since the last.
func (r *rows) add(tick, src, dst, flits int64) {
	r.ticks = append(r.ticks, tick)
	r.src = append(r.src, src)
	r.dst = append(r.dst, dst)
	r.flits = append(r.flits, flits)
	r.bounds = append(r.bounds, int64(len(r.needs)))
}

// addFrom adds the packets of other rows from one place up to another.
func (r *rows) addFrom(other *rows, from, to int) {
	r.ticks = append(r.ticks, other.ticks[from:to]...)
	r.src = append(r.src, other.src[from:to]...)
	r.dst = append(r.dst, other.dst[from:to]...)
	r.flits = append(r.flits, other.flits[from:to]...)
	shift, known := int64(len(r.needs))-other.bounds[from], len(r.bounds)
	r.needs = append(r.needs, other.needs[other.bounds[from]:other.bounds[to]]...)
	r.bounds = append(r.bounds, other.bounds[from+1:to+1]...)
	for i, bounds := 0, r.bounds[known:]; i < len(bounds); i++ {
		bounds[i] += shift
	}
}

// listNeeders returns the place of each need's packet, in the memory of an earlier list. It has no branch to mispredict.
func (r *rows) listNeeders(list []int32) []int32 {
	list = hot.Resized(list, len(r.needs)+1)
	clear(list)
	for place, first := range r.bounds {
		list[first] = int32(place)
	}
	list = list[:len(r.needs)]
	latest := int32(0)
	for i, place := range list {
		latest = max(latest, place)
		list[i] = latest
	}
	return list
}

// gate returns a row such that each packet depends on it or on a later one, or −1.
func (r *rows) gate(firstRow int64) int32 {
	gate := int64(math.MaxInt32)
	for i := 0; i < r.count() && gate >= 0; i++ {
		latest := int64(-1)
		for _, back := range r.needs[r.bounds[i]:r.bounds[i+1]] {
			latest = max(latest, firstRow+int64(i)-back)
		}
		gate = min(gate, latest)
	}
	return int32(gate)
}

// pack appends the bytes of a [block].
func (r *rows) pack(data []byte) []byte {
	for _, values := range [][]int64{{int64(r.count())}, r.ticks, r.src, r.dst, r.flits, r.bounds, r.needs} {
		data = appendColumn(data, values)
	}
	return data
}

// unpack makes the rows those of a block.
func (r *rows) unpack(b *block) {
	r.ticks, r.src, r.dst = b.ticks.unpack(r.ticks, b.count), b.src.unpack(r.src, b.count), b.dst.unpack(r.dst, b.count)
	r.flits, r.bounds = b.flits.unpack(r.flits, b.count), b.bounds.unpack(r.bounds, b.count+1)
	r.needs = b.needs.unpack(r.needs, int(r.bounds[b.count]))
}

// block is a batch of rows in a few bytes each, any of which can be read at once.
type block struct {
	count, bytes                          int
	ticks, src, dst, flits, bounds, needs column
	file                                  io.ReaderAt // the packed trace; nil if that is not yet whole
}

func (b *block) columns() []*column {
	return []*column{&b.ticks, &b.src, &b.dst, &b.flits, &b.bounds, &b.needs}
}

// blockOf returns the block that [rows.pack] wrote, and that lies in a file at an offset. It refers to data.
func blockOf(data []byte, file io.ReaderAt, offset int64) block {
	count, read := columnAt(data, offset)
	b := block{count: int(count.at(0)), bytes: len(data), file: file}
	for _, c := range b.columns() {
		var size int
		*c, size = columnAt(data[read:], offset+int64(read))
		read += size
	}
	return b
}
