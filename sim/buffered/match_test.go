package buffered

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"dualnet/sim"
	"dualnet/topology/setting"
)

var matchCases = flag.Int("cases", 200, "random cases to compare with the plain engine") //nolint:gochecknoglobals // a test flag

func anyOf(r *rand.Rand, choices ...string) string { return " " + choices[r.IntN(len(choices))] }

func randomNetwork(r *rand.Rand) string {
	return anyOf(r,
		"crossbar ports=5", "crossbar ports=6 outputs=3", "bus ports=5", "omega ports=8", "omega ports=9 radix=3", "shuffle-exchange ports=8",
		"benes ports=8", "benes ports=8 routing=random", "clos ports=9", "fattree ports=8", "fattree ports=9 radix=3 routing=random",
		"mesh dims=3x3", "mesh dims=2x7", "ring ports=13", "mesh dims=3x3 routing=west-first", "mesh dims=3x3 routing=adaptive", "hypercube ports=8",
		"torus dims=4x3 link_length=2", "torus dims=4x3 routing=dor-halves", "ring ports=6", "ring ports=6 routing=shortest",
		"ccc ports=24", "chordal-ring ports=10", "hyperx dims=3x3 routing=ugal", "hyperx dims=4 concentration=3 routing=ugal", "torus dims=4x3 routing=ugal", "hyperx dims=3x3 routing=valiant",
		"dual p=2", "dual p=3 lanes=2", "dual p=2 stages=2", "dual p=3 base=graph", "dual p=2 period=40", "dual p=3 element=bus",
		"torus dims=5x3 routing=adaptive", "hyperx dims=13x2 routing=adaptive", "ccc ports=24 routing=adaptive", "clos m=18 n=4 r=3", "clos m=3 n=8 r=2",
		"omega ports=32", "bus ports=14", "crossbar ports=17 outputs=2", "hyperx dims=12 routing=valiant", "clos m=40 n=40 r=2", "hyperx dims=35x2 routing=adaptive", "dual p=2 stages=2 ports_per_node=2", "dual p=3 ports_per_node=3",
	) + anyOf(r, "", "", "", "faults.random_channels=2", "faults.random_channels=3 faults.from_tick=60", "faults.random_switches=1 faults.from_tick=45")
}

func randomRouter(r *rand.Rand) string {
	words := anyOf(r, "", "", "vcs=1", "vcs=3", "vcs=5") + anyOf(r, "", "", "link_ticks=0", "link_ticks=2", "link_ticks=5") + anyOf(r, "", "send_ticks=3")
	if r.IntN(3) > 0 {
		return words + anyOf(r, "", "", "router_ticks=0", "router_ticks=3") + anyOf(r,
			"", "buffer_flits=1", "buffer_flits=3", "switching=cut-through", "switching=cut-through buffer_flits=5",
			"switching=store-and-forward", "switching=store-and-forward buffer_flits=6")
	}
	allocator := func() string { return anyOf(r, string(InputFirst), string(OutputFirst), string(ISLIP))[1:] }
	return words + " router=booksim vc_allocator=" + allocator() + " switch_allocator=" + allocator() +
		anyOf(r, "", "buffer_flits=1", "buffer_flits=4") + anyOf(r, "", "routing_ticks=0", "routing_ticks=3") +
		anyOf(r, "", "", "vc_alloc_ticks=2", "switch_alloc_ticks=2", "switch_ticks=2", "switch_ticks=4") + anyOf(r, "", "speculative=true") +
		anyOf(r, "", "credit_ticks=2") + anyOf(r, "", "", "wait_for_tail_credit=true") + anyOf(r, "", "allocator_iterations=3")
}

func randomTraffic(r *rand.Rand) string {
	return anyOf(r, "packet_flits=1", "packet_flits=2", "packet_flits=5", "mix_flits=1,4", "mix_flits=2,3,40") +
		anyOf(r, "", "", "pattern=hotspot hot_fraction=0.4", "pattern=random-permutation", "arrivals=closed-loop reply_flits=3")
}

