package experiments_test

import (
	"fmt"
	"io"
	"runtime"
	"testing"

	"dualnet/experiments/runner"
	"dualnet/experiments/table"
)

// BenchmarkStudy runs 10,000 points on the cheapest networks, at the default precision or cut short. It reports the share of
// all cores' time that passes outside simulation, from reading the config to writing the report. Idle time is outside.
func BenchmarkStudy(b *testing.B) {
	const tenLoads = "load: {from: 0.01, to: 0.1, step: 0.01}"
	for _, network := range []struct{ name, keys, run string }{
		{"dual16", "topology: dual, p: 2, stages: 2", ""},
		{"dual64", "topology: dual, p: 2, stages: 3", ""},
		{"omega16", "topology: omega, ports: 16, radix: 4", ""},
		{"short", "topology: omega, ports: 64, radix: 4", "\nrun: {warmup_ticks: 1000, measure_ticks: 5000}"},
	} {
		for _, shape := range []struct{ name, config string }{
			{"loads", "networks: [{%s, send_ticks: {from: 1, to: 10}}]\nload: {from: 0.0001, to: 0.1, step: 0.0001}"},
			{"curves", "networks: [{%s, send_ticks: {from: 1, to: 100}, receive_ticks: {from: 1, to: 50}}]\nload: [0.05, 0.1]"},
			{"seeds", "networks: [{%s}]\nseed: {from: 1, to: 10000}\nload: 0.1"},
			{"traffics", "networks: [{%s, send_ticks: [0, 1, 2, 3]}]\ntraffic: {pattern: hotspot, hot_fraction: {from: 0.0001, to: 0.025, step: 0.0001}}\n" + tenLoads},
		} {
			b.Run(network.name+"/"+shape.name, func(b *testing.B) { benchmarkStudy(b, fmt.Sprintf(shape.config, network.keys)+network.run) })
		}
	}
}

func benchmarkStudy(b *testing.B, config string) {
	var simulating float64 // seconds
	points := 0
	for b.Loop() {
		r, err := runner.New(parse(b, config), runner.Options{Dir: b.TempDir(), OwnsProcess: true})
		check(b, err)
		missing, err := r.Missing(r.Units())
		check(b, err)
		check(b, r.BeginAndSimulate(b.Context(), missing))
		result, err := r.Finish(b.Context())
		check(b, err)
		check(b, table.Summarize(io.Discard, result))
		simulating, points = simulating+r.TimeSimulating().Seconds(), points+len(missing)
	}
	b.ReportMetric(1000*simulating/float64(points), "ms/point")
	b.ReportMetric(100-100*simulating/b.Elapsed().Seconds()/float64(runtime.GOMAXPROCS(0)), "%outside")
}
