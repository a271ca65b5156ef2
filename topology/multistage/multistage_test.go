package multistage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
)

func build(t testing.TB, words string) *topology.Network {
	t.Helper()
	network, _, err := catalog.Builtin().Parse([]string{words})
	if err != nil {
		t.Fatalf("%s: %v", words, err)
	}
	return network
}

// paths returns every permitted path, and checks that each ends at the sink.
func paths(t testing.TB, w topology.Wiring, r topology.Routing, src, dst int) [][]topology.Link {
	t.Helper()
	var all [][]topology.Link
	var walk func(at topology.Node, state uint32, path []topology.Link)
	walk = func(at topology.Node, state uint32, path []topology.Link) {
		for _, hop := range r.Hops(at, topology.Trip{Src: src, Dst: dst, State: state}, nil) {
			link := hop.From(at)
			longer := append(slices.Clip(path), link)
			switch end := w.Follow(link); {
			case end.Router >= 0:
				walk(topology.Node(end.Router), hop.State, longer)
			case end.Input != dst:
				t.Fatalf("%d→%d ends at %d", src, dst, end.Input)
			default:
				all = append(all, longer)
			}
		}
	}
	walk(topology.Source(src), 0, nil)
	return all
}

// busiest returns the most flows on one link, under a routing with one path a pair.
func busiest(t testing.TB, w topology.Wiring, r topology.Routing, sinks []int) int {
	load, most := map[topology.Link]int{}, 0
	for src, dst := range sinks {
		if dst < 0 {
			continue
		}
		for _, link := range paths(t, w, r, src, dst)[0] {
			load[link]++
			most = max(most, load[link])
		}
	}
	return most
}

func permutations(n int, visit func([]int)) {
	p := make([]int, n)
	var place func(i int)
	place = func(i int) {
		if i == n {
			visit(p)
			return
		}
		for j := range i + 1 {
			p[i] = p[j]
			p[j] = i
			place(i + 1)
			p[j] = p[i]
		}
	}
	place(0)
}

func TestPathsAndCostsMatchTheWiring(t *testing.T) {
	for words, most := range map[string]int{
		"crossbar ports=3 outputs=5": 1, "bus ports=5": 1, "omega ports=2": 1, "omega ports=27 radix=3": 1, "butterfly ports=32": 1,
		"baseline ports=27 radix=3": 1, "cube ports=16": 1, "cube ports=27 radix=3": 1, "delta a=4 b=3 stages=3": 1, "delta ports=8 b=3": 1,
		"banyan a=3 b=2 stages=4": 1, "banyan a=2 b=5 stages=2": 1, "shuffle-exchange ports=16": 1, "shuffle-exchange ports=27 radix=3": 1,
		"shuffle-exchange ports=2": 1, "benes ports=2": 1, "benes ports=16": 8, "benes ports=27 radix=3": 9, "clos ports=7": 1, "clos m=5 n=3 r=4": 5,
		"clos m=3 n=2 r=6 stages=5": 9, "clos ports=24 stages=7": 8, "fattree ports=27 radix=3": 9, "fattree ports=16": 8, "fattree ports=4 radix=4": 1,
	} {
		t.Run(words, func(t *testing.T) {
			network := build(t, words)
			w, size, found := network.Wiring, network.Wiring.Size(), 0
			for src := range size.Sources {
				for dst := range size.Sinks {
					n := len(paths(t, w, network.Routing, src, dst))
					if n == 0 {
						t.Fatalf("no path for %d→%d", src, dst)
					}
					found = max(found, n)
				}
			}
			if found != most {
				t.Errorf("up to %d paths a pair, want %d", found, most)
			}
			checkCounts(t, network)
		})
	}
}

func checkCounts(t *testing.T, network *topology.Network) {
	w, size := network.Wiring, network.Wiring.Size()
	reached, inputs, crosspoints, channels := map[topology.End]bool{}, size.Sinks, 0, 0
	for n := topology.Node(-size.Sources); int(n) < size.Routers; n++ {
		shape := w.Node(n)
		inputs, crosspoints = inputs+shape.Inputs, crosspoints+shape.Inputs*shape.Outputs
		if shape.Branches > 1 {
			crosspoints += shape.Outputs * shape.Branches
		}
		for i := range shape.Outputs * shape.Branches {
			end := w.Follow(topology.Link{From: n, Output: i / shape.Branches, Branch: i % shape.Branches})
			if reached[end] {
				t.Fatalf("two links lead to %v", end)
			}
			reached[end] = true
			if !n.IsSource() && end.Router >= 0 {
				channels++
			}
		}
	}
	c := network.Cost
	if got, want := fmt.Sprint(c.Ports, c.Switches, c.Crosspoints, c.Channels, len(reached)), fmt.Sprint(size.Sources, size.Routers, crosspoints, channels, inputs); got != want {
		t.Errorf("ports, switches, crosspoints, channels and links are %s; the wiring has %s", got, want)
	}
}

