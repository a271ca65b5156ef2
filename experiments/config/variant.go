package config

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"dualnet/photonic/optics"
	"dualnet/sim"
	"dualnet/sim/queued"
	"dualnet/topology"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/pattern"
	"dualnet/traffic/workload"
)

// variant is one combination of all settings but the seed and the load, checked and planned.
type variant struct {
	name    string
	network *builtNetwork
	traffic *builtTraffic
	use     use
	setup   sim.Setup
	engine  sim.Spec
	model   sim.Model
	run     runSection
	meter   *optics.Meter // nil without an optics section

	settings parts // all that apply
	// The same, by where they are written.
	ofNetwork, ofTraffic, ofSections parts
	from                             origin
}

// origin is where in the config a variant comes from.
type origin struct {
	network                          *networkSweep
	traffic                          *sweep
	ofNetwork, ofTraffic, ofSections combination
}

// builtTraffic is shared by the variants that have the same traffic on the same ports.
type builtTraffic struct {
	traffic.Plan
	part part
}

// planner plans variants, and builds each network and each traffic plan once.
type planner struct {
	Options
	networks map[string]*builtNetwork
	wholes   map[string]wholeNetwork
	detours  *detours
	tables   *tables
	traffics map[string]*builtTraffic
	matrices pattern.Matrices
	optics   opticsPlanner // nil without an optics section

	designFields  map[string]setting.Fields // by topology
	trafficFields setting.Fields
	use           *form[use]
	flow          *form[sim.Flow]
	queued        *form[queued.Settings]
	sections      *form[sections]
	engineFields  setting.Fields
	lastEngine    latestPart
}

func newPlanner(out *outline, options Options) *planner {
	return &planner{
		Options: options, networks: map[string]*builtNetwork{}, wholes: map[string]wholeNetwork{}, detours: new(detours), tables: new(tables),
		traffics: map[string]*builtTraffic{}, matrices: pattern.Matrices{}, optics: newOpticsPlanner(out),
		designFields: map[string]setting.Fields{}, trafficFields: prefixed(trafficPrefix, setting.Of(&workload.Settings{})),
		use: newForm[use](), flow: newForm[sim.Flow](), queued: newForm[queued.Settings](), sections: newForm[sections](),
	}
}

// variant plans one combination. Its error says where the mistake is.
func (p *planner) variant(from origin) (*variant, error) {
	kind, _ := from.ofNetwork.find("topology")
	design, err := p.Topologies.New(kind.texts[0])
	if err != nil {
		return nil, err
	}
	v := &variant{name: cmp.Or(from.network.name, design.Kind.Name), from: from}
	v.network, err = p.network(design, from.ofNetwork)
	if err = cmp.Or(err, p.use.fill(from.ofNetwork)); err != nil {
		return nil, from.ofNetwork.locate(err, from.network.place, "")
	}
	v.use = p.use.value
	ports, err := v.ports()
	if err != nil {
		return nil, from.ofNetwork.locate(err, from.network.place, "")
	}
	if v.traffic, err = p.traffic(from.ofTraffic, ports); err != nil {
		return nil, from.ofTraffic.locate(err, from.traffic.place, from.ofNetwork.describe(v.name))
	}
	if err := p.plan(v); err != nil {
		return nil, v.locate(err)
	}
	if bytes := v.bytes(); p.Memory > 0 && bytes > p.Memory {
		return nil, v.locate(setting.Errorf(sizeKey(from.ofNetwork), "the network is too large for memory: a run needs about %s, and the limit here is %s; take fewer ports or smaller buffers",
			formatBytes(bytes), formatBytes(p.Memory)))
	}
	v.ofNetwork.record(from.ofNetwork, design.Kind.Name)
	v.ofTraffic.record(from.ofTraffic, "")
	v.ofSections.record(from.ofSections, "")
	return v, nil
}

func (v *variant) locate(err error) error {
	all := slices.Concat(v.from.ofNetwork, v.from.ofTraffic, v.from.ofSections)
	return all.locate(err, v.from.network.place, all.describe(v.name))
}

// ports returns the ports that traffic sees.
func (v *variant) ports() (ports traffic.Ports, err error) {
	if count := v.network.Cost.Ports; v.network.Wiring.Size().Vast || count.Cmp(big.NewInt(MaxPorts)) > 0 {
		return ports, setting.Errorf(sizeKey(v.from.ofNetwork), "the network is too large for memory: it has %.10g ports, and a run takes at most %d; make it smaller ('dualnet info' and 'dualnet verify' take any size)",
			new(big.Float).SetInt(count), MaxPorts)
	}
	ports.Sources, ports.Sinks = v.network.Terminals()
	ports.Names = v.network.nodeNames
	most := max(ports.Sources, ports.Sinks)
	if active := v.use.ActivePorts; active > most {
		return ports, setting.Errorf("active_ports", "%d is more than the %d that %s has; write %d or less", active, most, v.name, most)
	} else if active > 0 && active < most {
		return traffic.Ports{Sources: min(active, ports.Sources), Sinks: min(active, ports.Sinks), Names: ports.Names}, nil
	}
	if grid, ok := v.network.Wiring.(topology.Gridded); ok {
		ports.Radices = grid.Radices()
	}
	return ports, nil
}

