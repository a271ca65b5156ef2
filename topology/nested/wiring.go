package nested

import (
	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/internal/divide"
	"dualnet/topology/internal/graph"
)

// wiring puts a copy of an inner network at each port of an outer one. The copies' routers come
// first. A copy's gateway lies beside its port 0: the router that source 0 feeds has one more
// input, from the outer network, and the router before sink 0 one more link, to it.
type wiring struct {
	outer, inner   topology.Wiring
	ports, routers divide.Divisor // of a copy
	firstOuter     int            // the number of the outer network's router 0
	entry          topology.End   // in a copy, of the link from outside
	exit           topology.Link  // in a copy, to the outside
}

// Formulas implements analysis.Formulaic.
func (w *wiring) Formulas() analysis.Formulas {
	if nested, ok := w.inner.(*wiring); ok {
		return nested.Formulas()
	}
	size := w.inner.Size()
	return analysis.Formulas{Staged: size.Layered && size.Routers > 1}
}

func newWiring(outer topology.Wiring, inner *topology.Network) *wiring {
	size := inner.Wiring.Size()
	w := &wiring{
		outer: outer, inner: inner.Wiring, ports: divide.By(size.Sources), routers: divide.By(size.Routers),
		firstOuter: outer.Size().Sources * size.Routers,
	}
	w.entry.Router = w.inner.Follow(topology.Link{From: topology.Source(0)}).Router
	w.entry.Input = w.inner.Node(topology.Node(w.entry.Router)).Inputs
	w.exit.From = lastRouter(inner)
	if shape := w.inner.Node(w.exit.From); shape.Branches > 1 { // a bus gains a branch
		w.exit.Branch = shape.Branches
	} else {
		w.exit.Output = shape.Outputs
	}
	return w
}

// lastRouter returns the router before sink 0.
func lastRouter(network *topology.Network) (last topology.Node) {
	walker := topology.Walker{Wiring: network.Wiring, Routing: network.Routing}
	for link := range walker.Walk(topology.Trip{}) {
		last = link.From
	}
	return last
}

// gatewayCrosspoints counts those that the gateway adds to a copy.
func (w *wiring) gatewayCrosspoints() int {
	if w.exit.Branch > 0 {
		return 2 // a tap to send and a tap to receive
	}
	wired := func(router topology.Node) (inputs, outputs int) {
		graph.Links(w.inner, router, func(topology.Link, topology.End) { outputs++ })
		shape := w.inner.Node(router)
		return shape.Inputs - (shape.Outputs - outputs), outputs // ports are unwired in pairs
	}
	_, outputs := wired(topology.Node(w.entry.Router))
	inputs, _ := wired(w.exit.From)
	if int(w.exit.From) == w.entry.Router {
		inputs++
	}
	return inputs + outputs
}

func (w *wiring) Size() topology.Size {
	size := w.outer.Size()
	ports := size.Sources * w.ports.Value
	return topology.Size{Sources: ports, Sinks: ports, Routers: w.firstOuter + size.Routers}
}

func (w *wiring) Node(n topology.Node) (shape topology.Shape) {
	switch {
	case n.IsSource():
		return w.inner.Node(topology.Source(0))
	case int(n) >= w.firstOuter:
		shape = w.outer.Node(n - topology.Node(w.firstOuter))
	default:
		_, router := w.routers.Split(int(n))
		if shape = w.inner.Node(topology.Node(router)); router == w.entry.Router {
			shape.Inputs++
		}
		if router == int(w.exit.From) {
			shape.Outputs, shape.Branches = max(shape.Outputs, w.exit.Output+1), w.exit.Branch+1
		}
	}
	shape.Stage = 0
	return shape
}

func (w *wiring) Follow(l topology.Link) topology.End {
	var copied, local int
	switch {
	case l.From.IsSource():
		copied, local = w.ports.Split(l.From.Port())
		l.From = topology.Source(local)
	case int(l.From) >= w.firstOuter:
		l.From -= topology.Node(w.firstOuter)
		return w.followOuter(l)
	default:
		copied, local = w.routers.Split(int(l.From))
		if l.From = topology.Node(local); l == w.exit {
			return w.followOuter(topology.Link{From: topology.Source(copied)})
		}
	}
	end := w.inner.Follow(l)
	switch end.Router {
	case topology.Unwired:
	case topology.ToSink:
		end.Input += copied * w.ports.Value
	default:
		end.Router += copied * w.routers.Value
	}
	return end
}

func (w *wiring) followOuter(l topology.Link) topology.End {
	end := w.outer.Follow(l)
	switch end.Router {
	case topology.Unwired:
	case topology.ToSink:
		end.Router, end.Input = end.Input*w.routers.Value+w.entry.Router, w.entry.Input
	default:
		end.Router += w.firstOuter
	}
	return end
}
