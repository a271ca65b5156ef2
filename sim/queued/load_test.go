package queued_test

import (
	"runtime"
	"slices"
	"testing"

	"dualnet/sim"
	"dualnet/sim/internal/rig"
	"dualnet/sim/queued"
	"dualnet/traffic"
)

func everyNetwork() []string { return slices.Concat(rig.Staged(), rig.Direct(), rig.Narrowing()) }

func TestEveryNetworkDrains(t *testing.T) {
	settings := []string{
		"queues=output", "queues=voq switching=store-and-forward", "queues=voq router_ticks=0 link_ticks=0", "queues=output buffer_flits=1",
		"queues=output buffer_flits=4 router_ticks=0 link_ticks=0", "queues=output buffer_flits=7 switching=cut-through",
	}
	rig.Each(t, everyNetwork(), settings, func(t *testing.T, words string) { newRig(t, "%s traffic.mix_flits=1,6", words).Drains() })
	bounded := []string{"omega ports=16", "mesh dims=4x4", "benes ports=16", "dual p=2 stages=2"}
	rig.Each(t, bounded, []string{"queues=voq buffer_flits=2"}, func(t *testing.T, words string) { newRig(t, "%s", words).Drains() })
}

func TestFaultsDropOnlyWhatHasNoRoute(t *testing.T) {
	rig.Each(t, rig.Faulty(everyNetwork()), rig.Faults(), func(t *testing.T, words string) {
		for _, queues := range []string{"output", "voq", "output buffer_flits=3"} {
			newRig(t, "%s queues=%s traffic.packet_flits=4", words, queues).Drains()
		}
	})
}

// checkUnchanged plays the same packets on an engine and on an altered one.
func checkUnchanged(t *testing.T, words string, load float64, ticks int64, alter func(sim.Spec) sim.Spec) {
	t.Helper()
	test := newRig(t, "%s", words)
	packets := test.Packets(load, ticks)
	want, _ := test.Play(packets)
	test.Spec = alter(test.Spec)
	if got, _ := test.Play(packets); !slices.Equal(got, want) {
		t.Error("the packets' records differ")
	}
}

func TestReadingAheadChangesNothing(t *testing.T) {
	compare := func(t *testing.T, words string) {
		checkUnchanged(t, words+" traffic.mix_flits=1,6", 0.5, 60, queued.ReadingAhead)
	}
	settings := []string{"queues=output", "queues=voq", "queues=output buffer_flits=4"}
	rig.Each(t, everyNetwork(), settings, compare)
	for _, faults := range rig.Faults() {
		rig.Each(t, rig.Faulty(everyNetwork()), []string{settings[1] + " " + faults, settings[2] + " " + faults}, compare)
	}
	bounded := []string{"crossbar ports=20", "mesh dims=4x4", "benes ports=16", "clos ports=64", "dual p=2 stages=2"}
	rig.Each(t, bounded, []string{"queues=voq buffer_flits=4"}, compare)
}

func TestTakingBackIdleQueuesChangesNothing(t *testing.T) {
	settings := []string{"traffic.mix_flits=2,6", "traffic.packet_flits=6 switching=cut-through"}
	for _, flits := range []string{"3", "4", "6", "12"} {
		settings = append(settings, "traffic.packet_flits="+flits)
	}
	rig.Each(t, []string{"omega ports=100 radix=10", "hyperx dims=6x6 link_ticks=3", "clos ports=144"}, settings, func(t *testing.T, words string) {
		checkUnchanged(t, words+" queues=voq buffer_flits=8", 0.6, 400, queued.Hoarding)
	})
}

