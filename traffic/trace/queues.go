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
	late        uint32 // 1 if the source has overdue packets
}

var _ traffic.Filler = (*queues)(nil)

func newQueues(sources int) *queues {
	q := &queues{lists: make([]list, sources), overdue: backlog.New(sources)}
	q.places[0].Created = traffic.Never
	return q
}

// makeRoom returns places for up to batchRows packets, which enter then puts in their queues.
func (q *queues) makeRoom(count int) []listed {
	if int(q.used)+count > batchRows {
		q.setAside()
	}
	return q.places[1+q.used:][:count]
}

// enter appends the sources that had no packet to senders.
func (q *queues) enter(count int, senders []int32) []int32 {
	n, used, lists := len(senders), q.used, q.lists
	senders = slices.Grow(senders, count)
	for range count {
		used++
		added := hot.At(q.places[:], int(used))
		l := hot.At(lists, added.Src)
		first, last := l.first, l.last
		*hot.At(senders, n) = added.Src
		n += hot.One(first == 0) &^ int(l.late)
		if first == 0 {
			first, last = used, batchRows+1
		}
		added.following, hot.At(q.places[:], int(last)).following, l.first, l.last = 0, used, first, used
	}
	q.used = used
	return senders[:n]
}

// addBatch adds all of a block's packets. Its senders come by their last packets, backwards.
func (q *queues) addBatch(b *block, senders []int32) []int32 {
	q.setAside()
	n, lists, data := len(senders), q.lists, b.data
	senders = slices.Grow(senders, b.count)
	for place := b.count - 1; place >= 0; place-- {
		p, row := hot.At(q.places[:], place+1), b.ticks.place(place)
		p.Created, p.Src, p.Dst, p.Flits = b.ticks.in(data, row), int32(b.src.in(data, row)), int32(b.dst.in(data, row)), int32(b.flits.in(data, row))
		l := hot.At(lists, p.Src)
		*hot.At(senders, n), n = p.Src, n+hot.One(uint32(l.first)|l.late == 0)
		p.following, l.first = l.first, uint16(place+1)
	}
	q.used = uint16(b.count)
	return senders[:n]
}

// setAside moves all lists to the backlog.
func (q *queues) setAside() {
	oldest := uint16(1)
	if len(q.lists) < int(q.used)/2 { // it is then quicker to skip what has left
		oldest = q.used + 1
		for _, l := range q.lists {
			oldest = min(oldest-1, l.first-1) + 1
		}
	}
	for i := oldest; i <= q.used; i++ {
		p := &q.places[i]
		if l := hot.At(q.lists, p.Src); l.first == i {
			q.overdue.PushAt(&p.Packet, p.Created)
			l.first, l.late = p.following, 1
		}
	}
	q.used = 0
}

func (q *queues) Next(src int32) (p traffic.Packet) {
	if l := &q.lists[src]; l.late != 0 {
		q.takeOverdue(src, &p)
	} else {
		q.takeListed(l, &p)
	}
	p.Src = src
	return p
}

func (q *queues) Fill(heads []traffic.Packet, sources []int32) {
	for _, src := range sources {
		if l := hot.At(q.lists, src); l.late != 0 {
			q.takeOverdue(src, &heads[src])
		} else {
			q.takeListed(l, hot.At(heads, src))
		}
	}
}

func (q *queues) takeOverdue(src int32, p *traffic.Packet) {
	q.overdue.NextInto(src, p)
	q.lists[src].late = uint32(hot.One(q.overdue.Has(src)))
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
