package pattern

import (
	"slices"

	"dualnet/topology/setting"
	"dualnet/topology/sheet"
	"dualnet/traffic"
)

// partial is a permutation in which some sources send nothing.
type partial Table

func (p partial) Fix(uint64) Choice { return Table(p) }

func (p partial) SourceRates() []float64 {
	rates := make([]float64, len(p))
	for src, sink := range p {
		if sink >= 0 {
			rates[src] = 1
		}
	}
	return rates
}

func readPermutation(s *Settings, ports traffic.Ports) (Pattern, error) {
	path := string(s.Permutation)
	r, err := sheet.Open(path, sheet.Layout{Columns: []sheet.Column{sheet.Src(), sheet.Dst()}})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	table, taken, rows := slices.Repeat(Table{-1}, ports.Sources), make([]bool, ports.Sinks), 0
	for ; r.Next(); rows++ {
		src, dst := r.Port(0, ports.Sources), r.Port(1, ports.Sinks)
		if table[src] >= 0 {
			r.Failf("source %d already sends to %d; list each source once, or use the file as a matrix", src, table[src])
		} else if taken[dst] {
			r.Failf("sink %d already hears source %d; list each sink once, or use the file as a matrix", dst, slices.Index(table, int32(dst)))
		}
		table[src], taken[dst] = int32(dst), true
	}
	switch {
	case r.Err() != nil:
		return nil, r.Err()
	case rows == 0:
		return nil, setting.LineErrorf(path, 0, "has no rows; write src,dst on each line")
	case rows < ports.Sources || rows < ports.Sinks:
		return partial(table), nil
	}
	return Permutation(func(uint64) Table { return slices.Clone(table) }), nil
}
