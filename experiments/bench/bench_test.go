//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"dualnet/experiments"
	"dualnet/experiments/booksim"
)

func TestEveryWorkloadIsAValidConfig(t *testing.T) {
	for _, w := range workloads() {
		if _, err := booksim.Import(w.name, []byte(w.bookSimConfig(w.period)), booksim.Options{}); err != nil {
			t.Error(err)
		}
	}
	t.Chdir(t.TempDir())
	for _, f := range append(featureList(), overloads()...) {
		for _, s := range scales() {
			if f.mostPorts != 0 && s.ports() > 64 { // these are slow to plan
				continue
			}
			p, err := f.at(s, ".")
			if err != nil {
				t.Fatal(err)
			}
			if _, err := experiments.Parse(p.config(100)); err != nil {
				t.Errorf("%s: %v", f.name, err)
			}
		}
	}
}

func TestEveryTraceReplays(t *testing.T) {
	const packets = 5 * tracePorts
	t.Chdir(t.TempDir())
	for _, shape := range traceShapes() {
		if err := shape.save(traceFile, packets); err != nil {
			t.Fatal(err)
		}
		experiment, err := experiments.Parse(shape.config("topology: crossbar, ports: 64"))
		if err != nil {
			t.Fatalf("%s: %v", shape.name, err)
		}
		result, err := experiments.Run(t.Context(), experiment, experiments.Options{})
		if err != nil {
			t.Fatalf("%s: %v", shape.name, err)
		}
		if work := result.Curves[0].Points[0].Result.Work; work.Packets != packets || work.FlitHops != packets*traceFlits {
			t.Errorf("%s: got %+v", shape.name, work)
		}
	}
}

// stand writes a script that stands in for a peer.
func stand(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "peer")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPeersFlitHops(t *testing.T) {
	b := &bench{dir: t.TempDir(), repeat: 1, out: io.Discard,
		booksim: stand(t, `echo "Hops average = 9
== Overall Traffic Statistics ==
Accepted flit rate average = 0.25 (1 samples)
Hops average = 6 (1 samples)"; exit 255`),
		cnsim: stand(t, `echo "Average receiving rate: 0.5
Internal Hops: 4   Parallel Hops: 1   Serial Hops: 0   Other Hops: 0"; exec sleep 1000`),
	}
	if s, err := b.runBookSim(t.Context(), "", 64, 100); err != nil || s.flitHops != 0.25*64*100*6 {
		t.Errorf("BookSim: got %+v, %v", s, err)
	}
	if s, err := b.runCNSim(t.Context(), "", 64, 100); err != nil || s.flitHops != 0.5*64*150*6 {
		t.Errorf("CNSim: got %+v, %v", s, err)
	}
	b.booksim = stand(t, "echo Simulation unstable")
	if _, err := b.runBookSim(t.Context(), "", 64, 100); err == nil {
		t.Error("a run without results was timed")
	}
}

func TestProfileSamplesTheEngines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "default.pgo")
	if err := run(t.Context(), []string{"-profile", path, "-only", "^(mesh8_0.25|plain)$", "-work", "0.2"}, io.Discard); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	saved, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if text := saved.String(); !strings.Contains(text, "dualnet/sim/buffered") || strings.Contains(text, program) {
		t.Errorf("want the engine's functions, and no path of this program, in\n%s", text)
	}
}
