package buffered

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"dualnet/sim"
	"dualnet/topology/setting"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	const tolerance = 0.01
	if math.Abs(got-want) > tolerance*want {
		t.Errorf("%s = %.4f, want %.4f within %g%%", what, got, want, 100*tolerance)
	}
}

// checkLone sends one packet from port 0 to itself, on a path through so many routers.
func checkLone(t *testing.T, words string, routers, flits, want int) {
	t.Helper()
	p := plan(t, fmt.Sprintf("%s packet_flits=%d active_ports=1 arrivals=batch batch_packets=1", words, flits))
	result := run(t, sim.Job{Model: p.model, Traffic: p.traffic, Flow: p.setup.Flow})
	if result.Latency.Mean != float64(want) || result.HopsMean != float64(routers) {
		t.Errorf("%s, %d flits: %v ticks through %v routers, want %d through %d", words, flits, result.Latency.Mean, result.HopsMean, want, routers)
	}
	if got := p.model.LoneLatency(float64(routers), float64(routers+1), float64(flits)); got != float64(want) {
		t.Errorf("%s, %d flits: LoneLatency = %v, want %d", words, flits, got, want)
	}
}

func TestLoneLatency(t *testing.T) {
	for _, n := range []struct {
		words                  string
		routers, period, lanes int
	}{{"crossbar ports=4", 1, 1, 1}, {"omega ports=16", 4, 1, 1}, {"dual p=3 stages=2", 4, 3, 1}, {"dual p=4 lanes=3", 2, 4, 3}} {
		for _, delays := range [][2]int{{1, 1}, {0, 1}, {3, 2}, {70, 200}} {
			for _, flits := range []int{1, 8, 100} {
				h, r, l, tail := n.routers, delays[0], delays[1], ((flits+n.lanes-1)/n.lanes-1)*n.period
				words := fmt.Sprintf("%s router_ticks=%d link_ticks=%d", n.words, r, l)
				checkLone(t, fmt.Sprintf("%s buffer_flits=%d", words, r+2*l), h, flits, h*r+(h+1)*l+tail)
				checkLone(t, words+" switching=cut-through", h, flits, h*r+(h+1)*l+tail)
				checkLone(t, words+" switching=store-and-forward", h, flits, h*r+(h+1)*(l+tail))
			}
		}
	}
	// With one flit of buffer, each flit waits for a whole credit loop.
	checkLone(t, "omega ports=16 buffer_flits=1", 4, 8, 4+5+7*3)
}

// These were measured on BookSim 2.
func TestBookSimLoneLatency(t *testing.T) {
	checkLone(t, "crossbar ports=16 router=booksim", 1, 4, 10)
	for _, c := range []struct {
		words       string
		flits, want int
	}{
		{"", 1, 22}, {"", 4, 25}, {"", 8, 29}, {"routing_ticks=0", 4, 21}, {"routing_ticks=2 vc_alloc_ticks=3", 4, 37},
		{"credit_ticks=3", 4, 25}, {"speculative=true", 4, 21},
		{"switch_ticks=2", 4, 29 + 1}, {"switch_ticks=3 buffer_flits=16", 4, 33 + 2}, {"switch_ticks=4 buffer_flits=16", 4, 37 + 3},
		{"buffer_flits=4", 8, 30}, {"buffer_flits=4", 16, 40}, {"buffer_flits=2", 8, 38}, {"buffer_flits=1", 4, 37}, {"buffer_flits=5", 8, 29},
	} {
		checkLone(t, "butterfly ports=16 router=booksim "+c.words, 4, c.flits, c.want)
	}
}

