package workload

import (
	"iter"
	"math/bits"
	"slices"

	"dualnet/traffic"
	"dualnet/traffic/pattern"
)

// messagePlan is synthetic traffic in which each arrival is a message of several packets.
type messagePlan struct {
	*synthetic
	cut cut
}

func (s *Settings) planMessages(ports traffic.Ports, where pattern.Pattern) (traffic.Plan, error) {
	cut, err := s.cut()
	if err != nil {
		return nil, err
	}
	base, err := s.newSynthetic(ports, where, cut.total()/float64(s.PacketFlits))
	if err != nil {
		return nil, err
	}
	base.profile.LongestPacket, base.profile.MeanPacket, base.profile.Transaction = int(cut.full), cut.mean(), "message"
	base.profile.Train = cut.total()
	last := 1 / float64(cut.packets)
	base.profile.Lengths = []traffic.Odds{{Flits: cut.full, Chance: 1 - last}, {Flits: cut.last, Chance: last}}
	return &messagePlan{base, cut}, nil
}

func (p *messagePlan) Start(load float64, seed uint64) (traffic.Workload, error) {
	base, err := p.open(load, seed)
	if err != nil {
		return nil, err
	}
	return &messages{
		base: base, cut: p.cut, indexMask: 1<<bits.Len32(uint32(p.cut.packets-1)) - 1,
		senders: make([]messageSender, len(base.sources)), partial: map[packetKey]assembly{},
	}, nil
}

// messages cuts arrivals into packets, and puts them together again. A packet's Tag is its message's
// serial number above its index. Only messages with packets in the network take memory.
type messages struct {
	base      *openLoop
	cut       cut
	indexMask uint32
	senders   []messageSender
	partial   map[packetKey]assembly // by the key of a message's first packet
}

type messageSender struct {
	created int64
	dst     int32
	tag     uint32 // of the next packet
}

// packetKey is a source and a tag.
type packetKey uint64

func keyOf(src int32, tag uint32) packetKey { return packetKey(src)<<32 | packetKey(tag) }

type assembly struct {
	ended  uint32 // packets that have arrived or been lost
	reach  uint32 // one past the highest index of those
	broken bool
	// early is the indexes, in rising order, that came while an earlier packet was missing, and are not yet known to have overtaken
	// one. The missing one may be lost.
	early []uint32
}

func (w *messages) Next(src int32) (p traffic.Packet) {
	w.draw(&w.senders[src], &w.base.sources[src], src, &p)
	return
}

func (w *messages) Ahead(src int32) iter.Seq[traffic.Packet] {
	return func(yield func(traffic.Packet) bool) {
		sender, s := w.senders[src], w.base.sources[src]
		foresee(yield, func(p *traffic.Packet) { w.draw(&sender, &s, src, p) })
	}
}

func (w *messages) draw(sender *messageSender, s *source, src int32, p *traffic.Packet) {
	index := int32(sender.tag & w.indexMask)
	if index == 0 {
		w.base.draw(s, src, p)
		sender.created, sender.dst = p.Created, p.Dst
	}
	p.Created, p.Src, p.Dst, p.Flits, p.Tag = sender.created, src, sender.dst, w.cut.flits(index), sender.tag
	if index == w.cut.packets-1 {
		sender.tag |= w.indexMask
	}
	sender.tag++
}

func (w *messages) Arrived(p traffic.Packet, _ int32, _ int64) traffic.Receipt {
	return w.end(p, false)
}
func (w *messages) Lost(p traffic.Packet, _ int64) { w.end(p, true) }

func (w *messages) end(p traffic.Packet, lost bool) (receipt traffic.Receipt) {
	first, index := keyOf(p.Src, p.Tag&^w.indexMask), p.Tag&w.indexMask
	a := w.partial[first]
	a.ended, a.reach, a.broken = a.ended+1, max(a.reach, index+1), a.broken || lost
	if !lost && len(a.early) > 0 {
		before, _ := slices.BinarySearch(a.early, index)
		receipt.Overtakers, a.early = int32(len(a.early)-before), a.early[:before]
	}
	switch {
	case a.ended == uint32(w.cut.packets):
		delete(w.partial, first)
		receipt.Completes, receipt.Began = !a.broken, p.Created
		return receipt
	case a.ended == a.reach:
		a.early = a.early[:0]
	case !lost:
		a.early = append(a.early, index)
	}
	w.partial[first] = a
	return receipt
}
