package deflection

import (
	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology/hot"
	"dualnet/topology/random"
)

// source is the sending side of a port.
type source struct {
	packet *packet // whose flits it is sending, or nil
	waited int32   // ticks for which its next flit has been kept back, up to its patience
	listed bool    // in engine.sending
}

func (e *engine) enlist(port int32) {
	if s := &e.sources[port]; !s.listed {
		s.listed = true
		e.sending = append(e.sending, port)
	}
}

// sendOwnFlits lets each port send one flit. They go in random order, which decides whose is oldest.
func (e *engine) sendOwnFlits() {
	if len(e.sending) == 0 {
		return
	}
	random.Shuffle(&e.stream, e.sending)
	paused := e.starving > 0
	for _, port := range e.sending {
		e.sendOwnFlit(port, paused)
	}
	still := e.sending[:0]
	for _, port := range e.sending {
		if s := &e.sources[port]; s.packet != nil || e.ports.Expects(port, e.now+1) {
			still = append(still, port)
		} else {
			s.listed = false
		}
	}
	e.sending = still
}

func (e *engine) sendOwnFlit(port int32, paused bool) {
	s, patience := &e.sources[port], int32(e.settings.Patience)
	for s.packet != nil || e.admit(port) {
		switch {
		case e.channels.taken(e.firstSource + port):
			if s.waited < patience {
				if s.waited++; s.waited == patience {
					e.starving++
				}
			}
			return
		case s.waited == patience:
			e.starving--
		case paused:
			return
		}
		p := s.packet
		s.waited = 0
		step := e.firstStep(port, p.Trip.Dst)
		if step == nil {
			s.packet, p.unreachable = nil, true
			e.end(p, p.unsent, e.now+1)
			continue
		}
		if p.unsent == p.Flits {
			p.Parcel.Start(e.now)
		}
		if p.unsent--; p.unsent == 0 {
			s.packet = nil
		}
		e.launch(p, step)
		return
	}
}

// launch sends a packet's next flit.
func (e *engine) launch(p *packet, step *fabric.Step) {
	e.sent++
	last := len(e.fresh)
	e.fresh = append(e.fresh, flit{})
	f := &e.fresh[last]
	f.packet, f.rank, f.trip.Src, f.trip.Dst, f.trip.State = p, e.sent, p.Trip.Src, p.Trip.Dst, step.State
	if e.send(f, step.Channel, step.Link); f.node < 0 {
		e.leave(f)
		e.fresh = e.fresh[:last]
	}
}

// admit takes up a port's next packet, if it has one.
func (e *engine) admit(port int32) bool {
	part, ok := e.ports.Take(port, e.now)
	if ok {
		p := e.packets.Get()
		*p = packet{} // the copy of a whole one would stall
		p.Parcel, p.Trip.Src, p.Trip.Dst, p.Flits = part.Parcel, part.Trip.Src, part.Trip.Dst, part.Flits
		p.unsent, p.owed, p.attempts = part.Flits, part.Flits, 1
		e.sources[port].packet = p
	}
	return ok
}

// enterAgain sends on those of the flits that have come to a port, and returns the others.
// It changes all before it moves any, since the copy of a flit that has only just been changed stalls the processor.
func (e *engine) enterAgain(flits []flit) (others []flit) {
	e.staying, e.entered = e.staying[:0], e.entered[:0]
	for i := range flits {
		f := &flits[i]
		if f.node = e.nodeAt(f.node); f.node < e.fabric.Routers {
			e.staying = append(e.staying, int32(i))
		} else if e.enter(f) {
			e.entered = append(e.entered, int32(i))
		}
	}
	for _, i := range e.entered {
		e.joining.Add(e.now+e.timing.Link+e.timing.Router, flits[i])
	}
	if len(e.staying) < len(flits) {
		for place, i := range e.staying {
			flits[place] = flits[i]
		}
	}
	return flits[:len(e.staying)]
}

// enter deals with a flit at a port, and reports whether it is on its way to a router by a link of the usual length.
// If faults leave it no route from there, its own source tries.
func (e *engine) enter(f *flit) bool {
	port := f.node - e.fabric.Routers
	f.trip.Src, f.astray, f.loss = port, false, 0
	switch step := e.firstStep(port, f.trip.Dst); {
	case step == nil && port == f.packet.Trip.Src:
		f.packet.unreachable = true
		e.end(f.packet, 1, e.now+1)
	case step == nil:
		e.lose(f, &e.blocked)
	case e.channels.taken(step.Channel):
		e.joining.Add(e.now+1, *f)
	default:
		f.trip.State = step.State
		if e.send(f, step.Channel, step.Link); f.node >= 0 {
			return true
		}
		e.leave(f)
	}
	return false
}

// firstStep draws a plan, and returns the step from a source, or nil if there is none.
func (e *engine) firstStep(src, dst int32) *fabric.Step {
	if e.entrances != nil {
		return hot.At(e.entrances, src)
	}
	return e.drawFirstStep(src, dst)
}

func (e *engine) drawFirstStep(src, dst int32) *fabric.Step {
	return e.choose(e.guide.Steps(e.fabric.Routers+src, fabric.Trip{Src: src, Dst: dst, State: e.guide.Plan(&e.stream)}))
}

// lose has a flit's own source send it again, once word has come back as fast as the flit went.
func (e *engine) lose(f *flit, cause *int64) {
	*cause++
	e.counters.Resends++
	e.counters.ResentFlits++
	e.counters.LostPasses += int64(f.hops)
	back := int64(f.hops) * (e.timing.Router + e.timing.Link)
	f.packet.attempts++
	f.node, f.hops = e.fabric.Routers+f.packet.Trip.Src, 0
	e.joining.Add(e.now+max(1, back), *f)
}

// end notes that so many of a packet's flits end at a tick, and reports the packet with its last.
func (e *engine) end(p *packet, flits int32, at int64) {
	p.ended = max(p.ended, at)
	if p.owed -= flits; p.owed > 0 {
		return
	}
	p.Parcel.Arrived, p.Parcel.Loss = max(p.Parcel.Arrived, p.ended), max(p.Parcel.Loss, p.loss)
	if p.unreachable {
		e.ports.Drop(p.Parcel, sim.Unreachable, e.now+1, p.attempts*int32(hot.One(p.Parcel.Begun())))
	} else {
		// The flits' mean is rounded up or down at random, so that the mean over packets is right.
		hops := (p.hops + int64(e.stream.IntN(int(p.Flits)))) / int64(p.Flits)
		e.ports.Deliver(p.Parcel, at, int32(hops), p.attempts)
	}
	e.packets.Put(p)
}
