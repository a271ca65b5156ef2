package analysis_test

import (
	"iter"
	"math"
	"math/bits"
	"testing"

	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/internal/nettest"
)

func uniform(ports int) analysis.Demand {
	return func(int) iter.Seq2[int, float64] {
		return func(yield func(int, float64) bool) {
			for dst := range ports {
				if !yield(dst, 1/float64(ports)) {
					return
				}
			}
		}
	}
}

func permutation(sink func(src int) int) analysis.Demand {
	return func(src int) iter.Seq2[int, float64] {
		return func(yield func(int, float64) bool) { yield(sink(src), 1) }
	}
}

func reversal(width int) analysis.Demand {
	return permutation(func(src int) int { return int(bits.Reverse16(uint16(src)) >> (16 - width)) })
}

func TestKnownLoads(t *testing.T) {
	transpose := permutation(func(src int) int { return src%8*8 + src/8 })
	for _, c := range []struct {
		words                   string
		demand                  analysis.Demand
		routers, links, busiest float64
	}{
		{"mesh dims=8x8", uniform(64), 6.25, 7.25, 2},
		{"mesh dims=8x8", transpose, 6.25, 7.25, 7},
		{"mesh dims=8x8 routing=valiant", transpose, 11.5, 12.5, 4},
		{"torus dims=8x8 link_length=2", uniform(64), 5, 10, 1},
		{"ring ports=16", permutation(func(src int) int { return (src + 7) % 16 }), 8, 9, 7},
		{"omega ports=16", reversal(4), 4, 5, 4},
		{"omega ports=64", reversal(6), 6, 7, 8},
		{"omega ports=256", reversal(8), 8, 9, 16},
		{"omega ports=64", permutation(func(src int) int { return (src + 5) % 64 }), 6, 7, 1},
		{"benes ports=64", reversal(6), 11, 12, 1},
		{"bus ports=8", uniform(8), 1, 2, 8},
		{"crossbar ports=8", permutation(func(int) int { return 3 }), 1, 2, 8},
		{"dual p=2 stages=2", uniform(16), 4, 5, 1},
		{"dual p=2 stages=2 ports_per_node=2", uniform(8), 4, 5, 0.5},
		{"ring ports=8 routing=adaptive", uniform(8), 3, 4, 1},
	} {
		got, ok := analysis.LoadOf(nettest.Build(t, c.words), c.demand)
		if !ok || math.Abs(got.Routers-c.routers)+math.Abs(got.Links-c.links)+math.Abs(got.Busiest-c.busiest) > 1e-9 {
			t.Errorf("%s: got %+v, want %g routers, %g links and %g", c.words, got, c.routers, c.links, c.busiest)
		}
	}
}

// An adaptive routing that can take another's paths can do no worse than that.
func TestAdaptiveLoadsAreBounds(t *testing.T) {
	for adaptive, fixed := range map[string]string{
		"mesh dims=8x8 routing=adaptive": "mesh dims=8x8", "mesh dims=8x8 routing=west-first": "mesh dims=8x8",
		"hypercube ports=64 routing=adaptive": "hypercube ports=64", "dragonfly ports=64 routing=ugal": "dragonfly ports=64",
		"fattree ports=64": "fattree ports=64 routing=random",
	} {
		for _, demand := range []analysis.Demand{uniform(64), reversal(6), permutation(func(src int) int { return src ^ 63 })} {
			bound, _ := analysis.LoadOf(nettest.Build(t, adaptive), demand)
			load, _ := analysis.LoadOf(nettest.Build(t, fixed), demand)
			if bound.Exact || !load.Exact || bound.Busiest < 1-1e-9 || bound.Busiest > load.Busiest+1e-9 || math.Abs(bound.Routers-load.Routers) > 0.01 {
				t.Errorf("%s has %+v, and %s %+v", adaptive, bound, fixed, load)
			}
		}
	}
}

// unsymmetric hides what a routing knows of its symmetries.
type unsymmetric struct{ topology.Routing }

func TestSymmetryChangesNoLoad(t *testing.T) {
	for _, words := range []string{
		"mesh dims=5x4", "mesh dims=3x2x5", "mesh dims=7", "torus dims=4x5 link_length=2", "torus dims=6x2 routing=dor-halves",
		"ring ports=10", "hypercube ports=16", "hyperx dims=3x4 concentration=2", "complete ports=5",
	} {
		network := nettest.Build(t, words)
		plain, ports := *network, network.Wiring.Size().Sinks
		plain.Routing = unsymmetric{network.Routing}
		allBut := func(skipped func(src int) int) analysis.Demand {
			return func(src int) iter.Seq2[int, float64] {
				return func(yield func(int, float64) bool) {
					uniform(ports)(src)(func(dst int, share float64) bool { return dst == skipped(src) || yield(dst, share) })
				}
			}
		}
		for i, demand := range []analysis.Demand{uniform(ports), allBut(func(src int) int { return src }), allBut(func(int) int { return 1 })} {
			got, ok := analysis.LoadOf(network, demand)
			want, _ := analysis.LoadOf(&plain, demand)
			if !ok || math.Abs(got.Routers-want.Routers)+math.Abs(got.Links-want.Links)+math.Abs(got.Busiest-want.Busiest) > 1e-9 {
				t.Errorf("%s, demand %d: got %+v, want %+v", words, i, got, want)
			}
		}
	}
}

func TestCostlyLoadsAreDeclined(t *testing.T) {
	for words, ports := range map[string]int{"omega ports=65536": 65536, "dual p=4 stages=8": 1 << 32, "mesh dims=64x64 routing=valiant": 4096} {
		if load, ok := analysis.LoadOf(nettest.Build(t, words), uniform(ports)); ok {
			t.Errorf("%s: got %+v", words, load)
		}
	}
}

func BenchmarkLoadOf(b *testing.B) {
	for _, words := range []string{
		"omega ports=256 radix=4", "benes ports=256 radix=4", "dual p=4 stages=2", "mesh dims=32x32", "clos ports=1024",
		"mesh dims=64x64", "omega ports=4096 radix=4", "benes ports=4096 radix=4", "dual p=8 stages=2",
	} {
		b.Run(words, func(b *testing.B) {
			network := nettest.Build(b, words)
			for b.Loop() {
				if _, ok := analysis.LoadOf(network, uniform(network.Wiring.Size().Sinks)); !ok {
					b.ReportMetric(1, "declined")
				}
			}
		})
	}
}
