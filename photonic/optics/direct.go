package optics

import (
	"cmp"
	"slices"

	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/random"
)

// layDirect lays out a network whose paths differ in length. Each router is built like the
// largest, with a link after it.
func (m *Model) layDirect() {
	largest, stages, inBuses := m.surveyRouters()
	router := m.router(largest)
	if largest.Outputs > 1 && largest.Branches > 1 { // buses among switches count as switches
		router = m.router(asSwitch(largest))
		router.branches = []tree{{leaves: largest.Branches}}
		m.elements += inBuses
	}
	router.common = router.common.plus(m.orFibre(m.guide(m.RouterSpacing)))
	m.stages = slices.Repeat([]stage{router}, stages)
	m.source.branches = []tree{m.passive(m.network.Wiring.Node(topology.Source(0)).Branches)}

	r, each := surveyRoutes(m.network, m.network.FinalRouting()), router.spread()
	if faults := m.network.Faults; faults != nil && faults.From > 0 { // they may cut off the longest routes, which were in use till then
		r.Span = r.Join(surveyRoutes(m.network, m.network.Routing).Span)
	}
	m.routers, m.sampled = r.mean(), r.sampled
	m.paths = m.source.spread().then(spread{each.best.times(float64(r.Fewest)), each.mean.times(m.routers), each.worst.times(float64(r.Most))})
}

func asSwitch(bus topology.Shape) topology.Shape {
	return topology.Shape{Inputs: bus.Inputs, Outputs: max(bus.Outputs, bus.Branches)}
}

// surveyRouters also counts the elements, and returns those that the buses would have as switches.
// Of very many routers it looks at the first ones, the last ones, and a spread of the others.
func (m *Model) surveyRouters() (largest topology.Shape, stages int, inBuses float64) {
	const atEachEnd, between = 1 << 19, 1 << 19
	wiring := m.network.Wiring
	routers := wiring.Size().Routers
	for router := 0; router < routers; {
		step := 1
		if router >= atEachEnd {
			step = max(1, min(routers/between, routers-atEachEnd-router))
		}
		s := wiring.Node(topology.Node(router))
		largest = topology.Shape{Inputs: max(largest.Inputs, s.Inputs), Outputs: max(largest.Outputs, s.Outputs), Branches: max(largest.Branches, s.Branches)}
		stages = max(stages, s.Stage+1)
		if m.elements += float64(step) * elementsOf(s); isBus(s) {
			inBuses += float64(step) * elementsOf(asSwitch(s))
		}
		router += step
	}
	return largest, stages, inBuses
}

// routes counts the routers on a network's routes.
type routes struct {
	analysis.Span
	sum, count float64
	sampled    bool

	walker topology.Walker
	steps  int // left
}

func (r *routes) mean() float64 {
	return min(max(r.sum/max(1, r.count), float64(r.Fewest)), float64(r.Most))
}

// surveyRoutes walks every pair's route in a small network, and a sample in a large one. Formulas
// then supply the long routes that a sample may miss.
func surveyRoutes(network *topology.Network, routing topology.Routing) routes {
	const mostPairs, mostSteps, enough = 1 << 16, 1 << 21, 1 << 12
	stream := random.New(1, "routes")
	routing = topology.WithoutEscapes(routing)
	span := analysis.SpanOf(network.Wiring, routing, network.Faults != nil) // few routes go the longest way round a fault
	r := routes{Span: span, walker: topology.Walker{Wiring: network.Wiring, Routing: routing, Choose: topology.Evenly(&stream)}, steps: mostSteps}
	size, plans := network.Wiring.Size(), max(1, network.Routing.Traits().Plans)
	if r.sampled = float64(size.Sources)*float64(size.Sinks)*float64(plans) > mostPairs; r.sampled {
		for r.walk(0, 0, 0); r.steps > 0 && r.count < mostPairs; { // no route is shorter than that first one
			r.walk(stream.IntN(size.Sources), stream.IntN(size.Sinks), stream.IntN(plans))
		}
	} else {
		r.steps *= 16
		for i := range size.Sources * size.Sinks * plans {
			r.walk(i%size.Sources, i/size.Sources%size.Sinks, i/size.Sources/size.Sinks)
		}
	}
	if formulaic, ok := network.Wiring.(analysis.Formulaic); ok && r.sampled {
		f := formulaic.Formulas()
		links := cmp.Or(f.Diameter, f.LongestRoute)
		if plans > 2 { // more than a choice of direction: the route goes by way of a middle node
			links *= 2
		} else if r.count < enough && f.MeanDistance > 0 {
			r.sum, r.count = f.MeanDistance+1, 1
		}
		r.Most = max(r.Most, links+1)
	}
	if r.Most = max(r.Most, 1); r.Fewest > r.Most { // no route is left
		r.Fewest = 1
	}
	return r
}

// walk follows one route, by any of the permitted steps.
func (r *routes) walk(src, dst, plan int) {
	if r.steps--; r.steps < 0 {
		return
	}
	passed := 0
	for _, end := range r.walker.Walk(topology.Trip{Src: src, Dst: dst, State: uint32(plan)}) {
		if r.Most = max(r.Most, passed); end.Router < 0 {
			r.sum, r.count, r.Fewest = r.sum+float64(passed), r.count+1, min(r.Fewest, passed)
		} else if r.steps, passed = r.steps-1, passed+1; r.steps < 0 {
			return
		}
	}
}
