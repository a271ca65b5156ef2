package experiments_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dualnet/experiments"
	"dualnet/sim"
)

// Every source sends in the same tick, again and again, and some to one sink.
func TestTiesFavourNoSource(t *testing.T) {
	const rounds = 3000
	for _, rivals := range [][]int32{{0, 1}, {0, 8}, {0, 13}, {0, 1, 2}, {3, 4, 6, 15}} {
		var rows strings.Builder
		for i := range int32(16 * rounds) {
			src, dst := i%16, i%16
			if slices.Contains(rivals, src) {
				dst = rivals[0]
			}
			fmt.Fprintf(&rows, "%d,%d,%d,1\n", i/16*100, src, dst)
		}
		trace := filepath.Join(t.TempDir(), "trace.csv")
		check(t, os.WriteFile(trace, []byte(rows.String()), 0o666))
		for _, keys := range []string{"switching=wormhole", "switching=cut-through", "queues=output", "queues=output buffer_flits=16", "switching=deflection"} {
			job := parse(t, fmt.Sprintf("{networks: [crossbar ports=16 %s], traffic: {trace: %q}}", keys, trace)).Curves[0].Job
			var wins [16]float64
			job.Log = func(r sim.Record) {
				if r.Arrived-r.Packet.Created == 3 {
					wins[r.Packet.Src]++
				}
			}
			_, err := sim.Run(t.Context(), job)
			check(t, err)
			if slices.ContainsFunc(rivals, func(src int32) bool { return math.Abs(wins[src]/rounds-1/float64(len(rivals))) > 0.035 }) {
				t.Errorf("%s: among %v, the sources win %v", keys, rivals, wins)
			}
		}
	}
}

func TestBoundedVirtualOutputQueuesFavourNoSource(t *testing.T) {
	const config = "{networks: [omega ports=8 queues=voq buffer_flits=2], traffic: {packet_flits: 1}, load: 1, run: {warmup_ticks: 1000, measure_ticks: 100000}}"
	study, _ := run(t, parse(t, config), experiments.Options{})
	if fairness := study.Curves[0].Points[0].Result.Fairness; fairness < 0.99998 {
		t.Errorf("fairness is %g", fairness)
	}
}

func TestUGALTakesBothWaysHalfWayRoundARing(t *testing.T) {
	for _, keys := range []string{"queues=fifo", "queues=output", "switching=circuit", "switching=bufferless", "switching=deflection"} {
		config := fmt.Sprintf("{networks: [ring ports=4 routing=ugal %s], traffic: {pattern: shift, shift: 2, packet_flits: 1}, load: 0.02, run: {warmup_ticks: 0, measure_ticks: 50000}}", keys)
		study, _ := run(t, parse(t, config), experiments.Options{})
		if links := study.Curves[0].Points[0].Result.ChannelLoads; math.Abs(float64(links[0]/(links[0]+links[1]))-0.5) > 0.1 {
			t.Errorf("%s: the two ways carry %v", keys, links[:2])
		}
	}
}
