// Package analysis works out what can be known of a network without simulating it: its
// structure, the load on its channels and whether its routing can deadlock.
//
// Every search has a budget, counted in steps and not in time, so that it ends soon and gives
// the same answer on any machine.
package analysis

import (
	"dualnet/topology"
	"dualnet/topology/internal/graph"
)

// SourceBlind is implemented by routings that can say that they read Trip.Src at sources only.
// The paths to one sink can then be followed together.
type SourceBlind interface {
	IgnoresSource() bool
}

// IgnoresSource reports whether a routing is known never to read Trip.Src at a router.
func IgnoresSource(r topology.Routing) bool {
	if blind, ok := r.(SourceBlind); ok {
		return blind.IgnoresSource()
	}
	_, steers := r.(topology.Steering)
	return steers
}

// mostMappedLinks bounds the wiring that a walker copies.
const mostMappedLinks = 1 << 22

// walker follows every path that some routings permit to one sink.
type walker struct {
	wiring   topology.Wiring
	routings []topology.Routing
	blind    bool
	sources  int
	nodes    []mappedNode // sources, last first, and then routers
	links    []mappedLink
	channels int

	visits []visit
	steps  []step
	order  []int32 // visits, each after all that it leads to
	loops  bool    // some path never ends
	work   int     // steps since the walker was made

	latest    [fewStates][]int // by state mod fewStates, then router: forgotten plus the first such visit
	forgotten int              // 1 more than the visits before the last reset
	further   map[place]int32
	hops      []topology.Hop
}

type mappedNode struct{ firstLink, branches int32 }

func (n mappedNode) link(hop *topology.Hop) int32 {
	return n.firstLink + hop.Output*n.branches + hop.Branch
}

type mappedLink struct {
	from, to int32 // a node, and a router or topology.ToSink
	channel  int32 // shared by the branches of an output
	length   int32
}

// place is all that decides a packet's next step on the way to one sink.
type place struct {
	node  int32
	state uint32
}

type visit struct {
	place
	first, end int32 // of its steps
	done       bool
}

type step struct {
	link   int32
	next   int32 // a visit, or arrived
	state  uint32
	weight uint16
	class  int8
	// safe marks the steps that a waiting packet can count on: the escape steps, or all where there is none.
	safe bool
}

const (
	arrived   = -1
	fewStates = 4 // are kept for each router outside a map
)

// newWalker returns nil if the wiring is too large.
func newWalker(wiring topology.Wiring, routings ...topology.Routing) *walker {
	if !graph.Fits(wiring, mostMappedLinks) {
		return nil
	}
	size := wiring.Size()
	w := &walker{wiring: wiring, routings: routings, blind: true, sources: size.Sources, forgotten: 1, further: map[place]int32{}}
	for state := range w.latest {
		w.latest[state] = make([]int, size.Routers)
	}
	for _, r := range routings {
		w.blind = w.blind && IgnoresSource(r)
	}
	for node := topology.Node(-size.Sources); int(node) < size.Routers; node++ {
		shape := wiring.Node(node)
		w.nodes = append(w.nodes, mappedNode{int32(len(w.links)), int32(shape.Branches)})
		for output := range shape.Outputs {
			for branch := range shape.Branches {
				end := wiring.Follow(topology.Link{From: node, Output: output, Branch: branch})
				w.links = append(w.links, mappedLink{int32(node), int32(end.Router), int32(w.channels), int32(max(1, end.Length))})
			}
			w.channels++
		}
	}
	w.nodes = append(w.nodes, mappedNode{firstLink: int32(len(w.links))})
	return w
}

func (w *walker) node(n int32) mappedNode { return w.nodes[int(n)+w.sources] }

// link returns the name of the i-th link.
func (w *walker) link(i int32) topology.Link {
	from := w.links[i].from
	node := w.node(from)
	i -= node.firstLink
	return topology.Link{From: topology.Node(from), Output: int(i / node.branches), Branch: int(i % node.branches)}
}

