package flows

import "dualnet/topology"

// Path is a flow's links, from its source's own to its sink's. It has none if faults cut the flow off.
type Path struct {
	Flow
	Links []topology.Link
}

// Tracer lists the links of flows. It is not safe for concurrent use.
type Tracer struct{ topology.Walker }

// NewTracer returns a tracer of the routing that is in force once every fault has happened.
func NewTracer(network *topology.Network) *Tracer {
	return &Tracer{topology.Walker{Wiring: network.Wiring, Routing: network.FinalRouting()}}
}

// Trace returns one permitted path, or an empty one if there is none. It reuses the space of links.
func (t *Tracer) Trace(f Flow, links []topology.Link) []topology.Link {
	links = links[:0]
	for link, end := range t.Walk(topology.Trip{Src: f.Src, Dst: f.Dst}) {
		if links = append(links, link); end.Router < 0 {
			return links
		}
	}
	return links[:0]
}

// Route gives each flow a path: its scheduled one if the routing has a schedule, and otherwise
// one that keeps off the earlier flows' links where it has a choice.
func Route(network *topology.Network, list []Flow) ([]Path, error) {
	tracer, load := NewTracer(network), map[topology.Link]int{}
	tracer.Choose = func(at topology.Node, hops []topology.Hop) (least int) {
		for i := 1; i < len(hops); i++ {
			if load[hops[i].From(at)] < load[hops[least].From(at)] {
				least = i
			}
		}
		return least
	}
	if scheduler, ok := tracer.Routing.(topology.Scheduler); ok {
		var err error
		if tracer.Routing, err = scheduler.Schedule(Sinks(list, network.Wiring.Size().Sources)); err != nil {
			return nil, err
		}
	}
	paths := make([]Path, len(list))
	for i, f := range list {
		paths[i] = Path{f, tracer.Trace(f, nil)}
		for _, l := range paths[i].Links {
			load[l]++
		}
	}
	return paths, nil
}

// Sinks is the inverse of Of.
func Sinks(list []Flow, sources int) []int {
	sinks := make([]int, sources)
	for src := range sinks {
		sinks[src] = -1
	}
	for _, f := range list {
		sinks[f.Src] = f.Dst
	}
	return sinks
}
