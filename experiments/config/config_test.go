package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"dualnet/experiments/config"
	"dualnet/experiments/examples"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
	"dualnet/traffic"
)

func plan(text string, set ...string) (*config.Experiment, error) {
	source := config.Source{File: "c.yaml", Text: text, Set: set}
	return config.Plan(source, config.Options{Topologies: catalog.Builtin(), Memory: 1 << 32})
}

func mustPlan(t testing.TB, text string, set ...string) *config.Experiment {
	t.Helper()
	experiment, err := plan(text, set...)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return experiment
}

func each[T any](e *config.Experiment, of func(*config.Curve) T) (all []T) {
	for _, curve := range e.Curves {
		all = append(all, of(curve))
	}
	return all
}

func identities(e *config.Experiment) []string {
	return each(e, func(c *config.Curve) string { return c.Identity })
}

const omega = "networks: [{topology: omega, ports: 16}]\n"

// mistakes are configs with the start of their message, and words from the rest of it.
func mistakes() [][3]string {
	return [][3]string{
		{"", "c.yaml:1: is not a config", "networks:"},
		{"seed: 1", "c.yaml:1: networks: is missing", "topology"},
		{"netwroks: []", "c.yaml:1: netwroks:", `"networks"`},
		{"networks: []", "c.yaml:1: networks:", "empty"},
		{"networks:\n  - topology: omega\n\tports: 4", "c.yaml:3: is not valid YAML", "tabs"},
		{"networks: [{topology: omega, ports: 4}\nload: 1", "c.yaml:1: is not valid YAML", "brackets"},
		{omega + "name: \xff", "c.yaml:2: is not valid YAML", "UTF-8"},
		{"seed:\u00a01\n" + omega, "c.yaml:2: is not valid YAML", "line 1 has a no-break space"},
		{omega + "---\nload: 1", "c.yaml:2: a second YAML document", "---"},
		{omega + "load: 0.1\nLoad: 0.2", "c.yaml:3: load: is already given on line 2", "keep one"},
		{omega + "load:", "c.yaml:2: load: has no value", "write one"},
		{omega + "load: fast", "c.yaml:2: load:", "not a number"},
		{omega + "load: 0", "c.yaml:2: load:", "too small"},
		{omega + "load:\n - 0.5\n - 30", "c.yaml:4: load:", "or less"},
		{omega + "load: [auto, 0.1]", "c.yaml:2: load:", "one or the other"},
		{omega + "load: {from: 0.1, to: 0.5}", "c.yaml:2: load:", "step"},
		{omega + "load: {from: 0.1}", "c.yaml:2: load:", "range"},
		{omega + "load: {from: 0.5, to: 0.1, step: 0.1}", "c.yaml:2: load:", "does not rise"},
		{omega + "load: {from: 0.1, to: 0.5, step: 1e-9}", "c.yaml:2: load:", "limit"},
		{omega + "load: 0.1\ntraffic: {arrivals: batch}", "c.yaml:2: load:", "remove it"},
		{omega + "seed: 1.5", "c.yaml:2: seed:", "whole number"},
		{omega + "seed: [1, 1]", "c.yaml:2: seed:", "twice"},
		{omega + "seed: {from: 1, to: 2000}\nload: {from: 0.001, to: 1, step: 0.001}", "c.yaml:2: seed:", "limit of 1000000"},
		{omega + "run: {warmup: 5}", "c.yaml:2: run.warmup:", `"run.warmup_ticks"`},
		{"networks: [{topology: mesh, dims: [4, 8]}]", "c.yaml:1: dims:", "4x8"},
		{"networks:\n - {name: A, topology: omega, ports: 4, vcs: [1, 2]}\n - {name: 'A, vcs=2', topology: ring, ports: 4}", "c.yaml:3: name:", "another name"},
		{"networks: [omega ports=4 faults.switches=1 faults.from_tick=30]\nrun: {warmup_ticks: 10, measure_ticks: 20}", "c.yaml:1: faults.from_tick:", "lengthen"},
		{"networks: [omega ports=4 faults.switches=1 faults.from_tick=11]\nrun: {warmup_ticks: 10, measure_ticks: 20}", "c.yaml:1: faults.from_tick:", "list the loads"},
		{"networks: [omega ports=4 faults.switches=1 faults.from_tick=11]\nrun: {warmup_ticks: 10}\nload: 0.1", "c.yaml:1: faults.from_tick:", "give measure_ticks"},
		{omega + "run: 5", "c.yaml:2: run: is a group", "precision"},
		{omega + "run: {measure_ticks: 10, max_ticks: 5000}", "c.yaml:2: run.max_ticks:", "remove it"},
		{omega + "packet_flits: 4", "c.yaml:2: packet_flits:", "belongs under traffic"},
		{omega + "traffic: {load: 0.1}", "c.yaml:2: traffic.load:", "top level"},
		{omega + "traffic:\n  pattern: uniform\n  hot_fraction: 0.1", "c.yaml:4: traffic.hot_fraction:", "remove it"},
		{omega + "traffic:\n  pattern:\n  - uniform\n  - unifrom", "c.yaml:5: traffic.pattern:", `"uniform"`},
		{omega + "traffic: {trace: nowhere.csv}", "c.yaml:2: traffic.trace:", "relative to the config"},
		{omega + "traffic: {trace: .}", "c.yaml:2: traffic.trace:", "ordinary file"},
		{omega + "engine: tick", "c.yaml:2: engine: applies only with", "bufferless"},
		{omega + "engine: tick\nrun: {engine: fast}", "c.yaml:3: engine: is already given on line 2", "keep one"},
		{"networks: [omega ports=4 vcs=1]\nvcs: 2", "c.yaml:2: vcs: has no effect", "networks.NAME.vcs"},
		{omega + "active_port: 3", "c.yaml:2: active_port:", `"active_ports"`},
		{omega + "retry: {windw: 3}", "c.yaml:2: retry.windw:", `"retry.window"`},
		{omega + "seed: 1,2", "c.yaml:2: seed:", "[a, b]"},
		{"networks: [omega ports=4 load=0.1]", "c.yaml:1: load:", "top level); move or remove it"},
		{omega + "active_ports: 17", "c.yaml:2: active_ports:", "16 or less"},
		{"networks: [{topology: crossbar, ports: 6}]\ntraffic: {pattern: bit-reversal}", "c.yaml:2: traffic.pattern:", "in crossbar"},
		{"networks:\n- {ports: 16}", "c.yaml:2: topology: is missing", "omega"},
		{"networks:\n- ports: 16\n  toplogy: omega", "c.yaml:3: toplogy:", `"topology"`},
		{"networks:\n- ports: 16\n  topology: omgea", "c.yaml:3: topology:", `"omega"`},
		{"networks:\n- topology: omega", "c.yaml:2: ports: is missing", "add it"},
		{"networks:\n- topology: omega\n  ports: 100", "c.yaml:3: ports:", "128"},
		{"networks:\n- topology: omega\n  ports: 16\n  radix: 2.7", "c.yaml:4: radix:", "whole number"},
		{"networks:\n- topology: omega\n  ports: 16\n  bufer_flits: 2", "c.yaml:4: bufer_flits:", `"buffer_flits"`},
		{"networks:\n- topology: omega\n  ports: 16\n  dims: 4x4", "c.yaml:4: dims:", "topology is mesh"},
		{"networks:\n- topology: mesh\n  dims: [4, 4]", "c.yaml:3: dims:", "8x8"},
		{"networks:\n- topology: omega\n  ports: 16\n  retry: {window: 2}", "c.yaml:4: retry.window:", "bufferless"},
		{"networks:\n- {topology: dual, p: 2, switching: wormhole,\n   control: binary}", "c.yaml:3: control:", "buffered switching"},
		{"networks:\n- {topology: dual, p: 2, switching: cut-through,\n   delay_lines: first-stage}", "c.yaml:3: delay_lines:", "bufferless"},
		{"networks:\n- {topology: dual, p: 2, stages: 2, switching: wormhole,\n   delay_lines: stretched}", "c.yaml:3: delay_lines:", "period"},
		{omega + "retry: [{window: 2}]", "c.yaml:2: retry:", "key by key"},
		{"networks:\n- topology: dual\n  p: 2\n  retry: [{window: 2}, 4]", "c.yaml:4: retry:", "mixes"},
		{"networks:\n- topology: dual\n  p: 2\n  retry:\n  - {}\n  - {windw: 2}", "c.yaml:6: retry.windw:", `"retry.window"`},
		{"networks:\n- {topology: dual, p: 2,\n   sigma: 2}", "c.yaml:3: sigma:", "remove it"},
		{"networks:\n- topology: omega\n  ports: 16\n  switching: [wormhole, cut-through]\n  buffer_flits: 2", "c.yaml:5: buffer_flits:", "switching=cut-through"},
		{"networks:\n- topology: benes\n  ports: 16\n  routing: scheduled", "c.yaml:4: routing:", "permutation"},
		{"networks:\n- {topology: dual, p: 4,\n   stages: 8}", "c.yaml:3: stages:", "too large for memory"},
		{"networks:\n- topology: omega\n  ports: 4194304", "c.yaml:3: ports:", "too large for memory"},
		{"networks: [{retry: &a [" + strings.Repeat("{}, ", 200) + "], faults: *a}]", "c.yaml:1: faults:", "limit of 10000 entries"},
		{"networks: &a [*a]", "c.yaml:1: networks:", "entry"},
		{omega + "load: &a [*a]", "c.yaml:2:", "limit"},
		{omega + "#" + strings.Repeat("x", config.MaxBytes), "c.yaml: is larger", "1 MiB"},
	}
}

