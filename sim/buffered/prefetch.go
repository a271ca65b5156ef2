package buffered

import (
	"unsafe"

	"dualnet/topology/hot"
)

// In a network too large for the cache, a tile's state comes from memory at every visit. These
// loops only read what the next ones will need. They are so short that the processor has many
// of their misses under way at once, where the loops that do the work would wait for each in turn.

// sweep reads every cache line of a slice.
func sweep[T any](values []T) (sum int32) {
	const cacheLine = 64
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(values[0]))
	for i := 0; i < len(bytes); i += cacheLine {
		sum += int32(bytes[i])
	}
	return sum
}

// sweepPart is sweep for a tile's part of a table that may be nil.
func sweepPart[I ~uint32, T any](values table[I, T], part span[I]) int32 {
	if values == nil {
		return 0
	}
	return sweep(values[part.first:part.end])
}

// prefetchTile reads all of a tile. In order, a line costs a third of what it does at random.
func (t *tile) prefetchTile() {
	own := &t.own
	t.fetched += sweepPart(t.ins, own.ins) + sweepPart(t.lines, own.ins) + sweepPart(t.inTurns, own.ins) +
		sweepPart(t.outs, own.outs) + sweepPart(t.outTurns, own.outs) + sweepPart(t.rampEnds, own.outs) +
		sweepPart(t.homes, own.inputs) + sweepPart(t.arbiters[inputSide], own.inputs) +
		sweepPart(t.queueOf, own.channels) + sweepPart(t.outlets, own.channels) + sweepPart(t.busyUntil, own.channels) +
		sweepPart(t.arbiters[outputSide], own.channels)
	for _, q := range t.queues {
		t.fetched += int32(q.waiters[:1][0].vc) // its waiters may have outgrown its room
	}
	if t.whole {
		t.fetched += sweepPart(t.freeAt, own.ins) + sweepPart(t.wholeAt, own.ins) + sweepPart(t.tails, own.outs) + sweepPart(t.sent, own.channels)
	}
	if t.jammed() {
		t.fetched += sweepPart(t.fabric.Channels, own.channels) + sweepPart(t.awaited, own.channels)
		for _, u := range t.undecided[own.nodes.first:own.nodes.end] {
			t.fetched += sweep(u.choosers)
		}
	}
}

// jammed reports whether so many undecided heads sleep that a new one will probably join them.
func (t *tile) jammed() bool { return t.choosers > t.own.nodes.size() }

// touch reads some elements of a table that may be nil.
func touch[I ~uint32, T any](values table[I, T], indices []I) (sum int32) {
	if values == nil {
		return 0
	}
	for _, i := range indices {
		sum += int32(*(*byte)(unsafe.Pointer(values.at(i))))
	}
	return sum
}

// prefetchArrivals reads the packets that arrive, and what the events come to. If the whole tile
// has been read, that leaves the packets in front of them.
func (t *tile) prefetchArrivals(s *slot) {
	sum := sweep(s.flits) + sweep(s.credits) + sweep(s.refunds) + sweep(s.heads)
	for _, h := range s.heads {
		sum += h.packet.Flits
	}
	if t.fetched += sum; t.dense {
		for _, h := range s.heads {
			t.fetched += t.lines.at(h.vc).touchLast()
		}
		return
	}
	for _, h := range s.heads {
		sum += t.ins.at(h.vc).flits + int32(hot.One(t.lines.at(h.vc).last == nil))
	}
	if t.whole || t.Period > 1 {
		for _, h := range s.heads {
			sum += int32(*t.freeAt.at(h.vc))
		}
	}
	if t.store {
		for _, h := range s.heads {
			sum += int32(t.wholeAt[h.vc])
		}
	}
	for _, r := range s.refunds {
		sum += t.outs.at(r.vc).credits + int32(*t.rampEnds.at(r.vc))
	}
	if t.fetched += sum; t.crowded {
		t.fetched += touch(t.ins, s.flits) + touch(t.outs, s.credits)
	}
}

// prefetchFronts reads the front packets of some buffers, which may have waited there since an earlier visit.
func (t *tile) prefetchFronts(ids list) {
	var sum int32
	for _, id := range ids {
		sum += t.front(id).Flits + t.node(id)
	}
	t.fetched += sum
}

// prefetchCounts reads the counts of the channels that some heads take.
func (t *tile) prefetchCounts(heads list) {
	if t.sent != nil {
		var sum int64
		for _, id := range heads {
			sum += t.sent[t.ins.at(id).channel()]
		}
		t.fetched += int32(sum)
	}
}

// prefetchBehind reads the queues at some tails' outputs, and the packets that they leave in their buffers.
func (t *tile) prefetchBehind(tails list) {
	sum := touch(t.lines, tails)
	for _, id := range tails {
		sum += int32(*t.queueOf.at(t.ins.at(id).channel()))
	}
	for _, id := range tails {
		sum += t.lines.at(id).touchLast()
	}
	t.fetched += sum
}

func (l *line) touchLast() int32 {
	if l.last == nil {
		return 0
	}
	return l.last.Flits
}

// prefetchSources reads the sources that take packets, and their first VCs.
func (t *tile) prefetchSources(sources list) {
	sum := touch(t.ins, sources) + touch(t.lines, sources) + touch(t.inTurns, sources)
	for _, source := range sources {
		channel := uint32(t.fabric.RouterChannels() + t.port(source))
		out := t.firstVC(channel)
		if sum += t.outs.at(out).credits + int32(t.outs.at(out+outID(min(fewVCs, t.vcs)-1)).holder); t.whole {
			sum += int32(*t.rampEnds.at(out) + *t.busyUntil.at(channel))
		}
	}
	t.fetched += sum
}

