package experiments_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dualnet/experiments"
	"dualnet/sim"
)

func TestTheSearchEnclosesHardSaturationLoads(t *testing.T) {
	long(t)
	for _, c := range []struct {
		config      string
		bound, want float64
	}{
		// Bursts hide a slight overload of the hot sink, whose bound is not given.
		{"{networks: [crossbar ports=16 outputs=8 combining=true], traffic: {pattern: hotspot, hot_fraction: 0.3, mix_flits: [1, 9], mix_weights: [3, 1], arrivals: on-off}}", 0, 1 / 3.8},
		// The load, from runs of 2 million ticks, is just below the bound, which gives no slope.
		{"{networks: [shuffle-exchange ports=8 switching=cut-through queues=voq], traffic: {pattern: hotspot, hot_fraction: 0.3, packet_flits: 4}}", 0.3125, 0.28},
	} {
		job := parse(t, c.config).Curves[0].Job
		job.LoadBound = c.bound
		if got, err := sim.FindSaturation(t.Context(), job); err != nil || got.Low > c.want || got.High < c.want || got.High > 1.1*got.Low {
			t.Errorf("%s: got %+v, %v; want %g", c.config, got, err, c.want)
		}
	}
}

// Runs of 80 million ticks give 0.525. A search of 400,000 packets would see only 1,600 messages.
func TestTheSearchWaitsForEnoughMessages(t *testing.T) {
	long(t)
	job := parse(t, "{networks: omega ports=4, traffic: {message_flits: 2048}}").Curves[0].Job
	const want = 0.525
	if got, err := sim.FindSaturation(t.Context(), job); err != nil || got.Low > want || got.High < want {
		t.Errorf("got %+v, %v", got, err)
	}
}

// This ring carries 0.124 for long, but then jams, and accepts less than half of that.
func TestTheIntervalReachesDownToWhatAJammedNetworkAccepts(t *testing.T) {
	long(t)
	study, _ := run(t, parse(t, "{networks: ring ports=16 router=booksim, traffic: {packet_flits: 1}, run: {warmup_ticks: 0, measure_ticks: 1000}}"), experiments.Options{})
	got, located := study.Groups()[0].Series[0].SaturationLoad()
	if low, _ := got.Range(); !located || low > 0.062 || got.Mean < 0.12 {
		t.Errorf("got %+v", got)
	}
}

func TestACurveEndsWhereItsBurstsNeverPause(t *testing.T) {
	const config = "{networks: omega ports=4, traffic: {arrivals: on-off, off_ticks: 100, on_load: 0.3, packet_flits: 4}, run: {precision: 0.2}}"
	study, _ := run(t, parse(t, config), experiments.Options{Dir: t.TempDir()})
	points := study.Curves[0].Points
	if last := points[len(points)-1]; last.Load != 0.3 || last.Result.Status != sim.OK || last.Result.Accepted < 0.29 {
		t.Errorf("at load %g: %s, with %g accepted", last.Load, last.Result.Status, last.Result.Accepted)
	}
}

// Nine ninths add up to a little over 1.
func TestAnEvenMatrixOffersTheTopLoad(t *testing.T) {
	var rows strings.Builder
	for src := range 10 {
		rows.WriteString(strings.Repeat("1,", src) + "0" + strings.Repeat(",1", 9-src) + "\n")
	}
	matrix := filepath.Join(t.TempDir(), "matrix.csv")
	check(t, os.WriteFile(matrix, []byte(rows.String()), 0o666))
	const config = "{networks: crossbar ports=10, traffic: {matrix: %q, %s}, load: %g}"
	parse(t, fmt.Sprintf(config, matrix, "packet_flits: 1", 1.0))
	study, _ := run(t, parse(t, fmt.Sprintf(config, matrix, "arrivals: on-off, off_ticks: 100, on_load: 0.3", 0.3)), experiments.Options{})
	if r := study.Curves[0].Points[0].Result; r.Status != sim.OK || r.Accepted < 0.29 {
		t.Errorf("%s, with %g accepted", r.Status, r.Accepted)
	}
}
