//go:build unix

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
)

// Every trace has uniform traffic between so many ports, in packets of one length.
const tracePorts, traceFlits = 64, 4

const tracedDual = "topology: dual, p: 2, stages: 3"

// traces times each shape of trace against synthetic traffic of as many packets.
func (b *bench) traces(ctx context.Context) error {
	fmt.Fprint(b.out, "Seconds by the clock on all cores, and of CPU time on one. Synthetic traffic has the load that the trace reached.\n"+
		"From \"tick 0\" on, all ticks are 0, and it is a batch or a closed loop. Dependencies are then near, or anywhere before.\n\n")
	b.heading("Trace", "Load", "All cores", "Synthetic", "Ratio", "One core", "Synthetic", "Ratio", "MB")
	packets := b.ticks(10_000_000/tracePorts) * tracePorts
	for _, shape := range traceShapes() {
		saved := false
		for _, network := range []struct{ name, keys string }{
			{"Omega", "topology: omega, ports: 64, radix: 4, switching: wormhole"},
			{"dual", tracedDual},
		} {
			name := network.name + ", " + shape.name
			if b.skips(name) {
				continue
			}
			if !saved {
				if err := shape.save(filepath.Join(b.dir, traceFile), packets); err != nil {
					return err
				}
				saved = true
			}
			cells, err := b.replay(ctx, shape, network.keys, packets)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			b.row(append([]string{name}, cells...)...)
		}
	}
	return nil
}

// replay returns the cells of the trace that was last saved.
func (b *bench) replay(ctx context.Context, shape traceShape, network string, packets int) ([]string, error) {
	var cells []string
	var load, peakMB float64
	for _, cores := range []int{runtime.GOMAXPROCS(0), 1} {
		trace, err := b.runDualnet(ctx, "own.yaml", shape.config(network), cores)
		if err != nil {
			return nil, err
		}
		load, peakMB = float64(packets*traceFlits/tracePorts)/trace.completion, max(peakMB, trace.peakMB)
		like := point{network: network, load: load}.config(int(trace.completion))
		if shape.like != nil {
			like = fmt.Sprintf("networks: [{%s}]\ntraffic: {%s, packet_flits: %d}\n", network, shape.like(packets/tracePorts), traceFlits)
		}
		synthetic, err := b.runDualnet(ctx, "own.yaml", like, cores)
		if err != nil {
			return nil, err
		}
		own, other := trace.wall.Seconds(), synthetic.wall.Seconds()
		if cores == 1 {
			own, other = trace.taken().Seconds(), synthetic.taken().Seconds()
		}
		cells = append(cells, figure(own), figure(other), ratio(own/other))
	}
	return append(append([]string{figure(load)}, cells...), figure(peakMB)), nil
}
