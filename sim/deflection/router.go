package deflection

import (
	"math/bits"
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/hot"
)

// advanceWave takes flits through their routers. They get the outputs that they want, oldest
// first. Then the rest are deflected, and so take nothing that another could have used.
// It returns those that stay in the wave.
func (e *engine) advanceWave(flits []flit) []flit {
	e.losers = hot.Resized(e.losers, len(flits))
	lost, steering := 0, e.guide.Steering()
	for i := range flits {
		if i%fetchAhead == 0 && e.cold {
			e.fetch(flits[i:min(i+fetchAhead, len(flits))])
		}
		f := &flits[i]
		f.hops++
		*hot.At(e.losers, lost) = int32(i)
		switch {
		case f.astray && !e.adopt(f):
			lost++
		case steering != nil:
			lost += e.try(f, *hot.At(e.fabric.FirstChannel, f.node)+int32(steering.Output(int(f.node), int(f.trip.Dst))))
		default:
			lost += hot.One(!e.route(f))
		}
	}
	for _, i := range e.losers[:lost] {
		e.deflect(&flits[i])
	}
	return e.closeRanks(flits)
}

// closeRanks returns the flits that stay in a wave, after it has dealt with the others.
// It sorts them without a branch, since which will leave is hard to predict.
func (e *engine) closeRanks(flits []flit) []flit {
	e.leavers = hot.Resized(e.leavers, len(flits))
	leavers, left := e.leavers, 0
	for i := range flits {
		f := flits[i]
		*hot.At(flits, left), *hot.At(leavers, i-left) = f, f
		left += hot.One(f.node >= 0)
	}
	for i := range len(flits) - left {
		e.leave(&leavers[i])
	}
	return flits[:left]
}

const fetchAhead = 64 // flits

// fetch reads what some flits will need, so that their cache misses overlap.
func (e *engine) fetch(flits []flit) {
	if e.guide.Tabulated() {
		for i := range flits {
			e.guide.Expect(flits[i].node, flits[i].trip, false)
		}
		e.guide.Touch()
	}
	var channels [fetchAhead]int32
	for i := range flits {
		channels[i] = e.guide.Nearby(flits[i].node, flits[i].trip)
	}
	for _, c := range channels[:len(flits)] {
		e.fetched += int64(e.channels.recent[c].tick) + int64(e.ends[c])
	}
}

// route sends a flit by a step that its routing permits, and reports false if it must take some other.
func (e *engine) route(f *flit) bool {
	var step *fabric.Step
	switch {
	case e.guide.Fanned():
		if fan := e.guide.Fan(f.node, f.trip); fan.Count > 0 {
			return e.try(f, e.chooseInFan(fan)) == 0
		}
	case e.guide.Escapes():
		step = e.drawFree(e.guide.Usual(f.node, f.trip))
	}
	if step == nil {
		steps := e.guide.Steps(f.node, f.trip)
		if len(steps) == 0 {
			f.node = stranded
			return true
		}
		if step = &steps[0]; len(steps) > 1 {
			step = e.chooseFree(steps)
		}
		if step == nil || e.channels.taken(step.Channel) {
			return false
		}
	}
	f.trip.State = step.State
	e.send(f, step.Channel, step.Link)
	return true
}

// try sends a flit by the first branch of a channel, with no State, unless the channel is taken. It returns 1 if so, and does not branch on that.
func (e *engine) try(f *flit, channel int32) int {
	link, free := e.fabric.FirstLink(channel), e.channels.take(channel)
	f.node, f.trip.State = f.node+(*hot.At(e.ends, link)-f.node)&-int32(free), 0
	if e.light != nil && free == 1 {
		e.dim(f, link)
	}
	return 1 - free
}

