package bufferless_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"dualnet/photonic/bufferless"
	"dualnet/sim"
	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/workload"
)

// trial is a network with the settings of its engine and its traffic.
type trial struct {
	network  *topology.Network
	settings bufferless.Settings
	flow     sim.Flow
	traffic  workload.Settings
	light    *sim.Light
}

// newTrial reads a network's words, among which those of the other settings may be.
func newTrial(t testing.TB, words string) *trial {
	t.Helper()
	var r trial
	fields := append(append(setting.Of(&r.settings), setting.Of(&r.flow)...), setting.Of(&r.traffic)...)
	var err error
	if r.network, _, err = catalog.Builtin().Parse(strings.Fields(words), fields...); err != nil {
		t.Fatal(words, ": ", err)
	}
	r.flow.Switching = sim.Bufferless
	if err := setting.Complete(&r.flow); err != nil {
		t.Fatal(err)
	}
	return &r
}

func (r *trial) plan() (sim.Job, error) {
	sources, sinks := r.network.Terminals()
	plan, err := r.traffic.Plan(traffic.Ports{Sources: sources, Sinks: sinks})
	if err != nil {
		return sim.Job{}, err
	}
	model, err := r.settings.Plan(sim.Setup{Network: r.network, Flow: r.flow, Traffic: plan.Profile(), Light: r.light})
	return sim.Job{Model: model, Traffic: plan, Flow: r.flow, Seed: 1}, err
}

// job returns a run of so many slots at a share of a port's capacity.
func (r *trial) job(t testing.TB, share float64, slots int64) sim.Job {
	t.Helper()
	job, err := r.plan()
	if err != nil {
		t.Fatal(err)
	}
	facts := job.Model.Facts()
	if job.Load = share * facts.Capacity; !job.Traffic.Profile().Finite {
		job.Length = sim.Length{WarmupTicks: new(slots / 10 * facts.Slot), MeasureTicks: slots * facts.Slot}
	}
	return job
}

func run(t testing.TB, job sim.Job) sim.Result {
	t.Helper()
	result, err := sim.Run(t.Context(), job)
	if err != nil || result.Status == sim.Failed {
		t.Fatal(result.Reason, err)
	}
	return result
}

// logged runs a job, and returns the fate of every packet too.
func logged(t testing.TB, job sim.Job) (sim.Result, []sim.Record) {
	t.Helper()
	var records []sim.Record
	job.Log = func(r sim.Record) { records = append(records, r) }
	return run(t, job), records
}

// saturated returns the throughput of ports that always have a packet, as a share of their capacity.
func saturated(t testing.TB, words string, attempts int64) float64 {
	t.Helper()
	r := newTrial(t, words)
	job := r.job(t, 1, attempts/int64(r.network.Wiring.Size().Sources))
	return run(t, job).Accepted / job.Load
}

func near(t testing.TB, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*want) {
		t.Errorf("%s: got %.4f, want %.4f", name, got, want)
	}
}

func TestKnownThroughputs(t *testing.T) {
	const ideal, once = " arrivals=periodic retry.ack_ticks=0 retry.backoff=none", " retry.max_attempts=1"
	for words, want := range map[string]float64{
		"dual p=2" + ideal:                 0.655,
		"dual p=4" + ideal:                 0.601,
		"dual p=2 stages=2" + ideal:        0.601,
		"dual p=16" + ideal:                0.587,
		"dual p=4 stages=2" + ideal:        0.587,
		"dual p=8 stages=2" + ideal:        2 - math.Sqrt2,
		"dual p=2" + ideal + once:          0.684,
		"dual p=4" + ideal + once:          0.644,
		"dual p=2 stages=2" + ideal + once: 0.644,
		"dual p=4 stages=2" + ideal + once: 0.633,
		"dual p=6 stages=2" + ideal + once: 1 - 1/math.E,
		"omega ports=8" + ideal + once:     0.5165,
		"omega ports=64" + ideal + once:    0.3594,
		"crossbar ports=2" + ideal:         0.75,
		"crossbar ports=8" + ideal:         0.6184,
	} {
		attempts := int64(200_000)
		if strings.Contains(words, "p=8") {
			attempts *= 5 // the warm-up must outlast the first slots, in which sinks are still drawn afresh
		}
		near(t, words, saturated(t, words, attempts), want, 0.01)
	}
}

func TestUnslottedSaturatesSooner(t *testing.T) {
	near(t, "slotted", saturated(t, "dual p=4 stages=2 packet_flits=16", 300_000), 0.59, 0.03)
	near(t, "unslotted", saturated(t, "dual p=4 stages=2 packet_flits=16 slotted=false", 3_000_000), 0.44, 0.03)
}

