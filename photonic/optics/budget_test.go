package optics_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"dualnet/photonic/optics"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
)

// The values of testdata/round.yaml, in dB.
const (
	round = " devices_file=testdata/round.yaml"

	cross    = 0.3 + 0.02 // with an element's 0.2 mm of waveguide
	bar      = 1.1 + 0.02
	middling = (cross + bar) / 2
	combiner = 3.5 + 0.02
	crossing = 0.04 + 0.01 // with one pitch of waveguide
	fibre    = 2 * 1.5
	ends     = 2*1.5 + 2.2 + 0.9
	filter   = 0.007
	tick     = 1.0 // 100 ps at a tenth of a millimetre a picosecond
	spacing  = 0.5
)

func budget(t testing.TB, words string) *optics.Budget {
	t.Helper()
	var with struct {
		optics.Settings
		optics.Units
	}
	network, _, err := catalog.Builtin().Parse([]string{words}, setting.Of(&with)...)
	if err != nil {
		t.Fatal(words, ": ", err)
	}
	platform, err := with.Platform(with.Units)
	if err != nil {
		t.Fatal(words, ": ", err)
	}
	return platform.Model(network).Budget(words)
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %.6g, want %.6g", what, got, want)
	}
}

func shared(ways float64) float64 { return 10 * math.Log10(ways) }

func TestLossIsTheSumOfTheDeviceValues(t *testing.T) {
	k1 := cross + 0.5*crossing + 0.5*crossing + 1.5*crossing                 // the line's gate; wiring before, in and after the switch
	k2 := 2*cross + 4*0.5*crossing + 3*7.5*crossing + 8*filter + shared(1+4) // the same twice, and one more wiring among multiplexers
	for _, c := range []struct {
		network            string
		elements           float64 // on each path, in either state
		fixed              float64
		meanLaps, mostLaps float64 // in dB
	}{
		{"crossbar ports=2", 1, 0, 0, 0},
		{"crossbar ports=4", 4, 4.5 * crossing, 0, 0},
		{"crossbar ports=64", 12, fibre, 0, 0},
		{"crossbar ports=2 tick_ps=400 flit_bits=32", 1, shared(8), 0, 0},
		{"bus ports=8", 0, 6 * combiner, 0, 0},
		{"omega ports=8", 3, 2 * 1.5 * crossing, 0, 0},
		{"baseline ports=8", 3, (1.5 + 0.5) * crossing, 0, 0},
		{"benes ports=8", 5, 2 * (1.5 + 0.5) * crossing, 0, 0},
		{"clos n=2 m=4 r=4", 3 + 4 + 3, (1.5 + 4.5 + 4.5 + 4.5 + 1.5) * crossing, 0, 0},
		{"quasi-complete p=2", 4, k1 - cross + 4*filter + shared(3), 0, 0},
		{"expanded p=2 extend=1", 4, (1.5+0.5+1.5)*crossing + 4*filter + shared(3), 0, 0},
		{"dual p=2", 4, k1 + 4*filter + shared(3), 0, bar + tick},
		{"dual p=2 lanes=2 control=header", 4, k1, 0, bar + tick},
		{"dual p=2 control=binary tick_ps=300", 4, k1 + 2*filter + shared(3), 0, bar + 3*tick},
		{"dual p=2 element=bus", 4, k1 - 0.5*crossing + 4*filter + shared(3), (bar + tick) / 8, bar + tick},
		{"dual p=2 stages=2", 8, k2, (bar + tick) / 8, bar + tick},
		{"dual p=2 stages=2 delay_lines=first-stage", 8, k2 - cross, (bar + tick) / 8, bar + tick},
		{"dual p=2 stages=2 delay_lines=stretched period=4", 8, k2, (bar + tick) / 8, 2*bar + 3*tick},
	} {
		b, fixed := budget(t, c.network+round), ends+c.fixed
		near(t, c.network+": the best loss", b.BestLossDB, fixed+c.elements*cross, 0.001)
		near(t, c.network+": the mean loss", b.MeanLossDB, fixed+c.elements*middling+c.meanLaps, 0.001)
		near(t, c.network+": the worst loss", b.WorstLossDB, fixed+c.elements*bar+c.mostLaps, 0.001)
		sum := 0.0
		for _, item := range b.Items {
			sum += item.WorstDB
		}
		near(t, c.network+": the sum of the items", sum, b.WorstLossDB, 1e-9)
	}
}

func TestUnevenTreesAndPaths(t *testing.T) {
	// A 1×3 has the ways cross-cross, cross-bar and bar. A ring's router is a 3×3.
	best, mean, worst := 2*2*cross, 2*(3*cross+2*bar)/3, 2*(cross+bar)
	b := budget(t, "ring ports=4"+round)
	link := 2*crossing + spacing
	near(t, "the best loss", b.BestLossDB, ends+best+link, 0.001)
	near(t, "the mean loss", b.MeanLossDB, ends+(1+2+3+2)/4.*(mean+link), 0.001)
	near(t, "the worst loss", b.WorstLossDB, ends+3*(worst+link), 0.001)
}

