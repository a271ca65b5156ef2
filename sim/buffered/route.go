package buffered

import (
	"slices"

	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/random"
)

// steering returns the short cut of the routing that is in force, or nil if it has none.
func (t *tile) steering() topology.Steering {
	if t.oneWay {
		return onlyOutput{}
	}
	return t.guide.Steering()
}

// onlyOutput steers a bus.
type onlyOutput struct{}

func (onlyOutput) Output(int, int) int { return 0 }

// steer routes the new heads by a routing's short cut.
func (t *tile) steer(steering topology.Steering) {
	for _, id := range t.asking {
		vc := t.ins.at(id)
		if vc.phase != unrouted {
			continue
		}
		p, node, channel := vc.front(), vc.node, vc.firstChannel
		switch vc.left = p.Flits; {
		case vc.isSource():
		case t.steered == nil:
			channel += uint32(steering.Output(int(node), int(p.Dst)))
		default:
			known := &t.steered[node*t.sinks+p.Dst]
			if *known == 0 {
				*known = uint16(steering.Output(int(node), int(p.Dst)) + 1)
			}
			channel += uint32(*known) - 1
		}
		t.settle(vc, channel)
	}
}

// settle has a head ask for any VC on the first branch of a channel.
func (t *tile) settle(vc *inVC, channel uint32) {
	vc.first = t.firstVC(channel)
	vc.out, vc.ends[outputSide], vc.choices, vc.phase = vc.first, channel, uint8(t.vcs), settled
}

// prefetchTables reads what the routing will for the heads that have not settled.
func (t *tile) prefetchTables() {
	for _, id := range t.asking {
		if phase := t.ins.at(id).phase; phase != settled {
			t.guide.Expect(t.node(id), t.front(id).trip(), phase == flexible || t.jammed())
		}
	}
	t.guide.Touch()
}

// aimAll settles the new heads among some, where the routing gives no choice. It leaves out those that have no route.
func (t *tile) aimAll(heads list) list {
	t.prefetchNodes(heads)
	return slices.DeleteFunc(heads, func(id inID) bool { return t.ins.at(id).phase == unrouted && !t.aim(id) })
}

// outline is a new head, and where its steps end in a list.
type outline struct {
	vc    inID
	end   int32
	usual bool // its escapes are left out
}

// lookAhead aims the new heads in two passes, between which it reads the VCs that they choose among.
func (t *tile) lookAhead() {
	t.prefetchNodes(t.asking)
	outlines, all := t.outlines[:0], t.foreseen[:0]
	for _, id := range t.asking {
		vc := t.ins.at(id)
		if vc.phase != unrouted || vc.isSource() {
			continue
		}
		var steps []fabric.Step
		p := t.front(id)
		t.noteRouting(vc)
		if vc.left = p.Flits; t.guide.Escapes() {
			steps = t.guide.Usual(t.node(id), p.trip())
		}
		usual := len(steps) > 0
		if !usual {
			if steps = t.guide.Steps(t.node(id), p.trip()); len(steps) == 1 {
				t.point(id, p, &steps[0], settled)
				continue
			} else if t.patience > 0 && fabric.HasEscape(steps) {
				continue // aim knows which to put off
			}
		}
		all = append(all, steps...)
		outlines = append(outlines, outline{id, int32(len(all)), usual})
	}
	for i := range all {
		link := t.link(&all[i])
		t.fetched += t.outs.at(link).credits + int32(t.outs.at(link+outID(t.vcs-1)).holder)
	}
	for i := 0; t.demands != nil && i < len(all); i++ {
		t.fetched += int32(t.demands[all[i].Channel]) + t.fabric.Links[all[i].Link].Length
	}
	first := int32(0)
	for _, o := range outlines {
		vc, steps := t.ins.at(o.vc), all[first:o.end]
		if first = o.end; len(steps) == 0 || !t.choose(o.vc, t.front(o.vc), steps, o.usual || fabric.HasEscape(steps)) {
			vc.phase = flexible
		} else if vc.phase == flexible {
			vc.phase = aimed
		}
	}
	t.outlines, t.foreseen = outlines, all
}

