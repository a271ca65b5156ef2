package bufferless

import (
	"math"

	"dualnet/photonic/internal/fast"
	"dualnet/photonic/internal/tick"
	"dualnet/sim"
	"dualnet/sim/retry"
)

// model is a sim.Model.
type model struct {
	retry.Timing
	setup    sim.Setup
	settings Settings // completed

	mostShares int // for which there is work enough; no result depends on it
	surveyed
}

// surveyed is what a walk of the network's paths finds.
type surveyed struct {
	longest  extent
	lockstep bool // all paths cross the same columns, and are equally long
}

func newModel(setup sim.Setup, slotted bool) *model {
	m := &model{Timing: timingOf(setup.Network), setup: setup}
	m.RouterTicks, m.LinkTicks, m.Slotted = int64(*setup.Flow.RouterTicks), int64(*setup.Flow.LinkTicks), slotted
	type delays struct{ router, link int64 }
	m.surveyed = sim.Recall(setup.Memo, delays{m.RouterTicks, m.LinkTicks}, func() (p surveyed) {
		p.longest, p.lockstep = survey(setup.Network, m.RouterTicks, m.LinkTicks)
		return p
	})
	if slotted {
		m.Slot = int32(m.nodePeriods(float64(setup.Traffic.LongestPacket)))
	}
	const leastPorts, leastAttempts = 1 << 11, 1 << 10 // of a share, and in its slots at full load
	const mostPorts = 1 << 22                          // beyond, the tables of each further share take gigabytes
	ports := float64(setup.Traffic.Sources) * float64(m.PortsPerNode)
	m.mostShares = int(min(ports/leastPorts, ports*float64(m.SlotTicks())/m.packetTicks()/leastAttempts))
	if ports > mostPorts {
		m.mostShares = 1
	}
	return m
}

// nodePeriods returns how long a node takes to send a packet of so many flits, which may be a mean.
func (m *model) nodePeriods(flits float64) float64 {
	width := float64(m.Lanes) * float64(m.PortsPerNode)
	if width > 1 {
		flits = math.Ceil(flits / width)
	}
	return float64(m.Header) + flits
}

// complete fills in the defaults that depend on the flight time.
func (m *model) complete(r *retry.Settings) {
	const mostAckTicks, widestWindow = 1e9, 1e6 // as in the settings' tags
	roundTrip := min(2*m.Flight(m.longest.routers, m.longest.links), mostAckTicks)
	if r.AckTicks == nil {
		r.AckTicks = new(int(roundTrip))
	}
	if r.Window == 0 {
		r.Window = int(min(1+math.Ceil(float64(*r.AckTicks)/m.ticksFor(m.setup.Traffic.Shortest())), widestWindow))
	}
	if *r.Abort {
		m.Abort = m.Header + int32(max(1, (roundTrip+m.Period-1)/m.Period))
	}
}

// packetTicks returns the mean time for which a packet keeps its ports from starting another.
func (m *model) packetTicks() float64 { return m.ticksFor(m.setup.Traffic.MeanPacket) }

// ticksFor returns that time for a packet of so many flits.
func (m *model) ticksFor(flits float64) float64 {
	return max(float64(m.Slot), m.nodePeriods(flits)) * float64(m.Period)
}

func (m *model) Facts() sim.Facts {
	profile := m.setup.Traffic
	capacity := profile.MeanPacket / m.packetTicks()
	if !m.Slotted && profile.Lengths != nil {
		capacity = profile.MeanPacket / profile.MeanOf(m.ticksFor)
	} else if !m.Slotted && !profile.OneLength() { // some sizes may fill their last period
		capacity = float64(m.Lanes) * float64(m.PortsPerNode) / float64(m.Period)
	}
	facts := sim.Facts{Bytes: int64(min(m.bytes(), 1<<60)), Capacity: capacity, Slot: m.SlotTicks(), AckTicks: int64(*m.settings.Retry.AckTicks)}
	if 2*m.nodePeriods(profile.MeanPacket) < float64(m.Slot) {
		facts.Caution = "each packet takes a slot as long as the longest packet, and the mean one fills less than half of it; write slotted: false, unless that is meant"
	}
	return facts
}

// bytes estimates the memory of an engine whose ports are all busy.
func (m *model) bytes() float64 {
	const port, failure, claim, part, storedLink, tickRouter = 120, 48, 40, 64, 12, 500
	ports, routers := float64(m.setup.Traffic.Sources)*float64(m.PortsPerNode), float64(m.longest.routers)
	const likelyFailures = 4 // a wide window is full of them only under overload, which ends a run soon
	perPort := port + failure*float64(min(m.settings.Retry.Window-1, likelyFailures))
	if m.PortsPerNode > 1 {
		perPort += part * retry.MaxLead / float64(m.PortsPerNode)
	}
	laidOut := min(1024*ports, 1<<26) // a dual network's bits
	all := float64(m.setup.Network.Wiring.Size().Routers)
	switch {
	case m.settings.Engine == Tick:
		return ports*(perPort+tickRouter) + tickRouter*min(all, 3*ports*routers+tick.SpareRouters)
	case !m.setup.Network.Photonic:
		return ports*(perPort+claim*routers) + storedLink*min(8*all, fast.MostStoredLinks)
	case m.Slotted:
		return ports*(perPort+claim) + laidOut
	}
	return ports*(perPort+claim*routers) + 2*laidOut
}

func (m *model) LoneLatency(routers, links, flits float64) float64 {
	waitForSlot := float64(m.SlotTicks()-1) / 2
	return waitForSlot + (m.nodePeriods(flits)-1)*float64(m.Period) + routers*float64(m.RouterTicks) + links*float64(m.LinkTicks)
}
