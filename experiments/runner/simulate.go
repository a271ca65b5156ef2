package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"dualnet/experiments/config"
	"dualnet/experiments/store"
	"dualnet/experiments/study"
	"dualnet/sim"
	"dualnet/topology"
)

// task is a piece of work whose outcome is one record.
type task struct {
	Unit
	kind   taskKind
	weight float64
}

type taskKind int

// The kinds of task, the least urgent first: a search opens more work.
const (
	answering taskKind = iota
	point
	search
	awaiting // no work: the points of a curve whose loads are yet to be chosen
)

// tasks returns what a unit lacks. A curve's analysis belongs to its first unit.
func (r *Runner) tasks(u Unit) ([]task, error) {
	var tasks []task
	planned := &r.manifest.Curves[u.Curve]
	if (u.Load == Auto || u.Load == planned.Loads[0]) && !r.Store.HasAnswers(u.Key) {
		tasks = append(tasks, task{u, answering, r.weight(u)})
	}
	loads := []float64{u.Load}
	if u.Load == Auto {
		if !r.Store.HasSearch(u.Key) {
			tasks = append(tasks, task{u, search, r.weight(u)})
		}
		var err error
		if loads, err = r.Store.Loads(planned); err != nil {
			return nil, err
		} else if loads == nil {
			return append(tasks, task{r.lead(u), search, r.weight(u)}, task{Unit: u, kind: awaiting}), nil
		}
	}
	for _, u.Load = range loads {
		if !r.hasPoint(u) {
			tasks = append(tasks, task{u, point, r.weight(u)})
		}
	}
	return tasks, nil
}

// lead returns the unit whose search chooses a unit's loads. A share of the work that lacks it repeats that search.
func (r *Runner) lead(u Unit) Unit {
	lead := r.Experiment.Curves[u.Curve].Lead
	return Unit{lead, Auto, r.manifest.Curves[lead].Key}
}

// BeginAndSimulate is [Runner.Begin] and [Runner.Simulate] at once, so that no point waits for the disk.
func (r *Runner) BeginAndSimulate(ctx context.Context, units []Unit) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(r.Begin)
	group.Go(func() error { return r.Simulate(ctx, units) })
	return group.Wait()
}

// Simulate runs what the units lack, and stores each point as it ends.
func (r *Runner) Simulate(ctx context.Context, units []Unit) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer r.paceSimulation(units)()
	d := &dispatcher{Runner: r, cores: r.Options.Jobs, memory: r.Options.Memory, cancel: cancel, damaged: r.numberDamaged(), searching: map[string][]Unit{}}
	for _, u := range units {
		tasks, err := r.tasks(u)
		if err != nil {
			return err
		}
		d.add(tasks)
	}
	d.sort()
	d.mu.Lock()
	d.spread(ctx)
	d.mu.Unlock()
	d.workers.Wait()
	return errors.Join(cmp.Or(d.failure, ctx.Err()), r.Store.Close())
}

// TimeSimulating returns the sum of the times that its points and searches took, by the clock.
func (r *Runner) TimeSimulating() time.Duration { return time.Duration(r.simulated.Load()) }

// dispatcher hands cores and memory to tasks, usually the heaviest first. Those on one network with faults come
// together, since its routes are kept only for a while.
type dispatcher struct {
	*Runner
	workers sync.WaitGroup
	cancel  func()
	damaged []int // as numberDamaged gives them

	mu             sync.Mutex
	failure        error             // the first
	queue          []task            // the next is last
	searching      map[string][]Unit // by the key of each search that was queued: the units that await its loads
	cores, running int
	memory         int64
	done, total    int
}

// numberDamaged returns for each curve a number that stands for its network, or 0 if that has no faults.
func (r *Runner) numberDamaged() []int {
	numbers, known := make([]int, len(r.Experiment.Curves)), map[*topology.Network]int{}
	for i, curve := range r.Experiment.Curves {
		if curve.Design.Faults != nil {
			known[curve.Design] = cmp.Or(known[curve.Design], len(numbers)-i)
			numbers[i] = known[curve.Design]
		}
	}
	return numbers
}

// grant is a task with what it was given.
type grant struct {
	task
	cores int
	bytes int64
}

// add queues tasks, but no search twice.
func (d *dispatcher) add(tasks []task) {
	for _, t := range tasks {
		switch t.kind {
		case awaiting:
			lead := d.lead(t.Unit).Key
			d.searching[lead], d.total = append(d.searching[lead], t.Unit), d.total+config.AutoPoints
			continue
		case search:
			if _, queued := d.searching[t.Key]; queued {
				continue
			}
			d.searching[t.Key], d.total = nil, d.total+1
		case point:
			d.total++
		case answering:
		}
		d.queue = append(d.queue, t)
	}
}

func (d *dispatcher) sort() {
	sign := 1.0
	if d.Options.LightestFirst {
		sign = -1
	}
	slices.SortFunc(d.queue, func(a, b task) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(d.damaged[a.Curve], d.damaged[b.Curve]), cmp.Compare(sign*a.weight, sign*b.weight), cmp.Compare(b.Curve, a.Curve))
	})
}

