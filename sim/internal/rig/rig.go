// Package rig sets up runs for the engines' tests from one line of words, such as
// "omega ports=64 queues=output traffic.pattern=hotspot".
package rig

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"

	"dualnet/sim"
	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/workload"
)

// Rig is a network with an engine and traffic. Its fields may be changed before it is used.
type Rig struct {
	Spec    sim.Spec
	Setup   sim.Setup
	Traffic traffic.Plan
	Seed    uint64
	tb      testing.TB
}

// New reads a network and the keys of the flow, of spec and, with their prefix, of the traffic.
func New(tb testing.TB, spec sim.Spec, words string) *Rig {
	tb.Helper()
	r := &Rig{Spec: spec, Seed: 1, tb: tb}
	var settings workload.Settings
	fields := setting.Of(&settings)
	for i := range fields {
		fields[i].Key = "traffic." + fields[i].Key
	}
	network, _, err := catalog.Builtin().Parse(strings.Fields(words), slices.Concat(fields, setting.Of(&r.Setup.Flow), setting.Of(spec))...)
	r.must(err)
	r.Setup.Flow.Switching = cmp.Or(r.Setup.Flow.Switching, sim.Wormhole)
	r.must(setting.Complete(&r.Setup.Flow))
	var ports traffic.Ports
	ports.Sources, ports.Sinks = network.Terminals()
	if grid, ok := network.Wiring.(topology.Gridded); ok {
		ports.Radices = grid.Radices()
	}
	r.Traffic, err = settings.Plan(ports)
	r.must(err)
	r.Setup.Network, r.Setup.Traffic = network, r.Traffic.Profile()
	return r
}

func (r *Rig) must(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

// Model plans the engine.
func (r *Rig) Model() sim.Model {
	r.tb.Helper()
	model, err := r.Spec.Plan(r.Setup)
	r.must(err)
	return model
}

// Refuses checks that planning gives bad input with a text in its message.
func (r *Rig) Refuses(text string) {
	r.tb.Helper()
	if _, err := r.Spec.Plan(r.Setup); !setting.IsBadInput(err) || !strings.Contains(err.Error(), text) {
		r.tb.Errorf("got %v, want a refusal with %q", err, text)
	}
}

// Measure runs a point for so many ticks after a quarter as many of warm-up, or for 0 until it
// is precise. It fails the test if packets are not conserved.
func (r *Rig) Measure(load float64, ticks int64) sim.Result {
	r.tb.Helper()
	if testing.Short() && ticks >= 100_000 {
		r.tb.Skip("would take long under the race detector")
	}
	job := sim.Job{Model: r.Model(), Traffic: r.Traffic, Flow: r.Setup.Flow, Load: load, Seed: r.Seed, CountChannels: true}
	if ticks > 0 {
		job.Length = sim.Length{WarmupTicks: new(ticks / 4), MeasureTicks: ticks}
	}
	result, err := sim.Run(r.tb.Context(), job)
	r.must(err)
	if result.Status == sim.Failed {
		r.tb.Fatal(result.Reason)
	}
	return result
}

// Packets returns what the traffic creates at a load before a tick, source by source.
func (r *Rig) Packets(load float64, until int64) []traffic.Packet {
	r.tb.Helper()
	w, err := r.Traffic.Start(load, r.Seed)
	r.must(err)
	var packets []traffic.Packet
	for src := range int32(r.Setup.Traffic.Sources) {
		for p := w.Next(src); p.Created < until; p = w.Next(src) {
			packets = append(packets, p)
		}
	}
	return packets
}

// Play sends the packets, of which those for traffic.Several go to sinks, and returns their
// records in order of arrival. It fails the test unless every one ends.
func (r *Rig) Play(packets []traffic.Packet, sinks ...int32) ([]sim.Record, sim.Counters) {
	r.tb.Helper()
	return r.PlayInSteps(math.MaxInt32, packets, sinks...)
}

// PlayInSteps is Play in calls of Advance that grow from so many ticks.
func (r *Rig) PlayInSteps(ticks int64, packets []traffic.Packet, sinks ...int32) ([]sim.Record, sim.Counters) {
	r.tb.Helper()
	return r.play(packets, sinks, func(engine sim.Engine, _ func() bool) {
		const limit = 3_000_000
		for until := int64(0); until < limit; {
			until = min(limit, until+ticks+until/8)
			r.must(engine.Advance(until))
		}
	})
}

// PlayEachTick is Play for a short run. It returns the counters before each tick, and at the end.
func (r *Rig) PlayEachTick(packets []traffic.Packet) (records []sim.Record, history []sim.Counters) {
	r.tb.Helper()
	records, _ = r.play(packets, nil, func(engine sim.Engine, ended func() bool) {
		const limit = 10_000
		for until := int64(0); until < limit && !ended(); until++ {
			r.must(engine.Advance(until))
			history = append(history, engine.Counters())
		}
	})
	return records, history
}

func (r *Rig) play(packets []traffic.Packet, sinks []int32, drive func(engine sim.Engine, ended func() bool)) ([]sim.Record, sim.Counters) {
	r.tb.Helper()
	w, want := &list{make([][]traffic.Packet, r.Setup.Traffic.Sources), sinks}, 0
	for _, p := range packets {
		w.packets[p.Src] = append(w.packets[p.Src], p)
		want += w.Copies(p)
	}
	var records []sim.Record
	terminals := sim.NewTerminals(w, len(w.packets), r.Setup.Flow, func(record sim.Record) { records = append(records, record) })
	engine := r.Model().Start(sim.Env{Terminals: terminals, Seed: r.Seed, Workers: 1, CountChannels: true})
	drive(engine, func() bool { return len(records) == want })
	if len(records) != want || engine.InFlight() != 0 {
		r.tb.Fatalf("%d of %d packets ended, and %d are in flight", len(records), want, engine.InFlight())
	}
	return records, engine.Counters()
}

// list is a workload of given packets.
type list struct {
	packets [][]traffic.Packet // by source
	sinks   []int32
}

func (l *list) Next(src int32) traffic.Packet {
	if len(l.packets[src]) == 0 {
		return traffic.Packet{Created: traffic.Never}
	}
	p := l.packets[src][0]
	l.packets[src] = l.packets[src][1:]
	return p
}

func (l *list) Ahead(src int32) iter.Seq[traffic.Packet] { return slices.Values(l.packets[src]) }

func (l *list) Sinks(traffic.Packet) []int32 { return l.sinks }

func (l *list) Copies(p traffic.Packet) int {
	if p.Dst == traffic.Several {
		return len(l.sinks)
	}
	return 1
}

// Near fails the test unless got is within a share of want.
func Near(tb testing.TB, what string, got, want, share float64) {
	tb.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)) {
		tb.Errorf("%s is %.5g, want %.5g within %g%%", what, got, want, 100*share)
	}
}

// Benchmark runs the same point again and again, and reports delivered flit-hops a second.
func (r *Rig) Benchmark(b *testing.B, load float64, ticks int64) {
	var flitHops int64
	for b.Loop() {
		flitHops += r.Measure(load, ticks).Work.FlitHops
	}
	b.ReportMetric(float64(flitHops)/b.Elapsed().Seconds()/1e6, "Mflit-hops/s")
}
