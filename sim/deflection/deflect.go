package deflection

import (
	"slices"

	"dualnet/topology"
	"dualnet/topology/hot"
)

// deflect sends a flit by another free output. Only faults, or links that are not paired, can leave it none.
func (e *engine) deflect(f *flit) {
	if !f.astray {
		f.astray = true
		e.counters.Deflections++
	}
	if link := e.bestFreeLink(f); link != none {
		e.send(f, e.fabric.ChannelOf(link), link)
	} else {
		f.node = stranded
	}
}

// worth ranks the links by which a flit can be deflected.
type worth int8

const (
	unusable worth = iota
	wrongSink
	elsewhere
	towards // its sink
)

// bestFreeLink draws one of the router's links of the highest worth, or returns none.
func (e *engine) bestFreeLink(f *flit) int32 {
	first, last := e.fabric.FirstLink(e.fabric.FirstChannel[f.node]), e.fabric.FirstLink(e.fabric.FirstChannel[f.node+1])
	if e.compass != nil {
		e.nearer = e.compass.Toward(int(f.node), int(f.trip.Dst), 0, e.nearer[:0])
	}
	if last-first >= wide {
		e.links = e.links[:0]
		for _, hop := range e.nearer {
			e.links = append(e.links, first+hop.Output)
		}
		if link := e.bestOf(e.links, first); link != none {
			return link
		}
		return e.deal(f.node, first, last)
	}
	return e.bestOf(e.freeLinks(first, last), first)
}

// bestOf draws among some links of a router, whose own begin at first.
func (e *engine) bestOf(links []int32, first int32) int32 {
	chosen, best, ties := int32(none), wrongSink, 0
	for _, link := range links {
		w := e.worthOf(link)
		if w == elsewhere && slices.ContainsFunc(e.nearer, func(hop topology.Hop) bool { return first+hop.Output == link }) {
			w = towards
		}
		switch {
		case w > best:
			chosen, best, ties = link, w, 1
		case w == best:
			if ties++; ties == 1 || e.stream.IntN(ties) == 0 {
				chosen = link
			}
		}
	}
	return chosen
}

// wide is the fewest links for which dealing is quicker than a look at each.
const wide = 8

// deck is how far a router's links have been dealt.
type deck struct {
	tick int64 // one past that of the last deal
	left int32
	seen int32 // links that have been looked at again, once none was left
}

// deal turns up a router's links in random order, until one is as good as any that leads no nearer. One that
// it passes over stays so for the tick, so that all the flits together look at each link once, and once more for a sink.
func (e *engine) deal(router, first, last int32) int32 {
	d, links := &e.decks[router], e.shuffled[first:last]
	if d.tick <= e.now {
		d.tick, d.left, d.seen = e.now+1, last-first, 0
	}
	for d.left > 0 {
		i := e.stream.IntN(int(d.left))
		d.left--
		link := links[i]
		links[i], links[d.left] = links[d.left], link
		if w := e.worthOf(link); w == elsewhere || w == wrongSink && e.fabric.Layered {
			return link
		}
	}
	for int(d.seen) < len(links) {
		link := links[d.seen]
		if d.seen++; e.worthOf(link) == wrongSink {
			return link
		}
	}
	return none
}

// freeLinks returns the links in a range whose channels are free. It does not branch on that, which would be hard to predict.
func (e *engine) freeLinks(first, last int32) []int32 {
	e.links = hot.Resized(e.links, int(last-first))
	count := 0
	for link := first; link < last; link++ {
		e.links[count] = link
		count += hot.One(!e.channels.taken(e.fabric.ChannelOf(link)))
	}
	return e.links[:count]
}

func (e *engine) worthOf(link int32) worth {
	end := e.ends[link]
	if end <= e.firstLong {
		end = e.fabric.Links[link].Router
	}
	switch {
	case e.channels.taken(e.fabric.ChannelOf(link)) || end == topology.Unwired || e.fabric.Failed(link, e.now):
		return unusable
	case end < 0:
		return wrongSink
	}
	return elsewhere
}
