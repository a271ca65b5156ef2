package experiments_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"dualnet/experiments"
	"dualnet/experiments/reference"
	"dualnet/experiments/runner"
	"dualnet/experiments/store"
	"dualnet/sim"
	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/random"
	"dualnet/traffic"
	"dualnet/traffic/pattern"
	"dualnet/traffic/workload"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// long marks a test of statistics, which -short leaves out: it would take minutes under the race detector.
func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("simulates for long")
	}
}

func parse(t testing.TB, text string, set ...string) *experiments.Experiment {
	t.Helper()
	experiment, err := experiments.Parse(text, set...)
	check(t, err)
	return experiment
}

// run returns the study, and how many points and searches it took.
func run(t testing.TB, experiment *experiments.Experiment, options experiments.Options) (*experiments.Study, int) {
	t.Helper()
	steps := 0
	options.NoFigures, options.Progress = true, func(done, _ int) { steps = done }
	study, err := experiments.Run(t.Context(), experiment, options)
	check(t, err)
	return study, steps
}

// published returns the files of a results folder, without the store.
func published(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, store.Folder) {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(text)
		}
		return err
	}))
	return files
}

func sameFiles(t *testing.T, got, want map[string]string) {
	t.Helper()
	if len(got) != len(want) || want["results.csv"] == "" {
		t.Errorf("got the files %v, want %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	for name, text := range want {
		if got[name] != text {
			t.Errorf("%s differs", name)
		}
	}
}

const small = `
seed: [1, 2]
networks:
  - {topology: dual, p: 2, stages: 2}
  - {topology: benes, ports: 16, switching: [wormhole, circuit], queues: [fifo, voq]}
traffic: {packet_flits: 4}
load: [0.1, 0.9]
run: {warmup_ticks: 100, measure_ticks: 500, packet_log: true}`

func TestJobsChangeNoByte(t *testing.T) {
	for _, text := range []string{
		small,
		"networks: [{topology: crossbar, ports: 4, queues: output}]\ntraffic: {pattern: hotspot, hot_fraction: 1, packet_flits: 1}\nrun: {measure_ticks: 500}",
		"networks: [{topology: omega, ports: 4096, radix: 8}]\nload: 0.3\nrun: {warmup_ticks: 20, measure_ticks: 60}", // one run on several cores
	} {
		one, several := t.TempDir(), t.TempDir()
		run(t, parse(t, text), experiments.Options{Dir: one, Jobs: 1})
		run(t, parse(t, text), experiments.Options{Dir: several, Jobs: 5})
		sameFiles(t, published(t, several), published(t, one))
	}
}

func TestInterruptedAndConcurrentRunsGiveTheSameFiles(t *testing.T) {
	whole, broken := t.TempDir(), t.TempDir()
	want, points := run(t, parse(t, small), experiments.Options{Dir: whole})

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := experiments.Run(ctx, parse(t, small), experiments.Options{Dir: broken, Jobs: 1, Progress: func(done, _ int) {
		if done == 5 {
			interrupt()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	partial, err := experiments.LoadStudy(broken)
	check(t, err)
	stored := 0
	for _, curve := range partial.Curves {
		stored += len(curve.Points)
	}
	if stored != 5 || points != 16 {
		t.Errorf("%d of %d points were stored, want 5 of 16", stored, points)
	}

	var both sync.WaitGroup
	for range 2 {
		experiment := parse(t, small)
		both.Go(func() {
			if _, err := experiments.Run(t.Context(), experiment, experiments.Options{Dir: broken, NoFigures: true}); err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	sameFiles(t, published(t, broken), published(t, whole))
	got, err := experiments.LoadStudy(broken)
	if check(t, err); fmt.Sprint(got.Curves[0].Cost) != fmt.Sprint(want.Curves[0].Cost) || !reflect.DeepEqual(got.Curves[0].Points[0].Result.Latency, want.Curves[0].Points[0].Result.Latency) {
		t.Error("the stored study is not the one that was returned")
	}
}

func TestAnEditRunsOnlyItsNewPoints(t *testing.T) {
	options := experiments.Options{Dir: t.TempDir()}
	run(t, parse(t, small), options)
	first := published(t, options.Dir)["results.csv"]
	for _, edit := range []struct {
		set string
		new int
	}{
		{"load=[0.9, 0.5, 0.1]", 8}, {"seed=[2, 3]", 8}, {"networks.dual.name=K2", 0}, {"tick_ps=50", 0}, {"networks.benes.vcs=3", 4}, {"traffic.packet_flits=2", 16},
	} {
		if _, points := run(t, parse(t, small, edit.set), options); points != edit.new {
			t.Errorf("%s ran %d points, want %d", edit.set, points, edit.new)
		}
	}
	if published(t, options.Dir)["earlier/1/results.csv"] != first {
		t.Error("the first results.csv was not kept")
	}
}

func TestAnUnfinishedCurveShowsItsStoredPoints(t *testing.T) {
	experiment, options := parse(t, "{networks: [crossbar ports=2], run: {measure_ticks: 500, packet_log: true}}"), experiments.Options{Dir: t.TempDir(), NoFigures: true}
	study, _ := run(t, experiment, options)
	logs, _ := filepath.Glob(filepath.Join(options.Dir, "packets", "*"))
	if err := os.Remove(logs[0]); err != nil {
		t.Fatal(err)
	}
	r, err := runner.New(experiment, options)
	if err != nil {
		t.Fatal(err)
	}
	var list strings.Builder
	if err := r.List(&list, r.Units()); err != nil || !strings.Contains(list.String(), fmt.Sprintf("points stored: %d)", len(study.Curves[0].Points)-1)) {
		t.Errorf("got %v and\n%s", err, &list)
	}
}

// One file names the same nodes, which are other ports in each network.
func TestNetworksThatShareAMatrixEachReadItByTheirOwnNames(t *testing.T) {
	matrix := filepath.Join(t.TempDir(), "matrix.csv")
	check(t, os.WriteFile(matrix, []byte(",a,b,c\na,0,1,0\nb,0,0,0\nc,0,0,0\n"), 0o600))
	const networks = "[{topology: custom, edges: [a-b, b-c], vcs: [2, 3]}, {topology: custom, edges: [c-b, b-a]}]"
	study, _ := run(t, parse(t, fmt.Sprintf("{networks: %s, traffic: {matrix: %q}, load: 0.1, run: {measure_ticks: 2000}}", networks, matrix)), experiments.Options{})
	for i, sender := range []int{0, 0, 2} {
		for port, source := range study.Curves[i].Points[0].Result.Sources {
			if (source.Offered > 0) != (port == sender) {
				t.Errorf("curve %d: port %d offers %g, and only port %d should send", i, port, source.Offered, sender)
			}
		}
	}
}

func TestSeedsShareTheLoadsOfTheFirst(t *testing.T) {
	const config = "{networks: [mesh dims=3x3], traffic: {pattern: random-permutation, packet_flits: 2}, seed: [1, 2, 3], run: {measure_ticks: 500}}"
	whole, split := experiments.Options{Dir: t.TempDir()}, experiments.Options{Dir: t.TempDir()}
	study, steps := run(t, parse(t, config), whole)
	series := study.Groups()[0].Series[0]
	if series.LoadBound == study.Curves[0].LoadBound {
		t.Fatal("the seeds are too alike to show anything")
	}
	if loads := len(study.Curves[0].Points); len(series.Samples) != loads || steps != 3*(1+loads) {
		t.Errorf("%d steps gave %d loads, of which the first seed has %d", steps, len(series.Samples), loads)
	}

	r, err := runner.New(parse(t, config), runner.Options{Dir: split.Dir})
	check(t, err)
	check(t, r.Simulate(t.Context(), r.Units()[2:])) // as a shard that lacks the first seed
	if _, rest := run(t, parse(t, config), split); rest != steps*2/3-1 {
		t.Errorf("%d of %d steps were left", rest, steps)
	}
	sameFiles(t, published(t, split.Dir), published(t, whole.Dir))
}

func TestAFileEditedDuringARunStoresNothing(t *testing.T) {
	trace, options := filepath.Join(t.TempDir(), "trace.csv"), experiments.Options{Dir: t.TempDir()}
	check(t, os.WriteFile(trace, []byte("tick,src,dst,flits\n0,0,1,1\n"), 0o666))
	experiment := parse(t, "networks: omega ports=4", "traffic.trace="+trace, "run.packet_log=true")
	check(t, os.WriteFile(trace, []byte("tick,src,dst,flits\n0,0,1,10\n"), 0o666))
	if _, err := experiments.Run(t.Context(), experiment, options); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
	if study, err := experiments.LoadStudy(options.Dir); err != nil || study.Curves[0].Points != nil {
		t.Errorf("a point was stored under the old content's key (%v)", err)
	}
	if logs, _ := filepath.Glob(filepath.Join(options.Dir, "packets", "*.csv")); logs != nil {
		t.Errorf("it left the logs %v", logs)
	}
}

func TestResolvedConfigGivesTheSameResults(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	run(t, parse(t, small, "traffic.packet_flits=[2, 4]"), experiments.Options{Dir: first})
	again, err := experiments.Load(filepath.Join(first, runner.ResolvedFile))
	check(t, err)
	run(t, again, experiments.Options{Dir: second})
	sameFiles(t, published(t, second), published(t, first))
}

func TestAnswersEqualTheTextbook(t *testing.T) {
	for _, known := range []struct {
		network, traffic string
		latency, bound   float64
	}{
		{"mesh dims=8x8", "uniform", 2*6.25 + 1 + 7, 0.5}, // 5.25 links between routers on average
		{"mesh dims=8x8 routing=adaptive", "uniform", 2*6.25 + 1 + 7, 0.5},
		{"mesh dims=4x8 routing=west-first", "uniform", 2*4.875 + 1 + 7, 0.5},
		{"shuffle-exchange ports=2 switching=circuit", "uniform", 0, 1},
		{"shuffle-exchange ports=2 switching=store-and-forward", "uniform", 2 + 1 + 2*7, 1},
		{"shuffle-exchange ports=8", "{pattern: identity, active_ports: 1}", 0, 0.5}, // it passes one link twice
		{"shuffle-exchange ports=8 switching=bufferless slotted=false", "{pattern: identity, active_ports: 1}", 2*3 + 1 + 7, 1},
		{"ring ports=4 direction=one-way routing=valiant", "uniform", 0, 1.0 / 3}, // a worm may meet its tail
		{"mesh dims=4x4 switching=deflection routing=adaptive", "uniform", 2*3.5 + 1 + 7, 1},
		{"mesh dims=4x4 switching=deflection routing=valiant", "uniform", 0, 1},
		{"custom edges=a-b,b-c,a-c/2 switching=deflection", "uniform", 0, 1},
		{"hypercube ports=128 routing=valiant faults.random_channels=1", "hotspot", 0, 1 / (1 + 0.05*127)},
		{"custom edges=a-b/20", "{packet_flits: 32}", 0, 1},
		{"dual p=4 stages=2 lanes=4 switching=wormhole", "{mix_flits: [1, 5]}", 2*4 + 1 + 4/2, 0.5},
		{"dual p=4 stages=2 lanes=4 switching=wormhole", "{mix_flits: [4, 8]}", 2*4 + 1 + 4/2, 1},
		{"dual p=2 stages=4 lanes=2 switching=wormhole", "{pattern: identity, packet_flits: 1}", 2*8 + 1, 0.25}, // four flows on two ticks, each in one lane
		{"mesh dims=8x8", "{message_flits: 64}", 0, 0.5},
		{"mesh dims=8x8", "transpose", 2*6.25 + 1 + 7, 1.0 / 7},
		{"omega ports=64 send_ticks=3", "hotspot", 2*6 + 1 + 7 + 3, 1 / (1 + 0.05*63)},
		{"omega ports=64", "bit-reversal", 2*6 + 1 + 7, 1.0 / 8},
		{"omega ports=4096 radix=8", "uniform", 2*4 + 1 + 7, 1}, // from here, too many pairs to follow in so short a run
		{"omega ports=4096 radix=8", "hotspot", 2*4 + 1 + 7, 1 / (1 + 0.05*4095)},
		{"dual p=4 stages=3 switching=wormhole active_ports=512", "uniform", 2*6 + 1 + 7*4, 0.25},
		{"mesh dims=32x32", "uniform", 0, 0},
		{"mesh dims=32x32", "{pattern: hotspot, self: false, hot_ports: [3, 9], hot_fraction: 0.5}", 0, 1 / (0.5 + 0.5 + 1022*0.25)},
		{"crossbar ports=64 active_ports=8", "hotspot", 2 + 1 + 7, 1 / (1 + 0.05*7)},
		{"dual p=4 stages=2 lanes=2 switching=wormhole", "uniform", 2*4 + 1 + 3*4, 0.5},
	} {
		text := fmt.Sprintf("networks: %s\ntraffic: %s\nload: 0.01\nrun: {warmup_ticks: 0, measure_ticks: 1}", known.network, known.traffic)
		study, _ := run(t, parse(t, text), experiments.Options{})
		if got := study.Curves[0]; math.Abs(got.ZeroLoadLatency-known.latency) > 1e-6 || math.Abs(got.LoadBound-known.bound) > 1e-6 {
			t.Errorf("%v: latency %v, bound %v", known, got.ZeroLoadLatency, got.LoadBound)
		}
	}
}

func TestLanesAndQueuesChangeNoCountOfFlits(t *testing.T) {
	const networks = "networks: [{topology: dual, p: 4, stages: 1, lanes: 2, switching: [bufferless, cut-through, circuit], queues: [fifo, output]}]"
	study, _ := run(t, parse(t, networks+"\ntraffic: {pattern: identity, mix_flits: [1, 5]}\nload: 0.05\noptics: {}"), experiments.Options{})
	for _, curve := range study.Curves {
		r := curve.Points[0].Result
		if last := float64(r.ChannelLoads[len(r.ChannelLoads)-1]); math.Abs(last-0.05) > 0.005 {
			t.Errorf("%s: the last sink's link carries %g", curve.Label, last)
		}
	}
	if fifo, output := study.Curves[1].Points[0].Power.EnergyPJ, study.Curves[2].Points[0].Power.EnergyPJ; math.Abs(fifo-output) > 0.02*fifo {
		t.Errorf("a bit takes %g pJ through input queues, and %g through output queues", fifo, output)
	}
}

func TestOnlyLinkedPortsHaveBuffers(t *testing.T) {
	curves := parse(t, "networks: [{topology: mesh, dims: 4x4, queues: [output, voq], buffer_flits: 8}]").Curves
	if output, voq := curves[0].About.Cost.BufferedFlits, curves[1].About.Cost.BufferedFlits; output != 8*(48+16) || voq != 8*(4*9+8*16+4*25) {
		t.Errorf("got %d and %d", output, voq)
	}
}

func TestASearchReportsItsDeadlock(t *testing.T) {
	long(t)
	options := experiments.Options{Dir: t.TempDir()}
	study, _ := run(t, parse(t, "{networks: [ring ports=8 routing=shortest vcs=1], run: {measure_ticks: 300, packet_log: true}}"), options)
	points := study.Curves[0].Points
	if last := points[len(points)-1]; last.Result.Status != sim.Deadlocked || len(last.Result.Deadlock) < 2 || last.Load != study.Curves[0].Saturation.High || len(fmt.Sprint(last.Load)) > len("0.125") {
		t.Errorf("the last point is %+v, and saturation %+v", last, study.Curves[0].Saturation)
	}
	files := published(t, options.Dir)
	if logs := strings.Count(files["results.csv"], "packets/"); logs != len(points)-1 || files["deadlocks.csv"] == "" {
		t.Errorf("%d points name %d logs, and the cycle is %q", len(points), logs, files["deadlocks.csv"])
	}
	if stored, err := experiments.LoadStudy(options.Dir); err != nil || !reflect.DeepEqual(stored.Curves[0].Saturation, study.Curves[0].Saturation) {
		t.Errorf("it opens as another (%v)", err)
	}
	const config = "{networks: [ring ports=8 routing=shortest vcs=1], run: {measure_ticks: 300, packet_log: %t}, load: %v}"
	run(t, parse(t, fmt.Sprintf(config, false, points[len(points)-1].Load)), options)
	if run(t, parse(t, fmt.Sprintf(config, true, "auto")), options); published(t, options.Dir)["results.csv"] != files["results.csv"] {
		t.Error("a point that is stored at the deadlock's load changes the results")
	}
}

func TestSpreadsAreComparedOnTheSameRouters(t *testing.T) {
	const config = "{networks: [hypercube ports=8], traffic: {pattern: broadcast, spread: [unicasts, tree]}, load: 0.1, run: {measure_ticks: 500}}"
	experiment := parse(t, config)
	for _, planned := range []*experiments.Experiment{experiment, parse(t, experiment.Resolved)} {
		study, _ := run(t, planned, experiments.Options{})
		if unicasts, tree := study.Curves[0], study.Curves[1]; unicasts.Cost.BufferedFlits != tree.Cost.BufferedFlits || unicasts.Points[0].Result.Work.Counters.LinkFlits == 0 {
			t.Errorf("unicasts have %d flits of buffers, and trees %d", unicasts.Cost.BufferedFlits, tree.Cost.BufferedFlits)
		}
	}
}

// broken is a funnel whose routing fails once it has been checked, or whose sinks are in the wrong order.
type broken struct {
	funnel
	mirrored bool
	calls    atomic.Int32
}

func (b *broken) Build() (*topology.Network, error) {
	network, err := b.funnel.Build()
	network.Routing = topology.Steered{Steering: b}
	return network, err
}

func (b *broken) Output(router, dst int) int {
	if b.calls.Add(1) > 3000 {
		panic("worn out")
	}
	if b.mirrored {
		dst = b.Ports - 1 - dst
	}
	return router * dst
}

func TestANewTopologyIsCheckedAsItIsLoaded(t *testing.T) {
	loader := experiments.Loader{Topologies: []topology.Kind{{Name: "mirror", New: func() topology.Spec { return &broken{mirrored: true} }}}}
	if _, err := loader.Parse("networks: [mirror]"); err == nil || !strings.Contains(err.Error(), "a packet reaches sink") {
		t.Errorf("got %v", err)
	}
}

func TestAJobRefusesWhatItWasNotPlannedFor(t *testing.T) {
	trafficOf := func(config string) traffic.Plan { return parse(t, config).Curves[0].Job.Traffic }
	for want, change := range map[string]func(*sim.Job){
		"planned for 4": func(job *sim.Job) { job.Traffic = trafficOf("networks: omega ports=4\ntraffic: {packet_flits: 20}") },
		"more ports":    func(job *sim.Job) { job.Traffic = trafficOf("networks: omega ports=8\ntraffic: {packet_flits: 4}") },
		"copy packets": func(job *sim.Job) {
			job.Traffic = trafficOf("networks: omega ports=4\ntraffic: {packet_flits: 4, pattern: broadcast, spread: tree}")
		},
		"negative":      func(job *sim.Job) { job.Flow.SendTicks = -1 },
		"needs a Model": func(job *sim.Job) { job.Model = nil },
	} {
		job := parse(t, "networks: omega ports=4 switching=cut-through\ntraffic: {packet_flits: 4}").Curves[0].Job
		job.Load = 0.1
		change(&job)
		if _, err := sim.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEditedJobNeverGetsTheStoredPointsOfItsConfig(t *testing.T) {
	for _, edit := range []func(*sim.Job){func(job *sim.Job) { job.Seed = 7 }, func(job *sim.Job) { *job.Length.WarmupTicks = 5000 }} {
		experiment, options := parse(t, "{networks: omega ports=4, load: 0.1, run: {warmup_ticks: 100}}"), experiments.Options{Dir: t.TempDir()}
		run(t, experiment, options)
		edit(&experiment.Curves[0].Job)
		if _, err := experiments.Run(t.Context(), experiment, options); err == nil || !strings.Contains(err.Error(), "has been changed") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFaultyModelCostsOnlyItsOwnPoints(t *testing.T) {
	loader := experiments.Loader{Topologies: []topology.Kind{{Name: "broken", New: func() topology.Spec { return &broken{} }}}}
	experiment, err := loader.Parse("networks: [broken queues=output, omega ports=4]\nload: 0.1")
	check(t, err)
	study, _ := run(t, experiment, experiments.Options{})
	if bad, good := study.Curves[0].Points[0].Result, study.Curves[1].Points[0].Result; bad.Status != sim.Failed || good.Status != sim.OK {
		t.Errorf("statuses %s and %s", bad.Status, good.Status)
	}
}

// TestPacketsAreConserved runs every topology × switching × pattern, with routings, loads and
// packet lengths drawn from a seeded stream.
func TestPacketsAreConserved(t *testing.T) {
	samples, err := reference.Samples(catalog.Builtin())
	check(t, err)
	routings := map[string][]string{}
	for _, sample := range samples {
		if sample.Routing != "scheduled" { // which takes only permutations
			routings[sample.Topology] = append(routings[sample.Topology], sample.Entry)
		}
	}
	for name, entries := range routings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			draw := random.New(1, name)
			traffics := fittingTraffics(t, entries[0], &draw)
			for _, flow := range reference.Flows() {
				experiment, err := experiments.Parse(fmt.Sprintf("networks: {%s, %s}\ntraffic: [%s]\nseed: %d\nrun: {warmup_ticks: 10, measure_ticks: 40}",
					entries[draw.IntN(len(entries))], flow, strings.Join(traffics, ", "), draw.Uint64()))
				if err != nil && strings.Contains(err.Error(), "deflection has no meaning") {
					continue
				}
				check(t, err)
				checkConserved(t, experiment, &draw)
			}
		})
	}
}

// fittingTraffics returns a traffic entry for each pattern that fits a network's size and needs no file.
func fittingTraffics(t *testing.T, entry string, draw *random.Stream) (traffics []string) {
	profile := parse(t, "networks: {"+entry+"}").Curves[0].Job.Traffic.Profile()
	for _, kind := range pattern.Builtin() {
		settings := workload.Settings{Settings: pattern.Settings{Pattern: kind.Name}}
		if _, err := settings.Plan(traffic.Ports{Sources: profile.Sources, Sinks: profile.Sinks}); err == nil {
			traffics = append(traffics, fmt.Sprintf("{pattern: %s, packet_flits: %d}", kind.Name, 1+draw.IntN(6)))
		}
	}
	if testing.Short() {
		return traffics[:1]
	}
	return traffics
}

func checkConserved(t *testing.T, experiment *experiments.Experiment, draw *random.Stream) {
	var delivered int64
	for _, curve := range experiment.Curves {
		job := curve.Job
		job.Load = 0.05 + 0.9*draw.Float64()
		result, err := sim.Run(t.Context(), job)
		check(t, err)
		if w := result.Work; result.Status == sim.Failed || w.Created != w.Packets+w.InFlight+w.Queued+w.Dropped {
			t.Errorf("%s\n%s at load %v: %s %s: %+v", experiment.Source.Text, curve.About.Traffic, job.Load, result.Status, result.Reason, w)
		}
		delivered += result.Work.Packets
	}
	if delivered == 0 {
		t.Errorf("%s\ndelivers nothing", experiment.Source.Text)
	}
}

func TestAFileThatChangesDuringPlanningIsRefused(t *testing.T) {
	edges := filepath.Join(t.TempDir(), "edges.csv")
	check(t, os.WriteFile(edges, []byte("0,1\n1,2\n"), 0o666))
	editor := pattern.Kind{Name: "editor", New: func(s *pattern.Settings, ports traffic.Ports) (pattern.Pattern, error) { // the network is built by now
		check(t, os.WriteFile(edges, []byte("0,1\n1,2\n2,0\n"), 0o666))
		return pattern.Builtin()[2].New(s, ports)
	}}
	_, err := experiments.Loader{Patterns: []pattern.Kind{editor}}.Parse(fmt.Sprintf("{networks: [{topology: custom, file: %q}], traffic: editor}", edges))
	if err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}

func TestAReceiveOverheadLosesNoMessage(t *testing.T) {
	const config = "{networks: [{topology: omega, ports: 16, receive_ticks: [0, 200000]}], traffic: {message_flits: 64}, load: 0.3, run: {warmup_ticks: 1000, measure_ticks: 5000}}"
	study, _ := run(t, parse(t, config), experiments.Options{})
	quick, slow := study.Curves[0].Points[0].Result.Transactions, study.Curves[1].Points[0].Result.Transactions
	if quick.Count != slow.Count || quick.OutOfOrder != slow.OutOfOrder || math.Abs(slow.LatencyMean-quick.LatencyMean-200000) > 1e-6 {
		t.Errorf("got %+v and %+v", quick, slow)
	}
}

// Two of three requesters share a router's input, and so get half as much as the third: (1+1+2)² / (3 × (1+1+4)).
func TestFairnessOfAClosedLoopCountsRoundTrips(t *testing.T) {
	matrix := filepath.Join(t.TempDir(), "matrix.csv")
	check(t, os.WriteFile(matrix, []byte("0,0,0,1\n0,0,0,1\n0,0,0,1\n0,0,0,0\n"), 0o666))
	const config = `{networks: [{topology: custom, edges: [a-b], terminals: [a, a, b, b], routing: up-down, router: booksim, vcs: 1}],
  traffic: {matrix: %q, arrivals: closed-loop, outstanding: 16, reply_flits: 1}, run: {warmup_ticks: 2000, measure_ticks: 20000}}`
	study, _ := run(t, parse(t, fmt.Sprintf(config, matrix)), experiments.Options{})
	if got := study.Curves[0].Points[0].Result.Fairness; math.Abs(got-16.0/18) > 0.005 {
		t.Errorf("fairness is %g", got)
	}
}

// With this seed, waiting for the last message would pass a tick at which the window then begins.
func TestWaitingForAMessageCountsNoFlitTwice(t *testing.T) {
	study, _ := run(t, parse(t, "{networks: [crossbar ports=8], traffic: {message_flits: 512}, load: 0.5, seed: 14, run: {max_ticks: 30000}}"), experiments.Options{})
	r, mean := study.Curves[0].Points[0].Result, 0.0
	for _, load := range r.ChannelLoads {
		mean += float64(load) / 8
	}
	if math.Abs(mean/r.Accepted-1) > 0.01 {
		t.Errorf("the outputs carry %g, and the sinks accept %g", mean, r.Accepted)
	}
}

func TestRoundTripsLongerThanTheWindowAreCounted(t *testing.T) {
	const config = "{networks: [crossbar ports=16], traffic: {pattern: shift, arrivals: closed-loop, outstanding: 1, service_ticks: 980}, run: {warmup_ticks: 700, measure_ticks: 400}}"
	study, _ := run(t, parse(t, config), experiments.Options{})
	if got := study.Curves[0].Points[0].Result.Transactions; got == nil || got.Count != 16 || got.LatencyMean != 1000 {
		t.Errorf("got %+v", got)
	}
}
