package dual_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/dual"
	"dualnet/topology/setting"
)

func build(t *testing.T, words string) (*topology.Network, *dual.Layout) {
	t.Helper()
	network, _, err := catalog.Builtin().Parse([]string{words})
	if err != nil {
		t.Fatal(words, ": ", err)
	}
	layout, _ := dual.Of(network)
	return network, layout
}

// The paper's Tables 1, 2 and 11, and its recurrence S(2m) = (1 + p^m)·N(m)·S(m).
func TestCostsOfThePaper(t *testing.T) {
	for words, want := range map[string][2]string{
		"dual p=4 base=graph":          {"7", "280"},
		"dual p=8 base=graph":          {"27", "3888"},
		"dual p=8":                     {"64", "9216"},
		"dual p=8 base=packed":         {"32", "4608"},
		"dual p=4 stages=2":            {"256", "51200"},
		"dual p=4 ports=256 lanes=4":   {"256", "204800"},
		"dual p=8 base=graph stages=2": {"729", "944784"},
		"dual p=3 stages=4":            {"6561", "6298560"},
		"dual p=2 stages=8":            {"65536", "200540160"},
		"dual p=8 stages=8":            {"281474976710656", "97145819000118894919680"},
		"expanded p=2 ports=256":       {"256", "261120"},
		"expanded p=4 extend=7":        {"65536", "11453071360"},
	} {
		network, _ := build(t, words)
		if got := [2]string{network.Cost.Ports.String(), network.Cost.Crosspoints.String()}; got != want {
			t.Errorf("%s: got %v ports and crosspoints, want %v", words, got, want)
		}
	}
}

func TestWavelengths(t *testing.T) {
	for words, want := range map[string]int{
		"dual p=5 stages=2": 1 + 2*5*2, "dual p=5 stages=2 control=binary": 1 + 2*3*2, "dual p=5 control=header": 1, "expanded p=3 extend=2": 1 + 3*3,
	} {
		if network, _ := build(t, words); network.Cost.Wavelengths != want {
			t.Errorf("%s: got %d, want %d", words, network.Cost.Wavelengths, want)
		}
	}
}

func smallNetworks() []string {
	all := []string{"quasi-complete p=3", "quasi-complete p=4 base=graph extend=1", "expanded p=3", "expanded p=3 ports=27"}
	for _, base := range []string{"dual p=2", "dual p=3 base=graph", "dual p=3 base=packed sigma=3"} {
		for _, variant := range []string{"", "stages=2", "stages=3", "stages=2 element=bus", "stages=4 parallel=false", "stages=2 extend=2"} {
			all = append(all, base+" "+variant)
		}
	}
	return all
}

// eachLink calls visit for every link of a wiring.
func eachLink(w topology.Wiring, visit func(topology.Link, topology.End)) {
	for node := topology.Source(w.Size().Sources - 1); int(node) < w.Size().Routers; node++ {
		shape := w.Node(node)
		for i := range shape.Outputs * shape.Branches {
			link := topology.Link{From: node, Output: i / shape.Branches, Branch: i % shape.Branches}
			visit(link, w.Follow(link))
		}
	}
}

// Every input is wired once, and counting what is wired gives the formulas.
func TestCostIsACountOverTheWiring(t *testing.T) {
	for _, words := range smallNetworks() {
		network, layout := build(t, words)
		p, size := layout.Settings.P, layout.Size()
		wired := map[topology.End]int{}
		eachLink(layout, func(_ topology.Link, end topology.End) { wired[end]++ })
		crosspoints, channels := 0, 0
		for end, links := range wired {
			if links != 1 || end.Router >= size.Routers || end.Router >= 0 && end.Input >= p {
				t.Fatalf("%s: %d links end at %+v", words, links, end)
			}
			if end.Router != topology.ToSink {
				crosspoints++ // each router has a p×1 multiplexer, or a switch p of them
				channels++
			}
		}
		if len(wired) != size.Routers*p+size.Sinks {
			t.Fatalf("%s: only %d inputs are wired", words, len(wired))
		}
		for node := topology.Source(size.Sources - 1); int(node) < size.Routers; node++ {
			shape := layout.Node(node)
			demultiplexers := shape.Outputs * (shape.Branches - 1) / (p - 1) // trees of 1×p
			crosspoints += p * demultiplexers
			channels += demultiplexers // each one's input
			switch {
			case node.IsSource():
				channels-- // a port's own link
			case layout.Columns[shape.Stage].Element == dual.Switch:
				crosspoints += p*p + (p-1)*p
			case layout.Columns[shape.Stage].Element == dual.Bus:
				channels-- // the shared channel is inside the element
			}
		}
		got, want := [3]*big.Int{network.Cost.Switches, network.Cost.Crosspoints, network.Cost.Channels}, [3]int{size.Routers, crosspoints, channels}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: the formulas give %v switches, crosspoints and channels, and the wiring %v", words, got, want)
		}
	}
}

