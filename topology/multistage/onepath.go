package multistage

import (
	"cmp"

	"dualnet/topology"
	"dualnet/topology/setting"
)

const destinationTag = "destination-tag"

// OnePath holds the routing setting of the networks that have one path for each pair.
type OnePath struct {
	Routing string `key:"routing" default:"destination-tag" choices:"destination-tag" help:"Each switch reads its output from the sink's address."`
}

// Square holds the size of a network of k×k switches.
type Square struct {
	Ports int `key:"ports" required:"true" min:"2" max:"4294967296" help:"Number of ports, a power of the radix."`
	Radix int `key:"radix" default:"2" min:"2" max:"65536" help:"Inputs, and outputs, of a switch; in a fat tree, its links in each direction."`
}

// complete completes the spec that s is part of, and returns the number of digits in an address.
func (s *Square) complete(spec topology.Spec) (int, error) {
	if err := setting.Complete(spec); err != nil {
		return 0, err
	}
	return digitsOf(s.Ports, s.Radix, "radix")
}

type squareSpec struct {
	Square
	OnePath
	name string
	lay  func(k, n int) *Columns
}

func (s *squareSpec) Build() (*topology.Network, error) {
	n, err := s.complete(s)
	if err != nil {
		return nil, err
	}
	return tagRouted(s.name, s.lay(s.Radix, n)), nil
}

type oblongSpec struct {
	Ports  int `key:"ports" min:"2" max:"4294967296" derived:"a^stages" help:"Number of sources, a power of a. There are b^stages sinks."`
	Radix  int `key:"radix" default:"2" min:"2" max:"65536" help:"Inputs, and outputs, of a switch, unless a or b says otherwise."`
	A      int `key:"a" min:"2" max:"65536" derived:"radix" help:"Inputs of a switch."`
	B      int `key:"b" min:"2" max:"65536" derived:"radix" help:"Outputs of a switch."`
	Stages int `key:"stages" min:"1" max:"32" derived:"as many as ports needs" help:"Number of stages."`
	OnePath
	name string
	lay  func(a, b, n int) *Columns
}

func (s *oblongSpec) Build() (*topology.Network, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	s.A, s.B = cmp.Or(s.A, s.Radix), cmp.Or(s.B, s.Radix)
	if s.Stages == 0 {
		if s.Ports == 0 {
			return nil, setting.Errorf("ports", "is missing; add it, or stages")
		}
		var err error
		if s.Stages, err = digitsOf(s.Ports, s.A, "a"); err != nil {
			return nil, err
		}
	}
	if _, fits := powerUpTo(max(s.A, s.B), s.Stages, MaxPorts); !fits {
		return nil, setting.Errorf("stages", "%d stages of %d×%d switches have more than %d ports; use fewer or smaller ones", s.Stages, s.A, s.B, MaxPorts)
	}
	sources := power(s.A, s.Stages)
	if s.Ports = cmp.Or(s.Ports, sources); s.Ports != sources {
		return nil, setting.Errorf("ports", "%d stages with a = %d have %d ports, not %d; write that, or leave out ports or stages", s.Stages, s.A, sources, s.Ports)
	}
	return tagRouted(s.name, s.lay(s.A, s.B, s.Stages)), nil
}

// Ignores implements setting.Conditional.
func (s *oblongSpec) Ignores(key string) string {
	if key == "radix" && s.A != s.Radix && s.B != s.Radix {
		return "has no effect when a and b are both given"
	}
	return ""
}

func tagRouted(name string, w *Columns) *topology.Network {
	return &topology.Network{Topology: name, Wiring: w, Routing: topology.Steered{Name: destinationTag, Steering: tags{w}, DeadlockFree: true}, Cost: w.cost()}
}

// tags steers by one digit of the sink in each column.
type tags struct{ *Columns }

func (t tags) Output(router, dst int) int { return t.columns[t.stageOf(router)].tag.of(dst) }

// highestFirst returns n columns of a×b switches that set the sink's digits from the highest down.
// exit gives the wiring after each but the last.
func highestFirst(a, b, n int, exit func(stage int) crossing) []column {
	columns := make([]column, n)
	for i := range columns {
		columns[i] = column{switches: power(a, n-1-i) * power(b, i), inputs: a, outputs: b, tag: newDigit(power(b, n-1-i), b)}
		if i < n-1 {
			columns[i].exit = exit(i)
		}
	}
	return columns
}

func delta(a, b, n int) *Columns {
	return newColumns(crossing{}, highestFirst(a, b, n, func(i int) crossing { return shuffle(power(a, n-1-i)*power(b, i+1), a) }))
}

func omega(k, n int) *Columns {
	return newColumns(shuffle(power(k, n), k), delta(k, k, n).columns)
}

func banyan(a, b, n int) *Columns {
	return newColumns(crossing{}, highestFirst(a, b, n, func(i int) crossing { return crossing{a, power(a, n-2-i), b} }))
}

func butterfly(k, n int) *Columns { return banyan(k, k, n) }

func baseline(k, n int) *Columns {
	return newColumns(crossing{}, highestFirst(k, k, n, func(i int) crossing { return unshuffle(power(k, n-i), k) }))
}

// cube joins, in stage i, the lines whose addresses differ only in digit i.
func cube(k, n int) *Columns {
	columns := make([]column, n)
	for i := range columns {
		columns[i] = column{switches: power(k, n-1), inputs: k, outputs: k, tag: newDigit(power(k, i), k), exit: crossing{k, power(k, i), k}}
	}
	columns[n-1].exit = unshuffle(power(k, n), k)
	return newColumns(crossing{}, columns)
}