func TestThroughputAtOverload(t *testing.T) {
	const oneFlow = "crossbar ports=2 pattern=identity "
	for _, c := range []struct {
		words string
		ticks int64
		want  float64
	}{
		{"crossbar ports=2 packet_flits=1", 50_000, 0.75},
		{"crossbar ports=4 packet_flits=1", 30_000, 0.6552},
		{"crossbar ports=8 packet_flits=1", 20_000, 0.6184},
		{"crossbar ports=8 packet_flits=1 switching=cut-through", 20_000, 0.6184},
		{"omega ports=16 pattern=identity packet_flits=1 vcs=1", 2000, 1},
		{"bus ports=8", 4000, 1.0 / 8},
		{"dual p=4 pattern=identity packet_flits=1 vcs=4", 2000, 1.0 / 4},
		{"dual p=4 pattern=identity switching=cut-through vcs=4", 4000, 1.0 / 4},
		// BookSim's bubbles.
		{oneFlow + "router=booksim packet_flits=1", 3000, 1.0 / 3},
		{oneFlow + "router=booksim packet_flits=8", 5000, 0.8},
		{oneFlow + "router=booksim packet_flits=4 routing_ticks=0", 3000, 0.8},
		{"omega ports=4 pattern=identity vcs=1 router=booksim packet_flits=4 wait_for_tail_credit=true", 5000, 4.0 / 11},
	} {
		near(t, c.words, run(t, plan(t, c.words).job(1, 500, c.ticks)).Accepted, c.want)
	}
}

func TestWaitOfConflictFreePermutation(t *testing.T) {
	const load, flits = 0.5, 4
	for _, switching := range []string{"wormhole", "cut-through", "store-and-forward"} {
		latency := run(t, plan(t, "omega ports=4 pattern=identity packet_flits=4 switching="+switching).job(load, 100, 400_000)).Latency
		near(t, switching, latency.SourceWait, load*(flits-1)/(2*(1-load)))
	}
}

func TestHotspotNeitherCollapsesNorStarves(t *testing.T) {
	for _, words := range []string{"omega ports=16", "omega ports=16 switching=cut-through", "mesh dims=4x4", "crossbar ports=16"} {
		result := run(t, plan(t, words+" pattern=hotspot hot_fraction=0.6 packet_flits=2").job(0.3, 2000, 100_000))
		near(t, words, result.Accepted, 1/(1+0.6*15))
		for src, source := range result.Sources {
			if float64(source.Accepted) < result.Accepted/3 {
				t.Errorf("%s: source %d gets %v, and the mean is %v", words, src, source.Accepted, result.Accepted)
			}
		}
	}
}

// The channels across the middle of an 8×8 mesh carry twice the load, and are full at 0.5. No
// finite buffers reach that, so it is measured as the load over what those channels carry.
func TestMeshKeepsToItsBound(t *testing.T) {
	const side, outputs, east, west, north, south = 8, 5, 0, 1, 2, 3
	for _, load := range []float64{0.4, 0.6} {
		job := plan(t, "mesh dims=8x8 vcs=8 buffer_flits=16 packet_flits=4").job(load, 2000, 20_000)
		job.CountChannels = true
		result := run(t, job)
		carried := func(x, y, output int) float64 { return float64(result.ChannelLoads[(y*side+x)*outputs+output]) }
		middle := 0.0
		for i := range side {
			middle += (carried(3, i, east) + carried(4, i, west) + carried(i, 3, north) + carried(i, 4, south)) / (4 * side)
		}
		near(t, "the bound", result.Accepted/middle, 0.5)
		if busiest := slices.Max(result.ChannelLoads); busiest > 1 || load > 0.5 && (middle < 0.9 || result.Accepted > 0.5) {
			t.Errorf("load %v: accepted %v, with %v across the middle and %v on the busiest channel", load, result.Accepted, middle, busiest)
		}
	}
}

