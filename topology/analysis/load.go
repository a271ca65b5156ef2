package analysis

import (
	"iter"
	"math"
	"slices"

	"dualnet/topology"
	"dualnet/topology/hot"
	"dualnet/topology/random"
)

// Demand yields the sinks that a source sends to, each with its share of the source's load.
// Sources and sinks are numbered as traffic sees them.
type Demand func(src int) iter.Seq2[int, float64]

// Load is what a demand does to a network. Pairs that faults have cut off are left out.
type Load struct {
	// Routers and Links are the mean number of routers that a packet passes in an empty network,
	// and the mean sum of the lengths of its links, the first and last included.
	Routers, Links float64
	// Busiest is the flits a tick on the busiest channel, the ports' own included, at load 1 and
	// with one lane. No load above 1/Busiest can be sustained.
	Busiest float64
	// Sent is the flits a tick of all the pairs that have a route.
	Sent float64
	// Exact is false if the routing adapts. Then no choice among its paths gives less than Busiest.
	Exact bool
}

// mostLoadSteps is the budget of LoadOf.
const mostLoadSteps = 100_000_000

// LoadOf follows every path of a demand, on the routing that is in force after any faults.
// It reports false, most often at once, if that would take more than a few seconds.
func LoadOf(network *topology.Network, demand Demand) (Load, bool) {
	sources, sinks := network.Terminals()
	routing := network.FinalRouting()
	if network.Wiring.Size().Vast || sources > mostMappedLinks {
		return Load{}, false
	}
	pairs := estimatePairs(demand, sources)
	if pairs > mostLoadSteps/2 {
		return Load{}, false
	}
	w := newWalker(network.Wiring, routing)
	l := &loader{walker: w, selection: routing.Traits().Selection, parts: max(1, network.Pace.PortsPerNode)}
	exact := l.selection == topology.Single || l.selection == topology.Random
	budget := mostLoadSteps / l.parts
	if !exact {
		budget /= 2 // for the second sweep
	}
	if w == nil || !l.affords(demand, pairs, sources, sinks, budget) {
		return Load{}, false
	}
	l.senders, l.flits = transpose(demand, sources, sinks), make([]float64, len(w.links))
	var orbits []int
	if exact {
		orbits = l.fold()
	}
	switch {
	case l.funnels():
	case l.selection == topology.Single && !w.blind:
		l.eachTrip(l.trace, func() {})
	default:
		w.routings = []topology.Routing{topology.WithoutEscapes(routing)}
		l.sweep(l.spread)
		w.routings = []topology.Routing{routing}
	}
	l.unfold(orbits)
	channels := make([]float64, w.channels)
	var sent, routers, lengths float64
	for i, link := range w.links {
		flits := l.flits[i]
		channels[link.channel] += flits
		sent += flits * float64(hot.One(link.from < 0))
		routers += flits * float64(hot.One(link.to >= 0))
		lengths += flits * float64(link.length)
	}
	if sent == 0 || w.loops || l.spent() {
		return Load{}, false
	}
	load := Load{Routers: routers / sent, Links: lengths / sent, Busiest: slices.Max(channels), Sent: sent, Exact: exact}
	if !exact {
		load.Busiest = l.leastBusiest(channels)
	}
	return load, !w.loops && !l.spent()
}

// estimatePairs counts the sinks of a few sources, and stops early if they are too many.
func estimatePairs(demand Demand, sources int) int {
	sampled, pairs := min(sources, 8), 0
	for i := range sampled {
		for range demand(i * sources / sampled) {
			if pairs++; pairs*sources/sampled > mostLoadSteps {
				return mostLoadSteps
			}
		}
	}
	return pairs * sources / sampled
}

// run is consecutive sources that send the same share to one sink.
type run struct {
	first, end int
	share      float64
}

