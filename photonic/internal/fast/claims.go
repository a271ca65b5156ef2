package fast

import (
	"dualnet/sim/calendar"
	"dualnet/topology/hot"
)

// claims has a bit for each thing in a dual network that one attempt at a time can hold: a switch's
// output or delay line in one tick of the period, or a multiplexer. A cell has the bits of a few
// neighbours. Cell 0 has none, so that the zero claim holds nothing.
type claims struct {
	cells        []uint32
	reserved     uint64 // the first cell of the next area that is laid out
	laidOutCells uint64
	directory    directory // of the cells of scattered areas, which come after all others
	ends         *calendar.Calendar[claim]
}

// A cell has 2^cellShift bits.
const (
	cellShift = 5
	cellWidth = 1 << cellShift
)

// claim is some bits of a cell.
type claim struct{ cell, bits uint32 }

// field is some adjacent bits of a word.
type field struct {
	shift uint8
	mask  uint64
}

func (f field) of(word uint64) uint64 { return word >> (f.shift & 63) & f.mask }

// above returns the field without so many of its lowest bits.
func (f field) above(bits int) field { return field{f.shift + uint8(bits), f.mask >> bits} }

// area is the cells for one kind of thing in a column. A field of an attempt's word numbers the things.
type area struct {
	field
	inCell         uint8 // the bits of a thing's number that tell it from its neighbours
	ticks          uint64
	first, perTick uint64 // cells
	// A scattered area is too large to lay out, and has only the cells that are in use.
	scattered bool
}

func newClaims() claims {
	const span = 1 << 16
	return claims{reserved: 1, laidOutCells: 1, ends: calendar.New[claim](span)}
}

// reserve gives an area its cells, for the things up to a last one. It scatters it if they are more
// than so many.
func (c *claims) reserve(a area, last, mostCells uint64) area {
	a.perTick = last>>a.inCell + 1
	if a.scattered = a.perTick > mostCells/a.ticks; a.scattered {
		a.first, c.directory.groups = c.directory.groups, c.directory.groups+a.perTick
		return a
	}
	a.first, c.reserved = c.reserved, c.reserved+a.perTick*a.ticks
	c.laidOutCells = max(c.laidOutCells, c.reserved)
	return a
}

// allocate makes the cells once all areas are reserved, with room for some scattered ones.
// Pages that are never touched take no memory, as long as the cells need not move.
func (c *claims) allocate() {
	c.cells = make([]uint32, c.laidOutCells, c.laidOutCells+c.laidOutCells/4)
}

// overlay has later areas use the cells of earlier ones, whose claims must all end before theirs begin.
func (c *claims) overlay() { c.reserved = 1 }

// spot is the place of a thing in an area, but for the tick.
type spot struct {
	group uint64
	bit   uint32
}

func (a *area) spot(word uint64) spot {
	thing := a.of(word)
	return spot{a.first + thing/cellWidth, 1 << (thing % cellWidth)}
}

// cell returns that of a group in a tick.
func (c *claims) cell(a *area, group uint64, tick int32) uint32 {
	if a.scattered {
		return c.find(group, tick)
	}
	return uint32(group + uint64(tick)*a.perTick)
}

// take makes a claim, and reports whether its thing was free.
func (c *claims) take(wanted claim) bool {
	cell := hot.At(c.cells, wanted.cell)
	before := *cell
	*cell |= wanted.bits
	return before&wanted.bits == 0
}

// release ends some claims.
func (c *claims) release(claims []claim) {
	cells := c.cells
	for _, held := range claims {
		*hot.At(cells, held.cell) &^= held.bits
	}
}

// releaseAll ends some claims, which are all that there are in an area.
func (c *claims) releaseAll(a *area, claims []claim) {
	const cellsForEach = 4 // that can be cleared in the time of releasing one claim
	if cells := a.perTick * a.ticks; !a.scattered && cells <= cellsForEach*uint64(len(claims)) {
		clear(c.cells[a.first:][:cells])
	} else {
		c.release(claims)
	}
}

// expire ends the claims that are due by a period.
func (c *claims) expire(now int64) {
	for c.ends.Next() <= now {
		c.release(c.ends.Take())
	}
	c.ends.Pass(now)
}
