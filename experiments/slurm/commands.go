package slurm

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// command runs one of Slurm's programs, with no shell, and returns what it prints. Its remarks are in the error too.
func command(ctx context.Context, name string, args ...string) (output, remarks string, err error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { // a user's filters would hide our jobs
		return strings.HasPrefix(variable, "SQUEUE_") || strings.HasPrefix(variable, "SCANCEL_") || strings.HasPrefix(variable, "SBATCH_WAIT=")
	})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if remarks = strings.TrimSpace(stderr.String()); err != nil {
		return "", remarks, fmt.Errorf("%s: %w: %s", name, err, remarks)
	}
	return string(out), remarks, nil
}

// liveTask is a task of a batch that waits or runs.
type liveTask struct {
	batch, job string // its array's name and number
	index      int
	obstacle   string // why it waits, unless that is only for its turn
}

// liveTasks returns the tasks of the named jobs that wait or run. It asks by name, since Slurm
// refuses the number of a job that it has forgotten, and in time gives it to another.
func liveTasks(ctx context.Context, names []string) ([]liveTask, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, _, err := command(ctx, "squeue", "--noheader", "--all", "--array", "--states=all", "--name="+strings.Join(names, ","), "--format=%j %K %T %F %r")
	ended := []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT"}
	usual := []string{"None", "Priority", "Resources", "BeginTime", "JobArrayTaskLimit"}
	var live []liveTask
	for line := range strings.Lines(out) {
		if words := strings.Fields(line); len(words) > 3 && !slices.Contains(ended, words[2]) {
			if index, err := strconv.Atoi(words[1]); err == nil {
				task := liveTask{batch: words[0], job: words[3], index: index}
				if reason := strings.Join(words[4:], " "); words[2] == "PENDING" && !slices.Contains(usual, reason) {
					task.obstacle = reason
				}
				live = append(live, task)
			}
		}
	}
	return live, err
}

// largestArray returns the most tasks that the cluster takes in one array.
func largestArray(ctx context.Context) int {
	const slurmDefault = 1001
	out, _, _ := command(ctx, "scontrol", "show", "config")
	if match := regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*(\d+)`).FindStringSubmatch(out); match != nil {
		size, _ := strconv.Atoi(match[1])
		return max(1, size)
	}
	return slurmDefault
}
