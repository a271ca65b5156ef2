package queued

import "dualnet/sim/internal/fabric"

// banks is the memory behind the sinks, and the way back from it. As in the NYU Ultracomputer,
// a request that finds another for its address waiting in its queue merges with it, at most two
// in one router. The sum of their addends goes on. When the reply comes back with value v, the
// first gets v, and the second v plus the first's addend.
//
// A reply is as long as its request and retraces its links, through unbounded queues of its own.
type banks struct {
	words   map[address]int64
	waiting map[meeting]*packet // the requests that another may still merge with
	back    slots               // when the reverse of each channel is free
}

// address is a word that several requests can ask for.
type address struct {
	sink int32
	word uint32
}

type meeting struct {
	address
	queue int32
}

// turn is a link that a request crossed, and what happened in the router at its end.
type turn struct {
	link   int32
	merged *packet // the request that merged with it there, or nil
	addend int64   // its own before that
}

func newBanks(f *fabric.Fabric, period int64) *banks {
	return &banks{map[address]int64{}, map[meeting]*packet{}, channelSlots(f, period)}
}

// address returns the word that a request asks for, unless no other request does.
func (p *packet) address() (a address, shared bool) {
	return address{p.trip.Dst, p.parcel.Packet.Tag}, p.parcel.Packet.Tag != 0
}

// withMerged yields the requests that have merged with a packet, and then the packet.
func (p *packet) withMerged(yield func(*packet) bool) { p.walkMerged(yield) }

func (p *packet) walkMerged(yield func(*packet) bool) bool {
	if p.cargo != nil {
		for _, t := range p.cargo.trail {
			if t.merged != nil && !t.merged.walkMerged(yield) {
				return false
			}
		}
	}
	return yield(p)
}

func (e *engine) startRequest(p *packet) {
	p.cargo = e.cargoes.Get()
	*p.cargo = cargo{word: e.operand(p.trip.Src), trail: p.cargo.trail[:0]}
}

// combine merges a request with one that waits in a queue, and returns that one. If there is
// none it returns nil, and the request must join the queue.
func (e *engine) combine(p *packet, at int32) *packet {
	a, shared := p.address()
	trail := p.cargo.trail
	if !shared || !*e.settings.Combining || len(trail) == 0 || trail[len(trail)-1].merged != nil {
		return nil
	}
	host := e.banks.waiting[meeting{a, at}]
	if host == nil {
		e.banks.waiting[meeting{a, at}] = p
		return nil
	}
	delete(e.banks.waiting, meeting{a, at})
	last := &host.cargo.trail[len(host.cargo.trail)-1]
	last.merged, last.addend = p, host.cargo.word
	host.cargo.word += p.cargo.word
	e.counters.Combined++
	return host
}

// combineInQueue is combine for a request that has come whole into a bounded queue. If it merges, its room is free again.
func (e *engine) combineInQueue(p *packet, at int32) {
	if host := e.combine(p, at); host != nil {
		e.remove(&e.queues[at], p, host)
		e.agenda.Add(e.now+int64(p.length)*e.timing.Link, event{kind: credit, index: at, flits: p.flits})
	}
}

// close ends a request's chance to merge in a queue.
func (b *banks) close(p *packet, at int32) {
	if a, shared := p.address(); shared && b.waiting[meeting{a, at}] == p {
		delete(b.waiting, meeting{a, at})
	}
}

// leave notes that a request goes on from a queue.
func (e *engine) leave(p *packet, at int32) {
	e.banks.close(p, at)
	p.cargo.trail = append(p.cargo.trail, turn{link: p.link})
}

// fetchAndAdd serves a request that its sink has whole at a tick, and starts the reply then.
func (e *engine) fetchAndAdd(p *packet, at int64) {
	addend := p.cargo.word
	p.cargo.word = 0
	if a, shared := p.address(); shared {
		p.cargo.word = e.banks.words[a]
		e.banks.words[a] += addend
	}
	e.agenda.Add(at, event{kind: reply, packet: p})
}

// returnReply sends a reply back over its request's last link, and parts from it the reply to a
// request that merged at that link's end.
func (e *engine) returnReply(p *packet) {
	c := p.cargo
	last := c.trail[len(c.trail)-1]
	c.trail = c.trail[:len(c.trail)-1]
	link := &e.fabric.Links[last.link]
	start, failed := e.banks.back.next(link.Channel, e.now), e.fabric.Failed(last.link, e.now)
	if !failed {
		e.banks.back.take(link.Channel, start, p.flits)
		e.counters.LinkFlits += int64(p.parcel.Packet.Flits)
	}
	if other := last.merged; other != nil {
		other.cargo.word, other.hops = c.word+last.addend, other.hops+p.hops-int32(len(c.trail))-1
		e.returnReply(other)
	}
	if failed {
		e.discard(p, e.dropUnreachable)
		return
	}
	if len(c.trail) > 0 {
		e.agenda.Add(start+e.crossing(link, p.flits)+e.timing.Router, event{kind: reply, packet: p})
		return
	}
	p.parcel.Word = c.word
	e.counters.Replied += int64(p.parcel.Packet.Flits)
	e.ports.Deliver(p.parcel, start-e.now+e.lastFlitAt(link, p.flits), p.hops, 1)
	e.release(p)
}
