package circuit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/sim"
	"dualnet/sim/circuit"
	"dualnet/sim/internal/rig"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/dual"
)

const crowd = 6 // packets

// twin is circuit switching as the manual has it. It is told what became of each packet, and
// gives up a course of events that cannot lead to that.
type twin struct {
	*topology.Network
	circuit.Settings
	router, link, period int64
	told                 [crowd]sim.Record
}

type world struct {
	calls   [crowd]call
	joined  int8 // packets that have queued for the right of way
	claimed int  // a channel, plus 1
}

// call is one packet. Its path outlasts its probe, until the last channel has fallen free.
type call struct {
	ended    bool
	place    int8  // in the queue for the right of way, from 1
	due      int64 // its probe's next step; once it has ended, when its port is free
	attempts int32
	at       topology.Node
	state    uint32
	probing  bool
	length   int
	path     [10]hold
}

type hold struct {
	channel      int
	tick         int64 // of the period
	ticks, until int64 // to cross it; when it falls free
}

func (t *twin) tick(w *world, now int64, choose rig.Choose) bool {
	for {
		var ready []int
		for i := range w.calls {
			if !w.calls[i].ended && now > t.told[i].Arrived {
				return false
			} else if t.isDue(w, i, now) {
				ready = append(ready, i)
			}
		}
		if len(ready) == 0 {
			w.forget(now)
			return true
		}
		if !t.advance(w, ready[choose(len(ready))], now, choose) {
			return false
		}
	}
}

// forget drops what no longer matters, so that courses of events that end alike are followed once.
func (w *world) forget(now int64) {
	for i := range w.calls {
		if c := &w.calls[i]; !slices.ContainsFunc(c.path[:c.length], func(h hold) bool { return h.until > now }) {
			c.at, c.state, c.length, c.path = 0, 0, 0, call{}.path
		}
	}
}

func (t *twin) isDue(w *world, i int, now int64) bool {
	for j, earlier := range w.calls[:i] {
		if t.told[j].Packet.Src == t.told[i].Packet.Src && (!earlier.ended || earlier.due > now) {
			return false
		}
	}
	return !w.calls[i].ended && max(w.calls[i].due, t.told[i].Packet.Created) <= now
}

func (w *world) hasRightOfWay(i int) bool {
	place := w.calls[i].place
	return place > 0 && !slices.ContainsFunc(w.calls[:], func(c call) bool { return c.place > 0 && c.place < place })
}

func (t *twin) follow(at topology.Node, hop topology.Hop) topology.End {
	return t.Wiring.Follow(hop.From(at))
}

// freeTick returns the first tick of the period on which a probe can take a hop, or false if there is none.
func (t *twin) freeTick(w *world, i int, hop topology.Hop, now int64) (int64, bool) {
	c := &w.calls[i]
	channel, tick, delay, alone := rig.Channel(t.Wiring, c.at, hop.Output), int64(0), 0, true
	if layout, ok := dual.Of(t.Network); ok && !c.at.IsSource() {
		column := layout.Columns[layout.ColumnOf(int(c.at))]
		tick, delay, alone = c.path[c.length-1].tick, column.Delay, column.Element == dual.Multiplexer
	}
	taken := func(other call) bool {
		return slices.ContainsFunc(other.path[:other.length], func(h hold) bool { return h.channel == channel && h.until > now && (alone || h.tick == tick) })
	}
	for slices.ContainsFunc(w.calls[:], taken) {
		if tick += int64(delay); delay == 0 || tick >= t.period {
			return 0, false
		}
	}
	return tick, w.claimed != channel+1 || w.hasRightOfWay(i)
}

func (t *twin) advance(w *world, i int, now int64, choose rig.Choose) bool {
	c, p, traits := &w.calls[i], t.told[i].Packet, t.Routing.Traits()
	if !c.probing {
		c.probing, c.length, c.at, c.state = true, 0, topology.Source(int(p.Src)), uint32(choose(max(1, traits.Plans)))
		if c.attempts++; c.attempts > t.told[i].Attempts || c.attempts == 1 && t.told[i].Fate == sim.Delivered && now != t.told[i].Started {
			return false
		}
	}
	permitted := rig.Usual(t.Routing.Hops(c.at, topology.Trip{Src: int(p.Src), Dst: int(p.Dst), State: c.state}, nil))
	hops := slices.Clone(permitted)
	if traits.Selection == topology.Random {
		hops = hops[choose(len(hops)):][:1]
	}
	hops = rig.Preferred(slices.DeleteFunc(hops, func(h topology.Hop) bool { _, free := t.freeTick(w, i, h, now); return !free }), traits.Selection)
	switch {
	case len(hops) > 0:
		return t.reserve(w, i, hops[choose(len(hops))], now)
	case w.hasRightOfWay(i):
		w.claimed, c.due = rig.Channel(t.Wiring, c.at, permitted[0].Output)+1, now+1
		return true
	}
	return t.goBack(w, i, now, choose)
}

