package sim

import (
	"context"
	"fmt"

	"dualnet/topology/setting"
	"dualnet/traffic"
)

// Length is the settings that decide how long a point runs.
type Length struct {
	WarmupTicks  *int64  `key:"warmup_ticks" min:"0" max:"1000000000000" derived:"found from the data" help:"Ticks before measurement begins."`
	MeasureTicks int64   `key:"measure_ticks" min:"1" max:"1000000000000" derived:"as many as precision needs" help:"Ticks in which packets are measured. A number is run in full, saturated or not."`
	Precision    float64 `key:"precision" min:"0.0001" max:"0.5" derived:"0.02, or 0.1 when measure_ticks is a number" help:"The widest 95% interval of mean latency that counts as ok, as a half-width over the mean."`
	MaxTicks     int64   `key:"max_ticks" min:"1000" max:"1000000000000" derived:"enough for 20 million packets at the default precision" help:"Ticks after which a point that has not reached its precision, or its end, stops as unconverged."`
}

const (
	defaultPrecision = 0.02
	fixedPrecision   = 0.1
	// maxTicks ends a run in which almost nothing happens.
	maxTicks = 1 << 44
)

// Complete checks the settings and fills in the precision.
func (l *Length) Complete() error {
	switch {
	case l.Precision != 0:
	case l.MeasureTicks > 0:
		l.Precision = fixedPrecision
	default:
		l.Precision = defaultPrecision
	}
	if l.MeasureTicks == 0 && l.MaxTicks > 0 && l.WarmupTicks != nil && l.MaxTicks <= *l.WarmupTicks {
		return setting.Errorf("max_ticks", "%d leaves nothing to measure; write more than warmup_ticks, %d", l.MaxTicks, *l.WarmupTicks)
	}
	return setting.Complete(l)
}

// Ignores returns why key has no effect with this traffic, or "" if it has one.
func (l *Length) Ignores(key string, profile traffic.Profile) string {
	switch {
	case profile.Finite && key != "max_ticks":
		return "does not apply to a workload that ends, which is measured whole"
	case !profile.Finite && key == "max_ticks" && l.MeasureTicks > 0:
		return "does not apply when measure_ticks is a number"
	}
	return ""
}

// effort bounds a run by work, not by time on a clock, so that results repeat.
type effort struct {
	packets float64
	// perSource is the least packets from each source. A large network has many packets long
	// before its queues have settled.
	perSource float64
}

func (r *run) spent(e effort, s *series) bool {
	return r.now-s.grid.origin >= maxTicks || float64(s.within().created) >= max(e.packets, e.perSource*float64(r.profile.Sources))
}

// fullEffort is what a point may take to reach its precision.
func (r *run) fullEffort() effort {
	finer := max(0.4, defaultPrecision/r.job.Length.Precision)
	return effort{packets: 20e6 * finer * finer, perSource: 1500 * finer}
}

// nextEpoch simulates to the end of the epoch under way, or of the shortest run that can be
// judged, and surveys the run so far.
func (r *run) nextEpoch(ctx context.Context) (*series, error) {
	g := r.terminals.grid
	if r.now <= g.origin {
		if err := r.advanceAndMark(ctx, g.origin); err != nil {
			return nil, err
		}
		if err := r.advanceAndMark(ctx, g.epochStart(firstEpoch+1)); err != nil {
			return nil, err
		}
	}
	if err := r.advanceAndMark(ctx, g.epochStart(g.epochAt(r.now)+1)); err != nil {
		return nil, err
	}
	return r.survey(), nil
}

// runToPrecision lengthens the run, epoch by epoch, until it is steady and precise, or saturated.
func (r *run) runToPrecision(ctx context.Context) (Result, error) {
	g, length := r.terminals.grid, r.job.Length
	for {
		s, err := r.nextEpoch(ctx)
		if err != nil {
			return Result{}, err
		}
		end := r.now
		nextEnd := g.epochStart(g.epochAt(end) + 1)
		last := r.spent(r.fullEffort(), s)
		if length.MaxTicks > 0 {
			last = nextEnd > length.MaxTicks
		}
		if shown := r.overloaded(s, beyondDoubt()); shown || r.pastBound(s) || last && r.overloaded(s, probable()) {
			if last || shown && r.throughputKnown(s) {
				return r.saturated(s, r.saturatedFrom(), end), nil
			}
			continue
		}
		if r.critical(s, last) {
			result := r.saturated(s, r.saturatedFrom(), end)
			result.AcceptedCI95 += max(0, result.Offered-result.Accepted) // in the end it may all be carried
			return result, nil
		}
		if !last && !r.judgeable(s) {
			continue
		}

		limit := nextEnd - 1
		if last {
			limit = r.lastDrainLimit()
		}
		drained, err := r.drain(ctx, end, limit)
		if err != nil {
			return Result{}, err
		}
		if !drained && !last {
			continue
		}
		s = r.survey()
		w := s.steadyWindow(end, length)
		if last || r.trusted(s, w) {
			return r.finish(ctx, s, w, drained)
		}
		r.forgetEarlyDetails(end)
	}
}

func (r *run) lastDrainLimit() int64 {
	if limit := r.job.Length.MaxTicks; limit > 0 {
		return limit
	}
	return 2 * r.now
}

