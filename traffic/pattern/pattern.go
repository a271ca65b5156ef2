// Package pattern decides where each source's packets go.
package pattern

import (
	"iter"
	"slices"
	"strings"

	"dualnet/topology/setting"
	"dualnet/traffic"
)

// Settings is a pattern's name and the settings that some patterns read.
type Settings struct {
	Pattern     string       `key:"pattern" derived:"uniform, or the kind of file that is named" help:"Who sends to whom: uniform, hotspot, identity, random-permutation, shuffle, unshuffle, exchange, butterfly, sub-shuffle, super-shuffle, sub-unshuffle, super-unshuffle, sub-butterfly, super-butterfly, bit-reversal, digit-reversal, bit-complement, digit-complement, transpose, shift, tornado, neighbor, permutation, matrix, multicast, broadcast, ring-allgather, ring-allreduce, all-to-all, all-to-all-broadcast, trace or netrace. Permutations joined by + are applied from left to right."`
	Self        *bool        `key:"self" default:"true" help:"Whether a source's own port is among its random sinks."`
	HotFraction *float64     `key:"hot_fraction" default:"0.05" min:"0" max:"1" help:"Share of a hotspot's packets that go to the hot ports. The rest are uniform."`
	HotPorts    []int        `key:"hot_ports" default:"0" min:"0" help:"Sinks that share a hotspot's extra packets evenly."`
	Shift       *int         `key:"shift" default:"1" help:"What the shift pattern adds to a port's number, modulo the number of ports. It may be negative."`
	Radix       int          `key:"radix" min:"2" derived:"the smallest number of which the port count is a power; for tornado and neighbor, the network's dimensions" help:"Base in which shuffles, butterflies, exchange, digit-reversal, tornado and neighbor write a port's number."`
	Bit         int          `key:"bit" default:"0" min:"0" help:"The bit or digit that exchange changes; 0 is the lowest."`
	Bits        int          `key:"bits" min:"1" derived:"all but one" help:"How many of the lowest bits or digits a sub- pattern moves, or of the highest a super- pattern."`
	Permutation setting.Path `key:"permutation" help:"A CSV file of src,dst rows, for the pattern of this name. A source that is not listed sends nothing."`
	Matrix      setting.Path `key:"matrix" help:"A CSV file of relative rates: one row for each source and one column for each sink, or src,dst,rate rows under that header."`

	// Extra holds a program's own patterns, which Pattern may then name.
	Extra []Kind `json:"-"`
	// Matrices, if not nil, lets settings that name one matrix for the same ports share it.
	Matrices Matrices `json:"-"`
}

// Kind is a pattern that users can name.
type Kind struct {
	Name string
	Keys []string // the settings that it reads
	// New checks that the pattern fits the ports, and completes the settings that it derives.
	// It is quick and small at any size, unless it reads a file.
	New func(*Settings, traffic.Ports) (Pattern, error)
}

// Pattern is a checked pattern for a given number of ports. It never changes.
type Pattern interface {
	// Fix makes the choices that hold for a whole run.
	Fix(seed uint64) Choice
}

// Choice picks the sinks of one run. It is safe for concurrent use.
type Choice interface {
	// Sink maps 64 random bits to a sink of a source that sends, and to the word that the packet asks
	// for there: 0 for one that no other packet uses.
	Sink(src int32, bits uint64) (sink int32, word uint32)
	// Rates yields each sink of a source, with the flits a tick that it is sent at load 1.
	Rates(src int) iter.Seq2[int, float64]
}

// Uneven is implemented by patterns whose sources do not all send at the load.
type Uneven interface {
	// SourceRates returns the flits a tick that each source sends at load 1.
	SourceRates() []float64
}

// Dense is implemented by patterns with too many rates to add up on a large network. Each source sends at the load.
type Dense interface {
	// BusiestSink returns the flits a tick that it receives from so many sources at load 1.
	BusiestSink(sources int) float64
}

