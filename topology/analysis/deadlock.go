package analysis

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"dualnet/topology"
	"dualnet/topology/random"
)

// Verdict is what the channel dependency graph says of a routing.
type Verdict string

// The verdicts.
const (
	DeadlockFree Verdict = "deadlock-free"
	Cyclic       Verdict = "cycle"
	Unknown      Verdict = "unknown"
)

// Dependencies is the outcome of a search for a cycle of channels.
type Dependencies struct {
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Cycle lists channels such that a packet which holds one may wait for the next, and from
	// the last for the first.
	Cycle []Channel `json:"cycle,omitempty"`
}

// Channel is a virtual channel between two routers.
type Channel struct {
	From   int `json:"from"`
	To     int `json:"to"`
	Output int `json:"output"`
	Branch int `json:"branch"`
	VC     int `json:"vc"` // the first of its class
}

// Ordered is implemented by routings whose packets take channels in an order that an argument shows, at any size.
type Ordered interface{ Order() string }

// fewSinks is as many as have their graph built even if there is an argument, which that then checks.
const fewSinks = 256

// The budget of FindCycle.
const (
	mostDependencySteps = 400_000_000
	sampledSteps        = 20_000_000 // where the whole graph would take more
	mostSampledSinks    = 16         // likewise
	mostDependencyWords = 16_000_000
)

// FindCycle builds the channel dependency graph of a network's routing with so many virtual
// channels, and looks for a cycle (Dally and Seitz, 1987). Zero stands for as many as the
// routing has classes; with fewer, classes share them. Where a routing has escape steps, the
// graph is that of the escape channels, with their dependencies through other channels (Duato,
// 1995). If faults happen in mid-run, it holds the paths before, across and after them.
// On a small network it also checks the routing that is in force where packets fit a buffer.
func FindCycle(ctx context.Context, network *topology.Network, vcs int) Dependencies {
	size := network.Wiring.Size()
	if size.Layered {
		return Dependencies{Verdict: DeadlockFree, Reason: "every link leads to a later stage"}
	}
	if ordered, ok := network.Routing.(Ordered); ok && network.Faults == nil && size.Sinks > fewSinks {
		return Dependencies{Verdict: DeadlockFree, Reason: ordered.Order()}
	}
	routings := []topology.Routing{network.FinalRouting()}
	if network.Faults != nil && network.Faults.From > 0 {
		routings = append(routings, network.Routing)
	}
	found := searchGraph(ctx, network.Wiring, routings, vcs, false)
	if found.Verdict != DeadlockFree || size.Sinks > fewSinks || !topology.Loosens(network.Routing) {
		return found
	}
	for i := range routings {
		routings[i] = topology.Loosened(routings[i])
	}
	switch freer := searchGraph(ctx, network.Wiring, routings, vcs, true); freer.Verdict {
	case Cyclic:
		freer.Reason = "where packets fit a buffer, " + freer.Reason
		return freer
	case DeadlockFree:
		found.Reason += "; it has none either where packets fit a buffer and may leave an escape path"
	case Unknown:
	}
	return found
}

// searchGraph is FindCycle for some routings in force one after another. Whole packets hold only the channel that they wait in.
func searchGraph(ctx context.Context, wiring topology.Wiring, routings []topology.Routing, vcs int, whole bool) Dependencies {
	tooLarge := Dependencies{Verdict: Unknown, Reason: "the channel dependency graph is too large to build; try a smaller network of the same kind"}
	size, w := wiring.Size(), newWalker(wiring, routings...)
	if w == nil {
		return tooLarge
	}
	const samples = 8 // faults may have cut off any one sink
	sinks, forEach := size.Sinks, 1
	for i := range samples {
		forEach += w.sampleWork((2*i+1)*size.Sinks/(2*samples), size.Sources, samples*sampledSteps) / samples
	}
	if sinks > mostDependencySteps/forEach {
		sinks = min(mostSampledSinks, sampledSteps/forEach)
	}
	g := newDependencyGraph(w, routings[0].Traits(), vcs)
	g.whole = whole
	fits, draw := true, random.New(0, "sinks")
	for i := 0; i < sinks && fits; i++ {
		sink := i
		if sinks < size.Sinks { // evenly spaced ones might all lie in one column of a grid
			sink = draw.IntN(size.Sinks)
		}
		g.addPathsTo(sink)
		fits = ctx.Err() == nil && g.words <= mostDependencyWords && w.work <= 2*mostDependencySteps
	}
	if ctx.Err() != nil {
		return tooLarge
	}
	if found := g.judge(); fits && sinks == size.Sinks || found.Verdict == Cyclic { // a cycle in a part is one in the whole
		return found
	}
	return tooLarge
}

// dependencyGraph has a vertex for each lane of each link, a lane being the virtual channels of
// a class. Further vertices stand for packets that pass through channels other than escape ones.
type dependencyGraph struct {
	*walker
	classes, lanes, vcs int
	spare               int        // of the classes
	channels            int32      // vertices that are lanes
	next                [][]int32  // edges, by vertex
	known               [][]uint64 // for each lane, a bit for each lane after it that next holds
	words               int        // a measure of the memory in use
	passing             []int32    // by visit: the vertex of a packet that leaves it on an unsafe step, or 0
	edges               int        // between lanes
	whole               bool       // as searchGraph has it
}

