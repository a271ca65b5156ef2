package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// series is a run so far: the stations' tallies and the sources' queues, added up.
type series struct {
	grid    *grid
	tallies []*tally
	scratch *Scratch
	queued  bin  // the packets still at their sources
	hoarded bool // three quarters of the packets under way wait in unbounded queues

	crossing   float64 // ticks that a lone packet of the mean size takes on a path of the mean length
	packetTime float64 // ticks that a port takes to send it
	routers    float64 // on that path
	bulk       float64 // as the profile has it
	passage    float64 // crossing for that
	hazards    hazards
}

func (r *run) survey() *series {
	t := r.terminals
	waiting := t.queued(r.now, r.job.Seed)
	s := &series{grid: t.grid, tallies: []*tally{waiting}, scratch: t.scratch}
	waiting.eachBin(func(_ int, b *bin) { s.queued.add(b) })
	for _, station := range t.stations {
		s.tallies = append(s.tallies, &station.tally)
	}
	all := s.whole()
	if hoarder, ok := r.engine.(Hoarder); ok {
		waiting := hoarder.Hoarded()
		s.hoarded = waiting > 0 && 4*waiting >= 3*(all.created-all.delivered-all.givenUp-all.unreachable)
	}
	routers, overheads := ratio(all.hops, all.delivered), float64(r.job.Flow.SendTicks+r.job.Flow.ReceiveTicks)
	s.crossing = r.job.Model.LoneLatency(routers, routers+1, r.profile.MeanPacket) + overheads
	s.routers, s.bulk = routers, r.profile.Bulk()
	s.passage = r.job.Model.LoneLatency(routers, routers+1, s.bulk) + overheads
	s.packetTime = r.profile.MeanPacket / r.facts.Capacity
	s.hazards = hazards{profile: &r.profile, load: r.job.Load, bound: r.loadBound(), capacity: r.facts.Capacity}
	return s
}

func (s *series) sumBins(from, to int) (sum bin) {
	for _, t := range s.tallies {
		for first := from - from%epochBins; first < to; first += epochBins {
			if e := t.epochs[first/epochBins]; e != nil {
				for i := max(from, first); i < min(to, first+len(e.bins)); i++ {
					sum.add(&e.bins[i-first])
				}
			}
		}
	}
	return sum
}

// whole adds up the whole run, and within all but what lies outside the grid.
func (s *series) whole() bin  { return s.sumBins(0, maxEpochs*epochBins) }
func (s *series) within() bin { return s.sumBins(firstBin, maxEpochs*epochBins) }

// batch is a stretch of whole bins.
type batch struct {
	bin
	ticks int64
}

// spared returns the flits a tick that all ports give up. Each may be one that a full channel need not carry.
func (b *batch) spared() float64 {
	return ratio(b.droppedFlits, b.ticks) * ratio(b.givenUp, b.givenUp+b.unreachable)
}

// span adds up the ticks from from to to−1, each moved up to a bin's edge.
func (s *series) span(from, to int64) batch {
	first, end := s.grid.ceiling(from), s.grid.ceiling(to)
	return batch{s.sumBins(first, end), s.grid.start(end) - s.grid.start(first)}
}

// batches cuts a stretch into at most n parts, as equal as the bins allow.
func (s *series) batches(from, to int64, n int64) []batch {
	parts := s.scratch.batches.take(int(n))[:0]
	for i := range n {
		if part := s.span(from+(to-from)*i/n, from+(to-from)*(i+1)/n); part.ticks > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// details adds up the details of the epochs from one tick to another.
func (s *series) details(from, to int64) *detail {
	var parts []*detail
	for _, t := range s.tallies {
		for _, e := range t.epochs[s.grid.epochAt(from) : s.grid.epochAt(to-1)+1] {
			if e != nil && !slices.Contains(parts, e.detail) {
				parts = append(parts, e.detail)
			}
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	sum := &detail{sources: make([]sourceSums, s.tallies[0].sources)}
	for _, part := range parts {
		sum.add(part)
	}
	return sum
}

// quantity picks a ratio's numerator and denominator from a batch.
type quantity func(b *batch) (sum, weight int64)

func latency(b *batch) (sum, weight int64)    { return b.latency, b.followed }
func longest(b *batch) (sum, weight int64)    { return b.longest, min(b.followed, 1) }
func throughput(b *batch) (sum, weight int64) { return b.acceptedFlits, b.ticks }
func growth(b *batch) (sum, weight int64)     { return b.backlog(), b.ticks }

// backlog is the flits created less those that arrived or were dropped.
func (b *bin) backlog() int64 { return b.offeredFlits - b.acceptedFlits - b.droppedFlits }

// estimate is a ratio by the method of batch means.
type estimate struct {
	mean   float64
	weight float64
	// deviation is the standard deviation of the sum over one unit of weight, if batches are independent.
	deviation   float64
	correlation float64 // of neighbouring batches
	batches     int
}

func estimateOf(q quantity, batches []batch) estimate {
	e := estimate{batches: len(batches)}
	var total float64
	for i := range batches {
		sum, weight := q(&batches[i])
		total += float64(sum)
		e.weight += float64(weight)
	}
	if e.weight == 0 {
		return e
	}
	e.mean = total / e.weight
	if e.batches < 3 {
		return e
	}
	residuals := make([]float64, len(batches))
	for i := range batches {
		sum, weight := q(&batches[i])
		residuals[i] = float64(sum) - e.mean*float64(weight)
	}
	e.deviation = math.Sqrt(stat.Variance(residuals, nil) * float64(e.batches) / e.weight)
	if c := stat.Correlation(residuals[1:], residuals[:len(residuals)-1], nil); !math.IsNaN(c) {
		e.correlation = c
	}
	return e
}

// halfWidth returns that of the 95% interval. Correlated batches count as fewer independent ones,
// as in an autoregression of order 1.
func (e estimate) halfWidth() float64 {
	if e.deviation == 0 {
		return 0
	}
	const mostCorrelation = 0.85
	c := min(max(e.correlation, 0), mostCorrelation)
	share := (1 - c) / (1 + c)
	t := distuv.StudentsT{Sigma: 1, Nu: max(2, float64(e.batches-1)*share)}.Quantile(0.975)
	return t * e.deviation / math.Sqrt(e.weight*share)
}

// drift compares the first quarter of the batches with the rest. It returns the rise as a share
// of the later mean, and in standard errors.
func drift(q quantity, batches []batch) (share, errors float64) {
	early, late := estimateOf(q, batches[:len(batches)/4]), estimateOf(q, batches[len(batches)/4:])
	rise := late.mean - early.mean
	if rise == 0 || early.weight == 0 || late.mean == 0 {
		return 0, 0
	}
	return rise / late.mean, rise / (late.deviation * math.Sqrt(1/early.weight+1/late.weight))
}
