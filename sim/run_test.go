package sim_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"dualnet/sim"
	"dualnet/traffic"
	"dualnet/traffic/workload"
)

func near(got, want, share float64) bool { return math.Abs(got-want) <= share*math.Abs(want) }

func TestIntervalsCoverTheKnownMean(t *testing.T) {
	const ports, seeds = 64, 200
	for _, load := range []float64{0.5, 0.9} {
		t.Run(fmt.Sprint(load), func(t *testing.T) {
			if testing.Short() && load > 0.5 {
				t.Skip("takes 200 million packets")
			}
			t.Parallel()
			covered, job := 0, idealJob(t, ports, oneFlit(), load)
			for job.Seed = range uint64(seeds) {
				result := mustRun(t, job)
				if result.Status != sim.OK || result.Latency.CI95 > 0.02*result.Latency.Mean {
					t.Fatalf("seed %d: %s (%s), latency %+v", job.Seed, result.Status, result.Reason, result.Latency)
				}
				if math.Abs(result.Latency.Mean-karol(ports, load)) <= result.Latency.CI95 {
					covered++
				}
			}
			t.Logf("%d of %d intervals cover the mean", covered, seeds)
			if covered < seeds*9/10 {
				t.Errorf("only %d of %d intervals cover the mean", covered, seeds)
			}
		})
	}
}

func TestOverloadEndsSoonWithItsThroughput(t *testing.T) {
	for _, ports := range []int{4, 64, 1024} {
		for _, over := range []float64{1.03, 1.2, 3} {
			job := idealJob(t, ports, oneFlit(), over/3)
			job.Model = ideal{sinks: ports, flitTicks: 3, flight: 2}
			got := mustRun(t, job)
			if got.Status != sim.Saturated || got.Latency != nil || !near(got.Accepted, 1.0/3, 0.01) || !near(got.Offered, over/3, 0.1) {
				t.Errorf("%d ports at %v times saturation: %s, accepted %v of %v", ports, over, got.Status, got.Accepted, got.Offered)
			}
			if got.Work.Created > 3e6 {
				t.Errorf("%d ports at %v times saturation took %d packets", ports, over, got.Work.Created)
			}
		}
	}
}

// Queues that are offered all that they can serve have no steady state, unless nothing is left to chance.
func TestALoadAtThePortsCapacity(t *testing.T) {
	const ports = 64
	got := mustRun(t, idealJob(t, ports, oneFlit(), 1))
	if got.Status != sim.Saturated || !near(got.Accepted, 1, 0.005) || got.Accepted+got.AcceptedCI95 < 1 || got.Work.Created > 3e6 {
		t.Errorf("uniform: %s, accepted %v, after %d packets", got.Status, got.Accepted, got.Work.Created)
	}
	settings := oneFlit()
	settings.Pattern = "bit-reversal"
	if got := mustRun(t, idealJob(t, ports, settings, 1)); got.Status != sim.OK {
		t.Errorf("a permutation: %s, %s", got.Status, got.Reason)
	}
}

func TestOneOverloadedSinkAmongManyIsSeen(t *testing.T) {
	const ports = 1024
	settings := hotspot()
	settings.HotFraction = new(0.002)
	bound := 1 / (1 + 0.002*(ports-1))
	if got := mustRun(t, idealJob(t, ports, settings, 1.1*bound)); got.Status != sim.Saturated {
		t.Errorf("above the bound: %s", got.Status)
	}
	if got := mustRun(t, idealJob(t, ports, settings, 0.8*bound)); got.Status != sim.OK {
		t.Errorf("below the bound: %s, %s", got.Status, got.Reason)
	}
}

func TestLongLinksAreNoOverload(t *testing.T) {
	job := idealJob(t, 16, oneFlit(), 0.1)
	job.Model = ideal{sinks: 16, flitTicks: 1, flight: 2, farSink: 8, farTicks: 5000}
	if got := mustRun(t, job); got.Status != sim.OK || !near(got.Latency.Mean, 2500, 0.03) {
		t.Errorf("%s (%s), latency %+v", got.Status, got.Reason, got.Latency)
	}
}

