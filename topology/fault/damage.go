package fault

import (
	"dualnet/topology"
	"dualnet/topology/internal/graph"
)

// damage says quickly whether a link can take a new packet.
type damage struct {
	wiring topology.Wiring
	faults *topology.Faults
	// suspect has a bit, shared with others, for each failed router and each node that a failed
	// link leaves. It spares most steps the look-up in faults.
	suspect [1 << 10]uint64

	outlets []outlets // by router; nil in a large network
	hurt    []int     // the routers with a blocked link, if there are outlets
}

// outlets is where a router's links lead: to a router, to topology.ToSink, or nowhere if blocked.
type outlets struct {
	ends     []int32
	branches int32
	hurt     bool // some are blocked
}

const blocked = topology.Unwired - 1

func newDamage(wiring topology.Wiring, faults *topology.Faults) *damage {
	d := &damage{wiring: wiring, faults: faults}
	for link := range faults.Links {
		d.suspect[uint16(link.From)/64] |= 1 << (uint(link.From) % 64)
	}
	for router := range faults.Routers {
		d.suspect[uint16(router)/64] |= 1 << (uint(router) % 64)
	}
	return d
}

func (d *damage) suspects(node int) bool { return d.suspect[uint16(node)/64]>>(uint(node)%64)&1 != 0 }

// blocks reports whether a link or the router that it leads to has failed. A packet that is in a
// router when that fails can still leave it.
func (d *damage) blocks(l topology.Link, end topology.End) bool {
	return d.suspects(int(l.From)) && d.faults.Links[l] || d.suspects(end.Router) && d.faults.Routers[end.Router]
}

// survey fills in outlets and hurt. It must come before any use of these.
func (d *damage) survey() {
	const mostLinks = 1 << 21
	if d.outlets != nil || !graph.Fits(d.wiring, mostLinks) {
		return
	}
	d.outlets = make([]outlets, d.wiring.Size().Routers)
	for router := range d.outlets {
		shape, o := d.wiring.Node(topology.Node(router)), &d.outlets[router]
		o.ends, o.branches = make([]int32, shape.Outputs*shape.Branches), int32(shape.Branches)
		graph.Links(d.wiring, topology.Node(router), func(l topology.Link, end topology.End) {
			if d.blocks(l, end) {
				end.Router, o.hurt = blocked, true
			}
			o.ends[l.Output*shape.Branches+l.Branch] = int32(end.Router)
		})
		if o.hurt {
			d.hurt = append(d.hurt, router)
		}
	}
}

// follow returns whether a hop's way is open and, if so, the router that it leads to or topology.ToSink.
func (d *damage) follow(at topology.Node, hop *topology.Hop) (router int, open bool) {
	if uint(at) < uint(len(d.outlets)) {
		o := &d.outlets[at]
		router = int(o.ends[hop.Output*o.branches+hop.Branch])
		return router, router != blocked
	}
	link := hop.From(at)
	end := d.wiring.Follow(link)
	return end.Router, !d.blocks(link, end)
}
