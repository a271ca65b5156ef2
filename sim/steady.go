package sim

import "math"

const (
	batchCount    = 32
	fewestBatches = 8
	// A window found from the data holds at most the last 7/8 of the run, and at least its last half.
	longestWindowEpochs  = 6
	shortestWindowEpochs = 2
	// leastPackets is the fewest that an automatic window holds, so that the mean is near normal
	// and p99 rests on a hundred packets.
	leastPackets = 20_000
)

// window is a stretch of the run, with the latency of the packets created in it.
type window struct {
	from, to        int64
	mean, halfWidth float64
	packets         int64 // created
	steady          bool
	// relaxations is the length, in units of the time that a queue takes to forget its past.
	relaxations float64
}

// steadyWindow returns the longest window up to end in which latency does not drift: what comes
// before it is the warm-up. If there is none it returns the shortest.
func (s *series) steadyWindow(end int64, length Length) window {
	if length.WarmupTicks != nil {
		return s.givenWindow(s.grid.origin, end, length.Precision)
	}
	const chance = 2 // standard errors
	last := s.grid.epochAt(end)
	for first := max(firstEpoch+1, last-longestWindowEpochs); first <= last-shortestWindowEpochs; first++ {
		if w := s.window(s.grid.epochStart(first), end, 0, chance); w.steady {
			return w
		}
	}
	// In a large network noise is so small that drift far below the precision still shows.
	return s.window(s.grid.halfway(end), end, length.Precision/2, chance)
}

// givenWindow judges a window that the user chose. Only drift that is beyond doubt counts against it.
func (s *series) givenWindow(from, to int64, precision float64) window {
	const chance = 4 // standard errors
	return s.window(from, to, precision, chance)
}

// window judges a stretch as steady if its mean latency drifts by no more than a share of itself,
// or than so many standard errors.
func (s *series) window(from, to int64, tolerance, chance float64) window {
	span := s.span(from, to)
	w := window{from: from, to: to, packets: span.created, mean: ratio(span.latency, span.followed)}
	w.relaxations = float64(to-from) / s.relaxation(w.mean)
	// Short batches miss slow swings, and a few long ones may agree by chance, which would end
	// the run just when its interval is too narrow. So the widest interval counts.
	for n := int64(fewestBatches); n <= batchCount; n *= 2 {
		w.halfWidth = max(w.halfWidth, estimateOf(latency, s.batches(from, to, n)).halfWidth())
	}
	// Swings as slow as the window itself are missed even so.
	const slowSwings, mostAllowance = 5, 0.4
	w.halfWidth = max(w.halfWidth*(1+min(slowSwings/w.relaxations, mostAllowance)), s.hazards.leastHalfWidth(&span, w.halfWidth, s.crossing))

	coarse := s.batches(from, to, batchCount/2)
	share, errors := drift(latency, coarse)
	const steepShare, steepChance = 0.25, 2 // a steep rise inflates its own standard error
	steep := share > max(steepShare, tolerance) && errors > steepChance
	w.steady = !steep && (math.Abs(share) <= tolerance || math.Abs(errors) <= chance)

	// One overloaded link among thousands hardly moves the mean, but the longest latency grows with
	// time. In the last half of a run that is a drift of 0.31, and of 0.17 if it grows as √t.
	const steadyTailShare, tailChance = 0.24, 3
	if share, errors := drift(longest, coarse); share > steadyTailShare && errors > tailChance {
		w.steady = false
	}
	return w
}

// relaxation returns the ticks in which a queue with this mean latency forgets its past. A run
// that is not much longer looks calmer than it is, and cannot tell so from its own data. In
// heavy traffic a queue with mean wait W and service time S takes about 8W²/S.
func (s *series) relaxation(latency float64) float64 {
	wait := max(0, latency-s.crossing)
	return s.packetTime + 8*wait*wait/s.packetTime
}

func (w window) precise(precision float64) bool {
	return w.halfWidth <= precision*w.mean
}

// trusted reports whether a run may stop with this window.
func (r *run) trusted(s *series, w window) bool {
	// These two tests are rules of thumb, which a long run may overrule.
	const leastRelaxations, manyPackets = 20, 1.5e6
	const wideMargin = 5 // thousands of sources soon give far more precision than is asked
	forgetful := w.relaxations >= leastRelaxations || r.spent(effort{manyPackets, 400}, s) ||
		w.relaxations >= leastRelaxations/wideMargin && r.spent(effort{packets: manyPackets}, s) && w.precise(r.job.Length.Precision/wideMargin)
	// The wait in one overloaded queue passes √(t·S) at once, however little the mean shows it.
	worst := max(0, float64(s.span(w.from, w.to).longest)-s.crossing)
	bounded := float64(w.to-w.from)*s.packetTime >= 2*worst*worst || r.spent(effort{manyPackets, 40}, s)
	return forgetful && bounded && w.steady && w.packets >= leastPackets && w.precise(r.job.Length.Precision)
}

// judgeable reports whether the run is so long that the filling of the empty network is a small part of it.
func (r *run) judgeable(s *series) bool {
	const leastCrossings = 16
	elapsed := float64(r.now - s.grid.origin)
	first := s.opening()
	if first.followed+first.abandoned == 0 || elapsed < float64(leastCrossings*4*r.profile.Memory) || r.amongFirstTrains() {
		return false
	}
	if first.followed == 0 || s.grid.origin > 0 { // the first packets did not find the network empty
		return elapsed >= leastCrossings*s.passage
	}
	if s.full(r.now) {
		return elapsed >= leastCrossings*max(s.passage, float64(first.latency)/float64(first.followed))
	}
	return first.followed+first.abandoned == first.created && elapsed >= leastCrossings*max(s.passage, float64(first.longest)/2)
}

// opening adds up the first few packets of the grid.
func (s *series) opening() (first bin) {
	const few = 64
	if s.grid.origin > 0 {
		return s.whole()
	}
	for i := firstBin; i < maxEpochs*epochBins && first.created < few; i++ {
		next := s.sumBins(i, i+1)
		first.add(&next)
	}
	return first
}
