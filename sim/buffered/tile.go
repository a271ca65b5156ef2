package buffered

import (
	"dualnet/sim/calendar"
	"dualnet/sim/internal/fabric"
	"dualnet/topology/hot"
	"dualnet/topology/random"
)

// slot is the events for one tile in one tick.
type slot struct {
	flits   []inID
	credits []outID
	heads   []head
	refunds []refund
	timers  [timerKinds][]inID
}

func (s *slot) hasArrivals() bool { return len(s.flits)|len(s.credits)|len(s.heads)|len(s.refunds) > 0 }

// head is the arrival of a packet, with those of its flits that are not posted one by one.
type head struct {
	packet *packet
	vc     inID
	flits  int32
}

// refund is the arrival of the first of a whole packet's credits.
type refund struct {
	vc    outID
	flits int32
}

// timerKind is what an input VC does when its timer ends.
type timerKind int

const (
	call   timerKind = iota // a source takes its next packet
	ask                     // a head asks for a VC
	resume                  // the VC may send again
	timerKinds
	lapse = timerKinds // a head loses patience; such timers are always far
)

type timer struct {
	vc   inID
	kind timerKind
}

// tile steps a run of consecutive nodes. It changes only their state, and reaches others by events.
type tile struct {
	layout
	*worker
	scratch
	grain
	id  int
	own share

	lead         int64  // of its stage
	nextHeadPost uint32 // where a head behind a tail that leaves asks for a VC
	guide        *fabric.Guide
	seed         random.Stream

	now      int64
	slots    view[*slot] // of its worker's wheel, by post
	span     int64       // ticks on the wheel
	detourAt int64

	active   list              // VCs that hold an output VC, and have a flit and a credit
	busy     table[int, outID] // the first VCs of the outlets that have a VC ready
	draining []inID
	settling []inID // the heads that have settled in this tick, if there are demands
	seats    uint64 // given so far in contests for the switch

	round     uint64   // of bids
	surveys   []survey // of a few routers
	choosers  int      // asleep at its nodes
	stirred   []*crowd
	vacancies []vacancy
	outlines  []outline     // lookAhead's
	foreseen  []fabric.Step // their steps
	kept      []fabric.Step // putOff's

	queues      []*queue
	spareQueues []uint32

	far    *calendar.Calendar[timer] // timers beyond the wheel
	farAt  int64                     // the first of them
	timers []timer
}

func newTile(e *engine, w *worker, id int, seed random.Stream) *tile {
	t := &tile{
		layout: *e.layout, worker: w, id: id, lead: e.leads[e.tileStages[id]], own: e.share(id),
		nextHeadPost: e.post(e.routing+1, id), guide: fabric.NewGuide(e.fabric), seed: seed,
		grain: e.grain, span: e.span, detourAt: never, farAt: never, scratch: w.shared,
	}
	if room := t.own.ins.size() + 1; !e.whole {
		t.active = make(list, 0, room)
		if e.outlets {
			t.busy = make([]outID, 0, room)
		}
	}
	if e.undecided != nil {
		t.surveys = make([]survey, surveysKept)
	}
	if faults := e.fabric.Network.Faults; faults != nil {
		t.detourAt = faults.From
	}
	return t
}

// run simulates some ticks. Each has arrivals, then sources, then the allocation of VCs, then the switches.
func (t *tile) run(from, end int64) {
	for now := from; now < end; now++ {
		base := int(now) << (t.tileBits & 63) & (len(t.wheel) - 1)
		t.now, t.slots = now, viewFrom(t.ahead, base)
		if now >= t.detourAt {
			t.detour()
		}
		if len(t.others) > 0 {
			t.takeOver(base | t.id)
		}
		own := t.wheel.at(base | t.id)
		if own.hasArrivals() {
			t.receive(own)
		}
		if len(own.timers[call])|len(own.timers[ask])|len(own.timers[resume]) > 0 || t.farAt <= t.now {
			t.ring(own)
		}
		if len(t.asking)|len(t.active)|len(t.busy)|len(t.draining)|len(t.stirred)|len(t.vacancies) > 0 {
			t.act()
		}
	}
}

// takeOver empties a slot on the other workers' wheels. It has timers where such a worker has stepped the tile.
func (t *tile) takeOver(slot int) {
	own := t.wheel.at(slot)
	for _, other := range t.others {
		s := other.wheel.at(slot)
		if s.hasArrivals() {
			t.receive(s)
		}
		for kind, ids := range &s.timers {
			if len(ids) > 0 {
				own.timers[kind], s.timers[kind] = append(own.timers[kind], ids...), ids[:0]
			}
		}
	}
}

// act allocates the VCs and the switches.
func (t *tile) act() {
	t.due = max(t.due, t.now+t.reach)
	if len(t.asking) > 0 {
		t.route()
	}
	if t.crowded && !t.dense {
		t.prefetchSwitch(t.active)
	}
	if t.booksim {
		t.stepBookSim()
	} else {
		for len(t.asking)|len(t.stirred) > 0 {
			t.allocateByAge()
		}
		if len(t.active)|len(t.busy) > 0 {
			t.sendFlits(t.shareOutputs())
		}
	}
	if len(t.asking) > 0 { // they have lost, or a tail has woken them
		s := *t.slots.at(t.post(1, t.id))
		s.timers[ask] = append(s.timers[ask], t.takeAsking()...)
	}
	if len(t.settling) > 0 {
		t.addDemands()
	}
	if len(t.draining) > 0 {
		t.drain()
	}
}

