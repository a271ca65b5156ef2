package workload

import (
	"iter"
	"slices"

	"dualnet/topology/random"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/draw"
	"dualnet/traffic/pattern"
)

// multicastPlan is synthetic traffic in which some arrivals go to several other ports.
type multicastPlan struct {
	base     *synthetic
	copies   int
	fraction float64
}

func (s *Settings) planMulticast(ports traffic.Ports) (traffic.Plan, error) {
	if err := checkPeers("pattern", s.Pattern, ports, 2); err != nil {
		return nil, err
	}
	if s.Arrivals == ClosedLoop {
		return nil, setting.Errorf("arrivals", "a closed loop has one reply for each request, so it cannot carry %s; write bernoulli or batch", s.Pattern)
	}
	copies, err := s.multicastCopies(ports.Sinks)
	if err != nil {
		return nil, err
	}
	others, err := (&pattern.Settings{Pattern: "uniform", Self: new(false)}).New(ports)
	if err != nil {
		return nil, err
	}
	base, err := s.newSynthetic(ports, others, 1+*s.MulticastFraction*float64(copies-1))
	if err != nil {
		return nil, err
	}
	base.profile.Spread, base.profile.Transaction = s.Spread, "multicast"
	if s.Spread == traffic.Unicasts {
		several := *s.MulticastFraction * float64(copies)
		base.profile.Train = base.profile.MeanPacket * float64(copies) * several / (several + 1 - *s.MulticastFraction)
	}
	return &multicastPlan{base, copies, *s.MulticastFraction}, nil
}

func (s *Settings) multicastCopies(ports int) (int, error) {
	const usualSinks, mostListed = 4, 1 << 27
	if s.Pattern == "broadcast" {
		return ports - 1, nil
	}
	if s.MulticastSinks == 0 {
		s.MulticastSinks = min(usualSinks, ports-1)
	}
	if most := min(ports-1, max(usualSinks, mostListed/ports)); s.MulticastSinks > most {
		return 0, setting.Errorf("multicast_sinks", "%d is too many for %d ports; write %d or less, or pattern: broadcast", s.MulticastSinks, ports, most)
	}
	return s.MulticastSinks, nil
}

func (p *multicastPlan) Profile() traffic.Profile { return p.base.profile }

func (p *multicastPlan) Start(load float64, seed uint64) (traffic.Workload, error) {
	base, err := p.base.open(load, seed)
	if err != nil {
		return nil, err
	}
	return &multicasts{
		base: base, copies: p.copies, threshold: draw.Threshold(p.fraction), separate: p.base.profile.Spread == traffic.Unicasts,
		streams: random.New(seed, "multicast"), senders: make([]multicastSender, len(base.sources)), ended: map[packetKey]copyCount{},
	}, nil
}

// multicasts turns arrivals into packets for several sinks. A packet's Tag is its arrival's serial
// number, from which its sinks follow, so that they are the same however it is spread.
type multicasts struct {
	base      *openLoop
	copies    int
	threshold uint64 // for an arrival to have several sinks
	separate  bool   // the source sends each copy itself
	streams   random.Stream
	senders   []multicastSender
	ended     map[packetKey]copyCount // of the multicasts that are partly delivered
}

type multicastSender struct {
	packet traffic.Packet // the latest arrival
	left   int            // separate copies of it still to send
	places []int32        // its sinks, as places gives them; nil in a broadcast
}

type copyCount struct{ arrived, lost int32 }

func (w *multicasts) Next(src int32) (p traffic.Packet) {
	w.draw(&w.senders[src], &w.base.sources[src], src, &p)
	return
}

func (w *multicasts) Ahead(src int32) iter.Seq[traffic.Packet] {
	return func(yield func(traffic.Packet) bool) {
		sender, s := w.senders[src], w.base.sources[src]
		sender.places = slices.Clone(sender.places)
		foresee(yield, func(p *traffic.Packet) { w.draw(&sender, &s, src, p) })
	}
}

func (w *multicasts) draw(sender *multicastSender, s *source, src int32, p *traffic.Packet) {
	arrival := &sender.packet
	if sender.left == 0 {
		w.arrive(sender, s, src)
	}
	p.Created, p.Src, p.Dst, p.Flits, p.Tag = arrival.Created, src, arrival.Dst, arrival.Flits, arrival.Tag
	if sender.left == 0 {
		return
	}
	place := int32(w.copies - sender.left)
	if sender.places != nil {
		place = sender.places[place]
	}
	p.Dst = w.sink(src, place)
	sender.left--
}

func (w *multicasts) arrive(sender *multicastSender, s *source, src int32) {
	serial := sender.packet.Tag + 1
	w.base.draw(s, src, &sender.packet)
	sender.packet.Tag = serial
	switch stream, several := w.stream(src, serial); {
	case several && !w.separate:
		sender.packet.Dst = traffic.Several
	case several:
		if sender.left = w.copies; w.copies < len(w.senders)-1 {
			sender.places = w.places(stream, sender.places)
		}
	}
}

// stream returns the draws of one arrival, and whether it has several sinks.
func (w *multicasts) stream(src int32, serial uint32) (random.Stream, bool) {
	stream := w.streams.Fork(uint64(keyOf(src, serial)))
	several := stream.Uint64()>>1 < w.threshold
	return stream, several
}

// sink returns one of the other ports, counted round from the source's next.
func (w *multicasts) sink(src, place int32) int32 {
	return int32((int(src) + 1 + int(place)) % len(w.senders))
}

// places draws a multicast's places among the other ports, in rising order, into the storage given.
func (w *multicasts) places(stream random.Stream, places []int32) []int32 {
	return draw.Subset(&stream, len(w.senders)-1, w.copies, places)
}

func (w *multicasts) Sinks(p traffic.Packet) []int32 {
	stream, _ := w.stream(p.Src, p.Tag)
	sinks := w.places(stream, nil)
	for i, place := range sinks {
		sinks[i] = w.sink(p.Src, place)
	}
	slices.Sort(sinks)
	return sinks
}

func (w *multicasts) Copies(traffic.Packet) int { return w.copies }

func (w *multicasts) Arrived(p traffic.Packet, _ int32, _ int64) traffic.Receipt {
	return traffic.Receipt{Completes: w.end(p, copyCount{arrived: 1}), Began: p.Created}
}

func (w *multicasts) Lost(p traffic.Packet, _ int64) { w.end(p, copyCount{lost: 1}) }

// end counts one copy, and reports whether its multicast has now reached every sink.
func (w *multicasts) end(p traffic.Packet, one copyCount) bool {
	if _, several := w.stream(p.Src, p.Tag); !several {
		return false
	}
	key := keyOf(p.Src, p.Tag)
	count := w.ended[key]
	count = copyCount{count.arrived + one.arrived, count.lost + one.lost}
	if int(count.arrived+count.lost) < w.copies {
		w.ended[key] = count
		return false
	}
	delete(w.ended, key)
	return count.lost == 0
}