func TestPacketsThatWaitForALinkAsItFailsGoAnotherWay(t *testing.T) {
	// Two sources of a mesh's top row overload the channel from router 1 to router 2.
	var packets []traffic.Packet
	for i := range int32(40) {
		packets = append(packets, traffic.Packet{Src: i / 20, Dst: 2, Flits: 5})
	}
	for _, queues := range []string{"output", "voq"} {
		records, counters := newRig(t, "mesh dims=3x3 queues=%s faults.channels=1to2 faults.from_tick=50", queues).Play(packets)
		if slices.ContainsFunc(records, func(r sim.Record) bool { return r.Fate != sim.Delivered }) {
			t.Errorf("%s: a packet was dropped", queues)
		}
		const outputs, east = 5, 0
		if got := counters.Channels[1*outputs+east]; got != 50 { // ten packets start, at ticks 2, 7, … 47
			t.Errorf("%s: the channel carried %d flits, want 50", queues, got)
		}
	}
}

func TestADualNetworkCarriesAPermutationAtItsPortsRate(t *testing.T) {
	for _, queues := range []string{"output", "voq", "output buffer_flits=32"} {
		result := newRig(t, "dual p=2 stages=2 queues=%s traffic.pattern=bit-reversal", queues).Measure(0.9, 4000)
		rig.Near(t, queues+": accepted", result.Accepted, 0.5, 0.01)
	}
}

func TestAdaptivePathsAvoidFullQueues(t *testing.T) {
	latency := func(routing string) float64 {
		return newRig(t, "benes ports=16 queues=output routing=%s", routing).Measure(0.6, 10_000).Latency.Mean
	}
	if adaptive, random := latency("adaptive"), latency("random"); adaptive > 0.9*random {
		t.Errorf("latency is %.1f with adaptive paths and %.1f with random ones", adaptive, random)
	}
}

func TestBoundedQueuesHoldAHotspotToItsBound(t *testing.T) {
	result := newRig(t, "omega ports=16 queues=output buffer_flits=8 traffic.pattern=hotspot traffic.hot_fraction=0.2 traffic.packet_flits=2").Measure(0.8, 60_000)
	rig.Near(t, "accepted", result.Accepted, 1/(1+0.2*15), 0.01)
	if result.Status != sim.Saturated || result.Fairness < 0.95 {
		t.Errorf("status %s, fairness %.2f", result.Status, result.Fairness)
	}
}

func TestOverloadKeepsItsThroughputInBoundedMemory(t *testing.T) {
	const ports, load, hot = 16, 0.9, 0.8
	test := newRig(t, "crossbar ports=%d queues=output traffic.pattern=hotspot traffic.hot_fraction=%g traffic.packet_flits=1", ports, hot)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	result := test.Measure(load, 220_000)
	runtime.ReadMemStats(&after)
	// The hot sink takes a flit a tick, and the others all that is sent to them.
	rig.Near(t, "accepted", result.Accepted, (1+(ports-1)*load*(1-hot))/ports, 0.005)
	if result.Status != sim.Saturated || result.Work.InFlight < 2_500_000 {
		t.Errorf("status %s with %d in flight", result.Status, result.Work.InFlight)
	}
	if used, stated := int64(after.TotalAlloc-before.TotalAlloc), test.Model().Facts().Bytes; used > stated {
		t.Errorf("the run allocated %d bytes, more than the %d stated", used, stated)
	}
}

// The queues take in all that is offered, so no source is held back. A torus of side 16 carries 0.5.
func TestAShortRunTellsOverloadFromFillingInUnboundedQueues(t *testing.T) {
	for _, queues := range []string{"voq", "output"} {
		test := newRig(t, "torus dims=16x16 queues=%s traffic.packet_flits=4", queues)
		if result := test.Measure(1, 400); result.Status != sim.Saturated || result.Work.Ticks != 500 {
			t.Errorf("%s: the status is %s after %d ticks", queues, result.Status, result.Work.Ticks)
		}
		for ticks := int64(32); ticks < 1000; ticks *= 2 {
			if result := test.Measure(0.46, ticks); result.Status == sim.Saturated {
				t.Errorf("%s: a load that is carried is saturated in %d ticks", queues, ticks)
			}
		}
	}
}

