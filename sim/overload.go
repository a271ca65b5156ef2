package sim

import "math"

// From an empty start, a backlog grows as √t at exactly the saturation load, more slowly below
// it, and in proportion to t above it. Growth alone therefore proves nothing: a large network
// shows it clearly for a long time below saturation. These tests ask whether the backlog outgrows
// a power of t.

// proof is how strong the evidence of overload must be.
type proof struct {
	power  float64 // that the backlog must outgrow
	errors float64 // by so many standard errors
	final  bool    // the run will go no further
}

// beyondDoubt is for a run that is looked at again and again, probable for one that has ended,
// and evenOdds for a search, to which both mistakes cost the same.
func beyondDoubt() proof { return proof{power: 0.58, errors: 3.5} }
func probable() proof    { return proof{power: 0.55, errors: 2.5, final: true} }
func evenOdds() proof    { return proof{power: 0.5, errors: 1, final: true} }

// overloaded reports whether the backlog keeps growing.
func (r *run) overloaded(s *series, p proof) bool {
	// A short run shows only the network filling, unless it is already full, and for longer than filling takes.
	if r.profile.Closed || !r.judgeable(s) && (!p.final || !s.full(r.now) || r.filling(s)) {
		return false
	}
	b := r.backlog(s)
	// The margin above √t allows for the start, which matters little once each source has sent much.
	const settledPower, settledPackets = 0.525, 200
	power := p.power
	if r.spent(effort{perSource: settledPackets}, s) {
		power = min(power, settledPower)
	}
	return b.rising(p.errors) && max(b.sinceStart(p.power), b.sinceFilled(power)) > p.errors
}

// filling reports whether the backlog of a carried load may still be growing: by the first bursts, or as
// long messages begin to wait for each other at each router. In unbounded queues, so do long packets.
func (r *run) filling(s *series) bool {
	const leastBursts, atEachRouter = 16, 2
	flits := r.profile.Train
	if r.facts.BufferedFlits == Unbounded {
		flits = max(flits, s.bulk)
	}
	building := r.now < leastBursts*r.profile.Memory || float64(r.now) < (leastTrains+atEachRouter*s.routers)*flits/r.facts.Capacity
	return float64(r.now) < 2*s.crossing || (building || float64(r.now) < 2*s.passage) && r.job.Load < r.facts.Capacity
}

const leastTrains = 4

// amongFirstTrains reports whether the run is so short that the backlog of a carried load still grows by whole messages.
func (r *run) amongFirstTrains() bool {
	return float64(r.now) < leastTrains*r.profile.Train/r.facts.Capacity
}

// pastBound reports whether some channel or port is known to be asked for more than it can carry. One such among
// thousands may take very long to show in the backlog.
func (r *run) pastBound(s *series) bool {
	bound := r.loadBound() * (1 + hair)
	if bound == 0 || r.job.Load <= bound {
		return false
	}
	late := s.span(r.backlog(s).at(0.5), r.now)
	return r.job.Load > bound+late.spared()
}

// loadBound returns the job's, or 0 if the faults that it allows for begin among the measured ticks.
func (r *run) loadBound() float64 {
	if r.job.LastChange > r.terminals.grid.origin {
		return 0
	}
	return r.job.LoadBound
}

// critical reports whether the backlog grows at a load that keeps every port busy all the time. That
// needs no proof of its power, since no queue with chance in it can settle there. The throughput
// creeps up to the load, so unless the run is over it must have come within a quarter of the precision.
func (r *run) critical(s *series, last bool) bool {
	p := r.profile
	if r.job.Load < r.facts.Capacity || !p.Loaded || p.Sinks > p.Sources || p.Copied() || !r.judgeable(s) {
		return false
	}
	late := s.span(r.saturatedFrom(), r.now)
	return late.unreachable == 0 && r.backlog(s).rising(probable().errors) &&
		(last || float64(late.backlog()) <= r.job.Length.Precision/4*float64(late.offeredFlits))
}

// full reports whether the backlog is more than packets on their way: a good part of it waits at the sources, or most in unbounded queues.
func (s *series) full(now int64) bool {
	return s.hoarded || 4*s.queued.offeredFlits >= s.backlogAt(now)
}

