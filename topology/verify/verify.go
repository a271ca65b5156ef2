// Package verify decides whether a network passes every permutation. It says nonblocking or
// rearrangeable only from an argument or an exhaustive search, and blocking only with a witness.
package verify

import (
	"fmt"
	"math/big"
	"slices"

	"dualnet/topology"
	"dualnet/topology/dual"
	"dualnet/topology/flows"
	"dualnet/topology/multistage"
)

// Verdict says which permutations, whole or in part, a network passes at once.
type Verdict string

// The verdicts.
const (
	Nonblocking   Verdict = "nonblocking"   // all, and a new flow never has to move another
	Rearrangeable Verdict = "rearrangeable" // all, if the paths are chosen together
	Blocking      Verdict = "blocking"      // not all, however the permitted paths are chosen
	Unknown       Verdict = "unknown"       // no argument applies, and the search reached its bound
)

// Finding is a verdict with its grounds.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Witness is flows of which one is lost. It is empty unless the verdict is Blocking, and also
	// if it would be longer than MaxWitness or its ports' numbers would overflow.
	Witness []flows.Flow `json:"witness"`
}

// MaxWitness is the most flows in a witness.
const MaxWitness = 1 << 16

// maxSteps bounds each search. It counts work and not time, so that verdicts are repeatable.
const maxSteps = 30_000_000

// Proof is what can be shown about a network without sending anything through it.
type Proof struct {
	Finding
	// Loads has an entry for each stage. Networks without stages have none.
	Loads []Load `json:"stage_loads,omitempty"`
	// Survived is how many internal channels of the whole network can fail, wherever they are,
	// and leave each pair a path. It is nil for a direct network.
	Survived *int `json:"faults_survived,omitempty"`
}

// Load is the most flows that a permutation offers to one output channel of a stage.
type Load struct {
	Stage int      `json:"stage"` // from 1
	Flows *big.Int `json:"flows"`
	Exact bool     `json:"exact"` // otherwise Flows is an upper bound
}

// Prove examines a network as it is once all its faults have happened.
func Prove(network *topology.Network) Proof {
	switch w := network.Wiring.(type) {
	case *dual.Layout:
		return proveDual(network, w)
	case *multistage.Columns:
		return proveColumns(network, w)
	case *multistage.FatTree:
		return proveFatTree(network, w)
	case multistage.Bus:
		return Proof{searchCircuits(network), []Load{{1, network.Cost.Ports, true}}, new(0)}
	case *multistage.Recirculating:
		return Proof{Finding: searchCircuits(network), Survived: new(0)}
	}
	if network.Topology == "complete" && network.Faults == nil && network.Routing.Traits().Name == "minimal" {
		return Proof{Finding: found(Nonblocking, "each pair of ports has a channel of its own")}
	}
	return Proof{Finding: searchCircuits(network)}
}

func found(verdict Verdict, format string, args ...any) Finding {
	return Finding{verdict, fmt.Sprintf(format, args...), []flows.Flow{}}
}

func blocked(witness []flows.Flow, format string, args ...any) Finding {
	return Finding{Blocking, fmt.Sprintf(format, args...), witness}
}

func cutOff(f flows.Flow) Finding {
	return blocked([]flows.Flow{f}, "the faults leave no path from source %d to sink %d", f.Src, f.Dst)
}

func undecided() Finding {
	return found(Unknown, "no argument applies, and a search bounded by %d ports and %d million steps found neither a witness nor a proof; "+
		"try a smaller network of the same kind, or sample permutations with --permutations", maxListed, maxSteps/1_000_000)
}

// budget is the steps that a search has left.
type budget int

// spend reports whether the search may go on.
func (b *budget) spend(steps int) bool {
	*b -= budget(steps)
	return !b.spent()
}

func (b *budget) spent() bool { return *b < 0 }

// shrink leaves out the items that fails does not need, until it needs them all.
func shrink[T any](items []T, fails func([]T) bool) []T {
	const mostShrunk = 256 // a longer list is kept, since the work is quadratic
	for i := len(items) - 1; i >= 0 && len(items) <= mostShrunk; i-- {
		if fewer := slices.Concat(items[:i], items[i+1:]); fails(fewer) {
			items, i = fewer, len(fewer)
		}
	}
	return items
}
