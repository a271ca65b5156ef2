package fast

import (
	"math/bits"

	"dualnet/sim/retry"
	"dualnet/topology/dual"
)

// maskPaths serves whole networks on the digraph, where a path is nothing but the base-p digits of
// its ends. Each column takes its input from a digit of the source, and its output and branch from
// the sink's next digits. A channel is named by the source's digits not yet taken and the sink's
// digits already taken. So one word, with a bit field for each digit, serves in every column.
type maskPaths struct {
	p, digits int
	width     int      // of a field
	fields    []uint32 // each port's digits; nil if p is a power of two, so that the port itself has them
}

// sourceShift is where a word has its source's digits. The sink's are below them.
const sourceShift = 32

func suitsMasks(layout *dual.Layout) bool {
	const mostListedPorts = 1 << 20
	p := uint(layout.Settings.P)
	return layout.Base.Kind == dual.Digraph && layout.Demultiplexers()*bits.Len(p-1) <= sourceShift &&
		(p&(p-1) == 0 || layout.Ports <= mostListedPorts)
}

// newMaskPaths also gives the columns their masks.
func newMaskPaths(layout *dual.Layout, columns []column) *maskPaths {
	p := layout.Settings.P
	m := &maskPaths{p: p, digits: layout.Demultiplexers(), width: bits.Len(uint(p - 1))}
	if p != 1<<m.width {
		m.fields = make([]uint32, layout.Ports)
		for port := range m.fields {
			m.fields[port] = m.fields[port/p]<<m.width | uint32(port%p)
		}
	}
	var unmerged []int // the source's digits that multiplexers will take, last first
	for digit := m.digits - 1; digit >= 2*layout.Settings.Stages; digit-- {
		unmerged = append(unmerged, digit)
	}
	sourceMask := uint64(1<<64 - 1<<sourceShift)
	for i := range columns {
		col := &columns[i]
		input := 2 * (col.Number - 1)
		if col.Element == dual.Multiplexer {
			input, unmerged = unmerged[len(unmerged)-1], unmerged[:len(unmerged)-1]
		} else {
			unmerged = append(unmerged, input+1)
		}
		col.inputMask = (1<<m.width - 1) << (sourceShift + input*m.width)
		sourceMask &^= col.inputMask
		col.channelMask = sourceMask | (1<<sourceShift - 1<<((m.digits-col.Steered)*m.width))
	}
	return m
}

// fill makes the words of the first attempts of an order.
func (m *maskPaths) fill(words []uint64, attempts []retry.Attempt, order []int32) {
	for n, i := range order[:len(words)] {
		words[n] = uint64(attempts[i].Src)<<sourceShift | uint64(attempts[i].Dst)
	}
	if m.fields == nil {
		return
	}
	for n, ports := range words {
		words[n] = uint64(m.fields[ports>>sourceShift])<<sourceShift | uint64(m.fields[uint32(ports)])
	}
}
