package runner

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"dualnet/experiments/study"
	"dualnet/experiments/table"
)

// List prints each unit, for each curve that it serves, and whether it is stored.
func (r *Runner) List(w io.Writer, units []Unit) error {
	buffered := bufio.NewWriter(w)
	out := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "network\ttraffic\tseed\tload\tstate")
	served := map[string][]*study.Curve{}
	for i := range r.manifest.Curves {
		planned := &r.manifest.Curves[i]
		served[planned.Key] = append(served[planned.Key], &planned.About)
	}
	for _, u := range units {
		tasks, err := r.tasks(u)
		if err != nil {
			return err
		}
		load, state := strconv.FormatFloat(u.Load, 'f', -1, 64), "to run"
		switch u.Load {
		case Auto:
			load = "auto"
		case 0:
			load = "-"
		}
		if len(tasks) == 0 {
			state = "stored"
		} else if points := r.StoredPoints(u); points > 0 {
			state = fmt.Sprintf("to finish (points stored: %d)", points)
		}
		for _, about := range served[u.Key] {
			fmt.Fprintf(out, "%s\t%s\t%d\t%s\t%s\n", table.Printable(about.Label), table.Printable(about.Traffic), about.Seed, load, state)
			if len(tasks) > 0 {
				state = "same as above"
			}
		}
	}
	return errors.Join(out.Flush(), buffered.Flush())
}

// StoredPoints counts the points of the whole curves among some units that need not run again.
func (r *Runner) StoredPoints(units ...Unit) (points int) {
	for _, u := range units {
		if u.Load != Auto {
			continue
		}
		loads, _ := r.Store.Loads(&r.manifest.Curves[u.Curve]) // Missing reports a search that cannot be read
		for _, u.Load = range loads {
			if r.hasPoint(u) {
				points++
			}
		}
	}
	return points
}
