package report

import (
	"encoding/binary"
	"math"
	"slices"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// detailBytes bounds the histograms, link loads and per-source results of one report, so that it
// opens quickly and can be mailed.
const detailBytes = 6 << 20

// curveDetail is the points of a curve's first seed.
type curveDetail struct {
	Label    string            `json:"label"`
	Seed     uint64            `json:"seed,string"`
	Topology string            `json:"topology"`
	Routers  []study.RouterRun `json:"routers"`
	Names    []string          `json:"names,omitempty"` // of the routers, if a point has its link loads
	Radices  []int             `json:"radices"`
	Points   []pointDetail     `json:"points"`
	Busiest  int               `json:"busiest"` // the point shown first
}

type pointDetail struct {
	Load   float64    `json:"load"`
	Status sim.Status `json:"status"`
	Reason string     `json:"reason,omitempty"`
	// Omitted says that the lists below did not fit in the report.
	Omitted   bool   `json:"omitted,omitempty"`
	Latencies floats `json:"latencies,omitempty"` // from, to and count of each bar
	Attempts  floats `json:"attempts,omitempty"`  // likewise
	Sources   floats `json:"sources,omitempty"`   // offered, accepted and latency of each
	Channels  floats `json:"channels,omitempty"`
}

// floats is little-endian float32s, which JSON holds as base64: short, and quick to write and read.
type floats []byte

func (f *floats) add(values ...float32) {
	data := *f
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
	*f = data
}

func (f *floats) addBars(bars []sim.Count) {
	*f = slices.Grow(*f, 12*len(bars))
	for _, bar := range bars {
		f.add(float32(bar.From), float32(bar.To), float32(bar.Count))
	}
}

// details lists the curves of each group. Within the budget, in bytes, it keeps the lists of
// each curve's busiest steady point first, and then those of the other points.
func details(groups []study.Group, budget int) [][]curveDetail {
	type pending struct {
		detail *pointDetail
		result *sim.Result
	}
	var first, later []pending
	all := make([][]curveDetail, len(groups))
	for g, group := range groups {
		for _, s := range group.Series {
			curve := curveDetail{Label: s.Label, Seed: s.Seed, Topology: s.Topology, Routers: s.Routers, Radices: s.Radices, Points: make([]pointDetail, len(s.Points))}
			for i := range s.Points {
				point := &s.Points[i]
				curve.Points[i] = pointDetail{Load: point.Load, Status: point.Result.Status, Reason: point.Result.Reason}
				if best := &s.Points[curve.Busiest]; point.Result.Latency != nil && (best.Result.Latency == nil || point.Load > best.Load) {
					curve.Busiest = i
				}
			}
			for i := range s.Points {
				if next := (pending{&curve.Points[i], &s.Points[i].Result}); i == curve.Busiest {
					first = append(first, next)
				} else {
					later = append(later, next)
				}
			}
			all[g] = append(all[g], curve)
		}
	}
	for _, p := range append(first, later...) {
		budget -= p.detail.fill(p.result, budget)
	}
	for g, curves := range all {
		for i := range curves {
			if slices.ContainsFunc(curves[i].Points, func(p pointDetail) bool { return len(p.Channels) > 0 }) {
				curves[i].Names = groups[g].Series[i].RouterNames
			}
		}
	}
	return all
}

// fill copies a result's lists if they fit the budget, and returns the bytes used.
func (d *pointDetail) fill(r *sim.Result, budget int) int {
	var latencies []sim.Count
	if r.Latency != nil {
		latencies = r.Latency.Histogram
	}
	size := 4 * (3*(len(latencies)+len(r.Attempts)+len(r.Sources)) + len(r.ChannelLoads))
	if d.Omitted = size > budget; d.Omitted {
		return 0
	}
	d.Sources, d.Channels = make(floats, 0, 12*len(r.Sources)), make(floats, 0, 4*len(r.ChannelLoads))
	d.Latencies.addBars(latencies)
	d.Attempts.addBars(r.Attempts)
	for _, source := range r.Sources {
		d.Sources.add(source.Offered, source.Accepted, source.LatencyMean)
	}
	d.Channels.add(r.ChannelLoads...)
	return size
}