// carried reports whether the backlog has stopped growing, or is clearly levelling off.
func (r *run) carried(s *series) bool {
	b := r.backlog(s)
	return r.judgeable(s) && (!b.rising(1) || b.sinceFilled(0.4) < -3)
}

// backlogCurve is the flits created and not yet delivered, from tick zero to tick now.
type backlogCurve struct {
	*series
	zero, now int64
	noise     float64 // standard deviation of one tick's change, as in a random walk
}

func (r *run) backlog(s *series) backlogCurve {
	b := backlogCurve{series: s, now: r.now}
	if r.job.Length.WarmupTicks == nil && s.grid.end == endless {
		b.zero = s.grid.origin // the network has just changed
	}
	const batches = 24
	// The floor keeps a flit or two from counting as proof where nothing is random.
	floor := float64(r.profile.LongestPacket) / math.Sqrt(float64(r.now))
	b.noise = max(floor, estimateOf(growth, s.batches(b.at(0.25), b.now, batches)).deviation)
	return b
}

// backlogAt returns the backlog at tick 0, or at the first edge of a bin from tick on.
func (s *series) backlogAt(tick int64) int64 {
	if tick == 0 {
		return 0
	}
	before, inside := s.sumBins(beforeEpoch, beforeEpoch+1), s.sumBins(firstBin, s.grid.ceiling(tick))
	return before.backlog() + inside.backlog()
}

// at returns the first edge of a bin once a share of the time has passed.
func (b backlogCurve) at(share float64) int64 {
	return b.grid.start(b.grid.ceiling(b.zero + int64(share*float64(b.now-b.zero))))
}

// rising reports whether the backlog grew by so many standard errors in the last half of the time.
func (b backlogCurve) rising(errors float64) bool {
	from := b.at(0.5)
	return float64(b.backlogAt(b.now)-b.backlogAt(from)) > errors*b.noise*math.Sqrt(float64(b.now-from))
}

// sinceStart is the more powerful test where noise is large.
func (b backlogCurve) sinceStart(power float64) float64 {
	middle := b.at(0.25)
	if middle == b.zero {
		return 0
	}
	return b.excess(b.zero, middle, power)
}

// sinceFilled leaves out the packets that it takes to fill the network, and is the more powerful
// test where noise is small.
func (b backlogCurve) sinceFilled(power float64) float64 {
	first := b.at(1.0 / 16)
	return b.excess(first, b.at(math.Sqrt(float64(first-b.zero)/float64(b.now-b.zero))), power)
}

// excess draws a + c·t^power through the backlog at two ticks, and returns by how many standard
// errors the backlog now lies above that curve.
func (b backlogCurve) excess(first, middle int64, power float64) float64 {
	if first >= middle || middle >= b.now {
		return 0
	}
	law := func(tick int64) float64 { return math.Pow(float64(tick-b.zero), power) }
	ratio := (law(b.now) - law(middle)) / (law(middle) - law(first))
	early := float64(b.backlogAt(middle) - b.backlogAt(first))
	late := float64(b.backlogAt(b.now) - b.backlogAt(middle))
	return (late - ratio*early) / (b.noise * math.Sqrt(float64(b.now-middle)+ratio*ratio*float64(middle-first)))
}

// throughputKnown reports whether an overloaded run has measured its throughput well enough: to
// a quarter of the precision if that comes soon, else to half, or as well as a short run can. While
// bounded buffers or windows are still filling, the flows that they will hold up pass as before.
func (r *run) throughputKnown(s *series) bool {
	full, precision := r.fullEffort(), r.job.Length.Precision
	filled := r.facts.BufferedFlits == Unbounded || 4*s.queued.offeredFlits >= 3*s.backlogAt(r.now)
	return r.spent(effort{packets: full.packets / 4}, s) ||
		filled && (s.throughputSettled(r.now, precision/4) || r.spent(effort{packets: full.packets / 50}, s) && s.throughputSettled(r.now, precision/2))
}

func (s *series) throughputSettled(now int64, precision float64) bool {
	half := s.grid.halfway(now)
	early := estimateOf(throughput, s.batches(s.grid.halfway(half), half, batchCount/2))
	late := estimateOf(throughput, s.batches(half, now, batchCount))
	return late.halfWidth() <= precision*late.mean && math.Abs(late.mean-early.mean) <= 2*precision*late.mean
}
