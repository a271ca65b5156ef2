package config

import (
	"slices"

	"dualnet/experiments/study"
	"dualnet/sim"
	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/fault"
	"dualnet/topology/setting"
)

// builtNetwork is shared by the variants that have the same design.
type builtNetwork struct {
	*topology.Network // with its faults, but without the routes round them
	detours           *detours
	tables            *tables
	spec              string
	part              part
	memo              sim.Memo
	routers           []study.RouterRun // nil if its channels are too many to list
	nodeNames         []string          // as traffic.Ports has them
}

// wholeNetwork is shared by the designs that differ only in their faults.
type wholeNetwork struct {
	spec    topology.Spec // completed
	network *topology.Network
}

func (p *planner) network(design *catalog.Design, combo combination) (*builtNetwork, error) {
	if p.designFields[design.Kind.Name] == nil {
		p.designFields[design.Kind.Name] = design.Fields()
	}
	id := design.Kind.Name + combo.signature(p.designFields[design.Kind.Name])
	if built, ok := p.networks[id]; ok {
		return built, nil
	}
	if err := combo.apply(design.Fields()); err != nil {
		return nil, err
	}
	network, err := p.whole(design, combo)
	if err != nil {
		return nil, err
	}
	damaged, err := design.Faults.Apply(network)
	if err != nil {
		return nil, err
	}
	built := &builtNetwork{Network: network, detours: p.detours, tables: p.tables, spec: design.String(), part: newPart(design.Fields(), design.Ignores), routers: routerRuns(network.Wiring), nodeNames: nodeNames(network.Wiring)}
	built.part.values = slices.Insert(built.part.values, 0, resolved{key: "topology", texts: []string{design.Kind.Name}, kind: setting.Text})
	if damaged.Faults != nil {
		built.Network = new(*network)
		built.Faults = damaged.Faults
		p.detours.recall(built, func() *topology.Network { return damaged })
	}
	p.networks[id] = built
	return built, nil
}

// whole returns a design's network without its faults, and completes its settings.
func (p *planner) whole(design *catalog.Design, combo combination) (_ *topology.Network, err error) {
	id := design.Kind.Name + combo.signature(setting.Of(design.Spec))
	whole, known := p.wholes[id]
	if !known {
		if whole.network, err = design.BuildWhole(); err != nil {
			return nil, err
		}
		whole.spec = design.Spec
		p.wholes[id] = whole
	}
	design.Spec = whole.spec
	return whole.network, nil
}

// routerRuns lays out the router outputs, or returns nil if they are more than a result lists.
func routerRuns(wiring topology.Wiring) (runs []study.RouterRun) {
	size := wiring.Size()
	if size.Vast || size.Routers > sim.DetailLimit {
		return nil
	}
	channels := 0
	for router := range size.Routers {
		shape := wiring.Node(topology.Node(router))
		if channels += shape.Outputs; channels > sim.DetailLimit {
			return nil
		}
		if n := len(runs) - 1; n < 0 || runs[n].Stage != shape.Stage || runs[n].Outputs != shape.Outputs {
			runs = append(runs, study.RouterRun{Stage: shape.Stage, Outputs: shape.Outputs})
		}
		runs[len(runs)-1].Count++
	}
	return runs
}

// nodeNames returns them as traffic.Ports has them.
func nodeNames(wiring topology.Wiring) (names []string) {
	routers := fault.Names(wiring)
	if routers == nil {
		return nil
	}
	listed := make([]bool, len(routers))
	for port := range wiring.Size().Sources {
		router := wiring.Follow(topology.Link{From: topology.Source(port)}).Router
		names, listed[router] = append(names, routers[router]), true
	}
	for router, name := range routers {
		if !listed[router] {
			names = append(names, name)
		}
	}
	return names
}
