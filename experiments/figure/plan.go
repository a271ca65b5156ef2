package figure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// Plan returns every figure that the study has data for, by traffic in the config's order.
func Plan(s *study.Study) []Figure {
	styled := entries(s.Curves)
	taken := map[string]bool{}
	var figures []Figure
	for _, group := range s.Groups() {
		slug := fileName(group.Traffic, taken)
		for _, f := range planGroup(group.Series, styled) {
			if !f.prune() {
				continue
			}
			f.Name, f.Traffic = f.Kind+"-"+slug, group.Traffic
			f.Title += ": " + group.Traffic
			if slices.ContainsFunc(group.Series, func(s study.Series) bool { return s.Nodes() > 0 }) {
				f.Notes = append(f.Notes, "With ports_per_node, what is given per port is per node.")
			}
			figures = append(figures, f)
		}
	}
	return figures
}

func planGroup(series []study.Series, styled map[string]Entry) []Figure {
	p := planner{series: series, units: ticks()}
	for i := range series {
		p.legend = append(p.legend, styled[series[i].Label])
	}
	figures := []Figure{p.latency(), p.transactions(), p.throughput(), p.completion(), p.cost(), p.retransmission(), p.attempts(), p.losses()}
	if !slices.ContainsFunc(series, func(s study.Series) bool { return s.Units != study.Units{} }) {
		return figures
	}
	p.units = physical()
	return append(figures, p.latency(), p.transactions(), p.throughput(), p.completion(), p.cost())
}

// planner makes the figures of one traffic. Entry i of its legend is series i.
type planner struct {
	series []study.Series
	legend []Entry
	units  units
}

// unit converts ticks, or flits a tick. A curve that it cannot convert has the factor 0.
type unit struct {
	name   string
	suffix string // of a figure's kind
	needs  string // the settings without which it cannot convert
	factor func(study.Units) float64
}

type units struct{ time, rate unit }

func plain(name string) unit {
	return unit{name: name, factor: func(study.Units) float64 { return 1 }}
}

func ticks() units { return units{plain("ticks"), plain("flits per port per tick")} }

func physical() units {
	return units{unit{"ns", "-ns", "tick_ps", study.Units.Nanoseconds}, unit{"Gb/s per port", "-gbps", "tick_ps and flit_bits", study.Units.Gbps}}
}

func (u unit) axis(quantity string) Axis {
	if u.name == "" {
		return Axis{Label: quantity}
	}
	return Axis{Label: quantity + " (" + u.name + ")"}
}

// loadUnit returns the planner's unit of rate, or flits if that would leave out a curve which has a measure's unit.
func (p *planner) loadUnit(of unit) unit {
	if slices.ContainsFunc(p.series, func(s study.Series) bool { return of.factor(s.Units) > 0 && p.units.rate.factor(s.Units) == 0 }) {
		return ticks().rate
	}
	return p.units.rate
}

// againstLoad charts a measure of the series that have a load, ringing the points that have the status.
func (p *planner) againstLoad(quantity string, of unit, measure study.Measure, ringed sim.Status) Chart {
	rate := p.loadUnit(of)
	chart := Chart{X: rate.axis("Offered load"), Y: of.axis(quantity)}
	for i := range p.series {
		s := &p.series[i]
		x, y := rate.factor(s.Units), of.factor(s.Units)
		if !s.Loaded() || x == 0 || y == 0 {
			continue
		}
		chart.Traces = append(chart.Traces, Trace{Entry: i, Points: points(s, measure, x, y, ringed)})
	}
	return chart
}

func pointAt(x float64, y study.Estimate) Point {
	below, above := y.Errors()
	return Point{X: x, Y: y.Mean, Below: below, Above: above}
}

func points(s *study.Series, measure study.Measure, x, y float64, ringed sim.Status) []Point {
	list := make([]Point, 0, len(s.Samples))
	for _, sample := range s.Samples {
		if value, ok := sample.Mean(measure); ok {
			point := pointAt(x*sample.Load, value.Times(y))
			if ringed != "" && sample.Has(ringed) {
				point.Ring = string(ringed)
			}
			list = append(list, point)
		}
	}
	return list
}

