package figure

import (
	"fmt"
	"slices"

	"dualnet/sim"
)

// thinned returns a crowded figure's charts without the marks that would bury its lines, and notes on those that are left.
func thinned(charts []Chart, notes []string, curves int) ([]Chart, []string) {
	var had, kept []string
	lead := fmt.Sprintf("%d curves, coloured by group; report.html tells them apart.", curves)
	charts, lines := slices.Clone(charts), false
	for i := range charts {
		chart := &charts[i]
		if had = append(had, chart.notes()...); slices.ContainsFunc(chart.Traces, Trace.isLine) {
			chart.Traces, lines = slices.Clone(chart.Traces), true
			for j, trace := range chart.Traces {
				chart.Traces[j] = trace.bare()
			}
		}
		kept = append(kept, chart.notes()...)
	}
	if lines {
		lead += " Lines have no error bars or marks on the edges."
	}
	gone := func(note string) bool { return slices.Contains(had, note) && !slices.Contains(kept, note) }
	return charts, slices.DeleteFunc(slices.Concat([]string{lead}, notes), gone)
}

func (t Trace) isLine() bool { return len(t.Points) > 1 }

// bare keeps what a trace cannot do without: a lone point's error bar, the top mark of one
// without points, and the rings of unconverged points, which would otherwise pass for settled.
func (t Trace) bare() Trace {
	bare := Trace{Entry: t.Entry, Points: slices.Clone(t.Points)}
	if len(t.Points) == 0 {
		bare.Top = t.Top
	}
	if t.isLine() {
		for i, point := range t.Points {
			if bare.Points[i] = (Point{X: point.X, Y: point.Y}); point.Ring == string(sim.Unconverged) {
				bare.Points[i].Ring = point.Ring
			}
		}
	}
	return bare
}
