package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// The most that a summary shows.
const (
	mostCurves   = 60
	mostPoints   = 30
	mostTroubles = 5
)

// Summarize prints each curve's cost beside its results, the points too if they are few, and what went wrong.
func Summarize(w io.Writer, s *study.Study) error {
	groups, samples := s.Groups(), 0
	for _, group := range groups {
		for _, series := range group.Series {
			samples += len(series.Samples)
		}
	}
	var out strings.Builder
	room, hidden := mostCurves, 0
	for _, group := range groups {
		shown := group.Series[:min(room, len(group.Series))]
		room, hidden = room-len(shown), hidden+len(group.Series)-len(shown)
		if len(shown) == 0 {
			continue
		}
		fmt.Fprintf(&out, "%s: %s\n\n", Printable(s.Name), Printable(group.Traffic))
		writeAligned(&out, seriesColumns(), shown)
		if samples <= mostPoints || !slices.ContainsFunc(shown, func(s study.Series) bool { return len(s.Samples) > 1 }) {
			writeAligned(&out, sampleColumns(), samplesOf(shown))
		}
		for _, note := range study.UnequalData(group.Series) {
			fmt.Fprintf(&out, "%s\n\n", note)
		}
	}
	if hidden > 0 {
		fmt.Fprintf(&out, "… and %d more curves.\n\n", hidden)
	}
	writeTroubles(&out, Tables{Study: s}.rows())
	_, err := io.WriteString(w, out.String())
	return err
}

func samplesOf(series []study.Series) (rows []replication) {
	for i := range series {
		for _, sample := range series[i].Samples {
			rows = append(rows, replication{&series[i], sample})
		}
	}
	return rows
}

// Printable keeps a user's text from steering the terminal or breaking a table.
func Printable(words string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, words)
}