// transpose returns the runs to each sink.
func transpose(demand Demand, sources, sinks int) [][]run {
	senders, latest := make([][]run, sinks), make([]run, sinks)
	finish := func(sink int) {
		if latest[sink].share > 0 {
			senders[sink] = append(senders[sink], latest[sink])
		}
	}
	for source := range sources {
		for sink, share := range demand(source) {
			if r := &latest[sink]; r.end == source && r.share == share {
				r.end++
			} else {
				finish(sink)
				*r = run{source, source + 1, share}
			}
		}
	}
	for sink := range sinks {
		finish(sink)
	}
	return senders
}

// loader adds up the flits on each link.
type loader struct {
	*walker
	selection topology.Selection
	parts     int     // ports a node
	senders   [][]run // by sink

	starts []start
	flow   []float64 // by visit, from arrived on
	flits  []float64 // by link
}

// start is the visit to a source that has a route, with the load that enters there.
type start struct {
	visit int32
	load  float64
}

// affords reports whether a sample promises that a demand of so many pairs takes no more than some steps. One with few pairs, such
// as a permutation, may take longer, since its bound is far from the ports'. Its own pairs are tried, as their paths may be unlike most.
func (l *loader) affords(demand Demand, pairs, sources, sinks, steps int) bool {
	const fewEach, samples, longer = 2, 64, 3
	if pairs > fewEach*sinks {
		return l.sampleWork(sinks/2, min(sources, pairs/sinks+1), steps/sinks) <= steps/sinks
	}
	draw, plans, tried := random.New(0, "senders"), l.plans(), min(samples, sources)
	withinBudget := func() bool { return l.work*plans <= longer*steps/sources*tried }
	for i := 0; i < tried && withinBudget(); i++ {
		src := i*sources/tried + draw.IntN(sources/tried)
		for sink := range demand(src) {
			l.start(topology.Trip{Src: src * l.parts, Dst: sink * l.parts, State: uint32(draw.IntN(plans))})
			l.reset()
		}
	}
	return withinBudget()
}

// spent reports whether the work has gone far past what the sample promised.
func (l *loader) spent() bool { return l.work > 8*mostLoadSteps }

// eachTrip calls send for each trip of the demand, with its load, and flush after each lot
// that the walker can hold at once.
func (l *loader) eachTrip(send func(topology.Trip, float64), flush func()) {
	plans := l.plans()
	for port := 0; port < len(l.senders)*l.parts && !l.spent(); port++ {
		for _, r := range l.senders[port/l.parts] {
			load, part := r.share/float64(plans*l.parts), port%l.parts
			for source := r.first; source < r.end; source++ {
				for plan := range plans {
					send(topology.Trip{Src: source*l.parts + part, Dst: port, State: uint32(plan)}, load)
				}
				if !l.blind {
					flush()
				}
			}
		}
		flush()
	}
}

// trace adds a trip's load to its only path. It spares the walker's records where no two trips could share them.
func (l *loader) trace(trip topology.Trip, load float64) {
	for at := int32(topology.Source(trip.Src)); ; {
		if l.hops = l.routings[0].Hops(topology.Node(at), trip, l.hops[:0]); len(l.hops) == 0 {
			return
		}
		link := l.node(at).link(&l.hops[0])
		l.flits[link] += load
		if at, trip.State = l.links[link].to, l.hops[0].State; at == topology.ToSink {
			return
		}
	}
}

// sweep has the walker follow all the demand's paths, and calls use for each lot.
func (l *loader) sweep(use func()) {
	l.eachTrip(func(trip topology.Trip, load float64) {
		if v := l.start(trip); len(l.stepsOf(v)) > 0 {
			l.starts = append(l.starts, start{v, load})
		}
	}, func() {
		use()
		l.reset()
		l.starts = l.starts[:0]
	})
}

// spread sends the load on, parting it evenly among the steps that an empty network would take.
func (l *loader) spread() {
	l.flow = hot.Resized(l.flow, len(l.visits)-arrived)
	flows, flits := l.flow, l.flits
	clear(flows)
	for _, s := range l.starts {
		flows[s.visit-arrived] = s.load
	}
	for _, v := range slices.Backward(l.order) {
		steps, flow := l.stepsOf(v), flows[v-arrived]
		if len(steps) > 1 {
			steps = l.preferred(steps)
			flow /= float64(len(steps))
		}
		for i := range steps {
			flits[steps[i].link] += flow
			flows[steps[i].next-arrived] += flow
		}
	}
}