func TestTheLargestNetworksRoute(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, words := range []string{
		"omega ports=4294967296", "butterfly ports=3486784401 radix=3", "cube ports=4294836225 radix=65535", "delta a=7 b=6 stages=11",
		"shuffle-exchange ports=3486784401 radix=3", "clos m=1 n=2 r=2147483647", "clos m=1 n=3 ports=3486784401 stages=39",
	} {
		network := build(t, words)
		size := network.Wiring.Size()
		for i := range 200 {
			for _, dst := range []int{rng.IntN(size.Sinks), size.Sinks - 1 - i} {
				if len(paths(t, network.Wiring, network.Routing, rng.IntN(size.Sources), dst)) != 1 {
					t.Fatalf("%s: no single path to %d", words, dst)
				}
			}
		}
	}
}

func TestOmegaPasses4096PermutationsOfEight(t *testing.T) {
	omega, passed := build(t, "omega ports=8"), 0
	permutations(8, func(sinks []int) {
		if busiest(t, omega.Wiring, omega.Routing, sinks) == 1 {
			passed++
		}
	})
	if passed != 4096 {
		t.Errorf("%d permutations pass", passed)
	}
	if busiest(t, omega.Wiring, omega.Routing, []int{-1, -1, 0b110, -1, -1, -1, 0b100}) != 2 {
		t.Error("010→110 and 110→100 do not conflict")
	}
}

func TestOmegaLinkLoads(t *testing.T) {
	for bits, want := range map[int]int{4: 4, 6: 8, 8: 16} {
		omega, sinks := build(t, fmt.Sprint("omega ports=", 1<<bits)), make([]int, 1<<bits)
		for s := range sinks {
			for b := range bits {
				sinks[s] |= s >> b & 1 << (bits - 1 - b)
			}
		}
		if got := busiest(t, omega.Wiring, omega.Routing, sinks); got != want {
			t.Errorf("bit reversal of %d bits loads a link %d times, want %d", bits, got, want)
		}
		for shift := 0; shift < len(sinks); shift += 1 + shift/4 {
			for s := range sinks {
				sinks[s] = (s + shift) % len(sinks)
			}
			if got := busiest(t, omega.Wiring, omega.Routing, sinks); got != 1 {
				t.Errorf("shift %d of %d bits loads a link %d times", shift, bits, got)
			}
		}
	}
}

func TestOneCutInnerLink(t *testing.T) {
	for words, want := range map[string]int{"omega ports=8": 8, "benes ports=8": 0} {
		network := build(t, words)
		for i := range 2 * (network.Wiring.Size().Routers - 4) {
			cut, lost := topology.Link{From: topology.Node(i / 2), Output: i % 2}, 0
			for pair := range 64 {
				all := paths(t, network.Wiring, network.Routing, pair/8, pair%8)
				if !slices.ContainsFunc(all, func(path []topology.Link) bool { return !slices.Contains(path, cut) }) {
					lost++
				}
			}
			if lost != want {
				t.Errorf("%s without %v: %d pairs are unreachable, want %d", words, cut, lost, want)
			}
		}
	}
}

func TestScheduledPermutationsPass(t *testing.T) {
	passes := func(network *topology.Network, sinks []int) {
		routing, err := network.Routing.(topology.Scheduler).Schedule(sinks)
		if err != nil || busiest(t, network.Wiring, routing, sinks) > 1 {
			t.Fatalf("%s does not pass %v: %v", network.Topology, sinks, err)
		}
	}
	benes := build(t, "benes ports=8 routing=scheduled")
	if benes.Cost.Stages != 5 {
		t.Errorf("Benes-8 has %d stages", benes.Cost.Stages)
	}
	permutations(8, func(sinks []int) { passes(benes, sinks) })
	rng := rand.New(rand.NewPCG(2, 2))
	for _, words := range []string{"benes ports=81 radix=3", "benes ports=36 radix=6", "clos n=7 r=5", "clos m=4 n=3 r=6 stages=5", "fattree ports=64", "fattree ports=125 radix=5"} {
		network := build(t, words+" routing=scheduled")
		for trial := range 30 {
			sinks := rng.Perm(network.Wiring.Size().Sources)
			for range trial / 10 * trial * 5 {
				sinks[rng.IntN(len(sinks))] = -1
			}
			passes(network, sinks)
		}
	}
}

