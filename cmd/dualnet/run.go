package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"dualnet/experiments/config"
	"dualnet/experiments/runner"
	"dualnet/experiments/slurm"
	"dualnet/experiments/table"
	"dualnet/sim"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
)

// runFlags is the command line of run.
type runFlags struct {
	runner.Options
	set, drop      []string
	on, shard      string
	dryRun         bool
	quiet, verbose bool
	slurm          slurm.Options
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run CONFIG",
		Short: "Run an experiment, and write its tables, figures and report",
		Long: `Run an experiment, and write its tables, figures and report.

CONFIG is a YAML file, - for standard input, or the name of a built-in example. It may
also be a BookSim file, followed by KEY=VALUE overrides as BookSim takes them.

Each point is stored as it ends, so the same command goes on where it stopped,
and an edited config runs only its new points.`,
		Example: `  dualnet run dual-vs-classic
  dualnet run study.yaml --out results/short --set traffic.packet_flits=4
  dualnet run study.yaml --on slurm --partition short --time 2:00:00`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeConfig,
		RunE:              f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.Dir, "out", "o", "", "write the results to `DIR` (default results/NAME)")
	flags.StringArrayVar(&f.set, "set", nil, "override a setting, as in load=0.3 or networks.NAME.vcs=4 (`KEY=VALUE`, repeatable)")
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "use `N` cores (default all, or 1 for each Slurm task)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check the config and list its points; write nothing")
	flags.StringVar(&f.shard, "shard", "", "run only share `i/n` of the points")
	flags.BoolVar(&f.AllDetails, "details", false, "write the tables of sources, links and latencies however long they are")
	flags.BoolVar(&f.NoFigures, "no-figures", false, "write no figures and no report")
	flags.StringSliceVar(&f.drop, "drop", nil, "run a BookSim file without a `KEY` that cannot be honoured (repeatable)")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "show no progress")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "log each point")
	flags.StringVar(&f.on, "on", "local", "run on this machine (local) or on a cluster (slurm)")
	flags.StringVar(&f.slurm.Partition, "partition", "", "Slurm: the partition")
	flags.StringVar(&f.slurm.Account, "account", "", "Slurm: the account to charge")
	flags.StringVar(&f.slurm.Time, "time", "", "Slurm: each task's time limit, as in 2:00:00")
	flags.StringVar(&f.slurm.Memory, "mem", "", "Slurm: each task's memory, as in 4G")
	flags.IntVar(&f.slurm.Tasks, "tasks", slurm.DefaultTasks, "Slurm: the most tasks in a job array")
	flags.StringArrayVar(&f.slurm.Extra, "sbatch", nil, "Slurm: pass on another `OPTION`, as in --sbatch=--qos=long (repeatable)")
	flags.BoolVar(&f.slurm.Detach, "detach", false, "Slurm: submit and return; the same command collects later")
	cobra.CheckErr(errors.Join( // only a wrong name above could fail
		cmd.RegisterFlagCompletionFunc("set", completeOverride),
		cmd.RegisterFlagCompletionFunc("on", cobra.FixedCompletions([]string{"local", "slurm"}, cobra.ShellCompDirectiveNoFileComp)),
		cmd.MarkFlagDirname("out")))
	return cmd
}

// check refuses flags that make no sense together, and returns the memory that one point may take.
func (f *runFlags) check(cmd *cobra.Command) (memory int64, err error) {
	flags := cmd.Flags()
	for name, n := range map[string]int{"jobs": f.Jobs, "tasks": f.slurm.Tasks} {
		if flags.Changed(name) && n < 1 {
			return 0, setting.Errorf("--"+name, "%d is too small; write 1 or more", n)
		}
	}
	switch f.on {
	case "slurm":
		f.slurm.Cores = f.Jobs
		return f.slurm.Check()
	case "local":
		for _, name := range []string{"partition", "account", "time", "mem", "tasks", "sbatch", "detach"} {
			if flags.Changed(name) {
				return 0, setting.Errorf("--"+name, "applies only to Slurm; add --on slurm, or remove it")
			}
		}
		return runner.MachineMemory(), nil
	}
	return 0, setting.Errorf("--on", "%q is not known; write local or slurm, or use --shard with another scheduler", f.on)
}

