package study

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"dualnet/sim"
)

// Group is the curves that run under one traffic.
type Group struct {
	Traffic string
	Series  []Series
}

// Series is a curve with its replications over seeds.
type Series struct {
	*Curve           // the first replication, for what all of them share
	Seeds   []*Curve // every replication
	Samples []Sample // by rising load
	// ZeroLoadLatency and LoadBound are the means over the replications; 0 if one is unknown.
	ZeroLoadLatency, LoadBound float64

	student student
}

// Sample is the replications of one point.
type Sample struct {
	Load   float64
	Points []*Point

	student student
}

// Measure reads one quantity from a point, and reports whether the point has it.
type Measure func(*Point) (Estimate, bool)

// Groups sorts the curves by traffic and joins their replications, in the config's order.
func (s *Study) Groups() []Group {
	var groups []Group
	groupOf := map[string]int{}
	seriesOf := map[[2]string]int{}
	quantiles := student{}
	for i := range s.Curves {
		curve := &s.Curves[i]
		if _, ok := groupOf[curve.Traffic]; !ok {
			groupOf[curve.Traffic] = len(groups)
			groups = append(groups, Group{Traffic: curve.Traffic})
		}
		group := &groups[groupOf[curve.Traffic]]
		key := [2]string{curve.Traffic, curve.Label}
		if _, ok := seriesOf[key]; !ok {
			seriesOf[key] = len(group.Series)
			group.Series = append(group.Series, Series{Curve: curve, student: quantiles})
		}
		group.Series[seriesOf[key]].add(curve)
	}
	for _, group := range groups {
		for i := range group.Series {
			series := &group.Series[i]
			series.ZeroLoadLatency = series.computed(func(c *Curve) float64 { return c.ZeroLoadLatency })
			series.LoadBound = series.computed(func(c *Curve) float64 { return c.LoadBound })
			quantiles.learn(len(series.Seeds))
			for _, sample := range series.Samples {
				quantiles.learn(len(sample.Points))
			}
		}
	}
	return groups
}

// student holds Student's t for a 95% interval, by the number of values, since it is slow to compute.
type student map[int]float64

func (t student) learn(n int) {
	if n > 1 && t[n] == 0 {
		t[n] = distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(0.975)
	}
}

func (s *Series) add(curve *Curve) {
	s.Seeds = append(s.Seeds, curve)
	for i := range curve.Points {
		point := &curve.Points[i]
		at, found := slices.BinarySearchFunc(s.Samples, point.Load, func(s Sample, load float64) int { return cmp.Compare(s.Load, load) })
		if !found {
			s.Samples = slices.Insert(s.Samples, at, Sample{Load: point.Load, student: s.student})
		}
		s.Samples[at].Points = append(s.Samples[at].Points, point)
	}
}

// computed returns the mean of a figure that a seed can change, as by drawing a permutation or faults.
func (s *Series) computed(of func(*Curve) float64) float64 {
	first, excess := of(s.Curve), 0.0 // so that equal figures are not rounded
	for _, curve := range s.Seeds {
		if of(curve) == 0 {
			return 0
		}
		excess += of(curve) - first
	}
	return first + excess/float64(len(s.Seeds))
}

// Loaded reports whether the workload has a load, as a trace or a batch has not.
func (s *Series) Loaded() bool { return len(s.Samples) > 0 && s.Samples[0].Load > 0 }

// Timed returns the samples that have a latency.
func (s *Series) Timed() (timed []Sample) {
	for _, sample := range s.Samples {
		if _, ok := sample.Mean(MeanLatency); ok {
			timed = append(timed, sample)
		}
	}
	return timed
}

// Busiest returns the sample at the highest load that has a steady state, or else the first.
func (s *Series) Busiest() Sample {
	for _, sample := range slices.Backward(s.Samples) {
		if _, ok := sample.Mean(MeanLatency); ok {
			return sample
		}
	}
	if len(s.Samples) == 0 {
		return Sample{}
	}
	return s.Samples[0]
}

// Mean returns a quantity's mean over the replications. If one of them lacks it there is no mean,
// since that of the others would flatter the network.
func (s Sample) Mean(measure Measure) (Estimate, bool) {
	if len(s.Points) == 0 {
		return Estimate{}, false
	}
	if len(s.Points) == 1 {
		if value, ok := measure(s.Points[0]); ok {
			return value, true
		}
	}
	values := make([]Estimate, len(s.Points))
	for i, point := range s.Points {
		var ok bool
		if values[i], ok = measure(point); !ok {
			return Estimate{}, false
		}
	}
	return s.student.merge(values), true
}

// Has reports whether any replication has the status.
func (s Sample) Has(status sim.Status) bool {
	return slices.ContainsFunc(s.Points, func(p *Point) bool { return p.Result.Status == status })
}

// merge takes Student's interval across the replications, not the runs' own intervals, because a
// seed can change the experiment itself: a random permutation, or random faults.
func (t student) merge(values []Estimate) Estimate {
	if len(values) == 1 {
		return values[0]
	}
	means := make([]float64, len(values))
	for i, value := range values {
		means[i] = value.Mean
	}
	mean, deviation := stat.MeanStdDev(means, nil)
	return Estimate{Mean: mean, CI95: t[len(values)] * deviation / math.Sqrt(float64(len(values)))}
}
