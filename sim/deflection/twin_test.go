package deflection_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/sim"
	"dualnet/sim/deflection"
	"dualnet/sim/internal/rig"
	"dualnet/topology"
)

const crowd, longest = 6, 3 // packets, and flits in one

// twin is deflection as the manual has it. It is told what became of each packet and which
// channels carried a flit in each tick, and gives up a course of events that cannot lead to that.
type twin struct {
	*topology.Network
	router, link int64
	patience     int8
	guided       bool // a deflected flit prefers an output that leads nearer
	told         [crowd]sim.Record
	history      []sim.Counters
	apart        [][]int // links between two routers
}

type world struct {
	flits  [crowd * longest]flit // by packet
	waited [20]int8              // by port
}

type flit struct {
	phase     phase
	astray    bool
	born, due int16 // when it left its source; when it reaches at
	hops      int16
	src       int16
	at        topology.Node
	state     uint32
}

type phase int8

const (
	absent phase = iota
	unsent
	moving
	arrived
)

// moment is a world during one tick.
type moment struct {
	*twin
	*world
	now    int16
	choose rig.Choose
	used   map[int]bool // channels
	turned int64        // flits deflected
	wrong  bool
}

func (t *twin) tick(w *world, now int64, choose rig.Choose) bool {
	m := &moment{twin: t, world: w, now: int16(now), choose: choose, used: map[int]bool{}}
	for i, f := range w.flits {
		if f.phase == moving && f.due == m.now && f.at.IsSource() {
			m.enter(i, f.at.Port())
		}
	}
	paused := slices.Contains(w.waited[:], t.patience)
	for port := range t.Wiring.Size().Sources {
		m.sendOwn(port, paused)
	}
	for router := range topology.Node(t.Wiring.Size().Routers) {
		if m.cross(router); m.wrong {
			return false
		}
	}
	for packet := range t.told {
		if !m.agrees(packet) {
			return false
		}
	}
	before, after := t.history[now], t.history[now+1]
	for channel := range after.Channels {
		m.wrong = m.wrong || m.used[channel] != (after.Channels[channel] > before.Channels[channel])
	}
	return !m.wrong && m.turned == after.Deflections-before.Deflections
}

func (m *moment) sendOwn(port int, paused bool) {
	for i := range m.flits {
		switch told := m.told[i/longest]; {
		case m.flits[i].phase != unsent || int(told.Packet.Src) != port || told.Packet.Created > int64(m.now):
			continue
		case m.used[rig.Channel(m.Wiring, topology.Source(port), 0)]:
			m.waited[port] = min(m.waited[port]+1, m.patience)
		case !paused || m.waited[port] == m.patience:
			m.waited[port], m.flits[i].phase, m.flits[i].born = 0, moving, m.now
			m.wrong = m.wrong || i%longest == 0 && told.Started != int64(m.now)
			m.enter(i, port)
		}
		return
	}
}

func (m *moment) trip(i int) topology.Trip {
	return topology.Trip{Src: int(m.flits[i].src), Dst: int(m.told[i/longest].Packet.Dst), State: m.flits[i].state}
}

// begin routes a flit afresh from a port.
func (m *moment) begin(i, port int) {
	f := &m.flits[i]
	f.src, f.astray, f.state = int16(port), false, uint32(m.choose(max(1, m.Routing.Traits().Plans)))
	f.state = m.Routing.Hops(topology.Source(port), m.trip(i), nil)[0].State
}

func (m *moment) enter(i, port int) {
	m.begin(i, port)
	m.flits[i].at = topology.Source(port)
	m.send(i, 0)
}

// cross takes the flits at a router through it.
func (m *moment) cross(router topology.Node) {
	var here, losers []int
	for i, f := range m.flits {
		if f.phase == moving && f.due == m.now && f.at == router {
			here = append(here, i)
		}
	}
	for len(here) > 0 && !m.wrong {
		oldest := rig.Best(here, func(i int) int { return -int(m.flits[i].born) })
		i := oldest[m.choose(len(oldest))]
		here = slices.DeleteFunc(here, func(j int) bool { return j == i })
		if m.flits[i].hops++; !m.route(i) {
			losers = append(losers, i)
		}
	}
	for _, i := range losers {
		if !m.wrong {
			m.deflect(i)
		}
	}
}

func (m *moment) route(i int) bool {
	f, size := &m.flits[i], m.Wiring.Size()
	if f.astray && size.Layered {
		return false
	} else if f.astray {
		m.begin(i, int(f.at)*size.Sources/size.Routers)
	}
	hops := slices.DeleteFunc(rig.Usual(m.Routing.Hops(f.at, m.trip(i), nil)), func(h topology.Hop) bool { return m.used[rig.Channel(m.Wiring, f.at, h.Output)] })
	if hops = rig.Preferred(hops, m.Routing.Traits().Selection); len(hops) == 0 {
		return false
	}
	hop := hops[m.choose(len(hops))]
	f.state = hop.State
	m.send(i, int(hop.Output))
	return true
}

