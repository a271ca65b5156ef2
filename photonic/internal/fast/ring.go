package fast

import (
	"iter"
	"math"

	"dualnet/topology/dual"
)

// ring numbers the attempts under way in a dual network. An attempt's place in each column's
// arrays is its number modulo their length.
//
// As in a ledger, the claims in a column whose channels hash alike form a chain from the newest
// back, and those that end are not unlinked: a chain stops at floor, below which all attempts have ended.
type ring struct {
	floor  uint32
	first  uint32  // the number of this period's highest-ranked attempt
	untils []int64 // the first period in which each attempt holds nothing; nil if they are isolated
	last   int     // the last place
}

// place returns the place of this period's attempt of a rank.
func (r *ring) place(rank int) int { return (int(r.first) + rank) & r.last }

// rows yields this period's words in a column, with the rank of the first, as far as their places are in a row.
func (c *cascade) rows(col *column) iter.Seq2[int, []uint64] {
	return func(yield func(int, []uint64) bool) {
		for rank := 0; rank < len(c.order); {
			words := col.words[c.place(rank):]
			words = words[:min(len(words), len(c.order)-rank)]
			if !yield(rank, words) {
				return
			}
			rank += len(words)
		}
	}
}

// column is a dual.Column with the claims on its channels.
type column struct {
	*dual.Column
	lead int64 // periods by which header flits, read on the way, make a first flit late here

	// Two attempts want one channel if their words agree under channelMask, and also come from
	// one input if they agree under inputMask.
	channelMask, inputMask uint64
	claims
}

// claims is what attempts hold in a column, by their places.
type claims struct {
	words []uint64 // the length is a power of two
	// older has the next in each attempt's chain. For the last it has whatever an attempt that had the
	// place before left there, which is below floor.
	older  []uint32
	newest []uint32 // by hash
	shift  uint8

	// At a switch's output, an attempt has the delay line of its input from a tick on, for some laps,
	// and then the output itself. If it was lost instead, the laps are complemented.
	ticks, laps []int32
}

func (col *column) chain(word uint64) *uint32 {
	return &col.newest[hash(word&col.channelMask, col.shift)]
}

// claim puts an attempt at the front of its chain.
func (col *column) claim(chain *uint32, number uint32) {
	col.older[int(number)&(len(col.older)-1)], *chain = *chain, number
}

// withdraw takes an attempt out of its chain.
func (col *column) withdraw(number uint32) {
	last := len(col.words) - 1
	link := col.chain(col.words[int(number)&last])
	for *link != number {
		link = &col.older[int(*link)&last]
	}
	*link = col.older[int(number)&last]
}

// claimants marks the places of the attempts that are in a chain.
func (col *column) claimants(floor uint32) []bool {
	marks, last := make([]bool, len(col.words)), len(col.words)-1
	for _, number := range col.newest {
		for ; number >= floor; number = col.older[int(number)&last] {
			marks[int(number)&last] = true
		}
	}
	return marks
}

// holdsStill reports whether an attempt that is in a chain holds its claim when this period's first flits come.
func (c *cascade) holdsStill(col *column, number uint32) bool {
	return number >= c.first || c.untils[int(number)&(len(c.untils)-1)] > c.now+col.lead
}

// forgetAll ends all claims and keeps each attempt's place, so that all columns can share their arrays.
func (c *cascade) forgetAll() {
	c.first += uint32(len(c.columns[0].words))
	c.floor = c.first
}

// makeRoom makes room in the ring for this period's attempts.
func (c *cascade) makeRoom() {
	size := len(c.columns[0].words)
	floor, untils := c.floor, c.untils
	for floor < c.first && untils[int(floor)&(size-1)] <= c.now {
		floor++
	}
	c.floor = floor
	if int(c.first-c.floor)+len(c.order) > size || int(c.first)+(len(c.columns)+2)*size > math.MaxUint32 {
		c.renumber()
	}
}

// renumber moves the attempts that still hold claims to the front of a ring that is large enough.
func (c *cascade) renumber() {
	size := len(c.columns[0].words)
	var live []int // their old places
	for number := c.floor; number < c.first; number++ {
		if at := int(number) & (size - 1); c.untils[at] > c.now {
			live = append(live, at)
		}
	}
	floor := c.floor
	size = max(size, ringSize(len(live), int(c.first-floor), len(c.order)))
	c.floor, c.last = uint32(size), size-1 // an empty chain has 0
	c.first = c.floor + uint32(len(live))
	if !c.config.Isolated {
		c.untils = gathered(c.untils, live, size)
	}
	for i := range c.columns {
		col, front := &c.columns[i], &c.columns[0]
		if i > 0 && c.config.Isolated {
			col.claims = front.claims
			continue
		}
		var claimed []bool
		if len(live) > 0 {
			claimed = col.claimants(floor)
		}
		if i > 0 && c.masks != nil {
			col.words = front.words
		} else {
			col.words = gathered(col.words, live, size)
		}
		if col.Element != dual.Multiplexer {
			col.ticks, col.laps = gathered(col.ticks, live, size), gathered(col.laps, live, size)
		}
		col.older, col.newest = make([]uint32, size), make([]uint32, chainsFor(size))
		col.shift = hashShift(len(col.newest))
		for at, old := range live {
			if claimed[old] {
				col.claim(col.chain(col.words[at]), c.floor+uint32(at))
			}
		}
	}
}

// gathered returns a slice of a length that begins with the items at some places.
func gathered[T any](items []T, places []int, length int) []T {
	moved := make([]T, length)
	for i, at := range places {
		moved[i] = items[at]
	}
	return moved
}