func writeAligned[Row any](w io.Writer, columns []column[Row], rows []Row) {
	columns = present(columns, rows)
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line := func(cell func(column[Row]) string) {
		cells := make([]string, len(columns))
		for i, c := range columns {
			if cells[i] = Printable(cell(c)); cells[i] == "" {
				cells[i] = "-"
			}
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	line(func(c column[Row]) string { return c.name })
	for _, r := range rows {
		line(func(c column[Row]) string { return c.cell(r) })
	}
	fmt.Fprintln(out)
	_ = out.Flush() // to memory
}

func seriesColumns() []column[study.Series] {
	return []column[study.Series]{
		{"network", func(s study.Series) string { return s.Label }, false},
		{"ports", func(s study.Series) string { return integer(s.Ports) }, false},
		{"nodes (loads are for each)", func(s study.Series) string { return positive(float64(s.Nodes())) }, true},
		{"crosspoints", func(s study.Series) string { return count(s.Cost.Crosspoints) }, false},
		{"channels", func(s study.Series) string { return count(s.Cost.Channels) }, false},
		{"wavelengths", func(s study.Series) string { return integer(s.Cost.Wavelengths) }, false},
		{"buffered flits", func(s study.Series) string { return bufferedFlits(s.Cost) }, false},
		{"zero-load latency", func(s study.Series) string {
			return brief(study.Estimate{Mean: s.ZeroLoadLatency}, s.ZeroLoadLatency > 0)
		}, true},
		{"saturation load", saturation, true},
		{"load bound", func(s study.Series) string { return brief(study.Estimate{Mean: s.LoadBound}, s.LoadBound > 0) }, true},
		{"most lost", func(s study.Series) string { return percent(s.MostLost()) }, true},
		{"watts", func(s study.Series) string { return brief(s.AtThroughput().Mean(study.Watts)) }, true},
		{"devices", func(s study.Series) string { return s.Optics() }, true},
		{"points", func(s study.Series) string { return statuses(s.Samples...) }, false},
	}
}

// saturation shows the loads that enclose a curve's saturation load, unless it is midway.
func saturation(s study.Series) string {
	if s.SourceLimited() {
		return "past the sources' " + rounded(s.Saturation.Low, 3)
	}
	load, known := s.SaturationLoad()
	if first, stuck := s.FirstLoad(sim.Deadlocked); stuck && !known && first > 0 {
		return "deadlock at " + rounded(first, 3)
	}
	if !load.Lopsided() {
		return brief(load, known)
	}
	low, high := load.Range()
	return fmt.Sprintf("%s (%s to %s)", rounded(load.Mean, 3), rounded(low, 3), rounded(high, 3))
}

// percent is empty for 0.
func percent(share float64) string {
	if share == 0 {
		return ""
	}
	return rounded(100*share, 3) + "%"
}

func sampleColumns() []column[replication] {
	inUnit := func(measure study.Measure, factor func(study.Units) float64) func(replication) string {
		return func(r replication) string {
			estimate, ok := r.Mean(measure)
			f := factor(r.series.Units)
			return brief(estimate.Times(f), ok && f > 0)
		}
	}
	mean := func(measure study.Measure) func(replication) string {
		return func(r replication) string { return brief(r.Mean(measure)) }
	}
	gbps := func(ofNodes bool) func(replication) string {
		return func(r replication) string {
			if (r.series.Nodes() > 0) != ofNodes {
				return ""
			}
			return inUnit(study.Accepted, study.Units.Gbps)(r)
		}
	}
	transaction := func(kind string) func(replication) string {
		return func(r replication) string {
			latency, ok := r.Mean(study.TransactionLatency)
			return brief(latency, ok && r.series.Transaction == kind)
		}
	}
	return []column[replication]{
		{"network", func(r replication) string { return r.series.Label }, false},
		{"load", func(r replication) string { return positive(r.Load) }, true},
		{"accepted", mean(study.Accepted), false},
		{"Gb/s a port", gbps(false), true},
		{"Gb/s a node", gbps(true), true},
		{"latency", mean(study.MeanLatency), false},
		{"in ns", inUnit(study.MeanLatency, study.Units.Nanoseconds), true},
		{"99th percentile", mean(study.TailLatency), false},
		{"whole message", transaction("message"), true},
		{"round trip", transaction("round_trip"), true},
		{"whole multicast", transaction("multicast"), true},
		{"attempts", func(r replication) string {
			attempts, ok := r.Mean(study.Attempts)
			return brief(attempts, ok && !r.series.Switching.Buffered())
		}, true},
		{"lost", func(r replication) string {
			share, _ := r.Mean(study.Lost)
			return percent(share.Mean)
		}, true},
		{"completion", mean(study.Completion), true},
		{"in ns", inUnit(study.Completion, study.Units.Nanoseconds), true},
		{"watts", mean(study.Watts), true},
		{"status", func(r replication) string { return strings.TrimPrefix(statuses(r.Sample), soleCount(r.Sample)) }, false},
	}
}

// soleCount is how statuses begins for a sample of one point.
func soleCount(sample study.Sample) string {
	if len(sample.Points) == 1 {
		return "1 "
	}
	return ""
}

func brief(e study.Estimate, known bool) string {
	switch {
	case !known:
		return ""
	case e.CI95 <= 1e-12*e.Mean: // rounding error
		return rounded(e.Mean, 4)
	}
	return rounded(e.Mean, 4) + " ± " + rounded(e.CI95, 2)
}

// statuses counts points by status: "9 ok, 1 saturated".
func statuses(samples ...study.Sample) string {
	counts := map[sim.Status]int{}
	for _, sample := range samples {
		for _, p := range sample.Points {
			counts[p.Result.Status]++
		}
	}
	var words []string
	for _, status := range []sim.Status{sim.OK, sim.Saturated, sim.Unconverged, sim.Deadlocked, sim.Failed} {
		if counts[status] > 0 {
			words = append(words, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	return strings.Join(words, ", ")
}

// writeTroubles explains the first point of each curve that failed, deadlocked or found no route.
func writeTroubles(w io.Writer, rows []row) {
	rows = slices.DeleteFunc(rows, func(r row) bool {
		return r.Result.Status != sim.Failed && r.Result.Status != sim.Deadlocked && r.Result.Unreachable == 0
	})
	rows = slices.CompactFunc(rows, func(a, b row) bool { return a.Label == b.Label && a.Traffic == b.Traffic })
	for _, r := range rows[:min(len(rows), mostTroubles)] {
		where := r.Label + "; " + r.Traffic
		if r.Load > 0 {
			where += "; load " + number(r.Load)
		}
		if r.Result.Status != sim.Failed && r.Result.Status != sim.Deadlocked {
			fmt.Fprintf(w, "%s: %d packets had no route.\n\n", Printable(where), r.Result.Unreachable)
			continue
		}
		fmt.Fprintf(w, "%s: %s: %s\n", Printable(where), r.Result.Status, Printable(r.Result.Reason))
		for _, wait := range r.Result.Deadlock {
			fmt.Fprintf(w, "  packet %d→%d waits at router %s for output %d, virtual channel %d, which the next holds\n",
				wait.Src, wait.Dst, Printable(r.RouterName(wait.Router)), wait.Output, wait.VC)
		}
		fmt.Fprintln(w)
	}
	if len(rows) > mostTroubles {
		fmt.Fprintf(w, "… and %d more such curves; see the columns status, reason and unreachable.\n\n", len(rows)-mostTroubles)
	}
}
