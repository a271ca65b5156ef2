package bufferless_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"dualnet/photonic/bufferless"
	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
)

func build(t testing.TB, words string) *topology.Network {
	t.Helper()
	network, _, err := catalog.Builtin().Parse([]string{words})
	if err != nil {
		t.Fatal(err)
	}
	return network
}

func engines() []bufferless.Engine { return []bufferless.Engine{bufferless.Fast, bufferless.Tick} }

func send(t testing.TB, network *topology.Network, flows []bufferless.Flow, engine bufferless.Engine) []bufferless.Outcome {
	t.Helper()
	outcomes, err := bufferless.Send(network, flows, bufferless.Options{Engine: engine})
	if err != nil {
		t.Fatal(err)
	}
	return outcomes
}

// The vectors come from separately written models.
func TestVectors(t *testing.T) {
	text, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors []struct {
		Name, Network string
		Flows         []struct {
			bufferless.Flow
			Outcome     string
			Tick, Stage int32
		}
	}
	if err := json.Unmarshal(text, &vectors); err != nil || len(vectors) == 0 {
		t.Fatal(len(vectors), err)
	}
	for _, v := range vectors {
		var flows []bufferless.Flow
		for _, f := range v.Flows {
			flows = append(flows, f.Flow)
		}
		for _, engine := range engines() {
			for i, got := range send(t, build(t, v.Network), flows, engine) {
				if want := v.Flows[i]; got.Cause.String() != want.Outcome || got.Tick != want.Tick || got.Stage != want.Stage {
					t.Fatalf("%s, %s engine: got %+v, want %+v", v.Name, engine, got, want)
				}
			}
		}
	}
}

func passes(t *testing.T, network *topology.Network, flows []bufferless.Flow) float64 {
	t.Helper()
	delivered := 0
	for _, outcome := range send(t, network, flows, bufferless.Fast) {
		if outcome.Delivered() {
			delivered++
		}
	}
	return float64(delivered) / float64(len(flows))
}

func identity(ports int) []bufferless.Flow {
	flows := make([]bufferless.Flow, ports)
	for i := range flows {
		flows[i] = bufferless.Flow{Src: i, Dst: i}
	}
	return flows
}

func TestNonBlockingNetworksPassPermutations(t *testing.T) {
	all := []string{
		"dual p=2 stages=4 delay_lines=stretched", "dual p=3 stages=3 base=graph delay_lines=stretched", "dual p=3 stages=5 base=graph sigma=3",
		"dual p=2 stages=2 extend=2", "quasi-complete p=5", "expanded p=3 ports=81", "benes ports=64 routing=scheduled", "clos m=7 n=4 r=4",
	}
	for p := 3; p <= 6; p++ {
		for _, base := range []string{"digraph", "graph faults.random_channels=1", "packed sigma=3 faults.random_channels=2"} {
			all = append(all, fmt.Sprintf("dual p=%d base=%s", p, base), fmt.Sprintf("dual p=%d stages=2 base=%s", p, base))
		}
	}
	for _, words := range all {
		network := build(t, words)
		ports := network.Wiring.Size().Sources
		for _, flows := range [][]bufferless.Flow{identity(ports), permutation(ports, 1), permutation(ports, 2)} {
			if share := passes(t, network, flows); share != 1 {
				t.Errorf("%s passes %.3f of a permutation", words, share)
			}
		}
	}
}

func TestSharesThatK4AndK8Pass(t *testing.T) {
	for words, want := range map[string]struct{ identity, random float64 }{
		"dual p=2 stages=4": {1. / 2, 0.996}, "dual p=3 stages=4": {1. / 3, 0.9998}, "dual p=4 stages=4": {1. / 4, 1}, "dual p=2 stages=8": {1. / 8, 0.992},
	} {
		network := build(t, words)
		ports := network.Wiring.Size().Sources
		near(t, words+", identity", passes(t, network, identity(ports)), want.identity, 1e-12)
		near(t, words+", random", passes(t, network, permutation(ports, 1)), want.random, 0.01)
	}
}

func TestKnownBlockedSets(t *testing.T) {
	for words, pairs := range map[string][][2]int{
		"dual p=2 stages=2 element=bus": {{0, 11}, {1, 15}, {4, 9}, {5, 14}},
		"dual p=2 stages=4 period=2":    {{0, 0}, {1, 1}, {4, 4}},
		"dual p=4 stages=8":             {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {16, 16}},
		"dual p=5 stages=8":             {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {4, 4}, {25, 25}},
		"omega ports=8":                 {{0b010, 0b110}, {0b110, 0b100}},
	} {
		var flows []bufferless.Flow
		for _, pair := range pairs {
			flows = append(flows, bufferless.Flow{Src: pair[0], Dst: pair[1]})
		}
		network := build(t, words)
		if passes(t, network, flows) == 1 || !slices.Equal(send(t, network, flows, bufferless.Fast), send(t, network, flows, bufferless.Tick)) {
			t.Errorf("%s: %v is not blocked alike in both engines", words, pairs)
		}
	}
}

// Omega passes N^(N/2) permutations at once.
func TestPermutationsThatOmegaPasses(t *testing.T) {
	network, flows, passed := build(t, "omega ports=8"), identity(8), 0
	for _, sinks := range combin.Permutations(8, 8) {
		for src, dst := range sinks {
			flows[src].Dst = dst
		}
		passed += int(passes(t, network, flows))
	}
	if passed != 4096 {
		t.Errorf("got %d", passed)
	}
}

// A strictly non-blocking Clos network has a path for each flow that finds its sink free, whatever came and went before.
func TestPathsAreFreeAgainWhenFlowsEnd(t *testing.T) {
	var flows []bufferless.Flow
	for src := range 64 {
		flits := int32(1 + src%4)
		flows = append(flows, bufferless.Flow{Src: src, Dst: src % 4, Start: int32(src/4) * flits, Flits: flits})
	}
	if network := build(t, "clos n=4 m=7 r=16"); passes(t, network, flows) != 1 {
		t.Errorf("got %v", send(t, network, flows, bufferless.Fast))
	}
}

func TestAdaptivePathsPastTheirLimitAreRefused(t *testing.T) {
	const links = 6 // of a path through five stages
	network, flow := build(t, "benes ports=8"), bufferless.Flow{Src: 0, Dst: 5}
	if within, past := bufferless.FindPaths(network, flow, links), bufferless.FindPaths(network, flow, links-1); within != nil || !setting.IsBadInput(past) {
		t.Errorf("got %v at the limit, and %v past it", within, past)
	}
}

func TestSendRefusesBadFlows(t *testing.T) {
	for want, flows := range map[string][]bufferless.Flow{
		"from 0 to 3": {{Src: 0, Dst: 4}}, "listed twice": {{Src: 1}, {Src: 0}, {Src: 1, Start: 9}}, "must start": {{Start: -1}},
	} {
		if _, err := bufferless.Send(build(t, "dual p=2"), flows, bufferless.Options{}); !setting.IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", flows, err)
		}
	}
}

func ExampleSend() {
	network, _, _ := catalog.Builtin().Parse([]string{"dual p=2 stages=4"})
	outcomes, _ := bufferless.Send(network, []bufferless.Flow{{Src: 0, Dst: 0}, {Src: 1, Dst: 1}, {Src: 4, Dst: 4}}, bufferless.Options{})
	for _, outcome := range outcomes {
		fmt.Println(outcome.Cause)
	}
	// Output:
	// delivered
	// delivered
	// overrun
}