func TestAnOverloadOfMulticastsWaitsAtItsSources(t *testing.T) {
	result := newRig(t, "bus ports=64 queues=output traffic.pattern=broadcast traffic.spread=path traffic.packet_flits=1").Measure(1, 24_000)
	rig.Near(t, "accepted", result.Accepted, 1.0/64, 0.001)
	if result.Status != sim.Saturated || result.Work.InFlight > 1_100_000 || result.Work.Queued < 500_000 {
		t.Errorf("status %s after %+v", result.Status, result.Work)
	}
}

func TestARingWithoutDatelinesDeadlocks(t *testing.T) {
	const ring = "ring ports=8 queues=output buffer_flits=2 traffic.pattern=tornado"
	result := newRig(t, ring+" routing=shortest").Measure(0.9, 5000)
	if result.Status != sim.Deadlocked || len(result.Deadlock) < 2 {
		t.Errorf("status %s, cycle %v", result.Status, result.Deadlock)
	}
	for _, words := range []string{ring, "ring ports=8 queues=output routing=shortest traffic.pattern=tornado", "mesh dims=3 queues=output buffer_flits=1 routing=shortest"} {
		if result := newRig(t, "%s", words).Measure(0.9, 5000); result.Status == sim.Deadlocked || result.Accepted < 0.05 {
			t.Errorf("%s: status %s, accepted %g", words, result.Status, result.Accepted)
		}
	}
}

func TestWhatCannotRunIsRefused(t *testing.T) {
	const tree = " traffic.pattern=broadcast traffic.spread=tree"
	for words, text := range map[string]string{
		"omega ports=8 queues=output switching=cut-through buffer_flits=4":        "write 8 or more",
		"torus dims=4x4 queues=voq buffer_flits=8":                                "2 classes",
		"nested levels=complete/3,bus/3 queues=voq buffer_flits=8":                "write queues: output",
		"crossbar ports=65536 queues=voq":                                         "too many for memory",
		"dual p=4 stages=8 queues=output":                                         "too large for memory",
		"omega ports=8 queues=output combining=true buffer_flits=8":               "write 16 or more",
		"omega ports=8 queues=voq" + tree:                                         "write queues: output",
		"omega ports=8 queues=output buffer_flits=8" + tree:                       "can deadlock",
		"dual p=2 stages=2 ports_per_node=2 queues=output" + tree:                 "cut into parts",
		"omega ports=8 queues=output combining=true traffic.arrivals=closed-loop": "makes the replies itself",
	} {
		newRig(t, "%s", words).Refuses(text)
	}
	oblong := newRig(t, "crossbar ports=2 outputs=4 queues=output")
	oblong.Setup.Traffic.Spread = traffic.Path
	oblong.Refuses("as a tree")
}

func BenchmarkQueued(b *testing.B) {
	for _, c := range []struct {
		name, words string
		load        float64
		ticks       int64
	}{
		{"output/mesh-64", "mesh dims=8x8 queues=output traffic.packet_flits=4", 0.3, 40_000},
		{"output/omega-4096", "omega ports=4096 radix=4 queues=output traffic.packet_flits=4", 0.3, 1000},
		{"bounded/mesh-64", "mesh dims=8x8 queues=output buffer_flits=8 traffic.packet_flits=4", 0.3, 40_000},
		{"voq/crossbar-256", "crossbar ports=256 queues=voq", 0.9, 20_000},
		{"voq/mesh-64", "mesh dims=8x8 queues=voq traffic.packet_flits=4", 0.3, 40_000},
		{"combining/omega-64", "omega ports=64 queues=output combining=true traffic.pattern=hotspot traffic.packet_flits=4", 0.4, 20_000},
		{"tree/hypercube-256", "hypercube ports=256 queues=output traffic.pattern=multicast traffic.spread=tree traffic.packet_flits=4", 0.1, 10_000},
		{"path/mesh-64", "mesh dims=8x8 queues=output traffic.pattern=multicast traffic.spread=path traffic.packet_flits=4", 0.05, 40_000},
	} {
		b.Run(c.name, func(b *testing.B) { newRig(b, "%s", c.words).Benchmark(b, c.load, c.ticks) })
	}
}
