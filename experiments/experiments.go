// Package experiments runs studies from Go as 'dualnet run' does from the command line:
// [Load] or [Parse] a config, [Run] it, and read the curves of the study.
package experiments

import (
	"context"
	"slices"

	"dualnet/experiments/config"
	"dualnet/experiments/runner"
	"dualnet/experiments/store"
	"dualnet/experiments/study"
	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
	"dualnet/traffic/pattern"
)

type (
	// Experiment is a checked config.
	Experiment = config.Experiment
	// Options says where and how to run. The zero value uses all cores and writes no file.
	Options = runner.Options
	// Study is an experiment's results.
	Study = study.Study
)

// Loader reads configs that may name more topologies and traffic patterns than the built-in ones.
type Loader struct {
	Topologies []topology.Kind
	Patterns   []pattern.Kind
}

// Load reads and checks a config file, with KEY=VALUE overrides as --set takes them.
// A mistake in the config is a *setting.Error.
func Load(path string, set ...string) (*Experiment, error) { return Loader{}.Load(path, set...) }

// Parse is like [Load] for a config's text. Its paths are relative to the working folder.
func Parse(text string, set ...string) (*Experiment, error) { return Loader{}.Parse(text, set...) }

// Load is like the function [Load].
func (l Loader) Load(path string, set ...string) (*Experiment, error) {
	source, err := config.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return l.plan(source, set)
}

// Parse is like the function [Parse].
func (l Loader) Parse(text string, set ...string) (*Experiment, error) {
	dir, err := setting.Absolute(".")
	if err != nil {
		return nil, err
	}
	return l.plan(config.Source{File: "config", Dir: dir, Text: text}, set)
}

func (l Loader) plan(source config.Source, set []string) (*Experiment, error) {
	source.Set = set
	topologies := slices.Concat(l.Topologies, catalog.Builtin())
	for i := range l.Topologies {
		topologies[i].Untried = true
	}
	return config.Plan(source, config.Options{Topologies: topologies, Patterns: l.Patterns, Memory: runner.MachineMemory()})
}

// Run simulates an experiment and returns its results. If options.Dir names a folder, it runs
// only the points that are not stored there, and writes the tables, the figures and the report.
func Run(ctx context.Context, experiment *Experiment, options Options) (*Study, error) {
	r, err := runner.New(experiment, options)
	if err != nil {
		return nil, err
	}
	if err := r.BeginAndSimulate(ctx, r.Units()); err != nil {
		return nil, err
	}
	return r.Finish(ctx)
}

// LoadStudy returns the study that was last begun in a results folder, with the points that have
// ended so far. It needs neither the config nor the files that the config names.
func LoadStudy(dir string) (*Study, error) {
	records, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	manifest, err := records.Manifest()
	if err != nil {
		return nil, err
	}
	return records.Study(manifest)
}