func TestScheduleRefusesWhatCannotPass(t *testing.T) {
	thin := build(t, "clos m=2 n=3 r=2 routing=scheduled").Routing.(topology.Scheduler)
	for _, sinks := range [][]int{{3, 4, 5}, {1, -1, 1}, {6}} {
		if _, err := thin.Schedule(sinks); !setting.IsBadInput(err) {
			t.Errorf("%v: got %v", sinks, err)
		}
	}
}

// The expected links follow BookSim 2's channel numbering in fly.cpp and fattree.cpp, for k = 3 and n = 3.
func TestWiringIsBookSims(t *testing.T) {
	fly, tree := build(t, "butterfly ports=27 radix=3").Wiring, build(t, "fattree ports=27 radix=3").Wiring
	expect := func(w topology.Wiring, from, output, router, input int) {
		if got := w.Follow(topology.Link{From: topology.Node(from), Output: output}); got != (topology.End{Router: router, Input: input}) {
			t.Errorf("output %d of %d leads to %v, want input %d of %d", output, from, got, input, router)
		}
	}
	for i := range 27 {
		place, port := i/3, i%3
		expect(fly, ^i, 0, place, port)
		expect(tree, ^i, 0, 18+place, port)
		for upper, span := range []int{3, 1} {
			digit := place / span % 3
			other := place + (port-digit)*span
			expect(fly, upper*9+other, digit, (upper+1)*9+place, port)
			expect(tree, (upper+1)*9+other, 3+digit, upper*9+place, port)
			expect(tree, upper*9+other, digit, (upper+1)*9+place, 3+port)
		}
	}
}

func TestImpossibleSizesAreRefused(t *testing.T) {
	for words, want := range map[string]string{
		"omega ports=100": "write 64 or 128", "fattree ports=32 radix=4": "write 16 or 64", "benes ports=2 radix=4": "write 4,",
		"delta ports=10 a=3": "write 9 or 27", "delta a=3": "ports: is missing", "banyan ports=8 stages=2": "have 4 ports",
		"delta a=2 b=9 stages=20": "more than", "delta a=3 b=3 radix=4 stages=2": "no effect", "clos ports=10 n=4": "write 8 or 12",
		"clos ports=12 n=4 r=4": "n·r is 16", "clos m=3": "ports: is missing", "clos ports=64 stages=4": "write 3 or 5",
		"clos ports=30 stages=5": "write 28 or 32", "clos n=3 r=4 stages=5": "write 9 (r = 3) or 18 (r = 6)", "clos ports=6 stages=5": "write 8 or more",
		"clos m=1000 ports=1024 stages=19": "2^52", "omega ports=8 routing=adaptive": "destination-tag",
	} {
		_, _, err := catalog.Builtin().Parse([]string{words})
		if !setting.IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", words, err, want)
		}
	}
}

func TestClosDefaultsToTheLargestDivisorUpToTheRoot(t *testing.T) {
	for ports, want := range map[int]string{256: "m=16 n=16 r=16", 128: "m=8 n=8 r=16", 50: "m=5 n=5 r=10"} {
		_, design, err := catalog.Builtin().Parse([]string{fmt.Sprint("clos ports=", ports)})
		if err != nil || !strings.Contains(design.String(), want) {
			t.Errorf("%d ports: %v, %v", ports, design, err)
		}
	}
}

func BenchmarkSteering(b *testing.B) {
	steering := build(b, "omega ports=1024 radix=4").Routing.(topology.Steering)
	for i := 0; b.Loop(); i++ {
		steering.Output(i*7&1023, i&1023)
	}
}

func BenchmarkSchedule(b *testing.B) {
	for _, words := range []string{"benes ports=65536", "benes ports=59049 radix=3", "clos n=255 r=257"} {
		b.Run(words, func(b *testing.B) {
			network := build(b, words+" routing=scheduled")
			sinks := rand.New(rand.NewPCG(3, 3)).Perm(network.Wiring.Size().Sources)
			for b.Loop() {
				if _, err := network.Routing.(topology.Scheduler).Schedule(sinks); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
