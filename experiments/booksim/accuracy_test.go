package booksim_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"dualnet/experiments"
	"dualnet/experiments/booksim"
	"dualnet/sim"
)

//nolint:gochecknoglobals // test flags must be
var longer = flag.Int("longer", 1, "make the runs of TestAgreesWithBookSim so many times as long")

// reference is BookSim's figure for one point, averaged over its seeds: mean latency, or accepted load when saturated.
type reference struct {
	point       string
	load, value float64
	seeds       float64
}

func references(t *testing.T) (configs []string, points map[string][]*reference) {
	file, err := os.Open("testdata/accuracy/results.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	points = map[string][]*reference{}
	for _, row := range rows[1:] {
		number := func(column string) float64 {
			x, err := strconv.ParseFloat(row[slices.Index(rows[0], column)], 64)
			if err != nil {
				t.Fatal(err)
			}
			return x
		}
		config, point, column := row[0], row[1], "packet_latency"
		if point == "saturated" {
			column = "accepted"
		}
		if points[config] == nil {
			configs = append(configs, config)
		}
		if !slices.ContainsFunc(points[config], func(r *reference) bool { return r.point == point }) {
			points[config] = append(points[config], &reference{point: point, load: number("load")})
		}
		r := points[config][len(points[config])-1]
		r.seeds++
		r.value += (number(column) - r.value) / r.seeds
	}
	return configs, points
}

func plan(t *testing.T, config string, overrides ...string) *experiments.Experiment {
	t.Helper()
	path := filepath.Join("testdata/accuracy", config+".cfg")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	imported, err := booksim.Import(path, data, booksim.Options{Overrides: overrides})
	if err != nil {
		t.Fatal(err)
	}
	experiment, err := experiments.Parse(string(imported.Config))
	if err != nil {
		t.Fatal(err)
	}
	return experiment
}

// simulate runs a config at one load, for as long as it takes to offer so many flits in its three
// measured periods, or more if its packets are long.
func simulate(t *testing.T, config string, load, flits float64) sim.Result {
	t.Helper()
	curve := plan(t, config).Curves[0].About
	flits *= max(1, curve.PacketFlits/4)
	experiment := plan(t, config, fmt.Sprint("injection_rate=", load), fmt.Sprint("sample_period=", int(flits/3/load)/curve.Ports))
	return run(t, experiment)
}

func run(t *testing.T, experiment *experiments.Experiment) sim.Result {
	t.Helper()
	study, err := experiments.Run(t.Context(), experiment, experiments.Options{Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	return study.Curves[0].Points[0].Result
}

// TestAgreesWithBookSim holds mean latency within 2% up to 75% of the knee and within 5% at 90%,
// and the load accepted under overload within 3%. With -v it prints each difference.
func TestAgreesWithBookSim(t *testing.T) {
	configs, points := references(t)
	for _, config := range configs {
		t.Run(config, func(t *testing.T) {
			t.Parallel()
			line := "| " + config + " |"
			for _, r := range points[config] {
				flits, tolerance := 150_000.0, 0.02
				switch r.point {
				case "zero":
					flits = 50_000
				case "90%":
					flits, tolerance = 2*flits, 0.05
				case "saturated":
					flits, tolerance = 3*flits, 0.03
				}
				result := simulate(t, config, r.load, flits*float64(*longer))
				got := result.Accepted
				if r.point != "saturated" {
					if result.Latency == nil {
						t.Fatalf("%s: %s: %s", r.point, result.Status, result.Reason)
					}
					got = result.Latency.Mean
				}
				difference := got/r.value - 1
				if line += fmt.Sprintf(" %s %+.1f%% |", r.point, 100*difference); math.Abs(difference) > tolerance {
					t.Errorf("%s, load %g: got %.4g, and BookSim %.4g", r.point, r.load, got, r.value)
				}
			}
			t.Log(line)
		})
	}
}

// TestBatchesEndInBookSimsCycle needs no tolerance, since nothing in these runs is random.
// BookSim's batch duration counts the cycle in which the last flit arrives.
func TestBatchesEndInBookSimsCycle(t *testing.T) {
	for words, duration := range map[string]int64{
		"fly4x3_transpose_v2b8p4":             1818,
		"fly4x3_transpose_v2b8p4 num_vcs=1":   2421,
		"fly4x3_tornado":                      3617,
		"fly2x5_shuffle":                      4147,
		"mesh8x8_transpose_v4b4p4":            5653,
		"hcube6_bitrev_v2b8p4":                3227,
		"mesh4x4_hotspot":                     12807,
		"mesh8x8_bitcomp_islip2":              6006,
		"mesh6x6_speculative traffic=tornado": 2962,
	} {
		args := strings.Fields(words + " sim_type=batch batch_size=200")
		if got := run(t, plan(t, args[0], args[1:]...)).Completion; got+1 != duration {
			t.Errorf("%s: ends in tick %d, and BookSim takes %d cycles", words, got, duration)
		}
	}
}

// In this flattened butterfly a link's delay is its length, so a long one ties with a chain of short ones.
func TestAnAnynetTakesBookSimsPathAmongThoseThatTie(t *testing.T) {
	var listing strings.Builder
	for router := range 16 {
		fmt.Fprintf(&listing, "\nrouter %d node %[1]d", router)
		for other := range 16 {
			if x, y := max(router%4-other%4, other%4-router%4), max(router/4-other/4, other/4-router/4); min(x, y) == 0 && other != router {
				fmt.Fprintf(&listing, " router %d %d", other, x+y)
			}
		}
	}
	path := filepath.Join(t.TempDir(), "net")
	if err := os.WriteFile(path, []byte(listing.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	got := run(t, plan(t, "anynet_mesh", "network_file="+path, "traffic=bitcomp", "sim_type=batch", "batch_size=200"))
	if got.HopsMean != 3 || got.Completion+1 != 428 {
		t.Errorf("packets pass %g routers, and end in tick %d", got.HopsMean, got.Completion)
	}
}