func TestMistakesNameTheirPlaceAndCure(t *testing.T) {
	for _, m := range mistakes() {
		_, err := plan(m[0])
		if !setting.IsBadInput(err) || !strings.HasPrefix(err.Error(), m[1]) || !strings.Contains(err.Error(), m[2]) {
			t.Errorf("%.200s\n got: %v\nwant: %s … %s", m[0], err, m[1], m[2])
		}
	}
}

func TestALargeSweepRefusesOnlyKeysThatApplyNowhere(t *testing.T) {
	const wide = "traffic: {packet_flits: {from: 1, to: 400}}\nload: 0.1\n"
	for network, want := range map[string]string{
		"{topology: omega, ports: 16, buffer_flits: {from: 1, to: 250}, retry: {window: 3}}":                                            "retry.window: applies only",
		"{topology: dual, p: 4, buffer_flits: {from: 1, to: 250}, switching: wormhole, sigma: 1}":                                       "sigma: ",
		"{topology: omega, ports: 16, router: [ideal, booksim], vc_allocator: [separable-input-first, islip], allocator_iterations: 2}": "",
		"{topology: delta, a: [2, 3, 4], b: 5, stages: 2, radix: 3}":                                                                    "",
	} {
		_, err := plan("networks: [" + network + "]\n" + wide)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", network, err, want)
		}
	}
}

