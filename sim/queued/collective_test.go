package queued_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"dualnet/sim"
	"dualnet/sim/internal/rig"
	"dualnet/traffic"
)

const (
	asTree = " queues=output traffic.pattern=multicast traffic.spread=tree"
	asPath = " queues=output traffic.pattern=multicast traffic.spread=path"
)

func fromPortZero(flits int32) []traffic.Packet {
	return []traffic.Packet{{Dst: traffic.Several, Flits: flits}}
}

func portsBut(ports, src int32) (sinks []int32) {
	for port := range ports {
		if port != src {
			sinks = append(sinks, port)
		}
	}
	return sinks
}

func TestATreeUsesFewerLinksThanUnicasts(t *testing.T) {
	const flits = 4
	for _, c := range []struct {
		network        string
		tree, unicasts int64 // links, from port 0 to the 15 others
	}{
		{"omega ports=16", 1 + 2 + 4 + 8 + 15, 15 * 5},
		{"hypercube ports=16", 1 + 15 + 15, 32 + 2*15},
		{"mesh dims=4x4", 1 + 15 + 15, 48 + 2*15},
		{"benes ports=16", 1 + 3 + 2 + 4 + 8 + 15, 15 * 8},
		{"bus ports=16", 2, 15 * 2},
		{"clos n=4 m=20 r=4", 1 + 1 + 4 + 15, 15 * 4},
		{"mesh dims=4x4 routing=adaptive", 1 + 15 + 15, 48 + 2*15},
	} {
		test, sinks := newRig(t, "%s", c.network+asTree), portsBut(16, 0)
		records, tree := test.Play(fromPortZero(flits), sinks...)
		for _, r := range records {
			if lone := int64(2*r.Hops + flits); r.Arrived != lone {
				t.Errorf("%s: %+v, want it at %d, as a lone packet", c.network, r, lone)
			}
		}
		var packets []traffic.Packet
		for _, sink := range sinks {
			packets = append(packets, traffic.Packet{Dst: sink, Flits: flits})
		}
		_, unicasts := test.Play(packets)
		if tree.LinkFlits != flits*c.tree || unicasts.LinkFlits != flits*c.unicasts {
			t.Errorf("%s: %d and %d flits on links, want %d and %d", c.network, tree.LinkFlits, unicasts.LinkFlits, flits*c.tree, flits*c.unicasts)
		}
	}
}

func TestTheHypercubesTreeIsGreedy(t *testing.T) {
	// All three sinks lie across dimension 3, so one link takes them there and three more part
	// them. Dimension order would part them first, and use six.
	for _, faults := range []string{"", "faults.channels=0-8 faults.from_tick=1000"} {
		_, counters := newRig(t, "hypercube ports=16 %s"+asTree, faults).Play(fromPortZero(1), 0b1001, 0b1010, 0b1100)
		if between := counters.LinkFlits - 1 - 3; between != 4 {
			t.Errorf("%q: %d links between routers, want 4", faults, between)
		}
	}
}

func TestAHypercubesTreeGoesRoundAFaultOfAnyTick(t *testing.T) {
	const network = "hypercube ports=16 faults.channels=0-8,8-9,3-7 faults.from_tick=%d %s"
	for _, routing := range []string{"", "routing=adaptive", "routing=valiant"} {
		for tick := range 10 {
			records, _ := newRig(t, network+asTree, tick, routing).Play(fromPortZero(1), portsBut(16, 0)...)
			for _, r := range records {
				if r.Fate != sim.Delivered {
					t.Errorf("%q, tick %d: sink %d was not reached", routing, tick, r.Packet.Dst)
				}
			}
		}
	}
}

func TestATreeTakesShortestPathsWhereTheRoutingHasEscapes(t *testing.T) {
	records, _ := newRig(t, "custom edges=0-1,1-2,2-3,3-4,4-5,5-6,6-7,7-8,8-0"+asTree).Play([]traffic.Packet{{Src: 3, Dst: traffic.Several, Flits: 1}}, portsBut(9, 3)...)
	for _, r := range records {
		if ahead := (r.Sink + 9 - 3) % 9; r.Hops != 1+min(ahead, 9-ahead) {
			t.Errorf("the copy for sink %d passed %d routers", r.Sink, r.Hops)
		}
	}
}

func TestATreeDoesNotDetourOverALinkThatTheDirectWayTakesToo(t *testing.T) {
	records, _ := newRig(t, "ring ports=16 direction=one-way routing=ugal"+asTree).Play(fromPortZero(1), portsBut(16, 0)...)
	for _, r := range records {
		if r.Hops != 1+r.Sink {
			t.Errorf("the copy for sink %d passed %d routers", r.Sink, r.Hops)
		}
	}
}

func TestABrokenPathReachesWhatATreeDoes(t *testing.T) {
	for _, words := range []string{"mesh dims=4x4 faults.channels=s5/0", "omega ports=16 faults.switches=3", "benes ports=16 faults.switches=3"} {
		records, _ := newRig(t, "%s", words+asPath).Play(fromPortZero(2), portsBut(16, 0)...)
		if len(records) != 15 || slices.ContainsFunc(records, func(r sim.Record) bool { return r.Fate != sim.Delivered }) {
			t.Errorf("%s: source 0 can reach every sink, but got %+v", words, records)
		}
	}
}

