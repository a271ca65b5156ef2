package topology

import (
	"slices"

	"dualnet/topology/setting"
)

// Routing lists the steps that a packet may take. It draws nothing and remembers nothing: the
// engine chooses among the steps, so the same routing serves simulation and proof.
// Its methods are safe for concurrent use and do not allocate.
type Routing interface {
	Traits() Traits
	// Hops appends the permitted steps from a source or router. None means that faults have
	// cut the packet off from its sink. It lists no step that leads only to such a dead end.
	Hops(at Node, trip Trip, hops []Hop) []Hop
}

// Trip is all that a routing may know of a packet.
type Trip struct {
	Src, Dst int
	// State is the State of the last hop taken. At the source it is the packet's plan, which
	// the engine draws evenly from 0 to Traits.Plans−1.
	State uint32
}

// Hop is one permitted step.
type Hop struct {
	Output, Branch int32
	State          uint32 // the trip's State after the step
	Class          int8   // the class of virtual channels to use, or AnyClass
	// Escape marks a step to take only when no other has a free virtual channel. The escape
	// steps alone are then what keeps the routing free of deadlock (Duato's condition).
	Escape bool
	// Weight is the number of links to the sink by this step. Only Weighted selection reads it.
	Weight uint16
}

// From returns the link that the hop takes from a node.
func (h Hop) From(at Node) Link { return Link{From: at, Output: int(h.Output), Branch: int(h.Branch)} }

// AppendHop appends a step on branch 0. It is quicker than to append a whole Hop, whose copy stalls
// the processor if its parts have only just been written.
func AppendHop(hops []Hop, output int, class int8, state uint32) []Hop {
	hops = append(hops, Hop{})
	hop := &hops[len(hops)-1]
	hop.Output, hop.Class, hop.State = int32(output), class, state
	return hops
}

// AnyClass lets a hop use every virtual channel but the spare ones.
const AnyClass = -1

// Traits is what an engine must know of a routing.
type Traits struct {
	Name string
	// Classes is the number of classes, at least 1. With V virtual channels, class c has those
	// from c·V/Classes to (c+1)·V/Classes − 1.
	Classes int
	// Spare is the number of those that only packets diverted round faults use.
	// They come first, so an engine that adds as many virtual channels leaves the usual routing all that it had.
	Spare int
	// Plans is the number of choices that a source draws from, such as Valiant's middle nodes.
	// Zero stands for 1.
	Plans     int
	Selection Selection
	// ByClass has Weighted hops that all take one link count only the flits of their own classes.
	ByClass bool
	// Strays is true if an escape step may leave the shortest paths, and is then worth putting off.
	Strays bool
	// DeadlockFree is a claim that the conformance tests check. Engines watch the others for deadlock.
	DeadlockFree bool
}

// Selection is how an engine chooses among several permitted hops.
type Selection int8

// The ways to choose.
const (
	Single   Selection = iota // there is never more than one hop
	Random                    // evenly, once at each router
	Adaptive                  // the most free credits (without buffers: any free output), ties at random
	Weighted                  // the least (queued flits + 1) × Weight, once at each router; ties go to the first hop's State, and at random within that
)

// Steering is implemented by routings that need only the router and the sink to name the one
// output, on branch 0 and any virtual channel. Engines use it as a short cut.
type Steering interface {
	Output(router, dst int) int
}

// Fanning is implemented by routings whose steps from a router are often a Fan. Engines use it as
// a short cut. Their Selection is not Weighted.
type Fanning interface {
	// Fan returns a Count of 0 where Hops must be asked. Engines draw differently then, so
	// the answer must not depend on earlier calls.
	Fan(router, dst int) Fan
}

// Fan is steps by a range of outputs, each on branch 0 and any virtual channel, with no State and no Escape.
type Fan struct {
	First, Count int
	Gaps         uint64 // bit i leaves out output First+i; at least one output is left
}

// Has reports whether the i-th output of the range is permitted.
func (f Fan) Has(i int) bool { return f.Gaps>>uint(i)&1 == 0 }

// Escaping is implemented by Adaptive routings that have escape steps, which are seldom needed.
// They have none at a source. At a sink's router the only step is to the sink, on any virtual channel.
type Escaping interface {
	// UsualHops appends those of the Hops that come before the escapes; none if there is no escape.
	UsualHops(at Node, trip Trip, hops []Hop) []Hop
}

