package booksim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"dualnet/topology/setting"
)

const mesh = "topology = mesh;\nk = 4;\nrouting_function = dor;\n"

func convert(t *testing.T, text string, options Options) Imported {
	t.Helper()
	imported, err := Import("a.cfg", []byte(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return imported
}

func TestDefaultsAreBookSims(t *testing.T) {
	const want = `# Imported from BookSim's a.cfg.
name: a
seed: 0
networks:
  - topology: torus
    dims: 8x8
    routing: dor-halves
    link_length: 2
    switching: wormhole
    router: booksim
    vcs: 16
    buffer_flits: 8
    routing_ticks: 1
    vc_alloc_ticks: 1
    switch_alloc_ticks: 1
    switch_ticks: 1
    credit_ticks: 0
    wait_for_tail_credit: false
    speculative: false
    vc_allocator: islip
    switch_allocator: islip
    allocator_iterations: 1
traffic:
  pattern: uniform
  packet_flits: 1
load: 0.1
run:
  warmup_ticks: 3000
  precision: 0.01
`
	if got := string(convert(t, "routing_function = dim_order;", Options{}).Config); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestConversions(t *testing.T) {
	for overrides, want := range map[string]string{
		"packet_size=3": "load: 0.3\n",
		"packet_size=3 injection_rate_uses_flits=1":            "load: 0.1\n",
		"const_flits_per_packet=5":                             "packet_flits: 5\n",
		"packet_size={2,6}":                                    "packet_flits: 2\n", // one for each class
		"packet_size={{1,5,9}} packet_size_rate={{2,1}}":       "mix_flits: [1, 5, 9]\n  mix_weights: [2, 1, 1]\nload: 0.4\n",
		"buf_size=24 num_vcs=4":                                "buffer_flits: 6\n",
		"alloc_iters=2":                                        "allocator_iterations: 1\n",
		"st_prepare_delay=2":                                   "switch_ticks: 3\n",
		"vc_allocator=islip(3) sw_allocator=islip(3)":          "allocator_iterations: 3\n",
		"traffic=hotspot({{0,5}})":                             "hot_fraction: 1\n  hot_ports: [0, 5]\n",
		"injection_process=on_off burst_alpha=0.25":            "off_ticks: 4\n  on_ticks: 2\n",
		"injection_process=on_off({-1,0.1,0.5}) packet_size=2": "on_ticks: 10\n  on_load: 1\n",
		"sim_type=batch batch_size=20 batch_count=2":           "batch_packets: 20\n",
		"sim_count=3 seed=7":                                   "seed: [7, 8, 9]\n",
		"warmup_periods=1 max_samples=4":                       "warmup_ticks: 1000\n  measure_ticks: 3000\n",
		"sim_type=throughput warmup_periods=0":                 "run:\n  measure_ticks: 10000\n",
		"hold_switch_for_packet=1":                             "in BookSim either: hold_switch_for_packet.\n", // packets have one flit
		"watch_out=- stats_out=x":                              "what BookSim prints: watch_out, stats_out.\n",

		"topology=fly n=3 routing_function=dest_tag": "topology: butterfly\n    ports: 64\n    radix: 4\n",
		"topology=fattree n=2 routing_function=nca":  "topology: fattree\n    ports: 16\n    radix: 4\n    routing: random\n",
	} {
		if got := string(convert(t, mesh, Options{Overrides: strings.Fields(overrides)}).Config); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in\n%s", overrides, want, got)
		}
	}
}

func TestDialectsAgree(t *testing.T) {
	want := string(convert(t, mesh, Options{}).Config)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(mesh)
	for _, text := range []string{
		"[config]\n; k = 9\ntopology = mesh # a comment\nk=4\n\n[more]\nrouting_function = dor",
		"\ufeff// k = 9;\r\nTopology = Mesh; K = 3; k = 4;; /* k = 5;\r\n */ routing_function =\r\n\t\"dor\" ;// x",
		strings.ReplaceAll(mesh, "\n", "\r"),
		wide,
	} {
		if got := string(convert(t, text, Options{}).Config); got != want || !Recognise("a", []byte(text)) {
			t.Errorf("%q: recognised is %v, and it gives\n%s", text, Recognise("a", []byte(text)), got)
		}
	}
	if Recognise("a.cfg", []byte("# k = 4\nname: p=4\n")) {
		t.Error("YAML was taken for a BookSim file")
	}
}

func TestRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"input_speedup = 2;":     "a.cfg:4: input_speedup: 2 cannot be honoured",
		"\nnum_vc = 2; noq = 1;": `is not a key of BookSim 2, so its effect is unknown; the nearest is "num_vcs"`,
		"noq = 1;\nlaser = 3;":   "add --drop noq,laser",
		"num_vcs 2;":             `a.cfg:4: cannot read "num_vcs 2;"`,
		"num_vcs = 2 n = 3;":     "a.cfg:4: cannot read",
		"num_vcs = 2.5;":         "a.cfg:4: num_vcs: 2.5 is out of range",
		"injection_rate = 0,2;":  `a.cfg:4: injection_rate: "0,2" is not a number`,
		"injection_rate = 1.5;":  "a.cfg:4: injection_rate: 1.5 is out of range",
		"topology = torus; routing_function = dim_order; num_vcs = 3;": "a.cfg:4: num_vcs: 3 cannot be honoured",
		"traffic = hotspot(0,5);":                                      "a.cfg:4: traffic: write the hot ports in double braces",
		"n = 2000000000;":                                              "more than the limit of",
		"topology = flatfly;":                                          "The nearest in a dualnet config is topology: hyperx",
		"routing_function = romm;":                                     "a.cfg:4: routing_function: romm cannot be honoured",
		"sw_allocator = wavefront;":                                    "a.cfg:4: sw_allocator: wavefront cannot be honoured",
		"traffic = hotspot({{0,5}},{{3,1}});":                          "a.cfg:4: traffic: write the hot ports in double braces",
		"injection_process = on_off(0.1,0.2);":                         "write on_off({0.1,0.2})",
		"traffic = hotspot({0,5,9});":                                  "a.cfg:4: traffic: write the hot ports in double braces",
		"k = 3; traffic = bitrev;":                                     "a.cfg:4: traffic: gives a config that dualnet refuses",
		"max_samples = 3;":                                             "a.cfg:4: max_samples: leaves no period to measure",
		"topology = anynet;":                                           "network_file: is not set",
		strings.Repeat(" ", 1<<20):                                     "larger than the limit",
		"packet_size = 2; hold_switch_for_packet = 1;":                 "hold_switch_for_packet: 1 cannot be honoured",
	} {
		if _, err := Import("a.cfg", []byte(mesh+line), Options{}); !setting.IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: want %q, got %v", line, want, err)
		}
	}
}

