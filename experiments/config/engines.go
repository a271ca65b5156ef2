package config

import (
	"slices"
	"strings"

	"dualnet/photonic/bufferless"
	"dualnet/sim"
	"dualnet/sim/buffered"
	"dualnet/sim/circuit"
	"dualnet/sim/deflection"
	"dualnet/sim/queued"
	"dualnet/topology/setting"
)

// engine is one way to move packets, with the flow settings that choose it.
type engine struct {
	title string
	when  string // completes "applies only with …"
	runs  func(sim.Flow) bool
	spec  func() sim.Spec
}

func engines() []engine {
	only := func(s sim.Switching) func(sim.Flow) bool { return func(f sim.Flow) bool { return f.Switching == s } }
	return []engine{
		{"Input-queued routers", "buffered switching and queues: fifo",
			func(f sim.Flow) bool { return f.Switching.Buffered() && f.Queues == sim.FIFO }, func() sim.Spec { return &buffered.Settings{} }},
		{"Output and virtual output queues", "queues: voq or output",
			func(f sim.Flow) bool { return f.Switching.Buffered() && f.Queues != sim.FIFO }, func() sim.Spec { return &queued.Settings{} }},
		{"Bufferless switching", "switching: bufferless", only(sim.Bufferless), func() sim.Spec { return &bufferless.Settings{} }},
		{"Circuit switching", "switching: circuit", only(sim.Circuit), func() sim.Spec { return &circuit.Settings{} }},
		{"Deflection", "switching: deflection", only(sim.Deflection), func() sim.Spec { return &deflection.Settings{} }},
	}
}

// engineFor returns fresh settings of the engine that a completed flow chooses.
func engineFor(flow sim.Flow) (sim.Spec, error) {
	all := engines()
	i := slices.IndexFunc(all, func(e engine) bool { return e.runs(flow) })
	if i < 0 {
		return nil, setting.Errorf("switching", "%s has no engine; choose another", flow.Switching)
	}
	return all[i].spec(), nil
}

// engineReason says which engines have a key, or returns "" if none has.
func engineReason(key string) string {
	var owners []string
	for _, e := range engines() {
		if _, ok := setting.Of(e.spec()).Find(key); ok {
			owners = append(owners, e.when)
		}
	}
	if owners == nil {
		return ""
	}
	return "applies only with " + strings.Join(owners, ", or ")
}

// completeFlow fills the flow's form, two of whose defaults depend on the rest of the setup.
func (p *planner) completeFlow(v *variant) error {
	if err := p.flow.fill(v.from.ofNetwork); err != nil {
		return err
	}
	flow := &p.flow.value
	if flow.Switching == "" {
		if flow.Switching = sim.Wormhole; v.network.Photonic {
			flow.Switching = sim.Bufferless
		}
	}
	if flow.Queues == "" && flow.Switching.Buffered() {
		spread, given := v.from.ofTraffic.find(trafficPrefix + "spread")
		compared := given && spread.swept && v.setup.Traffic.Spread != "" // so unicasts get the routers that trees and paths need
		if compared || p.queued.fill(v.from.ofNetwork) == nil && queued.Needed(&p.queued.value, v.setup.Traffic) {
			flow.Queues = sim.OutputQueues
		}
	}
	return p.flow.fields.Complete()
}

// merges reports whether an engine combines packets.
func merges(spec sim.Spec) bool {
	settings, ok := spec.(*queued.Settings)
	return ok && settings.Combining != nil && *settings.Combining
}
