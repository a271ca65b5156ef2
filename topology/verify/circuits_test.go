package verify_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/photonic/bufferless"
	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/flows"
	"dualnet/topology/setting"
	"dualnet/topology/verify"
)

func TestClassicVerdicts(t *testing.T) {
	for want, networks := range map[verify.Verdict][]string{
		verify.Nonblocking: {
			"crossbar ports=4294967296", "crossbar ports=3 outputs=5", "omega ports=4 radix=4", "clos m=5 n=3 r=4", "clos m=3 n=2 ports=1024 stages=7",
			"clos m=64 n=32 r=99 faults.channels=0/3", "fattree ports=4", "complete ports=5000", "hyperx dims=16",
		},
		verify.Rearrangeable: {"benes ports=4294967296", "benes ports=4", "clos ports=256", "clos m=4 n=3 r=4", "fattree ports=64 radix=4", "clos m=33 n=32 r=99 faults.switches=0@1"},
		verify.Blocking: {
			"omega ports=8", "omega ports=4294967296", "butterfly ports=729 radix=27", "baseline ports=4096", "cube ports=4096", "delta a=3 b=2 stages=5",
			"banyan a=2 b=5 stages=6", "bus ports=4", "shuffle-exchange ports=1024", "shuffle-exchange ports=4", "clos m=2 n=3 r=4", "mesh dims=8x8", "ring ports=8",
			"benes ports=1024 faults.random_channels=1", "benes ports=64 faults.switches=3@5", "fattree ports=256 radix=4 faults.switches=70",
			"crossbar ports=8 faults.channels=0/3", "clos ports=64 faults.switches=2@2", "clos m=33 n=32 r=99 faults.channels=0/3,0/4",
		},
	} {
		for _, words := range networks {
			expect(t, want, "%s", words)
		}
	}
	for words, want := range map[string]string{
		"omega ports=64": "[2 4 8 4 2 1] 0", "benes ports=8": "[2 4 4 2 1] 1", "clos m=5 n=3 r=4 routing=scheduled": "[1 1 1] 4", "delta a=4 b=3 stages=3": "[4 3 1] 0",
	} {
		if proof := verify.Prove(build(t, "%s", words)); fmt.Sprint(loadsOf(proof), " ", *proof.Survived) != want {
			t.Errorf("%s has loads %s and survives %d faults, want %s", words, loadsOf(proof), *proof.Survived, want)
		}
	}
}

// bruteForce visits every state of a network: every set of flows, on every choice of paths that share no channel.
func bruteForce(network *topology.Network) verify.Verdict {
	ports, bits := network.Wiring.Size().Sources, map[topology.Link]uint64{}
	paths := make([][]uint64, ports*ports) // each a set of links, the ports' own included
	var walk func(at topology.Node, trip topology.Trip, set uint64)
	walk = func(at topology.Node, trip topology.Trip, set uint64) {
		for _, hop := range network.FinalRouting().Hops(at, trip, nil) {
			link := hop.From(at)
			if bits[link] == 0 {
				bits[link] = 1 << len(bits)
			}
			if end := network.Wiring.Follow(link); end.Router >= 0 {
				walk(topology.Node(end.Router), topology.Trip{Src: trip.Src, Dst: trip.Dst, State: hop.State}, set|bits[link])
			} else {
				paths[trip.Src*ports+trip.Dst] = append(paths[trip.Src*ports+trip.Dst], set|bits[link])
			}
		}
	}
	for pair := range paths {
		walk(topology.Source(pair/ports), topology.Trip{Src: pair / ports, Dst: pair % ports}, 0)
	}
	strict, passed := true, map[int]bool{}
	var place func(src int, busy uint64, senders, sinks, code int)
	place = func(src int, busy uint64, senders, sinks, code int) {
		if src == ports {
			if senders == 1<<ports-1 {
				passed[code] = true
			}
			for pair := 0; pair < len(paths) && strict; pair++ {
				idle := senders>>(pair/ports)&1+sinks>>(pair%ports)&1 == 0
				strict = !idle || slices.ContainsFunc(paths[pair], func(set uint64) bool { return set&busy == 0 })
			}
			return
		}
		place(src+1, busy, senders, sinks, code)
		for dst := range ports {
			for _, set := range paths[src*ports+dst] {
				if set&busy == 0 {
					place(src+1, busy|set, senders|1<<src, sinks|1<<dst, code*ports+dst)
				}
			}
		}
	}
	place(0, 0, 0, 0, 0)
	all := 1
	for i := range ports {
		all *= i + 1
	}
	switch {
	case strict:
		return verify.Nonblocking
	case len(passed) == all:
		return verify.Rearrangeable
	}
	return verify.Blocking
}

func TestClassicVerdictsEqualABruteForceSearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, uint64(*effort)))
	shapes := []string{
		"clos n=2 r=2 m=1", "clos n=2 r=2 m=2", "clos n=2 r=2 m=3", "clos n=2 r=2 m=4", "clos n=2 r=2 m=5", "clos n=2 r=3 m=3", "clos n=2 r=3 m=4", "clos n=3 r=2 m=4",
		"clos n=3 r=1 m=3", "clos n=3 r=1 m=4", "clos n=1 r=4 m=3", "clos n=2 r=2 m=3 stages=5", "clos n=2 r=2 m=2 stages=5", "fattree ports=4", "omega ports=4", "ring ports=4", "ring ports=3",
	}
	for trial := range 6 * len(shapes) * *effort {
		words := shapes[trial%len(shapes)]
		if trial >= len(shapes) {
			words += fmt.Sprintf(" faults.random_channels=%d faults.random_switches=%d faults.seed=%d", 1+rng.IntN(4), rng.IntN(6)/5, trial)
		}
		network := build(t, "%s", words)
		proof := verify.Prove(network)
		if want := bruteForce(network); proof.Verdict != want {
			t.Errorf("%s is %s, want %s: %s", words, proof.Verdict, want, proof.Reason)
		}
		if proof.Verdict == verify.Blocking && !loses(t, network, proof.Witness, bufferless.Fast) {
			t.Errorf("%s passes its witness %v", words, proof.Witness)
		}
	}
}

func TestDeadlock(t *testing.T) {
	ring := build(t, "ring ports=8")
	for settings, want := range map[verify.Settings]analysis.Verdict{
		{VCs: 1}: analysis.Cyclic, {VCs: 2}: analysis.DeadlockFree, {}: analysis.DeadlockFree, {Switching: "deflection"}: analysis.DeadlockFree,
	} {
		if report, err := verify.Examine(t.Context(), "", ring, settings); err != nil || report.Deadlock.Verdict != want {
			t.Errorf("%+v: got %v, %v", settings, report, err)
		}
	}
	if _, err := verify.Examine(t.Context(), "", ring, verify.Settings{Switching: "circuit", VCs: 2}); !setting.IsBadInput(err) {
		t.Errorf("vcs is accepted without buffers: %v", err)
	}
}

// Omega-4 passes 4^2 = 16 of the 24 permutations; each of the others loses two flows.
func TestSampledShares(t *testing.T) {
	omega := build(t, "omega ports=4")
	sample, err := verify.Draw(t.Context(), omega, "permutations", 3000, 1, func(sinks []int, _ uint64) (int, error) {
		outcomes := send(t, omega, flows.Of(sinks), bufferless.Fast)
		return len(slices.DeleteFunc(outcomes, func(o bufferless.Outcome) bool { return !o.Delivered() })), nil
	})
	if err != nil || sample.PassedShare < 0.64 || sample.PassedShare > 0.69 || sample.Flows-sample.Delivered != 2*(3000-sample.Passed) {
		t.Errorf("got %+v, %v", sample, err)
	}
}