// timeAgainstLoad charts a time, which rises out of the chart at saturation.
func (p *planner) timeAgainstLoad(quantity string, measure study.Measure) Chart {
	chart, rate := p.againstLoad(quantity, p.units.time, measure, sim.Unconverged), p.loadUnit(p.units.time)
	for i := range chart.Traces {
		trace := &chart.Traces[i]
		s := &p.series[trace.Entry]
		trace.Top, trace.Bottom = rate.factor(s.Units)*saturatesAt(s), rate.factor(s.Units)*s.LoadBound
	}
	chart.X.Log, chart.Y.Log = chart.reachesDiffer(), chart.spans(8)
	return chart
}

func (p *planner) latency() Figure {
	chart := p.timeAgainstLoad("Mean latency", study.MeanLatency)
	for i, trace := range chart.Traces {
		s := &p.series[trace.Entry]
		chart.Traces[i].Left = p.units.time.factor(s.Units) * s.ZeroLoadLatency
	}
	return Figure{
		Kind: "latency" + p.units.time.suffix, Title: "Latency against load", Charts: []Chart{chart}, Legend: p.legend,
		Notes: slices.Concat(chart.notes(), p.missingTimes(), p.lostPackets()),
	}
}

// transactions shows how long whole messages, round trips or multicasts take.
func (p *planner) transactions() Figure {
	kind := strings.ReplaceAll(p.series[0].Transaction, "_", "-")
	if kind == "" {
		return Figure{}
	}
	quantity := "Mean " + kind + " latency"
	var chart Chart
	if slices.ContainsFunc(p.series, func(s study.Series) bool { return s.Loaded() }) {
		chart = p.timeAgainstLoad(quantity, study.TransactionLatency)
	} else {
		chart = p.bars(quantity, p.units.time, study.TransactionLatency)
	}
	lost := p.lostPackets()
	if lost != nil {
		lost = append(lost, "A "+kind+" that loses any packet is left out whole.")
	}
	return Figure{
		Kind: "transactions" + p.units.time.suffix, Title: quantity, Legend: p.legend,
		Charts: []Chart{chart}, Notes: slices.Concat(chart.notes(), p.missingTimes(), lost),
	}
}

// saturatesAt returns the saturation load or, failing that, the load that gives the throughput; 0 if no load saturated before any deadlock.
func saturatesAt(s *study.Series) float64 {
	if load, ok := s.SaturationLoad(); ok && slices.ContainsFunc(s.Seeds, func(c *study.Curve) bool { return c.Saturation.High > c.Saturation.Low }) {
		return load.Mean
	}
	if most, basis := s.Throughput(); basis == study.Overloaded && most.Mean > 0 {
		return most.Mean / s.Yield(s.AtThroughput().Points[0])
	}
	return 0
}

func (p *planner) throughput() Figure {
	chart := p.againstLoad("Accepted load", p.units.rate, study.Accepted, sim.Saturated)
	chart.Diagonal = true
	for i := range chart.Traces {
		s := &p.series[chart.Traces[i].Entry]
		chart.Traces[i].Right = p.units.rate.factor(s.Units) * s.ThroughputBound()
		chart.Diagonal = chart.Diagonal && s.Silent == 0 // or else what is accepted is not to be compared with the load
	}
	chart.X.Log = chart.reachesDiffer()
	chart.Y.Log = chart.X.Log
	return Figure{
		Kind: "throughput" + p.units.rate.suffix, Title: "Accepted against offered load", Charts: []Chart{chart}, Legend: p.legend,
		Notes: append(chart.notes(), p.missing(p.units.rate)...),
	}
}

// completion compares the workloads without a load: by the time that they take and their
// latency, or, if they never end, by what they carry.
func (p *planner) completion() Figure {
	time := p.bars("Completion time", p.units.time, study.Completion)
	if len(time.Traces) == 0 {
		time = p.bars("Accepted load", p.units.rate, study.Accepted)
	}
	return Figure{
		Kind: "completion" + p.units.time.suffix, Title: "Workloads without a load", Legend: p.legend,
		Charts: []Chart{time, p.bars("Mean latency", p.units.time, study.MeanLatency)},
		Notes:  slices.Concat(time.notes(), p.missingTimes(), p.lostPackets(), study.UnequalData(p.series)),
	}
}

