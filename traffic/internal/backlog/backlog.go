// Package backlog keeps the packets that wait at their sources, for workloads that cannot draw them again.
package backlog

import (
	"encoding/binary"
	"iter"

	"dualnet/traffic"
)

// None is what a workload's Next returns for a source that has no packet.
func None(src int32) traffic.Packet { return traffic.Packet{Created: traffic.Never, Src: src} }

// Queues is a first-in, first-out queue for each source, and a [traffic.Workload]. An empty queue takes
// four bytes, and a waiting packet about five, so that a whole trace can wait.
type Queues struct {
	held   []int32 // each source's place in pool; 0 if it has no packet
	pool   []queue
	spare  []int32 // places in pool
	chunks chunks
}

type queue struct {
	head     traffic.Packet
	lastTick int64
	lastTag  uint32
	// A list of chunks holds each packet after head as varints: its sink, its length, and how far its
	// tick and tag are from those of the packet before.
	first, last int32 // first is 0 if there is none
	read        int32 // bytes of the first
}

// New returns empty queues.
func New(sources int) *Queues { return &Queues{held: make([]int32, sources), pool: make([]queue, 1)} }

// Push adds a packet to its source's queue, and reports whether that was empty. If it was not, the
// source has a packet at hand already, and need not be woken.
func (b *Queues) Push(p traffic.Packet) bool { return b.PushAt(&p, p.Created) }

// PushAt is Push for a packet that is created at another tick than its own.
func (b *Queues) PushAt(p *traffic.Packet, tick int64) bool {
	if place := b.held[p.Src]; place != 0 {
		b.pool[place].append(&b.chunks, p, tick)
		return false
	}
	if len(b.spare) == 0 {
		b.spare, b.pool = append(b.spare, int32(len(b.pool))), append(b.pool, queue{})
	}
	place := b.spare[len(b.spare)-1]
	b.held[p.Src], b.spare = place, b.spare[:len(b.spare)-1]
	q := &b.pool[place]
	assign(&q.head, p)
	q.head.Created, q.lastTick, q.lastTag = tick, tick, p.Tag
	return true
}

// assign copies field by field. A wider copy of a packet that was just written would stall the processor.
func assign(to, from *traffic.Packet) {
	to.Created, to.Src, to.Dst, to.Flits, to.Tag = from.Created, from.Src, from.Dst, from.Flits, from.Tag
}

// Has reports whether a source has a packet.
func (b *Queues) Has(src int32) bool { return b.held[src] != 0 }

// Next removes and returns a source's oldest packet.
func (b *Queues) Next(src int32) (p traffic.Packet) {
	b.NextInto(src, &p)
	return p
}

// NextInto is Next for hot loops. If there is no packet, it sets only the tick and the source.
func (b *Queues) NextInto(src int32, p *traffic.Packet) {
	place := b.held[src]
	if place == 0 {
		p.Created, p.Src = traffic.Never, src
		return
	}
	q := &b.pool[place]
	if assign(p, &q.head); q.first == 0 {
		b.held[src], b.spare = 0, append(b.spare, place)
	} else if first := q.first; q.step(&b.chunks) && q.first != first {
		b.chunks.free(first)
	}
}

// Ahead yields a source's packets, oldest first.
func (b *Queues) Ahead(src int32) iter.Seq[traffic.Packet] {
	return func(yield func(traffic.Packet) bool) {
		q := b.pool[b.held[src]]
		for more := b.held[src] != 0; more; {
			more = yield(q.head) && q.step(&b.chunks)
		}
	}
}

func (q *queue) append(from *chunks, p *traffic.Packet, tick int64) {
	if q.first == 0 {
		q.first = from.get()
		q.last = q.first
	}
	var room [3*binary.MaxVarintLen32 + binary.MaxVarintLen64]byte
	coded := binary.AppendUvarint(room[:0], uint64(uint32(p.Dst)))
	coded = binary.AppendUvarint(coded, uint64(p.Flits))
	coded = binary.AppendUvarint(coded, uint64(tick-q.lastTick))
	coded = binary.AppendVarint(coded, int64(int32(p.Tag-q.lastTag)))
	c := from.at(q.last)
	if int(c.length)+len(coded) > len(c.data) {
		c.next = from.get()
		q.last, c = c.next, from.at(c.next)
	}
	c.length += uint8(copy(c.data[c.length:], coded))
	q.lastTick, q.lastTag = tick, p.Tag
}

// step makes the second packet the head, if there is one.
func (q *queue) step(from *chunks) bool {
	if q.first == 0 {
		return false
	}
	c := from.at(q.first)
	take := func() uint64 {
		value, length := binary.Uvarint(c.data[q.read:])
		q.read += int32(length)
		return value
	}
	q.head.Dst, q.head.Flits = int32(take()), int32(take())
	q.head.Created += int64(take())
	zigzag := uint32(take())
	q.head.Tag += zigzag>>1 ^ -(zigzag & 1)
	if q.read == int32(c.length) {
		q.first, q.read = c.next, 0
	}
	return true
}