func TestSweeps(t *testing.T) {
	for text, want := range map[string][]string{
		"networks: [{topology: omega, ports: 16, switching: [bufferless, wormhole], vcs: [1, 2]}]": {
			"omega, bufferless; uniform; 1", "omega, wormhole, vcs=1; uniform; 1", "omega, wormhole, vcs=2; uniform; 1"},
		"networks: [{topology: dual, p: 2, switching: [bufferless, wormhole], control: [binary, header]}]": {
			"dual, bufferless, control=binary; uniform; 1", "dual, bufferless, control=header; uniform; 1", "dual, wormhole; uniform; 1"},
		"networks: [{topology: dual, p: 2, stages: 3, switching: circuit, delay_lines: [one-tick, first-stage]}]": {
			"dual, delay_lines=one-tick; uniform; 1", "dual, delay_lines=first-stage; uniform; 1"},
		"networks: [{topology: dual, p: 2, stages: 3, switching: wormhole, delay_lines: [one-tick, first-stage, stretched]}]": {
			"dual; uniform; 1", "dual, delay_lines=stretched; uniform; 1"},
		"networks: [{topology: [omega, ring], ports: 16, radix: [2, 4]}]": {
			"omega, radix=2; uniform; 1", "omega, radix=4; uniform; 1", "ring; uniform; 1"},
		"networks: [{topology: clos, ports: 16}, {topology: clos, ports: 64}, clos ports=64]": {
			"clos, ports=16; uniform; 1", "clos, ports=64; uniform; 1"},
		"networks: [&k {name: A, topology: dual, p: 2}, {<<: *k, name: B}]\nseed: [0, 7]": {
			"A; uniform; 0", "A; uniform; 7", "B; uniform; 0", "B; uniform; 7"},
		omega + "traffic: {pattern: [uniform, hotspot], hot_ports: [1, 2]}": {
			"omega; uniform; 1", "omega; hotspot; 1"},
		omega + "traffic: {pattern: [uniform, hotspot], hot_ports: [[1], [1, 2]]}": {
			"omega; uniform; 1", "omega; hotspot, hot_ports=1; 1", "omega; hotspot, hot_ports=1,2; 1"},
		omega + "traffic: [tornado, {packet_flits: 2}, {packet_flits: 4}]": {
			"omega; tornado, packet_flits=8; 1", "omega; uniform, packet_flits=2; 1", "omega; uniform, packet_flits=4; 1"},
		"networks: [{topology: omega, ports: 4, faults.from_tick: [0], vcs: [1, 2], faults.random_switches: [1, 2]}]": {
			"omega, vcs=1, faults.random_switches=1; uniform; 1", "omega, vcs=1, faults.random_switches=2; uniform; 1",
			"omega, vcs=2, faults.random_switches=1; uniform; 1", "omega, vcs=2, faults.random_switches=2; uniform; 1"},
		"networks: [{topology: omega, ports: 4, switching: [wormhole, bufferless], retry: [{window: 1, backoff: none}, {window: 4}]}]": {
			"omega, wormhole; uniform; 1", "omega, bufferless, retry.window=1, retry.backoff=none; uniform; 1", "omega, bufferless, retry.window=4, retry.backoff=uniform; uniform; 1"},
		"networks: [{topology: benes, ports: 8, faults: [{}, {random_channels: 1}]}]": {
			"benes, faults.random_channels=0; uniform; 1", "benes, faults.random_channels=1; uniform; 1"},
		"networks: [dual p=4, dual p=4 switching=wormhole, mesh dims=4x4, mesh dims=4x4 router=booksim]": {
			"dual, bufferless; uniform; 1", "dual, wormhole; uniform; 1", "mesh, router=ideal; uniform; 1", "mesh, router=booksim; uniform; 1"},
		omega + "traffic: [{packet_flits: 4}, {packet_flits: 8, arrivals: periodic}]": {
			"omega; uniform, packet_flits=4, arrivals=bernoulli; 1", "omega; uniform, packet_flits=8, arrivals=periodic; 1"},
		"networks: [ring ports=8 vcs=4 buffer_flits=4, ring ports=8 vcs=2 buffer_flits=32]": {
			"ring, vcs=4, buffer_flits=4; uniform; 1", "ring, vcs=2, buffer_flits=32; uniform; 1"},
		"networks: [{topology: dual, p: 2, retry: {max_attempts: [auto, 3]}}, dual p=2 switching=wormhole]": {
			"dual, bufferless; uniform; 1", "dual, retry.max_attempts=3, bufferless; uniform; 1", "dual, wormhole; uniform; 1"},
		omega + "run: {precision: [0.1, 0.05]}": {
			"omega, precision=0.1; uniform; 1", "omega, precision=0.05; uniform; 1"},
	} {
		experiment := mustPlan(t, text)
		got := each(experiment, func(c *config.Curve) string {
			return fmt.Sprintf("%s; %s; %d", c.About.Label, c.About.Traffic, c.About.Seed)
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s\n got: %q\nwant: %q", text, got, want)
		}
		checkResolved(t, experiment)
	}
}

func TestTopLevelKeysReachTheEntriesThatLackThem(t *testing.T) {
	const networks = "networks: [dual p=2 %s, omega ports=4 %s, mesh dims=2x2 vcs=4 %s]\n"
	for top, in := range map[string][3]any{
		"engine: tick":              {"engine=tick", "", ""},
		"run: {engine: tick}":       {"engine=tick", "", ""},
		"vcs: 3\nslotted: false":    {"slotted=false", "vcs=3", ""},
		"retry: {}":                 {"", "", ""},
		"retry: {window: 1}":        {"retry.window=1", "", ""},
		"active_ports: 3":           {"active_ports=3", "active_ports=3", "active_ports=3"},
		"faults.random_switches: 1": {"faults.random_switches=1", "faults.random_switches=1", "faults.random_switches=1"},
	} {
		shared, written := mustPlan(t, fmt.Sprintf(networks, "", "", "")+top), mustPlan(t, fmt.Sprintf(networks, in[:]...))
		if !slices.Equal(identities(shared), identities(written)) {
			t.Errorf("%s resolves to\n%s\nwant\n%s", top, shared.Resolved, written.Resolved)
		}
		checkResolved(t, shared)
	}
	swept := mustPlan(t, "networks: [dual p=2, omega ports=4]\nvcs: [1, 2]\nengine: [fast, tick]")
	want := []string{"dual, engine=fast", "dual, engine=tick", "omega, vcs=1", "omega, vcs=2"}
	if got := each(swept, func(c *config.Curve) string { return c.About.Label }); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	checkResolved(t, swept)
}

func TestActivePortsHaveAColumnWhereverTheyStand(t *testing.T) {
	for _, set := range []string{"active_ports=9", "traffic.active_ports=9", "networks.omega.active_ports=9"} {
		if about := mustPlan(t, omega, set).Curves[0].About; about.Sources != 9 || len(about.Swept) != 1 || about.Swept[0].Text != "9" {
			t.Errorf("%s gives %d sources and the columns %v", set, about.Sources, about.Swept)
		}
	}
}

func TestBufferedDualNetworksHaveNoControlFrequencies(t *testing.T) {
	experiment := mustPlan(t, "networks: [{topology: dual, p: 3, stages: 2, switching: [bufferless, wormhole]}]")
	got := each(experiment, func(c *config.Curve) int { return c.About.Cost.Wavelengths })
	if want := []int{1 + 2*3*2, 1}; !slices.Equal(got, want) {
		t.Errorf("wavelengths are %v, want %v", got, want)
	}
}

func TestLabelsNameEveryChosenDifference(t *testing.T) {
	for text, want := range map[string][]string{
		"networks: [mesh dims=4x4]\ntraffic: [{pattern: uniform}, {pattern: tornado, arrivals: on-off}]": {
			"mesh; uniform, arrivals=bernoulli", "mesh; tornado, arrivals=on-off",
		},
		"networks: [{topology: mesh, dims: 4x4, vcs: [2, 4]}, mesh dims=8x8 vcs=8]": {
			"mesh, vcs=2, dims=4x4; uniform", "mesh, vcs=4, dims=4x4; uniform", "mesh, vcs=8, dims=8x8; uniform",
		},
		"networks: [omega ports=16 switching=bufferless retry.window=1, omega ports=64]": {
			"omega, ports=16, bufferless, retry.window=1; uniform", "omega, ports=64, wormhole; uniform",
		},
		"networks: [dual p=2 stages=1, dual p=4 stages=2]":        {"dual, p=2, stages=1; uniform", "dual, p=4, stages=2; uniform"},
		"networks: [clos ports=16, clos ports=64]\nlabel_keys: m": {"clos, m=4; uniform", "clos, m=8; uniform"},
		"networks: [dual p=2 name=A, dual p=2 period=3 name=A, dual p=2, dual p=3]": {
			"A, period=2; uniform", "A, period=3; uniform", "dual, p=2; uniform", "dual, p=3; uniform",
		},
		"networks: [{topology: mesh, dims: 4x4, faults: [{random_channels: 2}, {switches: [5]}]}]": {
			"mesh, faults.random_channels=2; uniform", "mesh, faults.switches=5; uniform",
		},
	} {
		for _, text := range []string{text, mustPlan(t, text).Resolved} {
			if got := each(mustPlan(t, text), func(c *config.Curve) string { return c.About.Label + "; " + c.About.Traffic }); !slices.Equal(got, want) {
				t.Errorf("%s: got %q", text, got)
			}
		}
	}
}

func TestAnOverrideNeedApplyToOnlyOneOfItsEntries(t *testing.T) {
	const two = "networks: [omega ports=4]\ntraffic: [{pattern: uniform, packet_flits: 2}, {pattern: hotspot}]"
	resolved := mustPlan(t, two, "traffic.hot_fraction=0.25", "traffic.packet_flits=null").Resolved
	if strings.Count(resolved, "hot_fraction: 0.25") != 1 || strings.Count(resolved, "packet_flits: 8") != 2 {
		t.Error(resolved)
	}
}

func TestLoads(t *testing.T) {
	for text, want := range map[string][]float64{
		"":                                      nil,
		"load: Auto":                            nil,
		"load: 0.1":                             {0.1},
		"load: [0.3, 0.1, 0.10]":                {0.3, 0.1},
		"load: {from: 0.1, to: 0.3, step: 0.1}": {0.1, 0.2, 0.3},
		"traffic: {arrivals: batch}":            {0},
		"load: [0.01, {from: 0.2, to: 0.75, step: 0.25}]": {0.01, 0.2, 0.45, 0.7},
	} {
		if got := mustPlan(t, omega+text).Curves[0].Loads; !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives the loads %v, want %v", text, got, want)
		}
	}
}

