package experiments_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dualnet/experiments"
	"dualnet/experiments/report"
	"dualnet/experiments/runner"
	"dualnet/experiments/store"
	"dualnet/experiments/study"
)

func writeReport(t *testing.T, dir string) string {
	t.Helper()
	written, _, err := experiments.Report(t.Context(), dir, report.Options{})
	check(t, err)
	return written
}

func TestAReportLeavesWithItsStudy(t *testing.T) {
	options := experiments.Options{Dir: t.TempDir()}
	run(t, parse(t, "{networks: [omega ports=4], load: 0.1}"), options)
	writeReport(t, options.Dir)
	page := published(t, options.Dir)[report.PageName]
	run(t, parse(t, "{networks: [crossbar ports=4], load: 0.1}"), options)
	if files := published(t, options.Dir); page == "" || files[report.PageName] != "" || files["earlier/1/"+report.PageName] != page {
		t.Error("the first study's report has not moved to earlier/1")
	}
}

func TestAReportNeverMixesTwoVersionsOfAFile(t *testing.T) {
	matrix, options := filepath.Join(t.TempDir(), "m.csv"), experiments.Options{Dir: t.TempDir()}
	config := fmt.Sprintf("{networks: [crossbar ports=2], traffic: {matrix: %q}, load: 0.1}", matrix)
	check(t, os.WriteFile(matrix, []byte("0,1\n1,0\n"), 0o666))
	run(t, parse(t, config), options)
	check(t, os.WriteFile(matrix, []byte("0,1\n0,1\n"), 0o666))
	detached, err := runner.New(parse(t, config), options)
	check(t, err)
	check(t, detached.BeginAndSimulate(t.Context(), detached.Units()))
	if dir := writeReport(t, options.Dir); filepath.Base(dir) != store.UnfinishedFolder {
		t.Errorf("the report is in %s", dir)
	}
}

func TestCurvesThatCarryTheSameLoadRankByLatency(t *testing.T) {
	options := experiments.Options{Dir: t.TempDir()}
	run(t, parse(t, "{networks: [{topology: omega, ports: 16, switching: [store-and-forward, bufferless]}, mesh dims=4x4, crossbar ports=16], load: 0.2}"), options)
	writeReport(t, options.Dir)
	rows := strings.Split(published(t, options.Dir)["ranking.csv"], "\n")
	for i, name := range []string{"crossbar", "mesh", "bufferless", "store-and-forward"} {
		if !strings.Contains(rows[i+1], name) {
			t.Errorf("want %s in place %d, got %s", name, i+1, rows[i+1])
		}
	}
}

func TestALossyCurveGainsNothingFromItsSeed(t *testing.T) {
	const config = "{networks: [omega ports=16 switching=bufferless retry.max_attempts=6, crossbar ports=16], load: 0.2, seed: 2}"
	study, _ := run(t, parse(t, config), experiments.Options{})
	series := study.Groups()[0].Series
	lossy, _ := series[0].Throughput()
	whole, _ := series[1].Throughput()
	if accepted := series[0].Points[0].Result.Accepted; accepted <= 0.2 || lossy.Mean >= whole.Mean {
		t.Errorf("accepting %g, the lossy curve has %g and the other %g", accepted, lossy.Mean, whole.Mean)
	}
}

func TestAReportLeavesEvenIfItsTablesWereRemoved(t *testing.T) {
	options := experiments.Options{Dir: t.TempDir()}
	run(t, parse(t, "{networks: [omega ports=4], load: 0.1}"), options)
	writeReport(t, options.Dir)
	tables, _ := filepath.Glob(filepath.Join(options.Dir, "*.csv"))
	for _, path := range append(tables, filepath.Join(options.Dir, runner.ResolvedFile)) {
		check(t, os.Remove(path))
	}
	if run(t, parse(t, "{networks: [crossbar ports=4], load: 0.1}"), options); published(t, options.Dir)[report.PageName] != "" {
		t.Error("the first study's report stands beside the second's tables")
	}
}

func TestUnfinishedReportsOfTwoStudiesDoNotMix(t *testing.T) {
	options := experiments.Options{Dir: t.TempDir()}
	for _, pattern := range []string{"tornado", "uniform", "uniform"} {
		begun, err := runner.New(parse(t, "{networks: [omega ports=16], load: [0.1, 0.2], traffic: "+pattern+"}"), options)
		check(t, err)
		check(t, begun.BeginAndSimulate(t.Context(), begun.Units()[:1]))
		writeReport(t, options.Dir)
	}
	files := published(t, options.Dir)
	if files["unfinished/latency-tornado.svg"] != "" || files["earlier/1/unfinished/latency-tornado.svg"] == "" || files["earlier/2/unfinished/results.csv"] != "" {
		t.Errorf("the folder holds %v", slices.Sorted(maps.Keys(files)))
	}
}

func TestAReusedPointHasItsOwnDeviceFilesName(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.yaml", "b.yaml"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("base: microring\ncoupler_loss: 0.5 dB\n"), 0o666))
		config := fmt.Sprintf("{networks: [dual p=2], load: 0.1, optics: {devices_file: %q}}", filepath.Join(dir, name))
		study, _ := run(t, parse(t, config), experiments.Options{Dir: filepath.Join(dir, "out")})
		if got, _ := study.Curves[0].Devices(); got != name[:1] {
			t.Errorf("%s gives the devices %q", name, got)
		}
	}
}

func TestAnInputBehindALinkIsNotDisplaced(t *testing.T) {
	dir := t.TempDir()
	edges, link := filepath.Join(dir, "links.csv"), filepath.Join(t.TempDir(), "edges.csv")
	check(t, os.WriteFile(edges, []byte("from,to\n0,1\n"), 0o666))
	if err := os.Symlink(edges, link); err != nil {
		t.Skip(err)
	}
	_, err := runner.New(parse(t, fmt.Sprintf("{networks: [{topology: custom, file: %q}], load: 0.1}", link)), experiments.Options{Dir: dir})
	if err == nil || !strings.Contains(err.Error(), "would take this file's place") {
		t.Errorf("got %v", err)
	}
}

func TestAnUnfinishedTraceHasNoLocatedThroughput(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace.csv")
	check(t, os.WriteFile(trace, []byte("0,0,1,8\n50000,0,1,8\n"), 0o666))
	for ticks, want := range map[int]study.Basis{1000: study.Unfinished, 100_000: study.Located} {
		s, _ := run(t, parse(t, fmt.Sprintf("{networks: [omega ports=4], traffic: {trace: %q}, run: {max_ticks: %d}}", trace, ticks)), experiments.Options{})
		if _, basis := s.Groups()[0].Series[0].Throughput(); basis != want {
			t.Errorf("within %d ticks the basis is %d, want %d", ticks, basis, want)
		}
	}
}
