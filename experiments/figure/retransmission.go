package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// resends reports whether a series drops blocked packets and tries them again.
func resends(s *study.Series) bool {
	return s.Loaded() && (s.Switching == sim.Bufferless || s.Switching == sim.Circuit)
}

func (p *planner) retransmission() Figure {
	if !slices.ContainsFunc(p.series, func(s study.Series) bool { return resends(&s) }) {
		return Figure{}
	}
	f := Figure{Kind: "retransmission", Title: "Retransmission", Legend: p.legend, Charts: []Chart{
		p.againstLoad("Goodput", p.units.rate, study.Accepted, sim.Saturated),
		p.againstLoad("Attempts a packet", plain(""), study.Attempts, sim.Saturated),
		p.againstLoad("99th percentile of latency", p.units.time, study.TailLatency, ""),
		p.againstLoad("Fairness (Jain's index)", plain(""), study.Fairness, sim.Saturated),
	}}
	for i := range f.Charts {
		chart := &f.Charts[i]
		chart.Traces = slices.DeleteFunc(chart.Traces, func(t Trace) bool { return !resends(&p.series[t.Entry]) })
		chart.X.Log = f.Charts[0].reachesDiffer()
		chart.Y.Log = chart.spans(8)
	}
	f.Charts[1].Y.Tight, f.Charts[3].Y.Tight = true, true // both are 1 at best
	goodput := &f.Charts[0]
	goodput.Diagonal, goodput.Y.Log = true, goodput.X.Log
	f.Notes = append(goodput.notes(), p.lostPackets()...)
	return f
}

// share is one part of a quantity, and one line on each chart of a breakdown.
type share struct {
	label   string
	measure study.Measure
}

// breakdown gives each series that resends a chart of its own, with a line for each share.
func (p *planner) breakdown(kind, title, quantity string, shares []share) Figure {
	f := Figure{Kind: kind, Title: title}
	for i, share := range shares {
		f.Legend = append(f.Legend, Entry{Label: share.label, Family: share.label, Style: newStyle(i, i, i)})
	}
	for i := range p.series {
		s := &p.series[i]
		if !resends(s) {
			continue
		}
		chart := Chart{Title: s.Label, X: p.units.rate.axis("Offered load"), Y: Axis{Label: quantity}}
		for entry, share := range shares {
			line := points(s, share.measure, 1, 1, sim.Saturated)
			if slices.ContainsFunc(line, func(p Point) bool { return p.Y > 0 }) {
				chart.Traces = append(chart.Traces, Trace{Entry: entry, Points: line})
			}
		}
		if notes := chart.notes(); len(notes) > len(f.Notes) {
			f.Notes = notes
		}
		f.Charts = append(f.Charts, chart)
	}
	return f
}

func (p *planner) attempts() Figure {
	return p.breakdown("attempts", "Attempts that packets take", "Share of packets", []share{
		{"1 attempt", attemptsBetween(1, 1)},
		{"2 attempts", attemptsBetween(2, 2)},
		{"3 or 4", attemptsBetween(3, 4)},
		{"5 to 8", attemptsBetween(5, 8)},
		{"9 to 16", attemptsBetween(9, 16)},
		{"17 or more", attemptsBetween(17, math.MaxInt64)},
	})
}

func attemptsBetween(least, most int64) study.Measure {
	return func(p *study.Point) (study.Estimate, bool) {
		var within, all int64
		for _, bar := range p.Result.Attempts {
			if all += bar.Count; least <= bar.From && bar.From <= most {
				within += bar.Count
			}
		}
		return study.Estimate{Mean: float64(within) / float64(max(1, all))}, all > 0
	}
}

func (p *planner) losses() Figure {
	var shares []share
	for _, place := range p.lossPlaces() {
		shares = append(shares, share{placeName(place), lostAt(place)})
	}
	return p.breakdown("losses", "Where attempts are lost", "Lost attempts a packet", shares)
}

// lossPlaces returns each place and cause that lost an attempt, with a Count of 0.
func (p *planner) lossPlaces() []sim.Loss {
	var places []sim.Loss
	for i := range p.series {
		for _, sample := range p.series[i].Samples {
			for _, point := range sample.Points {
				for _, loss := range point.Result.Counters.Losses {
					if loss.Count = 0; !slices.Contains(places, loss) {
						places = append(places, loss)
					}
				}
			}
		}
	}
	slices.SortFunc(places, func(a, b sim.Loss) int {
		return cmp.Or(cmp.Compare(a.Layer, b.Layer), cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Cause, b.Cause))
	})
	return places
}

func placeName(place sim.Loss) string {
	switch {
	case place.Layer > 0 && place.Cause == "mux":
		return fmt.Sprintf("multiplexer layer %d", place.Layer)
	case place.Layer > 0:
		return fmt.Sprintf("multiplexer layer %d: %s", place.Layer, place.Cause)
	case place.Stage > 0:
		return fmt.Sprintf("stage %d: %s", place.Stage, place.Cause)
	}
	return place.Cause
}

func lostAt(place sim.Loss) study.Measure {
	return func(p *study.Point) (study.Estimate, bool) {
		var lost int64
		for _, loss := range p.Result.Counters.Losses {
			if loss.Stage == place.Stage && loss.Layer == place.Layer && loss.Cause == place.Cause {
				lost += loss.Count
			}
		}
		packets := p.Result.Delivered + p.Result.GivenUp
		return study.Estimate{Mean: float64(lost) / float64(max(1, packets))}, packets > 0
	}
}