// chooseInFan draws one of a fan's free channels, or else returns one that is taken.
func (e *engine) chooseInFan(fan topology.Fan) int32 {
	if fan.Count == 1 {
		return int32(fan.First)
	}
	for range 1 + fan.Count/4 { // quicker than a look at each, unless few are free
		if i := e.stream.IntN(fan.Count); fan.Has(i) && !e.channels.taken(int32(fan.First+i)) {
			return int32(fan.First + i)
		}
	}
	e.links = hot.Resized(e.links, fan.Count)
	free, n := e.links, 0
	for i := range free {
		free[n] = int32(fan.First + i)
		n += hot.One(!e.channels.taken(free[n])) & hot.One(fan.Has(i))
	}
	if n == 0 {
		return int32(fan.First + bits.TrailingZeros64(^fan.Gaps))
	}
	return free[e.stream.IntN(n)]
}

// adopt gives a deflected flit a new route, as if it had entered at this router. Between the
// stages of a layered network there is none, and it drifts on to a sink.
func (e *engine) adopt(f *flit) bool {
	if e.fabric.Layered {
		return false
	}
	f.astray, f.trip.State = false, 0
	if home := e.homes[f.node]; home != none {
		f.trip.Src = home
		if step := e.firstStep(home, f.trip.Dst); step != nil {
			f.trip.State = step.State
		}
	}
	return true
}

// drawFree is chooseFree among steps that are equally good. Its first draw mostly finds one.
func (e *engine) drawFree(steps []fabric.Step) *fabric.Step {
	if len(steps) == 0 {
		return nil
	}
	if step := &steps[e.stream.IntN(len(steps))]; !e.channels.taken(step.Channel) {
		return step
	}
	return e.chooseFree(steps)
}

// chooseFree returns one of the steps whose channels are free, or nil.
func (e *engine) chooseFree(steps []fabric.Step) *fabric.Step {
	e.steps = hot.Resized(e.steps, len(steps))
	free, n := e.steps, 0
	for i := range steps {
		free[n] = steps[i]
		n += hot.One(!e.channels.taken(steps[i].Channel))
	}
	return e.choose(free[:n])
}

func (e *engine) choose(steps []fabric.Step) *fabric.Step {
	if len(steps) == 1 {
		return &steps[0]
	}
	return e.guide.Choose(steps, &e.stream, func(*fabric.Step) int64 { return 0 })
}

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

// send puts a flit on a link.
func (e *engine) send(f *flit, channel, link int32) {
	e.channels.take(channel)
	if f.node = *hot.At(e.ends, link); e.light != nil {
		e.dim(f, link)
	}
}

// dim adds the optical loss of a flit's way to a link.
func (e *engine) dim(f *flit, link int32) {
	f.loss += e.light.Through(f.input, link)
	f.input = e.fabric.Links[link].Input
}

// leave deals with a flit that has not been sent to a router by a link of the usual length.
func (e *engine) leave(f *flit) {
	switch {
	case f.node > firstSink:
		e.lose(f, &e.blocked)
	case f.node > e.firstLong:
		e.reachSink(f, firstSink-f.node, e.now+e.timing.Link)
	default:
		link := &e.fabric.Links[e.firstLong-f.node]
		if at := e.now + int64(link.Length)*e.timing.Link; link.Router == topology.ToSink {
			e.reachSink(f, link.Input, at)
		} else {
			e.joining.Add(at+e.timing.Router, *f)
		}
	}
}

func (e *engine) reachSink(f *flit, sink int32, at int64) {
	switch p := f.packet; {
	case e.light != nil && e.light.Corrupts(f.loss, 1):
		e.lose(f, &e.bitErrors)
	case sink == f.trip.Dst:
		p.hops += int64(f.hops)
		p.loss = max(p.loss, f.loss)
		e.end(p, 1, at)
	default:
		e.joining.Add(at, *f)
	}
}

// nodeAt returns the router or the source at the end of a link, given what endOf has for it, or else a node as it is.
func (e *engine) nodeAt(end int32) int32 {
	switch {
	case end >= 0:
		return end
	case end > e.firstLong:
		return e.fabric.Routers + firstSink - end
	}
	link := &e.fabric.Links[e.firstLong-end]
	if link.Router == topology.ToSink {
		return e.fabric.Routers + link.Input
	}
	return link.Router
}
