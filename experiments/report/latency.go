package report

import (
	"fmt"
	"slices"

	"dualnet/experiments/study"
)

// latencyBasis says which of its latencies stands for a curve in one table.
type latencyBasis struct {
	kind string
	load float64 // of commonLoad
}

// The kinds of latencyBasis, as ranking.csv names them.
const (
	wholeWorkload = "workload"
	commonLoad    = "common_load"
	zeroLoad      = "zero_load"
	lowestLoad    = "lowest_load"
)

// fairestLatency prefers a load that all curves share, since one that saturates early is measured at
// lighter loads. A curve that has no latency at any load has no say.
func fairestLatency(series []study.Series) latencyBasis {
	if !slices.ContainsFunc(series, func(s study.Series) bool { return s.Loaded() }) {
		return latencyBasis{kind: wholeWorkload}
	}
	var shared []float64
	computed := true
	curvesAt, timed := map[float64]int{}, 0
	for i := range series {
		samples := series[i].Timed()
		if len(samples) == 0 {
			continue
		}
		timed, computed = timed+1, computed && series[i].ZeroLoadLatency > 0
		for _, sample := range samples {
			curvesAt[sample.Load]++
		}
	}
	for load, curves := range curvesAt {
		if curves == timed {
			shared = append(shared, load)
		}
	}
	switch {
	case shared != nil:
		return latencyBasis{commonLoad, slices.Min(shared)}
	case computed:
		return latencyBasis{kind: zeroLoad}
	}
	return latencyBasis{kind: lowestLoad}
}

// sample returns the one that gives a curve's latency, which is empty if none does.
func (b latencyBasis) sample(s *study.Series) study.Sample {
	for _, sample := range s.Timed() {
		if b.kind != zeroLoad && sample.Load >= b.load {
			return sample
		}
	}
	return study.Sample{}
}

func (b latencyBasis) latency(s *study.Series) study.Estimate {
	if b.kind == zeroLoad {
		return study.Estimate{Mean: s.ZeroLoadLatency}
	}
	value, _ := b.sample(s).Mean(study.MeanLatency)
	return value
}

func (b latencyBasis) note() string {
	switch b.kind {
	case commonLoad:
		return fmt.Sprintf("Latency is the mean at load %s, the lowest at which all curves with a latency have one.", decimal(b.load, csvDigits))
	case zeroLoad:
		return "Latency is the computed zero-load latency, since there is no load at which all curves have one measured."
	case lowestLoad:
		return "Latency is the mean at each curve's own lowest load with one, which favours the curves that are measured at lighter loads."
	}
	return "Latency is the mean over the workload's delivered packets."
}
