package workload

import (
	"math"

	"dualnet/topology/random"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/draw"
)

// source is all that an open-loop source remembers.
type source struct {
	stream random.Stream
	tick   int64 // of its latest packet; traffic.Never once it has no more
	// mark is the last tick of the present burst, the fraction of a tick that a period carries
	// over, or the packets left in a batch.
	mark int64
}

// process is Arrivals in a form that is quick to compare.
type process int8

const (
	silent process = iota
	bernoulli
	periodic
	bursts
	batch
)

const fractionBits = 32 // of a periodic source's time

// clock decides the ticks of the sources that send at one rate.
type clock struct {
	process         process
	gap, on, off    draw.Geometric
	chance          float64 // of a Bernoulli source
	onShare         float64 // of the ticks
	whole, fraction int64   // of the period; whole is also the size of a batch
}

// timing is the checked settings of an arrival process.
type timing struct {
	arrivals Arrivals
	flits    float64 // offered by the mean arrival
	count    int64   // of a batch
	// One of these three is 0, and follows from the load.
	onTicks, offTicks, onLoad float64
}

func (s *Settings) timing(flits float64) (timing, error) {
	const usualBatch, usualBurst = 100, 100
	switch {
	case s.Arrivals == Batch && s.BatchPackets == 0:
		s.BatchPackets = usualBatch
	case s.Arrivals != OnOff:
	case s.OnTicks > 0 && s.OffTicks > 0 && s.OnLoad > 0:
		return timing{}, setting.Errorf("on_load", "follows from the load, on_ticks and off_ticks; leave out one of the three")
	case s.OnLoad > flits:
		return timing{}, setting.Errorf("on_load", "%g is more than one packet a tick; write %g or less", s.OnLoad, flits)
	default:
		if s.OffTicks == 0 && s.OnLoad == 0 {
			s.OnLoad = 1
		}
		if s.OnTicks == 0 && (s.OffTicks == 0 || s.OnLoad == 0) {
			s.OnTicks = usualBurst
		}
	}
	return timing{s.Arrivals, flits, int64(s.BatchPackets), s.OnTicks, s.OffTicks, s.OnLoad}, nil
}

func (t timing) loaded() bool { return t.arrivals != Batch && t.arrivals != ClosedLoop }

// maxLoad returns the load at which a source creates all that the process lets it.
func (t timing) maxLoad() float64 {
	switch {
	case t.arrivals != OnOff:
		return t.flits
	case t.onLoad > 0:
		return t.onLoad
	}
	return t.flits * t.onTicks / (t.onTicks + t.offTicks)
}

// memory returns the ticks over which arrivals are correlated.
func (t timing) memory() int64 {
	switch {
	case t.arrivals != OnOff:
		return 0
	case t.onTicks == 0:
		return int64(t.offTicks)
	}
	return int64(t.onTicks)
}

// clock returns the clock of a source that sends rate times the load, or times the batch.
func (t timing) clock(load, rate float64) clock {
	chance := load * rate / t.flits
	switch {
	case rate == 0:
		return clock{process: silent}
	case t.arrivals == ClosedLoop && t.count == 0:
		return clock{process: batch, whole: math.MaxInt64}
	case !t.loaded():
		return clock{process: batch, whole: int64(math.Round(float64(t.count) * rate))}
	case chance == 0:
		return clock{process: silent}
	case t.arrivals == Periodic:
		const longestPeriod = 1 << 52
		whole, fraction := math.Modf(min(max(1/chance, 1), longestPeriod))
		return clock{process: periodic, whole: int64(whole), fraction: int64(math.Round(fraction * (1 << fractionBits)))}
	case t.arrivals == OnOff && t.pauses(load*rate):
		return t.burstClock(load * rate)
	}
	return clock{process: bernoulli, gap: draw.NewGeometric(chance), chance: min(chance, 1)}
}

// pauses reports whether an on-off source has any pause at a load. At the burst's own it has none.
func (t timing) pauses(load float64) bool { return t.onLoad == 0 || load < t.onLoad*(1-rounding) }

func (t timing) burstClock(load float64) clock {
	on, off, onLoad := t.phases(load)
	stretch := 1 / min(on, off, 1) // a phase that is shorter than a tick on average is sometimes skipped
	return clock{
		process: bursts, gap: draw.NewGeometric(onLoad / t.flits), onShare: on / (on + off),
		on: draw.NewGeometric(1 / (on * stretch)), off: draw.NewGeometric(1 / (off * stretch)),
	}
}

// phases returns the mean ticks in a burst and between two, and the load in one.
func (t timing) phases(load float64) (on, off, onLoad float64) {
	on, off, onLoad = t.onTicks, t.offTicks, t.onLoad
	switch {
	case onLoad == 0:
		onLoad = load * (on + off) / on
	case off == 0:
		off = on * (onLoad - load) / load
	default:
		on = off * load / (onLoad - load)
	}
	return on, off, onLoad
}

// bursts is that of a traffic.Profile.
func (t timing) bursts(load float64) (flits, share float64) {
	if !t.pauses(load) {
		return t.flits, 1
	}
	on, off, onLoad := t.phases(load)
	return on * onLoad, on / (on + off)
}

// start puts a source just before tick 0, in the process's steady state.
func (c *clock) start(s *source, exp *draw.Exponential) {
	s.tick = -1
	switch c.process {
	case silent:
		s.tick = traffic.Never
	case periodic:
		period := float64(c.whole) + float64(c.fraction)/(1<<fractionBits)
		whole, fraction := math.Modf(s.stream.Float64() * period)
		s.tick, s.mark = int64(whole)-c.whole, int64(fraction*(1<<fractionBits))-c.fraction
	case bursts:
		s.mark = -1
		if s.stream.Float64() < c.onShare {
			s.mark += c.on.Trials(exp.Draw(&s.stream))
		}
	case batch:
		s.tick, s.mark = 0, c.whole
	}
}

// step moves a source to the tick of its next packet.
func (c *clock) step(s *source, exp *draw.Exponential) {
	switch c.process {
	case bernoulli:
		s.tick += c.gap.Trials(exp.Draw(&s.stream))
	case periodic:
		s.mark += c.fraction
		s.tick += c.whole + s.mark>>fractionBits
		s.mark &= 1<<fractionBits - 1
	case bursts:
		trials := c.gap.Trials(exp.Draw(&s.stream))
		for trials > s.mark-s.tick && s.tick < horizon {
			trials -= s.mark - s.tick
			s.tick = s.mark + c.off.Trials(exp.Draw(&s.stream))
			s.mark = s.tick + c.on.Trials(exp.Draw(&s.stream))
		}
		s.tick += trials
	case batch:
		if s.mark--; s.mark < 0 {
			s.tick = traffic.Never
		}
	}
}

// horizon is a tick that no run reaches.
const horizon = 1 << 50
