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

// features compares each feature with the mesh of about its own size. Those at load 1 are also
// compared with the mesh at that load, in which packets wait as theirs do.
func (b *bench) features(ctx context.Context) error {
	fmt.Fprint(b.out, "Million flit-hops a CPU second, and the cost of one over that on the mesh. A star marks a saturated run.\n")
	plain, jammed := yardstick{title: "Cost", feature: plainMesh()}, yardstick{title: "Over load 1", feature: overloadedMesh()}
	if err := b.tabulate(ctx, featureList(), plain); err != nil {
		return err
	}
	return b.tabulate(ctx, overloads(), plain, jammed)
}

// tabulate prints a table of the chosen features among some, after the last of the yardsticks.
func (b *bench) tabulate(ctx context.Context, features []feature, against ...yardstick) error {
	if features = slices.DeleteFunc(features, func(f feature) bool { return b.skips(f.name) }); len(features) == 0 {
		return nil
	}
	sizes := slices.DeleteFunc(scales(), func(s scale) bool { return b.ports != 0 && s.ports() != b.ports })
	titles, yardsticks := []string{"Feature"}, make([][]yardstick, len(sizes))
	for i, s := range sizes {
		titles, yardsticks[i] = append(titles, fmt.Sprint(s.ports(), " ports")), slices.Clone(against)
		for _, y := range against {
			titles = append(titles, y.title)
		}
	}
	fmt.Fprintln(b.out)
	b.heading(titles...)
	for _, f := range slices.Insert(features, 0, against[len(against)-1].feature) {
		cells := []string{f.name}
		for i, s := range sizes {
			more, err := b.weigh(ctx, f, s, yardsticks[i])
			if err != nil {
				return fmt.Errorf("%s, %d ports: %w", f.name, s.ports(), err)
			}
			cells = append(cells, more...)
		}
		b.row(cells...)
	}
	return nil
}

// yardstick is a mesh's rate at one size. A machine's speed drifts, so it is timed again
// after every few features, and the faster of the last two timings counts.
type yardstick struct {
	title   string
	feature feature
	rates   [2]float64
	uses    int
}

// weigh returns a feature's rate and its cost by each yardstick, as cells of the table.
func (b *bench) weigh(ctx context.Context, f feature, s scale, yardsticks []yardstick) ([]string, error) {
	const usesOfATiming = 4
	if !f.fits(s) {
		return make([]string, 1+len(yardsticks)), nil
	}
	run, err := b.measureFeature(ctx, f, s)
	if err != nil {
		return nil, err
	}
	cells := []string{figure(run.rate())}
	if run.saturated {
		cells[0] += "*"
	}
	for i := range yardsticks {
		y := &yardsticks[i]
		if f.name == y.feature.name {
			y.rates[1] = run.rate()
		} else if y.uses++; y.uses%usesOfATiming == 1 {
			mesh, err := b.measureFeature(ctx, y.feature, s)
			if err != nil {
				return nil, err
			}
			y.rates = [2]float64{y.rates[1], mesh.rate()}
		}
		cells = append(cells, ratio(max(y.rates[0], y.rates[1])/run.rate()))
	}
	return cells, nil
}

func (b *bench) measureFeature(ctx context.Context, f feature, s scale) (sample, error) {
	p, err := f.at(s, b.dir)
	if err != nil {
		return sample{}, err
	}
	return b.measure(ctx, p, 40e6)
}
