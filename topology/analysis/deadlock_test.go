package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/internal/nettest"
)

func TestKnownVerdicts(t *testing.T) {
	for _, c := range []struct {
		words      string
		vcs, cycle int
	}{
		{"ring ports=8 routing=shortest", 1, 8},
		{"ring ports=8 routing=shortest", 4, 8},
		{"ring ports=8", 1, 8},
		{"ring ports=8", 2, 0},
		{"ring ports=3 routing=shortest", 1, 0}, // no path has two links
		{"mesh dims=4x4", 1, 0},
		{"mesh dims=4x4 routing=west-first", 1, 0},
		{"mesh dims=4x4 routing=shortest", 2, 4},
		{"mesh dims=4x4 routing=adaptive", 1, 4},
		{"mesh dims=4x4 routing=adaptive", 2, 0},
		{"mesh dims=4x4 routing=valiant", 1, 2},
		{"torus dims=5x5 routing=adaptive", 3, 0},
		{"omega ports=4294967296", 1, 0},
	} {
		found := analysis.FindCycle(t.Context(), nettest.Build(t, c.words), c.vcs)
		if len(found.Cycle) != c.cycle || found.Verdict != map[bool]analysis.Verdict{true: analysis.DeadlockFree, false: analysis.Cyclic}[c.cycle == 0] {
			t.Errorf("%+v: got %+v", c, found)
		}
		for i, channel := range found.Cycle {
			if channel.To != found.Cycle[(i+1)%len(found.Cycle)].From {
				t.Errorf("%+v: %v does not close", c, found.Cycle)
			}
		}
	}
}

// wandering may leave its routing, in a class of its own, for the next router down a line. The
// escape channels then depend on each other only by way of such steps.
type wandering struct{ topology.Routing }

func (wandering) Traits() topology.Traits {
	return topology.Traits{Classes: 2, Selection: topology.Adaptive}
}

func (w wandering) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	hop := w.Routing.Hops(at, trip, nil)[0]
	if hop.State = trip.State; at <= 0 || int(at) >= trip.Dst || trip.State > 0 {
		hop.Class = 0
		return append(hops, hop)
	}
	return append(hops, topology.Hop{Escape: true}, topology.Hop{Output: 1, Class: 1, State: 1})
}

func TestDependenciesThroughAdaptiveChannelsCount(t *testing.T) {
	network := nettest.Build(t, "mesh dims=3")
	network.Routing = wandering{network.Routing}
	if found := analysis.FindCycle(t.Context(), network, 2); !slices.Equal(found.Cycle, []analysis.Channel{{From: 0, To: 1}}) {
		t.Errorf("got %+v", found)
	}
}

func TestAChangeOfRoutingInMidRunCounts(t *testing.T) {
	network := nettest.Build(t, "mesh dims=3x3")
	network.Detour = nettest.Build(t, "mesh dims=3x3 routing=up-down").Routing
	for from, want := range []analysis.Verdict{analysis.DeadlockFree, analysis.Cyclic} {
		if network.Faults = (&topology.Faults{From: int64(from)}); analysis.FindCycle(t.Context(), network, 1).Verdict != want {
			t.Errorf("from tick %d: want %s", from, want)
		}
	}
}

func TestAPartOfALargeGraphShowsItsCycle(t *testing.T) {
	if found := analysis.FindCycle(t.Context(), nettest.Build(t, "ring ports=32768 routing=shortest"), 1); len(found.Cycle) != 32768 {
		t.Errorf("got %s, with %d channels", found.Verdict, len(found.Cycle))
	}
	if found := analysis.FindCycle(t.Context(), nettest.Build(t, "mesh dims=256x256 routing=adaptive"), 1); found.Verdict != analysis.Cyclic {
		t.Errorf("got %+v", found)
	}
}

func TestTooLargeIsUnknown(t *testing.T) {
	star := "from,to,count\n"
	for leaf := range 100 {
		star += fmt.Sprintf("hub,n%d,1024\n", leaf)
	}
	for _, words := range []string{
		"custom file=" + nettest.File(t, star), "mesh dims=1000x1000", "hypercube ports=281474976710656",
		"mesh dims=32x32 routing=valiant", "mesh dims=32x32 routing=valiant faults.switches=512",
	} {
		if found := analysis.FindCycle(t.Context(), nettest.Build(t, words), 0); found.Verdict != analysis.Unknown {
			t.Errorf("%s: got %+v", words, found)
		}
	}
}

// The twin lists every path, and then removes channels that wait for none until it cannot.
func TestVerdictEqualsThatOfAllPaths(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		network := nettest.Build(t, randomGraph(r, 8)+" routing="+rapid.SampledFrom([]string{"shortest", "table"}).Draw(r, "routing"))
		waits, ports := map[[3]int]bool{}, network.Wiring.Size().Sources
		for pair := range ports * ports {
			for _, path := range nettest.Paths(network, topology.Trip{Src: pair / ports, Dst: pair % ports}) {
				for i := 2; i < len(path); i++ {
					waits[[3]int(path[i-2:])] = true
				}
			}
		}
		for before := -1; len(waits) != before; {
			before = len(waits)
			waiting := map[[2]int]bool{}
			for turn := range waits {
				waiting[[2]int(turn[:2])] = true
			}
			for turn := range waits {
				if !waiting[[2]int(turn[1:])] {
					delete(waits, turn)
				}
			}
		}
		if found := analysis.FindCycle(t.Context(), network, 1); (found.Verdict == analysis.Cyclic) != (len(waits) > 0) {
			r.Fatalf("got %+v, and these wait for ever: %v", found, waits)
		}
	})
}

// twoFaced has another routing for whole packets.
type twoFaced struct {
	topology.Routing
	whole topology.Routing
}

func (r *twoFaced) ForWholePackets() topology.Routing { return r.whole }

func TestTheRoutingForWholePacketsIsCheckedToo(t *testing.T) {
	for words, both := range map[string]bool{
		"chordal-ring ports=32": true, "ccc ports=24 routing=adaptive faults.random_channels=2 faults.from_tick=9": true,
		"torus dims=4x4 routing=adaptive faults.random_channels=1": false,
	} {
		found := analysis.FindCycle(t.Context(), nettest.Build(t, words), 0)
		if found.Verdict != analysis.DeadlockFree || strings.Contains(found.Reason, "fit a buffer") != both {
			t.Errorf("%s: got %+v", words, found)
		}
	}
	network := nettest.Build(t, "mesh dims=4x4")
	network.Routing = &twoFaced{network.Routing, nettest.Build(t, "mesh dims=4x4 routing=shortest").Routing}
	if found := analysis.FindCycle(t.Context(), network, 0); found.Verdict != analysis.Cyclic || len(found.Cycle) != 4 {
		t.Errorf("got %+v", found)
	}
}
