package fabric

import (
	"dualnet/sim"
	"dualnet/traffic"
)

// Ports stands between a station and an engine, which then deals only with the wiring's own
// ports and one of its lanes. It cuts a packet into a part for each port of its node, and
// reports the packet when every part has ended.
type Ports struct {
	station *sim.Station
	timing  Timing
	awake   []bool // by port
	woken   []int32
	nodes   []sharing // nil if each node has one port
	parcels Pool[Parcel]
	unheard int64  // packets that were set aside
	count   uint16 // of InFlight, from 1
}

// Part is what one port sends of a packet.
type Part struct {
	Parcel *Parcel
	Trip   Trip  // between ports
	Flits  int32 // in one lane
}

// sharing is a node's packet whose parts its ports are taking.
type sharing struct {
	parcel  *Parcel
	untaken int32
	pending []bool // by the node's port
	asleep  bool
}

// NewPorts returns the ports of a fabric, all asleep.
func NewPorts(f *Fabric, timing Timing, station *sim.Station) *Ports {
	p := &Ports{station: station, timing: timing, awake: make([]bool, f.Sources)}
	if timing.Parts > 1 {
		p.nodes = make([]sharing, f.Sources/timing.Parts)
		for i := range p.nodes {
			p.nodes[i].pending = make([]bool, timing.Parts)
		}
	}
	return p
}

// Wake returns the ports that wake by tick now. Call it first in each tick, unless NextWake is later.
func (p *Ports) Wake(now int64) []int32 {
	for _, node := range p.station.Wake(now) {
		if p.nodes != nil {
			p.nodes[node].asleep = false
		}
		p.rouse(node)
	}
	return p.Roused()
}

// Roused returns the ports that have woken since the last call: one port of a node wakes the
// others when it takes a new packet. Calls of Take leave the slice as it is.
func (p *Ports) Roused() []int32 {
	woken := p.woken
	if p.woken = p.woken[:0]; p.nodes != nil && len(woken) > 0 {
		p.woken = nil
	}
	return woken
}

func (p *Ports) rouse(node int32) {
	for port := node * p.timing.Parts; port < (node+1)*p.timing.Parts; port++ {
		if !p.awake[port] {
			p.awake[port] = true
			p.woken = append(p.woken, port)
		}
	}
}

// NextWake returns the earliest tick at which Wake has anything to do.
func (p *Ports) NextWake() int64 { return p.station.NextWake() }

// Expects reports whether a port should be asked for a part at a tick to come. If not, it is asleep.
func (p *Ports) Expects(port int32, tick int64) bool {
	if p.awake[port] && p.nodes == nil && !p.station.Ready(port, tick) {
		p.awake[port] = false
		p.station.Sleep(port)
	}
	return p.awake[port]
}

// Touch brings into the cache some of what Take will need for some ports, as Pool.Touch does.
func (p *Ports) Touch(ports []int32) int64 {
	sum := p.parcels.Touch(len(ports))
	if heads := p.station.Heads(); p.nodes == nil {
		for _, port := range ports {
			sum += heads[min(int(port), len(heads)-1)].Created
		}
	}
	return sum
}

// Upcoming guesses the trip that Take would return, and reports false if it cannot, or if that is a multicast.
func (p *Ports) Upcoming(port int32, now int64) (Trip, bool) {
	if heads := p.station.Heads(); p.nodes == nil && int(port) < len(heads) && heads[port].Created <= now {
		return Trip{Src: port, Dst: heads[port].Dst}, heads[port].Dst != traffic.Several
	}
	return Trip{}, false
}

// Take returns a port's next part. If it has none, the port is asleep until Wake or Roused names it.
func (p *Ports) Take(port int32, now int64) (Part, bool) {
	switch {
	case !p.Expects(port, now):
		return Part{}, false
	case p.nodes != nil:
		return p.takeShare(port, now)
	}
	parcel := p.parcels.Get()
	parcel.Open(p.station, port, 1)
	return Part{parcel, Trip{Src: port, Dst: parcel.Packet.Dst}, p.inLane(parcel.Packet.Flits)}, true
}

