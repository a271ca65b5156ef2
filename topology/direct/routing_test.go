package direct_test

import (
	"fmt"
	"slices"
	"testing"

	"dualnet/topology"
	"dualnet/topology/internal/graph"
	"dualnet/topology/internal/nettest"
)

func TestKnownPaths(t *testing.T) {
	for _, c := range []struct {
		words string
		trip  topology.Trip
		paths string
	}{
		{"hypercube ports=8", topology.Trip{Src: 0b110, Dst: 0b001}, "[[6 7 5 1]]"},
		{"mesh dims=3x3", topology.Trip{Src: 0, Dst: 8}, "[[0 1 2 5 8]]"},
		{"mesh dims=3x3 routing=west-first", topology.Trip{Src: 1, Dst: 3}, "[[1 0 3]]"},
		{"mesh dims=3x3 routing=west-first", topology.Trip{Src: 3, Dst: 1}, "[[3 4 1] [3 0 1]]"},
		{"mesh dims=3x3 routing=adaptive", topology.Trip{Src: 1, Dst: 3}, "[[1 0 3] [1 4 3]]"},
		{"mesh dims=3x3 routing=valiant", topology.Trip{Src: 0, Dst: 1, State: 4}, "[[0 1 4 1]]"},
		{"torus dims=5x5", topology.Trip{Src: 0, Dst: 24}, "[[0 4 24]]"},
		{"ring ports=4", topology.Trip{Src: 0, Dst: 2}, "[[0 1 2] [0 3 2]]"},
		{"ring ports=4 direction=one-way", topology.Trip{Src: 1, Dst: 0}, "[[1 2 3 0]]"},
		{"chordal-ring ports=16 chords=4 routing=greedy", topology.Trip{Src: 1, Dst: 11}, "[[1 13 12 11]]"},
		{"ccc ports=24 routing=dor", topology.Trip{Src: 0, Dst: 3*3 + 1}, "[[0 3 4 10]]"},
		{"tree ports=15", topology.Trip{Src: 7, Dst: 10}, "[[7 3 1 4 10]]"},
		{"hyperx dims=4x4", topology.Trip{Src: 0, Dst: 15}, "[[0 3 15]]"},
		{"complete ports=8 routing=ugal", topology.Trip{Src: 0, Dst: 7, State: 3}, "[[0 7] [0 3 7]]"},
		{"custom edges=0-1,1-2,0-2/3", topology.Trip{Src: 0, Dst: 2}, "[[0 1 2]]"},
		{"custom edges=0-1,1-2,0-2/2", topology.Trip{Src: 0, Dst: 2}, "[[0 1 2] [0 2]]"},
		{"custom edges=b-a,a-c terminals=c,c,b", topology.Trip{Src: 2, Dst: 1}, "[[0 1 2]]"},
		{"custom edges=10-9,9-2", topology.Trip{Src: 0, Dst: 2}, "[[0 1 2]]"},
		{"nested levels=complete/2,mesh/3,bus/2", topology.Trip{Src: 5, Dst: 8}, "[[2 8 7 6 12 13 9 10 4]]"},
	} {
		if got := fmt.Sprint(nettest.Paths(nettest.Build(t, c.words), c.trip)); got != c.paths {
			t.Errorf("%s, %+v: got %s, want %s", c.words, c.trip, got, c.paths)
		}
	}
}

func TestMinimalRoutingsAreMinimal(t *testing.T) {
	// complete says that the routing permits every shortest path.
	for words, complete := range map[string]bool{
		"mesh dims=3x5": false, "mesh dims=3x2x3 routing=west-first": false, "torus dims=6x3": false, "torus dims=4x5 routing=dor-halves": false,
		"hyperx dims=3x4": false, "tree ports=20 radix=3": true, "mesh dims=4x3 routing=adaptive": true, "mesh dims=2x3x2 routing=adaptive": true,
		"torus dims=4x3 routing=adaptive": true, "hypercube ports=16 routing=adaptive": true, "hyperx dims=3x3 routing=adaptive": true,
		"ccc ports=24 routing=adaptive": true, "chordal-ring ports=15": true, "custom edges=0-1,1-2,2-3,3-0,1-4,4-5,5-2": true,
	} {
		network := nettest.Build(t, words)
		g := graph.Of(network.Wiring, nil)
		for src := range g.Out {
			search, shortest := new(graph.Search).Run(g.Out, src), map[int32]int{int32(src): 1}
			for _, dst := range search.Order {
				for _, arc := range g.Out[dst] {
					if search.Distance[arc.Router] > search.Distance[dst] {
						shortest[arc.Router] += shortest[dst]
					}
				}
				paths := slices.CompactFunc(nettest.Paths(network, topology.Trip{Src: src, Dst: int(dst)}), slices.Equal)
				if slices.ContainsFunc(paths, func(path []int) bool { return len(path) != int(search.Distance[dst])+1 }) || complete && len(paths) != shortest[dst] {
					t.Fatalf("%s: %d→%d has %d paths of %d links, and gets %v", words, src, dst, shortest[dst], search.Distance[dst], paths)
				}
			}
		}
	}
}