// aim points a head that has not settled at the VCs that it asks for in this tick. If it asks
// for none, it has been dropped or put to sleep.
func (t *tile) aim(id inID) bool {
	vc := t.ins.at(id)
	if vc.phase == aimed {
		vc.phase = flexible
		return true
	}
	p, node := vc.front(), vc.node
	vc.left = p.Flits
	t.noteRouting(vc)
	switch {
	case t.guide.Fanned():
		switch fan := t.guide.Fan(node, p.trip()); {
		case fan.Count > 1 && t.guide.Traits.Selection == topology.Adaptive:
			return t.adaptInFan(id, fan)
		case fan.Count > 0 && fan.Gaps == 0:
			t.settle(vc, uint32(fan.First+t.drawOnce(p, fan.Count)))
			p.nextState = 0
			return true
		}
	case t.guide.Escapes() && vc.phase != flexible && !t.jammed(): // or else it will probably need them all
		if t.adapt(id, p, t.guide.Usual(node, p.trip()), t.needs(vc, true)) {
			return true
		}
	}
	steps := t.guide.Steps(node, p.trip())
	switch len(steps) {
	case 0:
		t.drop(id)
		return false
	case 1:
		t.point(id, p, &steps[0], settled)
		return true
	}
	escapes, until := fabric.HasEscape(steps), int64(never)
	if escapes {
		steps, until = t.putOff(vc, steps)
	}
	if t.choose(id, p, steps, escapes) {
		return true
	}
	v := t.watchAll(steps, t.needs(vc, escapes))
	if v.first = min(v.first, until); until != never && !v.sure {
		t.setFarTimer(until, timer{id, lapse})
	}
	t.sleep(id, &v)
	return false
}

// choose points a head at one of its steps. It reports false if the head adapts, and none has a VC to grant.
func (t *tile) choose(id inID, p *packet, steps []fabric.Step, escapes bool) bool {
	switch selection := t.guide.Traits.Selection; {
	case selection == topology.Random && !escapes:
		t.point(id, p, &steps[t.drawOnce(p, len(steps))], settled)
	case selection == topology.Weighted && !escapes:
		t.point(id, p, t.lightest(p, steps), settled)
	default:
		return t.adapt(id, p, steps, t.needs(t.ins.at(id), escapes))
	}
	return true
}

func (t *tile) drawOnce(p *packet, n int) int {
	if n == 1 {
		return 0
	}
	stream := draws(t.seed, p.rank, t.now)
	return stream.IntN(n)
}

// draws returns the random numbers for a packet's choice in one tick. They do not depend on how
// often it has asked before, nor on which goroutine asks.
func draws(seed random.Stream, rank uint64, now int64) random.Stream {
	return seed.Fork(rank + random.Mix(uint64(now)))
}

// permitted returns the first and the number of the VCs that a step may use.
func (t *tile) permitted(step *fabric.Step) (outID, uint8) {
	class := t.classes[int(step.Class)-topology.AnyClass]
	return t.link(step) + outID(class.first), class.size
}

// vcClass is a part of a link's VCs.
type vcClass struct{ first, size uint8 }

// shareOut returns the VCs of a link that a step of any class may use, and then those of each class.
func shareOut(vcs int, traits topology.Traits) []vcClass {
	classes := max(1, traits.Classes)
	spare := traits.Spare * vcs / classes
	shares := []vcClass{{uint8(spare), uint8(vcs - spare)}}
	for class := range classes {
		first, end := class*vcs/classes, (class+1)*vcs/classes
		shares = append(shares, vcClass{uint8(first), uint8(end - first)})
	}
	return shares
}

func (t *tile) point(id inID, p *packet, step *fabric.Step, next phase) {
	vc := t.ins.at(id)
	vc.out, vc.choices = t.permitted(step)
	vc.ends[outputSide], vc.first, vc.phase, p.nextState = uint32(step.Channel), t.firstVC(uint32(step.Channel)), next, step.State
	if t.demands != nil && next == settled && !vc.isSource() {
		t.settling = append(t.settling, id)
	}
}

// detour changes to the routing that avoids the faults. Every head that holds no VC is routed again.
func (t *tile) detour() {
	t.guide.MoveTo(t.now)
	t.detourAt = never
	for id := t.own.ins.first; id < t.own.ins.end; id++ {
		switch vc := &t.ins[id]; vc.phase {
		case settled:
			t.wakeAll(vc.channel())
			t.endDemands(list{id})
			vc.phase = unrouted
		case flexible:
			t.wakeEveryChooser(t.node(id))
			vc.phase = unrouted
		}
	}
}
