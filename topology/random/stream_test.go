package random_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"dualnet/topology/random"
)

// Stored results repeat only while the generator stays SplitMix64.
func TestIsSplitMix64(t *testing.T) {
	s := random.Stream(1234567)
	for _, want := range []uint64{6457827717110365317, 3203168211198807973, 9817491932198370423} {
		if got := s.Uint64(); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	}
}

func TestNeighbouringStreamsAreUnrelated(t *testing.T) {
	const draws = 10_000
	draw := func(s random.Stream) []float64 {
		values := make([]float64, draws)
		for i := range values {
			values[i] = s.Float64()
		}
		return values
	}
	base := draw(random.New(1, "a").Fork(0))
	for name, other := range map[string]random.Stream{
		"seed": random.New(2, "a").Fork(0), "purpose": random.New(1, "b").Fork(0), "index": random.New(1, "a").Fork(1),
	} {
		if c := stat.Correlation(base, draw(other), nil); math.Abs(c) > 4/math.Sqrt(draws) {
			t.Errorf("next %s: correlation %v", name, c)
		}
	}
}

// Arbitration is fair if all orders of a few contenders are equally likely, wherever they stand in a list.
func TestPermuteFavoursNoOrder(t *testing.T) {
	const orders, draws = 5 * 4 * 3 * 2, 12_000
	for _, contenders := range [][5]int32{{0, 1, 2, 3, 4}, {995, 996, 997, 998, 999}, {0, 64, 128, 256, 512}} {
		stream, list, counts := random.New(1, "permute"), make([]int32, contenders[4]+1), map[[5]int32]float64{}
		for range draws {
			stream.Permute(list)
			counts[[5]int32(slices.DeleteFunc(list, func(i int32) bool { return !slices.Contains(contenders[:], i) }))]++
		}
		chiSquare := 0.0
		for _, count := range counts {
			chiSquare += (count - draws/orders) * (count - draws/orders) / (draws / orders)
		}
		if p := (distuv.ChiSquared{K: orders - 1}).Survival(chiSquare); len(counts) != orders || p < 0.001 || p > 0.999 {
			t.Errorf("%v: %d orders, p = %g", contenders, len(counts), p)
		}
	}
}
