package study

import (
	"cmp"
	"math"
	"slices"

	"dualnet/sim"
)

// SourceLimited reports whether the network carried the most that its sources can offer, without being full.
// Its Saturation is then only a load that it exceeds.
func (c *Curve) SourceLimited() bool {
	const rounding = 1e-6
	at := c.Saturation
	return at != nil && at.High == at.Low && math.Abs(cmp.Or(c.LoadBound, 1)-at.Low) > rounding
}

// Yield returns what a point delivers for each port, as a share of the load that it takes in.
func (c *Curve) Yield(p *Point) float64 {
	lost, _ := Lost(p)
	return c.yieldAfter(lost.Mean)
}

func (c *Curve) yieldAfter(lost float64) float64 { return (1 - c.Silent) * (1 - lost) }

// MostCarried returns the highest load that can be carried with no more given up than at a point, or +Inf if that is unknown.
func (c *Curve) MostCarried(p *Point) float64 { return cmp.Or(c.LoadBound, math.Inf(1)) + c.spared(p) }

// spared returns the flits a tick that all ports give up. Each may be one that the full channel need not carry.
func (c *Curve) spared(p *Point) float64 { return p.givenUpRate() * float64(c.ActivePorts()) }

// ThroughputBound returns what is delivered for each port at the load bound, or 0 if that is unknown,
// as it is where giving up packets relieves the full channel.
func (s *Series) ThroughputBound() float64 {
	const littleRelief = 1.05
	if bound := s.throughputBoundAt(s.Busiest()); bound <= littleRelief*s.LoadBound {
		return bound
	}
	return 0
}

// throughputBoundAt allows for the flits that a sample gives up.
func (s *Series) throughputBoundAt(sample Sample) float64 {
	if s.LoadBound == 0 {
		return 0
	}
	spared, _ := sample.Mean(func(p *Point) (Estimate, bool) { return Estimate{Mean: s.spared(p)}, true })
	lost, _ := s.Busiest().Mean(Lost)
	return (s.LoadBound + spared.Mean) * s.yieldAfter(lost.Mean)
}

// deadlocksFirst reports whether it is a deadlock that ends the loads that are carried.
func (c *Curve) deadlocksFirst() bool {
	return slices.ContainsFunc(c.Points, func(p Point) bool { return p.Result.Status == sim.Deadlocked && p.Load <= c.Saturation.High })
}

// SourceLimited reports whether every replication is.
func (s *Series) SourceLimited() bool {
	return !slices.ContainsFunc(s.Seeds, func(c *Curve) bool { return !c.SourceLimited() })
}

// SaturationLoad returns the saturation load, if every replication has found one. A deadlock is a matter of chance,
// and does not locate it; nor do loads that are more than twofold apart, unless a collapse is why. Seeds that agree do not make its interval
// narrower than the loads that enclose it.
func (s *Series) SaturationLoad() (Estimate, bool) {
	var found []Estimate
	var bracket Estimate
	for _, curve := range s.Seeds {
		at := curve.Saturation
		if at == nil || at.High > 2*at.Low && at.Collapsed == 0 || curve.SourceLimited() || curve.deadlocksFirst() {
			return Estimate{}, false
		}
		found = append(found, Estimate{Mean: at.Load})
		below, above := at.Load-at.Low, at.High-at.Load
		bracket.CI95, bracket.Below, bracket.Above = bracket.CI95+max(below, above), bracket.Below+below, bracket.Above+above
	}
	return s.student.merge(found).atLeast(bracket.Times(1 / float64(len(found)))), true
}

// FirstLoad returns the lowest load at which a point has a status.
func (s *Series) FirstLoad(status sim.Status) (float64, bool) {
	for _, sample := range s.Samples {
		if sample.Has(status) {
			return sample.Load, true
		}
	}
	return 0, false
}

// Untimed reports whether it has no times at all, since a run did not finish or settle.
func (s *Series) Untimed() bool {
	return s.lacksTimes(func(p *Point) bool {
		status := p.Result.Status
		return status == sim.Unconverged || status == sim.Failed || status == sim.Saturated && !s.Loaded()
	})
}

// DeliversNothing reports whether it has no times at all, since a run lost every packet.
func (s *Series) DeliversNothing() bool {
	return !s.Untimed() && s.lacksTimes(func(p *Point) bool {
		return p.Result.Delivered == 0 && p.Result.GivenUp+p.Result.Unreachable > 0
	})
}

// lacksTimes reports whether no sample has a latency, and one without a deadlock has a point to blame.
func (s *Series) lacksTimes(blame func(*Point) bool) bool {
	return s.Timed() == nil && slices.ContainsFunc(s.Samples, func(sample Sample) bool {
		return !sample.Has(sim.Deadlocked) && slices.ContainsFunc(sample.Points, blame)
	})
}

// CutShort reports whether a workload without a load is Untimed because its run reached its limit.
func (s *Series) CutShort() bool {
	return !s.Loaded() && s.Untimed() && s.Busiest().Has(sim.Unconverged)
}

// Basis says what a throughput stands on.
type Basis int