func (p *planner) bars(quantity string, of unit, measure study.Measure) Chart {
	chart := Chart{X: of.axis(quantity), Bars: true}
	row := 0.0
	for i := range p.series {
		s := &p.series[i]
		factor := of.factor(s.Units)
		if s.Loaded() || factor == 0 {
			continue
		}
		row--
		if value, ok := s.Busiest().Mean(measure); ok {
			point := pointAt(row, value.Times(factor))
			point.X, point.Y = point.Y, point.X // a bar lies on its side
			if s.Busiest().Has(sim.Unconverged) {
				point.Ring = string(sim.Unconverged)
			}
			chart.Traces = append(chart.Traces, Trace{Entry: i, Points: []Point{point}})
		}
	}
	return chart
}

// cost sets throughput against each price. Both are for one port, so that sizes can be compared.
func (p *planner) cost() Figure {
	f := Figure{Kind: "cost" + p.units.rate.suffix, Title: "Throughput against cost", Legend: p.legend}
	for _, price := range study.Prices() {
		chart := Chart{X: Axis{Label: capital(price.Unit) + " per port"}, Y: p.units.rate.axis("Throughput")}
		all := make([]Point, 0, len(p.series))
		for i := range p.series {
			s := &p.series[i]
			throughput, basis := s.Throughput()
			factor := p.units.rate.factor(s.Units)
			cost := price.Of(s)
			point := pointAt(cost/float64(s.ActivePorts()), throughput.Times(factor))
			if basis != study.Located {
				point.Ring = "the most accepted; the saturation load was not found"
			}
			if (cost > 0 || price.CanBeZero) && point.Y > 0 && basis != study.Unfinished {
				chart.Traces = append(chart.Traces, Trace{Entry: i, Points: []Point{point}})
				all = append(all, point)
			}
		}
		if len(all) > 1 {
			chart.Front, chart.X.Log = paretoFront(all), chart.reachesDiffer()
			f.Charts = append(f.Charts, chart)
			f.Notes = append([]string{"Grey steps: the Pareto front. Error bars: 95% intervals, or the range that brackets saturation."}, chart.ringNote()...)
		}
	}
	if slices.ContainsFunc(f.Charts, func(c Chart) bool { return c.X.Log && c.Front[0].X == 0 }) {
		f.Notes = append(f.Notes, "Left edge: none at all.")
	}
	f.Notes = slices.Concat(f.Notes, p.missing(p.units.rate), study.Naming(p.series, "Left out, since the run did not finish or settle", (*study.Series).CutShort), p.devicesNote())
	return f
}

// paretoFront returns the points that no other beats in both cost, X, and worth, Y.
func paretoFront(points []Point) []Point {
	slices.SortFunc(points, func(a, b Point) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(b.Y, a.Y)) })
	var front []Point
	for _, point := range points {
		if len(front) == 0 || point.Y > front[len(front)-1].Y {
			front = append(front, Point{X: point.X, Y: point.Y})
		}
	}
	return front
}

// prune drops the charts and legend entries that show nothing, and reports whether any chart is left.
func (f *Figure) prune() bool {
	used := make([]bool, len(f.Legend))
	for i := range f.Charts {
		chart := &f.Charts[i]
		chart.Traces = slices.DeleteFunc(chart.Traces, func(t Trace) bool { return len(t.Points) == 0 && t.Top == 0 })
		for _, trace := range chart.Traces {
			used[trace.Entry] = true
		}
	}
	f.Charts = slices.DeleteFunc(f.Charts, func(c Chart) bool { return len(c.Traces) == 0 })
	legend := make([]Entry, 0, len(f.Legend))
	moved := make([]int, len(f.Legend))
	for i, entry := range f.Legend {
		if moved[i] = len(legend); used[i] {
			legend = append(legend, entry)
		}
	}
	f.Legend = legend
	for _, chart := range f.Charts {
		for i := range chart.Traces {
			chart.Traces[i].Entry = moved[chart.Traces[i].Entry]
		}
	}
	return len(f.Charts) > 0
}

// fileName returns a name that is safe on every file system and in LaTeX, and is not yet taken.
func fileName(text string, taken map[string]bool) string {
	const longest = 80
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	base := cmp.Or(strings.Join(words, "-"), "traffic")
	base = base[:min(len(base), longest)]
	if strings.HasPrefix(base, "ns-") || strings.HasPrefix(base, "gbps-") {
		base = "traffic-" + base // or it would read as the suffix of a kind
	}
	name := base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[name] = true
	return name
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