// sizeKey returns the key that most likely makes a network large.
func sizeKey(combo combination) string {
	for _, key := range []string{"ports", "dims", "stages"} {
		if _, ok := combo.find(key); ok {
			return key
		}
	}
	return "topology"
}

func (p *planner) traffic(combo combination, ports traffic.Ports) (*builtTraffic, error) {
	if _, labelled := combo.find(trafficPrefix + "matrix"); !labelled {
		ports.Names = nil // so that networks of one size share the plan
	}
	id := fmt.Sprint(ports) + combo.signature(p.trafficFields)
	if built, ok := p.traffics[id]; ok {
		return built, nil
	}
	var settings workload.Settings
	fields := prefixed(trafficPrefix, setting.Of(&settings))
	if err := combo.apply(fields); err != nil {
		return nil, err
	}
	settings.Extra, settings.Matrices = p.Patterns, p.matrices
	plan, err := settings.Plan(ports)
	if mistake, ok := errors.AsType[*setting.Error](err); ok && mistake.File == "" && mistake.Key != "" {
		mistake.Key = trafficPrefix + mistake.Key
	}
	if err != nil {
		return nil, err
	}
	p.traffics[id] = &builtTraffic{plan, newPart(fields, func(key string) string { return settings.Ignores(key[len(trafficPrefix):]) })}
	return p.traffics[id], nil
}

// plan completes the flow, the sections and the engine.
func (p *planner) plan(v *variant) (err error) {
	p.tables.use(v.network.Network)
	v.setup = sim.Setup{Network: v.network.routed(), Traffic: v.traffic.Profile(), Memo: &v.network.memo}
	flow, general := &p.flow.value, &p.sections.value
	if err := cmp.Or(p.completeFlow(v), p.sections.fill(v.from.ofSections)); err != nil {
		return err
	}
	v.setup.Flow = *flow
	if v.engine, err = engineFor(*flow); err != nil {
		return err
	}
	p.engineFields = setting.Append(p.engineFields[:0], v.engine)
	if err := v.from.ofNetwork.apply(p.engineFields); err != nil {
		return err
	}
	if err := general.Run.Complete(); err != nil {
		return err
	}
	if p.optics != nil {
		if err := p.optics.plan(v, &general.Optics); err != nil {
			return err
		}
	}
	if v.model, err = v.engine.Plan(v.setup); err != nil {
		return err
	}
	v.run, p.use.value = general.Run, v.use // optics may have completed the units
	ignores := func(key string) string { return cmp.Or(flow.Ignores(key), v.engine.Ignores(key, v.setup)) }
	v.settings = parts{
		v.networkPart(),
		p.flow.last.update(p.flow.fields, ignores),
		p.lastEngine.update(p.engineFields, ignores),
		p.use.last.update(p.use.fields, func(string) string { return "" }),
		v.traffic.part,
		p.sections.last.update(p.sections.fields, func(key string) string { return general.ignores(key, v) }),
	}
	v.ofNetwork, v.ofTraffic, v.ofSections = v.settings[:4:4], v.settings[4:5:5], v.settings[5:]
	if v.setup.Network = v.network.Network; v.network.Faults != nil {
		v.model = &damagedModel{facts: v.model.Facts(), network: v.network, setup: v.setup, engine: v.engine}
	}
	return nil
}

// bytes estimates the memory of one run.
func (v *variant) bytes() int64 {
	const perSource, most = 400, 1 << 62 // measurement
	return min(most, v.model.Facts().Bytes) + perSource*int64(v.setup.Traffic.Sources)
}

func formatBytes(n int64) string {
	if n < 1<<30 {
		return fmt.Sprintf("%d MiB", (n+1<<20-1)>>20)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/(1<<30)), ".0") + " GiB"
}

// seeded returns the network and the model for a seed. They depend on it only if the routing
// is scheduled for the traffic's permutation.
func (v *variant) seeded(seed uint64) (*topology.Network, sim.Model, error) {
	scheduler, ok := v.network.Routing.(topology.Scheduler)
	if !ok {
		return v.setup.Network, v.model, nil
	}
	if v.setup.Traffic.Closed {
		return nil, nil, setting.Errorf("routing", "scheduled paths serve one permutation, and a closed loop's replies go the other way; choose other arrivals, or another routing")
	}
	sinks := workload.Permutation(v.traffic.Plan, seed)
	if sinks == nil {
		return nil, nil, setting.Errorf("routing", "scheduled paths need a permutation that is known beforehand, and %s traffic gives none; choose a pattern such as random-permutation, list the pairs in traffic: {permutation: FILE}, or choose another routing", v.setup.Traffic.Name)
	}
	sources, _ := v.network.Terminals()
	sinks = slices.Concat(sinks, slices.Repeat([]int{-1}, sources-len(sinks)))
	network, setup := *v.setup.Network, v.setup
	var err error
	if network.Routing, err = scheduler.Schedule(sinks); err != nil {
		return nil, nil, err
	}
	setup.Network, setup.Memo = &network, nil
	model, err := v.engine.Plan(setup)
	return &network, model, err
}
