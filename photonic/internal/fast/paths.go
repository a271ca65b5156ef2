package fast

import (
	"iter"
	"math"
	"math/bits"

	"dualnet/topology/dual"
	"dualnet/topology/hot"
)

// passage is an attempt's way through one column of a dual network.
type passage struct {
	channel       int // the router's output, counted within the column
	input, output uint16
	branch        int32 // only if optical loss is followed
}

// paths works out the passages of one period's attempts.
type paths interface {
	// begin takes the attempts from their sources to the first column.
	begin(b *batch)
	// pass takes some attempts, from a rank on, through a column. A lost one gets some passage of the column.
	pass(b *batch, column, rank int, passages []passage)
}

// digitPaths follows the static paths of a whole network by arithmetic on the copy and the
// address that [dual.Layout] describes, with no division and no call.
type digitPaths struct {
	layout  *dual.Layout
	stage   stageTable
	p, core divisor
	places  []divisor // by column
	signals []signal
}

// signal is a copy, and an address in two parts.
type signal struct {
	copy      int
	set, rest uint32 // the sink's digits set so far; the source's digits not yet used
	dst       uint32
}

func suitsDigits(layout *dual.Layout) bool { return layout.Ports <= 1<<32 }

func newDigitPaths(layout *dual.Layout) *digitPaths {
	d := &digitPaths{
		layout: layout, stage: newStageTable(layout.Base),
		p: newDivisor(layout.Settings.P), core: newDivisor(layout.Core),
	}
	for _, col := range layout.Columns {
		d.places = append(d.places, newDivisor(col.Place))
	}
	return d
}

func (d *digitPaths) begin(b *batch) {
	d.signals = hot.Resized(d.signals, len(b.order))
	for rank := range d.signals {
		a, s := b.attempt(rank), &d.signals[rank]
		set := d.launch(s, a.Src, a.Dst)
		if b.light != nil {
			a.Loss = b.light.Fixed + b.light.Source[set*d.layout.Base.Fan+d.branchInto(0, s)]
		}
	}
}

// launch puts a signal at its source, and returns the sink's digits that extension sets there.
func (d *digitPaths) launch(s *signal, src, dst int) int {
	copyNumber, rest := d.core.divide(src)
	set, _ := d.core.divide(dst)
	s.copy, s.set, s.rest, s.dst = copyNumber, uint32(set), uint32(rest), uint32(dst)
	return set
}

// channels yields each column, with the channel that a trip takes there.
func (d *digitPaths) channels(src, dst int) iter.Seq2[int, int] {
	return func(yield func(column, channel int) bool) {
		var signals [1]signal
		var passages [1]passage
		d.launch(&signals[0], src, dst)
		for column := range d.places {
			if d.advance(column, signals[:], passages[:]); !yield(column, passages[0].channel) {
				return
			}
		}
	}
}

// branchInto returns the output of the demultiplexer that leads a signal into a column of switches.
func (d *digitPaths) branchInto(column int, s *signal) int {
	_, source := d.stage.ports.divide(int(s.rest))
	set, _ := d.places[column].divide(int(s.dst))
	_, bySink := d.stage.parts(source, set-int(s.set)*d.stage.ports.value)
	return int(bySink.branch)
}

func (d *digitPaths) pass(b *batch, column, rank int, passages []passage) {
	col, signals := &d.layout.Columns[column], d.signals[rank:][:len(passages)]
	d.advance(column, signals, passages)
	if b.light == nil || col.Shape.Branches == 1 {
		return
	}
	for i := range signals {
		p := &passages[i]
		if col.Fan > 1 {
			p.branch = int32(d.branchInto(column+1, &signals[i]))
		}
		if col.Element == dual.Bus {
			p.output, p.branch = 0, int32(p.output)*int32(col.Fan)+p.branch
		}
	}
}

// advance takes some signals through a column.
func (d *digitPaths) advance(column int, signals []signal, passages []passage) {
	if col := &d.layout.Columns[column]; col.Element == dual.Multiplexer {
		d.merge(col.Place, signals, passages)
	} else {
		d.cross(column, signals, passages)
	}
}

func (d *digitPaths) merge(place int, signals []signal, passages []passage) {
	p, ports := d.p, d.layout.Ports
	passages = passages[:len(signals)]
	for i := range signals {
		s := &signals[i]
		copyNumber, input := p.divide(s.copy)
		s.copy = copyNumber
		passages[i] = passage{channel: copyNumber*ports + int(s.set)*place + int(s.rest), input: uint16(input)}
	}
}

func (d *digitPaths) cross(column int, signals []signal, passages []passage) {
	t, base, place := &d.stage, d.layout.Base, d.places[column]
	blocks, switches, fan := d.layout.Ports/base.Ports, base.Switches, base.Fan
	outputs, outputMask := base.P, -1
	if d.layout.Columns[column].Element == dual.Bus {
		outputs, outputMask = 1, 0
	}
	passages = passages[:len(signals)]
	for i := range signals {
		s := &signals[i]
		rest, source := t.ports.divide(int(s.rest))
		set, _ := place.divide(int(s.dst))
		a, b := t.parts(source, set-int(s.set)*t.ports.value)
		sw := int(a.sw+b.sw) - switches
		sw += switches & (sw >> 63) // modulo switches
		router := (s.copy*blocks+int(s.set)*place.value+rest)*switches + sw
		passages[i] = passage{channel: router*outputs + int(b.output)&outputMask, input: a.input + b.input, output: b.output}
		s.copy, s.set, s.rest = s.copy*fan+int(a.merge+b.merge), uint32(set), uint32(rest)
	}
}

// stageTable holds a base's chosen paths in memory that grows with its ports and not with their pairs.
type stageTable struct {
	ports divisor
	// A path's way is the sum of a part that depends on its source and a part that depends on
	// its sink or, in a cyclic base, on the difference between the two.
	bySource, bySink []way
	cyclic           int // all ones in a cyclic base, else 0
}

// way is a part of a dual.Path.
type way struct {
	sw                           int32
	input, output, merge, branch uint16
}

func newStageTable(base *dual.Base) stageTable {
	wayOf := func(source, sink int) way {
		path := base.Chosen(source, sink)
		return way{int32(path.Switch), uint16(path.Input), uint16(path.Output), uint16(path.Merge), uint16(path.Branch)}
	}
	n := base.Ports
	t := stageTable{ports: newDivisor(n), bySource: make([]way, n), bySink: make([]way, 2*n)}
	for i := range n {
		t.bySink[n+i] = wayOf(0, i)
		t.bySink[i] = t.bySink[n+i]
		if base.In == nil {
			t.bySource[i] = wayOf(i, 0)
		} else {
			t.bySource[i], t.cyclic = way{sw: int32(i)}, -1
		}
	}
	return t
}

func (t *stageTable) parts(source, sink int) (bySource, bySink *way) {
	return &t.bySource[source], &t.bySink[t.ports.value+sink-source&t.cyclic]
}

// divisor divides by multiplying. It is exact for n where (n+1)·value ≤ 2^64.
type divisor struct {
	value      int
	reciprocal uint64
}

func newDivisor(value int) divisor { return divisor{value, math.MaxUint64 / uint64(value)} }

func (d divisor) divide(n int) (quotient, remainder int) {
	high, _ := bits.Mul64(d.reciprocal, uint64(n)+1)
	return int(high), n - int(high)*d.value
}
