package dual

import (
	"fmt"
	"math"

	"dualnet/topology"
	"dualnet/topology/setting"
)

// BaseKind names the wiring of one stage.
type BaseKind string

// The wirings of a stage.
const (
	Digraph BaseKind = "digraph"
	Graph   BaseKind = "graph"
	Packed  BaseKind = "packed"
	// Single is the lone p×p switch that the expanded topology grows from.
	Single BaseKind = "single"
)

// DelayLines says which switches have delay lines, and how long they are.
type DelayLines string

// The arrangements of delay lines.
const (
	OneTick    DelayLines = "one-tick"
	FirstStage DelayLines = "first-stage"
	Stretched  DelayLines = "stretched"
	// NoLines is for the topologies with ordinary switches.
	NoLines DelayLines = "none"
)

// Element is a kind of router.
type Element string

// The kinds of router.
const (
	Switch      Element = "switch"
	Bus         Element = "bus"
	Multiplexer Element = "multiplexer"
)

// Control is how a packet tells each demultiplexer its output.
type Control string

// The codings of a route.
const (
	OneOfP Control = "one-of-p"
	Binary Control = "binary"
	Header Control = "header"
)

// Common is the settings that all three topologies have.
type Common struct {
	P            int     `key:"p" required:"true" min:"2" max:"1024" help:"Inputs and outputs of a switch, as in p=4."`
	Ports        int     `key:"ports" min:"2" derived:"what the other settings give" help:"Number of ports. It may stand for stages in a dual network, and for extend in the others."`
	Extend       int     `key:"extend" default:"0" min:"0" max:"64" help:"Times that invariant extension is applied. Each gives p times the ports, from p² copies."`
	PortsPerNode int     `key:"ports_per_node" default:"1" min:"1" max:"1024" help:"Ports that a node owns. It sends one part of each packet from each."`
	Control      Control `key:"control" default:"one-of-p" choices:"one-of-p|binary|header" help:"How a bufferless packet carries its route: p or ⌈log2 p⌉ frequencies for each demultiplexer, or leading flits."`
}

// StageWiring is the settings that choose the wiring of a stage.
type StageWiring struct {
	Base  BaseKind `key:"base" default:"digraph" choices:"digraph|graph|packed" help:"Wiring of a stage: one path a pair (digraph), or sigma paths (graph, the paper's; packed, which has more ports)."`
	Sigma int      `key:"sigma" default:"2" min:"1" max:"1024" help:"Paths between two ports of a stage, at most p. The network survives sigma−1 channel faults."`
}

// Ignores implements setting.Conditional.
func (w *StageWiring) Ignores(key string) string {
	if key == "sigma" && w.Base == Digraph {
		return "applies only to base: graph and base: packed"
	}
	return ""
}

// Settings describes a dual network.
type Settings struct {
	Common
	Stages int `key:"stages" min:"1" max:"64" derived:"from ports, else 1" help:"Stages of switches: 2 gives K2, 4 gives K4."`
	StageWiring
	DelayLines DelayLines `key:"delay_lines" default:"one-tick" choices:"one-tick|first-stage|stretched" help:"Delay lines of all-optical switches: one tick in every stage, in the first stage only, or p^(r−1) ticks in stage r."`
	Period     int        `key:"period" min:"1" max:"1000000000000" derived:"p, or p^max(1, stages−1) with stretched lines" help:"Ticks in a period. A port sends one flit a period in each lane."`
	Element    Element    `key:"element" default:"switch" choices:"switch|bus" help:"A full dual switch, or the cheaper multiplexer-demultiplexer pair, whose inputs share one channel."`
	Parallel   *bool      `key:"parallel" default:"true" help:"Internal parallelization. False gives the blocking C2, C4 and C8, and needs an even number of stages."`
	Lanes      int        `key:"lanes" default:"1" min:"1" max:"1000000" help:"Parallel planes that share each packet's flits; at most the period."`
}

// maxPeriod is the limit in the tag of Settings.Period.
const maxPeriod = 1e12

// Build implements topology.Spec.
func (s *Settings) Build() (*topology.Network, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	base, err := NewBase(s.Base, s.P, s.Sigma)
	if err != nil {
		return nil, err
	}
	if s.Stages == 0 {
		if s.Stages, err = s.stepsToPorts(power(s.P, s.Extend), base.Ports, 1); err != nil {
			return nil, err
		}
	}
	if !*s.Parallel && s.Stages%2 != 0 {
		return nil, setting.Errorf("parallel", "false needs an even number of stages, not %d; write stages=%d", s.Stages, s.Stages+1)
	}
	if err := s.completePeriod(); err != nil {
		return nil, err
	}
	return s.network(nameDual, base)
}