func TestDragonflyTakesOneGlobalLinkAndUsesAll(t *testing.T) {
	for _, c := range []struct {
		words         string
		a, globalArcs int
	}{{"dragonfly p=1 a=4 h=2", 4, 9 * 8}, {"dragonfly p=1 a=4 h=2 groups=3", 4, 3 * 8}} {
		network, used := nettest.Build(t, c.words), map[[2]int]bool{}
		for src := range network.Wiring.Size().Sources {
			for dst := range network.Wiring.Size().Sinks {
				path, global := nettest.Paths(network, topology.Trip{Src: src, Dst: dst})[0], 0
				for i := range len(path) - 1 {
					if path[i]/c.a != path[i+1]/c.a {
						global, used[[2]int{path[i], path[i+1]}] = global+1, true
					}
				}
				if len(path) > 4 || global != min(1, max(src/c.a, dst/c.a)-min(src/c.a, dst/c.a)) {
					t.Fatalf("%s: %v", c.words, path)
				}
			}
		}
		if len(used) != c.globalArcs {
			t.Errorf("%s: %d of %d global links are used", c.words, len(used), c.globalArcs)
		}
	}
}

func TestUGALWeighsADragonflysDirectPathByItsRouters(t *testing.T) {
	for _, words := range []string{"dragonfly p=1 a=4 h=2", "dragonfly p=1 a=4 h=2 groups=3", "dragonfly p=1 a=3 h=5 groups=4"} {
		minimal, ugal := nettest.Build(t, words), nettest.Build(t, words+" routing=ugal").Routing
		routers := minimal.Wiring.Size().Routers
		for src := range routers {
			for dst := range routers {
				trip := topology.Trip{Src: src, Dst: dst, State: uint32((src + 1) % routers)}
				trip.State = ugal.Hops(topology.Source(src), trip, nil)[0].State
				hops, path := ugal.Hops(topology.Node(src), trip, nil), nettest.Paths(minimal, topology.Trip{Src: src, Dst: dst})[0]
				if src != dst && dst != (src+1)%routers && int(hops[0].Weight) != len(path) {
					t.Fatalf("%s: %v has weight %d", words, path, hops[0].Weight)
				}
			}
		}
	}
}

// BookSim's dim_order picks the upper class on entering a dimension above the sink, and keeps it.
func TestTorusClasses(t *testing.T) {
	for _, c := range []struct {
		routing  string
		src, dst int
		classes  string
	}{
		{"dor", 6, 1, "[0 0 1]"}, {"dor", 1, 6, "[0 0 1]"}, {"dor", 1, 3, "[1 1]"},
		{"dor-halves", 6, 1, "[1 1 1]"}, {"dor-halves", 1, 6, "[0 0 0]"}, {"dor-halves", 3, 1 + 8, "[1 1 0]"},
	} {
		network, classes := nettest.Build(t, "torus dims=8x8 routing="+c.routing), []int8(nil)
		for at, trip := c.src, (topology.Trip{Dst: c.dst}); at != c.dst; {
			hop := network.Routing.Hops(topology.Node(at), trip, nil)[0]
			at, trip.State = network.Wiring.Follow(topology.Link{From: topology.Node(at), Output: int(hop.Output)}).Router, hop.State
			classes = append(classes, hop.Class)
		}
		if got := fmt.Sprint(classes); got != c.classes {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestHugeGridsNeedNoTables(t *testing.T) {
	network := nettest.Build(t, "torus dims=1000x999x1001")
	last := network.Wiring.Size().Routers - 1
	if got, want := fmt.Sprint(nettest.Paths(network, topology.Trip{Dst: last})), fmt.Sprint([][]int{{0, 999, 998_999, last}}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkHops(b *testing.B) {
	for _, words := range []string{
		"mesh dims=32x32", "mesh dims=30x30", "torus dims=32x32", "hypercube ports=1024", "mesh dims=32x32 routing=adaptive",
		"mesh dims=32x32 routing=valiant", "hyperx ports=1024 routing=ugal", "dragonfly ports=1056", "dragonfly ports=1056 routing=ugal",
		"ccc ports=896", "tree ports=1023", "nested levels=hypercube/16,mesh/4x4,bus/4",
		"mesh dims=32x32 faults.random_channels=8", "benes ports=1024 faults.random_channels=8",
	} {
		b.Run(words, func(b *testing.B) {
			network := nettest.Build(b, words)
			routing, ports, hops := network.FinalRouting(), network.Wiring.Size().Sources, []topology.Hop(nil)
			at, trip, sent := topology.Source(0), topology.Trip{}, 0
			for b.Loop() {
				hops = routing.Hops(at, trip, hops[:0])
				end := network.Wiring.Follow(hops[0].From(at))
				if at, trip.State = topology.Node(end.Router), hops[0].State; end.Router == topology.ToSink {
					sent++
					at, trip = topology.Source(sent%ports), topology.Trip{Src: sent % ports, Dst: sent * 7919 / 3 % ports}
				}
			}
		})
	}
}
