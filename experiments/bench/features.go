//go:build unix

package main

import (
	"context"
	"fmt"
	"slices"
)

func (f feature) fits(s scale) bool { return f.mostPorts == 0 || s.ports() <= f.mostPorts }

// at returns the point at a scale. Its config must be saved in dir.
func (f feature) at(s scale, dir string) (point, error) {
	network, err := s.spell(f.network, dir)
	return point{network: network, traffic: f.traffic, load: f.load(float64(s.side))}, err
}

// features compares each feature with the mesh of about its own size.
func (b *bench) features(ctx context.Context) error {
	fmt.Fprint(b.out, "Million flit-hops a CPU second, and the cost of one over that on the mesh. A star marks a saturated run.\n\n")
	sizes := slices.DeleteFunc(scales(), func(s scale) bool { return b.ports != 0 && s.ports() != b.ports })
	titles := []string{"Feature"}
	for _, s := range sizes {
		titles = append(titles, fmt.Sprint(s.ports(), " ports"), "Cost")
	}
	b.heading(titles...)
	yardsticks := make([]yardstick, len(sizes))
	chosen := slices.DeleteFunc(featureList(), func(f feature) bool { return b.skips(f.name) })
	for _, f := range slices.Insert(chosen, 0, plainMesh()) {
		cells := []string{f.name}
		for i, s := range sizes {
			more, err := b.weigh(ctx, f, s, &yardsticks[i])
			if err != nil {
				return fmt.Errorf("%s, %d ports: %w", f.name, s.ports(), err)
			}
			cells = append(cells, more...)
		}
		b.row(cells...)
	}
	return nil
}

// yardstick is the plain mesh's rate at one size. A machine's speed drifts, so it is timed again
// after every few features, and the faster of the last two timings counts.
type yardstick struct {
	rates [2]float64
	uses  int
}

// weigh returns a feature's rate and cost, as cells of the table.
func (b *bench) weigh(ctx context.Context, f feature, s scale, y *yardstick) ([]string, error) {
	const usesOfATiming = 4
	if !f.fits(s) {
		return []string{"", ""}, nil
	}
	if y.uses%usesOfATiming == 0 {
		plain, err := b.measureFeature(ctx, plainMesh(), s)
		if err != nil {
			return nil, err
		}
		y.rates = [2]float64{y.rates[1], plain.rate()}
	}
	y.uses++
	run, err := b.measureFeature(ctx, f, s)
	if f.name == plainMesh().name {
		y.rates[0] = run.rate()
	}
	rate := figure(run.rate())
	if run.saturated {
		rate += "*"
	}
	return []string{rate, ratio(max(y.rates[0], y.rates[1]) / run.rate())}, err
}

func (b *bench) measureFeature(ctx context.Context, f feature, s scale) (sample, error) {
	p, err := f.at(s, b.dir)
	if err != nil {
		return sample{}, err
	}
	return b.measure(ctx, p, 40e6)
}
