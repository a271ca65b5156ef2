package study

import (
	"math"
	"testing"

	"dualnet/sim"
)

func steady(load, latency float64) Point {
	return Point{Load: load, Result: sim.Result{Status: sim.OK, Accepted: load, Latency: &sim.Latency{Mean: latency, CI95: 0.1}}}
}

func TestReplicationsAreMerged(t *testing.T) {
	saturated := Point{Load: 0.5, Result: sim.Result{Status: sim.Saturated, Accepted: 0.44}}
	s := Study{Curves: []Curve{
		{Label: "a", Traffic: "uniform", Points: []Point{steady(0.5, 90), steady(0.1, 10)}},
		{Label: "a", Traffic: "shuffle", Points: []Point{steady(0.1, 99)}},
		{Label: "a", Traffic: "uniform", Points: []Point{steady(0.1, 12), saturated}},
		{Label: "a", Traffic: "uniform", Points: []Point{steady(0.1, 14), steady(0.2, 20)}},
	}}
	groups := s.Groups()
	if len(groups) != 2 || len(groups[0].Series) != 1 || len(groups[0].Series[0].Samples) != 3 {
		t.Fatalf("got %+v", groups)
	}
	series := groups[0].Series[0]
	// The deviation is 2, and tables give t = 4.303 for two degrees of freedom.
	if got, _ := series.Samples[0].Mean(MeanLatency); got.Mean != 12 || math.Abs(got.CI95-4.303*2/math.Sqrt(3)) > 0.001 {
		t.Errorf("three seeds: got %+v", got)
	}
	if got, _ := series.Samples[1].Mean(MeanLatency); got != (Estimate{Mean: 20, CI95: 0.1}) {
		t.Errorf("one seed keeps its own interval: got %+v", got)
	}
	if got, ok := series.Samples[2].Mean(MeanLatency); ok {
		t.Errorf("a load at which one seed saturates has the latency %+v", got)
	}
	if got := series.Busiest().Load; got != 0.2 {
		t.Errorf("the busiest steady load is %g", got)
	}
	if got, basis := series.Throughput(); basis != Overloaded || math.Abs(got.Mean-0.47) > 1e-9 {
		t.Errorf("without a saturation load: got %+v, %v", got, basis)
	}
}

func TestDistantLoadsGiveTheOverloadedPointsThroughputAndPower(t *testing.T) {
	light := steady(0.01, 10)
	light.Power = &Power{Watts: 1}
	overloaded := Point{Load: 2, Result: sim.Result{Status: sim.Saturated, Accepted: 0.58, AcceptedCI95: 0.002}, Power: &Power{Watts: 30}}
	s := Study{Curves: []Curve{{Points: []Point{light, overloaded}, Saturation: &sim.Saturation{Load: 0.58, Low: 0.01, High: 2}}}}
	series := s.Groups()[0].Series[0]
	if got, basis := series.Throughput(); basis != Overloaded || got != (Estimate{Mean: 0.58, CI95: 0.002}) {
		t.Errorf("throughput: got %+v, %v", got, basis)
	}
	if got := series.WattsAtThroughput(); math.Abs(got-30) > 1e-9 {
		t.Errorf("that throughput draws 30 W, not %g", got)
	}
	if series.LoadBound = 0.2; math.Abs(series.WattsAtThroughput()-(1+29.0/3)) > 1e-9 {
		t.Errorf("a third of the way to it draws %g W", series.WattsAtThroughput())
	}
}

func TestWhatASeedChangesIsAveraged(t *testing.T) {
	s := Study{Curves: []Curve{
		{ZeroLoadLatency: 9, LoadBound: 1, Saturation: &sim.Saturation{Load: 0.6, Low: 0.5, High: 0.6}},
		{ZeroLoadLatency: 12, Saturation: &sim.Saturation{Load: 0.6, Low: 0.6, High: 0.9}},
	}}
	series := s.Groups()[0].Series[0]
	if series.ZeroLoadLatency != 10.5 || series.LoadBound != 0 {
		t.Errorf("the zero-load latency is %g, and the bound %g", series.ZeroLoadLatency, series.LoadBound)
	}
	if got, _ := series.SaturationLoad(); got.Mean != 0.6 || math.Abs(got.CI95-0.2) > 1e-9 {
		t.Errorf("the saturation load is %+v", got)
	}
}

