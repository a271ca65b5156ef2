package circuit_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"dualnet/sim"
	"dualnet/sim/circuit"
	"dualnet/sim/internal/rig"
	"dualnet/topology/dual"
	"dualnet/traffic"
)

func newRig(tb testing.TB, format string, args ...any) *rig.Rig {
	tb.Helper()
	return rig.New(tb, new(circuit.Settings), fmt.Sprintf(format+" switching=circuit", args...))
}

// Each demultiplexer takes two flits off the front, one in each period of 4 ticks.
func TestAHeaderDelaysTheAcknowledgement(t *testing.T) {
	packets := []traffic.Packet{{Dst: 9, Flits: 3}}
	plain, _ := newRig(t, "dual p=4 stages=2").Play(packets)
	test := newRig(t, "dual p=4 stages=2 control=header")
	layout, _ := dual.Of(test.Setup.Network)
	want := plain[0].Arrived + int64(layout.Demultiplexers())*2*4
	if records, _ := test.Play(packets); records[0].Arrived != want || test.Model().LoneLatency(4, 5, 3) != float64(want) {
		t.Errorf("got %+v, want latency %d", records[0], want)
	}
}

func TestLonePacketsTakeTheTextbookTime(t *testing.T) {
	for _, n := range []struct {
		words                              string
		dst, routers, links, period, width int64
	}{
		{"crossbar ports=4 outputs=7", 6, 1, 2, 1, 1}, {"omega ports=16", 9, 4, 5, 1, 1}, {"torus dims=5x5 link_length=3", 7, 4, 11, 1, 1},
		{"dual p=3 stages=2", 50, 4, 5, 3, 1}, {"dual p=2 stages=2 lanes=2", 9, 4, 5, 2, 2}, {"dual p=2 stages=2 ports_per_node=2", 5, 4, 5, 2, 2},
	} {
		for _, c := range [][3]int64{{1, 1, 1}, {1, 1, 7}, {3, 2, 16}, {0, 0, 4}, {0, 5, 2}} {
			r, l, flits := c[0], c[1], c[2]
			want := n.routers*r + 3*n.links*l + ((flits+n.width-1)/n.width-1)*n.period
			test := newRig(t, "%s router_ticks=%d link_ticks=%d", n.words, r, l)
			records, _ := test.Play([]traffic.Packet{{Created: 5, Dst: int32(n.dst), Flits: int32(flits)}})
			got, told := records[0], test.Model().LoneLatency(float64(n.routers), float64(n.links), float64(flits))
			if got.Arrived-5 != want || got.Started != 5 || int64(got.Hops) != n.routers || got.Attempts != 1 || told != float64(want) {
				t.Errorf("%s %v: got %+v and the formula %g, want latency %d", n.words, c, got, told, want)
			}
		}
	}
}

func TestABlockedProbeReleasesItsChannelsAndTriesAgain(t *testing.T) {
	// In a row of four routers, 2→3 holds the channel between them from tick 2 until its data,
	// sent from tick 8, has passed at 29. The probes of 0→3 meet it 6 ticks after they start and
	// are home 3 later; the one that starts at 27 gets through. Each holds the channel from 1 to
	// 2 between its ticks 4 and 7, so 1→2 finds it free at tick 7, and has it until 15.
	records, counters := newRig(t, "mesh dims=4 retry.backoff=none").Play([]traffic.Packet{
		{Src: 2, Dst: 3, Flits: 20}, {Src: 0, Dst: 3, Flits: 1}, {Created: 5, Src: 1, Dst: 2, Flits: 1},
	})
	// So the probe of tick 9 is stopped one router earlier, and is home at 15; then 24 gets through.
	want := []struct {
		src, attempts int32
		arrived       int64
	}{{1, 1, 5 + 11}, {2, 1, 11 + 19}, {0, 4, 24 + 19}}
	for i, r := range records {
		if w := want[i]; r.Packet.Src != w.src || r.Attempts != w.attempts || r.Arrived != w.arrived {
			t.Errorf("got %+v, want %+v", r, w)
		}
	}
	if counters.Resends != 3 || counters.LostPasses != 3+2+3 || !slices.Equal(counters.Losses, []sim.Loss{{Cause: "blocked", Count: 3}}) {
		t.Errorf("counters %+v", counters)
	}
}