// regrained is a model whose engines are divided as finely as a large network's.
type regrained struct {
	*model
	grain
}

func (m regrained) Start(env sim.Env) sim.Engine { return newEngine(m.model, env, m.grain) }

// randomGrain has tiles of fewer than 2^bits VCs.
func randomGrain(r *rand.Rand, bits int) grain {
	g := grain{tileVCs: 1 << r.IntN(bits), goroutines: 4, staged: r.IntN(3) > 0, quiet: r.IntN(2) > 0, cold: r.IntN(3) > 0, crowded: r.IntN(2) > 0, dense: r.IntN(2) > 0}
	if g.sparse = g.quiet && g.tileVCs == 1<<(bits-1); g.sparse {
		g.goroutines = 1
	}
	return g
}

func envOf(t *testing.T, p *planned, load float64, log func(sim.Record), workers int) sim.Env {
	t.Helper()
	workload, err := p.traffic.Start(load, 1)
	if err != nil {
		t.Fatal(err)
	}
	return sim.Env{Terminals: sim.NewTerminals(workload, p.setup.Traffic.Sources, p.setup.Flow, log), Seed: 7, Workers: workers, CountChannels: true}
}

func advanceUnevenly(t *testing.T, advance func(int64) error, until int64) {
	t.Helper()
	for _, tick := range []int64{1, 45, 46, until} {
		if err := advance(tick); err != nil {
			t.Fatal(err)
		}
	}
}

// logOf drives an engine, and returns the packets that have ended by a tick.
func logOf(t *testing.T, p *planned, load float64, until int64, start func(sim.Env) func(int64) error) (log []sim.Record) {
	t.Helper()
	advanceUnevenly(t, start(envOf(t, p, load, func(r sim.Record) { log = append(log, r) }, 1)), until)
	// With link_ticks 0, a record can be logged a tick late.
	slices.SortStableFunc(log, func(a, b sim.Record) int {
		return cmp.Or(cmp.Compare(a.Arrived, b.Arrived), cmp.Compare(a.Sink, b.Sink), cmp.Compare(a.Packet.Src, b.Packet.Src), cmp.Compare(a.Packet.Created, b.Packet.Created))
	})
	return slices.DeleteFunc(log, func(r sim.Record) bool { return r.Arrived >= until-1 })
}

// eachRandomCase calls check on seeded random setups, leaving out those that are refused.
func eachRandomCase(t *testing.T, cases int, check func(t *testing.T, p *planned, load float64, r *rand.Rand)) {
	ran := 0
	for seed := range uint64(cases) {
		r := rand.New(rand.NewPCG(seed, 1))
		words := randomNetwork(r) + randomRouter(r) + randomTraffic(r)
		p, err := tryPlan(words)
		if setting.IsBadInput(err) {
			continue
		} else if err != nil {
			t.Fatal(words, err)
		}
		ran++
		load := []float64{0.02, 0.2, 0.5, 1}[r.IntN(4)] * p.model.Facts().Capacity
		if p.setup.Traffic.Loaded {
			load = min(load, p.setup.Traffic.MaxLoad)
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Log(strings.Join(strings.Fields(words), " "), "at load", load)
			check(t, p, load, r)
		})
	}
	if ran < cases/2 {
		t.Errorf("only %d of %d cases could run", ran, cases)
	}
}

func TestMatchesPlainEngine(t *testing.T) {
	eachRandomCase(t, *matchCases, func(t *testing.T, p *planned, load float64, r *rand.Rand) {
		const ticks = 250
		var slow *plain
		var fast *engine
		want := logOf(t, p, load, ticks, func(env sim.Env) func(int64) error { slow = newPlain(p, env); return slow.Advance })
		got := logOf(t, p, load, ticks, func(env sim.Env) func(int64) error {
			fast = newEngine(p.model, env, randomGrain(r, 10))
			return fast.Advance
		})
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				t.Fatalf("packet %d:\n got %+v\nwant %+v", i, got[i], want[i])
			}
		}
		if len(got) != len(want) {
			t.Errorf("%d packets ended, want %d", len(got), len(want))
		}
		if got, want := fast.Counters().Channels, slow.channels(); !slices.Equal(got, want) {
			t.Errorf("flits on channels:\n got %v\nwant %v", got, want)
		}
		// Without a log, tiles may run ahead of each other.
		ahead := newEngine(p.model, envOf(t, p, load, nil, 1+r.IntN(3)), randomGrain(r, 10))
		advanceUnevenly(t, ahead.Advance, ticks)
		if got, want := ahead.Counters().Channels, slow.channels(); !slices.Equal(got, want) {
			t.Errorf("flits on channels, without a log:\n got %v\nwant %v", got, want)
		}
	})
}

