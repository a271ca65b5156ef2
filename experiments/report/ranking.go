package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"dualnet/experiments/study"
)

// ranking compares the curves of each traffic, best first.
type ranking struct {
	Columns []column    `json:"columns"`
	Tables  []standings `json:"tables"`
}

type column struct {
	Key     string `json:"key"`
	Title   string `json:"title"`
	Help    string `json:"help"`
	Highest bool   `json:"highest"` // the best value is the highest
	// Earned says that a curve which leaves more of a workload undone ranks lower, whatever its value.
	Earned bool `json:"earned"`
	of     func(*study.Series) study.Estimate
}

// The places of the first columns. Those before lost have intervals.
const (
	completion = iota
	throughput
	latency
	lost
)

// standings is the ranking of one traffic.
type standings struct {
	traffic string
	latency latencyBasis
	Rows    []row `json:"rows"`
	// Deciding is the columns that order the rows: completion, throughput and latency, in physical units where the curves' own differ.
	Deciding [lost]int `json:"deciding"`
	// Shown is the columns that a reader sees, the deciding ones first.
	Shown []int    `json:"shown"`
	Notes []string `json:"notes"`
}

type row struct {
	Label  string `json:"label"`
	Name   string `json:"name"` // as [row.name]
	Spec   string `json:"spec"`
	Optics string `json:"-"` // as study.Curve.Optics
	// Sign stands before a throughput whose saturation load was not found, or in its place.
	Sign   string  `json:"sign,omitempty"`
	Cells  []*cell `json:"cells"`  // by column; nil where there is no value
	Undone float64 `json:"undone"` // as [row.undone]
	// A tick's length and a flit's bits, which count in the order of the rows; 1 unless all the traffic's curves have them.
	tick, flit float64
	basis      study.Basis
}

func columns(basis latencyBasis) []column {
	delivered := func(s *study.Series) study.Estimate {
		value, _ := s.Throughput()
		return value
	}
	exact := func(of func(*study.Series) float64) func(*study.Series) study.Estimate {
		return func(s *study.Series) study.Estimate { return study.Estimate{Mean: of(s)} }
	}
	finished := func(s *study.Series) study.Estimate {
		value, _ := s.Busiest().Mean(study.Completion)
		return value
	}
	scaled := func(c column, unit func(study.Units) float64) func(*study.Series) study.Estimate {
		return func(s *study.Series) study.Estimate {
			return c.of(s).Times(unit(s.Units))
		}
	}
	list := []column{
		{"completion", "Completion", "Ticks until the workload's last packet arrives", false, true, finished},
		{"throughput", "Throughput", "Flits per port per tick that are delivered at the saturation load", true, true, delivered},
		{"latency", "Latency", "Mean ticks, as the note under the table says", false, true, basis.latency},
		{"lost", "Lost", "The greatest share of flits that are given up or have no route", false, true, exact((*study.Series).MostLost)},
		{"ports", "Ports", "Ports of the network", true, false, exact(func(s *study.Series) float64 { return float64(s.Ports) })},
		{"active_nodes", "Nodes", "With ports_per_node, throughput is for each of these, and not for each port", true, false, exact(func(s *study.Series) float64 { return float64(s.Nodes()) })},
	}
	for _, price := range study.Prices() {
		list = append(list, column{price.Unit, strings.ToUpper(price.Unit[:1]) + price.Unit[1:], price.Help, false, false, exact(price.Of)})
	}
	for _, price := range study.Prices() {
		unit := strings.TrimSuffix(price.Unit, "s")
		list = append(list, column{"throughput_per_" + unit, "Per " + unit, "Flits a tick of all ports, for each " + unit, true, true, exact(func(s *study.Series) float64 {
			if cost, flits := price.Of(s), delivered(s).Mean; flits > 0 && (cost > 0 || price.CanBeZero) {
				return flits * float64(s.ActivePorts()) / cost // which is +Inf at no cost
			}
			return 0
		})})
	}
	return append(list,
		column{"gbps_per_port", "Gb/s per port", "Throughput in Gb/s", true, true, scaled(list[throughput], study.Units.Gbps)},
		column{"flits_per_ns", "Flits per ns", "Throughput for each port and ns", true, true, scaled(list[throughput], perNanosecond)},
		column{"bits_per_tick", "Bits per tick", "Throughput in bits for each port and tick", true, true, scaled(list[throughput], flitBits)},
		column{"completion_ns", "Completion, ns", "Completion time in ns", false, true, scaled(list[completion], study.Units.Nanoseconds)},
		column{"latency_ns", "Latency, ns", "Latency in ns", false, true, scaled(list[latency], study.Units.Nanoseconds)},
		column{"zero_load_latency", "Zero-load latency", "Computed, in ticks", false, false, exact(func(s *study.Series) float64 { return s.ZeroLoadLatency })},
		column{"load_bound", "Load bound", "Computed: the load at which the busiest channel is full", true, false, exact(func(s *study.Series) float64 { return s.LoadBound })},
		column{"latency_load", "At load", "The load at which the latency was measured", false, false, exact(func(s *study.Series) float64 { return basis.sample(s).Load })},
	)
}

