package queued

import (
	"math/bits"

	"dualnet/sim/internal/fabric"
	"dualnet/topology/hot"
	"dualnet/traffic"
)

// switches is the routers with virtual output queues. A matched input and output stay joined
// while the packet, or a burst of a worm, crosses.
type switches struct {
	islip
	inputSlots slots // when each input is free
	stirred    roll  // routers to match in this tick

	freeInputs, freeOutputs hot.Set
	matches                 []match // of one router
	pairs                   []pair  // the matches of a batch of routers
	matched                 []matched
}

// matched is a router whose matching is known.
type matched struct {
	router int32
	end    int   // of its pairs
	next   int64 // as match returns it
}

// pair is a matched channel and input, with their queue once that has been found.
type pair struct{ channel, input, queue int32 }

func newSwitches(m *model, f *fabric.Fabric) *switches {
	s := &switches{islip: newISLIP(f, m.iterations), inputSlots: newSlots(int(f.FirstInput[f.Routers]), m.Timing.Period)}
	s.stirred.members = make(hot.Set, hot.SetWords(f.Routers))
	var widest int32
	for _, r := range s.routers {
		widest = max(widest, r.inputs, r.outputs)
	}
	s.freeInputs, s.freeOutputs = make(hot.Set, hot.SetWords(widest)), make(hot.Set, hot.SetWords(widest))
	return s
}

// request tells a router's iSLIP whether a bounded queue can send.
func (e *engine) request(at int32) {
	if q := &e.queues[at]; q.front != nil {
		c, input := q.channel, q.front.input
		e.setRequest(c, input, e.burst(at) > 0)
	}
}

func (e *engine) setRequest(c, input int32, wanted bool) {
	s, router := e.switches, e.channels[c].node
	r := &s.routers[router]
	if s.setRequest(r, input, c-r.firstOutput, wanted); wanted {
		s.stirred.add(router)
	}
}

// matchSwitches runs iSLIP wherever something has changed. Routers go in order of number, and so of their memory.
func (e *engine) matchSwitches() {
	s := e.switches
	for all, i := s.stirred.call(), 0; i < len(all); i += fetchAhead {
		routers := batchAt(all, i)
		if e.cold() {
			e.fetchSwitches(routers)
		}
		s.pairs, s.matched = s.pairs[:0], s.matched[:0]
		for _, router := range routers {
			next := e.match(&s.routers[router])
			s.matched = append(s.matched, matched{router, len(s.pairs), next})
		}
		first := 0
		for _, m := range s.matched {
			e.cross(m, first)
			first = m.end
		}
	}
}

// cross sends what a router has matched, which are the pairs from first on, and sets its alarm.
func (e *engine) cross(m matched, first int) {
	s, next := e.switches, m.next
	r := &s.routers[m.router]
	for i := first; i < m.end; i++ {
		if i%fetchAhead == 0 {
			e.findQueues(batchAt(s.pairs, i))
		}
		p := s.pairs[i]
		flits, more := e.sendMatched(p.queue)
		s.inputSlots.take(r.firstInput+p.input, e.now, flits)
		next = min(next, e.now+int64(flits))
		s.setRequest(r, p.input, p.channel-r.firstOutput, more)
	}
	if e.timing.Period > 1 {
		next = e.now + 1 // other slots are free then
	}
	if r.pending > 0 && r.alarm != next {
		r.alarm = next
		e.agenda.Add(next, event{kind: matchUp, index: m.router})
	}
}

func (e *engine) findQueues(pairs []pair) {
	if e.cold() && e.directory != nil {
		e.fetchPooled(pairs)
		e.fetchPairs(pairs)
	}
	for i := range pairs {
		pairs[i].queue = e.queueAt(pairs[i].channel, pairs[i].input)
	}
	if e.cold() {
		e.fetchMatched(pairs)
	}
}

// sendMatched returns the flits that a queue sends, and whether it could send more.
func (e *engine) sendMatched(at int32) (flits int32, more bool) {
	if !e.bounded {
		flits = e.queues[at].front.flits
		e.send(at)
		return flits, e.keepQueue(at)
	}
	flits = e.burst(at)
	e.sendBurst(at, flits)
	return flits, e.burst(at) > 0
}

// match appends a router's matches in this tick to the pairs. It returns the next tick at
// which a request that shares no port with them may be served.
func (e *engine) match(r *crossbar) int64 {
	s := e.switches
	inputs, outputs := s.active(r)
	if r.pending == 1 {
		m := match{inputs.First(), outputs.First()}
		if free := max(s.inputSlots.next(r.firstInput+m.input, e.now), e.outputs.next(r.firstOutput+m.output, e.now)); free > e.now {
			return free
		}
		s.movePointers(r, m)
		s.pairs = append(s.pairs, pair{channel: r.firstOutput + m.output, input: m.input})
		return traffic.Never
	}
	freeInputs, freeOutputs := s.freeInputs[:len(inputs)], s.freeOutputs[:len(outputs)]
	next := e.outputs.sift(outputs, r.firstOutput, e.now, freeOutputs)
	output := freeOutputs.First()
	if output == none {
		return next
	}
	if freeOutputs.Remove(output); freeOutputs.First() == none {
		copy(freeInputs, inputs)
		return min(next, e.matchAlone(r, output, freeInputs))
	}
	freeOutputs.Add(output)
	next = min(next, s.inputSlots.sift(inputs, r.firstInput, e.now, freeInputs))
	s.matches = s.match(r, freeInputs, freeOutputs, s.matches[:0])
	for _, m := range s.matches {
		s.pairs = append(s.pairs, pair{channel: r.firstOutput + m.output, input: m.input})
	}
	if freeOutputs.First() != none { // the iterations ran out
		next = e.now + 1
	}
	return next
}

// matchAlone is match for a router's only free output, which asks its inputs in turn, and not all, whether they are free.
func (e *engine) matchAlone(r *crossbar, output int32, untried hot.Set) int64 {
	s, next := e.switches, int64(traffic.Never)
	for input := s.grant(r, output, untried); input != none; input = s.grant(r, output, untried) {
		free := s.inputSlots.next(r.firstInput+input, e.now)
		if free == e.now {
			s.movePointers(r, match{input, output})
			s.pairs = append(s.pairs, pair{channel: r.firstOutput + output, input: input})
			return traffic.Never
		}
		next = min(next, free)
		untried.Remove(input)
	}
	return next
}

// sift sets free to those of the ports, numbered from first, that are free now. It returns the
// first tick at which another is.
func (s *slots) sift(ports hot.Set, first int32, now int64, free hot.Set) int64 {
	soonest := uint64(traffic.Never - now - 1) // less 1, so that the free ones wrap round and never win
	for w, word := range ports {
		times := s.nextOfEach(first+int32(w<<6), word, now)
		for rest := word; rest != 0; rest &= rest - 1 {
			wait := *hot.At(times, bits.TrailingZeros64(rest)) - now - 1
			word &^= rest & -rest &^ uint64(wait>>63)
			soonest = min(soonest, uint64(wait))
		}
		free[w] = word
	}
	return now + 1 + int64(soonest)
}
