// Package nested builds networks whose nodes are networks themselves, such as a hypercube of
// meshes of buses.
package nested

import (
	"math/big"
	"slices"
	"strings"

	"dualnet/topology"
	"dualnet/topology/setting"
)

// Parser builds one level from a topology's name and KEY=VALUE words.
type Parser func(words []string) (*topology.Network, error)

// Kind returns the nested topology, whose levels are those that parse knows.
func Kind(parse Parser) topology.Kind {
	return topology.Kind{
		Name: "nested", Summary: "A network each of whose ports leads to a whole network of the next level.",
		New: func() topology.Spec { return &Settings{parse: parse} },
	}
}

// Settings describes a nested network.
type Settings struct {
	Levels []string `key:"levels" required:"true" help:"The networks, outermost first, each as TOPOLOGY/SIZE with an optional /ROUTING or /KEY=VALUE, as in hypercube/8, mesh/4x4/west-first, bus/4."`

	parse Parser
}

// Build implements topology.Spec.
func (s *Settings) Build() (*topology.Network, error) {
	const mostLevels = 8
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	if len(s.Levels) < 2 || len(s.Levels) > mostLevels {
		return nil, setting.Errorf("levels", "lists %d; write 2 to %d, as in hypercube/8,mesh/4x4", len(s.Levels), mostLevels)
	}
	var whole *topology.Network
	for i, text := range s.Levels {
		level, err := s.parse(words(text))
		if err == nil {
			if whole, err = Nest(whole, level); i > 0 {
				text += " inside " + strings.Join(s.Levels[:i], ",")
			}
		}
		if err != nil {
			return nil, setting.Errorf("levels", "%s: %v", text, err)
		}
	}
	return whole, nil
}

// words spells out a level such as mesh/4x4/west-first. Spaces may take the place of the slashes.
func words(level string) []string {
	parts := strings.Fields(level)
	if len(parts) == 1 {
		parts = strings.Split(level, "/")
	}
	for i := 1; i < len(parts); i++ {
		switch part := parts[i]; {
		case part == "" || strings.Contains(part, "="):
		case part[0] < '0' || part[0] > '9':
			parts[i] = "routing=" + part
		case strings.ContainsAny(part, "xX×") || slices.Contains([]string{"mesh", "torus"}, setting.Normalize(parts[0])):
			parts[i] = "dims=" + part
		default:
			parts[i] = "ports=" + part
		}
	}
	return parts
}

// Nest puts a copy of inner at each port of outer. With no outer network it returns inner.
func Nest(outer, inner *topology.Network) (*topology.Network, error) {
	size := inner.Wiring.Size()
	_, scheduled := inner.Routing.(topology.Scheduler)
	switch {
	case size.Sources != size.Sinks:
		return nil, setting.Errorf("", "a level needs as many sinks as sources, not %d and %d", size.Sinks, size.Sources)
	case scheduled || inner.Faults != nil:
		return nil, setting.Errorf("", "a level can have neither a schedule nor faults of its own; remove that")
	case outer == nil:
		return inner, nil
	}
	around := outer.Wiring.Size()
	if size.Vast || around.Vast || max(size.Sources, size.Routers) > (1<<30-around.Routers)/around.Sources {
		return nil, setting.Errorf("", "this gives more than 2^30 ports or routers; make a level smaller")
	}
	w := newWiring(outer.Wiring, inner)
	r, err := newRouting(w, outer.Routing, inner.Routing)
	if err != nil {
		return nil, err
	}
	sum := func(outside, inside *big.Int, gateway int) *big.Int {
		total := new(big.Int).Add(inside, big.NewInt(int64(gateway)))
		return total.Add(outside, total.Mul(total, outer.Cost.Ports))
	}
	return &topology.Network{Topology: "nested", Wiring: w, Routing: r, Cost: topology.Cost{
		Ports:       sum(new(big.Int), inner.Cost.Ports, 0),
		Switches:    sum(outer.Cost.Switches, inner.Cost.Switches, 0),
		Crosspoints: sum(outer.Cost.Crosspoints, inner.Cost.Crosspoints, w.gatewayCrosspoints()),
		Channels:    sum(outer.Cost.Channels, inner.Cost.Channels, 2),
		Wavelengths: 1,
	}}, nil
}