// path returns the links that a routing takes, or nil if it has no route. They must lead to the sink.
func path(t *testing.T, w topology.Wiring, routing topology.Routing, src, dst int) (links []topology.Link) {
	t.Helper()
	for at, trip := topology.Source(src), (topology.Trip{Src: src, Dst: dst}); ; {
		hops := routing.Hops(at, trip, nil)
		if len(hops) == 0 && links == nil {
			return nil
		}
		link := hops[0].From(at)
		end := w.Follow(link)
		if links = append(links, link); end.Router == topology.ToSink {
			if end.Input != dst {
				t.Fatalf("%d→%d arrives at %d", src, dst, end.Input)
			}
			return links
		}
		at, trip.State = topology.Node(end.Router), hops[0].State
	}
}

func TestLargestCyclicGraphs(t *testing.T) {
	for sigma, sizes := range map[int][]int{2: {2, 4, 7, 11, 15, 21, 27}, 3: {3, 5, 7, 11, 15, 19}} {
		for i, want := range sizes {
			if base, err := dual.NewBase(dual.Graph, sigma+i, sigma); err != nil || base.Ports != want {
				t.Errorf("p=%d sigma=%d: got %+v, %v; want %d ports", sigma+i, sigma, base, err, want)
			}
		}
	}
	if base, _ := dual.NewBase(dual.Graph, 4, 2); !slices.Equal(base.In, []int{0, 1, 2, 4}) {
		t.Errorf("D is %v, not the first (7, 4, 2) difference set", base.In)
	}
}

func TestBasesHaveSigmaPathsAndSpreadEvenly(t *testing.T) {
	for kind, largest := range map[dual.BaseKind]int{dual.Graph: 8, dual.Packed: 32} {
		for p := 2; p <= largest; p++ {
			for sigma := 1; sigma <= p; sigma++ {
				base, err := dual.NewBase(kind, p, sigma)
				if err != nil {
					t.Fatal(err)
				}
				sink, shares := base.Ports/2, make([]int, p)
				for source := range base.Ports {
					paths, chosen := base.Paths(source, sink), base.Chosen(source, sink)
					if len(paths) < sigma || !slices.Contains(paths, chosen) {
						t.Fatalf("%s p=%d sigma=%d: %d→%d takes %v of %v", kind, p, sigma, source, sink, chosen, paths)
					}
					shares[chosen.Merge]++
				}
				if slices.Max(shares)-slices.Min(shares) > 1 {
					t.Errorf("%s p=%d sigma=%d: a sink's switches serve %v sources", kind, p, sigma, shares)
				}
			}
		}
	}
}

// A detour exists exactly where a search of the wiring finds a way.
func TestDetoursMatchASearch(t *testing.T) {
	draws := rand.New(rand.NewPCG(1, 1))
	for _, words := range smallNetworks() {
		network, layout := build(t, words)
		faults := &topology.Faults{Links: map[topology.Link]bool{}, Routers: map[int]bool{draws.IntN(layout.Size().Routers): true}}
		onward := map[topology.Node][]topology.End{}
		eachLink(layout, func(link topology.Link, end topology.End) {
			if faults.Links[link] = draws.IntN(8) == 0; !faults.Cuts(link, end) {
				onward[link.From] = append(onward[link.From], end)
			}
		})
		detour := network.Routing.(topology.Detourer).Around(faults)
		for range 8 {
			src := draws.IntN(layout.Ports)
			reached := map[topology.End]bool{}
			for front := slices.Clone(onward[topology.Source(src)]); len(front) > 0; front = front[1:] {
				if end := front[0]; !reached[end] && end.Router >= 0 {
					front = append(front, onward[topology.Node(end.Router)]...)
				}
				reached[front[0]] = true
			}
			for dst := range layout.Ports {
				links := path(t, layout, detour, src, dst)
				cut := slices.ContainsFunc(links, func(l topology.Link) bool { return faults.Cuts(l, layout.Follow(l)) })
				if cut || (links != nil) != reached[topology.End{Router: topology.ToSink, Input: dst}] {
					t.Fatalf("%s: %d→%d takes %v", words, src, dst, links)
				}
			}
		}
	}
}

