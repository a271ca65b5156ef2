package trace

import (
	"iter"
	"slices"

	"dualnet/topology/hot"
	"dualnet/traffic"
	"dualnet/traffic/internal/backlog"
)

// queues is a [traffic.Workload] of the packets that were added to it. The latest lie in lists, which are
// quick, and any that are left when those run out of room go to a backlog, which is small.
type queues struct {
	places  [1 + batchRows + 1]listed // the first stands for none, and the last takes what is written for nothing
	used    uint16
	lists   []list // by source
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

// add creates the packets at some places of a batch, no earlier than a tick and with their rows as tags.
// It appends the sources that had none to senders.
func (q *queues) add(packets []traffic.Packet, places []int32, earliest int64, firstRow int32, senders []int32) []int32 {
	if int(q.used)+len(places) > batchRows {
		q.setAside()
	}
	n, used := len(senders), q.used
	senders = slices.Grow(senders, len(places))
	for _, place := range places {
		used++
		p, added := hot.At(packets, place), hot.At(q.places[:], int(used))
		added.Created, added.Src, added.Dst, added.Flits, added.Tag, added.following = max(p.Created, earliest), p.Src, p.Dst, p.Flits, uint32(firstRow+place), 0
		l := hot.At(q.lists, p.Src)
		first, last := l.first, l.last
		*hot.At(senders, n) = p.Src
		n += hot.One(first == 0) &^ hot.One(l.late)
		if first == 0 {
			first, last = used, batchRows+1
		}
		hot.At(q.places[:], int(last)).following, l.first, l.last = used, first, used
	}
	q.used = used
	return senders[:n]
}

// addBatch is add for a whole batch of packets at their own ticks. Its senders come by their last packets, backwards.
func (q *queues) addBatch(packets []traffic.Packet, senders []int32) []int32 {
	q.setAside()
	n, lists := len(senders), q.lists
	senders = slices.Grow(senders, len(packets))
	for i := len(packets) - 1; i >= 0; i-- {
		added, l := hot.At(q.places[:], i+1), hot.At(lists, packets[i].Src)
		if l.first == 0 && !l.late {
			*hot.At(senders, n), n = packets[i].Src, n+1
		}
		added.Packet, added.following, l.first = packets[i], l.first, uint16(i+1)
	}
	q.used = uint16(len(packets))
	return senders[:n]
}

// setAside moves all lists to the backlog.
func (q *queues) setAside() {
	if len(q.lists) < int(q.used) {
		for src := range q.lists {
			q.setListAside(&q.lists[src])
		}
	} else {
		for i := range q.used {
			q.setListAside(&q.lists[q.places[i+1].Src])
		}
	}
	q.used = 0
}

func (q *queues) setListAside(l *list) {
	for ; l.first != 0; l.first, l.late = q.places[l.first].following, true {
		q.overdue.Push(q.places[l.first].Packet)
	}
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
		if l := hot.At(q.lists, src); l.late {
			q.takeOverdue(src, &heads[src])
		} else {
			q.takeListed(l, hot.At(heads, src))
		}
	}
}

func (q *queues) takeOverdue(src int32, p *traffic.Packet) {
	q.overdue.NextInto(src, p)
	q.lists[src].late = q.overdue.Has(src)
}

// takeListed sets all but the packet's source.
func (q *queues) takeListed(l *list, p *traffic.Packet) {
	first := hot.At(q.places[:], int(l.first))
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
