package trace

import (
	"iter"

	"dualnet/traffic"
	"dualnet/traffic/internal/backlog"
)

// timed is a [traffic.Script] whose packets have their own ticks. It hands out a whole batch
// ahead of time, so that sources take their packets straight from it.
type timed struct {
	*reader
	due int64
	// Each source's packets in the batch form a list. A link is one more than a place, or 0 for none.
	first     []int16
	following [batchRows]int16
	sources   []int32         // that have such a list
	overdue   *backlog.Queues // packets of earlier batches
}

var _ traffic.Filler = (*timed)(nil)

func newTimed(r *reader) *timed {
	sources := r.plan.profile.Sources
	return &timed{reader: r, first: make([]int16, sources), overdue: backlog.New(sources)}
}

func (t *timed) Due() int64 { return t.due }

func (t *timed) Advance(now int64, senders []int32) ([]int32, error) {
	for t.due <= now && t.batch.err == nil {
		t.setAside()
		if t.nextBatch(); t.batch.err == nil {
			senders = t.deal(senders)
		}
	}
	return senders, t.batch.err
}

// setAside keeps the batch's packets that are still at their sources.
func (t *timed) setAside() {
	for _, src := range t.sources {
		for ; t.first[src] != 0; t.first[src] = t.following[t.first[src]-1] {
			t.overdue.Push(t.batch.packets[t.first[src]-1])
		}
	}
	t.sources = t.sources[:0]
}

// deal gives a new batch's packets to their sources, and appends those that had none.
func (t *timed) deal(senders []int32) []int32 {
	packets := t.batch.packets
	for i := len(packets) - 1; i >= 0; i-- {
		p := &packets[i]
		p.Tag = 0 // nothing asks for it, and it would take room
		if t.first[p.Src] == 0 {
			if t.sources = append(t.sources, p.Src); !t.overdue.Has(p.Src) {
				senders = append(senders, p.Src)
			}
		}
		t.following[i], t.first[p.Src] = t.first[p.Src], int16(i+1)
	}
	if t.due = traffic.Never; !t.batch.last {
		t.due = packets[len(packets)-1].Created
	}
	return senders
}

func (t *timed) Next(src int32) (p traffic.Packet) {
	t.nextInto(src, &p)
	return p
}

func (t *timed) Fill(heads []traffic.Packet, sources []int32) {
	for _, src := range sources {
		t.nextInto(src, &heads[src])
	}
}

func (t *timed) nextInto(src int32, p *traffic.Packet) {
	if link := t.first[src]; link != 0 && !t.overdue.Has(src) {
		*p, t.first[src] = t.batch.packets[link-1], t.following[link-1]
	} else {
		t.overdue.NextInto(src, p)
	}
}

func (t *timed) Ahead(src int32) iter.Seq[traffic.Packet] {
	return func(yield func(traffic.Packet) bool) {
		for p := range t.overdue.Ahead(src) {
			if !yield(p) {
				return
			}
		}
		for link := t.first[src]; link != 0 && yield(t.batch.packets[link-1]); {
			link = t.following[link-1]
		}
	}
}