func TestASinkThatFailsUnderAPathCostsOnlyItsOwnCopy(t *testing.T) {
	for tick := 1; tick < 30; tick++ {
		test := newRig(t, "mesh dims=4x4 faults.channels=5-d5 faults.from_tick=%d%s", tick, asPath)
		records, _ := test.Play(fromPortZero(2), portsBut(16, 0)...)
		if len(records) != 15 || slices.ContainsFunc(records, func(r sim.Record) bool { return r.Fate != sim.Delivered && r.Sink != 5 }) {
			t.Errorf("with the fault at tick %d, got %+v", tick, records)
		}
	}
}

func TestAPathSnakesThroughItsSinks(t *testing.T) {
	const flits = 4
	for network, routersApart := range map[string]int32{"mesh dims=4x4": 1, "hypercube ports=16": 1, "ring ports=16": 1, "omega ports=16": 4} {
		records, _ := newRig(t, "%s", network+asPath).Play(fromPortZero(flits), portsBut(16, 0)...)
		for i, r := range records {
			visit := int32(i + 1)
			routers, links := 1+visit, 2+visit
			if routersApart > 1 { // it enters again at each sink
				routers, links = visit*routersApart, visit*(routersApart+1)
			}
			if r.Hops != routers || r.Arrived != int64(routers+links+flits-1) {
				t.Errorf("%s: visit %d is %+v, want %d routers and %d links", network, visit, r, routers, links)
			}
		}
	}
}

func TestEverySinkGetsOneCopy(t *testing.T) {
	networks := slices.DeleteFunc(everyNetwork(), func(words string) bool {
		return strings.Contains(words, "ports_per_node") || strings.Contains(words, "outputs")
	})
	check := func(t *testing.T, words string) {
		for _, spread := range []string{asTree, asPath + " switching=store-and-forward"} {
			test := newRig(t, "%s traffic.multicast_sinks=2 traffic.multicast_fraction=0.7", words+spread)
			test.Measure(0.5, 100) // counts the copies in flight
			var packets []traffic.Packet
			for i := range int32(8 * test.Setup.Traffic.Sources) {
				packets = append(packets, traffic.Packet{Created: int64(i % 8 * 10), Src: i / 8, Dst: traffic.Several, Flits: 4, Tag: uint32(i)})
			}
			records, _ := test.Play(packets, portsBut(int32(test.Setup.Traffic.Sinks), 1)...)
			seen := map[[2]int32]bool{}
			for _, r := range records {
				key := [2]int32{int32(r.Packet.Tag), r.Sink}
				if seen[key] || r.Sink == 1 || r.Sink < 0 || r.Fate != sim.Delivered && test.Setup.Network.Faults == nil {
					t.Fatalf("%s: %+v is wrong", spread, r)
				}
				seen[key] = true
			}
		}
	}
	rig.Each(t, networks, []string{""}, check)
	rig.Each(t, rig.Faulty(networks), rig.Faults()[1:], check)
}

func TestReceiversComputeInTheChannel(t *testing.T) {
	// Port 0 sends its operand, 12, past ports 1, 2 and 3, which hold 10, −3 and 7.
	for operation, want := range map[string][]int64{
		"add": {22, 19, 26}, "multiply": {120, -360, -2520}, "and": {8, 8, 0}, "or": {14, -1, -1},
		"xor": {6, -5, -4}, "min": {10, -3, -3}, "max": {12, 12, 12},
	} {
		for _, network := range []string{"ring ports=8", "omega ports=8", "bus ports=8", "dual p=2"} {
			records, counters := newRig(t, "%s compute=%s operands=12,10,-3,7", network+asPath, operation).Play(fromPortZero(8), 1, 2, 3)
			var got []int64
			for _, r := range records {
				got = append(got, r.Word)
			}
			if !slices.Equal(got, want) || counters.Computed != 1 {
				t.Errorf("%s on %s: words %v with %d checked, want %v", operation, network, got, counters.Computed, want)
			}
		}
	}
}

func TestARequestsLatencyIsItsRoundTrip(t *testing.T) {
	for words, want := range map[string]int64{"": 2 * (3 + 4 + 4), "switching=store-and-forward buffer_flits=16": 2 * (3 + 4*5)} {
		test := newRig(t, "omega ports=8 queues=output combining=true %s", words)
		records, _ := test.Play([]traffic.Packet{{Dst: 5, Flits: 5, Tag: 1}})
		if told := test.Model().LoneLatency(3, 4, 5); records[0].Arrived != want || told != float64(want) {
			t.Errorf("%q: latency %d and the formula %g, want %d", words, records[0].Arrived, told, want)
		}
	}
}