func (f *runFlags) level() zerolog.Level {
	switch {
	case f.verbose:
		return zerolog.DebugLevel
	case f.quiet:
		return zerolog.WarnLevel
	}
	return zerolog.InfoLevel
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	console := newConsole(cmd.ErrOrStderr(), f.level())
	f.Log, f.Progress, f.OwnsProcess = console.log, console.progress, true
	r, units, err := f.plan(cmd, args)
	if err != nil {
		return err
	}
	missing, err := r.Missing(units)
	if err != nil {
		return err
	}
	state := fmt.Sprintf("%s to run, %d stored", countUnits(missing, units), len(units)-len(missing))
	if points := r.StoredPoints(missing...); points > 0 {
		state += "; the unfinished curves have " + plural(points, "point") + " stored"
	}
	if len(missing) == len(units) && r.HoldsAnotherModel() {
		state += "; the folder's points are kept, but are from another version of the simulator"
	}
	f.Log.Info().Str("folder", f.Dir).Msg(state)
	if f.dryRun {
		return r.List(cmd.OutOrStdout(), units)
	}
	if f.on != "slurm" {
		err = r.BeginAndSimulate(cmd.Context(), missing)
	} else if err = r.Begin(); err == nil {
		err = slurm.Run(cmd.Context(), r, missing, f.slurm)
	}
	if console.endProgress(); err == nil {
		err = f.finish(cmd, r)
	}
	const goOn = "the finished points are stored, and the same command goes on from there"
	if _, isFileError := errors.AsType[*fs.PathError](err); isFileError {
		return fmt.Errorf("%w; %s", err, goOn)
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; " + goOn)
	}
	return err
}

// plan checks the command line and the config, and returns the units that this command is to see to.
func (f *runFlags) plan(cmd *cobra.Command, args []string) (*runner.Runner, []runner.Unit, error) {
	memory, err := f.check(cmd)
	if err != nil {
		return nil, nil, err
	}
	source, err := f.source(cmd, args)
	if err != nil {
		return nil, nil, err
	}
	source.Set = f.set
	experiment, err := config.Plan(source, config.Options{Topologies: catalog.Builtin(), Memory: memory})
	if err != nil {
		return nil, nil, err
	}
	if f.Dir == "" {
		f.Dir = runner.DefaultDir(experiment.Name)
	}
	r, err := runner.New(experiment, f.Options)
	if err != nil {
		return nil, nil, err
	}
	if cmd.Flags().Changed("shard") {
		units, err := r.Shard(f.shard)
		return r, units, err
	}
	return r, r.Units(), nil
}

// countUnits counts some of a study's units, in curves where those have load: auto.
func countUnits(units, all []runner.Unit) string {
	curves := 0
	for _, u := range units {
		if u.Load == runner.Auto {
			curves++
		}
	}
	switch points := len(units) - curves; {
	case len(units) == 0 && slices.ContainsFunc(all, func(u runner.Unit) bool { return u.Load == runner.Auto }):
		return plural(0, "curve")
	case curves == 0:
		return plural(points, "point")
	case points == 0:
		return plural(curves, "curve")
	default:
		return plural(curves, "curve") + " and " + plural(points, "point")
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// finish writes the results and the summary, if no other shard or task has work left.
func (f *runFlags) finish(cmd *cobra.Command, r *runner.Runner) error {
	if err := r.Store.Refresh(); err != nil {
		return err
	}
	units := r.Units()
	if missing, err := r.Missing(units); err != nil || len(missing) > 0 {
		f.Log.Info().Msgf("%s still to come; the command without --shard or --detach collects the results", countUnits(missing, units))
		return err
	}
	result, err := r.Finish(cmd.Context())
	if err != nil {
		return err
	}
	if err := table.Summarize(cmd.OutOrStdout(), result); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Results are in %s\n", filepath.Join(f.Dir, table.ResultsFile))
	for _, curve := range result.Curves {
		for _, point := range curve.Points {
			if point.Result.Status == sim.Failed {
				return errors.New("some points failed; the reason column says why")
			}
		}
	}
	return nil
}
