package queued

import "math/bits"

// directory is a hash table of the unbounded virtual output queues that hold a packet. A wide
// router has very many queues, and the empty ones take no place among the engine's.
// Queue 0 is a source's, so here it stands for none.
type directory struct {
	buckets []int32 // each one's first queue; the others follow by queue.next
	shift   uint    // of a hash, to its bucket
	spare   int32   // the first of the places that no queue has, likewise
}

func newDirectory(queues int) *directory {
	size := bits.Len(uint(queues)) + 2
	return &directory{buckets: make([]int32, 1<<size), shift: uint(64 - size)}
}

func (d *directory) bucket(c, input int32) *int32 {
	const golden = 0x9e3779b97f4a7c15
	return &d.buckets[(uint64(c)<<20+uint64(input))*golden>>(d.shift%64)]
}

// pooled reports whether a channel's queues are in the directory.
func (e *engine) pooled(c int32) bool { return e.directory != nil && c < e.firstSource }

// entry returns where the directory names a queue, or would.
func (e *engine) entry(c, input int32) *int32 {
	at := e.directory.bucket(c, input)
	for *at != 0 && (e.queues[*at].channel != c || e.queues[*at].input != input) {
		at = &e.queues[*at].next
	}
	return at
}

// queueAt returns the place of a channel's i-th queue, or none if it is pooled and empty.
func (e *engine) queueAt(c, i int32) int32 {
	if !e.pooled(c) {
		return e.channels[c].firstQueue + i
	}
	if at := *e.entry(c, i); at != 0 {
		return at
	}
	return none
}

// awaitMatch puts a packet into its pooled queue for a channel.
func (e *engine) awaitMatch(p *packet, c int32) {
	at := *e.entry(c, p.input)
	if at == 0 {
		at = e.openQueue(c, p.input)
	} else if e.overload.setsAside(&e.queues[at]) {
		e.discard(p, e.ports.SetAside)
		return
	}
	e.push(at, p)
	e.setRequest(c, p.input, true)
}

func (e *engine) openQueue(c, input int32) int32 {
	if e.directory.spare == 0 {
		e.addPlace()
	}
	d := e.directory
	at, bucket := d.spare, d.bucket(c, input)
	q := &e.queues[at]
	d.spare, q.channel, q.input, q.next, *bucket = q.next, c, input, *bucket, at
	return at
}

// addPlace makes a spare place when all are in use, and keeps the buckets at most half full.
func (e *engine) addPlace() {
	if pooled := int32(len(e.queues)) - e.fabric.Sources; 2*int(pooled) >= len(e.directory.buckets) {
		e.directory = newDirectory(int(pooled))
		for at := e.fabric.Sources; int(at) < len(e.queues); at++ {
			q := &e.queues[at]
			bucket := e.directory.bucket(q.channel, q.input)
			q.next, *bucket = *bucket, at
		}
	}
	e.directory.spare, e.queues = int32(len(e.queues)), append(e.queues, queue{})
}

// keepQueue reports whether a pooled queue still holds a packet, and else gives up its place.
func (e *engine) keepQueue(at int32) bool {
	q := &e.queues[at]
	if q.front != nil {
		return true
	}
	*e.entry(q.channel, q.input), q.next, e.directory.spare = q.next, e.directory.spare, at
	return false
}