// Builtin returns the patterns of the manual.
func Builtin() []Kind {
	digits, part := []string{"radix"}, []string{"radix", "bits"}
	return []Kind{
		{"uniform", []string{"self"}, newUniform},
		{"hotspot", []string{"self", "hot_fraction", "hot_ports"}, newHotspot},
		{"identity", nil, permuting(identity)},
		{"random-permutation", nil, permuting(randomPermutation)},
		{"shuffle", digits, moving(allDigits, rotateLeft)},
		{"unshuffle", digits, moving(allDigits, rotateRight)},
		{"butterfly", digits, moving(allDigits, swapEnds)},
		{"sub-shuffle", part, moving(lowDigits, rotateLeft)},
		{"super-shuffle", part, moving(highDigits, rotateLeft)},
		{"sub-unshuffle", part, moving(lowDigits, rotateRight)},
		{"super-unshuffle", part, moving(highDigits, rotateRight)},
		{"sub-butterfly", part, moving(lowDigits, swapEnds)},
		{"super-butterfly", part, moving(highDigits, swapEnds)},
		{"exchange", []string{"radix", "bit"}, permuting(exchange)},
		{"bit-reversal", nil, permuting(bitReversal)},
		{"digit-reversal", digits, moving(allDigits, reverse)},
		{"bit-complement", nil, permuting(bitComplement)},
		{"digit-complement", nil, permuting(complement)},
		{"transpose", nil, permuting(transpose)},
		{"shift", []string{"shift"}, permuting(shift)},
		{"tornado", digits, permuting(tornado)},
		{"neighbor", digits, permuting(neighbor)},
		{"permutation", []string{"permutation"}, readPermutation},
		{"matrix", []string{"matrix"}, recallMatrix},
	}
}

// Canonical returns a pattern's name, or a composition of names, as the manual spells it.
func Canonical(name string) string {
	parts := strings.Split(name, "+")
	for i, part := range parts {
		parts[i] = setting.Normalize(part)
	}
	return strings.Join(parts, "+")
}

// Kinds returns the kinds that the settings name. A message about an unknown name also offers the others.
func (s *Settings) Kinds(others ...string) ([]Kind, error) {
	const mostParts = 64
	known := slices.Concat(s.Extra, Builtin())
	names := strings.Split(s.Pattern, "+")
	if len(names) > mostParts {
		return nil, setting.Errorf("pattern", "joins %d permutations; the limit is %d", len(names), mostParts)
	}
	kinds := make([]Kind, len(names))
	for i, name := range names {
		found := slices.IndexFunc(known, func(k Kind) bool { return k.Name == name })
		switch {
		case found >= 0:
			kinds[i] = known[found]
		case slices.Contains(others, name):
			return nil, notComposable(name)
		default:
			var offered []string
			for _, kind := range known {
				offered = append(offered, kind.Name)
			}
			return nil, setting.Errorf("pattern", "%q is not known; %s", name, setting.Suggest(name, append(offered, others...)))
		}
	}
	return kinds, nil
}

// New returns the pattern that completed settings name. Its errors are of type *setting.Error.
func (s *Settings) New(ports traffic.Ports) (Pattern, error) {
	kinds, err := s.Kinds()
	if err != nil {
		return nil, err
	}
	if len(kinds) == 1 {
		return kinds[0].New(s, ports)
	}
	steps := make([]Permutation, len(kinds))
	for i, kind := range kinds {
		step, err := kind.New(s, ports)
		if err != nil {
			return nil, err
		}
		var ok bool
		if steps[i], ok = step.(Permutation); !ok {
			return nil, notComposable(kind.Name)
		}
	}
	return compose(steps), nil
}

func notComposable(name string) error {
	return setting.Errorf("pattern", "%s cannot be joined by +; join only permutations that give every port a sink, as in shuffle+exchange", name)
}
