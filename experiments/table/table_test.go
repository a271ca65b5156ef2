package table_test

import (
	"encoding/csv"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dualnet/experiments/study"
	"dualnet/experiments/table"
	"dualnet/sim"
)

func curve(seed uint64, latency float64) study.Curve {
	return study.Curve{
		Network: "@A, \"b\"", Label: "A", Traffic: "uniform", Topology: "omega", Ports: 8, Sources: 4, Switching: sim.Bufferless, PacketFlits: 2.5, Seed: seed,
		Swept: []study.Value{{Key: "ports", Text: "8"}, {Key: "radix", Text: "2"}, {Key: "traffic.radix", Text: "4"}, {Key: "traffic.shift", Text: "-1"}},
		Cost:  study.Cost{Crosspoints: big.NewInt(50), Channels: big.NewInt(0), BufferedFlits: sim.Unbounded},
		Units: study.Units{TickPS: 250, FlitBits: 10}, Routers: []study.RouterRun{{Count: 1, Outputs: 2}, {Count: 1, Stage: 1, Outputs: 1}},
		Points: []study.Point{
			{Load: 0.25, Power: &study.Power{Watts: 2}, Result: sim.Result{
				Status: sim.OK, Offered: 0.000012345678, Accepted: 0.25, ChannelLoads: []float32{0.1, 0.2, 0.3}, Completion: 12345678,
				Latency: &sim.Latency{Mean: latency + 0.00006, SourceWait: 1.00003, Network: latency - 0.99997},
			}},
			{Load: 0.5, Result: sim.Result{Status: sim.Failed, Reason: "=wrong"}},
		},
	}
}

func read(t *testing.T, dir, name string) (rows []map[string]string) {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, cell := range record {
			row[records[0][i]] = cell
		}
		if rows = append(rows, row); len(row) != len(record) {
			t.Errorf("%s names a column twice: %v", name, records[0])
		}
	}
	return rows
}

func TestCells(t *testing.T) {
	dir := t.TempDir()
	tables := table.Tables{Study: &study.Study{Curves: []study.Curve{curve(1, 10), curve(2, 12)}}, Swept: []string{"ports", "radix", "traffic.radix", "traffic.shift"}}
	if _, err := tables.Write(dir); err != nil {
		t.Fatal(err)
	}
	for _, want := range []struct {
		file  string
		row   int
		cells map[string]string
	}{
		{"results.csv", 0, map[string]string{
			"network": "'@A, \"b\"", "radix": "2", "traffic.radix": "4", "shift": "-1", "packet_flits": "2.5", "buffered_flits": "inf", "offered": "0.0000123457",
			"latency_mean": "10.0001", "source_wait_mean": "1", "network_mean": "9.0001", "completion_ticks": "12345678",
			"latency_mean_ns": "2.50002", "accepted_gbps": "10", "throughput_per_crosspoint": "0.02", "throughput_per_watt": "0.5",
		}},
		{"results.csv", 1, map[string]string{"status": "failed", "reason": "'=wrong", "accepted": "", "latency_mean": "", "accepted_gbps": ""}},
		// Student's t for one degree of freedom is 12.7062, and the standard error is 1.
		{"replications.csv", 0, map[string]string{"seeds": "2", "seeds_ok": "2", "latency_mean": "11.0001", "latency_ci95": "12.7062"}},
		{"links.csv", 5, map[string]string{"point": "3", "seed": "2", "router": "1", "stage": "2", "output": "0", "flits_per_tick": "0.3"}},
	} {
		row := read(t, dir, want.file)[want.row]
		for name, cell := range want.cells {
			if got, ok := row[name]; !ok || got != cell {
				t.Errorf("%s, row %d: %s is %q, want %q", want.file, want.row, name, got, cell)
			}
		}
	}
	if _, ok := read(t, dir, "results.csv")[0]["throughput_per_channel"]; ok {
		t.Error("a column that applies nowhere was written")
	}
}

func TestTextBeginsNoFormula(t *testing.T) {
	for words, want := range map[string]string{"": "", "-1.5": "-1.5", "-": "'-", "a=b; c": "a=b; c", "+a;=2+2\t@b": "'+a;'=2+2\t'@b"} {
		if got := table.Text(words); got != want {
			t.Errorf("%q became %q, want %q", words, got, want)
		}
	}
}

func TestLongDetailsWaitToBeAskedFor(t *testing.T) {
	long := curve(1, 10)
	long.Points[0].Result.Sources = make([]sim.SourceResult, table.DetailRows+1)
	for _, all := range []bool{false, true} {
		dir := t.TempDir()
		notes, err := table.Tables{Study: &study.Study{Curves: []study.Curve{long}}, AllDetails: all}.Write(dir)
		if _, missing := os.Stat(filepath.Join(dir, "sources.csv")); err != nil || (missing == nil) != all || (notes == nil) != all {
			t.Errorf("with AllDetails %v: %v, %v, %q", all, err, missing, notes)
		}
	}
}

func TestSummaryShowsAWideBracketAsARange(t *testing.T) {
	wide := curve(1, 10)
	wide.Saturation = &sim.Saturation{Load: 0.26, Low: 0.25, High: 0.5}
	checkSummary(t, "0.26 (0.25 to 0.5)", wide)
}

func TestRoutersGoByName(t *testing.T) {
	named, dir := curve(1, 10), t.TempDir()
	named.RouterNames = []string{"1", `=a,"b"`}
	named.Points[1].Result = sim.Result{Status: sim.Deadlocked, Deadlock: []sim.Wait{{Router: 0}}}
	s := &study.Study{Curves: []study.Curve{named}}
	if _, err := (table.Tables{Study: s}).Write(dir); err != nil {
		t.Fatal(err)
	}
	if link, wait := read(t, dir, "links.csv")[2], read(t, dir, "deadlocks.csv")[0]; link["router"] != `'=a,"b"` || wait["router"] != "1" {
		t.Errorf("got %q and %q", link, wait)
	}
	checkSummary(t, "waits at router 1 ", named)
}

// checkSummary looks for some text in the summary of curves.
func checkSummary(t *testing.T, want string, curves ...study.Curve) {
	t.Helper()
	var out strings.Builder
	if err := table.Summarize(&out, &study.Study{Curves: curves}); err != nil || !strings.Contains(out.String(), want) {
		t.Errorf("%v: no %q in\n%s", err, want, &out)
	}
}

func TestSummaryGivesCompletionInPhysicalUnits(t *testing.T) {
	narrow, wide := curve(1, 10), curve(1, 10)
	wide.Label, wide.Units.FlitBits = "wide", 160
	checkSummary(t, "3086420", narrow) // 12,345,678 ticks of 250 ps
	checkSummary(t, "10 to 160 bits", narrow, wide)
}
