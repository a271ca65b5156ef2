package sim

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// saturated returns the result of an overloaded run.
func (r *run) saturated(s *series, from, to int64) Result {
	result := r.rates(s, s.details(from, to), from, to)
	return r.conclude(s, result, Saturated, r.growthOf(s.span(from, to)))
}

func (r *run) growthOf(span batch) string {
	perSource := float64(span.backlog()) / float64(span.ticks) / float64(r.profile.Sources)
	switch bound := r.loadBound(); {
	case perSource > 0:
		return fmt.Sprintf("the backlog grows by %.2g flits a port a tick", perSource)
	case bound > 0 && r.job.Load >= bound:
		return fmt.Sprintf("a channel or port is full at load %.4g", bound)
	}
	return "the backlog grows over the run, though not within the measured ticks"
}

// measured returns the result of a run that was not seen to be overloaded. Drained says
// whether the window's packets have all been followed to their end.
func (r *run) measured(s *series, w window, drained bool) Result {
	const fewPackets = 30
	details := s.details(w.from, w.to)
	result := r.rates(s, details, w.from, w.to)
	switch {
	case !drained:
		return r.conclude(s, result, Unconverged, fmt.Sprintf("some measured packets had not arrived by tick %d", r.now))
	case !w.steady && w.packets >= fewPackets:
		return r.conclude(s, result, Unconverged, "latency was still drifting; the load is near saturation, or the run too short")
	case w.packets == 0:
		return r.conclude(s, result, Unconverged, "no packet was created in the measured ticks")
	}
	r.addLatency(&result, s.span(w.from, w.to).bin, details, w.halfWidth)
	switch precision := r.job.Length.Precision; {
	case w.packets < fewPackets || w.to-w.from < fewestBatches*s.grid.unit:
		reason := fmt.Sprintf("%d packets in %d ticks are too few for an interval", w.packets, w.to-w.from)
		return r.conclude(s, result, Unconverged, reason)
	case !w.precise(precision):
		reason := fmt.Sprintf("latency is known to ±%.1f%%, not to the ±%.3g%% of precision", math.Ceil(1000*w.halfWidth/w.mean)/10, 100*precision)
		return r.conclude(s, result, Unconverged, reason)
	case w.mean-float64(w.from) > precision*float64(w.to-w.from): // too little is accepted by about that share
		reason := fmt.Sprintf("measuring began at tick %d, but packets take %.0f ticks to arrive; lengthen the run or its warm-up", w.from, w.mean)
		return r.conclude(s, result, Unconverged, reason)
	case r.profile.Phased:
		return r.conclude(s, result, OK, "the interval is for one draw of the sources' phases; sweep seed to cover others")
	}
	return r.conclude(s, result, OK, "")
}

// completed returns the result of a finite workload that has ended.
func (r *run) completed() Result {
	s := r.survey()
	completion := r.terminals.lastReport()
	r.now = completion + 1
	r.marks[r.now] = r.engine.Counters()
	details := s.details(0, r.now)
	result := r.rates(s, details, 0, r.now)
	result.Completion, result.AcceptedCI95 = completion, 0
	if r.addLatency(&result, s.whole(), details, 0); r.job.LastChange > completion {
		return r.conclude(s, result, OK, fmt.Sprintf("the workload ended before the faults of tick %d", r.job.LastChange))
	}
	return r.conclude(s, result, OK, "")
}

// halted returns the result of a run that could not go on. Its rates cover the whole run.
func (r *run) halted(h *halt) Result {
	s := r.survey()
	all := s.sumBins(0, s.grid.ceiling(r.now)) // some arrivals have been reported that are yet to come
	portTicks := float64(max(1, r.now)) * float64(r.profile.Sources)
	result := Result{Deadlock: h.cycle, MeasureTicks: r.now, Offered: float64(all.offeredFlits) / portTicks, Accepted: float64(all.acceptedFlits) / portTicks}
	result.addOutcomes(&all)
	return r.conclude(s, result, h.status, h.reason)
}

// rates fills in all that does not need a steady state.
func (r *run) rates(s *series, details *detail, from, to int64) Result {
	span, ticks, sources := s.span(from, to), float64(to-from), float64(r.profile.Sources)
	result := Result{
		WarmupTicks: from, MeasureTicks: to - from,
		Offered:      float64(span.offeredFlits) / ticks / sources,
		Accepted:     float64(span.acceptedFlits) / ticks / sources,
		Lost:         float64(span.droppedFlits) / ticks / sources,
		AcceptedCI95: estimateOf(throughput, s.batches(from, to, batchCount)).halfWidth() / sources,
		Fairness:     r.fairness(details),
		Attempts:     details.attempts.bars(),
		Counters:     r.marks[to].since(r.marks[from]),
	}
	result.addOutcomes(&span.bin)
	result.LossP99DB = min(result.LossMaxDB, float64(details.losses.percentile(99, details.losses.total())*lossStep)/PerDecibel)
	if r.profile.Sources <= DetailLimit {
		result.Sources = make([]SourceResult, r.profile.Sources)
		for i, sums := range details.sources {
			result.Sources[i] = SourceResult{Offered: float32(float64(sums.offeredFlits) / ticks), Accepted: float32(float64(sums.acceptedFlits) / ticks)}
		}
	}
	for _, flits := range result.Counters.Channels {
		result.ChannelLoads = append(result.ChannelLoads, float32(float64(flits)/ticks))
	}
	result.Counters.Channels = nil
	return result
}

