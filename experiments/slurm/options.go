package slurm

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"dualnet/topology/setting"
)

// Options is what to ask of Slurm. An empty field leaves the cluster's default.
type Options struct {
	Partition, Account string
	Time, Memory       string   // of each task, as sbatch takes them
	Extra              []string // further options for sbatch
	Cores              int      // of each task; zero is 1
	Tasks              int      // the most in one array; zero is DefaultTasks
	Detach             bool     // submit, and do not wait
}

// DefaultTasks is within most clusters' limit on one user's jobs.
const DefaultTasks = 64

// Check refuses what can be seen to be wrong without asking the cluster. It returns the bytes
// that a task may use, or 0 if the options do not say.
func (o Options) Check() (memory int64, err error) {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return 0, setting.Errorf("--on slurm", "sbatch is not on the PATH; run this on a login node of the cluster, or use --shard with another scheduler")
	}
	for _, option := range o.Extra {
		if name, _, _ := strings.Cut(option, "="); isReserved(name) {
			return 0, setting.Errorf("--sbatch", "%s would get in the way of the job array, which dualnet lays out and follows; remove it, and see --tasks and --jobs", name)
		}
	}
	if o.Memory == "" {
		return 0, nil
	}
	digits, shift := strings.TrimSuffix(strings.ToUpper(o.Memory), "B"), 20
	if i := strings.LastIndexAny(digits, "KMGT"); i >= 0 && i == len(digits)-1 {
		digits, shift = digits[:i], 10+10*strings.IndexByte("KMGT", digits[i])
	}
	n, err := strconv.ParseUint(digits, 10, 62-shift)
	if err != nil {
		return 0, setting.Errorf("--mem", "%q is not a size; write a whole number and K, M, G or T, as in 4G", o.Memory)
	}
	return int64(n) << shift, nil
}

func isReserved(option string) bool {
	if len(option) > 2 && option[1] != '-' { // a letter, and its value
		option = option[:2]
	}
	return slices.Contains(strings.Fields("--array -a --job-name -J --ntasks -n --cpus-per-task -c --chdir -D --output -o --error -e --wait -W --wrap --test-only"), option)
}

// args returns the options as sbatch takes them.
func (o Options) args() (args []string) {
	for _, option := range [][2]string{{"partition", o.Partition}, {"account", o.Account}, {"time", o.Time}, {"mem", o.Memory}} {
		if option[1] != "" {
			args = append(args, "--"+option[0]+"="+option[1])
		}
	}
	return append(args, o.Extra...)
}
