package trace

import (
	"math/bits"

	"dualnet/topology/hot"
	"dualnet/traffic"
)

// dependent is a [traffic.Watcher] in which packets wait for others. A packet's tag is its row.
type dependent struct {
	*reader
	*queues
	held held

	present block // as it is held
	number  int32 // of the batch
	reached int   // the ticks of so many of its packets have come
	gate    int32 // it is not read until this row, or a later, has ended

	lastEnd, due int64 // ticks

	words []hot.Word // the rows that are about to be created
	rows  [batchRows + hot.Spare]int32
}

var _ traffic.Watcher = (*dependent)(nil)

func newDependent(r *reader) *dependent {
	d := &dependent{reader: r, queues: newQueues(r.plan.profile.Sources), held: newHeld(), number: -1}
	d.beginBatch()
	if d.batch.err == nil {
		d.due = d.nextRow()
	}
	return d
}

func (d *dependent) beginBatch() {
	d.nextBatch()
	d.number, d.reached, d.gate = d.number+1, 0, -1
	if int(d.number) < len(d.plan.gates) {
		d.gate = d.plan.gates[d.number]
	}
	d.held.shrink(d.plan.memory - d.overdue.Bytes())
	d.present = d.held.admit(&d.batch.block)
}

// nextRow returns the tick at which the next row must be read, as far as is known now.
func (d *dependent) nextRow() int64 {
	if d.reached < d.present.count && d.gate <= d.held.highestEnded {
		return max(d.present.tick(d.reached), d.lastEnd)
	}
	return traffic.Never
}

func (d *dependent) Due() int64 { return d.due }

// Advance creates packets in the file's order.
func (d *dependent) Advance(now int64, senders []int32) ([]int32, error) {
	if d.held.anyStirred {
		for _, number := range d.held.takeStirred() {
			d.held.batches[number].stirred = false
			senders = d.gather(number, batchRows, senders)
		}
	}
	for {
		if d.nextRow() <= now {
			d.reached = d.present.ticksUpTo(now, d.reached)
		}
		if senders = d.gather(d.number, d.reached, senders); d.reached < batchRows {
			break
		}
		d.beginBatch()
	}
	senders = d.create(senders)
	if d.due = d.nextRow(); d.batch.err != nil {
		return senders, d.batch.err
	}
	return senders, d.held.err
}

// gather notes a batch's ready rows before a place, to be created with others.
func (d *dependent) gather(number int32, end int, senders []int32) []int32 {
	b := d.held.batches[number]
	if b == nil { // the last has ended
		return senders
	}
	if len(d.words)+bits.OnesCount64(b.ready.used) > placeWords {
		senders = d.create(senders)
	}
	d.words = b.ready.takeBefore(end, number*batchRows, d.words)
	return senders
}

// create queues the rows that were gathered.
func (d *dependent) create(senders []int32) []int32 {
	rows := d.rows[:hot.List(d.rows[:], d.words)]
	d.words = d.words[:0]
	added := d.makeRoom(len(rows))
	d.held.shrink(d.plan.memory - d.overdue.Bytes())
	for i, row := range rows {
		b, place := d.held.find(row)
		data, at := b.data, b.ticks.place(int(place))
		if data == nil {
			data, at = d.held.read(&b.layout, at), 0
		}
		p := hot.At(added, i)
		p.Created, p.Src, p.Dst, p.Flits = max(d.lastEnd, b.ticks.in(data, at)), int32(b.src.in(data, at)), int32(b.dst.in(data, at)), int32(b.flits.in(data, at))
		p.Tag = uint32(row)
	}
	if d.held.err != nil {
		return senders
	}
	return d.enter(len(rows), senders)
}

// Ended lets the dependants of lost packets go too, so that the trace still ends.
func (d *dependent) Ended(rows []uint32, at int64) {
	d.held.end(rows)
	d.lastEnd, d.due = at, at
}
