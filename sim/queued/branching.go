package queued

import (
	"math/bits"
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/topology"
)

// branching is what parting a tree's members among a node's links needs.
type branching struct {
	// across is the output of each dimension, and last that to the sink, in a hypercube. It is nil in other networks.
	across []int32
	nearer [32]fabric.Step

	polls   []poll  // by link; all zero between nodes
	asked   []int32 // the links that have a vote
	flocks  []flock
	options []option
	steps   []fabric.Step
	sorted  []member
}

// poll is who may take a link.
type poll struct {
	votes  int32 // members that have no other link yet
	latest int32 // of its options, from 1
}

// flock is a run of members that have the same choice of steps.
type flock struct{ first, end, firstOption, endOption int32 }

// option is a step that a flock may take.
type option struct {
	flock, earlier int32 // the link's option before this, from 1
	step           fabric.Step
}

func newBranching(f *fabric.Fabric) branching {
	b := branching{polls: make([]poll, len(f.Links))}
	if f.Network.Topology == "hypercube" && f.Routers == f.Sources {
		b.across = make([]int32, f.FirstChannel[1])
		for output := range f.FirstChannel[1] {
			far := f.Links[f.Channels[output].FirstLink].Router
			if far == topology.ToSink {
				far = f.Routers
			}
			b.across[bits.TrailingZeros32(uint32(far))] = output
		}
	}
	return b
}

// branch gives each member of a tree its link, greedily: the link that most of the members may take
// gets all those, and so on with the rest. It returns the members in order of link. Those with no route have none, and come first.
func (e *engine) branch(p *packet, node int32) []member {
	b, members := &e.multicast.branching, p.cargo.members
	if len(members) == 1 {
		only := &members[0]
		only.link = none
		if step := e.choose(e.stepsOf(node, fabric.Trip{Src: p.trip.Src, Dst: only.sink, State: only.state})); step != nil {
			only.link, only.then = step.Link, step.State
		}
		return members
	}
	e.fetchMembers(members, node)
	e.canvass(p.trip.Src, node, members)
	for open := len(b.flocks); open > 0; {
		open -= b.award(e.choose(b.mostWanted()).Link, members)
	}
	b.sort(members)
	return members
}

// canvass counts the votes of all members, and gives those that have no choice their links.
func (e *engine) canvass(src, node int32, members []member) {
	b := &e.multicast.branching
	b.asked, b.flocks, b.options = b.asked[:0], b.flocks[:0], b.options[:0]
	for first, end := 0, 0; first < len(members); first = end {
		m := &members[first]
		trip := fabric.Trip{Src: src, Dst: m.sink, State: m.state}
		if end++; e.guide.Fanned() {
			for fan := e.guide.Fan(node, trip); fan.Count > 1 && end < len(members) && fan == e.guide.Fan(node, fabric.Trip{Dst: members[end].sink}); {
				end++
			}
		}
		switch steps := e.stepsOf(node, trip); {
		case len(steps) == 1 && end == first+1:
			m.link, m.then = steps[0].Link, steps[0].State
			b.vote(m.link, 1)
		case len(steps) == 0:
			m.link = none
		default:
			b.offer(int32(first), int32(end), steps)
		}
	}
}

// stepsOf returns the steps that a member of a tree may take.
func (e *engine) stepsOf(node int32, trip fabric.Trip) []fabric.Step {
	b, f := &e.multicast.branching, e.fabric
	if b.across == nil || node >= f.Routers || f.Damaged(e.now) {
		return e.guide.Preferred(node, trip) // an escape may be a detour, and unbounded queues need none
	}
	apart := uint32(node ^ trip.Dst)
	if apart == 0 {
		apart = uint32(f.Routers)
	}
	steps := b.nearer[:bits.OnesCount32(apart)]
	for i := range steps {
		c := f.FirstChannel[node] + b.across[bits.TrailingZeros32(apart)]
		steps[i].Channel, steps[i].Link = c, f.FirstLink(c)
		apart &= apart - 1
	}
	return steps
}

func (b *branching) vote(link, members int32) *poll {
	p := &b.polls[link]
	if p.votes == 0 {
		b.asked = append(b.asked, link)
	}
	p.votes += members
	return p
}

// offer makes a flock of some members, with an option for each link among their steps. An escape counts only if all are.
func (b *branching) offer(first, end int32, steps []fabric.Step) {
	number, firstOption := int32(len(b.flocks)), int32(len(b.options))
	usual := slices.ContainsFunc(steps, func(step fabric.Step) bool { return !step.Escape })
	for i := range steps {
		if step := &steps[i]; (!step.Escape || !usual) && b.polls[step.Link].latest <= firstOption {
			p := b.vote(step.Link, end-first)
			b.options = append(b.options, option{number, p.latest, *step})
			p.latest = int32(len(b.options))
		}
	}
	b.flocks = append(b.flocks, flock{first, end, firstOption, int32(len(b.options))})
}

// mostWanted returns a step over each of the links that have the most votes, among those that are still to be awarded.
func (b *branching) mostWanted() []fabric.Step {
	most, steps := int32(1), b.steps[:0]
	for _, link := range b.asked {
		if p := b.polls[link]; p.latest > 0 && p.votes >= most {
			if p.votes > most {
				most, steps = p.votes, steps[:0]
			}
			steps = append(steps, b.options[p.latest-1].step)
		}
	}
	b.steps = steps
	return steps
}

// award gives a link to the flocks that may take it and have none. It returns their number.
func (b *branching) award(link int32, members []member) (flocks int) {
	p := &b.polls[link]
	for ; p.latest > 0; p.latest = b.options[p.latest-1].earlier {
		o := &b.options[p.latest-1]
		f := &b.flocks[o.flock]
		for _, other := range b.options[f.firstOption:f.endOption] {
			if other.step.Link != link {
				b.polls[other.step.Link].votes -= f.end - f.first
			}
		}
		for i := f.first; i < f.end; i++ {
			members[i].link, members[i].then = link, o.step.State
		}
		if f.first < f.end {
			*f, flocks = flock{}, flocks+1
		}
	}
	return flocks
}

// sort puts the members in order of link, by counting, and clears the polls. Each link's votes are by now its members.
func (b *branching) sort(members []member) {
	if !slices.IsSortedFunc(members, func(a, b member) int { return int(a.link - b.link) }) {
		slices.Sort(b.asked)
		place := int32(len(members))
		for _, link := range slices.Backward(b.asked) {
			place -= b.polls[link].votes
			b.polls[link].votes = place
		}
		b.sorted = append(b.sorted[:0], members...)
		var lost int32
		for _, m := range b.sorted {
			next := &lost
			if m.link != none {
				next = &b.polls[m.link].votes
			}
			members[*next] = m
			*next++
		}
	}
	for _, link := range b.asked {
		b.polls[link] = poll{}
	}
}