func TestASecondProbeHasNoBetterChanceThanAFirst(t *testing.T) {
	// Of two probes at tick 0 the loser starts again at once, just as a third port does.
	const runs = 400
	for router := range 2 {
		won := 0
		for seed := range uint64(runs) {
			test := newRig(t, "crossbar ports=3 link_ticks=0 router_ticks=%d retry.backoff=none", router)
			test.Seed = seed
			records, _ := test.Play([]traffic.Packet{{Flits: 1}, {Src: 1, Flits: 1}, {Created: 1 + int64(router), Src: 2, Flits: 1}})
			if records[1].Packet.Src == 2 {
				won++
			}
		}
		rig.Near(t, fmt.Sprint("wins of the third port, with router_ticks ", router), float64(won), runs/2, 0.2)
	}
}

func TestAResendCountsFromItsStart(t *testing.T) {
	// The second probe is blocked at tick 3 and home at 4. It waits for its 10 flits' time.
	_, history := newRig(t, "crossbar ports=2 retry.backoff=fixed").PlayEachTick([]traffic.Packet{{Flits: 8}, {Created: 1, Src: 1, Flits: 10}})
	if before, after := history[14].Resends, history[15].Resends; before != 0 || after != 1 {
		t.Errorf("%d resends before tick 14 and %d after it, want 0 and 1", before, after)
	}
}

func TestAPermutationRunsAtTheRateOfItsCircuits(t *testing.T) {
	// A port is busy for the probe, the acknowledgement and the data.
	rig.Near(t, "Omega", newRig(t, "omega ports=16 traffic.pattern=identity").Measure(1, 20_000).Accepted, 8.0/(4+2*5+8), 0.005)
	result := newRig(t, "dual p=4 stages=2 traffic.pattern=random-permutation").Measure(1, 4600)
	rig.Near(t, "K2", result.Accepted, 8.0/(4+2*5+8*4), 0.005)
	rig.Near(t, "attempts on K2, which never blocks", result.AttemptsMean, 1, 0)
}

func TestSingleAttemptsLoseWhatTheoryPredicts(t *testing.T) {
	// Without delays, one-flit circuits are slots, and an output is used unless no source picks it.
	result := newRig(t, "crossbar ports=8 router_ticks=0 link_ticks=0 traffic.packet_flits=1 retry.max_attempts=1").Measure(1, 30_000)
	rig.Near(t, "accepted", result.Accepted, 1-math.Pow(7.0/8, 8), 0.01)
	rig.Near(t, "given up", float64(result.GivenUp), 8*30_000*math.Pow(7.0/8, 8), 0.01)
}

func TestAPacketCreatedWhileItsPortSendsWaitsItsTurn(t *testing.T) {
	result := newRig(t, "omega ports=16 traffic.arrivals=closed-loop traffic.outstanding=2 traffic.think_ticks=40").Measure(0, 5000)
	if result.Delivered == 0 || result.GivenUp != 0 {
		t.Errorf("%d packets arrived and %d were given up, without a limit on attempts", result.Delivered, result.GivenUp)
	}
}

func TestARouteThatMeetsItselfIsCutShort(t *testing.T) {
	// From port 0 to port 0 the probe passes router 0 four times. The circuit keeps one of the three loops.
	records, _ := newRig(t, "shuffle-exchange ports=16").Play([]traffic.Packet{{Flits: 1}})
	if r := records[0]; r.Attempts != 1 || r.Hops != 2 || r.Arrived != 4+5+2*3 {
		t.Errorf("got %+v", r)
	}
}

func TestALoneProbeNeverBlocksItself(t *testing.T) {
	const ports = 8
	var packets []traffic.Packet
	for i := range int32(10 * ports * ports) {
		packets = append(packets, traffic.Packet{Created: 1000 * int64(i), Src: i % ports, Dst: i / ports % ports, Flits: 1})
	}
	records, _ := newRig(t, "ring ports=%d direction=one-way routing=valiant", ports).Play(packets)
	for _, r := range records {
		if r.Attempts != 1 {
			t.Fatalf("got %+v", r)
		}
	}
}

