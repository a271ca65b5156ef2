package queued_test

import (
	"fmt"
	"testing"

	"dualnet/sim"
	"dualnet/sim/internal/rig"
	"dualnet/sim/queued"
	"dualnet/traffic"
)

func newRig(tb testing.TB, format string, args ...any) *rig.Rig {
	tb.Helper()
	return rig.New(tb, new(queued.Settings), fmt.Sprintf(format, args...))
}

func TestLonePacketsTakeTheTextbookTime(t *testing.T) {
	networks := []struct {
		words                string
		dst, routers, period int64
		lanes                int64
	}{
		{"crossbar ports=4 outputs=7", 6, 1, 1, 1}, {"omega ports=16", 9, 4, 1, 1}, {"mesh dims=4x4", 15, 7, 1, 1},
		{"dual p=3 stages=2", 50, 4, 3, 1}, {"dual p=2 stages=2 lanes=2", 9, 4, 2, 2},
	}
	for _, n := range networks {
		for _, queues := range []string{"output", "voq", "output buffer_flits=16", "voq buffer_flits=16"} {
			for _, switching := range []sim.Switching{sim.StoreAndForward, sim.CutThrough, sim.Wormhole} {
				for _, c := range [][3]int64{{1, 1, 1}, {1, 1, 7}, {3, 2, 16}, {0, 0, 4}, {0, 5, 2}} {
					r, l, flits := c[0], c[1], c[2]
					tail := ((flits+n.lanes-1)/n.lanes - 1) * n.period
					want := n.routers*r + (n.routers+1)*l + tail
					if switching == sim.StoreAndForward {
						want += n.routers * tail
					}
					test := newRig(t, "%s queues=%s switching=%s router_ticks=%d link_ticks=%d", n.words, queues, switching, r, l)
					records, _ := test.Play([]traffic.Packet{{Created: 5, Dst: int32(n.dst), Flits: int32(flits)}})
					got, told := records[0], test.Model().LoneLatency(float64(n.routers), float64(n.routers+1), float64(flits))
					if got.Arrived-5 != want || got.Started != 5 || int64(got.Hops) != n.routers || told != float64(want) {
						t.Errorf("%s %s %s %v: got %+v and the formula %g, want latency %d", n.words, queues, switching, c, got, told, want)
					}
				}
			}
		}
	}
}

func TestLoneLatencyCountsTheWaitForCredits(t *testing.T) {
	for _, words := range []string{"omega ports=16 queues=output", "omega ports=16 queues=voq", "dual p=2 stages=2 queues=output"} {
		for _, c := range [][4]int{{1, 3, 2, 9}, {2, 5, 4, 16}, {1, 1, 1, 6}, {1, 1, 3, 7}} {
			test := newRig(t, "%s router_ticks=%d link_ticks=%d buffer_flits=%d", words, c[0], c[1], c[2])
			records, _ := test.Play([]traffic.Packet{{Dst: 9, Flits: int32(c[3])}})
			if told := test.Model().LoneLatency(4, 5, float64(c[3])); told != float64(records[0].Arrived) {
				t.Errorf("%s %v: it arrives at %d, and the formula gives %g", words, c, records[0].Arrived, told)
			}
		}
	}
}

func TestAWormMovesAsFastAsItsCreditLoop(t *testing.T) {
	const routers, flits, loop = 4, 24, 3 // the loop is router_ticks + 2·link_ticks
	for _, size := range []int64{1, 2, 3, 4, 8} {
		records, _ := newRig(t, "omega ports=16 queues=output buffer_flits=%d", size).Play([]traffic.Packet{{Dst: 9, Flits: flits}})
		want := 2*routers + 1 + (flits-1)/size*max(loop, size) + (flits-1)%size
		if got := records[0].Arrived; got != want {
			t.Errorf("buffer of %d: latency %d, want %d", size, got, want)
		}
	}
}

func TestOutputQueuesHaveKarolsMeanWait(t *testing.T) {
	for _, c := range []struct {
		ports int
		load  float64
		ticks int64
	}{{2, 0.5, 1_000_000}, {16, 0.8, 400_000}, {64, 0.6, 50_000}} {
		result := newRig(t, "crossbar ports=%d queues=output traffic.packet_flits=1", c.ports).Measure(c.load, c.ticks)
		if result.Latency == nil {
			t.Fatalf("%+v: %s", c, result.Reason)
		}
		n := float64(c.ports)
		rig.Near(t, "mean wait", result.Latency.Mean-3, (n-1)/n*c.load/(2*(1-c.load)), 0.01)
		rig.Near(t, "accepted", result.Accepted, c.load, 0.005)
	}
	// So near saturation, a mean wait within 1% would take 10^8 packets.
	rig.Near(t, "accepted", newRig(t, "crossbar ports=64 queues=output traffic.packet_flits=1").Measure(0.95, 10_000).Accepted, 0.95, 0.005)
}

func TestAConflictFreePermutationWaitsOnlyAtItsSources(t *testing.T) {
	const load, flits = 0.5, 2
	for _, queues := range []string{"output", "voq", "output buffer_flits=4"} {
		result := newRig(t, "omega ports=8 queues=%s traffic.pattern=identity traffic.packet_flits=%d", queues, flits).Measure(load, 400_000)
		rig.Near(t, "source wait", result.Latency.SourceWait, load*(flits-1)/(2*(1-load)), 0.01)
		rig.Near(t, "time in the network", result.Latency.Network, 3+4+flits-1, 1e-9)
	}
}

func TestVirtualOutputQueuesCarryNearlyFullLoad(t *testing.T) {
	for _, words := range []string{"traffic.packet_flits=1", "traffic.packet_flits=8", "traffic.packet_flits=1 islip_iterations=1"} {
		result := newRig(t, "crossbar ports=16 queues=voq %s", words).Measure(0.95, 30_000)
		rig.Near(t, words+": accepted", result.Accepted, result.Offered, 0.005)
	}
}
