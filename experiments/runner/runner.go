// Package runner runs the points of a planned experiment, stores each as it ends, and writes the results folder.
package runner

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/rs/zerolog"

	"dualnet/experiments/config"
	"dualnet/experiments/store"
	"dualnet/topology/fault"
	"dualnet/topology/setting"
)

// Options says where and how to run. None of them changes a result.
type Options struct {
	// Dir is the results folder. If it is empty, nothing is read or written.
	Dir string
	// Jobs is the most cores to use. Zero is all.
	Jobs int
	// Memory is the bytes that runs may take together. Zero is what this machine has.
	Memory int64
	// LightestFirst is for a run that may be cut off, in which a point that is too long must not hold up the others.
	LightestFirst bool
	// AllDetails writes the files of detail however long they are.
	AllDetails bool
	// NoFigures leaves out the figures and the report.
	NoFigures bool
	// OwnsProcess lets the run change the pace of the garbage collector, to save memory.
	OwnsProcess bool
	// Progress, if not nil, is told how many points and searches have ended, of how many.
	// The total is an estimate until the last search has ended. Calls are never concurrent.
	Progress func(done, total int)
	Log      zerolog.Logger
}

// Runner runs one experiment in one folder.
type Runner struct {
	Experiment *config.Experiment
	Options    Options
	Store      *store.Store
	manifest   *store.Manifest
	analyses   analyses
	ballast    [][]byte // see paceSimulation
	simulated  atomic.Int64
}

// New reads what the folder already holds. It writes nothing.
func New(experiment *config.Experiment, options Options) (*Runner, error) {
	if experiment == nil || len(experiment.Curves) == 0 {
		return nil, setting.Errorf("", "the experiment has no curves; load it from a config")
	}
	options.Jobs = cmp.Or(max(0, options.Jobs), runtime.GOMAXPROCS(0))
	options.Memory = cmp.Or(options.Memory, MachineMemory(), math.MaxInt64)
	records, err := store.Open(options.Dir)
	if err != nil {
		return nil, err
	}
	model, err := ModelVersion()
	if err != nil {
		return nil, err
	}
	manifest := &store.Manifest{Model: model, Name: experiment.Name, Config: experiment.Resolved, Columns: experiment.Columns}
	manifest.Curves = make([]store.Planned, 0, len(experiment.Curves))
	for i, curve := range experiment.Curves {
		if curve.Edited() {
			return nil, setting.Errorf("", "the job of %q has been changed, so that its points would pass for those of the config; load that again with overrides, or give the job to sim.Run", curve.About.Label)
		}
		key := sha256.Sum256([]byte(model + " " + curve.Identity))
		planned := store.Planned{Key: hex.EncodeToString(key[:16]), About: curve.About, Loads: curve.Loads, Devices: curve.Devices()}
		planned.About.RouterNames = fault.Names(curve.Design.Wiring)
		if curve.Loads == nil && curve.Lead < i {
			planned.Lead = manifest.Curves[curve.Lead].Key
		}
		manifest.Curves = append(manifest.Curves, planned)
	}
	r := &Runner{Experiment: experiment, Options: options, Store: records, manifest: manifest}
	if err := r.checkInputs(); err != nil {
		return nil, err
	}
	r.warn()
	return r, nil
}

// HoldsAnotherModel reports whether the study that was last begun in the folder was run by other code.
func (r *Runner) HoldsAnotherModel() bool {
	last, err := r.Store.Manifest()
	return err == nil && last.Model != r.manifest.Model
}

// Begin makes the experiment the folder's current one, so that a report can show it unfinished.
func (r *Runner) Begin() error { return r.Store.PutManifest(r.manifest) }

// Unit is a unit of work for a scheduler: a point, or a whole curve whose loads a search chooses.
type Unit struct {
	Curve int     // in Experiment.Curves
	Load  float64 // or Auto
	Key   string  // of the curve's records
}

// Auto is the load of a unit that is a whole curve.
const Auto = -1

// Units returns all the work in the config's order. Curves that differ only in name are run once.
func (r *Runner) Units() []Unit {
	var units []Unit
	logged := map[string]bool{}
	for i, curve := range r.manifest.Curves {
		logs, seen := logged[curve.Key]
		if seen && (logs || !r.Experiment.Curves[i].PacketLog) {
			continue
		}
		logged[curve.Key] = r.Experiment.Curves[i].PacketLog
		if curve.Loads == nil {
			units = append(units, Unit{i, Auto, curve.Key})
		}
		for _, load := range curve.Loads {
			units = append(units, Unit{i, load, curve.Key})
		}
	}
	return units
}

// Missing returns those of the units that are not wholly stored.
func (r *Runner) Missing(units []Unit) ([]Unit, error) {
	var missing []Unit
	for _, u := range units {
		tasks, err := r.tasks(u)
		if err != nil {
			return nil, err
		}
		if len(tasks) > 0 {
			missing = append(missing, u)
		}
	}
	return missing, nil
}

// Deal splits units into n shares of about equal work. The shares depend on nothing but the units.
func (r *Runner) Deal(units []Unit, n int) [][]Unit {
	units = slices.Clone(units)
	slices.SortStableFunc(units, func(a, b Unit) int { return cmp.Compare(r.weight(b), r.weight(a)) })
	shares := make([][]Unit, n)
	for i, u := range units {
		share := i % n
		if i/n%2 == 1 { // back and forth, so that the first share does not always get the heaviest
			share = n - 1 - share
		}
		shares[share] = append(shares[share], u)
	}
	return shares
}

// weight estimates a unit's work, in no particular measure.
func (r *Runner) weight(u Unit) float64 {
	const usualTicks = 20_000
	job := &r.Experiment.Curves[u.Curve].Job
	load := cmp.Or(u.Load, 1)
	if u.Load == Auto {
		load = config.AutoPoints
	}
	ticks := cmp.Or(job.Length.MeasureTicks, usualTicks)
	return float64(job.Traffic.Profile().Sources) * load * float64(ticks)
}

// hasPoint reports whether a point is stored, with its packet log if it has one.
func (r *Runner) hasPoint(u Unit) bool {
	if !r.Store.HasPoint(u.Key, u.Load) {
		return false
	}
	name := r.packetLog(u.Curve, u.Load)
	if name == "" {
		return true
	}
	_, err := os.Stat(filepath.Join(r.Options.Dir, name))
	return err == nil
}