// Under identity, four flows of K4 share a channel, and sixteen of C2 a multiplexer.
func TestACircuitChangesItsTickOnlyInADelayLine(t *testing.T) {
	for words, most := range map[string]float64{"dual p=2 stages=4 period=4 delay_lines=first-stage": 2. / 4 / 4, "dual p=4 stages=2 parallel=false": 1. / 4 / 16} {
		if got := newRig(t, "%s traffic.pattern=identity traffic.packet_flits=64", words).Measure(0.5, 20_000).Accepted; got > 1.02*most || got < most/2 {
			t.Errorf("%s accepts %g, and its ticks allow %g", words, got, most)
		}
	}
}

func TestEveryNetworkDrains(t *testing.T) {
	networks := slices.Concat(rig.Staged(), rig.Direct(), rig.Narrowing())
	drains := func(t *testing.T, words string) { newRig(t, "%s traffic.mix_flits=1,6", words).Drains() }
	rig.Each(t, networks, []string{"", "retry.backoff=none", "retry.backoff=exponential patience=1", "router_ticks=0 link_ticks=0"}, drains)
	rig.Each(t, rig.Faulty(networks), rig.Faults(), drains)
}

func TestProbesThatBlockEachOtherInStepGetThrough(t *testing.T) {
	var packets []traffic.Packet
	for src := range int32(8) {
		packets = append(packets, traffic.Packet{Src: src, Dst: (src + 3) % 8, Flits: 4})
	}
	records, _ := newRig(t, "ring ports=8 retry.backoff=fixed").Play(packets)
	if first := records[0]; first.Attempts != 33 {
		t.Errorf("the first to arrive is %+v, want one that ran out of patience", first)
	}
}

func TestNoSourceStarves(t *testing.T) {
	for _, words := range []string{"mesh dims=8x8 traffic.pattern=hotspot traffic.hot_fraction=1", "mesh dims=8x8 traffic.pattern=transpose"} {
		result := newRig(t, "%s", words).Measure(1, 20_000)
		for src, s := range result.Sources {
			if float64(s.Accepted) < result.Accepted/20 {
				t.Errorf("%s: source %d sends %.5f, and the mean is %.5f", words, src, s.Accepted, result.Accepted)
			}
		}
	}
}

func TestLightGivesLossAndBitErrors(t *testing.T) {
	test := newRig(t, "omega ports=8 traffic.pattern=identity")
	test.Setup.Light = rig.Light(3, 2)
	if records, _ := test.Play([]traffic.Packet{{Dst: 0b101, Flits: 4}}); records[0].Loss != 110+6000+2 {
		t.Errorf("loss %d", records[0].Loss)
	}
	test.Setup.Light.Corruption = func(_, flits int32) float64 { return float64(flits) / 32 }
	result := test.Measure(0.1, 200_000)
	rig.Near(t, "attempts", result.AttemptsMean, 1/0.75, 0.01)
}

func TestUnevenPartsHaveTheBitErrorsOfTheirOwnLengths(t *testing.T) {
	test := newRig(t, "dual p=2 ports_per_node=2")
	in := make([]int32, 2)
	stage := sim.LightStage{In: in, Out: in, Branch: in}
	var lengths []int32
	test.Setup.Light = &sim.Light{Source: in, Stages: slices.Repeat([]sim.LightStage{stage}, 3), Corruption: func(_, flits int32) float64 {
		lengths = append(lengths, flits)
		return 0
	}}
	test.Play([]traffic.Packet{{Dst: 1, Flits: 7}})
	if slices.Sort(lengths); !slices.Equal(lengths, []int32{3, 4}) {
		t.Errorf("the parts of 7 flits are taken to have %v", lengths)
	}
}

func TestMulticastTreesAreRefused(t *testing.T) {
	newRig(t, "omega ports=8 traffic.pattern=broadcast traffic.spread=tree").Refuses("queues: output")
}

func BenchmarkCircuit(b *testing.B) {
	b.Run("mesh-64", func(b *testing.B) { newRig(b, "mesh dims=8x8 traffic.packet_flits=4").Benchmark(b, 0.025, 200_000) })
	b.Run("omega-4096", func(b *testing.B) {
		newRig(b, "omega ports=4096 radix=4 traffic.packet_flits=4").Benchmark(b, 0.04, 5000)
	})
}
