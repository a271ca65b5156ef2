package dual

import "dualnet/topology"

// static is the routing of a whole network: in each stage, the base's chosen path.
type static struct{ *Layout }

func (static) Traits() topology.Traits {
	return topology.Traits{Name: "static", Classes: 1, DeadlockFree: true}
}

func (s static) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	var f fork
	s.fork(&f, at, trip)
	return appendHop(hops, f.first.Output, f.first.Branch+f.chosen, 0)
}

// IgnoresSource lets analysis work sink by sink where a pair has only one path.
func (s static) IgnoresSource() bool { return s.Base.In == nil }

// Around implements topology.Detourer.
func (s static) Around(faults *topology.Faults) topology.Routing { return newDetour(s, faults) }

func appendHop(hops []topology.Hop, output, branch int, state uint32) []topology.Hop {
	hops = topology.AppendHop(hops, output, topology.AnyClass, state)
	hops[len(hops)-1].Branch = int32(branch)
	return hops
}

// fork is the links by which a trip can leave a node. They differ only in the output of the
// demultiplexer before the next stage.
type fork struct {
	first        topology.Link // by output 0 of that demultiplexer
	fan          int           // 1 if there is no such demultiplexer
	source, sink int           // the trip's digits in the next stage
	chosen       int
}

func (f *fork) link(branch int) topology.Link {
	link := f.first
	link.Branch += branch
	return link
}

// fork fills in a zero fork, which is much quicker than to return one.
func (l *Layout) fork(f *fork, at topology.Node, trip topology.Trip) {
	b, next := l.Base, 0
	f.first.From, f.fan = at, b.Fan
	if at.IsSource() {
		f.first.Branch = trip.Dst / l.Core * b.Fan
	} else {
		next = l.ColumnOf(int(at)) + 1
		c := &l.Columns[next-1]
		f.fan = c.Fan
		if c.Element != Multiplexer {
			f.first.Output = b.Toward((int(at)-c.First)%b.Switches, trip.Dst/c.Place%b.Ports)
		}
		if c.Element == Bus {
			f.first.Output, f.first.Branch = 0, f.first.Output*c.Fan
		}
	}
	if f.fan > 1 {
		c := &l.Columns[next]
		f.source, f.sink = trip.Src/c.used%b.Ports, trip.Dst/c.Place%b.Ports
		f.chosen = b.chosenBranch(f.source, f.sink)
	}
}
