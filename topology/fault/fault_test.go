package fault_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/fault"
	"dualnet/topology/internal/nettest"
)

func TestOneInnerLinkCut(t *testing.T) {
	for words, want := range map[string]int64{"omega ports=8": 8, "benes ports=8": 0} {
		for router := range nettest.Build(t, words).Wiring.Size().Routers - 4 {
			for output := range 2 {
				network := nettest.Build(t, fmt.Sprintf("%s faults.channels=%d/%d", words, router, output))
				lost := int64(0)
				for pair := range 64 {
					if nettest.Paths(network, topology.Trip{Src: pair / 8, Dst: pair % 8}) == nil {
						lost++
					}
				}
				if counted := fault.UnreachablePairs(network).Int64(); lost != want || counted != want {
					t.Errorf("%s without %d/%d: %d pairs have no route and %d are counted, want %d", words, router, output, lost, counted, want)
				}
			}
		}
	}
}

func TestEverySurvivingPathIsKept(t *testing.T) {
	whole, damaged := nettest.Build(t, "benes ports=16"), nettest.Build(t, "benes ports=16 faults.switches=3@2,5@4")
	for pair := range 256 {
		trip := topology.Trip{Src: pair / 16, Dst: pair % 16}
		want := slices.DeleteFunc(nettest.Paths(whole, trip), func(path []int) bool { return path[2] == 2*8+3 || path[4] == 4*8+5 })
		if got := nettest.Paths(damaged, trip); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%+v: got %v, want %v", trip, got, want)
		}
	}
}

func TestOnlyStoppedPacketsAreDiverted(t *testing.T) {
	network := nettest.Build(t, "mesh dims=3x3 faults.channels=1to2")
	for trip, want := range map[topology.Trip]string{{Src: 0, Dst: 5}: "[[0 1 4 5]]", {Src: 2, Dst: 3}: "[[2 1 0 3]]", {Src: 3, Dst: 8}: "[[3 4 5 8]]"} {
		if got := fmt.Sprint(nettest.Paths(network, trip)); got != want {
			t.Errorf("%+v: got %s, want %s", trip, got, want)
		}
	}
}

func TestTheWayRoundOneFaultIsShortestWhereverItIs(t *testing.T) {
	for router := range 15 {
		network := nettest.Build(t, fmt.Sprintf("torus dims=16x16 faults.channels=%d-%d", router, router+1))
		for _, trip := range []topology.Trip{{Src: router, Dst: router + 1}, {Src: router + 1, Dst: router}} {
			if path := nettest.Paths(network, trip)[0]; len(path) != 4 {
				t.Errorf("%+v goes by %v", trip, path)
			}
		}
	}
	network := nettest.Build(t, "custom edges=0-1,0-2,2-3,3-1,0-4/100,4-1/100 faults.channels=0-1")
	if got := fmt.Sprint(nettest.Paths(network, topology.Trip{Src: 0, Dst: 1})); got != "[[0 2 3 1]]" {
		t.Errorf("where links have delays, got %s", got)
	}
}

// Whole packets may return from an escape to their shortest paths, which lead back to the fault.
func TestALonePacketMeetsAFaultOnce(t *testing.T) {
	const ports = 64
	network := nettest.Build(t, fmt.Sprintf("chordal-ring ports=%d faults.random_channels=12", ports))
	walker := topology.Walker{Wiring: network.Wiring, Routing: topology.Loosened(network.Detour)}
	for pair := range ports * ports {
		trip, passes := topology.Trip{Src: pair / ports, Dst: pair % ports}, map[int]int{}
		for _, end := range walker.Walk(trip) {
			if passes[end.Router]++; passes[end.Router] > 2 { // on its way to the fault, and round it
				t.Fatalf("%+v keeps passing router %d", trip, end.Router)
			}
		}
	}
}

func TestHeavyDamageLeavesNoCycle(t *testing.T) {
	for _, words := range []string{"mesh dims=5x4", "torus dims=4x4 routing=adaptive", "fattree ports=16", "ccc ports=24 routing=adaptive", "dragonfly ports=16"} {
		for seed := range 20 {
			words := fmt.Sprintf("%s faults.random_channels=%d faults.seed=%d faults.from_tick=%d", words, 1+seed, seed, seed%2)
			network := nettest.Build(t, words)
			if found := analysis.FindCycle(t.Context(), network, 0); found.Verdict != analysis.DeadlockFree {
				t.Errorf("%s: %+v", words, found)
			}
			ports, lost := network.Wiring.Size().Sources, int64(0)
			for pair := range ports * ports {
				if len(network.Detour.Hops(topology.Source(pair/ports), topology.Trip{Src: pair / ports, Dst: pair % ports}, nil)) == 0 {
					lost++
				}
			}
			if want := fault.UnreachablePairs(network); want.Int64() != lost {
				t.Errorf("%s: %d pairs have no route, and %d are disconnected", words, lost, want)
			}
		}
	}
}

