package experiments_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dualnet/experiments"
	"dualnet/sim"
)

func everyEngine() []string {
	return []string{
		"switching=wormhole", "switching=cut-through", "switching=store-and-forward", "queues=output", "queues=voq", "queues=output buffer_flits=4",
		"switching=bufferless slotted=false", "switching=circuit", "switching=deflection",
	}
}

// replaying returns a config that sends some rows of tick,src,dst,flits,dependencies through a network.
func replaying(t *testing.T, network, rows string) string {
	t.Helper()
	trace := filepath.Join(t.TempDir(), "trace.csv")
	check(t, os.WriteFile(trace, []byte("tick,src,dst,flits,dependencies\n"+rows), 0o600))
	return fmt.Sprintf("networks: %s\ntraffic: {trace: %q}", network, trace)
}

func onlyResult(t *testing.T, config string, set ...string) sim.Result {
	t.Helper()
	study, _ := run(t, parse(t, config, set...), experiments.Options{})
	return study.Curves[0].Points[0].Result
}

// Engines report an arrival as soon as it is certain, which for a long packet is long before its tick.
func TestATraceEndsWhenItsLastFlitArrives(t *testing.T) {
	for _, engine := range everyEngine() {
		config := replaying(t, "mesh dims=2x2 "+engine, "0,0,3,5000,\n")
		whole, flits := onlyResult(t, config), 0.0
		for _, load := range whole.ChannelLoads {
			flits += float64(load) * float64(whole.MeasureTicks)
		}
		if math.Abs(flits-3*5000) > 0.1 {
			t.Errorf("%s: three links carried %g flits in all", engine, flits)
		}
		if cut := onlyResult(t, config, "run.max_ticks=1000"); cut.Status != sim.Unconverged || cut.Accepted != 0 {
			t.Errorf("%s: cut short, it is %s and has accepted %g", engine, cut.Status, cut.Accepted)
		}
	}
}

func TestLinksWithoutDelayNeverMakeAnAnswerLate(t *testing.T) {
	const packets = 20
	var chain, apart strings.Builder
	for i := range packets {
		fmt.Fprintf(&chain, "0,%d,%d,1,%d\n", i%2, 1-i%2, i-1)
		fmt.Fprintf(&apart, "%d,%d,%d,1,\n", 10*i, i%2, 1-i%2)
	}
	for _, engine := range everyEngine() {
		network := "crossbar ports=2 link_ticks=0 " + engine
		if got := onlyResult(t, replaying(t, network, apart.String())); got.Latency.Mean != 1 {
			t.Errorf("%s: a lone packet takes %g ticks", engine, got.Latency.Mean)
		}
		if got := onlyResult(t, replaying(t, network+" receive_ticks=1", chain.String())); got.Completion != 2*packets {
			t.Errorf("%s: with an overhead, the chain ends at tick %d", engine, got.Completion)
		}
		config := replaying(t, network, chain.String())
		if _, err := experiments.Parse(config); err != nil {
			if !strings.Contains(err.Error(), "link_ticks: cannot be 0") {
				t.Errorf("%s: %v", engine, err)
			}
		} else if got := onlyResult(t, config); got.Completion != packets {
			t.Errorf("%s: the chain ends at tick %d", engine, got.Completion)
		}
	}
}

func TestALostPacketIsNotOvertaken(t *testing.T) {
	got := onlyResult(t, "{networks: crossbar ports=16 switching=bufferless retry.max_attempts=1, traffic: {packet_flits: 1, message_flits: 8}, load: 0.3, run: {measure_ticks: 5000}}")
	if got.GivenUp == 0 || got.Transactions.OutOfOrder != 0 {
		t.Errorf("with %d packets lost and one path, %g are out of order", got.GivenUp, got.Transactions.OutOfOrder)
	}
}