func TestGivenLengthsAreRunInFull(t *testing.T) {
	for load, want := range map[float64]sim.Status{0.2: sim.OK, 0.4: sim.Saturated, 1: sim.Saturated} {
		job := idealJob(t, 16, oneFlit(), load)
		job.Model = ideal{sinks: 16, flitTicks: 3, flight: 2}
		job.Length = sim.Length{WarmupTicks: new(int64(1000)), MeasureTicks: 7777}
		got := mustRun(t, job)
		if got.Status != want || got.WarmupTicks != 1000 || got.MeasureTicks != 7777 || got.Work.Ticks < 8777 {
			t.Errorf("load %v: %s after %d + %d ticks, %d in all", load, got.Status, got.WarmupTicks, got.MeasureTicks, got.Work.Ticks)
		}
		job.Length.WarmupTicks = nil
		if got = mustRun(t, job); got.Status != want || got.WarmupTicks == 0 || got.MeasureTicks != 7777 {
			t.Errorf("load %v, warm-up found: %s after %d + %d ticks", load, got.Status, got.WarmupTicks, got.MeasureTicks)
		}
		job.Length = sim.Length{WarmupTicks: new(int64(1000))}
		if got = mustRun(t, job); got.Status != want || got.WarmupTicks != 1000 {
			t.Errorf("load %v, length found: %s after a warm-up of %d", load, got.Status, got.WarmupTicks)
		}
	}
}

func TestScratchChangesNoResult(t *testing.T) {
	var scratch sim.Scratch
	var fresh, reusing []sim.Result
	for _, load := range []float64{0.3, 1, 0.1, 0.3, 0.5} {
		job := idealJob(t, 16, oneFlit(), load)
		job.Model, job.Length = ideal{sinks: 16, flitTicks: 3, flight: 2}, sim.Length{MeasureTicks: 2000}
		fresh = append(fresh, mustRun(t, job))
		job.Scratch = &scratch
		reusing = append(reusing, mustRun(t, job))
	}
	if !reflect.DeepEqual(reusing, fresh) { // only now, so that no later run may have spoilt an earlier result
		t.Errorf("got %+v\nwant %+v", reusing, fresh)
	}
}

// The log is an independent record, from which the window's figures are worked out again.
func TestResultAgreesWithThePacketLog(t *testing.T) {
	job := idealJob(t, 8, workload.Settings{PacketFlits: 4}, 0.7)
	job.Flow = sim.Flow{SendTicks: 5, ReceiveTicks: 7}
	var records []sim.Record
	job.Log = func(r sim.Record) { records = append(records, r) }
	got := mustRun(t, job)

	from, to := got.WarmupTicks, got.WarmupTicks+got.MeasureTicks
	var packets, total, longest, arrivedFlits, upToP99, belowP99 int64
	for _, r := range records {
		if r.Started != r.Packet.Created+5 {
			t.Fatalf("the send overhead is not 5: %+v", r)
		}
		if from <= r.Arrived && r.Arrived < to {
			arrivedFlits += 4
		}
		if latency := r.Arrived - r.Packet.Created; from <= r.Packet.Created && r.Packet.Created < to {
			packets, total, longest = packets+1, total+latency, max(longest, latency)
			upToP99 += min(1, max(0, got.Latency.P99+1-latency))
			belowP99 += min(1, max(0, got.Latency.P99-latency))
		}
	}
	l := got.Latency
	if l.Packets != packets || l.Mean != float64(total)/float64(packets) || l.Max != longest || l.SourceWait != 5 || l.Histogram[0].From != 5+2+4+7 {
		t.Errorf("latency %+v; the log has %d packets, %d ticks in all, %d at most", l, packets, total, longest)
	}
	if 100*upToP99 < 99*packets || 100*belowP99 >= 99*packets {
		t.Errorf("p99 is %d, but %d of %d packets are below it and %d not above", l.P99, belowP99, packets, upToP99)
	}
	if want := float64(arrivedFlits) / float64(8*got.MeasureTicks); !near(got.Accepted, want, 1e-12) || got.Work.Packets != int64(len(records)) {
		t.Errorf("accepted %v, want %v; %d packets, %d logged", got.Accepted, want, got.Work.Packets, len(records))
	}

	job.Log = nil
	if unlogged := mustRun(t, job); !reflect.DeepEqual(unlogged, got) {
		t.Error("the log changes the result")
	}
}