// prefetchEntrances reads some ports' sources, their first VCs, and the buffers that those lead to.
func (t *tile) prefetchEntrances(ports []int32) {
	var sum int32
	for _, port := range ports {
		sum += t.ins.at(t.firstSource + inID(port)).flits
		if down := t.outs.at(t.firstVC(uint32(t.fabric.RouterChannels() + port))).down; down != none {
			sum += t.ins.at(down).flits + int32(hot.One(t.lines.at(down).last == nil))
		}
	}
	t.fetched += sum
}

// prefetchNodes reads where the links of some heads' nodes begin.
func (t *tile) prefetchNodes(heads list) {
	var sum int32
	for _, id := range heads {
		sum += t.guide.TouchNode(t.node(id))
	}
	t.fetched += sum
}

// prefetchFans reads both ends of the fans in which some whole packets will choose.
func (t *tile) prefetchFans(heads list) {
	channels := t.late[:0]
	for _, id := range heads {
		if vc := t.ins.at(id); vc.phase != settled && !vc.isSource() && len(channels)+2 <= cap(channels) {
			if fan := t.guide.Fan(t.node(id), t.front(id).trip()); fan.Count > 0 {
				channels = append(channels, uint32(fan.First), uint32(fan.First+fan.Count-1))
			}
		}
	}
	var sum int32
	for _, channel := range channels {
		sum += t.outs.at(t.firstVC(channel)).credits + int32(*t.rampEnds.at(t.firstVC(channel)))
	}
	t.fetched += sum + touch(t.queueOf, channels)
	t.prefetchOutputs(channels)
}

// prefetchWanted reads the VCs that heads ask for, and their outputs.
func (t *tile) prefetchWanted(heads list) {
	var sum int32
	channels := t.late[:0]
	for _, id := range heads {
		if vc := t.ins.at(id); vc.phase == settled {
			sum += t.outs.at(vc.out).credits + int32(t.outs.at(vc.out+outID(min(fewVCs, vc.choices)-1)).holder) // from end to end
			if !t.byAge {
				sum += *t.bestBid(vc.out)
			}
			if channels.add(vc.channel()); t.whole {
				sum += int32(*t.rampEnds.at(vc.out))
			}
		}
	}
	t.fetched += sum + touch(t.queueOf, channels)
	if t.prefetchOutputs(channels); t.booksim {
		t.prefetchTurns(heads)
	}
}

// prefetchTurns reads the round-robin positions that BookSim's allocators need for some heads.
func (t *tile) prefetchTurns(heads list) {
	sum := touch(t.inTurns, heads)
	for _, id := range heads {
		vc := t.ins.at(id)
		if sum += int32(t.arbiters[inputSide].at(vc.input()).next); vc.phase == settled {
			sum += int32(*t.outTurns.at(vc.out))
		}
	}
	t.fetched += sum
}

// prefetchActive reads what the switch needs.
func (t *tile) prefetchActive() {
	var sum int32
	for i, id := range t.active {
		vc := t.ins.at(id)
		sum, *t.late.at(i) = sum+t.outs.at(vc.out).credits+int32(t.outs.at(vc.out).holder), vc.channel()
		if vc.upPost >= byHand {
			sum += t.outs.at(vc.up).credits
		}
		if t.booksim {
			sum += int32(t.arbiters[inputSide].at(vc.input()).next)
		}
	}
	if t.fetched += sum; t.Period > 1 {
		t.fetched += touch(t.freeAt, t.active)
	}
	t.prefetchOutputs(t.late[:len(t.active)])
}

func (t *tile) prefetchOutputs(channels []uint32) {
	t.fetched += touch(t.outlets, channels) + touch(t.arbiters[outputSide], channels)
	if t.whole {
		t.fetched += touch(t.busyUntil, channels) + touch(t.sent, channels)
	}
	if t.tails != nil {
		for _, channel := range channels {
			t.fetched += int32(t.tails[t.firstVC(channel)] + t.tails[t.firstVC(channel+1)-1])
		}
	}
}

// longQueue is so many waiters that their state leaves the cache before their turn comes.
const longQueue = 1 << 10

// prefetchOldest reads the heads at the top of a long queue, and the sources that wait behind them.
func (t *tile) prefetchOldest(queue waiters) {
	var room [64]inID
	heads := list(room[:0])
	for i := range len(room) - 1 {
		if w := &queue[i]; !w.fetched {
			w.fetched, heads = true, append(heads, w.vc)
		}
	}
	t.fetched += touch(t.ins, heads) + touch(t.lines, heads)
	t.prefetchFronts(heads)
	if len(t.others) > 0 || t.ports != nil { // the sources may be another worker's, or not the station's
		return
	}
	sources := heads[:0]
	for _, id := range heads {
		if port := int32(t.channelOf(t.ins.at(id).up)) - t.fabric.RouterChannels(); port >= 0 {
			t.fetched += t.station.Peek(port).Flits
			sources = append(sources, t.firstSource+inID(port))
		}
	}
	t.prefetchSources(sources)
	t.fetched += touch(t.freeAt, sources)
	for _, source := range sources {
		t.fetched += t.lines.at(source).touchLast()
	}
}
