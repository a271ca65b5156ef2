package fast

import (
	"math/bits"
	"slices"
)

// directory finds the cells of scattered areas. Its entries stand for the last cells of the claims,
// and those whose keys hash alike form a chain.
type directory struct {
	groups  uint64 // the cells that the areas would have in one tick
	entries []entry
	chains  []uint32 // by hash: the first entry, counted from 1
	hash    hasher
	room    int      // entries for which the chains are short
	spare   []uint32 // entries
}

type entry struct {
	group uint64
	tick  int32 // or lost, if the entry is spare
	next  uint32
}

func (d *directory) chain(group uint64, tick int32) *uint32 {
	const spread = 0x632be59bd9b4e019 // any large odd number
	return &d.chains[d.hash.of(group+uint64(tick)*spread)]
}

func (d *directory) inUse() int { return len(d.entries) - len(d.spare) }

// relink makes the chains anew, with room for so many entries.
func (d *directory) relink(room int) {
	const least = 64
	if clear(d.chains); room > d.room {
		d.room = 1 << bits.Len(uint(max(room, least)-1))
		d.chains = make([]uint32, chainsFor(d.room))
		d.hash = newHasher(len(d.chains))
	}
	for i := range d.entries {
		if e := &d.entries[i]; e.tick != lost {
			chain := d.chain(e.group, e.tick)
			e.next, *chain = *chain, uint32(i+1)
		}
	}
}

// find returns the cell of a group in a tick, which it makes if there is none. That may move the cells.
func (c *claims) find(group uint64, tick int32) uint32 {
	d := &c.directory
	if d.inUse() >= 2*d.room {
		d.relink(2*d.inUse() + 1)
	}
	chain, first := d.chain(group, tick), uint32(len(c.cells)-len(d.entries))
	for n := *chain; n != 0; n = d.entries[n-1].next {
		if e := &d.entries[n-1]; e.group == group && e.tick == tick {
			return first + n - 1
		}
	}
	i := uint32(len(d.entries))
	if last := len(d.spare) - 1; last >= 0 {
		i, d.spare = d.spare[last], d.spare[:last]
	} else {
		d.entries, c.cells = append(d.entries, entry{}), append(c.cells, 0)
	}
	d.entries[i], *chain = entry{group, tick, *chain}, i+1
	return first + i
}

// makeRoom prepares for so many more scattered cells. If the chains are getting long, it forgets
// the cells in which nothing is held.
func (c *claims) makeRoom(more int) {
	d := &c.directory
	if d.inUse()+more <= d.room {
		return
	}
	first := len(c.cells) - len(d.entries)
	for len(c.cells) > first && c.cells[len(c.cells)-1] == 0 {
		c.cells = c.cells[:len(c.cells)-1]
	}
	d.entries, d.spare = d.entries[:len(c.cells)-first], d.spare[:0]
	for i, held := range c.cells[first:] {
		if held == 0 {
			d.entries[i].tick, d.spare = lost, append(d.spare, uint32(i))
		}
	}
	d.relink(2*d.inUse() + more)
	more = 2*d.room - len(d.entries) // pages that are never touched take no memory, unlike those left by growing
	d.entries, c.cells = slices.Grow(d.entries, max(0, more)), slices.Grow(c.cells, max(0, more))
}