func TestTheBestAndWorstPathsAreRoutes(t *testing.T) {
	routers := func(words string) (best, worst float64) {
		b := budget(t, words+round)
		for _, item := range b.Items {
			if strings.HasPrefix(item.Name, "elements") {
				best, worst = best+item.BestCount, worst+item.WorstCount
			}
		}
		return best, worst
	}
	for _, stages := range []int{4, 12} { // all routes, and a sample
		best, worst := routers(fmt.Sprint("shuffle-exchange ports=", 1<<stages))
		if best != worst || int(best)%stages != 0 {
			t.Errorf("routes that all make %d passes meet %g to %g elements", stages, best, worst)
		}
	}
	// Between the ends every link has a shortcut of the same delay, and one choice in 2^6 takes none.
	const ladder = "custom terminals=0,12 edges=0-1,1-2,2-3,3-4,4-5,5-6,6-7,7-8,8-9,9-10,10-11,11-12,0-2/2,2-4/2,4-6/2,6-8/2,8-10/2,10-12/2"
	if best, worst := routers(ladder); worst != 13*best {
		t.Errorf("paths of 1 and 13 routers meet %g and %g elements", best, worst)
	}
}

// There are a billion routes, and those to the failed sinks are quick to follow.
func TestAFailedSinkDoesNotHaveEveryRouteFollowed(t *testing.T) {
	if b := budget(t, "torus dims=32x32 routing=valiant faults.switches=0,512"+round); !b.Sampled || b.WorstLossDB <= b.MeanLossDB {
		t.Errorf("got %+v", b)
	}
}

// Too few routes go round the fault by more than the diameter for a sample to meet one.
func TestTheWorstPathGoesRoundAFault(t *testing.T) {
	const mesh = "mesh dims=20x20 routing=adaptive"
	if whole, cut := budget(t, mesh+round), budget(t, mesh+" faults.switches=201"+round); cut.WorstLossDB <= whole.WorstLossDB {
		t.Errorf("%g dB with the fault, and %g without", cut.WorstLossDB, whole.WorstLossDB)
	}
}

func TestTuningCountsWhatIsThere(t *testing.T) {
	const element, filter = 50e-6, 30e-6
	for words, want := range map[string]float64{
		"crossbar ports=4 outputs=8":     (4*7+8*3)*element + 8*filter,
		"crossbar ports=8 outputs=4":     (4*7+8*3)*element + 4*filter,
		"nested levels=crossbar/2,bus/3": (1+2*(4*3+4*3))*element + 6*filter, // each bus has a fourth station, and counts as a switch
	} {
		near(t, words, budget(t, words+round).TuningWatts, want, 1e-12)
	}
}

func TestPowerFollowsFromTheWorstPath(t *testing.T) {
	loss, leak := ends+5*bar+4*crossing, 5*0.01+4*0.0001
	needed := -20 + loss - shared(1-leak)
	b := budget(t, "benes ports=8"+round)
	near(t, "the crosstalk", *b.CrosstalkDB, shared(leak), 1e-6)
	near(t, "the margin", *b.MarginDB, 10-needed, 1e-6)
	near(t, "the lasers' power", b.LaserWatts, 8*math.Pow(10, needed/10)/1000/0.2, 1e-9)
	near(t, "the tuning power", b.TuningWatts, 20*50e-6+8*30e-6, 1e-12)
	near(t, "the bit error rate", b.BER, 1e-9, 1e-13)
	near(t, "the signal-to-noise ratio", *b.SNRDB, 15.56, 0.01) // Q = 6
	if !b.Closes || *b.Amplifiers != 0 {
		t.Errorf("closes: %v, with %v amplifiers", b.Closes, *b.Amplifiers)
	}

	weak := budget(t, "benes ports=8 launch_dbm=-13"+round) // 5.1 dB short
	q := 5.9978 * math.Pow(10, (-13-needed)/10)
	near(t, "the weak laser's bit error rate", weak.BER, math.Erfc(q/math.Sqrt2)/2, 1e-6)
	if weak.Closes || *weak.Amplifiers != 2 {
		t.Errorf("a weak laser closes: %v, with %v amplifiers", weak.Closes, *weak.Amplifiers)
	}
	if deaf := budget(t, "dual p=128 stages=1"+round); deaf.Closes || deaf.Amplifiers != nil || deaf.BER != 0.5 {
		t.Errorf("127 laps that each leak 1%% leave a signal: %+v", deaf)
	}
}

func TestMachZehnderSetMatchesItsChip(t *testing.T) {
	const offChip = 2 + 3 + 1 // couplers, modulator and filter, which on-chip figures leave out
	b := budget(t, "benes ports=16 devices=mach-zehnder")
	near(t, "all-cross", b.BestLossDB-offChip, 6.7, 0.01)
	near(t, "all-bar", b.WorstLossDB-offChip, 14, 0.01)
}

func TestExtremeNetworksGiveJSON(t *testing.T) {
	for _, words := range []string{
		"crossbar ports=1", "crossbar ports=4294967296", "dual p=4 stages=8", "dual p=1024 stages=64 extend=64",
		"dual p=2 stages=40 delay_lines=stretched", "delta a=2 b=3 stages=3", "ring ports=1000000",
	} {
		b := budget(t, words)
		if _, err := json.Marshal(b); err != nil || b.BestLossDB > b.MeanLossDB || b.MeanLossDB > b.WorstLossDB || b.String() == "" {
			t.Errorf("%s: %v, %+v", words, err, b)
		}
	}
}

func BenchmarkBudgetOfAMillionPorts(b *testing.B) {
	for _, words := range []string{"dual p=32 stages=2", "benes ports=1048576", "torus dims=1024x1024"} {
		b.Run(words, func(b *testing.B) {
			for b.Loop() {
				budget(b, words)
			}
		})
	}
}
