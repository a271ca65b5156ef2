package runner

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
)

// fewUnits is as many as leave so few results in memory that frequent collections cost little.
const fewUnits = 32

// paceSimulation suits the garbage collector to the units, until the function that it returns is called.
// By itself, the collector lets the heap grow by as much as is in use.
func (r *Runner) paceSimulation(units []Unit) (restore func()) {
	// That is too much for large networks and for the backlog of a trace, which are cheap to scan.
	const large, largePercent, finitePercent = 4 << 20, 10, 5
	isLarge := func(u Unit) bool { return r.Experiment.Curves[u.Curve].Bytes >= large }
	isFinite := func(u Unit) bool { return r.Experiment.Curves[u.Curve].Job.Traffic.Profile().Finite }
	switch {
	case len(units) > fewUnits:
	case slices.ContainsFunc(units, isFinite):
		return r.collectSooner(finitePercent)
	case slices.ContainsFunc(units, isLarge):
		return r.collectSooner(largePercent)
	}
	// It is too little for many small points. Pages that are never touched take no memory but count as used.
	// They come in pieces, since all of one that overlaps memory used before is cleared, and so touched.
	const ballastEach, mostBallast, piece = 128 << 10, 160 << 20, 2 << 20
	if r.Options.OwnsProcess { // or it would collect at each doubling on the way
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
	}
	r.ballast = make([][]byte, min(int64(len(units))*ballastEach, mostBallast, r.Options.Memory/16)/piece)
	for i := range r.ballast {
		r.ballast[i] = make([]byte, piece)
	}
	return func() {
		if len(units) <= fewUnits && r.Options.OwnsProcess {
			r.ballast = nil
			runtime.GC() // so that the figures take the engines' memory, and not more
		}
	}
}

// paceWriting is paceSimulation for the tables and figures.
func (r *Runner) paceWriting() (restore func()) {
	const fewLoads, percent = 32, 25
	if curves := r.Experiment.Curves; len(curves) > fewUnits || len(curves[0].Loads) > fewLoads {
		return func() { r.ballast = nil }
	}
	r.ballast = nil
	return r.collectSooner(percent) // figures then make most of the garbage
}

// collectSooner keeps garbage to a share of the heap, until the function that it returns is
// called. That then frees what it can, so that the next part of the run does not come on top.
func (r *Runner) collectSooner(percent int) (restore func()) {
	if !r.Options.OwnsProcess || os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(percent)
	return func() {
		debug.FreeOSMemory()
		debug.SetGCPercent(before)
	}
}