// saturatedFrom returns where the window for a saturated point's throughput begins.
func (r *run) saturatedFrom() int64 {
	g := r.terminals.grid
	if r.job.Length.WarmupTicks != nil {
		return g.origin
	}
	return g.halfway(r.now)
}

// forgetEarlyDetails frees the epochs that no later window can hold.
func (r *run) forgetEarlyDetails(end int64) {
	if r.job.Length.WarmupTicks == nil {
		r.terminals.forgetBefore(r.terminals.grid.epochAt(end) - longestWindowEpochs)
	}
}

// runFixed measures for a given number of ticks.
func (r *run) runFixed(ctx context.Context) (Result, error) {
	overloaded := false
	if r.job.Length.WarmupTicks == nil {
		var err error
		if overloaded, err = r.warmUp(ctx); err != nil {
			return Result{}, err
		}
	}
	g := r.terminals.grid
	for _, tick := range []int64{g.origin, g.end} {
		if err := r.advanceAndMark(ctx, tick); err != nil {
			return Result{}, err
		}
	}
	s := r.survey()
	if overloaded || r.pastBound(s) || r.overloaded(s, probable()) {
		return r.saturated(s, g.origin, g.end), nil
	}
	return r.followWindow(ctx, s)
}

// followWindow drains a fixed window. One too short to show an overload may still be found
// saturated here, if the backlog goes on doubling with the time while its packets wait.
func (r *run) followWindow(ctx context.Context, s *series) (Result, error) {
	const drainLengths, leastDrain, nearlyTwice, enoughDoublings = 4, 100_000, 1.9, 2
	g := r.terminals.grid
	limit := g.end + max(drainLengths*g.end, leastDrain)
	for doublings := 0; doublings < enoughDoublings || !r.growthTells(s); {
		before := s.whole()
		drained, err := r.drain(ctx, g.end, min(limit, 2*r.now))
		if err != nil {
			return Result{}, err
		}
		if s = r.survey(); drained || r.now >= limit {
			return r.finish(ctx, s, s.givenWindow(g.origin, g.end, r.job.Length.Precision), drained)
		}
		if after := s.whole(); float64(after.backlog()) > nearlyTwice*float64(before.backlog()) {
			doublings++
		} else {
			doublings = 0
		}
	}
	rates := r.rates(s, s.details(g.origin, g.end), g.origin, g.end)
	return r.conclude(s, rates, Saturated, r.growthOf(batch{s.whole(), r.now})), nil
}

// growthTells reports whether a backlog that doubles with the time means overload. A closed loop has
// none, and until the first acknowledgements come, lost packets pile up at any load.
func (r *run) growthTells(s *series) bool {
	const leastAcks = 4
	return !r.profile.Closed && r.judgeable(s) && r.now >= leastAcks*r.facts.AckTicks
}

// warmUp runs until latency has stopped drifting or the network is seen to be overloaded, and
// then begins a window of MeasureTicks.
func (r *run) warmUp(ctx context.Context) (overloaded bool, err error) {
	patience := effort{packets: 2e6, perSource: 500}
	for done := false; !done; {
		s, err := r.nextEpoch(ctx)
		if err != nil {
			return false, err
		}
		overloaded = r.overloaded(s, beyondDoubt())
		done = overloaded || r.spent(patience, s)
		// Packets of the last epoch may be under way, so the one before is judged.
		if end := s.grid.epochStart(s.grid.epochAt(r.now) - 1); !done && r.judgeable(s) && r.terminals.settled(end) {
			done = s.steadyWindow(end, Length{Precision: defaultPrecision}).steady
		}
	}
	unit := r.terminals.grid.unit
	origin := roundUp(max(r.now, r.terminals.lastReport()+1), unit)
	r.terminals.regrid(windowGrid(origin, origin+r.job.Length.MeasureTicks, unit))
	return overloaded, nil
}

// runToEnd measures every packet of a finite workload.
func (r *run) runToEnd(ctx context.Context) (Result, error) {
	// A run in which packets are under way and none arrives for so long is livelocked.
	patience := 1<<24 + 1<<12*int64(float64(r.profile.LongestPacket)/r.facts.Capacity)
	quietSince := int64(0)
	for {
		until := r.now + r.stride()
		switch {
		case r.terminals.finished(): // but engines report arrivals ahead of their ticks
			if until = r.terminals.lastReport() + 1; until <= r.now {
				return r.completed(), nil
			}
		case r.terminals.idle(r.now):
			quietSince = max(r.now, r.terminals.nextWake())
			until = quietSince + r.stride()
		}
		quietSince = max(quietSince, r.terminals.lastReport())
		if limit := r.job.Length.MaxTicks; limit > 0 {
			if r.now >= limit {
				return Result{}, &halt{status: Unconverged, reason: fmt.Sprintf("the workload had not ended at max_ticks, %d", limit)}
			}
			until = min(until, limit)
		}
		if r.now-quietSince > patience {
			return Result{}, &halt{status: Unconverged, reason: fmt.Sprintf("no packet has arrived since tick %d", quietSince)}
		}
		if err := r.step(ctx, until); err != nil {
			return Result{}, err
		}
	}
}
