package circuit

import (
	"slices"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
)

// act moves a port's probe one step, starting one if there is none.
func (e *engine) act(port int32) {
	c := &e.calls[port]
	if c.held < len(c.path) {
		e.retrace(port, c)
		return
	}
	if c.Parcel == nil {
		part, ok := e.ports.Take(port, e.now)
		if !ok {
			c.busy = false
			return
		}
		c.Part, c.attempts, c.fixed = part, 0, e.oneWay
	}
	if len(c.path) == 0 {
		c.node, c.distance, c.loss, c.Trip.State, c.foreseen = e.fabric.Routers+port, 0, 0, e.guide.Plan(&e.stream), false
	}
	step := &c.step[0]
	if !c.foreseen {
		step = e.choose(port)
	}
	if step != nil {
		if slot := e.freeSlot(port, step.Channel); slot != none {
			e.reserve(port, step, slot)
			return
		}
		c.step[0] = *step
	}
	steps := c.step[:]
	if c.foreseen = c.fixed && step != nil; !c.foreseen {
		steps = e.guide.Steps(c.node, c.Trip)
	}
	switch {
	case len(steps) == 0 && len(c.path) == 0:
		e.drop(port, sim.Unreachable, e.now)
	case e.cutLoop(port, steps):
	case len(steps) == 0:
		e.refuse(port, c.distance)
	default:
		e.block(port, steps[0].Channel, c.distance)
	}
}

// retrace is act for a probe that has not yet come as far as an earlier one.
func (e *engine) retrace(port int32, c *call) {
	h := &c.path[c.held]
	if h.slot = e.freeSlot(port, h.channel); h.slot == none {
		e.block(port, h.channel, h.distance)
		return
	}
	e.take(port, c, h.slot)
	next := c.distance
	if c.held < len(c.path) {
		next = c.path[c.held].distance
	}
	e.agenda.Add(e.now+next-h.distance+e.timing.Router, port)
}

// choose returns the step that the routing prefers among those with a free slot, or a step that has no rival, or else nil.
func (e *engine) choose(port int32) *fabric.Step {
	c := &e.calls[port]
	return e.guide.Select(c.node, c.Trip, &e.stream, func(step *fabric.Step) int64 {
		if e.freeSlot(port, step.Channel) == none {
			return fabric.Barred
		}
		return 0
	})
}

func (e *engine) freeSlot(port, channel int32) int64 {
	if channel == e.claimed && !e.hasRightOfWay(port) {
		return none
	}
	if e.timing.Period > 1 {
		return e.freeTick(&e.calls[port], channel)
	}
	if e.free[channel] > e.now {
		return none
	}
	return int64(channel)
}

func (e *engine) hasRightOfWay(port int32) bool { return len(e.starving) > 0 && e.starving[0] == port }

// take gives a probe the slot of its next channel.
func (e *engine) take(port int32, c *call, slot int64) {
	if c.held++; c.held == 1 {
		if c.attempts++; c.attempts == 1 {
			c.Parcel.Start(e.now)
		} else {
			e.counters.Resends++
		}
	}
	if e.hasRightOfWay(port) {
		e.claimed = none
	}
	e.free[slot] = reserved - int64(port)
}

// reserve takes a new step, and sends the probe on.
func (e *engine) reserve(port int32, step *fabric.Step, slot int64) {
	c, link := &e.calls[port], &e.fabric.Links[step.Link]
	e.take(port, c, slot)
	c.path, c.foreseen = append(c.path, hold{}), false
	h := &c.path[len(c.path)-1] // the copy of a whole one would stall
	h.slot, h.distance, h.input, h.loss, h.channel = slot, c.distance, c.input, c.loss, step.Channel
	if e.light != nil {
		c.loss += e.light.Through(c.input, step.Link)
	}
	crossing := int64(link.Length) * e.timing.Link
	c.node, c.input, c.distance, c.Trip.State = link.Router, link.Input, c.distance+crossing, step.State
	if link.Router == topology.ToSink {
		e.connect(port, e.now+crossing+e.header+c.distance)
		return
	}
	e.agenda.Add(e.now+crossing+e.timing.Router, port)
}

// cutLoop looks among the steps for a channel that the probe itself holds, as on a route that
// recirculates. It then releases the loop and takes that step, or no circuit could ever stand.
func (e *engine) cutLoop(port int32, steps []fabric.Step) bool {
	c := &e.calls[port]
	if e.fabric.Layered || !slices.ContainsFunc(steps, func(step fabric.Step) bool { return e.mayHold(port, step.Channel) }) {
		return false
	}
	for i, h := range c.path {
		j := slices.IndexFunc(steps, func(step fabric.Step) bool { return step.Channel == h.channel })
		if j < 0 {
			continue
		}
		for _, looped := range c.path[i:] {
			e.free[looped.slot] = e.now // at once, since the probe may need the same channels again
		}
		c.path, c.distance, c.input, c.loss = c.path[:i], h.distance, h.input, h.loss
		c.held, c.fixed = i, false
		e.reserve(port, &steps[j], h.slot)
		return true
	}
	return false
}

// mayHold reports whether a port's probe can be the one that has reserved a channel.
func (e *engine) mayHold(port, channel int32) bool {
	return e.timing.Period > 1 || e.free[channel] == reserved-int64(port)
}

// connect sends the data of a complete path from the tick at which the source has the
// acknowledgement. Each channel falls free when the last flit has passed it.
func (e *engine) connect(port int32, start int64) {
	c := &e.calls[port]
	end := start + int64(c.Flits)*e.timing.Period
	for _, h := range c.path {
		e.free[h.slot] = end + h.distance
	}
	flits := e.timing.InAllLanes(c.Parcel, port)
	if e.counters.Channels != nil {
		for _, h := range c.path[1:] {
			e.counters.Channels[h.channel] += flits
		}
	}
	if e.light != nil && e.reaches != nil {
		c.loss += e.lossInLaps(c.path)
	}
	routers, arrival := int32(len(c.path)-1), end-e.timing.Period+c.distance
	c.path, c.held = c.path[:0], 0
	e.leaveQueue(port)
	if e.light != nil && e.light.Corrupts(c.loss, int32(flits)) {
		e.bitErrors++
		e.counters.LostPasses += int64(routers)
		e.counters.ResentFlits += flits
		e.tryAgain(port, max(end, arrival+c.distance))
		return
	}
	c.Parcel.Loss = max(c.Parcel.Loss, c.loss)
	e.ports.Deliver(c.Parcel, arrival, routers, c.attempts)
	c.Parcel, c.sentAt = nil, end
	if c.busy = e.ports.Expects(port, end); c.busy {
		e.agenda.Add(end, port)
	}
}
