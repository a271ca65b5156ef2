package sim

import (
	"cmp"
	"context"
	"errors"
	"math"
)

// FindSaturation finds a curve's saturation load with a few short runs. It ignores the job's
// Load, Length and Log. A load at which the network deadlocks, or the engine fails, counts as not carried.
func FindSaturation(ctx context.Context, job Job) (Saturation, error) {
	job.Length, job.Log, job.CountChannels = Length{}, nil, false
	if err := job.check(); err != nil {
		return Saturation{}, err
	}
	const mostProbes, wellPast = 20, 1.3
	profile, capacity := job.Traffic.Profile(), job.Model.Facts().Capacity
	s, spared, cutOff := search{ceiling: profile.MaxLoad}, 0.0, false
	job.Load = min(s.ceiling, wellPast*capacity)
	for range mostProbes {
		p, err := probeLoad(ctx, job)
		if err != nil {
			return Saturation{}, err
		}
		spared, cutOff = max(spared, p.spared), cutOff || p.cutOff
		bound := cmp.Or(job.LoadBound, math.Inf(1)) + spared
		if s.add(p); !profile.Copied() || !cutOff { // a source sends many copies as one, but a sink takes each
			bound = min(bound, capacity)
		}
		s.limitTo(bound)
		var done bool
		if job.Load, done = s.next(); done {
			break
		}
	}
	found := s.saturation()
	if s.halt == nil {
		return found, nil
	}
	halt, err := haltOnGrid(ctx, job, s.halt)
	if found.Halt = halt; found.High == s.halt.Load {
		found.High = halt.Load
	}
	return found, err
}

// haltOnGrid looks for a halt like one that was seen, at the loads just above it that curves share.
func haltOnGrid(ctx context.Context, job Job, seen *Halt) (*Halt, error) {
	const tries, stride = 8, 1.02
	ceiling := job.Traffic.Profile().MaxLoad
	job.Load = roundLoad(seen.Load)
	for try := 0; try < tries && job.Load != seen.Load && job.Load <= ceiling; try++ {
		if p, err := probeLoad(ctx, job); err != nil || p.halt != nil {
			return cmp.Or(p.halt, seen), err
		}
		job.Load = roundLoad(stride * job.Load)
	}
	return seen, nil
}

// probe is what a short run shows of one load.
type probe struct {
	load    float64
	carried bool
	// shortfall is the share of the load that is not delivered; 0 if that is unknown.
	shortfall float64
	noise     float64 // the standard error of the load that was offered, over that load
	spared    float64 // as batch.spared
	cutOff    bool    // some packets have no route
	inferred  bool    // from a run at a higher load
	halt      *Halt
}

// hair is a share too small to measure.
const hair = 1e-6

func probeLoad(ctx context.Context, job Job) (probe, error) {
	r, err := start(job)
	if err != nil {
		return probe{}, err
	}
	defer r.close()
	const perSource = 400
	packets := r.probePackets()
	for {
		s, err := r.nextEpoch(ctx)
		if stop, ok := errors.AsType[*halt](err); ok {
			return probe{load: job.Load, halt: &Halt{job.Load, r.halted(stop)}}, nil
		} else if err != nil {
			return probe{}, err
		}
		last := r.spent(effort{2 * packets, perSource}, s) && (r.judgeable(s) || r.spent(r.fullEffort(), s))
		long := r.spent(effort{packets: 8 * packets}, s)
		if overloaded := r.overloaded(s, beyondDoubt()) || r.judgeable(s) && r.pastBound(s) || last && r.overloaded(s, evenOdds()); !overloaded {
			// A backlog that has grown by a visible share of the load may be chance, or an overload that is yet to be proved.
			const visible = 0.0025
			if last || r.spent(effort{packets: packets}, s) && r.carried(s) {
				if p := r.probed(s, true); p.shortfall < visible || long {
					return p, nil
				}
			}
			continue
		}
		const rough = 0.015
		if last || long || s.throughputSettled(r.now, rough) {
			return r.probed(s, false), nil
		}
	}
}

// probePackets returns the length of a short probe. A backlog's noise goes by the messages or bursts that make it, and not by their packets.
func (r *run) probePackets() float64 {
	const least, most, arrivals = 200_000, 5_000_000, 10_000
	return min(most, max(least, arrivals*r.clump()))
}

