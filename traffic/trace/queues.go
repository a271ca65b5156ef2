package trace

import (
	"iter"

	"dualnet/traffic"
	"dualnet/traffic/internal/backlog"
)

// queues is a [traffic.Workload] of the packets that were added to it. The latest lie in lists, which are
// quick, and any that are left when those run out of room go to a backlog, which is small.
type queues struct {
	places  [1 + batchRows]listed // the first stands for none
	used    uint16
	lists   []list  // by source
	sources []int32 // that may have a list
	overdue *backlog.Queues
}

type listed struct {
	traffic.Packet
	following uint16
}

type list struct {
	first, last uint16
	late        bool // the source has overdue packets
}

var _ traffic.Filler = (*queues)(nil)

func newQueues(sources int) *queues {
	q := &queues{lists: make([]list, sources), overdue: backlog.New(sources)}
	q.places[0].Created = traffic.Never
	return q
}

// add creates a packet at a tick, and appends its source to senders if that had none.
func (q *queues) add(p *traffic.Packet, tick int64, tag uint32, senders []int32) []int32 {
	if q.used >= batchRows {
		q.setAside()
	}
	q.used++
	added, l := &q.places[q.used], &q.lists[p.Src]
	added.Created, added.Src, added.Dst, added.Flits, added.Tag, added.following = tick, p.Src, p.Dst, p.Flits, tag, 0
	if l.first != 0 {
		q.places[l.last].following, l.last = q.used, q.used
		return senders
	}
	l.first, l.last = q.used, q.used
	return q.begin(p.Src, senders)
}

// addBatch is add for a whole batch of packets at their own ticks. Its senders come by their last packets, backwards.
func (q *queues) addBatch(packets []traffic.Packet, senders []int32) []int32 {
	q.setAside()
	for i := len(packets) - 1; i >= 0; i-- {
		added, l := &q.places[i+1], &q.lists[packets[i].Src]
		if l.first == 0 {
			senders = q.begin(packets[i].Src, senders)
		}
		added.Packet, added.following, l.first = packets[i], l.first, uint16(i+1)
	}
	q.used = batchRows // so that nothing is added to these lists
	return senders
}

// begin notes that a source has a list, and appends it to senders unless it has older packets.
func (q *queues) begin(src int32, senders []int32) []int32 {
	if q.sources = append(q.sources, src); q.lists[src].late {
		return senders
	}
	return append(senders, src)
}

func (q *queues) setAside() {
	for _, src := range q.sources {
		for l := &q.lists[src]; l.first != 0; l.first, l.late = q.places[l.first].following, true {
			q.overdue.Push(q.places[l.first].Packet)
		}
	}
	q.sources, q.used = q.sources[:0], 0
}

func (q *queues) Next(src int32) (p traffic.Packet) {
	if l := &q.lists[src]; l.late {
		q.takeOverdue(src, &p)
	} else {
		q.takeListed(l, &p)
	}
	p.Src = src
	return p
}

func (q *queues) Fill(heads []traffic.Packet, sources []int32) {
	for _, src := range sources {
		if l := &q.lists[src]; l.late {
			q.takeOverdue(src, &heads[src])
		} else {
			q.takeListed(l, &heads[src])
		}
	}
}

func (q *queues) takeOverdue(src int32, p *traffic.Packet) {
	q.overdue.NextInto(src, p)
	q.lists[src].late = q.overdue.Has(src)
}

// takeListed sets all but the packet's source.
func (q *queues) takeListed(l *list, p *traffic.Packet) {
	first := &q.places[l.first]
	p.Created, p.Dst, p.Flits, p.Tag, l.first = first.Created, first.Dst, first.Flits, first.Tag, first.following
}

func (q *queues) Ahead(src int32) iter.Seq[traffic.Packet] {
	return func(yield func(traffic.Packet) bool) {
		for p := range q.overdue.Ahead(src) {
			if !yield(p) {
				return
			}
		}
		for place := q.lists[src].first; place != 0 && yield(q.places[place].Packet); {
			place = q.places[place].following
		}
	}
}