func TestFetchAndAddGivesTheValuesOfSomeSerialOrder(t *testing.T) {
	networks := []string{"omega ports=16", "mesh dims=4x4 routing=adaptive", "crossbar ports=16", "dual p=2 stages=2", "torus dims=4x4"}
	settings := []string{
		"combining=true", "combining=true buffer_flits=6", "combining=true buffer_flits=8 switching=store-and-forward",
		"combining=true router_ticks=0 link_ticks=0", "combining=false",
	}
	rig.Each(t, networks, settings, func(t *testing.T, words string) {
		test := newRig(t, "%s queues=output traffic.pattern=hotspot traffic.hot_fraction=0.6 traffic.hot_ports=3,9 traffic.mix_flits=1,3", words)
		test.Measure(0.7, 100) // counts the merged requests in flight
		records, counters := test.Play(test.Packets(0.7, 300))
		if merges := strings.Contains(words, "=true"); merges != (counters.Combined > 100) {
			t.Errorf("%d requests merged", counters.Combined)
		}
		slices.SortFunc(records, func(a, b sim.Record) int { return cmp.Compare(a.Word, b.Word) })
		memory, lastStarted := map[int32]int64{}, map[int32]int64{}
		for _, r := range records {
			if r.Packet.Tag == 0 {
				continue
			}
			if r.Word != memory[r.Sink] || r.Arrived < lastStarted[r.Sink] {
				t.Fatalf("%+v: want the value %d, and no earlier than a request before it started", r, memory[r.Sink])
			}
			memory[r.Sink] += int64(r.Packet.Src) + 1
			lastStarted[r.Sink] = max(lastStarted[r.Sink], r.Started)
		}
	})
}

// In the textbook's demonstration, all ports ask at once and the memory gets one request.
func TestSimultaneousRequestsBecomeOne(t *testing.T) {
	rig.Each(t, []string{"omega ports=64"}, []string{"", "buffer_flits=8", "switching=store-and-forward", "link_ticks=0"}, func(t *testing.T, words string) {
		test := newRig(t, "%s queues=output combining=true traffic.packet_flits=4", words)
		var requests []traffic.Packet
		for src := range int32(64) {
			requests = append(requests, traffic.Packet{Src: src, Flits: 4, Tag: 1})
		}
		alone, _ := test.Play(requests[:1])
		if records, counters := test.Play(requests); counters.Combined != 63 || records[63].Arrived != alone[0].Arrived {
			t.Errorf("%d merges, and the last reply at tick %d; a lone one is at %d", counters.Combined, records[63].Arrived, alone[0].Arrived)
		}
	})
}

func TestQueuesThatNeverFillCombineAsUnboundedOnesDo(t *testing.T) {
	const omega = "omega ports=64 queues=output combining=true link_ticks=50 traffic.pattern=hotspot traffic.hot_fraction=0.2 traffic.packet_flits=1"
	unbounded, bounded := newRig(t, omega).Measure(0.2, 4000), newRig(t, omega+" buffer_flits=100000").Measure(0.2, 4000)
	rig.Near(t, "merges", float64(bounded.Counters.Combined), float64(unbounded.Counters.Combined), 0.05)
	rig.Near(t, "latency", bounded.Latency.Mean, unbounded.Latency.Mean, 0.002)
}

func TestMergedRequestsShareAFault(t *testing.T) {
	rig.Each(t, []string{"omega ports=16", "benes ports=16"}, rig.Faults(), func(t *testing.T, words string) {
		for _, size := range []string{"", "buffer_flits=4"} {
			test := newRig(t, "%s %s queues=output combining=true traffic.pattern=hotspot traffic.hot_fraction=0.9 traffic.packet_flits=2", words, size)
			test.Play(test.Packets(0.9, 120)) // fails unless all end
		}
	})
}

func TestRepliesAreLostAtAFault(t *testing.T) {
	var requests []traffic.Packet
	for src := range int32(8) {
		requests = append(requests, traffic.Packet{Src: src, Flits: 1, Tag: 1})
	}
	records, _ := newRig(t, "mesh dims=8 queues=output combining=true faults.switches=3 faults.from_tick=17").Play(requests)
	for _, r := range records {
		if behind := r.Packet.Src >= 3; behind != (r.Fate == sim.Unreachable) {
			t.Errorf("got %+v", r)
		}
	}
}

func TestCombiningLiftsAnOmegaAboveTheHotspotBound(t *testing.T) {
	const omega, bound = "omega ports=64 queues=output traffic.pattern=hotspot traffic.packet_flits=1", 1 / (1 + 0.05*63)
	rig.Near(t, "accepted without combining", newRig(t, omega+" buffer_flits=8 combining=false").Measure(0.55, 6000).Accepted, bound, 0.04)
	for _, size := range []string{"", "buffer_flits=8"} {
		result := newRig(t, omega+" combining=true %s", size).Measure(0.55, 2000)
		if result.Status == sim.Saturated || result.Accepted < 2.2*bound || result.Latency == nil || result.Latency.Mean > 50 {
			t.Errorf("%q: %s, accepted %.3f, latency %+v", size, result.Status, result.Accepted, result.Latency)
		}
	}
}