func (m *moment) deflect(i int) {
	f, goal := &m.flits[i], m.Wiring.Follow(topology.Link{From: topology.Source(m.trip(i).Dst)}).Router
	if !f.astray {
		f.astray = true
		m.turned++
	}
	var outputs []int
	for output := range m.Wiring.Node(f.at).Outputs {
		outputs = append(outputs, output)
	}
	outputs = rig.Best(outputs, func(output int) int {
		switch next := m.Wiring.Follow(topology.Link{From: f.at, Output: output}).Router; {
		case next == topology.Unwired || m.used[rig.Channel(m.Wiring, f.at, int32(output))]:
			return 0
		case next == topology.ToSink:
			return 1
		case m.guided && m.apart[next][goal] < m.apart[f.at][goal]:
			return 3
		}
		return 2
	})
	m.send(i, outputs[m.choose(len(outputs))])
}

func (m *moment) send(i, output int) {
	f, told := &m.flits[i], m.told[i/longest]
	channel, end := rig.Channel(m.Wiring, f.at, int32(output)), m.Wiring.Follow(topology.Link{From: f.at, Output: output})
	if m.used[channel] = true; !f.at.IsSource() && m.history[m.now+1].Channels[channel] == m.history[m.now].Channels[channel] {
		m.wrong = true
	}
	f.due = m.now + int16(max(1, end.Length)*int(m.link))
	switch {
	case end.Router != topology.ToSink:
		f.at, f.due = topology.Node(end.Router), f.due+int16(m.router)
	case end.Input != int(told.Packet.Dst):
		f.at = topology.Source(end.Input)
	default:
		*f = flit{phase: arrived, due: f.due, hops: f.hops}
	}
	m.wrong = m.wrong || int64(f.due) > told.Arrived
}

// agrees reports whether a packet is still on its way, or has ended as the engine's did.
func (m *moment) agrees(packet int) bool {
	var last, hops int16
	told := m.told[packet]
	for _, f := range m.flits[packet*longest:][:told.Packet.Flits] {
		if f.phase != arrived {
			return int64(m.now) < told.Arrived
		}
		last, hops = max(last, f.due), hops+f.hops
	}
	off := int32(hops) - told.Hops*told.Packet.Flits // the flits' mean is rounded either way
	return int64(last) == told.Arrived && max(off, -off) < told.Packet.Flits
}

// distances is the Floyd–Warshall algorithm.
func distances(w topology.Wiring) [][]int {
	apart := make([][]int, w.Size().Routers)
	for from := range apart {
		apart[from] = slices.Repeat([]int{len(apart)}, len(apart))
		for output := range w.Node(topology.Node(from)).Outputs {
			if to := w.Follow(topology.Link{From: topology.Node(from), Output: output}).Router; to >= 0 {
				apart[from][to] = 1
			}
		}
		apart[from][from] = 0
	}
	for via := range apart {
		for from := range apart {
			for to := range apart {
				apart[from][to] = min(apart[from][to], apart[from][via]+apart[via][to])
			}
		}
	}
	return apart
}

func TestEveryRunIsOneThatThePlainTwinAllows(t *testing.T) {
	networks := []string{
		"crossbar ports=3", "omega ports=8", "benes ports=4", "clos ports=6 routing=random", "crossbar ports=8", "ring ports=5", "tree ports=7", "complete ports=8",
		"mesh dims=3x3", "mesh dims=3x2 routing=adaptive", "torus dims=4x3 link_length=2", "hypercube ports=8", "hypercube ports=4 routing=ugal",
		"hyperx dims=3x3", "hyperx dims=5x4", "hyperx dims=3x2 concentration=2",
	}
	draw := rand.New(rand.NewPCG(1, 2))
	var deflections int64
	for round := range 26 * len(networks) {
		words, router, link, patience := networks[round%len(networks)], draw.Int64N(2), 1+draw.Int64N(2), []int8{1, 1, 2, 64}[draw.IntN(4)]
		test := newRig(t, "%s router_ticks=%d link_ticks=%d", words, router, link)
		test.Spec, test.Seed = &deflection.Settings{Patience: int(patience)}, uint64(round)
		network := test.Setup.Network
		plain := &twin{
			Network: network, router: router, link: link, patience: patience, apart: distances(network.Wiring),
			guided: slices.Contains([]string{"ring", "mesh", "torus", "hypercube", "hyperx"}, network.Topology),
		}
		records, history := test.PlayEachTick(test.Crowd(draw, crowd, longest))
		plain.history = history
		var start world
		for _, r := range records {
			plain.told[r.Packet.Tag] = r
			for i := range r.Packet.Flits {
				start.flits[int32(r.Packet.Tag)*longest+i].phase = unsent
			}
		}
		if allowed, stuck := rig.Allows(start, int64(len(history)-1), plain.tick); !allowed {
			t.Fatalf("round %d, %s, r=%d, l=%d, patience %d: from tick %d, the rules cannot give\n%+v", round, words, router, link, patience, stuck, plain.told)
		}
		deflections += history[len(history)-1].Deflections
	}
	if deflections < 1000 {
		t.Errorf("only %d flits were deflected", deflections)
	}
}