// plans returns the number of plans that a source draws from.
func (w *walker) plans() (plans int) {
	for _, r := range w.routings {
		plans = max(plans, 1, r.Traits().Plans)
	}
	return plans
}

// reset forgets the paths followed so far.
func (w *walker) reset() {
	w.work, w.forgotten = w.work+len(w.steps), w.forgotten+len(w.visits)
	w.visits, w.steps, w.order = w.visits[:0], w.steps[:0], w.order[:0]
	if len(w.further) > 0 {
		clear(w.further)
	}
}

// start follows the paths of a packet from its source, and returns the visit to that.
// All trips between resets have one sink and, unless the walker is blind, one source.
func (w *walker) start(trip topology.Trip) int32 {
	return w.explore(int32(topology.Source(trip.Src)), trip)
}

// reach returns the visit to a router, and explores from there if it is the first.
func (w *walker) reach(router int32, trip topology.Trip) int32 {
	here, latest := place{router, trip.State}, &w.latest[trip.State%fewStates][router]
	if *latest < w.forgotten {
		*latest = w.forgotten + len(w.visits)
		return w.explore(router, trip)
	}
	v := int32(*latest - w.forgotten)
	if w.visits[v].state != trip.State {
		var known bool
		if v, known = w.further[here]; !known {
			w.further[here] = int32(len(w.visits))
			return w.explore(router, trip)
		}
	}
	w.loops = w.loops || !w.visits[v].done
	return v
}

func (w *walker) explore(node int32, trip topology.Trip) int32 {
	v, first := int32(len(w.visits)), int32(len(w.steps))
	for _, r := range w.routings {
		w.hops = r.Hops(topology.Node(node), trip, w.hops[:0])
		w.addSteps(w.node(node))
	}
	end := int32(len(w.steps))
	w.visits = append(w.visits, visit{})
	here := &w.visits[v]
	here.node, here.state, here.first, here.end = node, trip.State, first, end
	for s := first; s < end; s++ {
		if router := w.links[w.steps[s].link].to; router >= 0 {
			trip.State = w.steps[s].state
			next := w.reach(router, trip)
			w.steps[s].next = next
		}
	}
	w.visits[v].done = true
	w.order = append(w.order, v)
	return v
}

func (w *walker) addSteps(from mappedNode) {
	escapes := false
	for i := range w.hops {
		escapes = escapes || w.hops[i].Escape
	}
	for i := range w.hops {
		w.steps = append(w.steps, step{next: arrived})
		hop, s := &w.hops[i], &w.steps[len(w.steps)-1] // field by field is twice as quick as a copy
		s.link, s.state, s.weight, s.class, s.safe = from.link(hop), hop.State, hop.Weight, hop.Class, hop.Escape == escapes
	}
}

func (w *walker) stepsOf(v int32) []step { return w.steps[w.visits[v].first:w.visits[v].end] }

// sampleWork estimates the steps needed for a sink that so many evenly spaced sources send to.
// It follows only a few of them, and gives up once the answer is sure to pass most.
func (w *walker) sampleWork(sink, senders, most int) int {
	const mostSources, mostPlans = 16, 4
	sources, plans := min(senders, mostSources), w.plans()
	sampled := min(plans, mostPlans)
	if w.blind && senders <= most/plans {
		sources = senders // paths merge, so a few say little of the rest
	}
	w.work = -len(w.steps)
	w.reset()
	for i := range sources {
		for plan := range sampled {
			w.start(topology.Trip{Src: i * w.sources / sources, Dst: sink, State: uint32(plan * plans / sampled)})
		}
		if !w.blind {
			w.reset()
		}
	}
	w.reset()
	return int(min(float64(most)+1, float64(w.work)*float64(senders)/float64(sources)*float64(plans)/float64(sampled)))
}