func newDependencyGraph(w *walker, traits topology.Traits, vcs int) *dependencyGraph {
	classes := traits.Classes
	if vcs == 0 {
		vcs = classes
	}
	lanes := min(vcs, classes)
	channels := len(w.links) * lanes
	return &dependencyGraph{
		walker: w, classes: classes, spare: traits.Spare, lanes: lanes, vcs: vcs, channels: int32(channels),
		next: make([][]int32, channels), known: make([][]uint64, channels),
	}
}

// lanesOf returns the range of vertices that a step may use.
func (g *dependencyGraph) lanesOf(s *step) (first, end int32) {
	first = s.link * int32(g.lanes)
	switch {
	case s.class == topology.AnyClass:
		return first + int32(g.spare*g.lanes/g.classes), first + int32(g.lanes)
	case g.lanes == g.classes:
		first += int32(s.class)
	default:
		first += int32(int(s.class) * g.lanes / g.classes)
	}
	return first, first + 1
}

func (g *dependencyGraph) addPathsTo(sink int) {
	plans := g.plans()
	for source := range g.sources {
		for plan := range plans {
			g.start(topology.Trip{Src: source, Dst: sink, State: uint32(plan)})
		}
		if !g.blind || source == g.sources-1 {
			g.addVisits()
			g.reset()
		}
	}
}

func (g *dependencyGraph) addVisits() {
	g.passing = append(g.passing[:0], make([]int32, len(g.visits))...)
	for _, v := range g.order {
		if g.visits[v].node < 0 {
			continue // nothing waits for a source's link
		}
		steps := g.stepsOf(v)
		for i := 0; i < len(steps) && g.words <= mostDependencyWords; i++ { // many parallel links can pass that for one sink
			s := &steps[i]
			if s.next == arrived {
				continue
			}
			for held, end := g.lanesOf(s); held < end; held++ {
				g.addWaits(held, s.next)
			}
			if !s.safe && !g.whole {
				g.addWaits(g.passingVertex(v), s.next)
			}
		}
	}
}

func (g *dependencyGraph) passingVertex(v int32) int32 {
	if g.passing[v] == 0 {
		g.passing[v] = int32(len(g.next))
		g.next = append(g.next, nil)
		g.words += 4
	}
	return g.passing[v]
}

// addWaits joins a vertex to all that a packet may wait for from a visit on.
func (g *dependencyGraph) addWaits(from, v int32) {
	steps := g.stepsOf(v)
	for i := range steps {
		if s := &steps[i]; s.safe && s.next != arrived {
			for wanted, end := g.lanesOf(s); wanted < end; wanted++ {
				if from >= g.channels || g.isNew(from, wanted, g.visits[v].node) {
					g.join(from, wanted)
				}
			}
		}
	}
	if g.passing[v] != 0 {
		g.join(from, g.passing[v])
	}
}

func (g *dependencyGraph) join(from, to int32) {
	g.next[from] = append(g.next[from], to)
	g.words++
}

// isNew records a dependency between a lane into a router and a lane out of it.
func (g *dependencyGraph) isNew(held, wanted, router int32) bool {
	first := g.node(router).firstLink
	if g.known[held] == nil {
		g.known[held] = make([]uint64, int(g.node(router+1).firstLink-first)*g.lanes/64+1)
		g.words += len(g.known[held])
	}
	i := uint(wanted - first*int32(g.lanes))
	word, bit := &g.known[held][i/64], uint64(1)<<(i%64)
	fresh := ^*word & bit
	*word |= bit
	g.edges += bits.OnesCount64(fresh)
	return fresh != 0
}

func (g *dependencyGraph) judge() Dependencies {
	graph := "the channel dependency graph"
	if len(g.next) > int(g.channels) {
		graph = "the dependency graph of the escape channels"
	}
	cycle := shortCycle(g.next)
	switch {
	case cycle == nil && g.loops:
		return Dependencies{Verdict: Unknown, Reason: "the routing lets a packet go round in a loop"}
	case cycle == nil:
		return Dependencies{Verdict: DeadlockFree, Reason: fmt.Sprintf("%s has %d dependencies and no cycle", graph, g.edges)}
	}
	cycle = slices.DeleteFunc(cycle, func(vertex int32) bool { return vertex >= g.channels })
	found := Dependencies{Verdict: Cyclic, Reason: fmt.Sprintf("%s has a cycle of %d channels", graph, len(cycle))}
	for _, vertex := range cycle {
		i, lane := vertex/int32(g.lanes), int(vertex)%g.lanes
		link := g.link(i)
		found.Cycle = append(found.Cycle, Channel{int(link.From), int(g.links[i].to), link.Output, link.Branch, lane * g.vcs / g.lanes})
	}
	return found
}