// route settles the new heads whose way does not depend on other packets.
func (t *tile) route() {
	if t.routing > 1 {
		t.awaitRouting()
	}
	if t.cold {
		t.prefetchFronts(t.asking)
	}
	if t.guide.Tabulated() {
		t.prefetchTables()
	}
	scattered := t.cold && !t.dense
	switch steering := t.steering(); {
	case steering != nil:
		t.steer(steering)
	case !scattered:
	case t.undecided == nil:
		t.asking = t.aimAll(t.asking)
	case !t.guide.Fanned():
		t.lookAhead()
	default:
		t.prefetchFans(t.asking)
	}
	if scattered {
		t.prefetchWanted(t.asking)
	}
}

func (t *tile) receive(s *slot) {
	if t.cold {
		t.prefetchArrivals(s)
	}
	if t.whole {
		t.receiveRefunds(s.refunds)
		t.receiveWhole(s.heads)
	} else {
		t.receiveFlits(s.flits)
		t.receiveCredits(s.credits)
		if len(s.heads) > 0 {
			t.receiveHeads(s.heads)
		}
	}
	s.flits, s.credits, s.refunds, s.heads = s.flits[:0], s.credits[:0], s.refunds[:0], s.heads[:0]
}

func (t *tile) receiveFlits(ids []inID) {
	ins, active, n := t.ins, t.active, len(t.active)
	for _, id := range ids {
		vc := ins.at(id)
		*active.at(n) = id
		n += int(vc.status)
		vc.status = ordinary
		vc.flits++
	}
	t.active = t.active[:n]
}

func (t *tile) receiveCredits(credits []outID) {
	for _, out := range credits {
		o := t.outs.at(out)
		if o.credits++; o.credits == o.alarm {
			t.credited(out)
		}
	}
}

// receiveHeads has those that come to an empty buffer ask for a VC, once they are routed.
func (t *tile) receiveHeads(heads []head) {
	before := len(t.asking)
	n := before
	for _, h := range heads {
		vc := t.ins.at(h.vc)
		vc.flits += h.flits
		*t.asking.at(n) = h.vc
		atFront := hot.One(vc.phase == empty)
		vc.phase += phase(atFront)
		n += atFront
		vc.enqueue(h.packet)
	}
	if t.asking = t.asking[:n]; t.routing > 0 {
		s := *t.slots.at(t.post(t.routing, t.id))
		s.timers[ask], t.asking = append(s.timers[ask], t.asking[before:]...), t.asking[:before]
		t.due = max(t.due, t.now+t.routing)
	}
}

// ring ends the timers of this tick.
func (t *tile) ring(s *slot) {
	if t.farAt <= t.now {
		t.timers = t.far.Collect(t.now, t.timers[:0])
		for _, timer := range t.timers {
			if timer.kind == lapse {
				t.losePatience(timer.vc)
			} else {
				s.timers[timer.kind] = append(s.timers[timer.kind], timer.vc)
			}
		}
		t.farAt = t.far.Next()
	}
	for _, id := range s.timers[resume] {
		t.list(id)
	}
	if len(s.timers[ask]) > 0 {
		t.asking = append(t.asking, s.timers[ask]...)
	}
	if len(s.timers[call]) > 0 {
		t.callSources(s)
	}
	s.timers[resume], s.timers[ask] = s.timers[resume][:0], s.timers[ask][:0]
}

// list has a VC that holds an output VC ask for the switch, as soon as it has a credit and a flit.
func (t *tile) list(id inID) {
	switch vc := t.ins.at(id); {
	case t.outs.at(vc.out).credits == 0:
		t.outs.at(vc.out).alarm = 1
	case vc.flits == 0:
		vc.status = starved
	case vc.status != crossing:
		t.active.add(id)
	}
}

// credited wakes whoever waits for a VC's credits.
func (t *tile) credited(out outID) {
	o := t.outs.at(out)
	switch o.alarm = 0; {
	case o.holder == none:
		t.wake(t.channelOf(out), out)
	case o.credits == 0:
		t.repaid(o)
	default:
		t.list(o.holder)
	}
}

func (t *tile) setTimer(tick int64, id inID, kind timerKind) {
	if tick-t.now >= t.span {
		t.setFarTimer(tick, timer{id, kind})
		return
	}
	timers := &t.wheel[(int(tick)<<(t.tileBits&63)|t.id)&(len(t.wheel)-1)].timers[kind]
	*timers = append(*timers, id)
	t.due = max(t.due, tick)
}

func (t *tile) setFarTimer(tick int64, due timer) {
	if t.far == nil {
		const span = 1 << 10
		t.far = calendar.New[timer](span)
	}
	t.far.Add(tick, due)
	t.farAt = min(t.farAt, tick)
}
