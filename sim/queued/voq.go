package queued

import (
	"math/bits"
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/traffic"
)

// switches is the routers with virtual output queues. A matched input and output stay joined
// while the packet, or a burst of a worm, crosses.
type switches struct {
	routers []crossbar
	inputs  slots   // when each input is free
	stirred []int32 // routers to match in this tick

	freeInputs, freeOutputs set
	matches                 []match // of a batch of routers
	matched                 []matched
}

// matched is a router whose matching is known.
type matched struct {
	router int32
	end    int   // of its matches
	next   int64 // as match returns it
}

type crossbar struct {
	islip
	stirred bool
	alarm   int64 // the tick of its latest matchUp event
}

func newSwitches(m *model, f *fabric.Fabric) *switches {
	s := &switches{routers: make([]crossbar, f.Routers), inputs: newSlots(int(f.FirstInput[f.Routers]), m.Timing.Period)}
	var widest int32
	for r := range s.routers {
		inputs, outputs := f.FirstInput[r+1]-f.FirstInput[r], f.FirstChannel[r+1]-f.FirstChannel[r]
		s.routers[r].islip = newISLIP(inputs, outputs, m.iterations(max(inputs, outputs)))
		widest = max(widest, inputs, outputs)
	}
	s.freeInputs, s.freeOutputs = make(set, setWords(widest)), make(set, setWords(widest))
	return s
}

func (s *switches) stir(router int32) {
	if r := &s.routers[router]; !r.stirred {
		r.stirred = true
		s.stirred = append(s.stirred, router)
	}
}

// request tells a router's iSLIP whether a queue can send.
func (e *engine) request(at int32) {
	c := e.queues[at].channel
	e.setRequest(c, at-e.channels[c].firstQueue, e.canSend(at))
}

func (e *engine) setRequest(c, input int32, wanted bool) {
	router := e.fabric.Channels[c].Node
	e.switches.routers[router].setRequest(input, c-e.fabric.FirstChannel[router], wanted)
	if wanted {
		e.switches.stir(router)
	}
}

func (e *engine) canSend(at int32) bool {
	return e.queues[at].front != nil && (e.rooms == nil || e.burst(at) > 0)
}

// matchSwitches runs iSLIP wherever something has changed, and reports whether it ran at all.
func (e *engine) matchSwitches() bool {
	s := e.switches
	if s == nil || len(s.stirred) == 0 {
		return false
	}
	for routers := range slices.Chunk(s.stirred, fetchAhead) {
		e.fetchSwitches(routers)
		s.matches, s.matched = s.matches[:0], s.matched[:0]
		for _, router := range routers {
			next := e.match(router)
			s.matched = append(s.matched, matched{router, len(s.matches), next})
		}
		e.fetchMatched()
		first := 0
		for _, m := range s.matched {
			e.cross(m.router, s.matches[first:m.end], m.next)
			first = m.end
		}
	}
	s.stirred = s.stirred[:0]
	return true
}

// cross sends what a router has matched, and sets its alarm for a tick no later than next.
func (e *engine) cross(router int32, matches []match, next int64) {
	s, firstInput, firstOutput := e.switches, e.fabric.FirstInput[router], e.fabric.FirstChannel[router]
	r := &s.routers[router]
	r.stirred = false
	for _, m := range matches {
		at := e.channels[firstOutput+m.output].firstQueue + m.input
		flits := e.queues[at].front.flits
		if e.rooms == nil {
			e.send(at)
		} else {
			flits = e.burst(at)
			e.sendBurst(at, flits)
		}
		s.inputs.take(firstInput+m.input, e.now, flits)
		next = min(next, e.now+int64(flits))
		r.setRequest(m.input, m.output, e.canSend(at))
	}
	if e.timing.Period > 1 {
		next = e.now + 1 // other slots are free then
	}
	if r.pending > 0 && r.alarm != next {
		r.alarm = next
		e.agenda.Add(next, event{kind: matchUp, index: router})
	}
}

// match appends a router's matches in this tick to those of its batch. It returns the next tick at
// which a request that shares no port with them may be served.
func (e *engine) match(router int32) int64 {
	s, firstInput, firstOutput := e.switches, e.fabric.FirstInput[router], e.fabric.FirstChannel[router]
	r := &s.routers[router]
	if r.pending == 1 {
		m := match{r.inputs.active.first(), r.outputs.active.first()}
		if free := max(s.inputs.next(firstInput+m.input, e.now), e.outputs.next(firstOutput+m.output, e.now)); free > e.now {
			return free
		}
		r.movePointers(m)
		s.matches = append(s.matches, m)
		return traffic.Never
	}
	freeInputs, freeOutputs := s.freeInputs[:len(r.inputs.active)], s.freeOutputs[:len(r.outputs.active)]
	next := min(s.inputs.sift(r.inputs.active, firstInput, e.now, freeInputs), e.outputs.sift(r.outputs.active, firstOutput, e.now, freeOutputs))
	s.matches = r.match(freeInputs, freeOutputs, s.matches)
	if freeOutputs.first() != none { // the iterations ran out
		next = e.now + 1
	}
	return next
}

// sift sets free to those of the ports, numbered from first, that are free now. It returns the
// first tick at which another is.
func (s *slots) sift(ports set, first int32, now int64, free set) int64 {
	soonest := uint64(traffic.Never - now - 1) // less 1, so that the free ones wrap round and never win
	for w, word := range ports {
		var open uint64
		for ; word != 0; word &= word - 1 {
			bit := bits.TrailingZeros64(word)
			wait := uint64(s.next(first+int32(w<<6+bit), now) - now - 1)
			open |= wait >> 63 << bit
			soonest = min(soonest, wait)
		}
		free[w] = open
	}
	return now + 1 + int64(soonest)
}
