package experiments_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dualnet/experiments"
	"dualnet/sim"
)

func TestPeriodicSourcesSayWhatTheirIntervalLeavesOut(t *testing.T) {
	study, _ := run(t, parse(t, "networks: omega ports=8\ntraffic: {arrivals: [periodic, bernoulli]}\nload: 0.2"), experiments.Options{})
	if periodic, other := study.Curves[0].Points[0].Result.Reason, study.Curves[1].Points[0].Result.Reason; !strings.Contains(periodic, "sweep seed") || other != "" {
		t.Errorf("the reasons are %q and %q", periodic, other)
	}
}

func TestBurstsThatHaveNotYetMetGiveNoPreciseLatency(t *testing.T) {
	const config = "networks: bus ports=4\ntraffic: {arrivals: on-off, on_ticks: 2000, packet_flits: 1}\nload: 0.025\nseed: [2, 4, 6]\nrun: {max_ticks: 1000000}"
	study, _ := run(t, parse(t, config), experiments.Options{})
	for _, curve := range study.Curves {
		if r := curve.Points[0].Result; r.Status != sim.Unconverged {
			t.Errorf("seed %d is %s with %+v, where a long run gives about 165", curve.Seed, r.Status, r.Latency)
		}
	}
}

func TestTheFirstMessagesAreNoOverload(t *testing.T) {
	const config = "{seed: [1, 5], networks: [omega ports=256], traffic: [{message_flits: 256}, {pattern: broadcast, spread: unicasts}], load: 0.22, run: {warmup_ticks: 0, measure_ticks: [100, 300, 1000]}}"
	study, _ := run(t, parse(t, config), experiments.Options{})
	for _, curve := range study.Curves {
		if r := curve.Points[0].Result; r.Status == sim.Saturated {
			t.Errorf("%s, %s, seed %d: %s", curve.Label, curve.Traffic, curve.Seed, r.Reason)
		}
	}
}

func TestLongPacketsThatFillADeepNetworkAreNoOverload(t *testing.T) {
	long(t)
	for _, config := range []string{
		"networks: [omega ports=64 switching=store-and-forward], traffic: {mix_flits: [1, 500], mix_weights: [20, 1]}, load: 0.05, run: {warmup_ticks: 100, measure_ticks: 3000}",
		"networks: [omega ports=1024 queues=voq], traffic: {mix_flits: [1, 100], mix_weights: [20, 1]}, load: 0.7, run: {warmup_ticks: 0, measure_ticks: 800}",
		"networks: [omega ports=1024 queues=voq], traffic: {message_flits: 32}, load: 0.7, run: {warmup_ticks: 100, measure_ticks: 100}",
	} {
		study, _ := run(t, parse(t, "{seed: 2, "+config+"}"), experiments.Options{})
		if r := study.Curves[0].Points[0].Result; r.Status == sim.Saturated {
			t.Errorf("%s: %s", config, r.Reason)
		}
	}
}

// The engine reports each arrival long before its tick, so no packet seems under way while the link fills.
func TestALongLinkThatIsFillingIsNoOverload(t *testing.T) {
	const config = "{seed: [1, 2, 3, 4, 5, 6], networks: [{topology: custom, edges: [a-b/5000], switching: bufferless, retry: {window: 10000}}], traffic: {packet_flits: 1}, load: 0.02, run: {warmup_ticks: 0, measure_ticks: 1000}}"
	study, _ := run(t, parse(t, config), experiments.Options{})
	for _, curve := range study.Curves {
		if r := curve.Points[0].Result; r.Status == sim.Saturated {
			t.Errorf("seed %d: %s", curve.Seed, r.Reason)
		}
	}
}

func TestRareBroadcastsHideNoOverload(t *testing.T) {
	const config = "{networks: [omega ports=256], traffic: {pattern: broadcast, multicast_fraction: 0.0001}, load: 0.8, run: {warmup_ticks: 1000, measure_ticks: 5000}}"
	if study, _ := run(t, parse(t, config), experiments.Options{}); study.Curves[0].Points[0].Result.Status != sim.Saturated {
		t.Errorf("got %+v", study.Curves[0].Points[0].Result.Reason)
	}
}

func TestARareLongPacketIsWaitedFor(t *testing.T) {
	const config = "networks: crossbar ports=16 queues=output\ntraffic: {pattern: identity, mix_flits: [1, 200], mix_weights: [10000, 1]}\nload: 0.3\nseed: 2\nrun: {precision: 0.1}"
	const pollaczek = 3.856
	study, _ := run(t, parse(t, config), experiments.Options{})
	if got := study.Curves[0].Points[0].Result.Latency; math.Abs(got.Mean-pollaczek) > 1.5*got.CI95 {
		t.Errorf("got %g ± %g, want %g", got.Mean, got.CI95, pollaczek)
	}
}

func TestAFullChannelWithoutRivalsNeedsNoLongRun(t *testing.T) {
	study, _ := run(t, parse(t, "networks: mesh dims=4x4\ntraffic: {pattern: neighbor, packet_flits: 1}\nload: [0.99, 1]"), experiments.Options{})
	for _, p := range study.Curves[0].Points {
		if p.Result.Status != sim.OK || p.Result.Work.Ticks > 10_000 {
			t.Errorf("load %g is %s after %d ticks", p.Load, p.Result.Status, p.Result.Work.Ticks)
		}
	}
}

