package deflection

import (
	"math"

	"dualnet/topology/hot"
	"dualnet/topology/memory"
)

// usage knows which channels have taken a flit in this tick, and counts their flits. It takes
// four bytes a channel, so that a large network's stay in the cache.
type usage struct {
	tick   uint16  // among those simulated, from 1 and round again
	recent []use   // by channel
	totals []int64 // the flits before those, of the routers' channels; nil unless they are to be counted
}

type use struct{ tick, flits uint16 }

func newUsage(channels int) usage { return usage{recent: memory.Allocate[use](channels)} }

func (u *usage) nextTick() {
	if u.tick == math.MaxUint16 {
		u.flits()
		clear(u.recent)
		u.tick = 0
	}
	u.tick++
}

func (u *usage) taken(channel int32) bool { return hot.At(u.recent, channel).tick == u.tick }

// take uses a channel in this tick, and returns 1 if it was free.
func (u *usage) take(channel int32) int {
	c := hot.At(u.recent, channel)
	free := hot.One(c.tick != u.tick)
	c.tick, c.flits = u.tick, c.flits+uint16(free)
	return free
}

// flits brings the totals up to date, and returns them.
func (u *usage) flits() []int64 {
	for channel := range u.totals {
		u.totals[channel] += int64(u.recent[channel].flits)
		u.recent[channel].flits = 0
	}
	return u.totals
}