func flitBits(u study.Units) float64 { return float64(u.FlitBits) }

func perNanosecond(u study.Units) float64 {
	if u.TickPS == 0 {
		return 0
	}
	return 1 / u.Nanoseconds()
}

// rank orders each traffic's curves by completion time, then throughput, then latency. No curve wins on time by losing packets.
func rank(groups []study.Group) ranking {
	r := ranking{Columns: columns(latencyBasis{})}
	var free []string // the columns in which 0 is a value
	for _, price := range study.Prices() {
		if price.CanBeZero {
			free = append(free, price.Unit)
		}
	}
	for _, group := range groups {
		t := standings{traffic: group.Traffic, latency: fairestLatency(group.Series)}
		measures := columns(t.latency)
		timed := !slices.ContainsFunc(group.Series, func(s study.Series) bool { return s.Units.TickPS == 0 })
		sized := !slices.ContainsFunc(group.Series, func(s study.Series) bool { return s.Units.FlitBits == 0 })
		for i := range group.Series {
			s := &group.Series[i]
			line := row{Label: s.Label, Spec: s.Spec, Optics: s.Optics()}
			_, line.basis = s.Throughput()
			line.tick, line.flit = 1, 1
			if timed {
				line.tick = s.Units.TickPS
			}
			if sized {
				line.flit = float64(s.Units.FlitBits)
			}
			for _, c := range measures {
				var known *cell
				if value := c.of(s); value.Mean != 0 || slices.Contains(free, c.Key) {
					known = &cell{value}
				}
				line.Cells = append(line.Cells, known)
			}
			line.Name, line.Sign, line.Undone = line.name(), line.sign(), line.undone()
			t.Rows = append(t.Rows, line)
		}
		slices.SortStableFunc(t.Rows, func(a, b row) int {
			return cmp.Or(cmp.Compare(a.Undone, b.Undone), compare(a, b, completion), compare(a, b, throughput), compare(a, b, latency))
		})
		r.decide(&t, timed, sized)
		t.Shown, t.Notes = r.shown(&t), t.notes(group.Series)
		r.Tables = append(r.Tables, t)
	}
	return r
}

// decide notes which columns order a table. Those that stand in for Gb/s are shown only if they do.
func (r *ranking) decide(t *standings, timed, sized bool) {
	perNS, inBits := r.place("flits_per_ns"), r.place("bits_per_tick")
	inNS := func(rate int) [lost]int { return [lost]int{r.place("completion_ns"), rate, r.place("latency_ns")} }
	switch {
	case !slices.ContainsFunc(t.Rows, func(line row) bool { return line.tick != t.Rows[0].tick || line.flit != t.Rows[0].flit }):
		t.Deciding = [lost]int{completion, throughput, latency}
	case !timed:
		t.Deciding = [lost]int{completion, inBits, latency}
	case !sized:
		t.Deciding = inNS(perNS)
	default:
		t.Deciding = inNS(r.place("gbps_per_port"))
	}
	for _, line := range t.Rows {
		for _, column := range []int{perNS, inBits} {
			if column != t.Deciding[throughput] {
				line.Cells[column] = nil
			}
		}
	}
}

// shown leaves out the columns without a value, and the latency's load if a note gives it.
func (r *ranking) shown(t *standings) []int {
	order, load := slices.Clone(t.Deciding[:]), r.place("latency_load")
	if t.latency.kind == lowestLoad {
		order = append(order, load)
	}
	for i := range r.Columns {
		if i != load && !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	signed := slices.ContainsFunc(t.Rows, func(line row) bool { return line.Sign != "" })
	return slices.DeleteFunc(order, func(i int) bool { return !t.has(i) && (i != t.Deciding[throughput] || !signed) })
}

func (t *standings) has(column int) bool {
	return slices.ContainsFunc(t.Rows, func(line row) bool { return line.Cells[column] != nil })
}

func (r *ranking) place(key string) int {
	return slices.IndexFunc(r.Columns, func(c column) bool { return c.Key == key })
}

// name returns the label, with what stands behind the curve's watts.
func (r row) name() string {
	if r.Optics == "" {
		return r.Label
	}
	return r.Label + " [" + r.Optics + "]"
}

// sign leaves out a ≥ or ≈ that no value follows.
func (r row) sign() string {
	if r.Cells[throughput] == nil && (r.basis == study.AtLeast || r.basis == study.Overloaded) {
		return ""
	}
	return marks()[r.basis].sign
}

// undone returns the share of a workload that a curve does not deliver, which is all of one that has not ended.
func (r row) undone() float64 {
	switch {
	case r.Cells[completion] == nil:
		return 1
	case r.Cells[lost] == nil:
		return 0
	}
	return r.Cells[lost].Mean
}

// compare puts the better value first, and a missing one last.
func compare(a, b row, column int) int {
	badness := func(line row) float64 {
		switch value := line.Cells[column]; {
		case value == nil:
			return math.Inf(1)
		case column == throughput:
			return -value.Mean * line.flit / line.tick
		default:
			return value.Mean * line.tick
		}
	}
	return cmp.Compare(badness(a), badness(b))
}
