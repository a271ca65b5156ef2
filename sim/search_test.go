package sim_test

import (
	"math"
	"slices"
	"testing"

	"dualnet/sim"
)

func TestSearchFindsKnownSaturation(t *testing.T) {
	slow := idealJob(t, 64, oneFlit(), 0)
	slow.Model = ideal{sinks: 64, flitTicks: 3, flight: 2}
	for _, c := range []struct {
		name        string
		job         sim.Job
		want, share float64
	}{
		{"every sink", slow, 1.0 / 3, 0.01},
		{"one sink", idealJob(t, 64, hotspot(), 0), 1 / (1 + 0.05*63), 0.04},
		{"none", idealJob(t, 64, oneFlit(), 0), 1, 0.01},
	} {
		got, err := sim.FindSaturation(t.Context(), c.job)
		if err != nil || !near(got.Load, c.want, c.share) || got.Low > got.Load || got.High < got.Load || got.High > 1.1*got.Low {
			t.Errorf("%s: got %+v, %v; want %v", c.name, got, err, c.want)
		}
	}
}

func TestAutoLoads(t *testing.T) {
	job := idealJob(t, 4, oneFlit(), 0)
	for load := 1e-5; load < 0.96; load *= 1.003 {
		loads := sim.AutoLoads(job, sim.Saturation{Load: load, Low: load / 1.03, High: min(1, load*1.03)})
		below, past := loads[:len(loads)-1], loads[len(loads)-1]
		if top := below[len(below)-1]; len(below) < 8 || top <= 0.9*load || top > 0.96*load || past <= load || past > 1 || !slices.IsSorted(loads) {
			t.Fatalf("saturation %v: loads %v", load, loads)
		}
		for _, x := range loads {
			digits := x * math.Pow10(2-int(math.Floor(math.Log10(x)+1e-9)))
			if math.Abs(digits/5-math.Round(digits/5)) > 1e-9 {
				t.Fatalf("saturation %v: %v is not round", load, x)
			}
		}
	}
}

func TestASearchKeepsBelowTheLoadBound(t *testing.T) {
	settings := hotspot()
	settings.HotFraction = new(0.002)
	job := idealJob(t, 256, settings, 0)
	job.LoadBound = 1 / (1 + 0.002*255)
	if got, err := sim.FindSaturation(t.Context(), job); err != nil || !near(got.Load, job.LoadBound, 0.02) || got.High > job.LoadBound {
		t.Errorf("got %+v, %v; want %v", got, err, job.LoadBound)
	}
}