// clump returns the packets that arrive together, or for which a long one in a mix counts.
func (r *run) clump() float64 {
	flits := max(r.profile.Train, r.profile.Bulk())
	if r.profile.Bursts != nil {
		burst, share := r.profile.Bursts(r.job.Load)
		flits = max(flits, burst*(1-share)) // a source that seldom pauses varies little
	}
	return flits / max(1, r.profile.MeanPacket)
}

func (r *run) probed(s *series, carried bool) probe {
	late := s.span(s.grid.halfway(r.now), r.now)
	return probe{
		load: r.job.Load, carried: carried, shortfall: ratio(late.backlog(), late.offeredFlits), spared: late.spared(), cutOff: late.unreachable > 0,
		noise: math.Sqrt(r.clump() / float64(max(1, late.created))),
	}
}

// search closes in on the saturation load from above, where each probe also says how far off it is.
type search struct {
	ceiling      float64
	low          float64 // the highest load carried
	noise        float64 // of that probe
	high, higher probe   // the two lowest that were not; a load is 0 until there is one
	halt         *Halt   // the latest, and so the lowest
}

// margin is how far from the estimate the probes that confirm it lie. Nearer ones take far longer.
const margin = 1.035

// leastReach is the estimate over the interval's lower end, at least.
const leastReach = 1.04

func (s *search) add(p probe) {
	if p.carried {
		s.low, s.noise = p.load, p.noise
	} else {
		s.high, s.higher, s.halt = p, s.high, cmp.Or(p.halt, s.halt)
	}
}

// limitTo moves the lowest saturated load down to one at which a port or a channel is full, which needs no probe.
func (s *search) limitTo(bound float64) {
	if s.high.load > bound && s.low < bound {
		delivered := s.high.load * (1 - s.high.shortfall)
		s.high, s.higher = probe{load: bound, shortfall: max(hair, 1-delivered/bound), inferred: true}, probe{}
	}
}

// guess extends the line of undelivered flits against load to where it is zero. That line's slope
// is 1 if overload holds every source back, and less if it holds only some.
func (s *search) guess() (load float64, ok bool) {
	excess, slope := s.high.load*s.high.shortfall, 1.0
	if s.higher.shortfall > hair { // or else it is a bound, which was not measured
		const leastSlope = 0.02
		slope = min(1, max(leastSlope, (s.higher.load*s.higher.shortfall-excess)/(s.higher.load-s.high.load)))
	}
	load = s.high.load - excess/slope
	return load, excess > 0 && load > s.low
}

// next returns the load to probe, or done once the carried and the saturated loads are close.
func (s *search) next() (load float64, done bool) {
	const near, widest, stride, far = margin * margin * 1.02, 1.1, 1.25, 4
	switch guess, ok := s.guess(); {
	case s.high.load == 0:
		return min(s.ceiling, 2*s.low), s.low == s.ceiling
	case s.high.load <= s.low*near:
		estimate := s.saturation().Load
		return estimate * margin, s.high.load <= estimate/leastReach*widest
	case ok && s.high.load > guess*margin*1.015:
		return max(guess*margin, s.high.load/64), false
	case ok && guess/margin > s.low:
		return min(guess/margin, s.high.load/margin/margin), false
	case ok:
		return s.high.load / margin / margin, false
	case s.low == 0:
		return s.high.load / 2, false
	case s.high.load > far*s.low:
		return math.Sqrt(s.low * s.high.load), false
	}
	// Throughput falls under overload, so the guess is too low.
	return min(stride*s.low, math.Sqrt(s.low*s.high.load)), false
}

func (s *search) saturation() Saturation {
	if s.high.load == 0 {
		return Saturation{Load: s.low, Low: s.low, High: s.low}
	}
	// A short run cannot show that a load 1% or 2% too high is not carried, so the guess overrules it.
	const doubt, errors = 1.025, 3
	reach := max(leastReach, 1+errors*s.noise)
	load, ok := s.guess()
	if !ok && load*doubt > s.low && s.high.shortfall > 0 {
		return Saturation{Load: load, Low: load / reach, High: s.high.load}
	}
	var collapsed float64
	if !ok {
		load, collapsed = (s.low+s.high.load)/2, s.high.load*(1-s.high.shortfall)
	}
	found := Saturation{Load: load, Low: min(s.low, load/reach), High: s.high.load}
	if collapsed < found.Low && !s.high.inferred {
		found.Collapsed = collapsed
	}
	return found
}
