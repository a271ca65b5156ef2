package fast

import (
	"fmt"
	"math"

	"dualnet/photonic/internal/medium"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/hot"
)

// classic is the medium of any network of ordinary switches, where a period is one tick. Each
// attempt in turn walks its whole path, and claims each output for the ticks in which its flits
// will be there.
type classic struct {
	config  *medium.Config
	guide   *medium.Guide
	wiring  topology.Wiring
	routers int
	ledger  ledger
	taken   hot.Sparse // channels. It stands in for the ledger, in far less memory, where a few large batches are isolated.
	ends    []end      // by channel, of branch 0; nil if not stored

	// The attempt that is being placed:
	router   int
	at       int64 // the tick at which its first flit leaves that router
	length   int64
	path     []stop
	isFreeAt func(output int) bool
}

// stop is a channel on a path, and the tick at which the first flit enters it.
type stop struct {
	channel int
	at      int64
}

// end is a topology.End, kept small.
type end struct{ router, input, length int32 }

func newClassic(config *medium.Config) *classic {
	c := &classic{config: config, guide: medium.NewGuide(config), wiring: config.Network.Wiring}
	c.routers, c.ledger.channels = c.wiring.Size().Routers, math.MaxInt
	c.isFreeAt = func(output int) bool { return c.free(c.channel(output)) }
	if config.Long {
		c.storeEnds()
	} else if config.Isolated {
		c.taken = hot.Sparse{}
	}
	return c
}

// channel returns a number for an output of the present router.
func (c *classic) channel(output int) int { return output*c.routers + c.router }

// MostStoredLinks limits the table of a classic network's wiring.
const MostStoredLinks = 1 << 22

func (c *classic) storeEnds() {
	outputs := 1
	for router := 0; router < c.routers && outputs <= MostStoredLinks/c.routers; router++ {
		outputs = max(outputs, c.wiring.Node(topology.Node(router)).Outputs)
	}
	if outputs > MostStoredLinks/c.routers {
		return
	}
	c.ledger.channels = outputs * c.routers
	c.ends = make([]end, c.ledger.channels)
	for c.router = range c.routers {
		for output := range c.wiring.Node(topology.Node(c.router)).Outputs {
			e := c.wiring.Follow(topology.Link{From: topology.Node(c.router), Output: output})
			c.ends[c.channel(output)] = end{int32(e.Router), int32(e.Input), int32(e.Length)}
		}
	}
}

func (*classic) RunTo(int64) error { return nil }
func (*classic) Laps() int64       { return 0 }

func (c *classic) Launch(now int64, attempts []retry.Attempt, order []int32, _ int32) error {
	c.guide.MoveTo(now)
	if c.config.Isolated {
		c.ledger.floor = c.ledger.next
		clear(c.taken)
	}
	c.ledger.expire(now)
	c.ledger.reserve(1, now)
	for _, i := range order {
		if err := c.walk(&attempts[i], now); err != nil {
			return err
		}
		c.claim(&attempts[i], now)
	}
	return nil
}

// longestPath bounds the memory of one attempt.
const longestPath = 1 << 24

// walk finds an attempt's outcome, and the path that it takes until then.
func (c *classic) walk(a *retry.Attempt, now int64) error {
	config, steering, traveller := c.config, c.guide.Steering, c.guide.Begin(a.Src, a.Dst)
	c.path, c.at, c.length = c.path[:0], now, int64(a.Periods)
	link := topology.Link{From: topology.Source(a.Src)}
	if steering == nil {
		if link, a.Cause = c.guide.Step(link.From, &traveller, nil); a.Cause == retry.Unreachable {
			return nil
		}
	}
	if config.Light != nil {
		a.Loss = config.Light.Fixed + config.Light.Source[link.Branch]
	}
	const mostVisits = 64 // of one router, on average; a routing that makes more is in a loop
	e := c.wiring.Follow(link)
	for ; e.Router >= 0 && int(a.Hops)/mostVisits <= c.routers; e = c.follow(link) {
		a.Hops++
		a.Late += config.Excess(e)
		if c.router = e.Router; !config.Isolated {
			c.at = now + int64(a.Hops)*(config.LinkTicks+config.RouterTicks) + int64(a.Late)
		}
		if config.Visit != nil {
			config.Visit(a.Src, c.router)
		}
		at := topology.Node(c.router)
		if steering == nil {
			link, a.Cause = c.guide.Step(at, &traveller, c.isFreeAt)
		} else if link = (topology.Link{From: at, Output: steering.Output(c.router, a.Dst)}); !c.free(c.channel(link.Output)) {
			a.Cause = retry.Collision
		}
		if a.Cause == retry.Collision {
			a.Column = uint16(c.wiring.Node(at).Stage)
			return nil
		} else if a.Cause == retry.Unreachable {
			break
		}
		if len(c.path) == longestPath {
			return fmt.Errorf("the path from source %d to sink %d passes more than %d routers, which is the limit; choose a smaller network", a.Src, a.Dst, longestPath)
		}
		c.path = append(c.path, stop{c.channel(link.Output), c.at})
		if config.Light != nil {
			a.Loss += config.Light.Stages[c.wiring.Node(at).Stage].Through(e.Input, link.Output, link.Branch, 0)
		}
	}
	if e.Router != topology.ToSink || e.Input != a.Dst {
		return medium.Astray(traveller.Trip)
	}
	a.Late += config.Excess(e)
	return nil
}

// follow returns the far end of a link from the present router.
func (c *classic) follow(link topology.Link) topology.End {
	if c.ends == nil || link.Branch != 0 {
		return c.wiring.Follow(link)
	}
	e := &c.ends[c.channel(link.Output)]
	return topology.End{Router: int(e.router), Input: int(e.input), Length: int(e.length)}
}

// free reports whether a channel is unclaimed for all the ticks in which the attempt would use it.
func (c *classic) free(channel int) bool {
	l := &c.ledger
	if c.config.Isolated && l.hash.multiplier == 1 { // the chain is the channel's own, and all its claims overlap
		return l.newest[channel] < l.floor
	}
	if c.taken != nil {
		return !c.taken.Has(channel)
	}
	for number := *l.chain(channel); number >= l.floor; {
		claim := l.at(number)
		if claim.channel == channel && claim.until > c.at && claim.until-int64(claim.length) < c.at+c.length {
			return false
		}
		number = claim.older
	}
	return true
}

func (c *classic) claim(a *retry.Attempt, now int64) {
	l, sent := &c.ledger, a.Sent(c.config.Abort)
	if c.taken != nil {
		for _, s := range c.path {
			c.taken.Add(s.channel)
		}
	} else {
		l.reserve(len(c.path), now)
		for _, s := range c.path {
			l.add(s.channel, s.at+int64(sent), sent)
		}
	}
	if channels := c.config.Channels; channels != nil {
		for _, s := range c.path {
			c.config.Count(a, channels.Number(s.channel%c.routers, s.channel/c.routers))
		}
	}
}
