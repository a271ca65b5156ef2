package buffered

import (
	"math"
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/random"
)

// steer routes the new heads by a routing's short cut.
func (t *tile) steer(steering topology.Steering) {
	firstChannel := table[uint32, int32](t.fabric.FirstChannel)
	for _, id := range t.asking {
		vc := t.ins.at(id)
		if vc.phase != unrouted {
			continue
		}
		p, node := t.front(id), t.node(id)
		channel := uint32(*firstChannel.at(uint32(node)))
		vc.left = p.Flits
		if !vc.isSource() {
			channel += uint32(steering.Output(int(node), int(p.Dst)))
		}
		t.settle(vc, channel)
	}
}

// settle has a head ask for any VC on the first branch of a channel.
func (t *tile) settle(vc *inVC, channel uint32) {
	vc.out, vc.ends[outputSide], vc.choices, vc.phase = t.firstVC(channel), channel, uint8(t.vcs), settled
}

// aim points a head that has not settled at the VCs that it asks for in this tick. If it asks
// for none, it has been dropped or put to sleep.
func (t *tile) aim(id inID) bool {
	vc, p := t.ins.at(id), t.front(id)
	vc.left = p.Flits
	steps := t.guide.Steps(t.node(id), p.trip())
	switch len(steps) {
	case 0:
		t.drop(id)
		return false
	case 1:
		t.point(vc, p, &steps[0], settled)
		return true
	}
	stream := draws(t.seed, p.rank, t.now)
	escapes := hasEscape(steps)
	switch selection := t.guide.Traits.Selection; {
	case selection == topology.Random && !escapes:
		t.point(vc, p, &steps[stream.IntN(len(steps))], settled)
	case selection == topology.Weighted && !escapes:
		t.point(vc, p, t.lightest(steps), settled)
	default:
		return t.adapt(id, steps, escapes, &stream)
	}
	return true
}

// need returns the credits that a VC must have to be granted to a head that asks for it.
func (t *tile) need(id inID) int32 {
	if vc := t.ins.at(id); vc.phase != flexible {
		return t.usualNeed(vc)
	}
	return t.front(id).need
}

func (t *tile) usualNeed(vc *inVC) int32 {
	if t.whole {
		return vc.left
	}
	return max(t.least, int32(one(vc.isSource())))
}

// needs returns the credits that a head needs for an ordinary step, and for an escape. A packet
// that could escape takes another VC only if it will not have to wait there with its tail
// hanging out, as Duato's condition requires.
func (t *tile) needs(vc *inVC, escapes bool) [2]int32 {
	usual := t.usualNeed(vc)
	if escapes {
		return [2]int32{max(usual, min(vc.left, t.buffer)), usual}
	}
	return [2]int32{usual, usual}
}

func hasEscape(steps []fabric.Step) bool {
	return slices.ContainsFunc(steps, func(step fabric.Step) bool { return step.Escape })
}

// draws returns the random numbers for a packet's choice in one tick. They do not depend on how
// often it has asked before, nor on which goroutine asks.
func draws(seed random.Stream, rank uint64, now int64) random.Stream {
	return seed.Fork(rank + random.Mix(uint64(now)))
}

// permitted returns the first and the number of the VCs that a step may use.
func (t *tile) permitted(step *fabric.Step) (outID, uint8) {
	first := t.link(step)
	if step.Class == topology.AnyClass {
		return first, uint8(t.vcs)
	}
	class, classes, vcs := outID(step.Class), outID(t.guide.Traits.Classes), outID(t.vcs)
	return first + class*vcs/classes, uint8((class+1)*vcs/classes - class*vcs/classes)
}

func (t *tile) point(vc *inVC, p *packet, step *fabric.Step, next phase) {
	vc.out, vc.choices = t.permitted(step)
	vc.ends[outputSide], vc.phase, p.nextState = uint32(step.Channel), next, step.State
}

// lightest returns the first step with the least product of queue and weight.
func (t *tile) lightest(steps []fabric.Step) (best *fabric.Step) {
	least := int64(never)
	for i := range steps {
		if cost := (t.queued(&steps[i]) + 1) * int64(steps[i].Weight); cost < least {
			best, least = &steps[i], cost
		}
	}
	return best
}

// queued returns the flits for which a step's link has spent credits.
func (t *tile) queued(step *fabric.Step) (flits int64) {
	first := t.link(step)
	for out := first; out < first+outID(t.vcs); out++ {
		room := t.outs.at(out).credits
		if t.whole {
			room = t.room(out)
		}
		flits += int64(t.buffer - room)
	}
	return flits
}

// canGrant reports whether a step has a VC with so many credits to grant.
func (t *tile) canGrant(step *fabric.Step, need int32) bool {
	first, n := t.permitted(step)
	most := t.roomiest(uint32(step.Channel), first, n)
	return most > 0 && most.room() >= need
}

// adapt takes the cheapest step that has a VC to grant, and an escape step only if no other has.
func (t *tile) adapt(id inID, steps []fabric.Step, escapes bool, stream *random.Stream) bool {
	var best *fabric.Step
	vc, least, ties := &t.ins[id], int64(never), 0
	needs := t.needs(vc, escapes)
	for i := range steps {
		step := &steps[i]
		if t.full[step.Channel] || t.whole && t.busyUntil[step.Channel] > t.now {
			continue
		}
		cost := t.guide.Cost(step, t.queued(step))
		if cost > least || !t.canGrant(step, needs[one(step.Escape)]) {
			continue
		}
		if cost < least {
			best, least, ties = step, cost, 1
		} else if ties++; stream.IntN(ties) == 0 {
			best = step
		}
	}
	if best == nil {
		t.waitForAny(id, steps, needs)
		return false
	}
	p := t.front(id)
	t.point(vc, p, best, flexible)
	p.need = needs[one(best.Escape)]
	return true
}

// detour changes to the routing that avoids the faults. Every head that holds no VC is routed again.
func (t *tile) detour() {
	t.guide.MoveTo(t.now)
	t.detourAt = never
	for id := t.own.ins.first; id < t.own.ins.end; id++ {
		switch vc := &t.ins[id]; vc.phase {
		case settled:
			t.wakeAll(vc.channel())
			vc.phase = unrouted
		case flexible:
			t.wakeChoosers(t.node(id), math.MaxUint64)
			vc.phase = unrouted
		}
	}
}