func TestShortRunsAreUnconverged(t *testing.T) {
	job := idealJob(t, 16, oneFlit(), 0.95)
	job.Length.MaxTicks = 3000
	if got := mustRun(t, job); got.Status != sim.Unconverged || got.Work.Ticks > 3000 || got.Reason == "" {
		t.Errorf("%s (%s) after %d ticks", got.Status, got.Reason, got.Work.Ticks)
	}
}

func TestWarmUpOutlastsTheLastChange(t *testing.T) {
	job := idealJob(t, 16, oneFlit(), 0.5)
	job.LastChange = 50_000
	if got := mustRun(t, job); got.Status != sim.OK || got.WarmupTicks <= job.LastChange {
		t.Errorf("%s after a warm-up of %d", got.Status, got.WarmupTicks)
	}
}

func TestGivenUpPacketsAreNamed(t *testing.T) {
	job := idealJob(t, 2, oneFlit(), 1)
	job.Model = ideal{sinks: 2, flitTicks: 1, flight: 2, giveUp: 1}
	got := mustRun(t, job)
	if got.Status != sim.OK || !near(got.Accepted, 0.75, 0.01) || !strings.Contains(got.Reason, "latency leaves out") || got.GivenUp == 0 {
		t.Errorf("%s (%s), accepted %v", got.Status, got.Reason, got.Accepted)
	}
}

func TestBatchIsMeasuredWhole(t *testing.T) {
	settings := workload.Settings{Arrivals: workload.Batch, BatchPackets: 10, PacketFlits: 4}
	settings.Pattern = "identity"
	got := mustRun(t, idealJob(t, 8, settings, 0))
	if got.Status != sim.OK || got.Completion != 10*4+2 || got.Latency.Packets != 80 || got.Latency.Mean != 5.5*4+2 {
		t.Errorf("%s, ended at %d with latency %+v", got.Status, got.Completion, got.Latency)
	}
}

func TestEngineFaultsFailThePoint(t *testing.T) {
	for want, model := range map[string]ideal{
		"not conserved": {sinks: 4, flitTicks: 1, leakAt: 100},
		"wrong payload": {sinks: 4, flitTicks: 1, failAt: 100},
	} {
		job := idealJob(t, 4, oneFlit(), 0.5)
		job.Model, job.Length.MaxTicks = model, 10_000
		if got := mustRun(t, job); got.Status != sim.Failed || !strings.Contains(got.Reason, want) || got.Latency != nil {
			t.Errorf("want %q, got %s (%s)", want, got.Status, got.Reason)
		}
	}
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := sim.Run(ctx, idealJob(t, 4, oneFlit(), 0.5)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// astray is traffic whose packets are changed on their way out.
type astray struct {
	traffic.Plan
	traffic.Workload
	change func(*traffic.Packet)
}

func (a astray) Start(load float64, seed uint64) (_ traffic.Workload, err error) {
	a.Workload, err = a.Plan.Start(load, seed)
	return a, err
}

func (a astray) Next(src int32) traffic.Packet {
	p := a.Workload.Next(src)
	if src == 2 && p.Created > 50 {
		a.change(&p)
	}
	return p
}

func TestAPacketThatCannotBeSentFailsTheRun(t *testing.T) {
	for want, change := range map[string]func(*traffic.Packet){
		"from source 2 to sink 8 of 8":  func(p *traffic.Packet) { p.Dst = 8 },
		"from source 2 to sink -1 of 8": func(p *traffic.Packet) { p.Dst = -1 },
		"0 flits from source 2":         func(p *traffic.Packet) { p.Flits = 0 },
	} {
		job := idealJob(t, 8, oneFlit(), 0.3)
		job.Traffic = astray{Plan: job.Traffic, change: change}
		if got, err := sim.Run(t.Context(), job); err != nil || got.Status != sim.Failed || !strings.Contains(got.Reason, want) {
			t.Errorf("got %s (%s) and error %v, want a failure with %q", got.Status, got.Reason, err, want)
		}
	}
}

func TestALoadPastTheBoundIsSaturatedHoweverLittleItShows(t *testing.T) {
	settings := hotspot()
	settings.HotFraction = new(0.002)
	job := idealJob(t, 1024, settings, 0.33)
	job.LoadBound = 1 / (1 + 0.002*1023)
	if got := mustRun(t, job); got.Status != sim.Saturated {
		t.Errorf("%s, with %+v", got.Status, got.Latency)
	}
}
