package trace

import (
	"slices"

	"dualnet/traffic"
)

// dependent is a [traffic.Watcher] in which packets wait for others. A packet's tag is its row.
// Those of the present batch wait in its graph if they can, and all others are held.
type dependent struct {
	*reader
	*queues
	held held

	firstRow int32 // of the batch
	reached  int   // the ticks of so many of its packets have come
	gate     int32 // it is not read until this row, or a later, has ended

	highestEnded int32
	lastEnd, due int64 // ticks

	taken    placeList // scratch, as is this
	released [batchRows]traffic.Packet
}

var _ traffic.Watcher = (*dependent)(nil)

func newDependent(r *reader) *dependent {
	d := &dependent{reader: r, queues: newQueues(r.plan.profile.Sources), held: held{shelf: shelf{room: r.plan.shelved}}, highestEnded: -1}
	d.beginBatch(0)
	if d.batch.err == nil {
		d.due = d.nextRow()
	}
	return d
}

func (d *dependent) beginBatch(firstRow int32) {
	for place, missing := range d.batch.graph.missing {
		if missing > 0 {
			d.held.hold(d.firstRow + int32(place))
		}
	}
	d.nextBatch()
	d.firstRow, d.reached, d.gate = firstRow, 0, -1
	if b := int(firstRow / batchRows); b < len(d.plan.gates) {
		d.gate = d.plan.gates[b]
	}
	d.held.admit(&d.batch.block)
	for _, place := range d.batch.graph.outside {
		d.batch.graph.ready.addIf(!d.held.hold(firstRow+place), place)
	}
}

// nextRow returns the tick at which the next row must be read, as far as is known now.
func (d *dependent) nextRow() int64 {
	if packets := d.batch.packets; d.reached < len(packets) && d.gate <= d.highestEnded {
		return max(packets[d.reached].Created, d.lastEnd)
	}
	return traffic.Never
}

func (d *dependent) Due() int64 { return d.due }

// Advance creates packets in the file's order.
func (d *dependent) Advance(now int64, senders []int32) ([]int32, error) {
	if len(d.held.stirred) > 0 {
		senders = d.createReleased(senders)
	}
	for {
		packets, ready := d.batch.packets, &d.batch.graph.ready
		if d.nextRow() <= now {
			reached := d.reached
			for reached < len(packets) && packets[reached].Created <= now {
				reached++
			}
			d.reached = reached
		}
		senders = d.add(packets, ready.takeBefore(d.reached, &d.taken), d.lastEnd, d.firstRow, senders)
		if d.reached < batchRows {
			if d.due = d.nextRow(); d.batch.err != nil {
				return senders, d.batch.err
			}
			return senders, d.held.err
		}
		d.beginBatch(d.firstRow + batchRows)
	}
}

// createReleased creates the released packets of earlier batches, and leaves the others to the graph.
func (d *dependent) createReleased(senders []int32) []int32 {
	slices.Sort(d.held.stirred)
	for _, i := range d.held.stirred {
		b := d.held.batches[i]
		places, firstRow := b.released.takeBefore(batchRows, &d.taken), i*batchRows
		if firstRow < d.firstRow {
			d.held.unpack(b, places, d.released[:])
			senders = d.add(d.released[:], places, d.lastEnd, firstRow, senders)
			continue
		}
		for _, place := range places {
			d.batch.graph.ready.addIf(true, place)
		}
	}
	d.held.stirred = d.held.stirred[:0]
	return senders
}

// Ended lets the dependants of lost packets go too, so that the trace still ends.
func (d *dependent) Ended(rows []uint32, at int64) {
	highest := d.highestEnded
	for _, row := range rows {
		highest = max(highest, int32(row))
	}
	d.batch.graph.end(rows, uint32(d.firstRow))
	d.held.end(rows)
	d.highestEnded, d.lastEnd, d.due = highest, at, at
	if len(d.held.stirred) == 0 && d.batch.graph.ready.least() >= d.reached && d.batch.err == nil {
		d.due = d.nextRow()
	}
}
