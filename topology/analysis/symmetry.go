package analysis

import (
	"slices"

	"dualnet/topology"
)

// Symmetric is implemented by routings, or their Steering, that treat parts of a network alike.
// Under a uniform demand, the paths to a few sinks then stand for all.
type Symmetric interface {
	// Orbit numbers a router's output, from 0. Two have the same number if one of a group of symmetries
	// maps one to the other. These map paths to paths, and move a source with the sink of its number.
	// Outputs have one branch.
	Orbit(router, output int) int
}

// fold keeps one sink of each orbit, which gets the load of all. It returns each link's orbit,
// or else changes nothing and returns nil if the routing or the demand lacks the symmetry.
func (l *loader) fold() (orbits []int) {
	symmetric, ok := l.routings[0].(Symmetric)
	if steered, steers := l.routings[0].(topology.Steered); steers {
		symmetric, ok = steered.Steering.(Symmetric)
	}
	if !ok || l.parts > 1 || len(l.senders) != l.sources || !l.uniform() {
		return nil
	}
	orbits = make([]int, len(l.links))
	kept, members := map[int]int{}, make([]float64, l.sources) // by orbit, a sink; by that, how many it stands for
	for i := l.node(0).firstLink; int(i) < len(orbits); i++ {
		link := l.link(i)
		orbit := symmetric.Orbit(int(link.From), link.Output)
		if orbits[i] = orbit; l.links[i].to == topology.ToSink {
			sink := l.wiring.Follow(link).Input
			if _, known := kept[orbit]; !known {
				kept[orbit] = sink
			}
			members[kept[orbit]]++
			orbits[l.node(int32(topology.Source(sink))).firstLink] = ^orbit
		}
	}
	for sink, runs := range l.senders {
		for i := range runs {
			runs[i].share *= members[sink]
		}
		if members[sink] == 0 {
			l.senders[sink] = nil
		}
	}
	return orbits
}

// uniform reports whether every source sends the same to every sink, or to every one but its own.
func (l *loader) uniform() bool {
	if len(l.senders[0]) == 0 {
		return false
	}
	model := l.senders[0][0]
	for sink, runs := range l.senders {
		want := []run{{0, l.sources, model.share}}
		if model.first > 0 {
			want = slices.DeleteFunc([]run{{0, sink, model.share}, {sink + 1, l.sources, model.share}}, func(r run) bool { return r.first == r.end })
		}
		if !slices.Equal(runs, want) {
			return false
		}
	}
	return true
}

// unfold gives each link the mean load of its orbit.
func (l *loader) unfold(orbits []int) {
	type sum struct{ flits, links float64 }
	sums := map[int]sum{}
	for i, orbit := range orbits {
		sums[orbit] = sum{sums[orbit].flits + l.flits[i], sums[orbit].links + 1}
	}
	for i, orbit := range orbits {
		l.flits[i] = sums[orbit].flits / sums[orbit].links
	}
}
