package bufferless_test

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"dualnet/photonic/bufferless"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // the arguments are valid
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkRun times whole runs near saturation, traffic and measurement included.
func BenchmarkRun(b *testing.B) {
	const k2 = "dual p=8 stages=2 packet_flits=16"
	for _, c := range []struct {
		name, words string
		share       float64
		slots       int64
		lit         bool
	}{
		{"K2-4096-slotted", k2, 0.55, 2000, false},
		{"K2-4096-slotted-light", k2, 0.55, 2000, true},
		{"K2-4096-unslotted", k2 + " slotted=false", 0.41, 32_000, false},
		{"K2-4096-unslotted-light", k2 + " slotted=false", 0.41, 32_000, true},
		{"K8-65536", "dual p=2 stages=8 packet_flits=16", 0.55, 100, false},
		{"K8-65536-unslotted", "dual p=2 stages=8 packet_flits=16 slotted=false", 0.4, 1000, false},
		{"K3-262144", "dual p=8 stages=3 packet_flits=16", 0.55, 12, false},
		{"K2-16", "dual p=2 stages=2 packet_flits=16", 0.55, 300_000, false},
		{"K2-256", "dual p=4 stages=2 packet_flits=16", 0.55, 20_000, false},
		{"K2-256-unslotted", "dual p=4 stages=2 packet_flits=16 slotted=false", 0.41, 200_000, false},
		{"K2-256-light", "dual p=4 stages=2 packet_flits=16 slotted=false", 0.02, 2_000_000, false},
		{"K2-256-hotspot", "dual p=4 stages=2 packet_flits=16 pattern=hotspot", 0.5, 10_000, false},
		{"K2-4096-hotspot", k2 + " pattern=hotspot", 0.5, 500, false},
		{"K2-4096-mixed", "dual p=8 stages=2 mix_flits=2,30 slotted=false retry.abort=true", 0.4, 20_000, false},
		{"K2-729-graph", "dual p=8 stages=2 base=graph", 0.5, 6000, false},
		{"K2-1024-faults", "dual p=8 stages=2 base=packed faults.random_channels=10", 0.5, 1000, false},
		{"omega-1024", "omega ports=1024 radix=4", 0.28, 5000, false},
		{"benes-256", "benes ports=256 radix=4", 0.28, 10_000, false},
		{"mesh-32x32", "mesh dims=32x32", 0.02, 20_000, false},
		{"K2-256-tick", "dual p=4 stages=2 packet_flits=1 engine=tick", 1, 10_000, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newTrial(b, c.words)
			if c.lit {
				r.light = someLight(r.network)
			}
			job := r.job(b, c.share, c.slots)
			attempts, began := int64(0), cpuTime()
			for b.Loop() {
				attempts += run(b, job).Work.Attempts
			}
			b.ReportMetric(float64(attempts)/1e6/(cpuTime()-began).Seconds(), "Mattempts/CPU-s")
		})
	}
}

// BenchmarkWorkers times one large run on one core and on two. It needs an idle machine.
func BenchmarkWorkers(b *testing.B) {
	for _, c := range []struct {
		name, words string
		share       float64
		slots       int64
	}{
		{"K2-4096-slotted", "dual p=8 stages=2", 0.55, 4000},
		{"K7-16384", "dual p=2 stages=7", 0.55, 500},
		{"K8-65536-unslotted", "dual p=2 stages=8 slotted=false", 0.4, 1000},
	} {
		for workers := 1; workers <= 2; workers++ {
			b.Run(fmt.Sprint(c.name, "/", workers), func(b *testing.B) {
				job, attempts := newTrial(b, c.words+" packet_flits=16").job(b, c.share, c.slots), int64(0)
				job.Workers = workers
				for b.Loop() {
					attempts += run(b, job).Work.Attempts
				}
				b.ReportMetric(float64(attempts)/1e6/b.Elapsed().Seconds(), "Mattempts/s")
			})
		}
	}
}

func permutation(ports int, seed uint64) []bufferless.Flow {
	flows := make([]bufferless.Flow, ports)
	for src, dst := range rand.New(rand.NewPCG(seed, 0)).Perm(ports) {
		flows[src] = bufferless.Flow{Src: src, Dst: dst}
	}
	return flows
}

func BenchmarkPermutationOf16MillionPorts(b *testing.B) {
	network := build(b, "dual p=8 stages=4")
	flows := permutation(network.Wiring.Size().Sources, 1)
	for b.Loop() {
		send(b, network, flows, bufferless.Fast)
	}
}
