// Package medium is what the two bufferless engines have in common: attempts, their outcomes,
// and the choice of a route.
package medium

import (
	"dualnet/sim"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/random"
)

// Medium carries attempts through a network. Its time is in periods. An error is a fault in the
// medium or in a routing.
type Medium interface {
	// Launch starts some of the attempts in period now: those whose indexes are in order, highest
	// rank first. Periods rise from call to call. Each is sent for so many periods, unless that is retry.Uneven.
	Launch(now int64, attempts []retry.Attempt, order []int32, periods int32) error
	// RunTo simulates the periods before until. An attempt has its outcome once the period of its
	// first flit after the header is over, and must stay where it is until then.
	RunTo(until int64) error
	// Laps counts the trips of first flits through delay lines.
	Laps() int64
}

// Screener is a Medium that knows of most trips, sooner than a Guide does, that they have a route.
type Screener interface {
	// Clears reports true only if no fault lies on a trip's usual path.
	Clears(src, dst int) bool
}

// Config is what a medium is told.
type Config struct {
	Network *topology.Network
	// RouterTicks and LinkTicks decide who meets whom only where paths differ in length. Elsewhere
	// every signal is equally late at a router, so each column of routers can keep its own clock.
	RouterTicks, LinkTicks int64
	// Isolated says that an attempt meets those of its own period, wherever they share a channel, and no others.
	Isolated bool
	// Abort is the periods after which a lost attempt ends, or 0 if it goes on to its end.
	Abort int32
	// Long says that the medium will carry enough attempts to repay tables of the wiring.
	Long bool
	// Senders is the number of ports that may send, which tables may grow with.
	Senders int
	// Idle is about the share of them that send nothing at a time. No outcome depends on it.
	Idle float64

	Stream random.Stream // for the choices of a routing

	Light    *sim.Light // may be nil
	Channels *Channels  // may be nil
	// Visit, if not nil, hears of each router that the first flit of a source's attempt reaches.
	Visit func(src, router int)
}

// Excess returns the ticks by which a link is slower than one of length 1.
func (c *Config) Excess(end topology.End) int32 {
	return int32(max(1, end.Length)-1) * int32(c.LinkTicks)
}

// Count adds a settled attempt's flits to a channel that it passed. Channels must not be nil.
func (c *Config) Count(a *retry.Attempt, channel int) { c.Channels.Flits[channel] += c.FlitsSent(a) }

// FlitsSent returns those of a settled attempt that leave its source.
func (c *Config) FlitsSent(a *retry.Attempt) int64 {
	unsent := int64(a.Periods-a.Sent(c.Abort)) * int64(max(1, c.Network.Pace.Lanes))
	return max(1, int64(a.Flits)-unsent)
}

// Channels counts the flits on each router output.
type Channels struct {
	Flits []int64 // in order of router and then output
	first []int   // by router
}

// NewChannels returns counters for a wiring that is small enough to list.
func NewChannels(wiring topology.Wiring) *Channels {
	c, count := &Channels{first: make([]int, wiring.Size().Routers)}, 0
	for router := range c.first {
		c.first[router] = count
		count += wiring.Node(topology.Node(router)).Outputs
	}
	c.Flits = make([]int64, count)
	return c
}

// Number returns the place of a router's output in Flits.
func (c *Channels) Number(router, output int) int { return c.first[router] + output }
