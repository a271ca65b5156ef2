package queued

import (
	"math/bits"
	"slices"
)

// set holds port numbers, one to a bit.
type set []uint64

func setWords(ports int32) int32 { return (ports + 63) / 64 }

func (s set) add(i int32)      { s[i>>6] |= 1 << (i & 63) }
func (s set) remove(i int32)   { s[i>>6] &^= 1 << (i & 63) }
func (s set) has(i int32) bool { return s[i>>6]>>(i&63)&1 != 0 }

// all yields the members in rising order. The one just yielded may be removed.
func (s set) all(yield func(int32) bool) {
	for w, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(int32(w<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// first returns the lowest member, or none.
func (s set) first() int32 {
	for i := range s.all {
		return i
	}
	return none
}

// firstShared returns the first member of both sets in round-robin order from start, or none.
// It passes over the words whose bits, mod 64, are not in hints.
func (s set) firstShared(t set, start int32, hints uint64) int32 {
	w := int(start >> 6)
	var word uint64
	if hints>>(w&63)&1 != 0 {
		word = s[w] & t[w] &^ (1<<(start&63) - 1)
	}
	for wrapped := false; word == 0; word = s[w] & t[w] {
		if w += 1 + bits.TrailingZeros64(bits.RotateLeft64(hints, -w-1)); w >= len(s) {
			if wrapped {
				return none
			}
			w, wrapped = bits.TrailingZeros64(hints), true
		}
	}
	return int32(w<<6 + bits.TrailingZeros64(word))
}

// islip matches one router's inputs to its outputs by McKeown's iSLIP. In each iteration, every
// unmatched output grants the first unmatched input that requests it, counting from its pointer,
// and every input accepts its first grant, counting from its own. A match in the first
// iteration moves both pointers one past it.
type islip struct {
	iterations      int
	inputs, outputs side
	requests        set // for each output, the set of inputs
	words           int32
	// hints has a word for each output, whose bit i says that it has a request in word i, mod 64. It is nil if they fit in one.
	hints   []uint64
	pending int32 // requests
}

// side is the inputs or the outputs.
type side struct {
	ports  []arbiter
	active set // those with a request
}

type arbiter struct {
	pointer  int32
	requests int32
	partners int32 // the XOR of the ports at their other ends, and so that port if there is one request
	grant    int32 // of an input: the best in this iteration, or none
}

type match struct{ input, output int32 }

func (s *side) count(port, partner, change int32) {
	s.ports[port].partners ^= partner
	if s.ports[port].requests += change; s.ports[port].requests == 0 {
		s.active.remove(port)
	} else {
		s.active.add(port)
	}
}

// after returns the port that follows one in round-robin order.
func (s *side) after(port int32) int32 {
	if int(port)+1 == len(s.ports) {
		return 0
	}
	return port + 1
}

func newISLIP(inputs, outputs int32, iterations int) islip {
	words, outputWords := setWords(inputs), setWords(outputs)
	arbiters, sets := slices.Repeat([]arbiter{{grant: none}}, int(inputs+outputs)), make(set, words+outputWords+outputs*words)
	var hints []uint64
	if words > 1 {
		hints = make([]uint64, outputs)
	}
	return islip{
		hints: hints, iterations: iterations, words: words, requests: sets[words+outputWords:],
		inputs: side{arbiters[:inputs], sets[:words]}, outputs: side{arbiters[inputs:], sets[words:][:outputWords]},
	}
}

func (a *islip) requestsOf(output int32) set { return a.requests[output*a.words:][:a.words] }

// setRequest says whether an input has a packet for an output.
func (a *islip) setRequest(input, output int32, wanted bool) {
	requests, change := a.requestsOf(output), int32(1)
	switch {
	case requests.has(input) == wanted:
		return
	case wanted:
		requests.add(input)
	default:
		requests.remove(input)
		change = -1
	}
	if a.hints != nil {
		var members uint64
		for w := int(input >> 6 & 63); w < len(requests); w += 64 {
			members |= requests[w]
		}
		a.hints[output] = a.hints[output]&^(1<<(input>>6&63)) | min(1, members)<<(input>>6&63)
	}
	a.pending += change
	a.inputs.count(input, output, change)
	a.outputs.count(output, input, change)
}

// match appends a matching of the free ports to matches. It uses up both sets, and leaves
// in freeOutputs only those that a further iteration might match.
func (a *islip) match(freeInputs, freeOutputs set, matches []match) []match {
	for iteration := range a.iterations {
		first := len(matches)
		for output := range freeOutputs.all {
			input := a.grant(output, freeInputs)
			if input == none {
				freeOutputs.remove(output)
				continue
			}
			// Outputs come in rising order, so the first at or past the pointer is best, or else the first of all.
			switch in := &a.inputs.ports[input]; {
			case in.grant == none:
				in.grant = output
				matches = append(matches, match{input: input})
			case in.grant < in.pointer && output >= in.pointer:
				in.grant = output
			}
		}
		if len(matches) == first {
			break
		}
		a.accept(matches[first:], freeInputs, freeOutputs, iteration == 0)
	}
	return matches
}

// grant returns the input that an output grants, or none.
func (a *islip) grant(output int32, freeInputs set) int32 {
	switch out := &a.outputs.ports[output]; {
	case out.requests != 1:
		hints := uint64(1)
		if a.hints != nil {
			hints = a.hints[output]
		}
		return a.requestsOf(output).firstShared(freeInputs, out.pointer, hints)
	case freeInputs.has(out.partners):
		return out.partners
	}
	return none
}

func (a *islip) accept(granted []match, freeInputs, freeOutputs set, firstIteration bool) {
	for i := range granted {
		m := &granted[i]
		in := &a.inputs.ports[m.input]
		m.output, in.grant = in.grant, none
		freeInputs.remove(m.input)
		freeOutputs.remove(m.output)
		if firstIteration {
			a.movePointers(*m)
		}
	}
}

func (a *islip) movePointers(m match) {
	a.inputs.ports[m.input].pointer = a.outputs.after(m.output)
	a.outputs.ports[m.output].pointer = a.inputs.after(m.input)
}
