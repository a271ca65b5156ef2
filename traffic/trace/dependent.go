package trace

import (
	"slices"

	"dualnet/traffic"
	"dualnet/traffic/internal/backlog"
)

// dependent is a [traffic.Watcher] in which packets wait for others. It keeps a bit for each row
// that was read, and the packets that are waiting.
type dependent struct {
	*reader
	*backlog.Queues
	next  int    // in the batch
	needs []need // of the batch, from that row on
	gate  int32  // that row is not read until this one, or a later, has ended

	ended        rowSet
	waiters      *links  // of each awaited row: places in held
	woken        []int32 // scratch
	held         pages[heldPacket]
	highestEnded int32
	lastEnd      int64    // tick
	released     []uint64 // by the arrivals of that tick: the row, above its place in held
}

var (
	_ traffic.Watcher = (*dependent)(nil)
	_ traffic.Filler  = (*dependent)(nil)
)

type heldPacket struct {
	src, dst, flits int32
	row             uint32
	missing         int32 // packets that it still waits for
}

type rowSet []uint64

func (s rowSet) has(row int32) bool { return int(row>>6) < len(s) && s[row>>6]>>(row&63)&1 != 0 }

func (s *rowSet) add(row int32) {
	for int(row>>6) >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[row>>6] |= 1 << (row & 63)
}

func newDependent(r *reader) *dependent {
	d := &dependent{reader: r, Queues: backlog.New(r.plan.profile.Sources), waiters: newLinks(), highestEnded: -1}
	d.beginBatch(0)
	return d
}

func (d *dependent) beginBatch(row uint32) {
	d.nextBatch()
	d.next, d.needs, d.gate = 0, d.batch.needs, -1
	if b := int(row / batchRows); d.batch.err != nil {
		d.batch.packets = append(d.batch.packets[:0], traffic.Packet{}) // so that Advance is due at once
	} else if b < len(d.plan.gates) {
		d.gate = d.plan.gates[b]
	}
}

// nextRow returns the tick at which the next row must be read, as far as is known now.
func (d *dependent) nextRow() int64 {
	if packets := d.batch.packets; d.next < len(packets) && d.gate <= d.highestEnded {
		return max(packets[d.next].Created, d.lastEnd)
	}
	return traffic.Never
}

func (d *dependent) Due() int64 {
	if len(d.released) > 0 {
		return d.lastEnd
	}
	return d.nextRow()
}

func (d *dependent) Advance(now int64, senders []int32) ([]int32, error) {
	slices.Sort(d.released) // into the file's order
	for _, key := range d.released {
		h := d.held.at(int32(key))
		senders = d.create(&traffic.Packet{Src: h.src, Dst: h.dst, Flits: h.flits, Tag: h.row}, d.lastEnd, senders)
		d.held.free(int32(key))
	}
	d.released = d.released[:0]
	for tick := d.nextRow(); tick <= now && d.batch.err == nil; tick = d.nextRow() {
		p := &d.batch.packets[d.next]
		if !d.hold(p) {
			senders = d.create(p, tick, senders)
		}
		if d.next++; d.next == batchRows {
			d.beginBatch(p.Tag + 1)
		}
	}
	return senders, d.batch.err
}

func (d *dependent) create(p *traffic.Packet, tick int64, senders []int32) []int32 {
	if d.PushAt(p, tick) {
		return append(senders, p.Src)
	}
	return senders
}

func (d *dependent) Fill(heads []traffic.Packet, sources []int32) {
	for _, src := range sources {
		d.NextInto(src, &heads[src])
	}
}

// hold keeps a packet, whose tick has come, if any row that it needs is still to arrive.
func (d *dependent) hold(p *traffic.Packet) bool {
	const none = -1
	held := int32(none)
	for ; len(d.needs) > 0 && d.needs[0].row == int32(p.Tag); d.needs = d.needs[1:] {
		earlier := d.needs[0].earlier
		if d.ended.has(earlier) {
			continue
		}
		if held == none {
			held = d.held.add(heldPacket{src: p.Src, dst: p.Dst, flits: p.Flits, row: p.Tag})
		}
		d.held.at(held).missing++
		d.waiters.add(uint32(earlier), held)
	}
	return held != none
}

// Ended lets the dependants of lost packets go too, so that the trace still ends.
func (d *dependent) Ended(rows []uint32, at int64) {
	d.lastEnd, d.woken = at, d.woken[:0]
	for _, row := range rows {
		d.ended.add(int32(row))
		d.highestEnded, d.woken = max(d.highestEnded, int32(row)), d.waiters.take(row, d.woken)
	}
	for _, place := range d.woken {
		h := d.held.at(place)
		if h.missing--; h.missing == 0 {
			d.released = append(d.released, uint64(h.row)<<32|uint64(place))
		}
	}
}
