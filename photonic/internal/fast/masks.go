package fast

import (
	"math/bits"

	"dualnet/photonic/internal/medium"
	"dualnet/sim/retry"
	"dualnet/topology/dual"
	"dualnet/topology/hot"
)

// maskPaths serves whole networks on the digraph, where a path is nothing but the base-p digits of
// its ends. Each column takes its input from a digit of the source, and its output and branch from
// the sink's next digits. A channel is named by the source's digits not yet taken and the sink's
// digits already taken. So one word serves in every column: it has the source's digits from its
// lowest bits on, and then the sink's, each in the order in which they are taken.
type maskPaths struct {
	digits, width    int // of a port; of a digit, in bits
	bySource, bySink []uint32
}

// suitsMasks reports whether a network has such words, and whether the senders repay their tables.
// A long run repays those of some thousands however few send.
func suitsMasks(layout *dual.Layout, config *medium.Config) bool {
	const mostBits, portsForEach, some = 32, 64, 1 << 13
	return layout.Base.Kind == dual.Digraph && layout.Demultiplexers()*bits.Len(uint(layout.Settings.P-1)) <= mostBits &&
		layout.Ports <= portsForEach*max(config.Senders, some*hot.One(config.Long))
}

func newMaskPaths(layout *dual.Layout) *maskPaths {
	m := &maskPaths{digits: layout.Demultiplexers(), width: bits.Len(uint(layout.Settings.P - 1))}
	var unmerged []int // the source's digits that multiplexers will take, last first
	for digit := m.digits - 1; digit >= 2*layout.Settings.Stages; digit-- {
		unmerged = append(unmerged, digit)
	}
	ofSource, ofSink := make([]int, m.digits), make([]int, m.digits) // by digit: how many are taken before it
	for i, col := range layout.Columns {
		input := 2 * (col.Number - 1)
		if col.Element == dual.Multiplexer {
			input, unmerged = unmerged[len(unmerged)-1], unmerged[:len(unmerged)-1]
		} else {
			unmerged = append(unmerged, input+1)
		}
		ofSource[input], ofSink[m.digits-1-i] = i, i
	}
	m.bySource, m.bySink = m.table(layout, ofSource), m.table(layout, ofSink)
	return m
}

// table returns each port's digits, moved to some places.
func (m *maskPaths) table(layout *dual.Layout, places []int) []uint32 {
	table := make([]uint32, 1, layout.Ports)
	for _, place := range places {
		lower := table
		for digit := 1; digit < layout.Settings.P; digit++ {
			for _, word := range lower {
				table = append(table, word|uint32(digit)<<(place*m.width))
			}
		}
	}
	return table
}

// lines returns the field that names a column's channel, above the input that leads to it.
func (m *maskPaths) lines(col *dual.Column) field {
	taken := col.Shape.Stage
	return field{uint8(taken * m.width), 1<<((m.digits-taken+col.Steered)*m.width) - 1}
}

// fill makes the words of some attempts.
//
//go:noinline
func (m *maskPaths) fill(words []uint64, attempts []retry.Attempt, order []int32) {
	bySource, bySink, sinkShift := m.bySource, m.bySink, m.digits*m.width&63
	for rank, i := range order {
		a := hot.At(attempts, i)
		*hot.At(words, rank) = uint64(*hot.At(bySource, a.Src)) | uint64(bySink[a.Dst])<<sinkShift
	}
}
