package sim

import (
	"context"
	"errors"
	"fmt"
	"io"

	"dualnet/topology/setting"
	"dualnet/traffic"
)

// Job is one point to run.
type Job struct {
	Model   Model
	Traffic traffic.Plan
	Flow    Flow // as the model was planned with
	// PlannedFor is the traffic that the model was planned for, whose sizes Traffic must not pass; nil if that is not to be checked.
	PlannedFor *traffic.Profile
	Load       float64
	Seed       uint64
	Length     Length
	// LastChange is the tick at which faults begin. A warm-up found from the data lasts beyond it.
	LastChange int64
	// LoadBound is the load at which the busiest channel or port is full, or 0 if that is unknown.
	// No higher load counts as carried, and one near it is run for longer. A study sets it.
	LoadBound float64

	// Workers is the most cores that the run may use; zero stands for 1. The result does not depend on it.
	Workers int
	// CountChannels asks for Result.ChannelLoads. The network must have at most DetailLimit router outputs.
	CountChannels bool
	// Log, if not nil, hears of every packet.
	Log func(Record)
	// Scratch, if not nil, is memory that no other run uses meanwhile.
	Scratch *Scratch
}

// Run simulates and measures one point. Its error is the context's, or a *setting.Error for a
// mistake in the settings or in a file that the workload reads. A fault in the engine gives the status Failed.
func Run(ctx context.Context, job Job) (Result, error) {
	r, err := start(job)
	if err != nil {
		return Result{}, err
	}
	defer r.close()

	var result Result
	switch {
	case r.profile.Finite:
		result, err = r.runToEnd(ctx)
	case r.job.Length.MeasureTicks > 0:
		result, err = r.runFixed(ctx)
	default:
		result, err = r.runToPrecision(ctx)
	}
	if stop, ok := errors.AsType[*halt](err); ok {
		return r.halted(stop), nil
	}
	return result, err
}

// run is one simulation under way.
type run struct {
	job       Job
	profile   traffic.Profile
	facts     Facts
	terminals *Terminals
	engine    Engine
	now       int64              // the first tick not yet simulated
	marks     map[int64]Counters // the engine's counters at each tick where a window may begin or end
}

// halt is why a run cannot go on.
type halt struct {
	status Status
	reason string
	cycle  []Wait
}

func (h *halt) Error() string { return h.reason }

// check finds the mistakes of a job that was put together, or changed, by hand.
func (job *Job) check() error {
	if job.Model == nil || job.Traffic == nil {
		return setting.Errorf("", "a job needs a Model and its Traffic; start from the job of a loaded curve")
	}
	switch has, planned := job.Traffic.Profile(), job.PlannedFor; {
	case job.Flow.SendTicks < 0 || job.Flow.ReceiveTicks < 0:
		return setting.Errorf("", "send_ticks and receive_ticks are %d and %d; neither can be negative", job.Flow.SendTicks, job.Flow.ReceiveTicks)
	case planned == nil:
	case has.LongestPacket > planned.LongestPacket:
		return setting.Errorf("packet_flits", "the traffic has packets of %d flits, but the network was planned for %d; plan it for these", has.LongestPacket, planned.LongestPacket)
	case has.Sources > planned.Sources || has.Sinks > planned.Sinks || has.Copied() && !planned.Copied():
		return setting.Errorf("traffic", "needs more ports than the network was planned for, or routers that copy packets; plan the network for it")
	}
	return job.Length.Complete()
}

func start(job Job) (*run, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	workload, err := job.Traffic.Start(job.Load, job.Seed)
	if err != nil {
		return nil, err
	}
	r := &run{job: job, profile: job.Traffic.Profile(), facts: job.Model.Facts()}
	r.terminals = NewTerminals(workload, r.profile.Sources, job.Flow, job.Log)
	r.terminals.grid, r.terminals.sinks = r.firstGrid(), uint32(r.profile.Sinks)
	if job.Scratch != nil {
		job.Scratch.reset()
		r.terminals.scratch = job.Scratch
	}
	r.engine = job.Model.Start(Env{Terminals: r.terminals, Seed: job.Seed, Load: job.Load, Workers: max(1, job.Workers), CountChannels: job.CountChannels})
	r.marks = map[int64]Counters{0: {}}
	return r, nil
}

func (r *run) firstGrid() *grid {
	length, unit := r.job.Length, max(1, r.facts.Slot)
	switch {
	case r.profile.Finite:
		return wholeRun()
	case length.WarmupTicks == nil:
		return openGrid(roundUp(r.job.LastChange, unit), unit)
	case length.MeasureTicks == 0:
		return openGrid(*length.WarmupTicks, unit)
	}
	return windowGrid(*length.WarmupTicks, *length.WarmupTicks+length.MeasureTicks, unit)
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

func (r *run) close() {
	if file, ok := r.terminals.workload.(io.Closer); ok {
		_ = file.Close() // it was only read
	}
}

// stride is the ticks between two looks at the context and for deadlock: a few million flits' worth,
// and at most a quarter of the run so far, so that a deadlock is found soon after it forms.
func (r *run) stride() int64 {
	const flits, least = 1 << 21, 256
	rate := float64(r.profile.Sources)
	if r.profile.Loaded {
		rate *= r.job.Load
	}
	return max(least, min(r.now/4, int64(min(flits/rate, maxTicks))))
}

// advance simulates the ticks before until.
func (r *run) advance(ctx context.Context, until int64) error {
	for r.now < until {
		if err := r.step(ctx, min(until, r.now+r.stride())); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) step(ctx context.Context, until int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := r.engine.Advance(until); err != nil {
		return &halt{status: Failed, reason: err.Error()}
	}
	r.now = until
	if err := r.terminals.catchUp(until - 1); err != nil {
		if setting.IsBadInput(err) {
			return err
		}
		return &halt{status: Failed, reason: err.Error()}
	}
	if watcher, ok := r.engine.(Deadlocker); ok {
		if cycle := watcher.Deadlock(); cycle != nil {
			reason := fmt.Sprintf("%d packets wait for each other in a cycle, found at tick %d", len(cycle), r.now)
			return &halt{status: Deadlocked, reason: reason, cycle: cycle}
		}
	}
	return nil
}

// advanceAndMark simulates the ticks before one at which a window may begin or end.
func (r *run) advanceAndMark(ctx context.Context, until int64) error {
	if err := r.advance(ctx, until); err != nil {
		return err
	}
	r.marks[until] = r.engine.Counters()
	return nil
}

// drain goes on until every packet created before end has arrived or been dropped, and reports
// whether that happened before limit.
func (r *run) drain(ctx context.Context, end, limit int64) (bool, error) {
	for !r.terminals.settled(end) {
		if r.now >= limit {
			return false, nil
		}
		const leastStep = 16
		if err := r.advance(ctx, min(limit, r.now+leastStep+(r.now-end)/4)); err != nil {
			return false, err
		}
	}
	return true, nil
}

// finish returns the result of a window that has been chosen. Its messages and multicasts count
// only when the tick of their last packet has come, for which it waits up to max_ticks.
func (r *run) finish(ctx context.Context, s *series, w window, drained bool) (Result, error) {
	if drained && r.profile.Transaction != "" && !r.profile.Closed {
		heard := r.terminals.lastReport() + 1
		if limit := r.job.Length.MaxTicks; limit > 0 && heard > limit {
			return r.measured(s, w, false), nil
		}
		if err := r.advance(ctx, heard+1); err != nil { // what is reported in its own tick is heard in the next
			return Result{}, err
		}
		s = r.survey()
	}
	return r.measured(s, w, drained), nil
}
