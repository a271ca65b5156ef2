package optics

import (
	"math"

	"dualnet/sim"
)

// Meter turns a run's counts into energy.
type Meter struct {
	Devices string // the set's name
	// Closes says whether the optical budget does. It is nil if the routers are electronic.
	Closes *bool

	platform *Platform
	setup    sim.Setup
	idle     float64 // watts of lasers, amplifiers and tuning
	control  control // of an all-optical network
	setting  float64 // joules to set one router's elements for one attempt
}

// Meter returns the meter of the all-optical network in a setup. A run without bit errors delivers
// whatever the loss, so each port is charged for the amplifiers that would make that true.
func (m *Model) Meter(setup sim.Setup) *Meter {
	l, mean := m.link(m.paths.worst), m.paths.mean
	perPort := m.laserWatts(l)
	if amplifiers := m.amplifiers(l); setup.Light.Corruption == nil && !math.IsInf(amplifiers, 1) {
		perPort += amplifiers * m.AmplifierPower
	}
	return &Meter{
		Devices: m.Name, Closes: new(l.closes()), platform: m.Platform, setup: setup, control: m.control,
		idle:    m.transmitters()*perPort + m.tuningWatts(),
		setting: (mean.count[crossElements] + mean.count[barElements]) / m.routers * m.SwitchingEnergy,
	}
}

// ElectronicMeter returns the meter of a network of electronic routers. Each of its channels,
// and each port's own link, is optical, with a transmitter and a receiver.
func (p *Platform) ElectronicMeter(setup sim.Setup) *Meter {
	network := setup.Network
	size := network.Wiring.Size()
	links := approximate(network.Cost.Channels) + float64((size.Sources+size.Sinks)*max(1, network.Pace.Lanes))
	l := p.link(p.transceiver(0))
	each := p.laserWatts(l) + p.amplifiers(l)*p.AmplifierPower + p.dataWavelengths()*p.FilterTuning
	return &Meter{Devices: p.Name, platform: p, setup: setup, idle: links * each}
}

// Read returns the mean power in a result's window, and the energy for each bit delivered in it.
func (m *Meter) Read(r *sim.Result) (watts, picojoules float64) {
	p := m.platform
	seconds := float64(r.MeasureTicks) * p.TickPS * 1e-12
	if seconds == 0 {
		return m.idle, 0
	}
	flits := m.inWindow(r, r.Accepted)
	joules := m.idle * seconds
	if m.Closes == nil {
		joules += m.electronic(r, flits)
	} else {
		joules += m.optical(r, flits)
	}
	if flits > 0 {
		picojoules = joules * 1e12 / (flits * float64(p.FlitBits))
	}
	return joules / seconds, picojoules
}

// inWindow returns the flits that a load amounts to in a result's window.
func (m *Meter) inWindow(r *sim.Result, load float64) float64 {
	return load * float64(m.setup.Traffic.Sources) * float64(r.MeasureTicks)
}

// electronic returns the joules of converting on each link, and of buffering and switching in each router.
func (m *Meter) electronic(r *sim.Result, flits float64) float64 {
	p, onLinks := m.platform, flits*(r.HopsMean+1)
	if shared := r.Counters.LinkFlits; shared > 0 {
		onLinks = float64(shared)
	}
	heard := onLinks + float64(r.Counters.Overheard)
	inRouters := max(0, heard-flits)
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
		settings = flits*r.HopsMean + float64(r.Counters.LostPasses)
	}
	return float64(p.FlitBits)*(sent*p.ModulationEnergy+flits*p.DetectionEnergy) +
		routeBits*(p.ModulationEnergy+p.DetectionEnergy) + settings*lanes*m.setting
}
