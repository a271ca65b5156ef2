package slurm

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dualnet/experiments/runner"
)

// logPattern names each task's log. Slurm reads % in the folder as a pattern too.
func logPattern(folder string) string {
	return filepath.Join(strings.ReplaceAll(folder, "%", "%%"), "%a.log")
}

// loss is what the log of a task says, that ended without its work.
type loss struct {
	log, lastWords string
	limit          string // the flag of the limit that it ran into, or empty
}

// lossIn looks at those of an ended batch's tasks that had wanted work and left a log. It returns
// the first that ran into a limit, or else the first, or nil.
func lossIn(folder string, b *batch, wanted func(runner.Unit) bool) (first *loss) {
	const quoted = 2 // lines: Slurm's reason may come before the task's last
	for i, units := range b.Tasks {
		if !slices.ContainsFunc(units, wanted) {
			continue
		}
		l := loss{log: filepath.Join(folder, fmt.Sprint(i, ".log"))}
		text, _ := os.ReadFile(l.log) // a task that never began has none
		if len(text) == 0 {
			continue
		}
		lines := strings.Split(strings.TrimSpace(string(text)), "\n")
		l.lastWords = strings.Join(lines[max(0, len(lines)-quoted):], "\n")
		for _, line := range lines {
			switch says := func(words string) bool { return strings.Contains(line, words) }; {
			case !says("slurmstepd") && !says("] error: "):
			case says("DUE TO TIME LIMIT"):
				l.limit = "--time"
			case says("memory limit") || says("oom-kill") || says("oom_kill"):
				l.limit = "--mem"
			}
		}
		if l.limit != "" {
			return &l
		}
		first = cmp.Or(first, &l)
	}
	return first
}

// String is a suffix for a message. The loss may be nil.
func (l *loss) String() string {
	if l == nil {
		return ""
	}
	advice := ""
	if l.limit != "" {
		advice = "; raise " + l.limit
	}
	return fmt.Sprintf("%s; %s ends:\n%s", advice, l.log, l.lastWords)
}
