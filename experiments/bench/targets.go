//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strconv"
)

// point is one network at one load.
type point struct {
	network string // an entry's keys, as YAML on one line
	traffic string // likewise; uniform 4-flit packets if empty
	load    float64
}

func (p point) config(ticks int) string {
	return fmt.Sprintf("networks: [{%s}]\ntraffic: {%s}\nload: %g\nrun: {warmup_ticks: 0, measure_ticks: %d}\n",
		p.network, cmp.Or(p.traffic, "packet_flits: 4"), p.load, ticks)
}

// sized returns the ticks in which a point makes about so many flit-hops, as a short run shows.
func (b *bench) sized(ctx context.Context, p point, flitHops float64) (int, error) {
	const shortest, longest, enough = 300, 1 << 24, 0.002 // ticks; a share of the flit-hops
	once := *b
	once.repeat = 1
	for ticks := shortest; ticks < longest; ticks *= 16 {
		pilot, err := once.runDualnet(ctx, "pilot.yaml", p.config(ticks), 1)
		if err != nil || pilot.flitHops >= enough*b.work*flitHops {
			return max(shortest, int(b.work*flitHops*pilot.ticks/pilot.flitHops)), err
		}
	}
	return 0, fmt.Errorf("{%s} delivers next to nothing", p.network)
}

func (b *bench) measure(ctx context.Context, p point, flitHops float64) (sample, error) {
	ticks, err := b.sized(ctx, p, flitHops)
	if err != nil {
		return sample{}, err
	}
	return b.runDualnet(ctx, "own.yaml", p.config(ticks), 1)
}

func omega(ports int, router string, load float64) point {
	return point{network: fmt.Sprintf("topology: omega, ports: %d, radix: 4, %s", ports, router), load: load}
}

func scaledRouters() []string {
	return []string{"switching: wormhole", "switching: cut-through", "router: booksim"}
}

// scaledLoads run from light to heavy, since the load decides how the engine fetches its memory.
func scaledLoads() []float64 { return []float64{0.02, 0.1, 0.3} }

func (b *bench) scaling(ctx context.Context) error {
	sizes := []int{1024, 4096, 16384, 65536}
	b.heading("Router", "Load", "1,024 ports", "4,096", "16,384", "65,536", "Cost", "MB")
	for _, router := range scaledRouters() {
		if b.skips(router) {
			continue
		}
		for _, load := range scaledLoads() {
			cells, runs := []string{router, fmt.Sprint(load)}, make([]sample, len(sizes))
			for i, ports := range sizes {
				var err error
				if runs[i], err = b.measure(ctx, omega(ports, router, load), 100e6); err != nil {
					return err
				}
				cells = append(cells, figure(runs[i].rate()))
			}
			largest := runs[len(runs)-1]
			b.row(append(cells, ratio(runs[0].rate()/largest.rate()), figure(largest.peakMB))...)
		}
	}
	return nil
}

func (b *bench) cores(ctx context.Context) error {
	p := omega(16384, "switching: wormhole", 0.3)
	ticks, err := b.sized(ctx, p, 200e6)
	if err != nil {
		return err
	}
	b.heading("Cores", "Wall s", "CPU s", "Speed-up")
	first := 0.0
	for cores := 1; cores <= runtime.GOMAXPROCS(0); cores *= 2 {
		s, err := b.runDualnet(ctx, "own.yaml", p.config(ticks), cores)
		if err != nil {
			return err
		}
		first = cmp.Or(first, s.wall.Seconds())
		b.row(strconv.Itoa(cores), figure(s.wall.Seconds()), figure(s.cpu.Seconds()), ratio(first/s.wall.Seconds()))
	}
	return nil
}

// cascade is a dual network near saturation, with 16-flit packets.
type cascade struct {
	name, keys string
	load       float64
	ticks      int
}

func cascades() []cascade {
	return []cascade{
		{"K2 4096 slotted", "p: 8, stages: 2, slotted: true", 0.068, 4_000_000},
		{"K2 4096 unslotted", "p: 8, stages: 2, slotted: false", 0.05, 4_000_000},
		{"K8 65536 slotted", "p: 2, stages: 8, slotted: true", 0.05, 120_000},
	}
}

func (c cascade) point() point {
	return point{network: "topology: dual, " + c.keys, traffic: "packet_flits: 16", load: c.load}
}

func (b *bench) dual(ctx context.Context) error {
	b.heading("Network", "M attempts/s", "MB", "All cores")
	for _, c := range cascades() {
		if b.skips(c.name) {
			continue
		}
		config := c.point().config(b.ticks(c.ticks))
		s, err := b.runDualnet(ctx, "own.yaml", config, 1)
		if err != nil {
			return err
		}
		shared, err := b.runDualnet(ctx, "own.yaml", config, runtime.GOMAXPROCS(0))
		if err != nil {
			return err
		}
		b.row(c.name, figure(s.attempts/s.cpu.Seconds()/1e6), figure(s.peakMB), figure(shared.attempts/shared.wall.Seconds()/1e6))
	}
	return nil
}