// One packet, created at tick 0, has arrived at (P − 1)·T + H·r + (H+1)·l.
func TestLoneLatency(t *testing.T) {
	const r, l = 2, 3
	for words, want := range map[string]struct{ periods, period, routers int64 }{
		"dual p=4":                                {8, 4, 2},
		"dual p=3 stages=2 base=graph":            {8, 3, 4},
		"dual p=4 stages=2 lanes=3":               {3, 4, 4},
		"dual p=4 stages=2 period=7":              {8, 7, 4},
		"dual p=2 stages=4 delay_lines=stretched": {8, 8, 8},
		"dual p=2 stages=4 parallel=false":        {8, 2, 8},
		"dual p=2 extend=2":                       {8, 2, 4},
		"dual p=4 control=header":                 {8 + 2*2, 4, 2},
		"dual p=2 stages=2 ports_per_node=2":      {4, 2, 4},
		"quasi-complete p=3":                      {8, 1, 2},
		"expanded p=2 ports=16":                   {8, 1, 4},
		"omega ports=64 radix=4":                  {8, 1, 3},
		"benes ports=16":                          {8, 1, 7},
	} {
		for _, engine := range engines() {
			trial := newTrial(t, fmt.Sprint(words, " active_ports=1 arrivals=batch batch_packets=1 router_ticks=2 link_ticks=3 engine=", engine))
			job := trial.job(t, 1, 0)
			_, records := logged(t, job)
			latency := (want.periods-1)*want.period + want.routers*r + (want.routers+1)*l
			if strings.Contains(words, "ports_per_node") {
				latency++ // the two parts share a first-stage output, so one makes a lap
			}
			if got := records[0]; len(records) != 1 || got.Arrived != latency || int64(got.Hops) != want.routers {
				t.Errorf("%s, %s engine: got %+v, want latency %d", words, engine, records, latency)
			}
		}
	}
}

// In an empty network only the wait for a slot adds to that, on paths of any length.
func TestLightLoadLatency(t *testing.T) {
	for _, words := range []string{"mesh dims=4x4", "fattree ports=16", "dual p=2 stages=2", "dual p=2 stages=2 slotted=false"} {
		job := newTrial(t, words+" packet_flits=5").job(t, 0.0005, 4_000_000)
		result := run(t, job)
		near(t, words, result.Latency.Mean, job.Model.LoneLatency(result.HopsMean, result.HopsMean+1, 5), 0.01)
	}
}

func TestConflictFreeSourceWait(t *testing.T) {
	const load, flits = 0.5, 8
	result := run(t, newTrial(t, "omega ports=64 pattern=identity slotted=false").job(t, load, 100_000))
	near(t, "source wait", result.Latency.SourceWait, load*(flits-1)/(2*(1-load)), 0.01)
}

// The hot sink bounds the load at 1/(1 + h(N−1)). The defaults carry nearly that, and past it
// neither lose throughput nor starve a source.
func TestHotspot(t *testing.T) {
	const bound = 1 / (1 + 0.05*63)
	for _, words := range []string{"dual p=8", "dual p=2 stages=3", "dual p=2 stages=3 packet_flits=1", "crossbar ports=64"} {
		job := newTrial(t, words+" pattern=hotspot").job(t, 0.9, 40_000)
		result := run(t, job)
		near(t, words, result.Accepted/job.Model.Facts().Capacity, bound, 0.01)
		if result.Fairness < 0.95 {
			t.Errorf("%s: fairness is %.3f", words, result.Fairness)
		}
	}
}

// The hot sink bounds the load at 1/(1 + 0.05·255) of capacity. A window this short cannot show that, but its drain does.
func TestAShortWindowIsSaturatedOnlyPastTheBound(t *testing.T) {
	for share, saturated := range map[float64]bool{0.04: false, 0.065: false, 0.25: true} {
		result := run(t, newTrial(t, "dual p=4 stages=2 pattern=hotspot").job(t, share, 12))
		if (result.Status == sim.Saturated) != saturated {
			t.Errorf("at %g of capacity the status is %s: %s", share, result.Status, result.Reason)
		}
	}
}

// Until the first acknowledgements come, every lost packet adds to the backlog.
func TestSlowAcknowledgementsAreNoOverload(t *testing.T) {
	job := newTrial(t, "dual p=4 stages=2 retry.ack_ticks=20000").job(t, 0.2, 0)
	job.Length.MeasureTicks = 300
	if result := run(t, job); result.Status == sim.Saturated {
		t.Errorf("saturated: %s", result.Reason)
	}
}

