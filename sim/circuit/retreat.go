package circuit

import (
	"slices"

	"dualnet/sim"
)

// block has a probe that finds a channel busy, at some distance from its source, wait there or go back.
func (e *engine) block(port, channel int32, distance int64) {
	if !e.hasRightOfWay(port) {
		e.refuse(port, distance)
		return
	}
	e.claimed = channel
	e.schedule(port, e.now+1)
}

// refuse sends a probe back. It frees each channel as it reaches the channel's start.
func (e *engine) refuse(port int32, distance int64) {
	c := &e.calls[port]
	e.blocked++
	e.counters.LostPasses += int64(c.held)
	home := e.now + distance
	for i := range c.held {
		e.free[c.path[i].slot] = home - c.path[i].distance
	}
	if c.held = 0; !c.fixed {
		c.path = c.path[:0]
	}
	if int(c.attempts) >= e.settings.Patience && !c.queued {
		c.queued = true
		e.starving = append(e.starving, port)
	}
	e.tryAgain(port, home)
}

// tryAgain backs off from the tick at which a source knows that an attempt has failed.
func (e *engine) tryAgain(port int32, known int64) {
	const crowd, mostStretch = 64, 64
	c := &e.calls[port]
	if int(c.attempts) == e.settings.Retry.MaxAttempts {
		e.drop(port, sim.GivenUp, known)
		return
	}
	periods := e.settings.Retry.Backoff.Draw(int(c.Flits), int(c.attempts), &e.stream)
	if c.queued && !e.hasRightOfWay(port) { // its probes would mostly block others
		periods *= min(mostStretch, 1+len(e.starving)/crowd)
	}
	e.probeAt(port, max(e.now+1, known+int64(periods)*e.timing.Period))
}

// probeAt starts a port's next probe at a tick to come. No other can want the port's own channel,
// so unless faults may come between, the probe takes that now, and needs no event for it.
func (e *engine) probeAt(port int32, tick int64) {
	if !e.foresees {
		e.agenda.Add(tick, port)
		return
	}
	now := e.now
	e.now, e.calls[port].resentAt = tick, tick
	e.act(port)
	e.now = now
}

// drop ends a port's packet at a tick, from which the port can go on with the next.
func (e *engine) drop(port int32, fate sim.Fate, at int64) {
	c := &e.calls[port]
	e.ports.Drop(c.Parcel, fate, max(at, e.now+1), c.attempts)
	c.Parcel, c.path = nil, c.path[:0]
	e.leaveQueue(port)
	e.agenda.Add(at, port)
}

func (e *engine) leaveQueue(port int32) {
	if !e.calls[port].queued {
		return
	}
	e.calls[port].queued = false
	if e.hasRightOfWay(port) {
		e.starving, e.claimed = e.starving[1:], none
		return
	}
	i := slices.Index(e.starving, port)
	e.starving = slices.Delete(e.starving, i, i+1)
}
