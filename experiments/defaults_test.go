package experiments_test

import (
	"math"
	"strings"
	"testing"

	"dualnet/experiments"
	"dualnet/sim"
)

func TestTheDefaultWindowKeepsAPortWithMixedSizesBusy(t *testing.T) {
	const config = "{networks: [omega ports=16 switching=bufferless slotted=false], traffic: {pattern: identity, mix_flits: [1, 9], mix_weights: [3, 1]}, load: 0.9, run: {precision: 0.1}}"
	if study, _ := run(t, parse(t, config), experiments.Options{}); study.Curves[0].Points[0].Result.Status != sim.OK {
		t.Errorf("without conflicts it accepts %g of 0.9", study.Curves[0].Points[0].Result.Accepted)
	}
}

func TestDefaultsOfBufferlessRunsFollowTheirPathsAndLengths(t *testing.T) {
	for config, want := range map[string]string{
		// The longest path has 17 routers and 18 links.
		"networks: [torus dims=16x16 switching=bufferless]": "ack_ticks: 70",
		"networks: [crossbar ports=2 switching=bufferless slotted=false link_ticks=5], traffic: {arrivals: closed-loop, packet_flits: 1}": "window: 23",
	} {
		if resolved := parse(t, "{"+config+"}").Resolved; !strings.Contains(resolved, want) {
			t.Errorf("%s lacks %s", resolved, want)
		}
	}
	// Four lanes take 1 and 2 periods of 4 ticks for a mean of 3 flits.
	job := parse(t, "{networks: [dual p=4 lanes=4 slotted=false], traffic: {mix_flits: [1, 5]}}").Curves[0].Job
	if capacity := job.Model.Facts().Capacity; math.Abs(capacity-0.5) > 1e-9 {
		t.Errorf("a port's capacity is %g", capacity)
	}
}
