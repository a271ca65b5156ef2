package config

import (
	"iter"
	"slices"
	"strconv"
)

// preview plans a few combinations of a large study, so that a mistake is found at once wherever it lies.
func (p *planner) preview(out *outline) error {
	const large, worthSampling = 1000, 10 // combinations; and for each choice
	combinations, choices := out.count()
	if combinations < large {
		return nil
	}
	// A setting of an engine or of traffic that applies at some number applies at the least or the greatest.
	// That does not hold for a topology's own, so if one of those seems idle, they are tried at every value.
	idle, err := p.tryExtremes(out, func(string) bool { return false })
	if idle != nil && p.isDesignKey(idle.key) {
		idle, err = p.tryExtremes(out, p.isDesignKey)
	}
	switch {
	case err != nil:
		return err
	case idle != nil:
		return idle.useless()
	case combinations > worthSampling*choices:
		return p.tryAll(out, out.samples())
	}
	return nil
}

// tryExtremes plans the combinations in which numbers are at their extremes, but for the keys that are
// wanted whole. It returns the first assignment that has had no effect.
func (p *planner) tryExtremes(out *outline, whole func(key string) bool) (idle *assignment, err error) {
	few := *out
	few.networks, few.traffics, few.sections = slices.Clone(out.networks), slices.Clone(out.traffics), out.sections.extremes(whole)
	for i := range few.networks {
		few.networks[i].sweep = few.networks[i].extremes(whole)
	}
	for i := range few.traffics {
		few.traffics[i] = few.traffics[i].extremes(whole)
	}
	if err := p.tryAll(out, few.origins()); err != nil {
		return nil, err
	}
	return out.idle(), nil
}

func (p *planner) tryAll(out *outline, origins iter.Seq[origin]) error {
	for from := range origins {
		v, err := p.variant(from)
		if err == nil {
			err = out.checkLoads(v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) isDesignKey(key string) bool {
	for _, fields := range p.designFields {
		if _, ok := fields.Find(key); ok {
			return true
		}
	}
	return false
}

// extremes returns the sweep without the numbers that are not an axis's first, least or greatest.
func (s sweep) extremes(whole func(key string) bool) sweep {
	s.axes = slices.Clone(s.axes)
	for i, choices := range s.axes {
		if whole(choices[0].key) {
			continue
		}
		var numbers []float64
		for _, c := range choices {
			if x, ok := c.number(); ok {
				numbers = append(numbers, x)
			}
		}
		slices.Sort(numbers)
		s.axes[i] = append(choices[:1:1], slices.DeleteFunc(slices.Clone(choices[1:]), func(c choice) bool {
			x, ok := c.number()
			return ok && x > numbers[0] && x < numbers[len(numbers)-1]
		})...)
	}
	return s
}

func (c choice) number() (float64, bool) {
	if len(c.texts) != 1 {
		return 0, false
	}
	x, err := strconv.ParseFloat(c.texts[0], 64)
	return x, err == nil
}

// samples yields each choice once, with the first of every other.
func (out *outline) samples() iter.Seq[origin] {
	return func(yield func(origin) bool) {
		first := origin{&out.networks[0], &out.traffics[0], out.networks[0].first(), out.traffics[0].first(), out.sections.first()}
		more := true
		vary := func(s sweep, from *origin, combo *combination) {
			for *combo = range s.samples() {
				if more = more && yield(*from); !more {
					return
				}
			}
		}
		for n := range out.networks {
			from := first
			from.network = &out.networks[n]
			vary(from.network.sweep, &from, &from.ofNetwork)
		}
		for t := range out.traffics {
			from := first
			from.traffic = &out.traffics[t]
			vary(*from.traffic, &from, &from.ofTraffic)
		}
		vary(out.sections, &first, &first.ofSections)
	}
}
