//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// These tests need the one-node cluster of .ci/slurm, which runs two tasks at a time and takes six in an array.

func newSlurmTrial(t *testing.T, config, folder string) *trial {
	if os.Getenv("DUALNET_TEST_SLURM") == "" {
		t.Skip("needs Slurm: run it through .ci/slurm")
	}
	r := newTrial(t, config, folder)
	t.Cleanup(func() { waitForEmptyQueue(t) })
	return r
}

func slurmSays(t *testing.T, name string, args ...string) []string {
	t.Helper()
	output, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", name, err, output)
	}
	return strings.Fields(string(output))
}

func tasksIn(t *testing.T, states string) []string {
	return slurmSays(t, "squeue", "--noheader", "--array", "--states="+states, "--format=%i")
}

func waitForEmptyQueue(t *testing.T) {
	for start := time.Now(); len(tasksIn(t, "pending,running,completing")) > 0; time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("tasks are left in the queue")
		}
	}
}

// slowPoints take long enough for a test to find their tasks running.
const slowPoints = "seed: [1, 2, 3, 4]\nnetworks: omega ports=64\nload: 0.3\nrun: {warmup_ticks: 0, measure_ticks: 400000}"

func TestSlurmResubmitsCancelledTasks(t *testing.T) {
	r := newSlurmTrial(t, slowPoints, "results")
	p := r.start(t, "--on", "slurm")
	var running, pending []string
	if !p.until(20*time.Millisecond, func() bool {
		running, pending = tasksIn(t, "running"), tasksIn(t, "pending")
		return len(running) > 0 && len(pending) > 0
	}) {
		t.Fatalf("no task was seen running while another waited:\n%s", &p.output)
	}
	slurmSays(t, "scancel", running[0], pending[len(pending)-1])
	if output := p.expect(t, exitRan, "Results are in"); !strings.Contains(output, "tasks=4") || !strings.Contains(output, "tasks=2") {
		t.Errorf("want an array of four tasks, and then one of the two that were lost:\n%s", output)
	}
	r.requireSameResults(t)
}

func TestSlurmDetachesAndCollects(t *testing.T) {
	const config = `
name: "$(touch x) '"
seed: {from: 1, to: 4}
networks: [{name: "a\n#SBATCH --hold", topology: crossbar, ports: 4, queues: output}]
traffic: [{pattern: hotspot, hot_fraction: 1}, {arrivals: batch}]
run: {precision: 0.2}`
	r := newSlurmTrial(t, config, `it's "50%j" $HOME`)
	r.start(t, "--on", "slurm", "--detach", "--partition", "other", "--account", "physics", "--time", "7", "--mem", "300M", "--sbatch=--hold").expect(t, exitRan, "tasks=6")
	asked := slurmSays(t, "squeue", "--noheader", "--format=%F %P %a %l %m")
	if got := strings.Join(asked[1:], " "); got != "other physics 7:00 300M" {
		t.Errorf("Slurm was asked for %q", got)
	}
	if output := r.start(t, "--on", "slurm", "--detach").expect(t, exitRan, "still to come"); strings.Contains(output, "submitted") || r.results() != "" {
		t.Errorf("waiting tasks were submitted again, or taken for done:\n%s", output)
	} else if strings.Count(output, "scancel "+asked[0]) != 1 || strings.Count(output, "JobHeldUser") != 1 {
		t.Errorf("the array and its hold are not named once each:\n%s", output)
	}
	slurmSays(t, "scontrol", "release", asked[0])
	if output := r.start(t, "--on", "slurm").expect(t, exitRan, "Results are in"); strings.Contains(output, "submitted") {
		t.Errorf("the first array was not followed to its end:\n%s", output)
	}
	r.requireSameResults(t)
	waitForEmptyQueue(t)
	folders, _ := os.ReadDir(filepath.Join(r.dir, "dualnet-store", "slurm"))
	if log, _ := os.ReadFile(filepath.Join(r.dir, "dualnet-store", "slurm", folders[0].Name(), "5.log")); !strings.Contains(string(log), "finished a point") {
		t.Errorf("the last task's log is %q", log)
	}
}

func TestSlurmTriesAFailedSubmissionAgain(t *testing.T) {
	r := newSlurmTrial(t, "networks: omega ports=4\nload: [0.1, 0.2]", "results")
	r.start(t, "--on", "slurm", "--sbatch=--hold", "--detach").expect(t, exitRan, "submitted")
	earlier, wrappers := slurmSays(t, "squeue", "--noheader", "--format=%F")[0], t.TempDir()
	for name, script := range map[string]string{
		"sbatch": `rm "$0"; echo "Socket timed out" >&2; exit 1`,
		"squeue": `rm "$0"; squeue "$@"; scancel ` + earlier, // so the command sees the array once, and then has lost it
	} {
		if err := os.WriteFile(filepath.Join(wrappers, name), []byte("#!/bin/sh\n"+script), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", wrappers+":"+os.Getenv("PATH"))
	r.start(t, "--on", "slurm").expect(t, exitRan, "Socket timed out")
	r.requireSameResults(t)
}

func TestSlurmInterruptCancels(t *testing.T) {
	r := newSlurmTrial(t, "networks: omega ports=4\nload: [0.1, 0.2]", "results")
	r.start(t, "--on", "slurm", "--sbatch=--hold", "--detach", "--set", "load=0.3").expect(t, exitRan, "submitted")
	other := slurmSays(t, "squeue", "--noheader", "--format=%F")[0]
	p := r.start(t, "--on", "slurm", "--sbatch=--hold") // held tasks leave the queue only if they are cancelled
	if !p.until(20*time.Millisecond, func() bool { return len(tasksIn(t, "pending")) == 3 }) || p.Process.Signal(os.Interrupt) != nil {
		t.Fatalf("nothing was submitted:\n%s", &p.output)
	}
	p.expect(t, exitFailed, "cancelled the job array")
	if left := tasksIn(t, "pending"); len(left) != 1 {
		t.Errorf("want only the other command's task, got %v", left)
	}
	slurmSays(t, "scancel", other)
}

func TestSlurmRefusalsAndFruitlessTasksEnd(t *testing.T) {
	r := newSlurmTrial(t, "networks: omega ports=4\nload: 0.1", "results")
	r.start(t, "--on", "slurm", "--partition", "nowhere").expect(t, exitFailed, "invalid partition")
	r.start(t, "--on", "slurm", "--mem", "lots").expect(t, exitBadInput, "as in 4G")
	r.start(t, "--on", "slurm", "--mem", "1K").expect(t, exitBadInput, "too large for memory")

	trace := filepath.Join(filepath.Dir(r.config), "trace.csv")
	if err := os.WriteFile(trace, []byte("tick,src,dst,flits\n0,0,1,1\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	p := r.start(t, "--on", "slurm", "--sbatch=--begin=now+1", "--set", "load=null", "--set", "traffic.trace=trace.csv")
	if !p.until(20*time.Millisecond, func() bool { return len(tasksIn(t, "pending")) > 0 }) || os.WriteFile(trace, []byte("tick,src,dst,flits\n0,0,2,1\n"), 0o666) != nil {
		t.Fatalf("nothing was submitted:\n%s", &p.output)
	}
	p.expect(t, exitFailed, "has changed since the job was submitted")
}
