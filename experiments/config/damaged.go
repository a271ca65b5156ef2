package config

import (
	"runtime"
	"slices"
	"sync"

	"dualnet/sim"
	"dualnet/topology"
	"dualnet/topology/fault"
)

// detours keeps the routes round the faults of the networks that were used last, and makes others again
// when they are needed. Each may take megabytes, and a study may have thousands. It is safe for concurrent use.
type detours struct {
	mu     sync.Mutex
	recent []detour // the latest is last
}

type detour struct {
	of     *builtNetwork
	routed func() *topology.Network
}

// recall returns a network with its routes, from a function that makes them unless they are kept.
func (d *detours) recall(network *builtNetwork, route func() *topology.Network) *topology.Network {
	const spare = 8
	d.mu.Lock()
	wanted := detour{network, sync.OnceValue(route)}
	if i := slices.IndexFunc(d.recent, func(kept detour) bool { return kept.of == network }); i >= 0 {
		wanted = d.recent[i]
		d.recent = slices.Delete(d.recent, i, i+1)
	}
	d.recent = append(slices.Delete(d.recent, 0, max(0, len(d.recent)-spare-runtime.GOMAXPROCS(0))), wanted)
	d.mu.Unlock()
	return wanted.routed()
}

// routed returns the network with its routes round any faults.
func (b *builtNetwork) routed() *topology.Network {
	if b.Faults == nil {
		return b.Network
	}
	return b.detours.recall(b, func() *topology.Network { return planned(fault.Inject(b.Network, b.Faults)) })
}

// damagedModel is the model of a network with faults. It plans each run afresh, and so keeps no routes.
type damagedModel struct {
	facts   sim.Facts
	network *builtNetwork
	setup   sim.Setup
	mu      sync.Mutex // since planning completes the engine's settings in place
	engine  sim.Spec
}

func (m *damagedModel) Facts() sim.Facts { return m.facts }

func (m *damagedModel) LoneLatency(routers, links, flits float64) float64 {
	return m.plan().LoneLatency(routers, links, flits)
}

func (m *damagedModel) Start(env sim.Env) sim.Engine { return m.plan().Start(env) }

func (m *damagedModel) plan() sim.Model {
	setup := m.setup
	setup.Network = m.network.routed()
	m.mu.Lock()
	defer m.mu.Unlock()
	return planned(m.engine.Plan(setup))
}

// planned returns the result of a step that has succeeded before.
func planned[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