// work performs a task, and then others for as long as there is one that fits.
func (d *dispatcher) work(ctx context.Context, g grant) {
	var scratch sim.Scratch
	for more := true; more; {
		err := d.perform(ctx, g.task, g.cores, &scratch)
		d.mu.Lock()
		if err = d.finish(g, err); err != nil && d.failure == nil {
			d.failure = err
			d.cancel()
		}
		g, more = d.grant(ctx)
		d.spread(ctx)
		d.mu.Unlock()
	}
}

// spread starts a worker for each task that fits, and reports the progress.
func (d *dispatcher) spread(ctx context.Context) {
	if d.Options.Progress != nil && d.total > 0 && ctx.Err() == nil {
		d.Options.Progress(d.done, d.total)
	}
	for g, ok := d.grant(ctx); ok; g, ok = d.grant(ctx) {
		d.workers.Go(func() { d.work(ctx, g) })
	}
}

// grant takes the next task, if it fits.
func (d *dispatcher) grant(ctx context.Context) (grant, bool) {
	const largeRun = 1024 // sources; a smaller run gains nothing from a second core
	if d.cores == 0 || len(d.queue) == 0 || ctx.Err() != nil {
		return grant{}, false
	}
	g := grant{task: d.queue[len(d.queue)-1], cores: 1}
	curve := d.Experiment.Curves[g.Curve]
	if g.bytes = curve.Bytes; g.bytes > d.memory && d.running > 0 {
		return grant{}, false
	}
	if g.kind != answering && curve.Job.Traffic.Profile().Sources >= largeRun {
		together := min(int64(d.runsQueued(d.cores)), d.memory/g.bytes)
		g.cores = d.cores / int(max(1, together))
	}
	d.queue = d.queue[:len(d.queue)-1]
	d.cores, d.memory, d.running = d.cores-g.cores, d.memory-g.bytes, d.running+1
	return g, true
}

// runsQueued counts the simulations that wait, up to most.
func (d *dispatcher) runsQueued(most int) (n int) {
	for n < min(most, len(d.queue)) && d.queue[len(d.queue)-1-n].kind != answering {
		n++
	}
	return n
}

func (d *dispatcher) finish(g grant, err error) error {
	d.cores, d.memory, d.running = d.cores+g.cores, d.memory+g.bytes, d.running-1
	if err != nil || g.kind == answering {
		return err
	}
	if d.done++; g.kind != search || len(d.searching[g.Key]) == 0 {
		return nil
	}
	for _, u := range d.searching[g.Key] {
		tasks, err := d.tasks(u)
		if err != nil {
			return err
		}
		d.total -= config.AutoPoints
		d.add(slices.DeleteFunc(tasks, func(t task) bool { return t.kind != point }))
	}
	d.sort()
	return nil
}

// perform does a task and stores its record.
func (r *Runner) perform(ctx context.Context, t task, cores int, scratch *sim.Scratch) (err error) {
	curve := r.Experiment.Curves[t.Curve]
	defer func() { // a fault in one model, which may be the user's own, must not cost the other points
		if fault := recover(); fault != nil {
			r.Options.Log.Error().Str("curve", describe(curve)).Msgf("%v\n%s", fault, debug.Stack())
			err = r.storeFault(t, fault)
		}
	}()
	curve.Begin()
	job := curve.Job
	answers := r.analyses.answers(curve)
	job.Workers, job.Scratch, job.LoadBound = cores, scratch, answers.LoadBound
	start := time.Now()
	switch t.kind {
	case answering:
		return r.Store.PutAnswers(t.Key, answers)
	case search:
		saturation, err := sim.FindSaturation(ctx, job)
		r.simulated.Add(int64(time.Since(start)))
		if err = cmp.Or(err, curve.CheckFiles()); err != nil {
			return err
		}
		r.Options.Log.Debug().Str("curve", describe(curve)).Float64("load", saturation.Load).Msg("found saturation")
		return r.Store.PutSearch(t.Key, store.Search{Saturation: saturation, Loads: sim.AutoLoads(job, saturation)})
	}
	job.Load = t.Load
	result, err := r.runLogged(ctx, t.Curve, job)
	r.simulated.Add(int64(time.Since(start)))
	if err != nil {
		return err
	}
	if event := r.Options.Log.Debug(); event.Enabled() {
		event.Str("curve", describe(curve)).Float64("load", t.Load).Str("status", string(result.Status)).Int64("ticks", result.Work.Ticks).Msg("finished a point")
	}
	return r.Store.PutPoint(t.Key, study.Point{Load: t.Load, Result: result, Power: curve.Power(&result)})
}

// storeFault stores what a task that panicked stands for. A search then leaves one load, whose point says why.
func (r *Runner) storeFault(t task, fault any) error {
	switch t.kind {
	case answering:
		return r.Store.PutAnswers(t.Key, store.Answers{})
	case search:
		return r.Store.PutSearch(t.Key, store.Search{Loads: []float64{r.Experiment.Curves[t.Curve].Job.Traffic.Profile().MaxLoad}})
	}
	return r.Store.PutPoint(t.Key, study.Point{Load: t.Load, Result: sim.Result{Status: sim.Failed, Reason: fmt.Sprintf("a fault in the simulator: %v", fault)}})
}

func describe(curve *config.Curve) string {
	return fmt.Sprintf("%s; %s; seed %d", curve.About.Label, curve.About.Traffic, curve.About.Seed)
}