// WithoutEscapes returns a routing as an empty network follows it, and as routers without buffers do, which
// cannot deadlock. It has none of the routing's short cuts.
func WithoutEscapes(routing Routing) Routing {
	if routing.Traits().Selection != Adaptive {
		return routing
	}
	escaping, _ := routing.(Escaping)
	return &usualOnly{routing, escaping}
}

type usualOnly struct {
	Routing
	escaping Escaping // or nil
}

func (u *usualOnly) Hops(at Node, trip Trip, hops []Hop) []Hop {
	first := len(hops)
	if u.escaping != nil {
		if hops = u.escaping.UsualHops(at, trip, hops); len(hops) > first {
			return hops
		}
	}
	hops = u.Routing.Hops(at, trip, hops)
	for i := first; i < len(hops); i++ {
		if hops[i].Escape {
			return hops[:first+len(withoutEscapes(hops[first:]))]
		}
	}
	return hops
}

func withoutEscapes(hops []Hop) []Hop {
	if slices.ContainsFunc(hops, func(h Hop) bool { return !h.Escape }) {
		return slices.DeleteFunc(hops, func(h Hop) bool { return h.Escape })
	}
	return hops
}

// Loosening is implemented by routings that can permit more where a blocked packet never holds a channel behind it.
type Loosening interface {
	// ForWholePackets may return the routing itself, whose type must then be comparable.
	ForWholePackets() Routing
}

// Loosens reports whether a routing has another form for whole packets.
func Loosens(routing Routing) bool {
	loosening, ok := routing.(Loosening)
	return ok && loosening.ForWholePackets() != routing
}

// Loosened returns a routing's form for whole packets, which may be itself.
func Loosened(routing Routing) Routing {
	if loosening, ok := routing.(Loosening); ok {
		return loosening.ForWholePackets()
	}
	return routing
}

// Tabulated is implemented by routings that look their steps up in large tables.
type Tabulated interface {
	// Touch reads what Hops will for many packets, so that their cache misses overlap. It returns
	// a sum of what it has read, which only keeps the compiler from dropping the reads.
	Touch(stops []Stop) int
}

// Forgetful is implemented, by a comparable type, by routings that fill large tables as they are asked.
type Forgetful interface {
	// Forget frees the tables. The routing may be in use meanwhile, and its answers stay the same.
	Forget()
}

// ForgetfulOf returns a routing, or else its short cut, as a Forgetful.
func ForgetfulOf(routing Routing) (forgetful Forgetful, ok bool) {
	if forgetful, ok = routing.(Forgetful); !ok {
		forgetful, ok = SteeringOf(routing).(Forgetful)
	}
	return forgetful, ok
}

// Stop is a packet at a router, with its trip's Dst and State.
type Stop struct {
	Router, Dst int32
	State       uint32
	Blocked     bool // it is likely to need its escape steps
}

// Steered makes a Routing of a Steering.
type Steered struct {
	Name string
	Steering
	DeadlockFree bool // as in Traits
}

// SteeringOf returns a routing's short cut, or nil if it has none. That of a Steered comes unwrapped, which saves a call at each hop.
func SteeringOf(routing Routing) Steering {
	if steered, ok := routing.(Steered); ok {
		return steered.Steering
	}
	steering, _ := routing.(Steering)
	return steering
}

// Traits implements Routing.
func (s Steered) Traits() Traits {
	return Traits{Name: s.Name, Classes: 1, DeadlockFree: s.DeadlockFree}
}

// Hops implements Routing.
func (s Steered) Hops(at Node, trip Trip, hops []Hop) []Hop {
	output := 0
	if !at.IsSource() {
		output = s.Output(int(at), trip.Dst)
	}
	return AppendHop(hops, output, AnyClass, 0)
}

// Scheduler is implemented by routings that must know the permutation beforehand.
type Scheduler interface {
	// Schedule returns conflict-free paths on which source s sends to sinks[s], or nowhere if that is −1.
	Schedule(sinks []int) (Routing, error)
}

// CheckSchedule returns a *setting.Error if a schedule for so many sources would take too much memory.
func CheckSchedule(sources int) error {
	const most = 1 << 24
	if sources > most {
		return setting.Errorf("routing", "scheduled serves at most %d ports; use adaptive or random", most)
	}
	return nil
}
