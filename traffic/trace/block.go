package trace

import (
	"math/bits"
	"os"

	"dualnet/topology/hot"
)

// block is a batch of rows in a few bytes each, any of which can be read at once. Its data is three
// tables: all that a waiting row keeps but its other needs, then those, and then the leads.
type block struct {
	data []byte // with a word to spare at the end
	layout
}

const word = 8 // bytes

// layout says where a block's values are.
type layout struct {
	ticks, src, dst, flits, bounds, others, leads column

	count, bytes int
	file         *os.File // that has the data too, or nil
	offset       int64    // in it
}

// column is a list of numbers in a table. It stores only the low bytes, in which they differ.
type column struct {
	shared, mask  uint64
	start, stride int // bytes
}

func (c *column) at(data []byte, i int) int64 { return c.decode(hot.Load(data, c.place(i))) }

// in is at for a row of the first table, which begins at some byte.
func (c *column) in(data []byte, row int) int64 { return c.decode(hot.Load(data, c.start+row)) }

func (c *column) place(i int) int { return c.start + i*c.stride }

func (c *column) decode(bytes uint64) int64 { return int64(c.shared | bytes&c.mask) }

// pack makes the block hold some rows, in the memory that it has.
func (b *block) pack(r *rows) {
	b.layout = layout{count: r.count()}
	b.ticks.fit(extremes(r.ticks))
	b.src.fit(r.src)
	b.dst.fit(r.dst)
	b.flits.fit(r.flits)
	b.bounds.fit(extremes(r.bounds))
	b.others.fit(r.others)
	b.leads.fit(r.leads)
	b.addTable(b.count+1, &b.ticks, &b.src, &b.dst, &b.flits, &b.bounds)
	b.addTable(len(r.others), &b.others)
	b.addTable(b.count, &b.leads)
	b.bytes += word
	b.data = hot.Resized(b.data, b.bytes)
	b.putRows(r)
	b.others.put(b.data, 0, r.others)
	b.leads.put(b.data, 0, r.leads)
}

// extremes returns the first and the last of some values that rise.
func extremes(values []int64) []int64 {
	if len(values) == 0 {
		return nil
	}
	return []int64{values[0], values[len(values)-1]}
}

// fit finds what some values have in common.
func (c *column) fit(values []int64) {
	if len(values) == 0 {
		return
	}
	first, differences := values[0], int64(0)
	for _, v := range values {
		differences |= v ^ first
	}
	c.mask = 1<<((bits.Len64(uint64(differences))+7)&^7) - 1
	c.shared = uint64(first) &^ c.mask
}

// addTable lays some columns out row by row, so that one miss of the cache brings all of a row.
func (l *layout) addTable(rows int, columns ...*column) {
	stride := 0
	for _, c := range columns {
		c.start, stride = l.bytes+stride, stride+bits.Len64(c.mask)/8
	}
	for _, c := range columns {
		c.stride = stride
	}
	l.bytes += rows * stride
}

// put writes values from a place on. Each spoils the bytes after it, so a block is written in order.
func (c *column) put(data []byte, place int, values []int64) {
	at, stride := c.place(place), c.stride
	for _, v := range values {
		hot.Store(data, at, uint64(v))
		at += stride
	}
}

// putRows is put for the first table.
func (b *block) putRows(r *rows) {
	data, bounds := b.data, r.bounds
	if len(bounds) == 0 {
		bounds = r.ticks // which will take no bytes
	}
	for i, at := 0, 0; i < len(r.ticks); i, at = i+1, at+b.ticks.stride {
		hot.Store(data, at, uint64(r.ticks[i]))
		hot.Store(data, at+b.src.start, uint64(*hot.At(r.src, i)))
		hot.Store(data, at+b.dst.start, uint64(*hot.At(r.dst, i)))
		hot.Store(data, at+b.flits.start, uint64(*hot.At(r.flits, i)))
		hot.Store(data, at+b.bounds.start, uint64(*hot.At(bounds, i)))
	}
	b.bounds.put(data, b.count, bounds[min(b.count, len(bounds)):])
}

// last reports whether the block ends its trace.
func (l *layout) last() bool { return l.count < batchRows }

// tick returns that of the packet at a place.
func (b *block) tick(place int) int64 { return b.ticks.at(b.data, place) }

// ticksUpTo returns the first place, from one on, whose tick is later than now.
func (b *block) ticksUpTo(now int64, place int) int {
	for step := 8; step > 0; step /= 8 {
		for place+step <= b.count && b.tick(place+step-1) <= now {
			place += step
		}
	}
	return place
}
