package fast

import (
	"dualnet/sim/calendar"
	"dualnet/sim/hot"
)

// claims has a bit for each thing in a dual network that one attempt at a time can hold: a switch's
// output or delay line in one tick of the period, or a multiplexer. A cell has the bits of a few
// neighbours. Cell 0 has none, so that the zero claim holds nothing.
type claims struct {
	cells     []uint32
	mostCells uint64    // of an area that is not scattered
	reserved  uint64    // the first cell of the next such area
	directory directory // of the cells of scattered areas, which come after all others
	ends      *calendar.Calendar[claim]
}

// claim is some bits of a cell.
type claim struct{ cell, bits uint32 }

// field is some adjacent bits of a word.
type field struct {
	shift uint8
	mask  uint64
}

func (f field) of(word uint64) uint64 { return word >> (f.shift & 63) & f.mask }

// area is the cells for one kind of thing in a column. A field of an attempt's word numbers the things.
type area struct {
	field
	first, perTick uint64 // cells
	inCell         uint8  // the bits of a thing's number that tell it from its neighbours
	// A scattered area is too large to lay out, and has only the cells that are in use.
	scattered bool
}

// newClaims returns claims whose memory follows the number of ports that send.
func newClaims(senders int) claims {
	const cellsForEach, least, most, span = 128, 1 << 10, 1 << 23, 1 << 16
	return claims{
		cells: make([]uint32, 1), reserved: 1, ends: calendar.New[claim](span),
		mostCells: uint64(min(max(least, cellsForEach*senders), most)),
	}
}

// reserve returns an area for the things up to a last one, in each of so many ticks. It comes before all claims.
func (c *claims) reserve(things field, last uint64, inCell uint8, ticks int, mostCells uint64) area {
	a := area{field: things, first: c.reserved, perTick: last>>inCell + 1, inCell: inCell}
	if a.scattered = a.perTick > mostCells/uint64(ticks); a.scattered {
		a.first, c.directory.groups = c.directory.groups, c.directory.groups+a.perTick
	} else {
		c.reserved += a.perTick * uint64(ticks)
		c.cells = append(c.cells, make([]uint32, max(0, int(c.reserved)-len(c.cells)))...)
	}
	return a
}

// overlay has later areas use the cells of earlier ones, whose claims must all end before theirs begin.
func (c *claims) overlay() { c.reserved = 1 }

// take claims a thing of an area for a tick, and reports whether that was free.
func (c *claims) take(a *area, word uint64, tick int32) (claim, bool) {
	thing := a.of(word)
	group := a.first + thing/cellWidth
	wanted := claim{uint32(group + uint64(tick)*a.perTick), 1 << (thing % cellWidth)}
	if a.scattered {
		wanted.cell = c.find(group, tick)
	}
	cell := &c.cells[wanted.cell]
	free := *cell&wanted.bits == 0
	*cell |= wanted.bits
	return wanted, free
}

// cellWidth is the bits of a cell.
const cellWidth = 1 << cellShift

const cellShift = 5

// gather returns an area that is laid out and words for it, which lead to the cells that a scattered
// area has for some words at their ticks. A tick is 0 if ticks is nil.
func (c *claims) gather(a *area, words []uint64, ticks []int32, gathered []uint64) (*area, []uint64) {
	gathered = hot.Resized(gathered, len(words))
	for rank, word := range words {
		thing, tick := a.of(word), int32(0)
		if ticks != nil {
			tick = ticks[rank]
		}
		if tick != lost {
			gathered[rank] = uint64(c.find(a.first+thing>>a.inCell, tick))<<a.inCell | thing&(1<<a.inCell-1)
		}
	}
	return &area{field: field{mask: 1<<64 - 1}, inCell: a.inCell}, gathered
}

// release ends some claims.
func (c *claims) release(claims []claim) {
	cells := c.cells
	for _, held := range claims {
		*hot.At(cells, held.cell) &^= held.bits
	}
}

// releaseAll ends some claims, which are all that there are in an area.
func (c *claims) releaseAll(a *area, ticks int, claims []claim) {
	const cellsForEach = 4 // that can be cleared in the time of releasing one claim
	if cells := a.perTick * uint64(ticks); !a.scattered && cells <= cellsForEach*uint64(len(claims)) {
		clear(c.cells[a.first:][:cells])
	} else {
		c.release(claims)
	}
}

// expire ends the claims that are due by a period.
func (c *claims) expire(now int64) {
	for ended := c.ends.Take(now); ended != nil; ended = c.ends.Take(now) {
		c.release(ended)
	}
}
