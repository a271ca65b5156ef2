package fast

import (
	"math/bits"

	"dualnet/photonic/internal/medium"
	"dualnet/topology"
	"dualnet/topology/dual"
)

// screen tells quickly, of most trips through a dual network, that no fault lies on their static paths.
type screen struct {
	static  *digitPaths
	suspect []bool // by the hash of a channel: it, or one that hashes alike, may have a fault
	hash    hasher
	// A trip is asked about before each attempt and again in it, so the latest answers are kept.
	recent []verdict // by source, modulo the length
}

type verdict struct {
	src, dst     uint32
	known, clear bool
}

// newScreen returns nil unless the network has faults, and its paths can be followed by arithmetic.
func newScreen(config *medium.Config, layout *dual.Layout) *screen {
	if config.Network.Faults == nil || !suitsDigits(layout) {
		return nil
	}
	const roomForEach, mostBits, mostRecent = 256, 24, 1 << 17
	faults := config.Network.Faults
	size := 1 << min(mostBits, bits.Len(uint(roomForEach*(1+len(faults.Links)+len(faults.Routers)*layout.Settings.P))))
	s := &screen{static: newDigitPaths(layout), suspect: make([]bool, size), hash: newHasher(size)}
	s.recent = make([]verdict, min(1<<bits.Len(uint(config.Senders)), mostRecent))
	mark := func(router, output int) {
		column := layout.ColumnOf(router)
		col := &layout.Columns[column]
		*s.at(column, (router-col.First)*col.Shape.Outputs+output) = true
	}
	for link := range faults.Links {
		if link.From.IsSource() {
			*s.at(-1, link.From.Port()) = true
		} else {
			mark(int(link.From), link.Output)
		}
	}
	for router := range faults.Routers {
		for output := range layout.Node(topology.Node(router)).Outputs {
			mark(router, output)
		}
	}
	return s
}

// at returns the mark of a channel of a column, or of a source if that is −1.
func (s *screen) at(column, channel int) *bool {
	return &s.suspect[s.hash.of(uint64(channel*(len(s.static.places)+1)+column))]
}

// clears reports true only if a trip's static path has no fault.
func (s *screen) clears(src, dst int) bool {
	v := &s.recent[src&(len(s.recent)-1)]
	if !v.known || v.src != uint32(src) || v.dst != uint32(dst) {
		*v = verdict{uint32(src), uint32(dst), true, s.follow(src, dst)}
	}
	return v.clear
}

func (s *screen) follow(src, dst int) bool {
	for column, channel := range s.static.channels(src, dst) {
		if *s.at(column, channel) {
			return false
		}
	}
	return !*s.at(-1, src)
}
