package queued

import (
	"dualnet/sim/internal/fabric"
	"dualnet/topology/hot"
	"dualnet/topology/memory"
)

// islip matches each router's inputs to its outputs by McKeown's iSLIP. In each iteration, every
// unmatched output grants the first unmatched input that requests it, counting from its pointer,
// and every input accepts its first grant, counting from its own. A match in the first
// iteration moves both pointers one past it.
type islip struct {
	routers []crossbar
	inputs  []inputArbiter  // numbered as in a Fabric
	outputs []outputArbiter // by channel
	// sets has for each router the inputs that have a request, the outputs that have one, and then
	// for each output the inputs that request it.
	sets hot.Set
}

// crossbar is one router. It numbers its ports from 0.
type crossbar struct {
	firstInput, firstOutput int32
	inputs, outputs         int32
	firstSet, firstRequests int32 // in islip.sets
	pending                 int32 // requests
	iterations              int32

	alarm     int64 // the tick of its latest matchUp event
	hintShift uint8
}

type inputArbiter struct {
	pointer, requests int32
	grant             int32 // the best in this iteration, or none
}

type outputArbiter struct {
	pointer, requests int32
	partners          int32 // the XOR of the inputs that request it, and so the input if there is one
	hints             hints // of those inputs
}

type match struct{ input, output int32 }

func newISLIP(f *fabric.Fabric, iterations func(ports int32) int) islip {
	a := islip{
		routers: make([]crossbar, f.Routers), inputs: memory.Allocate[inputArbiter](int(f.FirstInput[f.Routers])),
		outputs: memory.Allocate[outputArbiter](int(f.RouterChannels())),
	}
	var words int32
	for i := range a.routers {
		inputs, outputs := f.FirstInput[i+1]-f.FirstInput[i], f.FirstChannel[i+1]-f.FirstChannel[i]
		a.routers[i] = crossbar{
			firstInput: f.FirstInput[i], firstOutput: f.FirstChannel[i], inputs: inputs, outputs: outputs,
			firstSet: words, firstRequests: words + hot.SetWords(inputs) + hot.SetWords(outputs),
			iterations: int32(iterations(max(inputs, outputs))), hintShift: hintShift(hot.SetWords(inputs)),
		}
		words = a.routers[i].firstRequests + outputs*hot.SetWords(inputs)
	}
	a.sets = memory.Allocate[uint64](int(words))
	for i := range a.inputs {
		a.inputs[i].grant = none
	}
	return a
}

// active returns the inputs and the outputs that have a request.
func (a *islip) active(r *crossbar) (inputs, outputs hot.Set) {
	middle := r.firstSet + hot.SetWords(r.inputs)
	return a.sets[r.firstSet:middle], a.sets[middle:r.firstRequests]
}

func (a *islip) requestsOf(r *crossbar, output int32) hot.Set {
	words := hot.SetWords(r.inputs)
	return a.sets[r.firstRequests+output*words:][:words]
}

// requestWord returns the word of requestsOf that has an input.
func (a *islip) requestWord(r *crossbar, input, output int32) *uint64 {
	return hot.At(a.sets, r.firstRequests+output*hot.SetWords(r.inputs)+input>>6)
}

// setRequest says whether an input has a packet for an output.
func (a *islip) setRequest(r *crossbar, input, output int32, wanted bool) {
	word := a.requestWord(r, input, output)
	change := int32(hot.One(wanted)) - int32(*word>>(input&63)&1)
	if change == 0 {
		return
	}
	in, out := hot.At(a.inputs, r.firstInput+input), hot.At(a.outputs, r.firstOutput+output)
	*word ^= 1 << (input & 63)
	r.pending += change
	a.count(&in.requests, change, r.firstSet, input)
	a.count(&out.requests, change, r.firstSet+hot.SetWords(r.inputs), output)
	out.partners ^= input

	run, members := input>>6>>(r.hintShift&31), *word
	if r.hintShift > 0 && members == 0 && out.requests > 0 {
		rest := a.requestsOf(r, output)[run<<r.hintShift:]
		for _, other := range rest[:min(len(rest), 1<<r.hintShift)] {
			members |= other
		}
	}
	out.hints = out.hints&^(1<<(run&31)) | hints(hot.One(members != 0))<<(run&31)
}

// count changes a port's requests by one, and keeps the set of the ports that have any.
func (a *islip) count(requests *int32, change, firstWord, port int32) {
	*hot.At(a.sets, firstWord+port>>6) ^= uint64(hot.One(2**requests+change == 1)) << (port & 63)
	*requests += change
}

// match appends a matching of the free ports to matches. It uses up both sets, and leaves
// in freeOutputs only those that a further iteration might match.
func (a *islip) match(r *crossbar, freeInputs, freeOutputs hot.Set, matches []match) []match {
	for iteration := range r.iterations {
		first := len(matches)
		for output := range freeOutputs.All {
			input := a.grant(r, output, freeInputs)
			if input == none {
				freeOutputs.Remove(output)
				continue
			}
			// Outputs come in rising order, so the first at or past the pointer is best, or else the first of all.
			switch in := hot.At(a.inputs, r.firstInput+input); {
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
		a.accept(r, matches[first:], freeInputs, freeOutputs, iteration == 0)
	}
	return matches
}

// grant returns the input that an output grants, or none.
func (a *islip) grant(r *crossbar, output int32, freeInputs hot.Set) int32 {
	switch out := hot.At(a.outputs, r.firstOutput+output); {
	case out.requests != 1:
		return firstShared(a.requestsOf(r, output), freeInputs, out.pointer, out.hints, r.hintShift)
	case freeInputs.Has(out.partners):
		return out.partners
	}
	return none
}

func (a *islip) accept(r *crossbar, granted []match, freeInputs, freeOutputs hot.Set, firstIteration bool) {
	for i := range granted {
		m := &granted[i]
		in := hot.At(a.inputs, r.firstInput+m.input)
		m.output, in.grant = in.grant, none
		freeInputs.Remove(m.input)
		freeOutputs.Remove(m.output)
		if firstIteration {
			a.movePointers(r, *m)
		}
	}
}

// movePointers may leave one just past the last port, which counts as the first.
func (a *islip) movePointers(r *crossbar, m match) {
	hot.At(a.inputs, r.firstInput+m.input).pointer, hot.At(a.outputs, r.firstOutput+m.output).pointer = m.output+1, m.input+1
}