// Each fault is put on the path that the ones before it left.
func TestSigmaLessOneFaultsAreSurvivedAtAnySize(t *testing.T) {
	draws := rand.New(rand.NewPCG(2, 2))
	for _, words := range []string{"dual p=4 base=graph stages=8", "dual p=5 base=packed sigma=5 stages=10", "dual p=6 base=graph sigma=3 stages=8"} {
		network, layout := build(t, words)
		for range 200 {
			src, dst := draws.IntN(layout.Ports), draws.IntN(layout.Ports)
			faults := &topology.Faults{Links: map[topology.Link]bool{}}
			around := network.Routing.(topology.Detourer).Around
			var links []topology.Link
			for range layout.Base.Sigma {
				links = path(t, layout, around(faults), src, dst)
				if links == nil || slices.ContainsFunc(links, func(l topology.Link) bool { return faults.Links[l] }) {
					t.Fatalf("%s: %d→%d takes %v with faults %v", words, src, dst, links, faults.Links)
				}
				faults.Links[links[draws.IntN(len(links)-1)]] = true
			}
			if faults.Links[links[len(links)-1]] = true; path(t, layout, around(faults), src, dst) != nil {
				t.Fatalf("%s: a sink is reached without its own link", words)
			}
		}
	}
}

func TestUnreachablePairsMatchACount(t *testing.T) {
	answers := 0
	for _, words := range []string{"dual p=2 stages=2", "dual p=3 base=graph", "dual p=3 base=graph stages=2"} {
		network, layout := build(t, words)
		eachLink(layout, func(link topology.Link, end topology.End) {
			faults := &topology.Faults{Links: map[topology.Link]bool{link: true}}
			if end.Router >= 0 && end.Input == 0 {
				faults = &topology.Faults{Routers: map[int]bool{end.Router: true}}
			}
			detour := network.Routing.(topology.Detourer).Around(faults)
			claimed, count := detour.(interface{ UnreachablePairs() *big.Int }).UnreachablePairs(), int64(0)
			if claimed == nil {
				return
			}
			for pair := range layout.Ports * layout.Ports {
				if path(t, layout, detour, pair/layout.Ports, pair%layout.Ports) == nil {
					count++
				}
			}
			if answers++; claimed.Int64() != count {
				t.Fatalf("%s with %+v: got %v, want %d", words, faults, claimed, count)
			}
		})
	}
	if answers < 200 {
		t.Errorf("only %d faults have an answer", answers)
	}
}

func TestBadSettings(t *testing.T) {
	for words, want := range map[string]string{
		"dual":                                     "p: is missing",
		"dual p=3 base=packed sigma=4":             "from 1 to 3",
		"dual p=3 sigma=2":                         "applies only to base",
		"dual p=40 base=graph":                     "base: packed",
		"dual p=4 ports=100":                       "16 or 256",
		"dual p=4 stages=1 ports=256":              "give 16 ports",
		"dual p=4 lanes=5":                         "from 1 to 4",
		"dual p=2 stages=3 parallel=false":         "even number",
		"dual p=2 ports_per_node=5":                "from 1 to 4",
		"dual p=9 stages=60 delay_lines=stretched": "fewer stages",
		"expanded p=3 ports=10":                    "9 or 27",
		"quasi-complete p=3 delay_lines=stretched": "not a setting",
	} {
		if _, _, err := catalog.Builtin().Parse([]string{words}); !setting.IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", words, err, want)
		}
	}
}