// A run also fails if it loses a packet.
func TestResultDoesNotDependOnTilesOrWorkers(t *testing.T) {
	eachRandomCase(t, *matchCases/2, func(t *testing.T, p *planned, load float64, r *rand.Rand) {
		job := p.job(load, 50, 200)
		job.CountChannels = true
		want := run(t, job)
		if want.Status == sim.Deadlocked && p.setup.Network.Faults == nil && p.setup.Network.Routing.Traits().DeadlockFree {
			t.Errorf("deadlock: %+v", want.Deadlock)
		}
		job.Model, job.Workers = regrained{p.model, randomGrain(r, 5)}, 1+r.IntN(4)
		if got, err := sim.Run(context.Background(), job); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d workers: %v\n got %+v\nwant %+v", job.Workers, err, got.Work, want.Work)
		}
	})
}

// A tile that leads the others has nothing to do in the last round of an Advance. A timer that is
// set before its next visit must still not reach round the wheel, where it would ring too soon.
func TestTimersBetweenVisitsStayWithinTheWheel(t *testing.T) {
	p := plan(t, "omega ports=16 link_ticks=3 packet_flits=4")
	for until := int64(1); until < 20; until++ {
		e := newEngine(p.model, envOf(t, p, 0.5, nil, 1), grain{tileVCs: 16, goroutines: 1, staged: true})
		if err := e.Advance(until); err != nil {
			t.Fatal(err)
		}
		for _, tile := range e.tiles {
			if tile.setTimer(until+e.span, tile.own.ins.first, ask); tile.farAt > until+e.span {
				t.Errorf("at tick %d, tile %d put a timer %d ticks ahead on a wheel of that span", until, tile.id, e.span)
			}
		}
	}
}

func TestOutputsWithManyVCsOrWaitersMatchPlainEngine(t *testing.T) {
	const hot = "omega ports=4 pattern=hotspot hot_fraction=0.8 buffer_flits=3 "
	for _, words := range []string{
		hot + "vcs=64", hot + "vcs=65", hot + "vcs=128 router=booksim", hot + "vcs=70 switching=cut-through",
		"bus ports=600", "bus ports=600 switching=cut-through", "bus ports=600 router=booksim",
	} {
		const ticks = 400
		p := plan(t, words+" packet_flits=3")
		want := logOf(t, p, 1, ticks, func(env sim.Env) func(int64) error { return newPlain(p, env).Advance })
		got := logOf(t, p, 1, ticks, func(env sim.Env) func(int64) error { return p.model.Start(env).Advance })
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: the %d packets differ from the plain engine's %d", words, len(got), len(want))
		}
	}
}

func TestLargeNetworksMatchOneTile(t *testing.T) {
	for words, load := range map[string]float64{
		"omega ports=4096 radix=4": 0.3, "butterfly ports=2048 router=booksim": 0.02, "omega ports=2048 switching=cut-through": 0.1,
		"torus dims=64x64": 0.02, "dual p=2 stages=4": 0.05, "complete ports=192 routing=ugal": 0.4,
		"complete ports=192 router=booksim": 0.9,
	} {
		p := plan(t, words+" packet_flits=4")
		job := p.job(load, 0, 40)
		job.Workers = 2
		got := run(t, job)
		job.Model = regrained{p.model, grain{tileVCs: math.MaxInt32}}
		if want := run(t, job); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", words, got.Work, want.Work)
		}
	}
}
