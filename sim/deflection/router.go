package deflection

import (
	"math/bits"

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
	if e.guide.Fanned() {
		if fan := e.guide.Fan(f.node, f.trip); fan.Count > 0 {
			return e.try(f, e.chooseInFan(fan)) == 0
		}
	}
	steps := e.guide.Steps(f.node, f.trip)
	if len(steps) == 0 {
		f.node = stranded
		return true
	}
	step := &steps[0]
	if len(steps) > 1 {
		step = e.drawFree(steps)
	}
	if step == nil || e.channels.taken(step.Channel) {
		return false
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

// drawFree returns one of the steps whose channels are free, or nil. Among equally good ones its first draw mostly finds one.
func (e *engine) drawFree(steps []fabric.Step) *fabric.Step {
	if e.guide.Traits.Selection != topology.Weighted {
		if step := &steps[e.stream.IntN(len(steps))]; !e.channels.taken(step.Channel) {
			return step
		}
	}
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
		e.counters.Relayed++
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
