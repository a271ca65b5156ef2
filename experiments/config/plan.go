package config

import (
	"iter"
	"math"
	"slices"
	"strconv"

	"dualnet/experiments/study"
	"dualnet/photonic/optics"
	"dualnet/sim"
	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
	"dualnet/traffic/pattern"
)

// Options is what planning depends on besides the config.
type Options struct {
	Topologies catalog.Catalog
	Patterns   []pattern.Kind // besides the built-in ones
	Memory     int64          // bytes; a curve that needs more is refused. Zero is no limit.
}

// Experiment is a checked config.
type Experiment struct {
	Name   string
	Source Source
	// Resolved is a config that gives the same results, with every default written out and absolute paths.
	Resolved string
	Columns  []string // the keys that Curve.Swept draws from, in order
	Curves   []*Curve // in the config's order
}

// Curve is one combination of settings, ready to run.
type Curve struct {
	About study.Curve // without results
	// Identity is the same for curves that must give the same results, given one version of
	// the model. It covers the settings that apply, and the content of the files that they name.
	Identity string
	// Loads is nil for load: auto, and one zero for a workload without a load.
	Loads []float64
	// Lead is the place among the curves of the first of its replications, whose search chooses the loads for all.
	Lead int
	Job  sim.Job // lacks the load
	// Design has the wiring, cost and faults, and is the same for curves that share a network. For its routes, call Network.
	Design    *topology.Network
	Bytes     int64 // estimated memory of one run
	PacketLog bool
	// Merges is true if routers merge packets, so that a channel may stand for more than it carries.
	Merges bool

	planned outlook // of Job, as it was loaded
	files   []*input
	meter   *optics.Meter
	built   *builtNetwork
}

// Network returns the curve's network. Its routes round faults may take a while to make, and much memory to keep.
func (c *Curve) Network() *topology.Network {
	if c.Design.Faults == nil {
		return c.Design
	}
	return c.built.routed()
}

// Begin is for a study that is about to work on the curve. The networks of others may then free their routing tables.
func (c *Curve) Begin() { c.built.tables.use(c.Design) }

// Plan checks a config and plans its curves. It simulates nothing and writes nothing.
func Plan(source Source, options Options) (*Experiment, error) {
	doc, err := readDocument(source)
	if err != nil {
		return nil, err
	}
	for _, word := range source.Set {
		if err := doc.override(word); err != nil {
			return nil, err
		}
	}
	out, err := outliner{source, options.Topologies}.outline(doc)
	if err != nil {
		return nil, err
	}
	variants, err := newPlanner(out, options).variants(out)
	if err != nil {
		return nil, err
	}
	if err := out.checkUse(variants); err != nil {
		return nil, err
	}
	labels := newLabels(variants, out.labelKeys)
	experiment := &Experiment{Name: out.name, Source: source, Columns: labels.columns}
	if experiment.Resolved, err = out.resolved(variants, labels.chosen); err != nil {
		return nil, err
	}
	return experiment, experiment.addCurves(out, variants, labels)
}

// variants plans every combination, in the config's order.
func (p *planner) variants(out *outline) ([]*variant, error) {
	if err := p.preview(out); err != nil {
		return nil, err
	}
	var variants []*variant
	for from := range out.origins() {
		v, err := p.variant(from)
		if err != nil {
			return nil, err
		}
		variants = append(variants, v)
	}
	return variants, nil
}

func (out *outline) origins() iter.Seq[origin] {
	return func(yield func(origin) bool) {
		sections := slices.Collect(out.sections.combinations())
		var traffics []origin
		for t := range out.traffics {
			for combo := range out.traffics[t].combinations() {
				traffics = append(traffics, origin{traffic: &out.traffics[t], ofTraffic: combo})
			}
		}
		for n := range out.networks {
			for ofNetwork := range out.networks[n].combinations() {
				for _, from := range traffics {
					for _, ofSections := range sections {
						if !yield(origin{&out.networks[n], from.traffic, ofNetwork, from.ofTraffic, ofSections}) {
							return
						}
					}
				}
			}
		}
	}
}

// checkLoads refuses a load that a variant's traffic cannot offer.
func (out *outline) checkLoads(v *variant) error {
	profile := v.setup.Traffic
	for i, load := range out.loads {
		if profile.Loaded && load > profile.MaxLoad {
			const digits, rounding = 1e6, 1e-9
			bursts := ""
			if profile.Memory > 0 {
				bursts = " in these bursts"
			}
			return out.load[i].at.errorf("load", "%g is more than %s traffic can offer%s; write %g or less, in flits per port per tick",
				load, profile.Name, bursts, math.Floor(profile.MaxLoad*digits+rounding)/digits)
		}
	}
	return nil
}

