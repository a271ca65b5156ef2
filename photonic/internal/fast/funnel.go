package fast

import (
	"math/bits"
	"unsafe"

	"dualnet/sim/retry"
	"dualnet/topology/hot"
)

// funnelShift is such that a funnel's cell has 2^funnelShift outputs.
const funnelShift = 6

// funnel takes isolated attempts through a column of switches and the layers of multiplexers behind it, in one
// step. Nothing is held from before, so a multiplexer is held once any signal has left by an output that
// feeds it, and a bit for each output tells all.
type funnel struct {
	// A word, turned left and masked, is the place of its output's bit. A cell has those that feed one multiplexer of the last layer.
	turn  int
	mask  uint64
	cells []uint64
	// feeders has, by layer and then by the bit of an output, those that feed the same input of that layer.
	feeders [][1 << funnelShift]uint64
	before  []uint64 // by rank: the cell as a signal found it
}

// newFunnel returns the funnel of so many layers, which each take so many bits off a channel's number.
func newFunnel(outputs field, layers, inputBits int) *funnel {
	spare := funnelShift - layers*inputBits
	f := &funnel{turn: spare - int(outputs.shift), mask: outputs.mask << spare, feeders: make([][1 << funnelShift]uint64, layers)}
	f.cells = make([]uint64, f.mask>>funnelShift+1)
	for layer := range f.feeders {
		width := 1 << (spare + layer*inputBits)
		for bit := range f.feeders[layer] {
			f.feeders[layer][bit] = (1<<width - 1) << (bit &^ (width - 1))
		}
	}
	return f
}

func (f *funnel) place(word uint64) uint64 { return bits.RotateLeft64(word, f.turn) & f.mask }

// converge places the attempts in a column with a funnel: first those that leave their switch on tick 0, and then the others.
func (c *cascade) converge(col *column) {
	f := col.funnel
	f.before = hot.Resized(f.before, len(c.words))
	f.enter(c.ticks, c.words)
	late := c.switchLate(col, c.block(col, c.queue[:listNonZero(f.before, c.queue)]))
	c.lineUp(late, c.aside)
	met := 0
	for _, rank := range late {
		c.cells[col.held[rank].cell] = 0
		before := join(f.cells, f.place(c.words[rank]))
		f.before[rank], late[met], met = before, rank, met+hot.One(before != 0)
	}
	c.loseAll(col.Shape.Stage+1, retry.Mux, c.block(col, late[:met]))
	empty(f.cells, c.words, func(word uint64) uint64 { return f.place(word) >> funnelShift })
}

// switchLate places some signals at their switches, which are late or found their outputs taken on tick 0.
// It returns those that pass, in the same memory.
func (c *cascade) switchLate(col *column, ranks []int32) []int32 {
	passed := 0
	for _, rank := range ranks {
		c.circle(col, rank, c.ticks[rank] == 0)
		ranks[passed], passed = rank, passed+hot.One(c.ticks[rank] != lost)
	}
	return ranks[:passed]
}

// join notes that a signal leaves by an output, and returns its cell as it was.
func join(cells []uint64, place uint64) (before uint64) {
	before = *hot.At(cells, place>>funnelShift)
	*hot.At(cells, place>>funnelShift) = before | 1<<(place%(1<<funnelShift))
	return before
}

// enter has the signals on tick 0 join. A late one finds every output used, and a lost one none.
//
//go:noinline
func (f *funnel) enter(ticks []int32, words []uint64) {
	turn, mask, cells, before := f.turn, f.mask, f.cells, f.before
	for rank, word := range words {
		if tick := *hot.At(ticks, rank); tick != 0 {
			*hot.At(before, rank) = -uint64(hot.One(tick != lost))
		} else {
			*hot.At(before, rank) = join(cells, bits.RotateLeft64(word, turn)&mask)
		}
	}
}

// listNonZero lists and counts the places of the values that are not 0. Within enter, it would hold up each next signal.
//
//go:noinline
func listNonZero(values []uint64, places []int32) (count int) {
	for i, value := range values {
		*hot.At(places, count) = int32(i)
		count += hot.One(value != 0)
	}
	return count
}

// block ends those of some signals that first meet another at a multiplexer. It returns the rest, in the
// same memory: their very outputs were used.
func (c *cascade) block(col *column, ranks []int32) []int32 {
	f := col.funnel
	for layer := len(f.feeders) - 1; layer >= 0 && len(ranks) > 0; layer-- {
		sooner := f.partBy(&f.feeders[layer], c.words, ranks, c.aside)
		c.loseAll(col.Shape.Stage+1+layer, retry.Mux, c.aside[:len(ranks)-sooner])
		ranks = ranks[:sooner]
	}
	return ranks
}

// partBy moves those of some ranks to the front that found any of their feeders used, and counts them. It lists the others.
//
//go:noinline
func (f *funnel) partBy(feeders *[1 << funnelShift]uint64, words []uint64, ranks, others []int32) (count int) {
	turn, mask, before := f.turn, f.mask%(1<<funnelShift), f.before
	for n, rank := range ranks {
		*hot.At(ranks, count), *hot.At(others, n-count) = rank, rank
		bit := bits.RotateLeft64(*hot.At(words, uint32(rank)), turn) & mask
		count += hot.One(*hot.At(before, uint32(rank))&feeders[bit] != 0)
	}
	return count
}

// empty clears a table in which only the places of some words are used.
func empty[T uint8 | uint64](table []T, words []uint64, place func(word uint64) uint64) {
	const bytesForEach = 64 // that can be cleared in the time of finding one place
	if len(table)*int(unsafe.Sizeof(T(0))) <= bytesForEach*len(words) {
		clear(table)
		return
	}
	for _, word := range words {
		table[place(word)] = 0
	}
}
