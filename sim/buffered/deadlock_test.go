package buffered

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dualnet/sim"
	"dualnet/topology"
	"dualnet/topology/hot"
)

func TestRingDeadlocksWithoutDateline(t *testing.T) {
	for _, words := range []string{"", "buffer_flits=1", "switching=cut-through", "router=booksim"} {
		p := plan(t, "ring ports=8 routing=shortest vcs=1 pattern=tornado "+words)
		result := run(t, p.job(0.9, 0, 100_000))
		if result.Status != sim.Deadlocked || len(result.Deadlock) < 2 {
			t.Fatalf("%s: status %s with cycle %v", words, result.Status, result.Deadlock)
		}
		// Each packet waits further on than the last, and the cycle goes round once.
		steps := 0
		for i, w := range result.Deadlock {
			steps += (result.Deadlock[(i+1)%len(result.Deadlock)].Router - w.Router + 8) % 8
			if end := p.setup.Network.Wiring.Follow(topology.Link{From: topology.Node(w.Router), Output: w.Output}); end.Router != (w.Router+1)%8 || w.Dst != (w.Src+3)%8 {
				t.Errorf("%s: %+v is not on the ring", words, w)
			}
		}
		if steps != 8 {
			t.Errorf("%s: %+v is no cycle", words, result.Deadlock)
		}
	}
	if result := run(t, plan(t, "ring ports=8 pattern=tornado").job(0.9, 0, 5000)); result.Status != sim.Saturated {
		t.Errorf("with a dateline: status %s", result.Status)
	}
}

// A reported cycle must stay for ever, and traffic must not stop without a report. On the tori,
// one ring can deadlock while the others go on.
func TestDeadlockIsReportedIfAndOnlyIfItLasts(t *testing.T) {
	reports, partial := 0, 0
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 2))
		words := anyOf(r, "ring ports=7", "torus dims=6x3", "torus dims=8x3 vcs=1", "chordal-ring ports=12") + " routing=shortest" +
			strings.ReplaceAll(randomRouter(r), "vcs=5", "") + anyOf(r, "packet_flits=2", "mix_flits=1,5", "packet_flits=12") + anyOf(r, "", "pattern=tornado", "pattern=random-permutation")
		p, err := tryPlan(words)
		if err != nil {
			continue
		}
		workload, err := p.traffic.Start(0.8, seed)
		if err != nil {
			t.Fatal(err)
		}
		e := newEngine(p.model, sim.Env{Terminals: sim.NewTerminals(workload, p.setup.Traffic.Sources, p.setup.Flow, nil), Workers: 1, CountChannels: true}, p.model.grainAt(0.8, 1))
		advance := func(ticks int64) (moved bool) {
			before := e.Counters().Channels
			_ = e.Advance(e.now + ticks) // it has no errors
			return !slices.Equal(before, e.Counters().Channels)
		}
		var cycle []sim.Wait
		for cycle == nil && e.now < 300 {
			advance(7)
			cycle = e.Deadlock()
		}
		order, waits := e.waits()
		release(order, waits)
		front := func(id inID) (state [2]uint64) {
			if state[0] = uint64(e.ins[id].left); e.ins[id].phase != flowing && e.ins[id].last != nil {
				state[1] = e.front(id).rank
			}
			return state
		}
		fronts := map[inID][2]uint64{}
		for id := range waits {
			fronts[id] = front(id)
		}
		advance(200)
		moved := advance(100)
		if !moved && e.Deadlock() == nil {
			t.Errorf("%s: nothing moves, and there is no report", words)
		}
		for id, was := range fronts {
			if front(id) != was || e.ins[id].phase == empty {
				t.Fatalf("%s: a packet that was called stuck has moved", words)
			}
		}
		reports, partial = reports+hot.One(cycle != nil), partial+hot.One(cycle != nil && moved)
	}
	if reports < 5 || partial == 0 {
		t.Errorf("only %d deadlocks, %d of them partial", reports, partial)
	}
}
