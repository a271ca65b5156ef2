package report

import (
	"slices"

	"dualnet/experiments/study"
)

// mark is how a basis of throughput is shown: its name in the CSV, and its sign elsewhere.
type mark struct{ name, sign, meaning string }

func marks() []mark {
	return []mark{
		study.Located:     {name: "located"},
		study.AtLeast:     {"at_least", "≥", "no load saturated."},
		study.Overloaded:  {"overloaded", "≈", "the most accepted, up to the load bound; the loads do not locate saturation."},
		study.Deadlocking: {"deadlock", "†", "deadlock; a value is the most accepted at a lower load."},
		study.Unfinished:  {"unfinished", "?", "the run did not finish or settle."},
	}
}

// notes says how to read a table, in each of its forms.
func (t *standings) notes(series []study.Series) (notes []string) {
	if t.has(latency) {
		notes = append(notes, t.latency.note())
	}
	for _, m := range marks() {
		if m.sign != "" && slices.ContainsFunc(t.Rows, func(line row) bool { return line.Sign == m.sign }) {
			notes = append(notes, "Throughput with "+m.sign+": "+m.meaning)
		}
	}
	return slices.Concat(notes, study.UnequalData(series),
		lacking(series, "Ranked in ticks, not ns, for lack of tick_ps", func(u study.Units) bool { return u.TickPS == 0 }),
		lacking(series, "Ranked in flits, not bits, for lack of flit_bits", func(u study.Units) bool { return u.FlitBits == 0 }))
}

// lacking names the curves that lack a unit which others have.
func lacking(series []study.Series, text string, lacks func(study.Units) bool) []string {
	if !slices.ContainsFunc(series, func(s study.Series) bool { return !lacks(s.Units) }) {
		return nil
	}
	return study.Naming(series, text, func(s *study.Series) bool { return lacks(s.Units) })
}