func (p *Ports) takeShare(port int32, now int64) (Part, bool) {
	parts := p.timing.Parts
	node, i := port/parts, port%parts
	s := &p.nodes[node]
	for !s.pending[i] {
		if s.untaken == 0 && !s.asleep && !p.station.Ready(node, now) {
			s.asleep = true
			p.station.Sleep(node)
		}
		if s.untaken > 0 || s.asleep {
			p.awake[port] = false
			return Part{}, false
		}
		s.parcel = p.parcels.Get()
		s.untaken = s.parcel.Open(p.station, node, parts)
		for j := range s.untaken {
			s.pending[j] = true
		}
		p.rouse(node)
	}
	s.pending[i] = false
	if s.untaken--; s.untaken == 0 {
		p.rouse(node)
	}
	dst, flits := s.parcel.Share(i, parts)
	return Part{s.parcel, Trip{Src: port, Dst: dst}, p.inLane(flits)}, true
}

func (p *Ports) inLane(flits int32) int32 {
	if lanes := p.timing.Lanes; lanes > 1 {
		return (flits + lanes - 1) / lanes
	}
	return flits
}

// Deliver reports that a part's last flit arrives at a tick.
func (p *Ports) Deliver(parcel *Parcel, at int64, hops, attempts int32) {
	parcel.Hops = max(parcel.Hops, hops)
	p.end(parcel, at, attempts)
}

// Drop reports a part that will never arrive, which its source learns at a later tick.
func (p *Ports) Drop(parcel *Parcel, fate sim.Fate, at int64, attempts int32) {
	parcel.Lose(fate)
	p.end(parcel, at, attempts)
}

// SetAside forgets a part that would wait for longer than any run lasts. Its packet stays in flight.
func (p *Ports) SetAside(parcel *Parcel) {
	parcel.outcome = setAside
	p.end(parcel, 0, 0)
}

// Forgotten counts the packets that have been set aside.
func (p *Ports) Forgotten() int64 { return p.unheard }

func (p *Ports) end(parcel *Parcel, at int64, attempts int32) {
	if !parcel.End(p.station, at, attempts) {
		return
	}
	if parcel.outcome == setAside {
		p.unheard++
	}
	p.parcels.Put(parcel)
}

// DeliverCopy reports that a multicast's last flit arrives at one of its sinks.
func (p *Ports) DeliverCopy(parcel *Parcel, sink int32, at int64, hops int32) {
	parcel.Sink, parcel.Arrived, parcel.Hops, parcel.Attempts = sink, at, hops, 1
	p.station.Deliver(&parcel.Delivery)
	p.endCopy(parcel)
}

// DropCopy reports that a multicast has no route to one of its sinks.
func (p *Ports) DropCopy(parcel *Parcel, sink int32, at int64) {
	lost := parcel.Packet
	lost.Dst = sink
	p.station.Drop(lost, sim.Unreachable, at, 0)
	p.endCopy(parcel)
}

func (p *Ports) endCopy(parcel *Parcel) {
	if parcel.owed--; parcel.owed == 0 {
		p.parcels.Put(parcel)
	}
}

// InFlight counts the packets among the parcels that an engine finds, however often it finds
// each, and adds those that the ports hold. It leaves multicasts to the engine.
func (p *Ports) InFlight(found func(note func(*Parcel))) int64 {
	p.count = max(1, p.count+1)
	packets := p.unheard
	note := func(parcel *Parcel) {
		if parcel.counted != p.count && parcel.Packet.Dst != traffic.Several {
			parcel.counted = p.count
			packets++
		}
	}
	found(note)
	for _, s := range p.nodes {
		if s.untaken > 0 {
			note(s.parcel)
		}
	}
	return packets
}
