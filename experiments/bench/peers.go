//go:build unix

package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

// workload is uniform traffic of 4-flit packets on a k-ary network of n dimensions or stages,
// with 2 virtual channels of 8 flits.
type workload struct {
	name, topology string
	k, n           int
	load           float64
	period         int // BookSim runs two
	cnsimCycles    int // 0 where CNSim lacks the topology
}

func workloads() []workload {
	return []workload{
		{"fly2x6_0.3", "fly", 2, 6, 0.3, 20000, 0},
		{"fly4x5_0.05", "fly", 4, 5, 0.05, 4000, 0},
		{"fly4x5_0.3", "fly", 4, 5, 0.3, 1000, 0},
		{"fly4x6_0.3", "fly", 4, 6, 0.3, 150, 0},
		{"xbar64_0.4", "fly", 64, 1, 0.4, 80000, 0},
		{"mesh8_0.05", "mesh", 8, 2, 0.05, 100000, 3000000},
		{"mesh8_0.25", "mesh", 8, 2, 0.25, 30000, 600000},
		{"mesh32_0.02", "mesh", 32, 2, 0.02, 3000, 100000},
		{"mesh32_0.08", "mesh", 32, 2, 0.08, 1000, 20000},
	}
}

// longer is how many times BookSim's cycles dualnet runs, so that both take seconds.
const longer = 25

func (w workload) ports() int { return int(math.Pow(float64(w.k), float64(w.n))) }

// bookSimConfig is read by both BookSim and dualnet.
func (w workload) bookSimConfig(period int) string {
	routing := map[string]string{"fly": "dest_tag", "mesh": "dor"}[w.topology]
	return fmt.Sprintf(`topology = %s; k = %d; n = %d; routing_function = %s; use_noc_latency = 0;
num_vcs = 2; vc_buf_size = 8; vc_allocator = separable_input_first; sw_allocator = separable_input_first;
traffic = uniform; packet_size = 4; injection_rate_uses_flits = 1; injection_rate = %g;
sim_type = throughput; warmup_periods = 1; max_samples = 2; sample_period = %d; seed = 1;
`, w.topology, w.k, w.n, routing, w.load, period)
}

// cutThrough is a mesh workload as CNSim models it.
func (w workload) cutThrough() point {
	return point{network: fmt.Sprintf("topology: mesh, dims: %dx%[1]d, switching: cut-through, vcs: 2, buffer_flits: 8", w.k), load: w.load}
}

func (w workload) cnsimConfig(cycles int) string {
	return fmt.Sprintf(`[Network]
topology = SingleChipMesh
scale = %d
routing_algorithm = XY
buffer_size = 8
vc_number = 2
router_stages = ThreeStage
processing_time = 2
[Workload]
traffic = uniform
packet_length = 4
[Simulation]
injection_increment = %g
simulation_time = %d
timeout_threshold = 100000
timeout_limit = 100
threads = 1
[Files]
output_file = /dev/null
log_file = /dev/null
`, w.k, w.load, cycles)
}

func (b *bench) againstBookSim(ctx context.Context) error {
	return b.compare("BookSim", "BOOKSIM", b.booksim, workloads(),
		func(w workload) (sample, error) {
			return b.runDualnet(ctx, "own.cfg", w.bookSimConfig(b.ticks(longer*w.period)), 1)
		},
		func(w workload) (sample, error) {
			period := max(w.period, b.ticks(w.period)) // a shorter run would time its set-up
			return b.runBookSim(ctx, w.bookSimConfig(period), w.ports(), 2*period)
		})
}

func (b *bench) againstCNSim(ctx context.Context) error {
	var meshes []workload
	for _, w := range workloads() {
		if w.cnsimCycles > 0 {
			meshes = append(meshes, w)
		}
	}
	return b.compare("CNSim", "CNSIM", b.cnsim, meshes,
		func(w workload) (sample, error) {
			return b.runDualnet(ctx, "own.yaml", w.cutThrough().config(b.ticks(w.cnsimCycles*3/2)), 1)
		},
		func(w workload) (sample, error) {
			cycles := b.ticks(w.cnsimCycles)
			return b.runCNSim(ctx, w.cnsimConfig(cycles), w.ports(), cycles)
		})
}

// compare runs dualnet and a peer in turn on each workload, or dualnet alone if the peer has no program.
func (b *bench) compare(peer, variable, program string, list []workload, own, theirs func(workload) (sample, error)) error {
	fmt.Fprint(b.out, "Million flit-hops a CPU second, and peak memory.")
	titles := []string{"Workload", "dualnet", "MB", peer, "MB", "Ratio"}
	if program == "" {
		fmt.Fprintf(b.out, " Set $%s to compare with %s.", variable, peer)
		titles = titles[:3]
	}
	fmt.Fprint(b.out, "\n\n")
	b.heading(titles...)
	var ownRates, peerRates []float64
	for _, w := range list {
		if b.skips(w.name) {
			continue
		}
		ours, err := own(w)
		if err != nil {
			return err
		}
		var other sample
		if program != "" {
			if other, err = theirs(w); err != nil {
				return err
			}
		}
		ownRates, peerRates = append(ownRates, ours.rate()), append(peerRates, other.rate())
		b.row([]string{w.name, figure(ours.rate()), figure(ours.peakMB), figure(other.rate()), figure(other.peakMB), ratio(ours.rate() / other.rate())}[:len(titles)]...)
	}
	if len(ownRates) > 1 {
		ours, other := stat.GeometricMean(ownRates, nil), stat.GeometricMean(peerRates, nil)
		b.row([]string{"geometric mean", figure(ours), "", figure(other), "", ratio(ours / other)}[:len(titles)]...)
	}
	return nil
}

// figure writes at least three digits.
func figure(x float64) string {
	switch {
	case x < 10:
		return fmt.Sprintf("%.2f", x)
	case x < 100:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}

func ratio(x float64) string { return figure(x) + "×" }
