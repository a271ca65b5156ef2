// Package info gathers a network's size, cost, structure and faults for users to read.
package info

import (
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"
	"text/tabwriter"

	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/fault"
)

// Summary is what is known of a network without running it. What does not apply is zero or nil.
// A figure of analysis.Structure is in the field of its name if exact, and else in that for its bounds.
type Summary struct {
	Network      string   `json:"network"`
	Ports        *big.Int `json:"ports"`
	Sinks        int      `json:"sinks,omitempty"` // if they differ from the ports
	Stages       int      `json:"stages,omitempty"`
	Period       int      `json:"period,omitempty"`
	Switches     *big.Int `json:"switches"`
	Crosspoints  *big.Int `json:"crosspoints"`
	Channels     *big.Int `json:"channels"`
	Wavelengths  int      `json:"wavelengths"`
	Routing      string   `json:"routing,omitempty"`
	VCClasses    int      `json:"vc_classes,omitempty"`
	Degree       *int     `json:"degree,omitempty"`
	Diameter     *int     `json:"diameter,omitempty"`
	MeanDistance *float64 `json:"mean_distance,omitempty"`
	Bisection    *int     `json:"bisection,omitempty"`
	Connectivity *int     `json:"connectivity,omitempty"`

	DegreeBounds       *analysis.Bounds[int]     `json:"degree_bounds,omitempty"`
	DiameterBounds     *analysis.Bounds[int]     `json:"diameter_bounds,omitempty"`
	MeanDistanceBounds *analysis.Bounds[float64] `json:"mean_distance_bounds,omitempty"`
	BisectionBounds    *analysis.Bounds[int]     `json:"bisection_bounds,omitempty"`
	ConnectivityBounds *analysis.Bounds[int]     `json:"connectivity_bounds,omitempty"`

	*Damage
}

// Damage is a network's faults.
type Damage struct {
	FailedChannels []string `json:"failed_channels,omitempty"`
	FailedSwitches []string `json:"failed_switches,omitempty"`
	FromTick       int64    `json:"failed_from_tick,omitempty"`
	// UnreachablePairs is nil if the network is too large to count them.
	UnreachablePairs *big.Int `json:"unreachable_pairs"`
	Pairs            *big.Int `json:"pairs"`
}

// Of returns the summary of a network that the given words name.
func Of(name string, network *topology.Network) Summary {
	cost, size := network.Cost, network.Wiring.Size()
	s := Summary{
		Network: name, Ports: cost.Ports, Stages: cost.Stages, Period: max(1, network.Pace.Period),
		Switches: cost.Switches, Crosspoints: cost.Crosspoints, Channels: cost.Channels, Wavelengths: cost.Wavelengths,
	}
	if size.Vast {
		return s
	}
	traits := network.Routing.Traits()
	if s.Routing, s.VCClasses = traits.Name, traits.Classes; size.Sinks != size.Sources {
		s.Sinks = size.Sinks
	}
	if !size.Layered {
		structure := analysis.StructureOf(network)
		s.Degree, s.DegreeBounds = settle(structure.Degree)
		s.Diameter, s.DiameterBounds = settle(structure.Diameter)
		s.MeanDistance, s.MeanDistanceBounds = settle(structure.MeanDistance)
		if s.MeanDistance != nil { // or a formula may give 2.9999999999999996
			const steps = 1e12
			s.MeanDistance = new(math.Round(*s.MeanDistance*steps) / steps)
		}
		s.Bisection, s.BisectionBounds = settle(structure.Bisection)
		s.Connectivity, s.ConnectivityBounds = settle(structure.Connectivity)
	}
	if network.Faults != nil {
		s.Damage = &Damage{FromTick: network.Faults.From, UnreachablePairs: fault.UnreachablePairs(network)}
		s.Pairs = new(big.Int).Mul(big.NewInt(int64(size.Sources)), big.NewInt(int64(size.Sinks)))
		s.FailedChannels, s.FailedSwitches = fault.List(network)
	}
	return s
}

func settle[T int | float64](figure analysis.Bounds[T]) (*T, *analysis.Bounds[T]) {
	if figure.Exact() {
		return &figure.Low, nil
	}
	return nil, &figure
}

// WriteText prints the summary as a table of names and values.
func (s Summary) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(table, "%s\t%s\n", name, value)
		}
	}
	row("network", s.Network)
	row("ports", s.Ports.String())
	row("sinks", unlessZero(s.Sinks))
	row("stages", unlessZero(s.Stages))
	row("period", unlessZero(s.Period))
	row("switches", s.Switches.String())
	row("crosspoints", s.Crosspoints.String())
	row("channels", s.Channels.String())
	row("wavelengths", unlessZero(s.Wavelengths))
	row("routing", s.Routing)
	row("VC classes", unlessZero(s.VCClasses))
	row("degree", figure("%d", s.Degree, s.DegreeBounds))
	row("diameter", figure("%d", s.Diameter, s.DiameterBounds))
	row("mean distance", figure("%.6g", s.MeanDistance, s.MeanDistanceBounds))
	row("bisection", figure("%d", s.Bisection, s.BisectionBounds))
	row("connectivity", figure("%d", s.Connectivity, s.ConnectivityBounds))
	if s.Damage != nil {
		row("failed channels", abridge(s.FailedChannels))
		row("failed switches", abridge(s.FailedSwitches))
		row("failed from tick", unlessZero(int(s.FromTick)))
		unreachable := "not counted in so large a network; a run counts the packets that they lose"
		if s.UnreachablePairs != nil {
			unreachable = fmt.Sprintf("%s of %s", s.UnreachablePairs, s.Pairs)
		}
		row("unreachable pairs", unreachable)
	}
	return table.Flush()
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func figure[T int | float64](format string, exact *T, bounds *analysis.Bounds[T]) string {
	switch {
	case exact != nil:
		return fmt.Sprintf(format, *exact)
	case bounds != nil:
		return fmt.Sprintf(format+" to "+format+" (bounds)", bounds.Low, bounds.High)
	}
	return ""
}

func abridge(names []string) string {
	const most = 20
	if len(names) <= most {
		return strings.Join(names, ",")
	}
	return fmt.Sprintf("%s and %d more (--json lists all)", strings.Join(names[:most], ","), len(names)-most)
}