func TestThroughputIsWhatIsDelivered(t *testing.T) {
	losing := func(load float64, status sim.Status, percent int64) Point {
		result := sim.Result{Status: status, Accepted: load * float64(100-percent) / 100, Delivered: 100 - percent, GivenUp: percent - 1, Unreachable: 1}
		return Point{Load: load, Result: result}
	}
	overloaded := Point{Load: 0.9, Result: sim.Result{Status: sim.Saturated, Accepted: 0.33}}
	for name, c := range map[string]struct {
		curve Curve
		want  float64
		basis Basis
	}{
		"loses 30% at saturation": {Curve{
			Points: []Point{losing(0.3, sim.OK, 10), losing(0.4, sim.OK, 20), losing(0.6, sim.Saturated, 70)}, Saturation: &sim.Saturation{Load: 0.5, Low: 0.4, High: 0.6},
		}, 0.35, Located},
		"has no point past it": {Curve{
			Points: []Point{losing(0.8, sim.OK, 40), losing(0.9, sim.OK, 45)}, Saturation: &sim.Saturation{Load: 1, Low: 0.95, High: 1},
		}, 0.5, Located},
		"drops rather than queues": {Curve{Points: []Point{losing(1, sim.OK, 64)}, Saturation: &sim.Saturation{Load: 1, Low: 1, High: 1}}, 0.36, Located},
		"loses its long packets": {Curve{
			Points: []Point{{Load: 1, Result: sim.Result{Accepted: 0.2, Lost: 0.8, Delivered: 9, GivenUp: 1}}}, Saturation: &sim.Saturation{Load: 1, Low: 1, High: 1},
		}, 0.2, Located},
		"has silent sources": {Curve{Silent: 0.75, Saturation: &sim.Saturation{Load: 0.8, Low: 0.7, High: 0.9}}, 0.2, Located},
		"deadlocks": {Curve{
			Points: []Point{steady(0.3, 9), {Load: 0.4, Result: sim.Result{Status: sim.Deadlocked}}}, Saturation: &sim.Saturation{Load: 0.39, Low: 0.38, High: 0.4},
		}, 0.3, Deadlocking},
		"has slow sources":       {Curve{Points: []Point{steady(0.1, 3)}, Saturation: &sim.Saturation{Load: 0.1, Low: 0.1, High: 0.1}}, 0.1, AtLeast},
		"is full at their limit": {Curve{Points: []Point{steady(0.1, 3)}, Saturation: &sim.Saturation{Load: 0.1, Low: 0.1, High: 0.1}, LoadBound: 0.1}, 0.1, Located},
		"goes round a full link": {Curve{Points: []Point{steady(0.1, 30), overloaded}, LoadBound: 0.143}, 0.143, Overloaded},
		"gives up a few": {Curve{
			Points: []Point{steady(0.1, 30), {Load: 0.9, Result: sim.Result{Status: sim.Saturated, Offered: 0.9, Accepted: 0.33, Lost: 0.001, GivenUp: 1}}}, LoadBound: 0.143, Ports: 16,
		}, 0.143 + 16*0.001, Overloaded},
		"has pairs cut off": {Curve{
			Points: []Point{{Load: 0.1, Result: sim.Result{Accepted: 0.06, Lost: 0.04, Unreachable: 1, Latency: &sim.Latency{}}}, overloaded}, LoadBound: 0.25,
		}, 0.15, Overloaded},
		"has outrun its bound": {Curve{Points: []Point{steady(0.1, 30), losing(0.9, sim.Saturated, 60)}, LoadBound: 0.143}, 0.36, Overloaded},
	} {
		s := Study{Curves: []Curve{c.curve}}
		if got, basis := s.Groups()[0].Series[0].Throughput(); math.Abs(got.Mean-c.want) > 1e-9 || basis != c.basis {
			t.Errorf("a curve that %s: got %g on basis %d, want %g on %d", name, got.Mean, basis, c.want, c.basis)
		}
	}
}

func TestAnOverloadedPointLosesItsShareOfWhatWasSent(t *testing.T) {
	p := Point{Result: sim.Result{Status: sim.Saturated, Offered: 1, Accepted: 0.15, Lost: 0.1, GivenUp: 7}}
	if lost, _ := Lost(&p); math.Abs(lost.Mean-0.4) > 1e-9 {
		t.Errorf("got %g", lost.Mean)
	}
}

func TestThroughputKeepsTheBracketOfSaturation(t *testing.T) {
	s := Study{Curves: []Curve{{Silent: 0.5, Saturation: &sim.Saturation{Load: 0.27, Low: 0.16, High: 0.3}}}}
	got, _ := s.Groups()[0].Series[0].Throughput()
	if low, high := got.Range(); math.Abs(low-0.08) > 1e-9 || math.Abs(high-0.15) > 1e-9 || !got.Lopsided() {
		t.Errorf("got %+v", got)
	}
}