// A burst offers four times what a port can send, so its source is held back for a while at any load.
func TestBurstsInAShortWindowAreNoOverload(t *testing.T) {
	job := newTrial(t, "dual p=4 arrivals=on-off packet_flits=4").job(t, 0.4, 12)
	for job.Seed = 1; job.Seed <= 40; job.Seed++ {
		if result := run(t, job); result.Status == sim.Saturated {
			t.Errorf("seed %d: %s", job.Seed, result.Reason)
		}
	}
}

func TestNoSourceStarves(t *testing.T) {
	for _, words := range []string{"dual p=4", "dual p=4 base=graph stages=2", "omega ports=16", "fattree ports=16", "mesh dims=4x4", "hypercube ports=16"} {
		job := newTrial(t, words+" pattern=hotspot hot_fraction=1").job(t, 0.5, 4000)
		result := run(t, job)
		even := job.Model.Facts().Capacity / float64(len(result.Sources))
		near(t, words, result.Accepted, even, 0.01)
		for src, share := range result.Sources {
			if float64(share.Accepted) < even/2 {
				t.Errorf("%s: source %d gets %.2f of an even share", words, src, float64(share.Accepted)/even)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for words, want := range map[string]string{
		"dual p=2 pattern=broadcast spread=tree": "queues: output",
		"dual p=2 control=header slotted=false":  "synchronised",
		"mesh dims=4x4 engine=tick":              "use the fast engine",
		"dual p=2 period=2000000000":             "too long",
	} {
		if _, err := newTrial(t, words).plan(); !setting.IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", words, err)
		}
	}
}

// Omega-8 with one inner link cut has 8 of its 64 pairs unreachable, and Benes-8 none.
func TestUnreachablePacketsAreCounted(t *testing.T) {
	for words, want := range map[string]float64{"omega ports=8": 1. / 8, "benes ports=8": 0, "dual p=3 base=graph": 0} {
		result := run(t, newTrial(t, words+" faults.channels=0/1").job(t, 0.2, 100_000))
		near(t, words, float64(result.Unreachable)/float64(result.Unreachable+result.Delivered), want, 0.01)
	}
	_, records := logged(t, newTrial(t, "omega ports=8 faults.channels=0/1 faults.from_tick=4000").job(t, 0.2, 1000))
	first := slices.IndexFunc(records, func(r sim.Record) bool { return r.Fate == sim.Unreachable })
	if at := records[first].Arrived; at < 4000 || at > 4500 {
		t.Errorf("the first packet is cut off at tick %d", at)
	}
}

func TestCountersAddUp(t *testing.T) {
	r := newTrial(t, "dual p=2 stages=3 arrivals=batch batch_packets=200 packet_flits=3")
	r.light = someLight(r.network)
	r.light.Corruption = func(int32, int32) float64 { return 0.2 }
	job := r.job(t, 1, 0)
	work := run(t, job).Work
	var losses, passes, bitErrors int64
	for _, loss := range work.Counters.Losses {
		routers := loss.Stage
		if loss.Layer > 0 {
			routers = 3 + loss.Layer
		} else if loss.Cause == "bit-error" {
			routers, bitErrors = 6, loss.Count
		}
		losses, passes = losses+loss.Count, passes+loss.Count*int64(routers)
	}
	if c := work.Counters; losses != work.Attempts-work.Packets || c.Resends != losses || c.ResentFlits != 3*losses || c.LostPasses != passes || c.Laps == 0 {
		t.Errorf("%d losses and %d passes do not fit %+v", losses, passes, work)
	}
	near(t, "bit errors", float64(bitErrors)/float64(bitErrors+work.Packets), 0.2, 0.05)
}

// Where paths differ in length, unslotted packets must still reach a sink one after another.
func TestArrivalsNeverOverlap(t *testing.T) {
	for _, words := range []string{"mesh dims=4x4", "mesh dims=4x4 routing=west-first retry.abort=true", "fattree ports=16 link_ticks=3"} {
		_, records := logged(t, newTrial(t, words+" pattern=hotspot hot_fraction=0.3 slotted=false mix_flits=2,7,60").job(t, 0.5, 2000))
		last := map[int32]int64{}
		for _, r := range records {
			if r.Arrived-last[r.Sink] < int64(r.Packet.Flits) {
				t.Fatalf("%s: %+v arrives while the packet before it does, until %d", words, r, last[r.Sink])
			}
			last[r.Sink] = r.Arrived
		}
		if len(last) != 16 {
			t.Errorf("%s: only %d sinks got packets", words, len(last))
		}
	}
}
