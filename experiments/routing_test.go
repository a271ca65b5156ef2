package experiments_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"weak"

	"dualnet/experiments"
	"dualnet/sim"
)

func TestUGALKeepsToLinksThatHaveNoRivals(t *testing.T) {
	study, _ := run(t, parse(t, "{networks: [torus dims=8x8 routing=ugal], traffic: {pattern: shift, shift: 8}, load: 0.85, run: {precision: 0.1}}"), experiments.Options{})
	if r := study.Curves[0].Points[0].Result; r.Status != sim.OK || r.HopsMean != 2 {
		t.Errorf("the point is %s, with %g hops", r.Status, r.HopsMean)
	}
}

// Eight ports share one link, whose far end never fills, so only the router's own inputs show the jam.
func TestUGALLeavesALinkThatIsItselfTheBottleneck(t *testing.T) {
	for _, router := range []string{"switching=wormhole", "switching=cut-through", "router=booksim", "queues=output"} {
		study, _ := run(t, parse(t, "{networks: [hyperx dims=8 concentration=8 routing=ugal "+router+"], traffic: {pattern: shift, shift: 8}, load: 0.25, run: {precision: 0.1}}"), experiments.Options{})
		if r := study.Curves[0].Points[0].Result; r.Status != sim.OK {
			t.Errorf("%s: at twice what the direct links carry the point is %s, and accepts %g", router, r.Status, r.Accepted)
		}
	}
}

func TestSourceRoutesUseEveryParallelLink(t *testing.T) {
	dir := t.TempDir()
	edges, routes := filepath.Join(dir, "edges.csv"), filepath.Join(dir, "routes.csv")
	check(t, errors.Join(os.WriteFile(edges, []byte("from,to,count\na,b,3\n"), 0o600), os.WriteFile(routes, []byte("src,dst\na,b\nb,a\n"), 0o600)))
	const config = "{networks: [{topology: custom, file: %q, terminals: [a, a, a, b, b, b], routing: source, routes: %q}], traffic: {pattern: shift, shift: 3}, load: 0.6, run: {precision: 0.1}}"
	study, _ := run(t, parse(t, fmt.Sprintf(config, edges, routes)), experiments.Options{})
	if r := study.Curves[0].Points[0].Result; r.Status != sim.OK {
		t.Errorf("three links for three ports are %s, and accept %g", r.Status, r.Accepted)
	}
}

// The outputs from a group to each other group alternate.
func TestSourceRoutesUseParallelLinksThatLieApart(t *testing.T) {
	routes := filepath.Join(t.TempDir(), "routes.csv")
	check(t, os.WriteFile(routes, []byte("src,dst\n0,1\n1,2\n2,0\n"), 0o600))
	const config = "{networks: [{topology: dragonfly, p: 2, a: 1, h: 4, groups: 3, routing: source, routes: %q}], traffic: {pattern: shift, shift: 2}, load: 0.6, run: {precision: 0.1}}"
	study, _ := run(t, parse(t, fmt.Sprintf(config, routes)), experiments.Options{})
	if r := study.Curves[0].Points[0].Result; r.Status != sim.OK {
		t.Errorf("two links for two ports are %s, and accept %g", r.Status, r.Accepted)
	}
}

func TestAFaultToComeCostsAdaptiveRoutingNothing(t *testing.T) {
	const config = "{networks: [chordal-ring ports=128, chordal-ring ports=128 faults.random_channels=1 faults.from_tick=3990], load: 0.27, run: {warmup_ticks: 1000, measure_ticks: 3000}}"
	study, _ := run(t, parse(t, config), experiments.Options{})
	whole, doomed := study.Curves[0].Points[0].Result, study.Curves[1].Points[0].Result
	if math.Abs(doomed.HopsMean/whole.HopsMean-1) > 0.01 {
		t.Errorf("packets take %g hops before the fault, and %g without one", doomed.HopsMean, whole.HopsMean)
	}
}

func TestAFaultInTheLastTickChangesNoThroughput(t *testing.T) {
	const config = "{networks: ['%s %s', '%[1]s %[2]s faults.random_channels=1 faults.from_tick=2999'], load: 0.9, run: {warmup_ticks: 1000, measure_ticks: 2000}}"
	for _, network := range []string{"ccc ports=64 routing=adaptive", "dragonfly p=2", "nested levels=crossbar/8,mesh/2", "hypercube ports=32 routing=valiant"} {
		for _, router := range []string{"router=ideal", "router=booksim", "queues=output buffer_flits=8"} {
			study, _ := run(t, parse(t, fmt.Sprintf(config, network, router)), experiments.Options{})
			if whole, doomed := study.Curves[0].Points[0].Result, study.Curves[1].Points[0].Result; math.Abs(doomed.Accepted/whole.Accepted-1) > 0.002 {
				t.Errorf("%s %s accepts %g before the fault, and %g without one", network, router, doomed.Accepted, whole.Accepted)
			}
		}
	}
}

