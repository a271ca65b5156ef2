package trace

import (
	"iter"

	"dualnet/traffic"
	"dualnet/traffic/internal/backlog"
)

// queues is a [traffic.Workload] of the packets that were added to it. The latest lie in lists, which are
// quick, and any that are left when those run out of room go to a backlog, which is small.
type queues struct {
	packets     [1 + batchRows]traffic.Packet // the first stands for none
	following   [1 + batchRows]int16
	used        int16
	first, last []int16 // by source
	sources     []int32 // that may have a list
	overdue     *backlog.Queues
}

var _ traffic.Filler = (*queues)(nil)

func newQueues(sources int) *queues {
	q := &queues{first: make([]int16, sources), last: make([]int16, sources), overdue: backlog.New(sources)}
	q.packets[0].Created = traffic.Never
	return q
}

// add creates a packet at a tick, and appends its source to senders if that had none.
func (q *queues) add(p *traffic.Packet, tick int64, tag uint32, senders []int32) []int32 {
	if q.used == batchRows {
		q.setAside()
	}
	q.used++
	place, src := q.used, p.Src
	added := &q.packets[place]
	added.Created, added.Src, added.Dst, added.Flits, added.Tag = tick, src, p.Dst, p.Flits, tag
	before := q.last[src]
	if q.following[place], q.last[src] = 0, place; q.first[src] != 0 {
		q.following[before] = place
		return senders
	}
	q.first[src] = place
	return q.list(src, senders)
}

// addBatch is add for a whole batch of packets at their own ticks. Its senders come by their last packets, backwards.
func (q *queues) addBatch(packets []traffic.Packet, senders []int32) []int32 {
	q.setAside()
	for place := int16(copy(q.packets[1:], packets)); place > 0; place-- {
		src := q.packets[place].Src
		if q.first[src] == 0 {
			senders = q.list(src, senders)
		}
		q.following[place], q.first[src] = q.first[src], place
	}
	q.used = batchRows // so that nothing is added to these lists
	return senders
}

// list notes that a source begins a list, and appends it to senders unless it has older packets.
func (q *queues) list(src int32, senders []int32) []int32 {
	if q.sources = append(q.sources, src); q.overdue.Has(src) {
		return senders
	}
	return append(senders, src)
}

func (q *queues) setAside() {
	for _, src := range q.sources {
		for ; q.first[src] != 0; q.first[src] = q.following[q.first[src]] {
			q.overdue.Push(q.packets[q.first[src]])
		}
	}
	q.sources, q.used = q.sources[:0], 0
}

func (q *queues) Next(src int32) (p traffic.Packet) {
	if q.overdue.Has(src) {
		return q.overdue.Next(src)
	}
	q.takeListed(src, &p)
	return p
}

func (q *queues) Fill(heads []traffic.Packet, sources []int32) {
	for _, src := range sources {
		if q.overdue.Has(src) {
			q.overdue.NextInto(src, &heads[src])
		} else {
			q.takeListed(src, &heads[src])
		}
	}
}

func (q *queues) takeListed(src int32, p *traffic.Packet) {
	place := q.first[src]
	listed := &q.packets[place]
	p.Created, p.Src, p.Dst, p.Flits, p.Tag = listed.Created, src, listed.Dst, listed.Flits, listed.Tag
	q.first[src] = q.following[place]
}

func (q *queues) Ahead(src int32) iter.Seq[traffic.Packet] {
	return func(yield func(traffic.Packet) bool) {
		for p := range q.overdue.Ahead(src) {
			if !yield(p) {
				return
			}
		}
		for place := q.first[src]; place != 0 && yield(q.packets[place]); {
			place = q.following[place]
		}
	}
}
