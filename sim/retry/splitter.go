package retry

import (
	"slices"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/traffic"
)

// MaxLead is the most packets by which one port of a node may be ahead of another.
const MaxLead = 64

// splitter is the supply of nodes that own several ports. It queues the parts of each packet
// for them, so that one port can go on while another resends.
type splitter struct {
	station *sim.Station
	width   int32
	awake   []bool    // by node, in the station
	queues  [][]int32 // by port: the places in wholes of the packets whose part it has yet to take
	wholes  []fabric.Parcel
	unused  []int32 // places in wholes
	now     int64

	toWake, woken []int32          // nodes whose ports wake in the next slot; ports
	parts         []traffic.Packet // by port
}

func newSplitter(station *sim.Station, nodes int, width int32) *splitter {
	ports := nodes * int(width)
	return &splitter{
		station: station, width: width, awake: make([]bool, nodes),
		queues: make([][]int32, ports), parts: make([]traffic.Packet, ports),
	}
}

func (s *splitter) Wake(now int64) []int32 {
	s.now, s.woken = now, s.woken[:0]
	for _, node := range s.station.Wake(now) {
		s.awake[node] = true
		s.toWake = append(s.toWake, node)
	}
	for _, node := range s.toWake {
		for i := range s.width {
			s.woken = append(s.woken, node*s.width+i)
		}
	}
	s.toWake = s.toWake[:0]
	return s.woken
}

func (s *splitter) NextWake() int64 {
	if len(s.toWake) > 0 {
		return s.now + 1
	}
	return s.station.NextWake()
}

func (s *splitter) Heads() []traffic.Packet { return s.parts }
func (s *splitter) Latest(now int64) int64  { return s.station.Latest(now) }

// prepare makes the heads of some ports.
func (s *splitter) prepare(ports []int32, now int64) {
	for _, port := range ports {
		if !s.hasPart(port, now) {
			s.parts[port].Created = traffic.Never
			continue
		}
		place := s.queues[port][0]
		whole := &s.wholes[place]
		dst, flits := whole.Share(port%s.width, s.width)
		s.parts[port] = traffic.Packet{Created: whole.Packet.Created, Src: port, Dst: dst, Flits: flits, Tag: uint32(place)}
	}
}

// hasPart splits a node's packets until one has a part for a port, if it can.
func (s *splitter) hasPart(port int32, now int64) bool {
	node := port / s.width
	queues := s.queues[node*s.width:][:s.width]
	for len(s.queues[port]) == 0 { // a short packet has no part for the last ports
		if !s.awake[node] || slices.ContainsFunc(queues, isFull) {
			return false
		}
		if !s.station.Ready(node, now) {
			s.station.Sleep(node)
			s.awake[node] = false
			return false
		}
		s.split(node, queues)
	}
	return true
}

func isFull(queue []int32) bool { return len(queue) == MaxLead }

func (s *splitter) split(node int32, queues [][]int32) {
	if len(s.unused) == 0 {
		s.unused = append(s.unused, int32(len(s.wholes)))
		s.wholes = append(s.wholes, fabric.Parcel{})
	}
	place := s.unused[len(s.unused)-1]
	s.unused = s.unused[:len(s.unused)-1]
	for i := range s.wholes[place].Open(s.station, node, s.width) {
		queues[i] = append(queues[i], place)
	}
}

func (s *splitter) TakeAll(ports []int32) {
	for _, port := range ports {
		if isFull(s.queues[port]) {
			s.toWake = append(s.toWake, port/s.width)
		}
		s.queues[port] = slices.Delete(s.queues[port], 0, 1)
	}
}

// SleepAll need not note who sleeps, since whatever can give a port a part wakes all the ports of its node.
func (*splitter) SleepAll([]int32) {}

func (s *splitter) DeliverAll(parts []sim.Delivery) {
	for i := range parts {
		d := &parts[i]
		w := &s.wholes[d.Packet.Tag]
		w.Start(d.Started)
		w.Hops, w.Loss = d.Hops, max(w.Loss, d.Loss)
		s.end(d.Packet.Tag, d.Arrived, d.Attempts)
	}
}

func (s *splitter) Drop(part traffic.Packet, fate sim.Fate, at int64, attempts int32) {
	s.wholes[part.Tag].Lose(fate)
	s.end(part.Tag, at, attempts)
}

func (s *splitter) end(place uint32, at int64, attempts int32) {
	if s.wholes[place].End(s.station, at, attempts) {
		s.unused = append(s.unused, int32(place))
	}
}

func (s *splitter) inFlight() int64 { return int64(len(s.wholes) - len(s.unused)) }