// The bases of a throughput.
const (
	Located     Basis = iota // the saturation load, or a workload that sets its own pace
	AtLeast                  // the highest load that was carried, or the most that was accepted, where no load saturated
	Overloaded               // the same where some did, up to the load bound
	Deadlocking              // the same where a deadlock came first
	Unfinished               // what a workload that sets its own pace delivered until its run was cut short
)

// Throughput returns the flits a tick that are delivered for each port at the saturation load.
func (s *Series) Throughput() (Estimate, Basis) {
	basis := Located
	load, ok := s.SaturationLoad()
	switch {
	case s.SourceLimited():
		load, basis = Estimate{Mean: s.Saturation.Low}, AtLeast
	case s.CutShort():
		most, _ := s.mostAccepted()
		return most, Unfinished
	case !ok:
		return s.mostAccepted()
	}
	lost := s.lostAt(load.Mean)
	throughput := load.Times(s.yieldAfter(lost))
	if lost > 0 { // which is known no better than what is accepted
		accepted, _ := s.Busiest().Mean(Accepted)
		throughput = throughput.atLeast(accepted)
	}
	return throughput, basis
}

// mostAccepted looks at the loads below the first deadlock. Past the load bound the sources that avoid
// the full channel go on to deliver more, which does not count.
func (s *Series) mostAccepted() (most Estimate, basis Basis) {
	if s.Loaded() || len(s.Samples) == 0 {
		basis = AtLeast
	}
	for _, sample := range s.Samples {
		if sample.Has(sim.Deadlocked) {
			if basis != Overloaded {
				basis = Deadlocking
			}
			break
		}
		accepted, _ := sample.Mean(Accepted)
		if sample.Has(sim.Saturated) {
			basis = Overloaded
			if bound := s.throughputBoundAt(sample); bound > 0 && accepted.Mean > bound {
				accepted = Estimate{Mean: bound}
			}
		} else if s.Loaded() {
			accepted = s.carried(sample, accepted)
		}
		if accepted.Mean > most.Mean {
			most = accepted
		}
	}
	return most, basis
}

// carried returns what an unsaturated sample delivers of its nominal load, so that curves which carry one load
// tie, whatever their seeds happened to offer.
func (s *Series) carried(sample Sample, accepted Estimate) Estimate {
	lost, _ := sample.Mean(Lost)
	nominal := Estimate{Mean: sample.Load * s.yieldAfter(lost.Mean)}
	if accepted.Mean < nominal.Mean && slices.ContainsFunc(sample.Points, fallsBehind) {
		return accepted
	}
	if lost.Mean > 0 {
		nominal.CI95 = accepted.CI95
	}
	return nominal
}

// fallsBehind reports whether an unsaturated point may be unable to carry what it was offered.
func fallsBehind(p *Point) bool {
	r := &p.Result
	return r.Status != sim.OK && (r.Latency == nil || r.Accepted+r.Lost+r.AcceptedCI95 < r.Offered)
}

// lostAt returns the share of flits that are lost at a load, on the line through the steady samples on either side or the last two.
func (s *Series) lostAt(load float64) (share float64) {
	var from, lostThere float64
	for _, sample := range s.Samples {
		lost, ok := sample.Mean(Lost)
		if !ok || sample.Has(sim.Saturated) {
			continue
		}
		if share = lost.Mean; from > 0 {
			share += (lost.Mean - lostThere) * (load - sample.Load) / (sample.Load - from)
		}
		if from, lostThere = sample.Load, lost.Mean; from >= load {
			break
		}
	}
	return min(max(share, 0), 1)
}

// AtThroughput returns the sample whose accepted load is nearest to the series' throughput.
func (s *Series) AtThroughput() (nearest Sample) {
	throughput, _ := s.Throughput()
	least := math.Inf(1)
	for _, sample := range s.Samples {
		accepted, ok := sample.Mean(Accepted)
		if gap := math.Abs(accepted.Mean - throughput.Mean); ok && gap < least {
			nearest, least = sample, gap
		}
	}
	return nearest
}

// WattsAtThroughput returns the power on the line between the first two samples that enclose the throughput, or else that of the nearest.
func (s *Series) WattsAtThroughput() float64 {
	throughput, _ := s.Throughput()
	var below, wattsBelow Estimate
	for _, sample := range s.Samples {
		accepted, _ := sample.Mean(Accepted)
		switch watts, known := sample.Mean(Watts); {
		case !known:
		case accepted.Mean < throughput.Mean:
			below, wattsBelow = accepted, watts
		case below.Mean > 0:
			return wattsBelow.Mean + (watts.Mean-wattsBelow.Mean)*(throughput.Mean-below.Mean)/(accepted.Mean-below.Mean)
		}
	}
	watts, _ := s.AtThroughput().Mean(Watts)
	return watts.Mean
}

// MostLost returns the greatest share of its flits that any load loses.
func (s *Series) MostLost() (share float64) {
	for _, sample := range s.Samples {
		lost, _ := sample.Mean(Lost)
		share = max(share, lost.Mean)
	}
	return share
}
