package dual

import (
	"math/big"

	"dualnet/topology"
	"dualnet/topology/random"
)

// detour keeps the static path where it is whole, and else takes in each stage the next path
// after the chosen one from which the sink can still be reached.
type detour struct {
	static
	faults *topology.Faults
	// suspect tells, by a hash of its number, whether a node may have a fault. Most have none,
	// and this is much quicker to ask than faults.
	suspect [1 << suspectBits]bool
}

const suspectBits = 12

func nodeHash(n topology.Node) uint64 { return random.Mix(uint64(n)) >> (64 - suspectBits) }

func newDetour(s static, faults *topology.Faults) *detour {
	d := &detour{static: s, faults: faults}
	for link := range faults.Links {
		d.suspect[nodeHash(link.From)] = true
	}
	for router := range faults.Routers {
		d.suspect[nodeHash(topology.Node(router))] = true
	}
	return d
}

func (d *detour) cuts(link topology.Link, end topology.End) bool {
	return (d.suspect[nodeHash(link.From)] || d.suspect[nodeHash(topology.Node(end.Router))]) && d.faults.Cuts(link, end)
}

// UnreachablePairs returns 0 if the faults are fewer than each pair's separate paths, and else nil.
func (d *detour) UnreachablePairs() *big.Int {
	if len(d.faults.Routers) > 0 || len(d.faults.Links) >= d.Base.Sigma || d.Settings.Extend > 0 || !*d.Settings.Parallel {
		return nil
	}
	for link := range d.faults.Links {
		if d.Follow(link).Router == topology.ToSink {
			return nil
		}
	}
	return new(big.Int)
}

// IgnoresSource is false, since where a path meets a fault depends on its source.
func (*detour) IgnoresSource() bool { return false }

// restIsWhole is the state of a trip whose static path from here on has no fault.
const restIsWhole = 1

func (d *detour) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	if trip.State == restIsWhole || d.whole(at, trip) {
		var f fork
		d.fork(&f, at, trip)
		return appendHop(hops, f.first.Output, f.first.Branch+f.chosen, restIsWhole)
	}
	if link, ok := d.firstLink(at, trip, func(end topology.End) bool { return d.reachesSink(end, trip) }); ok {
		return appendHop(hops, link.Output, link.Branch, 0)
	}
	return hops
}

func (d *detour) whole(at topology.Node, trip topology.Trip) bool {
	for {
		var f fork
		d.fork(&f, at, trip)
		link := f.link(f.chosen)
		end := d.Follow(link)
		if cut := d.cuts(link, end); cut || end.Router == topology.ToSink {
			return !cut
		}
		at = topology.Node(end.Router)
	}
}

// firstLink returns the first working link from a node toward the sink whose far end is good.
func (d *detour) firstLink(at topology.Node, trip topology.Trip, good func(topology.End) bool) (topology.Link, bool) {
	var f fork
	d.fork(&f, at, trip)
	for i := range f.fan {
		branch := (f.chosen + i) % f.fan
		if i > 0 {
			if _, ok := d.Base.Through(f.source, f.sink, branch); !ok {
				continue
			}
		}
		link := f.link(branch)
		if end := d.Follow(link); !d.cuts(link, end) && good(end) {
			return link, true
		}
	}
	return topology.Link{}, false
}

func (d *detour) reachesSink(from topology.End, trip topology.Trip) bool {
	if from.Router == topology.ToSink {
		return true
	}
	at := from.Router
	if d.isParallelSwitch(at) {
		if !d.reachesMirror(at, trip) {
			return false
		}
		at = d.mirror(at, trip)
	}
	_, ok := d.firstLink(topology.Node(at), trip, func(end topology.End) bool { return d.reachesSink(end, trip) })
	return ok
}

// reachesMirror reports whether a trip can go from a switch to the multiplexer at which all its
// paths from there meet again. Those paths share nothing else, so each dead end takes a fault of
// its own, and the search is short at any size.
func (d *detour) reachesMirror(sw int, trip topology.Trip) bool {
	_, ok := d.firstLink(topology.Node(sw), trip, func(end topology.End) bool {
		if !d.isParallelSwitch(end.Router) {
			return true
		}
		merging := topology.Link{From: topology.Node(d.mirror(end.Router, trip))}
		return !d.cuts(merging, d.Follow(merging)) && d.reachesMirror(end.Router, trip)
	})
	return ok
}

func (l *Layout) isParallelSwitch(router int) bool {
	return l.Base.Fan > 1 && l.Columns[l.ColumnOf(router)].Element != Multiplexer
}

// mirror returns the multiplexer at which a trip's paths from a switch meet again.
func (l *Layout) mirror(sw int, trip topology.Trip) int {
	c := &l.Columns[l.ColumnOf(sw)]
	m := &l.Columns[c.mirror]
	return m.First + (sw-c.First)/l.Ports*l.Ports + trip.Dst/m.Place*m.Place + trip.Src%l.Core/m.used
}
