package trace

import (
	"math"
	"slices"

	"dualnet/topology/hot"
)

// batchRows is the number of packets that are read at once. A packet's row is its number in the
// file, from 0, and its place is its number in the batch.
const batchRows = 4096

// rows is consecutive packets of a file, by column.
type rows struct {
	ticks, src, dst, flits []int64
	// A need is so many rows before the packet that has it. Packet i has the nearest in leads[i], and
	// any more in others[bounds[i]:bounds[i+1]]. All are empty if dependencies are not read.
	leads, bounds, others []int64
}

// leadOf returns a packet's lead, given its nearest need, or 0 for none, and its number of others.
func leadOf(nearest int64, others int) int64 { return 2*nearest + int64(hot.One(others > 0)) }

func nearestOf(lead int64) int32 { return int32(lead >> 1) }

func (r *rows) count() int { return len(r.ticks) }

func (r *rows) reset() {
	*r = rows{r.ticks[:0], r.src[:0], r.dst[:0], r.flits[:0], r.leads[:0], r.bounds[:0], r.others[:0]}
}

// resize keeps the first packets, or adds some that are yet to be set.
func (r *rows) resize(count int) {
	for _, values := range []*[]int64{&r.ticks, &r.src, &r.dst, &r.flits} {
		*values = slices.Grow(*values, max(0, count-len(*values)))[:count]
	}
}

func (r *rows) set(place int, tick, src, dst, flits int64) {
	r.ticks[place], r.src[place], r.dst[place], r.flits[place] = tick, src, dst, flits
}

// addFrom adds the packets of other rows from one place up to another.
func (r *rows) addFrom(other *rows, from, to int) {
	r.ticks = append(r.ticks, other.ticks[from:to]...)
	r.src = append(r.src, other.src[from:to]...)
	r.dst = append(r.dst, other.dst[from:to]...)
	r.flits = append(r.flits, other.flits[from:to]...)
	if len(other.leads) > 0 {
		r.leads = append(r.leads, other.leads[from:to]...)
		r.bounds, r.others = appendLists(r.bounds, r.others, other.bounds[from:to+1], other.others)
	}
}

// appendLists adds lists to lists. List i of some is items[bounds[i]:bounds[i+1]], and none may have no bounds.
func appendLists(bounds, items, moreBounds, moreItems []int64) (_, _ []int64) {
	known, shift := max(0, len(bounds)-1), int64(len(items))-moreBounds[0]
	bounds = append(bounds[:known], moreBounds...)
	for i, added := 0, bounds[known:]; i < len(added); i++ {
		added[i] += shift
	}
	return bounds, append(items, moreItems[moreBounds[0]:moreBounds[len(moreBounds)-1]]...)
}

// needLists is what packets depend on, as a file has it: packet i names needs[ends[i]:ends[i+1]].
type needLists struct{ ends, needs []int64 }

func (l *needLists) reset() { l.ends, l.needs = append(l.ends[:0], 0), l.needs[:0] }

// endList gives the next packet the needs that were appended since the last.
func (l *needLists) endList() { l.ends = append(l.ends, int64(len(l.needs))) }

// depend gives the packets their needs, from lists of rows. It stops at one that names what is no
// earlier row, and returns how many came before that.
func (r *rows) depend(firstRow int64, lists *needLists) int {
	lists.needs = append(lists.needs, 0) // so that even an empty list has a first to read
	ends, needs := lists.ends[:r.count()+1], lists.needs
	leads, bounds, others := hot.Resized(r.leads, r.count()), hot.Resized(r.bounds, r.count()+1), hot.Resized(r.others, len(needs))
	r.leads, r.bounds, bounds[0] = leads, bounds, 0
	count := 0 // of others
	for i := range leads {
		row, from, to := firstRow+int64(i), int(*hot.At(ends, i)), int(*hot.At(ends, i+1))
		some := int64(hot.One(from < to))
		nearest := (row - *hot.At(needs, from)) & -some
		if uint64(nearest-some) > uint64(row-some) || row < some {
			return i
		}
		for j := from + 1; j < to; j++ {
			back := row - *hot.At(needs, j)
			if back < 1 || back > row {
				return i
			}
			nearest, *hot.At(others, count), count = min(nearest, back), max(nearest, back), count+1
		}
		leads[i], *hot.At(bounds, i+1) = leadOf(nearest, to-from-1), int64(count)
	}
	r.others = others[:count]
	return len(leads)
}

// gate returns a row such that each packet depends on it or on a later one, or −1.
func (r *rows) gate(firstRow int32) int32 {
	gate := int32(math.MaxInt32)
	for i := range r.count() {
		if len(r.leads) == 0 || r.leads[i] == 0 {
			return -1
		}
		gate = min(gate, firstRow+int32(i)-nearestOf(r.leads[i]))
	}
	return gate
}
