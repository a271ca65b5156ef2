package table

import (
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// row is one point.
type row struct {
	*study.Curve
	*study.Point
	curve int
}

func (t Tables) rows() (rows []row) {
	for c := range t.Study.Curves {
		curve := &t.Study.Curves[c]
		for p := range curve.Points {
			rows = append(rows, row{curve, &curve.Points[p], c})
		}
	}
	return rows
}

// WriteResults writes the table that has one row for each point.
func (t Tables) WriteResults(w io.Writer) error {
	rows := t.rows()
	outcome := slices.Concat(costColumns(), measuredColumns(), curveColumns(), workloadColumns(), unitColumns(), powerColumns(), workColumns())
	if t.PacketLog != nil {
		outcome = append(outcome, optional("packet_log", func(r row) string { return t.PacketLog(r.curve, r.Load) }))
	}
	return writeCSV(w, slices.Concat(t.pointColumns(rows, outcome), outcome), rows)
}

func always(name string, cell func(row) string) column[row]   { return column[row]{name, cell, false} }
func optional(name string, cell func(row) string) column[row] { return column[row]{name, cell, true} }

// packetFlits returns the mean that the traffic names, or else that of the packets that were created.
func (r row) packetFlits() float64 {
	if r.PacketFlits > 0 || r.Result.Completion == 0 {
		return r.PacketFlits
	}
	return r.Result.Offered * float64(r.Result.MeasureTicks) * float64(r.ActivePorts()) / float64(r.Result.Work.Created)
}

// pointColumns say which point a row is, and end with its load and seed. None takes the name of one of the others.
func (t Tables) pointColumns(rows []row, others []column[row]) []column[row] {
	columns := []column[row]{
		always("network", func(r row) string { return Text(r.Network) }),
		always("topology", func(r row) string { return Text(r.Topology) }),
		always("ports", func(r row) string { return integer(r.Ports) }),
		optional("active_nodes", func(r row) string { return positive(float64(r.Nodes())) }),
		always("switching", func(r row) string { return string(r.Switching) }),
		always("pattern", func(r row) string { return Text(r.Pattern) }),
		always("packet_flits", func(r row) string { return positive(r.packetFlits()) }),
	}
	last := []column[row]{
		always("load", func(r row) string { return load(r.Load) }),
		always("seed", func(r row) string { return strconv.FormatUint(r.Seed, 10) }),
	}
	for _, key := range t.Swept {
		swept := always(strings.TrimPrefix(strings.TrimPrefix(key, "traffic."), "run."), func(r row) string { return Text(sweptText(r.Curve, key)) })
		taken := slices.Concat(columns, last, others)
		if i := slices.IndexFunc(taken, func(c column[row]) bool { return c.name == swept.name }); i >= 0 {
			differs := func(r row) bool { return swept.cell(r) != "" && swept.cell(r) != taken[i].cell(r) }
			if i < len(columns) && !slices.ContainsFunc(rows, differs) {
				continue
			}
			if swept.name = key; key == taken[i].name {
				swept.name = "networks." + key
			}
		}
		columns = append(columns, swept)
	}
	return append(columns, last...)
}

func sweptText(curve *study.Curve, key string) string {
	if i := slices.IndexFunc(curve.Swept, func(v study.Value) bool { return v.Key == key }); i >= 0 {
		return curve.Swept[i].Text
	}
	return ""
}

// load is empty for a workload that has none.
func load(x float64) string {
	if x == 0 {
		return ""
	}
	return exact(x)
}

func costColumns() []column[row] {
	return []column[row]{
		always("crosspoints", func(r row) string { return count(r.Cost.Crosspoints) }),
		always("channels", func(r row) string { return count(r.Cost.Channels) }),
		always("wavelengths", func(r row) string { return integer(r.Cost.Wavelengths) }),
		always("buffered_flits", func(r row) string { return bufferedFlits(r.Cost) }),
	}
}

func count(n *big.Int) string {
	switch {
	case n == nil:
		return ""
	case n.IsInt64():
		return integer(n.Int64())
	}
	return n.String()
}

// bufferedFlits is "inf" for queues without a limit, which programs read as a number.
func bufferedFlits(cost study.Cost) string {
	if cost.BufferedFlits == sim.Unbounded {
		return "inf"
	}
	return integer(cost.BufferedFlits)
}

// measured is empty for a point that failed.
func measured(cell func(row) string) func(row) string {
	return func(r row) string {
		if r.Result.Status == sim.Failed {
			return ""
		}
		return cell(r)
	}
}

// ofTraffic is empty for a point that has delivered nothing, or has halted.
func ofTraffic(cell func(row) string) func(row) string {
	return measured(func(r row) string {
		if r.Result.Delivered == 0 || r.Result.Status == sim.Deadlocked {
			return ""
		}
		return cell(r)
	})
}

// steady is empty for a point without a steady state.
func steady(cell func(*sim.Latency) string) func(row) string {
	return func(r row) string {
		if r.Result.Latency == nil {
			return ""
		}
		return cell(r.Result.Latency)
	}
}

func measuredColumns() []column[row] {
	return []column[row]{
		always("status", func(r row) string { return string(r.Result.Status) }),
		always("reason", func(r row) string { return Text(r.Result.Reason) }),
		always("offered", measured(func(r row) string { return number(r.Result.Offered) })),
		always("accepted", measured(func(r row) string { return number(r.Result.Accepted) })),
		always("accepted_ci95", measured(func(r row) string { return number(r.Result.AcceptedCI95) })),
		always("latency_mean", steady(func(l *sim.Latency) string { return exact(ticks(l.Mean)) })),
		always("latency_ci95", steady(func(l *sim.Latency) string { return number(l.CI95) })),
		always("latency_p50", steady(func(l *sim.Latency) string { return integer(l.P50) })),
		always("latency_p99", steady(func(l *sim.Latency) string { return integer(l.P99) })),
		always("latency_max", steady(func(l *sim.Latency) string { return integer(l.Max) })),
		always("source_wait_mean", steady(func(l *sim.Latency) string { return exact(ticks(l.SourceWait)) })),
		always("network_mean", steady(func(l *sim.Latency) string { return exact(ticks(ticks(l.Mean) - ticks(l.SourceWait))) })),
		always("hops_mean", ofTraffic(func(r row) string { return number(r.Result.HopsMean) })),
		always("attempts_mean", measured(func(r row) string { return positive(r.Result.AttemptsMean) })),
		always("given_up", measured(func(r row) string { return integer(r.Result.GivenUp) })),
		always("unreachable", measured(func(r row) string { return integer(r.Result.Unreachable) })),
		always("fairness", ofTraffic(func(r row) string { return number(r.Result.Fairness) })),
	}
}

func curveColumns() []column[row] {
	located := func(name string, of func(*sim.Saturation) float64) column[row] {
		return optional(name, func(r row) string {
			if r.Saturation == nil || r.SourceLimited() {
				return ""
			}
			return number(of(r.Saturation))
		})
	}
	return []column[row]{
		located("saturation_load", func(s *sim.Saturation) float64 { return s.Load }),
		optional("saturation_low", func(r row) string {
			if r.Saturation == nil {
				return ""
			}
			return positive(r.Saturation.Low)
		}),
		located("saturation_high", func(s *sim.Saturation) float64 { return s.High }),
		optional("zero_load_latency", func(r row) string { return positive(r.ZeroLoadLatency) }),
		optional("load_bound", func(r row) string { return positive(r.LoadBound) }),
	}
}

func workloadColumns() []column[row] {
	transactions := func(name string, cell func(row, *sim.Transactions) string) column[row] {
		return optional(name, func(r row) string {
			if r.Result.Transactions == nil {
				return ""
			}
			return cell(r, r.Result.Transactions)
		})
	}
	return []column[row]{
		optional("completion_ticks", func(r row) string { return positive(float64(r.Result.Completion)) }),
		optional("transaction", func(r row) string { return r.Transaction }),
		transactions("transactions", func(_ row, t *sim.Transactions) string { return integer(t.Count) }),
		transactions("transaction_latency_mean", func(_ row, t *sim.Transactions) string { return exact(ticks(t.LatencyMean)) }),
		transactions("out_of_order", func(r row, t *sim.Transactions) string {
			if r.Transaction != "message" {
				return ""
			}
			return number(t.OutOfOrder)
		}),
	}
}

// scaled is a quantity in another unit. It is empty where the factor or the quantity is unknown.
func scaled(name string, factor func(row) float64, of func(row) (float64, bool)) column[row] {
	return optional(name, measured(func(r row) string {
		if x, known := of(r); known && factor(r) > 0 {
			return number(x * factor(r))
		}
		return ""
	}))
}

func unitColumns() []column[row] {
	ns, gbps := func(r row) float64 { return r.Units.Nanoseconds() }, func(r row) float64 { return r.Units.Gbps() }
	latency := func(name string, of func(*sim.Latency) float64) column[row] {
		return scaled(name, ns, func(r row) (float64, bool) {
			if r.Result.Latency == nil {
				return 0, false
			}
			return of(r.Result.Latency), true
		})
	}
	return []column[row]{
		latency("latency_mean_ns", func(l *sim.Latency) float64 { return l.Mean }),
		latency("latency_ci95_ns", func(l *sim.Latency) float64 { return l.CI95 }),
		latency("latency_p99_ns", func(l *sim.Latency) float64 { return float64(l.P99) }),
		scaled("completion_ns", ns, func(r row) (float64, bool) { return float64(r.Result.Completion), r.Result.Completion > 0 }),
		scaled("offered_gbps", gbps, func(r row) (float64, bool) { return r.Result.Offered, true }),
		scaled("accepted_gbps", gbps, func(r row) (float64, bool) { return r.Result.Accepted, true }),
	}
}

func reciprocal(n *big.Int) float64 {
	if n == nil || n.Sign() == 0 {
		return 0
	}
	x, _ := n.Float64()
	return 1 / x
}

func powerColumns() []column[row] {
	throughput := func(r row) (float64, bool) { return r.Result.Accepted * float64(r.ActivePorts()), true } // of the whole network
	power := func(name string, cell func(*study.Power) string) column[row] {
		return optional(name, func(r row) string {
			if r.Power == nil {
				return ""
			}
			return cell(r.Power)
		})
	}
	perWatt := func(r row) float64 {
		if r.Power == nil || r.Power.Watts <= 0 {
			return 0
		}
		return 1 / r.Power.Watts
	}
	return []column[row]{
		scaled("throughput_per_crosspoint", func(r row) float64 { return reciprocal(r.Cost.Crosspoints) }, throughput),
		scaled("throughput_per_channel", func(r row) float64 { return reciprocal(r.Cost.Channels) }, throughput),
		scaled("throughput_per_watt", perWatt, throughput),
		power("devices", func(p *study.Power) string { return Text(p.Devices) }),
		power("watts", func(p *study.Power) string { return positive(p.Watts) }),
		power("energy_pj_per_bit", func(p *study.Power) string { return positive(p.EnergyPJ) }),
		power("budget_closes", func(p *study.Power) string {
			if p.BudgetCloses == nil {
				return ""
			}
			return strconv.FormatBool(*p.BudgetCloses)
		}),
		optional("loss_mean_db", func(r row) string { return positive(r.Result.LossMeanDB) }),
		optional("loss_p99_db", func(r row) string { return positive(r.Result.LossP99DB) }),
		optional("loss_max_db", func(r row) string { return positive(r.Result.LossMaxDB) }),
	}
}

func workColumns() []column[row] {
	counter := func(name string, of func(*sim.Counters) int64) column[row] {
		return optional(name, func(r row) string { return positive(float64(of(&r.Result.Work.Counters))) })
	}
	return []column[row]{
		always("warmup_ticks", func(r row) string { return integer(r.Result.WarmupTicks) }),
		always("measure_ticks", func(r row) string { return integer(r.Result.MeasureTicks) }),
		always("ticks", func(r row) string { return integer(r.Result.Work.Ticks) }),
		always("packets", func(r row) string { return integer(r.Result.Work.Packets) }),
		always("attempts", func(r row) string { return integer(r.Result.Work.Attempts) }),
		always("flit_hops", func(r row) string { return integer(r.Result.Work.FlitHops) }),
		counter("link_flits", func(c *sim.Counters) int64 { return c.LinkFlits }),
		counter("laps", func(c *sim.Counters) int64 { return c.Laps }),
		counter("deflections", func(c *sim.Counters) int64 { return c.Deflections }),
		counter("combined", func(c *sim.Counters) int64 { return c.Combined }),
		counter("computed", func(c *sim.Counters) int64 { return c.Computed }),
	}
}
