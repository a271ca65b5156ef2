// Package backlog keeps the packets that wait at their sources, for workloads that cannot draw them again.
package backlog

import (
	"iter"
	"math/bits"

	"dualnet/topology/hot"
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
	head, tail traffic.Packet
	// A list of chunks holds each packet after head by how it differs from the one before: two bytes
	// that give four lengths, and then so many low bytes of its sink, flits, tag and tick.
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
	assign(&q.tail, p)
	q.head.Created, q.tail.Created = tick, tick
	return true
}

// assign copies field by field. A wider copy of a packet that was just written would stall the processor.
func assign(to, from *traffic.Packet) {
	to.Created, to.Src, to.Dst, to.Flits, to.Tag = from.Created, from.Src, from.Dst, from.Flits, from.Tag
}

// Bytes returns the memory that the packets behind the heads have taken, which is never given back.
func (b *Queues) Bytes() int { return int(b.chunks.made) * chunkBytes }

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
	const longest = 2 + 3*4 + 8
	if q.first == 0 {
		q.first = from.get()
		q.last = q.first
	}
	c := from.at(q.last)
	if int(c.length)+longest > len(c.data) {
		c.next = from.get()
		q.last, c = c.next, from.at(c.next)
	}
	coded, at, t := c.data[:], int(c.length), &q.tail
	n0 := min(4, put(coded, at+2, int64(p.Dst^t.Dst)))
	n1 := min(4, put(coded, at+2+n0, int64(p.Flits^t.Flits)))
	n2 := min(4, put(coded, at+2+n0+n1, int64(int32(p.Tag^t.Tag))))
	n3 := put(coded, at+2+n0+n1+n2, tick^t.Created)
	*hot.At(coded, at), *hot.At(coded, at+1) = byte(n0<<4|n1), byte(n2<<4|n3)
	c.length = uint8(at + 2 + n0 + n1 + n2 + n3)
	t.Created, t.Dst, t.Flits, t.Tag = tick, p.Dst, p.Flits, p.Tag
}

// put writes a difference, and returns how many of its bytes count.
func put(coded []byte, at int, difference int64) int {
	hot.Store(coded, at, uint64(difference))
	return (bits.Len64(uint64(difference)) + 7) >> 3
}

// get returns a difference of so many bytes.
func get(coded []byte, at, bytes int) int64 {
	return int64(hot.Load(coded, at) & (1<<(8*uint(bytes)) - 1))
}

// step makes the second packet the head, if there is one.
func (q *queue) step(from *chunks) bool {
	if q.first == 0 {
		return false
	}
	c, at := from.at(q.first), int(q.read)
	coded := c.data[:]
	lengths := int(hot.Load(coded, at))
	n0, n1, n2, n3 := lengths>>4&15, lengths&15, lengths>>12&15, lengths>>8&15
	q.head.Dst ^= int32(get(coded, at+2, n0))
	q.head.Flits ^= int32(get(coded, at+2+n0, n1))
	q.head.Tag ^= uint32(get(coded, at+2+n0+n1, n2))
	q.head.Created ^= get(coded, at+2+n0+n1+n2, n3)
	if q.read = int32(at + 2 + n0 + n1 + n2 + n3); q.read == int32(c.length) {
		q.first, q.read = c.next, 0
	}
	return true
}