// checkFaultTick refuses faults that a run would not see, or whose points would not measure what a search for their loads does.
func (out *outline) checkFaultTick(v *variant) error {
	const key = "faults.from_tick"
	faults, length, profile := v.network.Faults, v.run.Length, v.setup.Traffic
	switch {
	case faults == nil || length.WarmupTicks == nil || profile.Finite:
	case length.MeasureTicks > 0 && faults.From >= *length.WarmupTicks+length.MeasureTicks:
		return setting.Errorf(key, "tick %d is after the last that is measured, %d; write an earlier one, or lengthen the run", faults.From, *length.WarmupTicks+length.MeasureTicks-1)
	case length.MeasureTicks == 0 && faults.From > *length.WarmupTicks:
		return setting.Errorf(key, "tick %d is after the warm-up, so the result would depend on when the run ends; give measure_ticks too, or remove warmup_ticks", faults.From)
	case out.loads == nil && profile.Loaded && faults.From > *length.WarmupTicks:
		return setting.Errorf(key, "tick %d is after the warm-up, so the points would mix two networks, which have no one saturation load; list the loads, or remove warmup_ticks", faults.From)
	}
	return nil
}

// checkUse refuses a key that has an effect on no curve.
func (out *outline) checkUse(variants []*variant) error {
	if a := out.idle(); a != nil {
		return a.useless()
	}
	if out.load != nil && !anyLoaded(variants) {
		return out.load[0].errorf("load", "does not apply to %s traffic, which sets its own pace; remove it", variants[0].setup.Traffic.Name)
	}
	return nil
}

// idle returns the first assignment that has had an effect on no variant so far, or nil.
func (out *outline) idle() *assignment {
	for _, choices := range out.axes() {
		if !choices[0].used {
			return choices[0].assignment
		}
	}
	return nil
}

func (a *assignment) useless() error { return a.errorf(a.key, "%s; remove it", a.reason) }

func anyLoaded(variants []*variant) bool {
	return slices.ContainsFunc(variants, func(v *variant) bool { return v.setup.Traffic.Loaded })
}

// addCurves adds one curve for each distinct variant and each seed.
func (e *Experiment) addCurves(out *outline, variants []*variant, labels *labels) error {
	known, seen := out.inputs(), map[[2]string]string{}
	for _, v := range variants {
		if err := out.checkLoads(v); err != nil {
			return err
		}
		if err := out.checkFaultTick(v); err != nil {
			return v.locate(err)
		}
		identity, files, err := v.identity(known)
		if err != nil {
			return err
		}
		about := v.about(labels)
		name := [2]string{about.Label, about.Traffic}
		if other, taken := seen[name]; other == identity {
			continue
		} else if taken {
			return v.locate(setting.Errorf("name", "two different curves would both be called %q; give this network another name", about.Label))
		}
		seen[name] = identity
		lead, profile := len(e.Curves), v.setup.Traffic
		for _, seed := range out.seeds {
			network, model, err := v.seeded(seed)
			if err != nil {
				return v.locate(err)
			}
			about.Seed = seed
			curve := &Curve{
				About: about, Identity: identity + strconv.FormatUint(seed, 10), Loads: out.loads, Lead: lead,
				Design: network, built: v.network, Bytes: v.bytes(), PacketLog: v.run.PacketLog, Merges: merges(v.engine), files: files, meter: v.meter,
				Job: sim.Job{
					Model: model, Traffic: v.traffic.Plan, Flow: v.setup.Flow, PlannedFor: &profile,
					Seed: seed, Length: v.run.Length, CountChannels: about.Routers != nil,
				},
			}
			if network.Faults != nil {
				curve.Job.LastChange = network.Faults.From
			}
			if !v.setup.Traffic.Loaded {
				curve.Loads = []float64{0}
			}
			curve.planned = outlookOf(&curve.Job)
			e.Curves = append(e.Curves, curve)
		}
	}
	return nil
}

func (v *variant) about(labels *labels) study.Curve {
	cost, profile := v.network.Cost, v.setup.Traffic
	curve := study.Curve{
		Network: v.name, Label: labels.label(v), Traffic: labels.traffic(v), Swept: labels.swept(v),
		Spec: v.network.spec, Topology: v.network.Topology, Ports: int(cost.Ports.Int64()), Switching: v.setup.Flow.Switching,
		Sources: profile.Sources, Pattern: profile.Name, PacketFlits: profile.MeanPacket, Transaction: profile.Transaction, Silent: profile.Silent,
		Cost:    study.Cost{Crosspoints: cost.Crosspoints, Channels: cost.Channels, Wavelengths: v.wavelengths(), BufferedFlits: v.model.Facts().BufferedFlits},
		Units:   study.Units{TickPS: v.use.TickPS, FlitBits: v.use.FlitBits},
		Routers: v.network.routers,
	}
	if profile.Sampled {
		curve.PacketFlits = 0
	}
	if grid, ok := v.network.Wiring.(topology.Gridded); ok && routersFill(grid.Radices(), v.network.Wiring.Size().Routers) {
		curve.Radices = grid.Radices()
	}
	return curve
}

// routersFill reports whether there is one router at each point of a grid.
func routersFill(radices []int, routers int) bool {
	points := 1
	for _, radix := range radices {
		points *= radix
	}
	return points == routers && len(radices) > 0
}