// The packets are dropped at their next router, and so do not queue up along the row.
func TestPacketsForAFailedSwitchGoNoFurther(t *testing.T) {
	const config = `{networks: [mesh dims=30 faults.switches=29 faults.from_tick=4], traffic: {pattern: hotspot, hot_ports: [29], hot_fraction: 1, arrivals: batch, batch_packets: 1}}`
	study, _ := run(t, parse(t, config), experiments.Options{})
	if r := study.Curves[0].Points[0].Result; r.Unreachable < 25 || r.Work.Ticks > 20 {
		t.Errorf("%d packets were dropped in %d ticks", r.Unreachable, r.Work.Ticks)
	}
}

// The first packet is under way when the fault cuts it off, and the second is never sent.
func TestAPacketCutOffOnItsWayHasMadeAnAttempt(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace.csv")
	check(t, os.WriteFile(trace, []byte("0,0,3,1\n50,0,3,1\n"), 0o666))
	for keys, want := range map[string]int64{
		"queues: fifo": 1, "queues: output": 1, "queues: voq": 1, "switching: circuit": 1,
		"switching: deflection": 2, // a resend counts when the flit is lost
	} {
		const config = "{networks: [{topology: mesh, dims: 4x1, faults: {channels: [2-3], from_tick: 2}, %s}], traffic: {trace: %q}}"
		study, _ := run(t, parse(t, fmt.Sprintf(config, keys, trace)), experiments.Options{})
		if r := study.Curves[0].Points[0].Result; r.Unreachable != 2 || r.Work.Attempts != want {
			t.Errorf("%s: %d had no route, after %d attempts", keys, r.Unreachable, r.Work.Attempts)
		}
	}
}

func TestRoutesRoundFaultsAreDroppedAndMadeAgainAlike(t *testing.T) {
	const config = "networks: [{topology: mesh, dims: 4x4, faults: {random_channels: 3, seed: %s}}]\nload: [0.1, 0.2]\nrun: {warmup_ticks: 0, measure_ticks: 300}"
	experiment := parse(t, fmt.Sprintf(config, fmt.Sprintf("{from: 1, to: %d}", 20+runtime.GOMAXPROCS(0))))
	first := weak.Make(experiment.Curves[0].Network())
	many, _ := run(t, experiment, experiments.Options{})
	for _, curve := range experiment.Curves[1:] {
		curve.Network()
	}
	if runtime.GC(); first.Value() != nil {
		t.Error("the first network's routes are kept")
	}
	runtime.KeepAlive(experiment)
	if one, _ := run(t, parse(t, fmt.Sprintf(config, "1")), experiments.Options{}); !reflect.DeepEqual(one.Curves[0].Points, many.Curves[0].Points) {
		t.Error("the first network's points depend on the others")
	}
}

// The link falls free in the tick in which it fails, while a packet waits for it.
func TestALinkTakesNoPacketInTheTickOfItsFailure(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace.csv")
	check(t, os.WriteFile(trace, []byte("0,0,2,8\n0,1,2,8\n"), 0o666))
	const config = "{networks: [mesh dims=3 queues=output faults.channels=1to2 faults.from_tick=10], traffic: {trace: %q}, seed: {from: 1, to: 12}}"
	study, _ := run(t, parse(t, fmt.Sprintf(config, trace)), experiments.Options{})
	for _, curve := range study.Curves {
		if lost := curve.Points[0].Result.Unreachable; lost != 1 {
			t.Errorf("seed %d: %d packets are cut off", curve.Seed, lost)
		}
	}
}

// Between its ends lies the bottom of the up*/down* order, so that an escape would go all the way round.
func TestALoneFlowKeepsToItsShortestPath(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace.csv")
	check(t, os.WriteFile(trace, []byte(strings.Repeat("0,2,4,8\n", 20)), 0o666))
	const config = "{networks: [{topology: custom, edges: [0-1, 1-2, 2-3, 3-4, 4-5, 5-0], escape_ticks: [auto, 0]}], traffic: {trace: %q}}"
	study, _ := run(t, parse(t, fmt.Sprintf(config, trace)), experiments.Options{})
	if patient, hasty := study.Curves[0].Points[0].Result.HopsMean, study.Curves[1].Points[0].Result.HopsMean; patient != 3 || hasty <= 3 {
		t.Errorf("its packets pass %g routers, and %g if they do not wait", patient, hasty)
	}
}

// Each shift sends a whole group over one or two global links, and passes an Omega without a conflict.
func TestTheOrderOfAnAllToAllSuitsSomeNetworks(t *testing.T) {
	for network, faster := range map[string]int{"omega ports=64": 0, "dragonfly ports=72": 1} {
		study, _ := run(t, parse(t, "traffic: {pattern: all-to-all, sink_order: [shift, random]}\nnetworks: "+network), experiments.Options{})
		if quick, slow := study.Curves[faster].Points[0].Result.Completion, study.Curves[1-faster].Points[0].Result.Completion; 4*quick > 3*slow {
			t.Errorf("%s takes %d ticks in the order that suits it, and %d in the other", network, quick, slow)
		}
	}
}