func TestNotation(t *testing.T) {
	slashed := nettest.File(t, "from,to", "a/1,b/1", "b/1,c", "c,a/1")
	for words, want := range map[string]string{
		"mesh dims=4x4 faults.channels=5-6":                                           "[5/0 6/1] []",
		"mesh dims=4x4 faults.channels=5TO9,s3-3,3-d3":                                "[s3/0 3/4 5/2] []",
		"omega ports=8 faults.channels=1@1/0 faults.switches=11":                      "[5/0] [11]",
		"dual p=2 faults.channels=s1/0":                                               "[s1/0/0 s1/0/1] []",
		"dual p=2 faults.channels=s1/0/1 faults.switches=1@1":                         "[s1/0/1] [5]",
		"custom edges=s1-s2,s2-s3 faults.channels=s1/0,source1/0":                     "[source1/0 s1/0] []",
		"custom edges=00-01,01-11 faults.channels=00to01 faults.switches=11":          "[0/0] [11]",
		"custom terminals=a/1,b/1/3 file=" + slashed + " faults.channels=a/1/0,b/1-c": "[a/1/0 b/1/1 c/0] []",
		"custom edges=otto-s1,s1-toto faults.channels=ottotos1":                       "[otto/0] []",
	} {
		channels, switches := fault.List(nettest.Build(t, words))
		if got := fmt.Sprint(channels, switches); got != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}

func TestRandomFaultsNestAndCanBeListed(t *testing.T) {
	for _, words := range []string{"mesh dims=3x3", "dual p=4 stages=8 base=packed", "omega ports=4294967296"} {
		few, _ := fault.List(nettest.Build(t, words+" faults.random_channels=5"))
		more, _ := fault.List(nettest.Build(t, words+" faults.random_channels=9"))
		other, _ := fault.List(nettest.Build(t, words+" faults.random_channels=5 faults.seed=0"))
		again, _ := fault.List(nettest.Build(t, words+" faults.channels="+strings.Join(more, ",")))
		if len(few) != 5 || len(more) != 9 || slices.ContainsFunc(few, func(name string) bool { return !slices.Contains(more, name) }) ||
			slices.Equal(few, other) || !slices.Equal(more, again) {
			t.Errorf("%s: five are %v, with another seed %v; nine are %v, read back as %v", words, few, other, more, again)
		}
	}
}

func TestRandomChannelsAreDrawnEvenly(t *testing.T) {
	const draws, links = 2400, 24
	counts := map[string]int{}
	for seed := range draws {
		channels, _ := fault.List(nettest.Build(t, fmt.Sprint("mesh dims=3x3 faults.random_channels=1 faults.seed=", seed)))
		counts[channels[0]]++
	}
	for name, count := range counts {
		if len(counts) != links || count < 60 || count > 140 { // 100, within four standard deviations
			t.Errorf("%s, one of %d, is drawn %d times", name, len(counts), count)
		}
	}
}

func TestBadFaults(t *testing.T) {
	for words, text := range map[string]string{
		"mesh dims=4x4 faults.switches=16":                       "faults.switches: \"16\": \"16\" is not among the routers; write a number from 0 to 15",
		"mesh dims=4x4 faults.channels=0-5":                      "channels lead to 1 (0/0), 4 (0/2), d0 (0/4)",
		"mesh dims=4x4 faults.channels=0/1":                      "not wired",
		"mesh dims=4x4 faults.channels=0/5":                      "from 0 to 4",
		"mesh dims=4x4 faults.channels=7":                        "is not a channel",
		"mesh dims=4x4 faults.channels=s16/0":                    "from 0 to 15",
		"mesh dims=4x4 faults.random_channels=49":                "from 0 to 48",
		"mesh dims=4x4 faults.random_switches=17":                "from 0 to 16",
		"mesh dims=4x4 faults.seed=3":                            "applies only with",
		"mesh dims=4x4 faults.from_tick=3":                       "applies only when",
		"omega ports=8 faults.switches=0@3":                      "stages; write a number from 0 to 2",
		"omega ports=8 faults.switches=4@1":                      "of stage 1; write a number from 0 to 3",
		"dual p=2 faults.channels=s0/0/2":                        "from 0 to 1",
		"crossbar ports=1000000000 faults.random_channels=1":     "from 0 to 0",
		"benes ports=8 routing=scheduled faults.switches=1":      "write adaptive or random",
		"custom edges=s1-s2 faults.channels=s0-s1":               `"s0" is not among the nodes`,
		"custom edges=0-1,1-2,2-3,3-10 faults.switches=010":      `"010" is not among the nodes`,
		"custom edges=a-b faults.switches=c":                     "from a to b",
		"hypercube ports=1099511627776 faults.random_channels=1": "too large",
	} {
		nettest.Refuses(t, words, text)
	}
}

func TestTheCountForOnePathEqualsTheSearch(t *testing.T) {
	for words, applies := range map[string]bool{
		"omega ports=32": true, "cube ports=27 radix=3": true, "delta a=3 b=2 stages=3": true, "dual p=2 stages=2": true,
		"dual p=2 stages=2 parallel=false": true, "dual p=2 extend=1": true, "dual p=3 element=bus": true, "expanded p=2 extend=2": true,
		"benes ports=16": false, "dual p=3 base=graph": false, "mesh dims=4x4": false,
	} {
		for seed := range 8 {
			words := fmt.Sprintf("%s faults.random_channels=%d faults.random_switches=%d faults.channels=s1/0 faults.seed=%d", words, 1+2*seed, seed%3, seed+1)
			network := nettest.Build(t, words)
			got, want := fault.OnePathPairs(network), fault.UnreachablePairs(network)
			if (got != nil) != applies || applies && got.Cmp(want) != 0 {
				t.Errorf("%s: got %v, and the search finds %v", words, got, want)
			}
		}
	}
}
