package verify

import (
	"context"
	"fmt"
	"math/big"
	"strings"
	"text/tabwriter"

	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/fault"
	"dualnet/topology/setting"
)

// Settings is the flow control that decides whether packets can deadlock.
type Settings struct {
	Switching string `key:"switching" choices:"store-and-forward|cut-through|wormhole|bufferless|circuit|deflection" derived:"bufferless on dual networks, wormhole on others" help:"How packets cross routers."`
	VCs       int    `key:"vcs" min:"1" max:"64" derived:"as many as the routing needs" help:"Virtual channels on each link."`
}

// Report is all that the verify command prints.
type Report struct {
	Network string `json:"network"`
	Proof
	// Unreachable counts the pairs that faults cut off. It is nil without faults, or if they cannot be counted.
	Unreachable *big.Int              `json:"unreachable_pairs,omitempty"`
	Deadlock    analysis.Dependencies `json:"deadlock"`
	Nodes       []string              `json:"nodes,omitempty"` // a custom network's names for the routers, if there is a cycle
	Sample      *Sample               `json:"sample,omitempty"`

	wiring topology.Wiring // for its routers' names
}

// Examine proves what it can of a network that has the given name, and looks for deadlock.
func Examine(ctx context.Context, name string, network *topology.Network, settings Settings) (*Report, error) {
	deadlock, err := settings.deadlock(ctx, network)
	if err != nil {
		return nil, err
	}
	report := &Report{Network: name, Proof: Prove(network), Deadlock: deadlock, wiring: network.Wiring}
	if deadlock.Cycle != nil {
		report.Nodes = fault.Names(network.Wiring)
	}
	if network.Faults != nil {
		report.Unreachable = fault.UnreachablePairs(network)
	}
	return report, ctx.Err()
}

func (s Settings) deadlock(ctx context.Context, network *topology.Network) (analysis.Dependencies, error) {
	if s.Switching == "" && network.Photonic {
		s.Switching = "bufferless"
	}
	instead, neverWaits := map[string]string{
		"bufferless": "is dropped", "circuit": "releases what it holds", "deflection": "takes another output",
	}[s.Switching]
	switch {
	case !neverWaits:
		return analysis.FindCycle(ctx, network, s.VCs), nil
	case s.VCs != 0:
		return analysis.Dependencies{}, setting.Errorf("vcs", "has no effect under %s switching; remove it, or write switching=wormhole", s.Switching)
	}
	return analysis.Dependencies{Verdict: analysis.DeadlockFree, Reason: fmt.Sprintf("under %s switching a blocked packet %s, and never waits", s.Switching, instead)}, nil
}

// String returns the report as text.
func (r *Report) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "network\t%s\nverdict\t%s\nreason\t%s\n", r.Network, r.Verdict, r.Reason)
	if len(r.Witness) > 0 {
		fmt.Fprintf(table, "witness\t%s\n", r.witnessText())
	}
	if r.Loads != nil {
		fmt.Fprintf(table, "worst channel load\t%s\n", r.loadsText())
	}
	if r.Survived != nil {
		fmt.Fprintf(table, "channel faults survived\t%d\n", *r.Survived)
	}
	if r.Unreachable != nil {
		fmt.Fprintf(table, "unreachable pairs\t%v\n", r.Unreachable)
	}
	fmt.Fprintf(table, "deadlock\t%s: %s\n", r.Deadlock.Verdict, r.Deadlock.Reason)
	for _, c := range r.Deadlock.Cycle {
		fmt.Fprintf(table, "\trouter %s → router %s (output %d, VC %d)\n", fault.RouterName(r.wiring, c.From), fault.RouterName(r.wiring, c.To), c.Output, c.VC)
	}
	if s := r.Sample; s != nil {
		fmt.Fprintf(table, "permutations passed whole\t%d of %d (%.9g)\n", s.Passed, s.Permutations, s.PassedShare)
		fmt.Fprintf(table, "flows delivered\t%d of %d (%.9g)\n", s.Delivered, s.Flows, s.DeliveredShare)
	}
	_ = table.Flush() // a strings.Builder never fails
	return text.String()
}

func (r *Report) witnessText() string {
	const mostShown = 32
	text := strings.Trim(fmt.Sprint(r.Witness[:min(len(r.Witness), mostShown)]), "[]")
	if len(r.Witness) > mostShown {
		text += fmt.Sprintf(" … (--witness saves all %d)", len(r.Witness))
	}
	return text
}

func (r *Report) loadsText() string {
	loads := make([]string, len(r.Loads))
	for i, load := range r.Loads {
		if loads[i] = load.Flows.String(); !load.Exact {
			loads[i] = "≤" + loads[i]
		}
	}
	return strings.Join(loads, ", ") + " (flows, stage by stage)"
}
