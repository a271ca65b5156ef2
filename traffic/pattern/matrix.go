package pattern

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"dualnet/topology/setting"
	"dualnet/topology/sheet"
	"dualnet/traffic"
	"dualnet/traffic/internal/draw"
)

// The limits of a traffic matrix.
const (
	mostEntries = 1 << 24 // that are not zero
	highestRate = 1e30
)

// matrix sends each pair's share of the whole load. The mean source sends at the load.
type matrix struct {
	rows  []matrixRow
	scale float64 // from the file's rates to flits a tick at load 1
}

type matrixRow struct {
	sinks []int32 // rising
	rates []float64
	pick  draw.Weighted
}

// entry is a rate in a matrix file.
type entry struct {
	src, dst int32
	rate     float64
}

// Matrices holds those that have been read. It is not safe for concurrent use.
type Matrices map[matrixFor]Pattern

type matrixFor struct{ path, ports string }

func recallMatrix(s *Settings, ports traffic.Ports) (Pattern, error) {
	key := matrixFor{string(s.Matrix), fmt.Sprintf("%#v", ports)}
	if known, ok := s.Matrices[key]; ok {
		return known, nil
	}
	read, err := readMatrix(key.path, ports)
	if err == nil && s.Matrices != nil {
		s.Matrices[key] = read
	}
	return read, err
}

func readMatrix(path string, ports traffic.Ports) (Pattern, error) {
	r, err := sheet.Open(path, sheet.Layout{Columns: []sheet.Column{sheet.Src(), sheet.Dst(), rateColumn()}, Grid: true})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var entries []entry
	if r.IsGrid() {
		entries, err = readGrid(r, path, ports)
	} else {
		entries, err = readPairs(r, ports)
	}
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, setting.LineErrorf(path, 0, "has no rate above zero; give at least one pair some traffic")
	}
	return newMatrix(entries, ports.Sources), nil
}

func rateColumn() sheet.Column {
	return sheet.Column{Name: "rate", Optional: true, Aliases: []string{"weight", "load", "demand", "traffic", "volume", "share", "value", "bytes", "flits", "packets", "count"}}
}

func readPairs(r *sheet.Reader, ports traffic.Ports) ([]entry, error) {
	var entries []entry
	for r.Next() {
		e := entry{int32(r.Int(0, 0, ports.Sources-1)), int32(r.Int(1, 0, ports.Sinks-1)), 1}
		if r.Declares(2) {
			e.rate = r.Float(2, 0, highestRate)
		}
		entries = addEntry(r, entries, e)
	}
	return entries, r.Err()
}

func addEntry(r *sheet.Reader, entries []entry, e entry) []entry {
	if e.rate == 0 {
		return entries
	}
	if len(entries) == mostEntries {
		r.Failf("the matrix has more than %d rates above zero, which is the limit; leave out the smallest", mostEntries)
	}
	return append(entries, e)
}

// newMatrix adds up the entries of each pair.
func newMatrix(entries []entry, sources int) *matrix {
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(int(a.src-b.src), int(a.dst-b.dst), cmp.Compare(a.rate, b.rate))
	})
	m, total := &matrix{rows: make([]matrixRow, sources)}, 0.0
	for _, e := range entries {
		row := &m.rows[e.src]
		if len(row.sinks) == 0 || row.sinks[len(row.sinks)-1] != e.dst {
			row.sinks, row.rates = append(row.sinks, e.dst), append(row.rates, 0)
		}
		row.rates[len(row.rates)-1] += e.rate
		total += e.rate
	}
	for src := range m.rows {
		row := &m.rows[src]
		row.pick = draw.NewWeighted(row.sinks, row.rates)
	}
	m.scale = float64(sources) / total
	return m
}

func (m *matrix) Fix(uint64) Choice { return m }

func (m *matrix) Sink(src int32, bits uint64) (int32, uint32) { return m.rows[src].pick.Pick(bits), 0 }

func (m *matrix) Rates(src int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for i, sink := range m.rows[src].sinks {
			if !yield(int(sink), m.rows[src].rates[i]*m.scale) {
				return
			}
		}
	}
}

func (m *matrix) SourceRates() []float64 {
	rates := make([]float64, len(m.rows))
	for src := range rates {
		for _, rate := range m.Rates(src) {
			rates[src] += rate
		}
	}
	return rates
}
