package fast

import (
	"dualnet/photonic/internal/medium"
	"dualnet/sim/retry"
	"dualnet/topology/dual"
	"dualnet/topology/hot"
)

// portChannels numbers the channels on the paths of a whole network on the digraph. As with
// portLosses, each number is the sum of a part for each end.
type portChannels struct {
	parts [][]channelParts // by column, and then port
	trips []trip           // scratch
}

type channelParts struct{ asSource, asSink uint32 }

// trip is how many flits a settled attempt took through how many columns.
type trip struct {
	src, dst      uint32
	flits, passed int32
}

func newPortChannels(channels *medium.Channels, layout *dual.Layout) *portChannels {
	static := newDigitPaths(layout)
	p := &portChannels{parts: make([][]channelParts, len(layout.Columns))}
	for column := range p.parts {
		p.parts[column] = make([]channelParts, layout.Ports)
	}
	for port := range layout.Ports {
		for column, channel := range static.channels(port, 0) {
			p.parts[column][port].asSource = uint32(channels.Number(layout.Columns[column].First, 0) + channel)
		}
		for column, channel := range static.channels(0, port) { // from port 0 to port 0, all are 0
			p.parts[column][port].asSink = uint32(channel)
		}
	}
	return p
}

// count adds the flits of some settled attempts to the channels that they passed.
func (p *portChannels) count(config *medium.Config, attempts []retry.Attempt, order []int32) {
	p.trips = hot.Resized(p.trips, len(order))
	trips, columns := p.trips[:len(order)], int32(len(p.parts))
	for n, i := range order {
		a := hot.At(attempts, uint32(i))
		trips[n] = trip{uint32(a.Src), uint32(a.Dst), a.Flits, int32(a.Column) + columns*int32(hot.One(a.Cause == retry.Delivered))}
	}
	if config.Abort > 0 {
		for n, i := range order {
			trips[n].flits = int32(config.FlitsSent(&attempts[i]))
		}
	}
	for column, parts := range p.parts {
		countColumn(config.Channels.Flits, parts, trips, int32(column))
	}
}

// countColumn has no branches, since no processor could predict them.
//
//go:noinline
func countColumn(counts []int64, parts []channelParts, trips []trip, column int32) {
	for _, t := range trips {
		channel := hot.At(parts, t.src).asSource + hot.At(parts, t.dst).asSink
		*hot.At(counts, channel) += int64(t.flits & ((column - t.passed) >> 31))
	}
}
