package buffered

import (
	"slices"

	"dualnet/topology"
	"dualnet/topology/hot"
)

// plainRequest joins two sides of an allocator: side 0 is the input and side 1 the output.
type plainRequest struct {
	side        [2]int
	speculative bool
	buffer      *plainBuffer
	vc          *plainVC
	hop         topology.Hop
}

// turns is the round-robin position of each arbiter, by side.
type turns struct{ next map[[2]int]int }

// sooner reports whether a comes before b in a round that begins at first.
func sooner(a, b, first int) bool {
	if a >= first != (b >= first) {
		return a >= first
	}
	return a < b
}

// arbitrate keeps one request for each arbiter of a side.
func (t *turns) arbitrate(requests []plainRequest, side int, priorities bool) []plainRequest {
	return slices.DeleteFunc(slices.Clone(requests), func(r plainRequest) bool {
		return slices.ContainsFunc(requests, func(rival plainRequest) bool {
			switch {
			case rival.side[side] != r.side[side]:
				return false
			case priorities && rival.speculative != r.speculative:
				return r.speculative
			}
			return sooner(rival.side[1-side], r.side[1-side], t.next[[2]int{side, r.side[side]}])
		})
	})
}

func (t *turns) allocate(requests []plainRequest, name Allocator, iterations int) (matches []plainRequest) {
	if t.next == nil {
		t.next = map[[2]int]int{}
	}
	first := hot.One(name != InputFirst)
	for i := 0; i == 0 || name == ISLIP && i < iterations; i++ {
		for _, r := range t.arbitrate(t.arbitrate(requests, first, name != ISLIP), 1-first, name != ISLIP) {
			matches = append(matches, r)
			requests = slices.DeleteFunc(requests, func(o plainRequest) bool { return o.side[0] == r.side[0] || o.side[1] == r.side[1] })
			if i == 0 {
				t.next[[2]int{0, r.side[0]}], t.next[[2]int{1, r.side[1]}] = r.side[1]+1, r.side[0]+1
			}
		}
	}
	return matches
}

func (e *plain) stepBookSim(n *plainNode, heads []*plainBuffer) {
	var forVCs, forSwitch []plainRequest
	for _, b := range heads {
		hop, free := e.offer(n, b)
		if free != nil && b.up != nil && !e.Speculative && n.allocation.join(e.now, int64(e.VCAllocTicks)) > e.now {
			continue
		}
		for _, vc := range free {
			forVCs = append(forVCs, plainRequest{side: [2]int{b.input*e.VCs + b.index, vc.number}, buffer: b, vc: vc, hop: hop})
		}
		if e.Speculative && b.up != nil && slices.ContainsFunc(free, func(vc *plainVC) bool { return vc.credits > 0 }) {
			forSwitch = n.ask(forSwitch, plainRequest{side: [2]int{b.input, int(hop.Output)}, buffer: b, speculative: true})
		}
	}
	allocator, delay := e.VCAllocator, int64(e.VCAllocTicks)
	if n.name.IsSource() {
		allocator, delay = InputFirst, 0
	} else if e.Speculative {
		delay = 1
	}
	for _, r := range n.vcTurns.allocate(forVCs, allocator, e.AllocatorIterations) {
		e.grant(r.buffer, r.vc, r.hop, e.now+delay)
	}
	for _, b := range n.buffers {
		if e.canSend(b) {
			forSwitch = n.ask(forSwitch, plainRequest{side: [2]int{b.input, b.out.channel.index}, buffer: b})
		}
	}
	for _, r := range n.switchTurns.allocate(forSwitch, e.SwitchAllocator, e.AllocatorIterations) {
		b := r.buffer
		if n.nextVC[b.input] = b.index + 1; b.out != nil && b.out.credits > 0 {
			c := b.out.channel
			if c.lastOut = max(c.lastOut+1, e.now); b.up != nil {
				c.lastOut = max(c.lastOut, n.crossing.join(e.now, int64(e.SwitchTicks)))
			}
			e.send(b, c.lastOut-e.now)
		}
	}
}

// ask adds a request for the switch. An input makes only one for each output.
func (n *plainNode) ask(requests []plainRequest, r plainRequest) []plainRequest {
	i := slices.IndexFunc(requests, func(o plainRequest) bool { return o.side == r.side })
	if i < 0 {
		return append(requests, r)
	}
	if old := requests[i]; old.speculative && !r.speculative ||
		old.speculative == r.speculative && sooner(r.buffer.index, old.buffer.index, n.nextVC[r.buffer.input]) {
		requests[i] = r
	}
	return requests
}