func (t *twin) reserve(w *world, i int, hop topology.Hop, now int64) bool {
	c, told := &w.calls[i], t.told[i]
	tick, _ := t.freeTick(w, i, hop, now)
	if w.hasRightOfWay(i) {
		w.claimed = 0
	}
	end := t.follow(c.at, hop)
	ticks := int64(max(1, end.Length)) * t.link
	c.path[c.length] = hold{rig.Channel(t.Wiring, c.at, hop.Output), tick, ticks, math.MaxInt64}
	if c.length++; end.Router != topology.ToSink {
		c.at, c.state, c.due = topology.Node(end.Router), hop.State, now+ticks+t.router
		return true
	}
	acknowledged := now + ticks
	for _, h := range c.path[:c.length] {
		acknowledged += h.ticks
	}
	lastFlit := acknowledged + int64(told.Packet.Flits-1)*t.period
	c.ended, c.place, c.due = true, 0, lastFlit+t.period
	for j := range c.length {
		c.path[j].until = lastFlit + t.period
		lastFlit += c.path[j].ticks
	}
	return told.Fate == sim.Delivered && told.Arrived == lastFlit && told.Attempts == c.attempts && int(told.Hops) == c.length-1
}

func (t *twin) goBack(w *world, i int, now int64, choose rig.Choose) bool {
	c, told, home := &w.calls[i], t.told[i], now
	for j := c.length - 1; j >= 0; j-- {
		home += c.path[j].ticks
		c.path[j].until = home
	}
	if c.probing = false; int(c.attempts) == t.Retry.MaxAttempts {
		c.ended, c.place, c.due = true, 0, home
		return told.Fate == sim.GivenUp && told.Arrived == max(home, now+1)
	}
	if int(c.attempts) >= t.Patience && c.place == 0 {
		w.joined++
		c.place = w.joined
	}
	wait := 0
	switch t.Retry.Backoff {
	case retry.Fixed:
		wait = int(told.Packet.Flits)
	case retry.Uniform:
		wait = choose(int(told.Packet.Flits) + 1)
	}
	c.due = max(now+1, home+int64(wait)*t.period)
	return true
}

func TestEveryRunIsOneThatThePlainTwinAllows(t *testing.T) {
	networks := []string{
		"crossbar ports=3", "bus ports=4", "omega ports=8", "benes ports=4", "clos ports=4 routing=random", "fattree ports=4", "dual p=2", "dual p=2 stages=2",
		"dual p=2 stages=2 parallel=false", "dual p=2 stages=3 delay_lines=first-stage", "dual p=2 stages=3 delay_lines=stretched", "dual p=2 stages=2 element=bus period=3",
		"mesh dims=3x2", "mesh dims=3x3 routing=adaptive", "ring ports=5 direction=one-way", "torus dims=3x3 link_length=2 routing=adaptive",
		"hypercube ports=4 routing=valiant", "complete ports=4 routing=ugal",
	}
	draw := rand.New(rand.NewPCG(1, 2))
	var resends int64
	for round := range 30 * len(networks) {
		words, router, link := networks[round%len(networks)], draw.Int64N(3), 1+draw.Int64N(3)
		test := newRig(t, "%s router_ticks=%d link_ticks=%d", words, router, link)
		settings := circuit.Settings{Patience: []int{1, 2, 32}[draw.IntN(3)], Retry: retry.Settings{
			Backoff: []retry.Backoff{retry.None, retry.Fixed, retry.Uniform}[draw.IntN(3)], MaxAttempts: []int{0, 0, 3}[draw.IntN(3)],
		}}
		if settings.Retry.Backoff == retry.Uniform || test.Setup.Network.Routing.Traits().Plans > 1 { // or the courses of events would be too many
			settings.Retry.MaxAttempts = 2
		}
		test.Spec, test.Seed = new(settings), uint64(round)
		plain := &twin{Network: test.Setup.Network, Settings: settings, router: router, link: link, period: int64(max(1, test.Setup.Network.Pace.Period))}
		records, counters := test.Play(test.Crowd(draw, crowd, 4))
		for _, r := range records {
			plain.told[r.Packet.Tag] = r
		}
		if allowed, stuck := rig.Allows(world{}, records[crowd-1].Arrived+2, plain.tick); !allowed {
			t.Fatalf("round %d, %s, r=%d, l=%d, %+v: from tick %d, the rules cannot give\n%+v", round, words, router, link, settings, stuck, plain.told)
		}
		resends += counters.Resends
	}
	if resends < 1000 {
		t.Errorf("only %d probes were blocked", resends)
	}
}