// preferred returns the steps that an empty network chooses among. It may overwrite steps.
func (l *loader) preferred(steps []step) []step {
	if l.selection == topology.Weighted {
		steps[0] = slices.MinFunc(steps, func(a, b step) int { return int(a.weight) - int(b.weight) })
		return steps[:1]
	}
	return steps
}

// leastBusiest returns a load that some channel must carry, whichever paths packets take, given the loads of an even spread.
//
// Take any set of channels. Each packet must cross at least as many of them as its best path
// does, so one of them carries the mean of that or more. The sets tried are the channels between
// routers that an even spread loads most, at several thresholds, those across the middle of a grid,
// and each port's own channel.
func (l *loader) leastBusiest(channels []float64) float64 {
	thresholds := [...]float64{1 - 1e-9, 0.8, 0.5, 0}
	const middle = len(thresholds)
	type crossings [middle + 1]int32
	inner, bound := l.splitChannels(channels)
	busiest := slices.Max(inner)
	member := make([]crossings, len(inner))
	var members, crossed [middle + 1]float64
	for link := range l.acrossMiddle {
		member[link.channel][middle] = 1
		members[middle]++
	}
	for channel, flits := range inner {
		for set, share := range thresholds {
			if flits > share*busiest {
				member[channel][set] = 1
				members[set]++
			}
		}
	}
	var fewest []crossings // by visit, from arrived on
	l.sweep(func() {
		fewest = slices.Grow(fewest[:0], len(l.visits)+1)[:len(l.visits)+1]
		for _, v := range l.order {
			var a, b, c, d, e int32 = math.MaxInt32, math.MaxInt32, math.MaxInt32, math.MaxInt32, math.MaxInt32
			for _, s := range l.stepsOf(v) {
				here, beyond := &member[l.links[s.link].channel], &fewest[s.next-arrived]
				a, b, c, d, e = min(a, here[0]+beyond[0]), min(b, here[1]+beyond[1]), min(c, here[2]+beyond[2]), min(d, here[3]+beyond[3]), min(e, here[4]+beyond[4])
			}
			fewest[v-arrived] = crossings{a, b, c, d, e}
		}
		for _, s := range l.starts {
			for set, count := range fewest[s.visit-arrived] {
				crossed[set] += s.load * float64(count)
			}
		}
	})
	for set := range members {
		bound = math.Max(bound, crossed[set]/math.Max(1, members[set]))
	}
	return bound
}

// acrossMiddle yields the links between the two halves of a grid's longest dimension, if the routers are on one.
func (l *loader) acrossMiddle(yield func(mappedLink) bool) {
	grid, ok := l.wiring.(topology.Gridded)
	if !ok || len(grid.Radices()) == 0 {
		return
	}
	radices, stride := grid.Radices(), 1
	longest := slices.Max(radices)
	for _, radix := range radices[:slices.Index(radices, longest)] {
		stride *= radix
	}
	lower := func(router int32) bool { return int(router)/stride%longest < longest/2 }
	for _, link := range l.links {
		if link.from >= 0 && link.to >= 0 && lower(link.from) != lower(link.to) && !yield(link) {
			return
		}
	}
}

// splitChannels returns the loads of the channels that only join routers, and the highest load
// among the others, which no routing can change.
func (l *loader) splitChannels(channels []float64) (inner []float64, ports float64) {
	inner = slices.Clone(channels)
	joinsRouters := make([]bool, len(inner))
	for _, link := range l.links {
		if link.from >= 0 && link.to >= 0 {
			joinsRouters[link.channel] = true
		}
	}
	for channel, flits := range inner {
		if !joinsRouters[channel] {
			inner[channel], ports = 0, math.Max(ports, flits)
		}
	}
	return inner, ports
}
