// Package slurm runs an experiment's missing points as a Slurm job array. The results folder,
// the program and the files that the config names must be visible from the nodes.
package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"dualnet/experiments/runner"
	"dualnet/experiments/store"
	"dualnet/topology/setting"
)

// fruitlessArrays is how many arrays in a row may end without storing anything.
const fruitlessArrays = 3

// Run submits those of the units that are neither stored nor with Slurm already. Unless it
// detaches, it waits, and submits again what tasks have lost. If ctx ends, it cancels the tasks.
func Run(ctx context.Context, r *runner.Runner, units []runner.Unit, options Options) error {
	dir, err := setting.Absolute(filepath.Clean(r.Options.Dir)) // as the store joins it
	if err != nil {
		return err
	}
	if strings.Contains(dir, `\`) {
		return setting.Errorf("--on slurm", "the results folder %q cannot have a backslash in its path, which Slurm misreads; choose another", dir)
	}
	for _, folder := range []string{dir, r.Experiment.Source.Dir} {
		if !utf8.ValidString(folder) {
			return setting.Errorf("--on slurm", "the path %q is not UTF-8, and cannot be handed to the tasks; rename that folder", folder)
		}
	}
	root := filepath.Join(dir, store.Folder, "slurm")
	w := &watch{Options: options, runner: r, dir: dir, root: root, missing: units, batches: map[string]*batch{}, told: map[news]bool{}}
	err = w.follow(ctx)
	if ctx.Err() != nil {
		w.cancel()
		return ctx.Err()
	}
	return err
}

// watch follows an experiment's batches.
type watch struct {
	Options
	runner  *runner.Runner
	dir     string            // the results folder
	root    string            // holds the batches' folders
	batches map[string]*batch // those that may have live tasks, by name
	missing []runner.Unit
	told    map[news]bool
	lost    *loss // in the batch that ended last, or nil
}

// news is that a batch exists or, if there is an obstacle, why it waits.
type news struct{ batch, obstacle string }

// work is a unit, whatever its place in a config.
type work struct {
	key  string
	load float64
}

// adopt finds the batches that other commands have left with Slurm.
func (w *watch) adopt() {
	folders, _ := os.ReadDir(w.root) // there is none before the first
	for _, folder := range folders {
		path := filepath.Join(w.root, folder.Name())
		if _, err := os.Stat(filepath.Join(path, endedFile)); err == nil || w.batches[folder.Name()] != nil {
			continue
		}
		if b, err := readBatch(path); err == nil && sameFolder(b.Dir, w.dir) { // or else this folder is a copy
			w.batches[folder.Name()] = b
		}
	}
}

func sameFolder(a, b string) bool {
	first, err := os.Stat(a)
	second, _ := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

func (w *watch) follow(ctx context.Context) error {
	const firstPause, longestPause = 250 * time.Millisecond, 30 * time.Second
	var refusal error // of the last submission
	total, submitted, fruitless := 0, time.Now(), 0
	for round, storedBefore := 0, 0; ; round++ {
		pause := firstPause
		unclaimed, err := w.poll(ctx, round > 0)
		if err != nil {
			return err
		}
		if total = max(total, len(w.missing)); w.runner.Options.Progress != nil && total > 0 && !w.Detach {
			w.runner.Options.Progress(total-len(w.missing), total)
		}
		if len(w.missing) == 0 {
			return nil
		}
		// Lost work waits for the array to end, and then goes back as one array.
		if len(unclaimed) == len(w.missing) || round == 0 && len(unclaimed) > 0 {
			if stored := w.runner.Store.Len(); stored > storedBefore {
				fruitless, storedBefore = 0, stored
			}
			switch fruitless++; {
			case fruitless > 1 && w.lost != nil && w.lost.limit != "":
				return fmt.Errorf("a job array ended without a result%s", w.lost)
			case fruitless > fruitlessArrays:
				return cmp.Or(refusal, fmt.Errorf("%d job arrays in a row ended without a result, and their logs are under %s%s", fruitlessArrays, w.root, w.lost))
			case w.lost != nil:
				w.runner.Options.Log.Warn().Msgf("a task ended before its work was done%s", w.lost)
			}
			if refusal, w.lost = w.submit(ctx, unclaimed), nil; refusal != nil {
				if round == 0 || ctx.Err() != nil { // later, the user may be away
					return refusal
				}
				w.runner.Options.Log.Warn().Err(refusal).Msg("will try again") // the next poll shows whether Slurm has taken the array all the same
				pause = longestPause
			}
			submitted = time.Now()
		}
		if w.Detach {
			return nil
		}
		select { // ask less often as the job grows old, to spare the controller
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(longestPause, pause+time.Since(submitted)/10)):
		}
	}
}

// poll updates what is missing, and returns what of that no live task will do. If it is patient,
// it takes a controller that does not answer to have lost nothing.
func (w *watch) poll(ctx context.Context, patient bool) (unclaimed []runner.Unit, err error) {
	// The queue is read before the store, so that a task that ends in between does not seem lost.
	w.adopt()
	live, queueErr := liveTasks(ctx, w.names())
	if err := w.runner.Store.Refresh(); err != nil {
		return nil, err
	}
	if w.missing, err = w.runner.Missing(w.missing); err != nil || len(w.missing) == 0 {
		return nil, err
	}
	if queueErr != nil {
		if !patient || ctx.Err() != nil {
			return nil, queueErr
		}
		w.runner.Options.Log.Warn().Err(queueErr).Msg("will ask Slurm again")
		return nil, nil
	}
	claimed, alive, wanted := map[work]bool{}, map[string]string{}, w.wanted()
	for _, task := range live {
		if b := w.batches[task.batch]; b != nil && task.index < len(b.Tasks) {
			if alive[task.batch] = task.job; slices.ContainsFunc(b.Tasks[task.index], wanted) {
				w.tell(task)
			}
			for _, u := range b.Tasks[task.index] {
				claimed[work{u.Key, u.Load}] = true
			}
		}
	}
	for _, name := range w.names() {
		if job, ok := alive[name]; !ok {
			w.retire(name, wanted)
		} else if found := (news{batch: name}); !w.told[found] && !slices.ContainsFunc(slices.Concat(w.batches[name].Tasks...), w.runner.Owns) {
			w.told[found] = true
			w.runner.Options.Log.Warn().Str("job", job).Msgf("an earlier job array is for another config or program; unless that is still wanted, run: scancel %s", job)
		}
	}
	return slices.DeleteFunc(slices.Clone(w.missing), func(u runner.Unit) bool { return claimed[work{u.Key, u.Load}] }), nil
}

// retire forgets a batch that has no live task. A young one that has left no log may be another command's, whose sbatch has yet to answer.
func (w *watch) retire(name string, wanted func(runner.Unit) bool) {
	const longestSubmission = 5 * time.Minute
	folder := filepath.Join(w.root, name)
	w.lost = cmp.Or(lossIn(folder, w.batches[name], wanted), w.lost)
	delete(w.batches, name)
	files, _ := os.ReadDir(folder)
	logged := slices.ContainsFunc(files, func(file os.DirEntry) bool { return filepath.Ext(file.Name()) == ".log" })
	if info, err := os.Stat(folder); logged || err == nil && time.Since(info.ModTime()) > longestSubmission {
		_ = os.WriteFile(filepath.Join(folder, endedFile), nil, 0o666) // it only saves a question
	}
}

// wanted returns a test for the units that are missing.
func (w *watch) wanted() func(runner.Unit) bool {
	missing := map[work]bool{}
	for _, u := range w.missing {
		missing[work{u.Key, u.Load}] = true
	}
	return func(u runner.Unit) bool { return missing[work{u.Key, u.Load}] }
}

// tell logs what the user has not yet heard of a task's array.
func (w *watch) tell(task liveTask) {
	log, found, held := w.runner.Options.Log, news{batch: task.batch}, news{task.batch, task.obstacle}
	if !w.told[found] {
		log.Info().Str("job", task.job).Msgf("following an earlier job array, which keeps its own options; to change them, first run: scancel %s", task.job)
	}
	if w.told[found] = true; !w.told[held] {
		log.Warn().Str("job", task.job).Str("reason", task.obstacle).Msg("Slurm is holding tasks back; 'man squeue' explains the reason")
	}
	w.told[held] = true
}

func (w *watch) names() (names []string) {
	for name := range w.batches {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// submit hands units to Slurm as a new batch.
func (w *watch) submit(ctx context.Context, units []runner.Unit) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	tasks := min(len(units), cmp.Or(w.Tasks, DefaultTasks), largestArray(ctx))
	b := &batch{Source: w.runner.Experiment.Source, Dir: w.dir, Cores: max(1, w.Cores), Tasks: w.runner.Deal(units, tasks)}
	name, err := b.write(w.root)
	if err != nil {
		return err
	}
	w.batches[name], w.told[news{batch: name}] = b, true // before sbatch answers, so that Ctrl-C finds the job
	folder := filepath.Join(w.root, name)
	args := append(w.args(), "--parsable", "--job-name="+name, fmt.Sprintf("--array=0-%d", tasks-1),
		"--ntasks=1", fmt.Sprintf("--cpus-per-task=%d", b.Cores), "--chdir="+folder, "--output="+logPattern(folder),
		filepath.Join(folder, scriptFile), program, folder)
	out, remarks, err := command(ctx, "sbatch", args...)
	switch {
	case err != nil && strings.Contains(remarks, "SubmitJob"): // as in QOSMaxSubmitJobPerUserLimit
		return fmt.Errorf("%w; each of the %d tasks counts as a job, so ask for fewer with --tasks", err, tasks)
	case err != nil:
		return err
	case remarks != "":
		w.runner.Options.Log.Warn().Msg(remarks)
	}
	job, _, _ := strings.Cut(strings.TrimSpace(out), ";") // a cluster's name may follow
	w.runner.Options.Log.Info().Str("job", job).Int("tasks", tasks).Int("units", len(units)).Msg("submitted a job array")
	return nil
}

// cancel ends the batches that still have work of this experiment.
func (w *watch) cancel() {
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	wanted := w.wanted()
	for _, name := range w.names() {
		if slices.ContainsFunc(slices.Concat(w.batches[name].Tasks...), wanted) {
			w.runner.Options.Log.Info().Msgf("running: scancel --name=%s", name)
			if _, _, err := command(ctx, "scancel", "--name="+name); err != nil {
				w.runner.Options.Log.Error().Err(err).Msgf("tasks may still be running; end them with: scancel --name=%s", name)
			} else {
				w.runner.Options.Log.Info().Str("name", name).Msg("cancelled the job array")
			}
		}
	}
}
