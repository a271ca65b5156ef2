package study

import (
	"cmp"
	"math/big"

	"dualnet/sim"
)

// Accepted is the [Measure] of the accepted load.
func Accepted(p *Point) (Estimate, bool) {
	return Estimate{Mean: p.Result.Accepted, CI95: p.Result.AcceptedCI95}, p.measured()
}

// MeanLatency is the [Measure] of the mean latency.
func MeanLatency(p *Point) (Estimate, bool) {
	if p.Result.Latency == nil {
		return Estimate{}, false
	}
	return Estimate{Mean: p.Result.Latency.Mean, CI95: p.Result.Latency.CI95}, true
}

// TailLatency is the [Measure] of the 99th percentile of latency.
func TailLatency(p *Point) (Estimate, bool) {
	if p.Result.Latency == nil {
		return Estimate{}, false
	}
	return Estimate{Mean: float64(p.Result.Latency.P99)}, true
}

// TransactionLatency is the [Measure] of the mean time that a whole message, round trip or multicast takes.
func TransactionLatency(p *Point) (Estimate, bool) {
	if p.Result.Transactions == nil {
		return Estimate{}, false
	}
	return Estimate{Mean: p.Result.Transactions.LatencyMean}, true
}

// Attempts is the [Measure] of the attempts that a packet takes.
func Attempts(p *Point) (Estimate, bool) {
	return Estimate{Mean: p.Result.AttemptsMean}, p.measured() && p.Result.AttemptsMean > 0
}

// Lost is the [Measure] of the share of flits that are given up or have no route.
func Lost(p *Point) (Estimate, bool) {
	r := &p.Result
	if r.Lost > 0 && r.Status == sim.Saturated { // sources without a route are not held back as the others are
		givenUp := p.givenUpRate()
		unreachable := min(1, (r.Lost-givenUp)/r.Offered)
		return Estimate{Mean: unreachable + (1-unreachable)*givenUp/cmp.Or(givenUp+r.Accepted, 1)}, true
	}
	if r.Lost > 0 {
		return Estimate{Mean: r.Lost / (r.Lost + r.Accepted)}, p.measured()
	}
	packets := r.GivenUp + r.Unreachable // which is all that a store before format 3 has
	return Estimate{Mean: float64(packets) / float64(max(1, r.Delivered+packets))}, p.measured()
}

// givenUpRate returns the flits a tick that each port gives up.
func (p *Point) givenUpRate() float64 {
	r := &p.Result
	if r.Lost > 0 {
		return r.Lost * float64(r.GivenUp) / float64(max(1, r.GivenUp+r.Unreachable))
	}
	return r.Accepted * float64(r.GivenUp) / float64(max(1, r.Delivered))
}

// Fairness is the [Measure] of Jain's index.
func Fairness(p *Point) (Estimate, bool) { return Estimate{Mean: p.Result.Fairness}, p.measured() }

// Completion is the [Measure] of the time that a finite workload takes.
func Completion(p *Point) (Estimate, bool) {
	return Estimate{Mean: float64(p.Result.Completion)}, p.measured() && p.Result.Completion > 0
}

// Watts is the [Measure] of the power drawn.
func Watts(p *Point) (Estimate, bool) {
	if p.Power == nil {
		return Estimate{}, false
	}
	return Estimate{Mean: p.Power.Watts}, p.measured() && p.Power.Watts > 0
}

func (p *Point) measured() bool {
	return p.Result.Status != sim.Failed && p.Result.Status != sim.Deadlocked
}

// Price is one way to count what a network costs.
type Price struct {
	Unit string
	Help string
	// CanBeZero says that 0 is a cost, as for the channels of a crossbar. Otherwise it stands for unknown.
	CanBeZero bool
	Of        func(*Series) float64
}

// Prices returns the costs that networks are compared by.
func Prices() []Price {
	return []Price{
		{"crosspoints", "Crosspoints of all switches", true, func(s *Series) float64 { return approximate(s.Cost.Crosspoints) }},
		{"channels", "Channels between them", true, func(s *Series) float64 { return approximate(s.Cost.Channels) }},
		{"watts", "Power at the throughput", false, (*Series).WattsAtThroughput},
	}
}

func approximate(n *big.Int) float64 {
	if n == nil {
		return 0
	}
	f, _ := n.Float64()
	return f
}

// Nanoseconds returns the length of a tick, or 0 if it is unknown.
func (u Units) Nanoseconds() float64 { return u.TickPS / 1000 }

// Gbps returns the rate of one flit a tick in Gb/s, or 0 if it is unknown.
func (u Units) Gbps() float64 {
	if u.TickPS == 0 {
		return 0
	}
	return float64(u.FlitBits) / u.Nanoseconds()
}