func TestOverridesEqualEdits(t *testing.T) {
	const text = "networks: [{name: v1.2 wide, topology: omega, ports: 16, vcs: [1, 2]}, {topology: dual, p: 2}]\ntraffic: [uniform, tornado]\nload: 0.1"
	overridden := mustPlan(t, text, "load=[0.2, 0.3]", "traffic.packet_flits=4", "networks.v1.2 wide.vcs=null", "networks.Dual.retry.window=1", "run={measure_ticks: 50}")
	edited := mustPlan(t, `
networks: [{name: v1.2 wide, topology: omega, ports: 16}, {topology: dual, p: 2, retry: {window: 1}}]
traffic: [{pattern: uniform, packet_flits: 4}, {pattern: tornado, packet_flits: 4}]
load: [0.2, 0.3]
run.measure_ticks: 50`)
	if overridden.Resolved != edited.Resolved {
		t.Errorf("overridden:\n%s\nedited:\n%s", overridden.Resolved, edited.Resolved)
	}
	for set, want := range map[string]string{
		"load": "KEY=VALUE", "lod=1": `"load"`, "load=x": "not a number", "networks.dul.p=3": `"dual"`, "networks.dual.vcs=2": "remove it", "sed=null": "not in the config",
	} {
		if _, err := plan(text, set); !setting.IsBadInput(err) || !strings.HasPrefix(err.Error(), "--set "+set+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("--set %s: got %v, want %s", set, err, want)
		}
	}
}

