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
	plain := make([]float64, len(sizes))
	chosen := slices.DeleteFunc(featureList(), func(f feature) bool { return b.skips(f.name) })
	for row, f := range slices.Insert(chosen, 0, plainMesh()) {
		cells := []string{f.name}
		for i, s := range sizes {
			if !f.fits(s) {
				cells = append(cells, "", "")
				continue
			}
			run, err := b.measureFeature(ctx, f, s)
			if err != nil {
				return fmt.Errorf("%s, %d ports: %w", f.name, s.ports(), err)
			}
			if row == 0 {
				plain[i] = run.rate()
			}
			rate := figure(run.rate())
			if run.saturated {
				rate += "*"
			}
			cells = append(cells, rate, ratio(plain[i]/run.rate()))
		}
		b.row(cells...)
	}
	return nil
}

func (b *bench) measureFeature(ctx context.Context, f feature, s scale) (sample, error) {
	p, err := f.at(s, b.dir)
	if err != nil {
		return sample{}, err
	}
	return b.measure(ctx, p, 40e6)
}