func (result *Result) addOutcomes(b *bin) {
	result.Delivered, result.GivenUp, result.Unreachable = b.delivered, b.givenUp, b.unreachable
	result.HopsMean = ratio(b.hops, b.delivered)
	result.FlitHopsMean = ratio(b.flitHops, b.acceptedFlits)
	result.AttemptsMean = ratio(b.attempts, b.delivered+b.givenUp)
	result.LossMeanDB, result.LossMaxDB = ratio(b.loss, b.delivered)/PerDecibel, float64(b.worstLoss)/PerDecibel
}

func (r *run) addLatency(result *Result, b bin, details *detail, halfWidth float64) {
	if b.followed == 0 {
		return
	}
	result.Latency = &Latency{
		Mean: ratio(b.latency, b.followed), CI95: halfWidth, Max: b.longest,
		P50: details.latencies.percentile(50, b.followed), P99: details.latencies.percentile(99, b.followed),
		SourceWait: ratio(b.latency-b.network, b.followed), Network: ratio(b.network, b.followed),
		Packets: b.followed, Histogram: details.latencies.bars(),
	}
	for i := range result.Sources {
		result.Sources[i].LatencyMean = float32(ratio(details.sources[i].latency, details.sources[i].followed))
	}
	if b.transactions > 0 {
		result.Transactions = &Transactions{
			Count: b.transactions, LatencyMean: ratio(b.transactionTicks, b.transactions), OutOfOrder: ratio(b.overtook, b.followed),
		}
	}
}

// conclude adds the status and the work done, and checks that no packet has been lost or invented.
func (r *run) conclude(s *series, result Result, status Status, reason string) Result {
	r.terminals.Flush()
	all, counters := s.whole(), r.engine.Counters()
	counters.Channels = nil
	w := Work{
		Ticks: r.now, Packets: all.delivered, FlitHops: all.flitHops, Flits: all.acceptedFlits,
		Attempts: all.created - s.queued.created - all.unsent + counters.Resends,
		Created:  all.created, InFlight: r.engine.InFlight(), Queued: s.queued.created, Dropped: all.givenUp + all.unreachable,
		Counters: counters,
	}
	if status != Failed && w.Created != w.Packets+w.InFlight+w.Queued+w.Dropped {
		status, result.Latency = Failed, nil
		reason = fmt.Sprintf("packets are not conserved: %d created, but %d delivered, %d in flight, %d queued and %d dropped",
			w.Created, w.Packets, w.InFlight, w.Queued, w.Dropped)
	}
	reasons := []string{reason, result.omission(result.GivenUp, "were given up"), result.omission(result.Unreachable, "had no route")}
	result.Status, result.Work = status, w
	result.Reason = strings.Join(slices.DeleteFunc(reasons, func(s string) bool { return s == "" }), "; ")
	return result
}

// omission describes packets that never arrived, if there are any.
func (result *Result) omission(packets int64, fate string) string {
	if packets == 0 {
		return ""
	}
	share := 100 * ratio(packets, result.Delivered+result.GivenUp+result.Unreachable)
	if result.Latency == nil {
		return fmt.Sprintf("%d packets (%.3g%%) %s", packets, share, fate)
	}
	return fmt.Sprintf("latency leaves out %d packets (%.3g%%) that %s", packets, share, fate)
}

// fairness returns Jain's index of the share of its flits that each sending source got through.
// In an endless closed loop that is always all of them, so there it is the index of the round trips.
func (r *run) fairness(details *detail) float64 {
	if r.profile.Closed && !r.profile.Finite {
		trips := make([]float64, len(details.roundTrips))
		for source, n := range details.roundTrips {
			trips[source] = float64(n)
		}
		return jain(trips, r.profile.Requesters)
	}
	shares := make([]float64, 0, len(details.sources))
	for _, s := range details.sources {
		if s.offeredFlits > 0 {
			shares = append(shares, ratio(s.acceptedFlits, s.offeredFlits))
		}
	}
	return jain(shares, len(shares))
}

// jain returns the index of n values, of which any that are not listed are 0.
func jain(values []float64, n int) float64 {
	var sum, squares float64
	for _, x := range values {
		sum, squares = sum+x, squares+x*x
	}
	if squares == 0 {
		return 1
	}
	return sum * sum / (float64(n) * squares)
}

func ratio(sum, count int64) float64 {
	if count == 0 {
		return 0
	}
	return float64(sum) / float64(count)
}

// since returns the counts made after an earlier reading.
func (c Counters) since(earlier Counters) Counters {
	c.Resends -= earlier.Resends
	c.ResentFlits -= earlier.ResentFlits
	c.UnsentFlits -= earlier.UnsentFlits
	c.LostPasses -= earlier.LostPasses
	c.Laps -= earlier.Laps
	c.Deflections -= earlier.Deflections
	c.Relayed -= earlier.Relayed
	c.Combined -= earlier.Combined
	c.Computed -= earlier.Computed
	c.LinkFlits -= earlier.LinkFlits
	c.Overheard -= earlier.Overheard
	c.Replied -= earlier.Replied
	c.Channels = slices.Clone(c.Channels)
	for i, flits := range earlier.Channels {
		c.Channels[i] -= flits
	}
	all := c.Losses
	c.Losses = nil
	for _, loss := range all {
		for _, old := range earlier.Losses {
			if old.Stage == loss.Stage && old.Layer == loss.Layer && old.Cause == loss.Cause {
				loss.Count -= old.Count
			}
		}
		if loss.Count > 0 {
			c.Losses = append(c.Losses, loss)
		}
	}
	return c
}
