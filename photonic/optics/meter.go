package optics

import (
	"math"

	"dualnet/sim"
)

// Meter turns a run's counts into energy.
type Meter struct {
	platform *Platform
	setup    sim.Setup
	idle     float64 // watts that depend on no result

	// Of an all-optical network, which has transmitters:
	transmitters float64
	worst        tally
	control      control
	setting      float64 // joules to set one router's elements for one attempt
}

// Devices returns the name of the device set.
func (m *Meter) Devices() string { return m.platform.Name }

// Reading is what a result costs.
type Reading struct {
	// Watts is the mean power in the window, and Picojoules the energy for each bit delivered in it.
	// Both are 0 if crosstalk is such that no amplifier would let the packets arrive.
	Watts, Picojoules float64
	// Closes says whether the optical budget does. It is nil if the routers are electronic.
	Closes *bool
}

// Meter returns the meter of the all-optical network in a setup.
func (m *Model) Meter(setup sim.Setup) *Meter {
	mean := m.paths.mean
	return &Meter{
		platform: m.Platform, setup: setup, idle: m.tuningWatts(), transmitters: m.transmitters(), worst: m.paths.worst, control: m.control,
		setting: (mean.count[crossElements] + mean.count[barElements]) / m.routers * m.SwitchingEnergy,
	}
}

// portWatts returns the power of one transmitter, and whether the budget closes for the worst path. Deflected
// packets have no worst, so there it must serve 99% of them. A run without bit errors delivers whatever the loss, so it is charged for the amplifiers that would make that true.
func (m *Meter) portWatts(r *sim.Result) (watts float64, closes bool) {
	p, worst := m.platform, m.worst
	if m.setup.Flow.Switching == sim.Deflection {
		worst = worst.plus(piece(laps, 0, max(0, r.LossP99DB-worst.decibels())))
	}
	l := p.link(worst)
	if m.setup.Light.Corruption != nil {
		return p.laserWatts(p.link(m.worst)), l.closes()
	}
	return p.laserWatts(l) + p.amplifiers(l)*p.AmplifierPower, l.closes()
}

// ElectronicMeter returns the meter of a network of electronic routers. Each of its channels,
// and each port's own link, is optical, with a transmitter and a receiver.
func (p *Platform) ElectronicMeter(setup sim.Setup) *Meter {
	network := setup.Network
	size := network.Wiring.Size()
	links := approximate(network.Cost.Channels) + float64((size.Sources+size.Sinks)*max(1, network.Pace.Lanes))
	l := p.link(p.transceiver(0))
	each := p.laserWatts(l) + p.amplifiers(l)*p.AmplifierPower + p.dataWavelengths()*p.FilterTuning
	return &Meter{platform: p, setup: setup, idle: links * each}
}

// Read returns what a result of the meter's setup costs.
func (m *Meter) Read(r *sim.Result) Reading {
	p, flits := m.platform, m.inWindow(r, r.Accepted)
	reading, joules := Reading{Watts: m.idle}, 0.0
	if m.transmitters == 0 {
		joules = m.electronic(r, flits)
	} else {
		each, closes := m.portWatts(r)
		if reading.Closes = &closes; math.IsInf(each, 1) || math.IsNaN(each) {
			return Reading{Closes: &closes}
		}
		reading.Watts, joules = m.transmitters*each+m.idle, m.optical(r, flits)
	}
	if seconds := float64(r.MeasureTicks) * p.TickPS * 1e-12; seconds > 0 {
		joules += reading.Watts * seconds
		if reading.Watts = joules / seconds; flits > 0 {
			reading.Picojoules = joules * 1e12 / (flits * float64(p.FlitBits))
		}
	}
	return reading
}

// inWindow returns the flits that a load amounts to in a result's window.
func (m *Meter) inWindow(r *sim.Result, load float64) float64 {
	return load * float64(m.setup.Traffic.Sources) * float64(r.MeasureTicks)
}

// electronic returns the joules of converting on each link, and of buffering and switching in each router.
func (m *Meter) electronic(r *sim.Result, flits float64) float64 {
	p, onLinks := m.platform, flits*(r.FlitHopsMean+1)
	if shared := r.Counters.LinkFlits; shared > 0 {
		onLinks = float64(shared)
	}
	heard := onLinks + float64(r.Counters.Overheard)
	inRouters := max(0, heard-flits-float64(r.Counters.Replied))
	return float64(p.FlitBits) * (onLinks*p.ModulationEnergy + heard*p.DetectionEnergy + inRouters*(p.BufferEnergy+p.RouterEnergy))
}

// optical returns the joules of every attempt: sending its bits and its route, and setting the routers that it reached.
func (m *Meter) optical(r *sim.Result, flits float64) float64 {
	p, pace := m.platform, m.setup.Network.Pace
	lanes := float64(max(1, pace.Lanes))
	parts := m.setup.Traffic.MeanOf(func(flits float64) float64 { return min(flits, float64(max(1, pace.PortsPerNode))) })
	delivered, firsts := float64(r.Delivered)*parts, float64(r.Delivered+r.GivenUp)*parts
	sent := flits + float64(r.Counters.ResentFlits-r.Counters.UnsentFlits)
	if r.GivenUp > 0 && m.setup.Flow.Switching != sim.Circuit { // whose resent flits are those of all corrupted data, and whose refused probes send none
		sent += m.inWindow(r, r.Lost) * float64(r.GivenUp) / float64(r.GivenUp+r.Unreachable)
	}
	routeBits := sent*m.control.lit + (firsts+float64(r.Counters.Resends))*lanes*m.control.headerFlits*float64(p.FlitBits)
	settings := delivered*r.HopsMean + float64(r.Counters.LostPasses)
	if m.setup.Flow.Switching == sim.Deflection { // each flit finds its own way
		settings = flits*r.FlitHopsMean + float64(r.Counters.LostPasses)
	}
	lit := lanes
	if m.control.headerFlits == 0 { // a short packet leaves some dark
		lit = m.setup.Traffic.MeanOf(func(flits float64) float64 { return min(flits, lanes*float64(max(1, pace.PortsPerNode))) }) / parts
	}
	relayedBits := float64(r.Counters.Relayed) * float64(p.FlitBits)
	return float64(p.FlitBits)*(sent*p.ModulationEnergy+flits*p.DetectionEnergy) +
		(routeBits+relayedBits)*(p.ModulationEnergy+p.DetectionEnergy) + settings*lit*m.setting
}