func TestIdentityFollowsWhatAffectsResults(t *testing.T) {
	base := identities(mustPlan(t, omega))[0]
	for _, set := range []string{"name=x", "load=0.5", "tick_ps=10", "run.packet_log=true", "networks.omega.name=O", "networks.omega.vcs=2", "traffic.packet_flits=8.0", "seed=1"} {
		if identities(mustPlan(t, omega, set))[0] != base {
			t.Errorf("%s changes the identity", set)
		}
	}
	for _, set := range []string{"seed=2", "networks.omega.vcs=3", "networks.omega.link_ticks=0", "networks.omega.topology=cube", "networks.omega.faults.random_channels=1",
		"traffic.self=false", "run.precision=0.01", "run.warmup_ticks=0", "active_ports=9"} {
		if identities(mustPlan(t, omega, set))[0] == base {
			t.Errorf("%s leaves the identity as it is", set)
		}
	}
}

func TestFilesAreFoundBesideTheConfigAndKnownByContent(t *testing.T) {
	planWith := func(rows string) *config.Experiment {
		dir := t.TempDir()
		for name, text := range map[string]string{"c.yaml": "\ufeff" + omega + "traffic: {permutation: [a.csv, b.csv]}", "a.csv": rows, "b.csv": "src,dst\n0,5"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		source, err := config.ReadFile(filepath.Join(dir, "c.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		experiment, err := config.Plan(source, config.Options{Topologies: catalog.Builtin()})
		if err != nil {
			t.Fatal(err)
		}
		checkResolved(t, experiment)
		return experiment
	}
	first, moved, edited := planWith("src,dst\n0,1"), planWith("src,dst\n0,1"), planWith("src,dst\n0,2")
	if !slices.Equal(identities(first), identities(moved)) || !reflect.DeepEqual(first.Curves[0].About.Swept, moved.Curves[0].About.Swept) {
		t.Error("moving the files changes the curves")
	}
	if a, b := identities(first), identities(edited); a[0] == b[0] || a[1] != b[1] {
		t.Error("editing a file must change its curve, and no other")
	}
}

func TestMatrixLabelsFindTheirNodes(t *testing.T) {
	for _, c := range []struct{ network, labels, want string }{ // the first label sends to the second
		{"edges: [1-2, 2-3], terminals: [3, 2, 1]", "1,2,3", "2→1"},
		{"edges: [01-02, 02-03], terminals: ['03', '02', '01']", "01,02,03", "2→1"},
		{"edges: [10-20, 20-30], terminals: [20, 30, 10]", "10,20,30", "2→0"},
		{"edges: [0-1, 1-2, 2-3], terminals: [3, 2, 0]", "0,1,2", "0→1"},
		{"edges: [a-b, b-c], terminals: [a, a, c]", "a,b,c", `"b" as source 1, but that node has no active port`},
		{"edges: [1-2, 2-3, 3-4], active_ports: 3", "1,2,4", `"4" as source 2, but that node has no active port`},
	} {
		labels, path := strings.Split(c.labels, ","), filepath.Join(t.TempDir(), "m.csv")
		if err := os.WriteFile(path, fmt.Appendf(nil, ",%s\n%s,0,1,0\n%s,0,0,0\n%s,0,0,0\n", c.labels, labels[0], labels[1], labels[2]), 0o666); err != nil {
			t.Fatal(err)
		}
		experiment, err := plan(fmt.Sprintf("networks: [{topology: custom, %s}]\ntraffic: {matrix: %q}", c.network, path))
		got := fmt.Sprint(err)
		if err == nil {
			got = firstFlow(t, experiment.Curves[0])
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.network, got, c.want)
		}
	}
}

func firstFlow(t *testing.T, curve *config.Curve) string {
	t.Helper()
	workload, err := curve.Job.Traffic.Start(0.1, 1)
	if err != nil {
		t.Fatal(err)
	}
	for src := range int32(curve.Job.Traffic.Profile().Sources) {
		if p := workload.Next(src); p.Created != traffic.Never {
			return fmt.Sprint(src, "→", p.Dst)
		}
	}
	return "nothing"
}

// checkResolved requires curves to have distinct names, and the resolved config to give the same curves, columns and resolved config.
func checkResolved(t testing.TB, experiment *config.Experiment) {
	t.Helper()
	names := each(experiment, func(c *config.Curve) string {
		return fmt.Sprintf("%q %q %d", c.About.Label, c.About.Traffic, c.About.Seed)
	})
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		t.Errorf("%s\nhas curves that nothing tells apart: %v", experiment.Source.Text, names)
	}
	if len(experiment.Resolved) > config.MaxBytes {
		return
	}
	again := mustPlan(t, experiment.Resolved)
	describe := func(c *config.Curve) string { return fmt.Sprint(c.Identity, c.Loads, c.About) }
	if !slices.Equal(each(again, describe), each(experiment, describe)) || !slices.Equal(again.Columns, experiment.Columns) || again.Resolved != experiment.Resolved {
		t.Errorf("%s\nresolves to\n%s\nwhich resolves to\n%s\n%q\n%q", experiment.Source.Text, experiment.Resolved, again.Resolved, each(experiment, describe), each(again, describe))
	}
}

func TestExamplesPlanAndResolve(t *testing.T) {
	for _, example := range examples.All() {
		t.Run(example.Name, func(t *testing.T) {
			if !strings.HasPrefix(example.Text, "# ") || !strings.HasSuffix(example.Summary, ".") {
				t.Errorf("the first line must be a comment of one sentence, not %q", example.Summary)
			}
			experiment, err := config.Plan(config.Source{File: example.Name, Dir: t.TempDir(), Text: example.Text}, config.Options{Topologies: catalog.Builtin()})
			if err != nil {
				t.Fatal(err)
			}
			if slices.Max(each(experiment, func(c *config.Curve) int64 { return c.Bytes })) < 1<<32 {
				checkResolved(t, experiment)
			}
		})
	}
}

func FuzzPlan(f *testing.F) {
	for _, m := range mistakes() {
		if len(m[0]) < 1000 {
			f.Add(m[0], "")
		}
	}
	f.Add("networks: [&k {name: K, topology: dual, p: 2, lanes: [1, 2], retry: {backoff: [none, fixed]}}, {<<: *k, name: B, base: graph}]\nseed: {from: 1, to: 3}", "load=[0.1, 0.2]")
	f.Add("networks: [{topology: [mesh, torus], dims: 3x3, faults: {channels: [[], [0-1]]}}, clos ports=6]\ntraffic: [hotspot, {mix_flits: [1, 4]}]", "networks.clos.vcs=3")
	f.Fuzz(func(t *testing.T, text, set string) {
		if strings.Contains(text+set, "/") { // so that it names no file outside this folder
			t.Skip()
		}
		experiment, err := plan(text, strings.Fields(set)...)
		if err == nil {
			checkResolved(t, experiment)
		} else if !setting.IsBadInput(err) {
			t.Errorf("not reported as bad input: %v", err)
		}
	})
}

func BenchmarkPlan(b *testing.B) {
	const text = "networks: [{topology: [omega, benes], ports: 64, vcs: {from: 1, to: 10}, buffer_flits: {from: 1, to: 10}}]\ntraffic: {packet_flits: {from: 1, to: 5}}\nseed: {from: 1, to: 10}\nload: 0.1"
	for b.Loop() {
		mustPlan(b, text)
	}
}

func BenchmarkRefuseLargeSweep(b *testing.B) {
	const text = "networks: [{topology: omega, ports: 16, vcs: {from: 1, to: 10}, buffer_flits: {from: 8, to: 107}, slotted: true}]\ntraffic: {packet_flits: {from: 1, to: 10}}"
	for b.Loop() {
		if _, err := plan(text); err == nil {
			b.Fatal("slotted applies to no curve")
		}
	}
}