func TestOneOverloadedSourceSetsTheSaturationLoad(t *testing.T) {
	matrix := filepath.Join(t.TempDir(), "m.csv")
	check(t, os.WriteFile(matrix, []byte("src,dst,rate\n0,0,2\n1,1,1\n2,2,1\n3,3,1\n4,4,1\n5,5,1\n6,6,1\n7,7,1\n"), 0o666))
	config := fmt.Sprintf("networks: crossbar ports=8 switching=circuit\ntraffic: {matrix: %q, packet_flits: 4}\nload: [0.2, 0.32, 0.4]\nrun: {precision: 0.05}", matrix)
	study, _ := run(t, parse(t, config), experiments.Options{})
	if got, want := study.Curves[0].Saturation.Load, 4.0/9*9/16; math.Abs(got-want) > 0.03*want { // a circuit of 4 flits takes 9 ticks
		t.Errorf("got %g, want %g", got, want)
	}
}

func TestThroughputIsWhatAnOverloadedNetworkAccepts(t *testing.T) {
	long(t)
	pairs := filepath.Join(t.TempDir(), "pairs.csv")
	check(t, os.WriteFile(pairs, []byte("0,1\n1,2\n2,3\n3,0\n"), 0o666))
	for _, config := range []string{
		"{networks: [omega ports=16 faults.random_channels=4], load: [0.5, 0.9]}",
		"{networks: [{topology: omega, ports: 16, faults: {switches: [0, 1, 2, 3]}}], load: [0.6, 1]}",
		"{networks: [{topology: omega, ports: 16, faults: {switches: [0, 1]}}], traffic: {pattern: hotspot, hot_fraction: 0.2}, load: [0.28, 0.4]}",
		fmt.Sprintf("{networks: [bus ports=16], traffic: {permutation: %q}, load: [0.2, 0.3]}", pairs),
	} {
		study, _ := run(t, parse(t, config), experiments.Options{})
		series := study.Groups()[0].Series[0]
		got, _ := series.Throughput()
		if _, located := series.SaturationLoad(); !located || math.Abs(got.Mean/series.Points[1].Result.Accepted-1) > 0.02 {
			t.Errorf("%s: the throughput is %g, but %g is accepted", config, got.Mean, series.Points[1].Result.Accepted)
		}
	}
}

// A sink takes one flit a tick, however few copies the sources must send.
func TestAMulticastSaturatesNoLaterThanItsSinks(t *testing.T) {
	for seed := 1; seed <= 4; seed++ {
		study, _ := run(t, parse(t, fmt.Sprintf("{seed: %d, networks: [crossbar ports=8], traffic: {pattern: broadcast, spread: tree}, run: {measure_ticks: 500}}", seed)), experiments.Options{})
		if s := study.Curves[0].Saturation; s.High > 1 || s.Load < 0.95 {
			t.Errorf("seed %d: got %+v, want just under 1", seed, s)
		}
	}
}

func TestLossesCarryALoadPastTheBound(t *testing.T) {
	const config = "{networks: [omega ports=16 switching=bufferless retry.max_attempts=1], traffic: transpose, load: 0.5}"
	study, _ := run(t, parse(t, config), experiments.Options{})
	series := study.Groups()[0].Series[0]
	if r := series.Points[0].Result; r.Status != sim.OK || series.LoadBound != 0.25 || series.ThroughputBound() != 0 {
		t.Errorf("the point is %s and accepts %g, with bounds of %g and %g", r.Status, r.Accepted, series.LoadBound, series.ThroughputBound())
	}
}

func TestAWindowThatOpensBeforePacketsArriveIsNotOK(t *testing.T) {
	const config = "{networks: [{topology: mesh, dims: 4x4, receive_ticks: %d}], traffic: {message_flits: 32}, load: 0.1, run: {%s}}"
	for _, c := range []struct {
		receive int
		length  string
		want    sim.Status
	}{
		{5000, "warmup_ticks: 1000, measure_ticks: 15000", sim.Unconverged},
		{5000, "warmup_ticks: 6000, measure_ticks: 15000", sim.OK},
		{1_000_000, "max_ticks: 22000", sim.Unconverged},
	} {
		study, _ := run(t, parse(t, fmt.Sprintf(config, c.receive, c.length)), experiments.Options{})
		if r := study.Curves[0].Points[0].Result; r.Status != c.want || r.Work.Ticks > 30_000 {
			t.Errorf("%s: %s after %d ticks, with %g accepted", c.length, r.Status, r.Work.Ticks, r.Accepted)
		}
	}
}

// The crossbar saturates at 0.6, but so short a window may find its latency steady.
func TestAnUnconvergedPointIsNotCreditedWithWhatItFailedToCarry(t *testing.T) {
	const config = "{networks: [crossbar ports=16], load: [0.3, 0.7], seed: %d, run: {warmup_ticks: 1000, measure_ticks: 1000}}"
	steady := 0
	for seed := range 40 {
		study, _ := run(t, parse(t, fmt.Sprintf(config, seed)), experiments.Options{})
		series := study.Groups()[0].Series[0]
		if r := series.Points[1].Result; r.Status != sim.Unconverged || r.Latency == nil {
			continue
		}
		steady++
		if got, _ := series.Throughput(); got.Mean > 0.63 {
			t.Errorf("seed %d: the throughput is %g", seed, got.Mean)
		}
	}
	if steady == 0 {
		t.Error("no seed gives such a point")
	}
}