func (s *Settings) stretchedPeriod() int { return power(s.P, max(1, s.Stages-1)) }

// LinesSetPeriod reports whether the completed period is that of stretched lines, and longer than the usual one.
func (s *Settings) LinesSetPeriod() bool {
	return s.DelayLines == Stretched && s.Period == s.stretchedPeriod() && s.Period > s.P
}

func (s *Settings) completePeriod() error {
	if s.Period == 0 {
		s.Period = s.P
		if s.DelayLines == Stretched {
			s.Period = s.stretchedPeriod()
		}
	}
	if s.Period > maxPeriod {
		return setting.Errorf("delay_lines", "stretched needs a period of %d^%d ticks, and the most is 10^12; use fewer stages", s.P, s.Stages-1)
	}
	if s.Lanes > s.Period {
		return setting.Errorf("lanes", "%d is more than the period; write a value from 1 to %d", s.Lanes, s.Period)
	}
	return nil
}

// QuasiComplete describes K1 with ordinary switches.
type QuasiComplete struct {
	Common
	StageWiring
}

// Build implements topology.Spec.
func (q *QuasiComplete) Build() (*topology.Network, error) {
	if err := setting.Complete(q); err != nil {
		return nil, err
	}
	return q.ordinary(nameQuasiComplete, q.StageWiring)
}

// Expanded describes the invariant extension of an ordinary switch.
type Expanded struct{ Common }

// Build implements topology.Spec.
func (e *Expanded) Build() (*topology.Network, error) {
	if err := setting.Complete(e); err != nil {
		return nil, err
	}
	return e.ordinary(nameExpanded, StageWiring{Base: Single, Sigma: 1})
}

// ordinary builds one stage of switches without delay lines.
func (c *Common) ordinary(name string, wiring StageWiring) (*topology.Network, error) {
	base, err := NewBase(wiring.Base, c.P, wiring.Sigma)
	if err != nil {
		return nil, err
	}
	if c.Extend == 0 {
		if c.Extend, err = c.stepsToPorts(base.Ports, c.P, 0); err != nil {
			return nil, err
		}
	}
	s := Settings{
		Common: *c, Stages: 1, StageWiring: wiring, DelayLines: NoLines, Period: 1, Element: Switch, Parallel: new(true), Lanes: 1,
	}
	return s.network(name, base)
}

// stepsToPorts returns the n ≥ least for which unit·factor^n is the ports asked for, or least if none are.
func (c *Common) stepsToPorts(unit, factor, least int) (int, error) {
	size := func(n int) int { return product(unit, power(factor, n)) }
	n := least
	for size(n) < c.Ports {
		n++
	}
	if c.Ports == 0 || size(n) == c.Ports {
		return n, nil
	}
	nearest := fmt.Sprint(size(n))
	if n > least {
		nearest = fmt.Sprintf("%d or %s", size(n-1), nearest)
	}
	return 0, setting.Errorf("ports", "%d is not a size that p=%d gives; write %s, or change p", c.Ports, c.P, nearest)
}

func (s *Settings) network(name string, base *Base) (*topology.Network, error) {
	layout := newLayout(*s, base)
	cost := layout.cost()
	if s.Ports != 0 && s.Ports != layout.Ports {
		return nil, setting.Errorf("ports", "the other settings give %v ports, not %d; write that, or remove it", cost.Ports, s.Ports)
	}
	if s.PortsPerNode > layout.Ports {
		return nil, setting.Errorf("ports_per_node", "%d is more than the network has; write a value from 1 to %d", s.PortsPerNode, layout.Ports)
	}
	return &topology.Network{
		Topology: name, Wiring: layout, Routing: static{layout}, Cost: cost, Photonic: true,
		Pace: topology.Pace{Period: s.Period, Lanes: s.Lanes, PortsPerNode: s.PortsPerNode},
	}, nil
}

// product multiplies positive numbers, and stops at math.MaxInt.
func product(a, b int) int {
	if a > math.MaxInt/b {
		return math.MaxInt
	}
	return a * b
}

// power returns base^exponent, and stops at math.MaxInt.
func power(base, exponent int) int {
	result := 1
	for range exponent {
		result = product(result, base)
	}
	return result
}