func TestUnreachablePacketsAreDropped(t *testing.T) {
	var pairs int64
	for shift := range 8 { // each pair once
		p := plan(t, fmt.Sprintf("omega ports=8 faults.random_channels=1 pattern=shift shift=%d arrivals=batch batch_packets=1", shift))
		pairs += run(t, sim.Job{Model: p.model, Traffic: p.traffic, Flow: p.setup.Flow}).Unreachable
	}
	if pairs != 8 {
		t.Errorf("%d of 64 pairs are unreachable, want 8", pairs)
	}
	// Of 800,000 packets, the share has a standard error of 0.3%.
	for _, words := range []string{"faults.from_tick=300", "switching=cut-through faults.from_tick=300"} {
		result := run(t, plan(t, "omega ports=8 packet_flits=1 faults.random_channels=1 "+words).job(0.4, 500, 250_000))
		near(t, words, float64(result.Unreachable)/float64(result.Unreachable+result.Delivered), 8.0/64)
	}
	if result := run(t, plan(t, "benes ports=8 faults.random_channels=1").job(0.3, 0, 3000)); result.Unreachable > 0 {
		t.Errorf("a Benes network lost %d packets to one fault", result.Unreachable)
	}
}

func TestDefaults(t *testing.T) {
	for words, want := range map[string][2]int{
		"omega ports=8": {2, 8}, "crossbar ports=8": {1, 8}, "mesh dims=4x4 faults.random_channels=1": {3, 8},
		"shuffle-exchange ports=32":                           {4, 8},
		"omega ports=8 switching=cut-through packet_flits=20": {2, 40}, "omega ports=8 switching=cut-through packet_flits=1": {2, 8},
	} {
		if s := plan(t, words).settings; [2]int{s.VCs, s.BufferFlits} != want {
			t.Errorf("%s: %d VCs of %d flits, want %v", words, s.VCs, s.BufferFlits, want)
		}
	}
	for words, inputs := range map[string]int64{"omega ports=8": 24, "mesh dims=3x3": 24 + 9, "dual p=2 lanes=2": 2 * 16} {
		if got := plan(t, words).model.Facts().BufferedFlits; got != inputs*2*8 {
			t.Errorf("%s: %d buffered flits, want those of %d inputs", words, got, inputs)
		}
	}
}

func TestRefusals(t *testing.T) {
	for words, want := range map[string]string{
		"omega ports=8 switching=cut-through buffer_flits=7": "write buffer_flits: 8 or more",
		"torus dims=4x4 vcs=1":                               "write vcs: 2 or more, or write routing: shortest",
		"omega ports=8 router_ticks=0 link_ticks=0":          "make one of them at least 1",
		"omega ports=8 link_ticks=0 arrivals=closed-loop":    "write link_ticks: 1",
		"omega ports=8 router=booksim switching=cut-through": "only wormhole",
		"dual p=2 router=booksim":                            "write router: ideal",
		"mesh dims=4x4 pattern=multicast spread=tree":        "write queues: output",
		"torus dims=4x4 link_length=10000 link_ticks=10000":  "the longest link",
		"omega ports=1048576 vcs=128":                        "too many for memory",
		"dual p=4 stages=8":                                  "too large",
	} {
		if _, err := tryPlan(words); !setting.IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want bad input with %q", words, err, want)
		}
	}
}

func TestIgnores(t *testing.T) {
	for _, key := range setting.Of(new(Pipeline)).Keys() {
		if !isPipelineKey(key) {
			t.Errorf("an ideal router would accept %s", key)
		}
	}
	for _, c := range []struct {
		words, key string
		ignored    bool
	}{
		{"", "speculative", true}, {"", "vcs", false}, {"", "router_ticks", false},
		{"router=booksim", "speculative", false}, {"router=booksim", "router_ticks", true}, {"router=booksim", "allocator_iterations", false},
		{"router=booksim vc_allocator=separable-input-first switch_allocator=separable-input-first", "allocator_iterations", true},
	} {
		p := plan(t, "omega ports=8 "+c.words)
		if reason := p.settings.Ignores(c.key, p.setup); (reason != "") != c.ignored {
			t.Errorf("%s with %q: reason %q", c.key, c.words, reason)
		}
	}
}

func TestALargeGraphCarriesALightLoad(t *testing.T) {
	result := run(t, plan(t, "chordal-ring ports=520 packet_flits=1").job(0.03, 200, 1000))
	near(t, "accepted", result.Accepted, result.Offered)
}
