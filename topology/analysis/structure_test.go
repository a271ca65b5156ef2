package analysis_test

import (
	"flag"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/internal/graph"
	"dualnet/topology/internal/nettest"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func exactly(degree, diameter, bisection, connectivity int, mean float64) analysis.Structure {
	whole := func(n int) analysis.Bounds[int] { return analysis.Bounds[int]{Low: n, High: n} }
	return analysis.Structure{
		Degree: whole(degree), Diameter: whole(diameter), Bisection: whole(bisection), Connectivity: whole(connectivity),
		MeanDistance: analysis.Bounds[float64]{Low: mean, High: mean},
	}
}

// within reports whether every figure of an exact structure lies inside the other's bounds.
func within(exact, bounds analysis.Structure) bool {
	holds := func(e, b analysis.Bounds[int]) bool { return b.Low <= e.Low && e.High <= b.High }
	return holds(exact.Degree, bounds.Degree) && holds(exact.Diameter, bounds.Diameter) &&
		holds(exact.Bisection, bounds.Bisection) && holds(exact.Connectivity, bounds.Connectivity) &&
		bounds.MeanDistance.Low-1e-9 <= exact.MeanDistance.Low && exact.MeanDistance.High <= bounds.MeanDistance.High+1e-9
}

func same(a, b analysis.Structure) bool { return within(a, b) && within(b, a) }

func TestTextbookStructures(t *testing.T) {
	for words, want := range map[string]analysis.Structure{
		"mesh dims=8x8":            exactly(4, 14, 8, 2, 16.0/3),
		"torus dims=8x8":           exactly(4, 8, 16, 4, 4*64.0/63),
		"hypercube ports=64":       exactly(6, 6, 32, 6, 3*64.0/63),
		"ring ports=8":             exactly(2, 4, 2, 2, 16.0/7),
		"complete ports=9":         exactly(8, 1, 20, 8, 1),
		"tree ports=7":             exactly(3, 4, 1, 1, 96.0/42),
		"hyperx dims=4x4":          exactly(6, 2, 16, 6, 24.0/15),
		"mesh dims=1024x1024":      exactly(4, 2046, 1024, 2, 2048.0/3),
		"shuffle-exchange ports=2": exactly(2, 0, 0, 0, 0), // one router, which feeds itself
		// From either first stage to its own last stage is 1 link. To the other's it is 4, by way of the gateways.
		"nested levels=crossbar/2,omega/4": exactly(2, 4, 2, 0, 2.5),
		// The Petersen graph.
		"custom edges=0-1,1-2,2-3,3-4,4-0,0-5,1-6,2-7,3-8,4-9,5-7,7-9,9-6,6-8,8-5": exactly(3, 2, 5, 3, 15.0/9),
	} {
		if got := analysis.StructureOf(nettest.Build(t, words)); !same(got, want) {
			t.Errorf("%s: got %v, want %v", words, got, want)
		}
	}
}

// unknown hides a wiring's formulas.
type unknown struct{ topology.Wiring }

func TestFormulasEqualTheSearch(t *testing.T) {
	networks := []string{
		"mesh dims=3x3", "mesh dims=5x4", "mesh dims=3x2x3", "mesh dims=7", "mesh dims=3x3x3", "torus dims=5x5", "torus dims=2x3", "torus dims=5x4",
		"ring ports=2", "ring ports=9", "ring ports=6 direction=one-way", "ring ports=2 direction=one-way", "hypercube ports=2", "hypercube ports=16",
		"ccc ports=24", "ccc ports=64", "hyperx dims=5x2", "hyperx dims=3x3 concentration=2", "complete ports=5", "chordal-ring ports=14 chords=4,7",
		"chordal-ring ports=13 direction=one-way", "dragonfly p=1 a=2 h=3 groups=3", "fattree ports=16", "fattree ports=16 radix=4", "shuffle-exchange ports=16",
		"shuffle-exchange ports=27 radix=3", "shuffle-exchange ports=4", "dragonfly p=1", "dragonfly p=1 a=3 h=2", "dragonfly p=1 a=4 h=2 groups=4",
	}
	for ports := 2; ports < 33; ports++ {
		networks = append(networks, fmt.Sprintf("tree ports=%d radix=%d", ports, 2+ports%3/2))
	}
	for _, words := range networks {
		network := nettest.Build(t, words)
		formulas := analysis.StructureOf(network)
		var cut int
		if formulaic, ok := network.Wiring.(analysis.Formulaic); ok {
			cut = formulaic.Formulas().KnownCut
		}
		network.Wiring = unknown{network.Wiring}
		if searched := analysis.StructureOf(network); !same(formulas, searched) || cut > 0 && cut < searched.Bisection.High {
			t.Errorf("%s: the formulas give %v, and the search %v", words, formulas, searched)
		}
	}
}

func TestBoundsHoldWhereTheSearchIsCutShort(t *testing.T) {
	for _, words := range []string{"mesh dims=12x11", "mesh dims=100x100"} {
		network := nettest.Build(t, words)
		exact := analysis.StructureOf(network)
		network.Wiring = unknown{network.Wiring}
		if bounds := analysis.StructureOf(network); !within(exact, bounds) || bounds.Bisection.Exact() {
			t.Errorf("%s: %v are no bounds of %v", words, bounds, exact)
		}
	}
}

// randomGraph returns the words of a strongly connected custom network: a ring and some more edges.
func randomGraph(t *rapid.T, mostRouters int) string {
	routers, direction := rapid.IntRange(3, mostRouters).Draw(t, "routers"), rapid.SampledFrom([]string{"one-way", "two-way"}).Draw(t, "direction")
	var edges []string
	for from := range routers {
		for to := range routers {
			closes := direction == "two-way" && from == 0 && to == routers-1
			if to == (from+1)%routers || from != to && !closes && (from < to || direction == "one-way") && rapid.Bool().Draw(t, "edge") {
				edges = append(edges, fmt.Sprintf("%d-%d", from, to))
			}
		}
	}
	return "custom direction=" + direction + " edges=" + strings.Join(edges, ",")
}

func TestCutsEqualThoseOfEverySubset(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		network := nettest.Build(t, randomGraph(r, 9))
		g := graph.Of(network.Wiring, nil)
		n, next := len(g.Out), make([]uint, len(g.Out))
		for from, arcs := range g.Out {
			for _, arc := range arcs {
				next[from] |= 1 << arc.Router
			}
		}
		bisection, connectivity := math.MaxInt, n-1
		for set := range uint(1 << n) {
			width, beyond := 0, uint(0)
			for a := range n {
				for b := range n {
					width += int(set >> a &^ (set >> b) & (next[a]>>b | next[b]>>a) & 1)
				}
				beyond |= next[a] &^ set * (set >> a & 1)
			}
			if bits.OnesCount(set) == n/2 {
				bisection = min(bisection, width)
			}
			if set != 0 && bits.OnesCount(set|beyond) < n {
				connectivity = min(connectivity, bits.OnesCount(beyond))
			}
		}
		got := analysis.StructureOf(network)
		if want := exactly(0, 0, bisection, connectivity, 0); got.Bisection != want.Bisection || got.Connectivity != want.Connectivity {
			r.Fatalf("got %v and %v, want %d and %d", got.Bisection, got.Connectivity, bisection, connectivity)
		}
	})
}