func TestDrop(t *testing.T) {
	imported := convert(t, mesh+"laser = 3; input_speedup = 2; routing_function = romm;", Options{Drop: []string{"laser,input_speedup", "routing_function"}})
	_, got, _ := strings.Cut(string(imported.Config), "\nname")
	if _, want, _ := strings.Cut(string(convert(t, mesh, Options{}).Config), "\nname"); got != want || len(imported.Notes) != 3 {
		t.Errorf("got\n%s", imported.Config)
	}
	if _, err := Import("a.cfg", []byte(mesh), Options{Drop: []string{"laser"}}); !setting.IsBadInput(err) {
		t.Errorf("dropping a key that is not there gives %v", err)
	}
}

func TestAnynet(t *testing.T) {
	for listing, want := range map[string]string{
		"router 0 node 0 node 2 3 router 1 5\r\n\r\nNode 1\tRouter 1\r\n": "edges: [r0-r1/5, r1-r0]\n    terminals: [r0, r1, r0/3]\n",
		"router 0 node 0\nrouter 1 node 1":                                "net:2: no path joins router 0 and router 1",
		"router 0 node 0 router 1\nrouter 1 node 2":                       "net:2: has node 2 but no node 1",
		"router 0 node 0 router 1\nrouter 1 node 0":                       "net:2: joins node 0 to router 1, but line 1",
		"router 0 node 0 5 router 1\nrouter 1 node 1\nnode 0 router 0":    "terminals: [r0/5, r1]",
		"router 0 node 0 5 router 1\nnode 0 router 0 2":                   "net:2: gives node 0 the delay 2, but line 1 gives it 5",
		"router 0 node 0 router 1 5\nrouter 0 router 1":                   "net:2: gives the link from router 0 to router 1 the delays 5 and 1",
		"router 0 node 0 router 1\nnode 2\nrouter 1 node 1":               "net:2: node 2 is joined to no router",
		"router 10 node 0 router 2\nrouter 2 node 1 router 9":             "nodes: [r2, r9, r10]",
		"node 0 node 1":            "net:1: joins node 0 to node 1",
		"router 0 node 0 20000":    `net:1: "20000" is not router, node or a delay from 1 to 10000`,
		"router 0 node 0 switch 1": `net:1: "switch" is not router, node or a delay`,
		"router 0 node":            `net:1: cannot read "node"`,
		"":                         "net: has no node",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "net"), []byte(listing), 0o666); err != nil {
			t.Fatal(err)
		}
		imported, err := Import(filepath.Join(dir, "a.cfg"), []byte("topology = anynet; network_file = net; routing_function = min;"), Options{})
		if !strings.Contains(string(imported.Config), want) && (!setting.IsBadInput(err) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: want %q, got %v\n%s", listing, want, err, imported.Config)
		}
	}
}

// FuzzImport requires a config, which Import has checked, or a message about bad input.
func FuzzImport(f *testing.F) {
	f.Add(mesh + "packet_size = {{1,5}}; packet_size_rate = {{3,1}}; traffic = hotspot({{0,5},{1,1}}); sim_count = 2;")
	f.Add("[a]\ntopology = fly\nrouting_function = dest_tag\ninjection_process = on_off({0.5,-1,0.5})\nsw_allocator = islip(1) /* */\n")
	f.Add("routing_function=dim_order;sim_type=batch;traffic=tornado;speculative=1;buf_size=32;seed=-1;")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "network_file") {
			t.Skip("it would read any file")
		}
		if _, err := Import("a.cfg", []byte(text), Options{}); err != nil && !setting.IsBadInput(err) {
			t.Error(err)
		}
	})
}

func FuzzListing(f *testing.F) {
	f.Add("router 0 node 0 2 router 1 5\nnode 1 router 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		l, err := parseListing("net", []byte(text))
		if err != nil {
			if !setting.IsBadInput(err) {
				t.Error(err)
			}
			return
		}
		if _, edges, terminals := l.words(); len(edges)%2 != 0 || len(terminals) == 0 {
			t.Errorf("got the edges %v and terminals %v", edges, terminals)
		}
	})
}
