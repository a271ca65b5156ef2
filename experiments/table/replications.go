package table

import (
	"slices"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// replication is one load of a curve, over its seeds.
type replication struct {
	series *study.Series
	study.Sample
}

func (r replication) first() row { return row{Curve: r.series.Curve, Point: r.Points[0]} }

// replications returns nothing unless there are several seeds.
func (t Tables) replications() (rows []replication) {
	for _, group := range t.Study.Groups() {
		for i := range group.Series {
			for _, sample := range group.Series[i].Samples {
				if len(group.Series[i].Seeds) > 1 {
					rows = append(rows, replication{&group.Series[i], sample})
				}
			}
		}
	}
	return rows
}

func (t Tables) replicationColumns() (columns []column[replication]) {
	point := t.pointColumns(t.rows(), nil)
	for _, c := range point[:len(point)-1] { // all but the seed
		columns = append(columns, column[replication]{c.name, func(r replication) string { return c.cell(r.first()) }, false})
	}
	columns = append(columns,
		column[replication]{"seeds", func(r replication) string { return integer(len(r.Points)) }, false},
		column[replication]{"seeds_ok", func(r replication) string {
			return integer(len(slices.DeleteFunc(slices.Clone(r.Points), func(p *study.Point) bool { return p.Result.Status != sim.OK })))
		}, false})
	add := func(mean, interval string, optional bool, of func(replication) (study.Estimate, bool)) {
		cell := func(part func(study.Estimate) float64) func(replication) string {
			return func(r replication) string {
				if estimate, ok := of(r); ok {
					return number(part(estimate))
				}
				return ""
			}
		}
		columns = append(columns,
			column[replication]{mean, cell(func(e study.Estimate) float64 { return e.Mean }), optional},
			column[replication]{interval, cell(func(e study.Estimate) float64 { return e.CI95 }), optional})
	}
	over := func(measure study.Measure) func(replication) (study.Estimate, bool) {
		return func(r replication) (study.Estimate, bool) { return r.Mean(measure) }
	}
	add("accepted", "accepted_ci95", false, over(study.Accepted))
	add("latency_mean", "latency_ci95", false, over(study.MeanLatency))
	add("latency_p99", "latency_p99_ci95", false, over(study.TailLatency))
	add("transaction_latency_mean", "transaction_latency_ci95", true, over(study.TransactionLatency))
	add("completion_ticks", "completion_ci95", true, over(study.Completion))
	add("saturation_load", "saturation_ci95", true, func(r replication) (study.Estimate, bool) { return r.series.SaturationLoad() })
	return columns
}
