package fast

import (
	"dualnet/sim/retry"
	"dualnet/topology/dual"
	"dualnet/topology/hot"
)

// column is a dual.Column with the claims on its channels. With a tree or a funnel, it also stands
// for the layers of multiplexers that they take in.
type column struct {
	*dual.Column
	lead           int64 // periods by which header flits, read on the way, make a first flit late here
	outputs, lines area
	tree           *tree     // nil for switches
	funnel         *funnel   // only for switches, and may be nil
	entrance       *entrance // likewise
	common         field     // in which two words agree if they meet here
	sifted         bool      // it is too large for the cache, and its attempts are isolated

	// This period's claims:
	held      []claim // on outputs, by rank
	entered   []claim // on delay lines
	enteredBy []int32 // their ranks
}

// sharesLines reports whether two attempts can want one delay line. In the first column each has its own source.
func (col *column) sharesLines() bool { return col.Delay > 0 && col.Shape.Stage > 0 }

func (c *cascade) addColumns(layout *dual.Layout) {
	for rest := layout.Columns; len(rest) > 0; {
		col, layers := c.newColumn(layout, rest)
		c.columns, rest = append(c.columns, col), rest[1+layers:]
	}
	c.allocate()
}

// newColumn returns the first of some columns, and the number of layers behind it that it takes in.
func (c *cascade) newColumn(layout *dual.Layout, columns []dual.Column) (_ column, layers int) {
	const cachedCells = 1 << 15
	const mostLineCells, mostLateCells = cachedCells / 4, 2 * cachedCells // these are claimed rarely
	most := c.repaidCells()
	col := column{Column: &columns[0], lead: int64(columns[0].Steered * layout.HeaderFlits() / layout.Demultiplexers())}
	lines, lastLine := c.linesOf(col.Column)
	outputs, lastOutput := lines, lastLine>>c.inputBits
	outputs.field = lines.above(c.inputBits)
	cells, behind := lastOutput/cellWidth, c.layersBehind(columns)
	switch {
	case col.Element == dual.Multiplexer:
		col.tree = newTree(1+behind, c.inputBits)
		outputs.inCell, outputs.ticks, layers, cells = treeShift, 1, col.tree.layers-1, lastOutput>>treeShift
	case col.Element == dual.Switch && c.config.Isolated && behind > 0 && c.inputBits <= funnelShift && cells < most:
		layers, most = min(behind, funnelShift/c.inputBits), min(most, mostLateCells)
		col.funnel = newFunnel(outputs.field, layers, c.inputBits)
		cells = uint64(len(col.funnel.cells)) << (funnelShift - cellShift)
	case c.suitsEntrance(col.Column) && lastOutput < min(most, 4*cachedCells):
		col.entrance = &entrance{outputs.field, make([]uint8, lastOutput+1)}
		return col, 0
	}
	if c.config.Isolated {
		c.overlay()
	}
	if col.outputs = c.reserve(outputs, lastOutput, most); col.sharesLines() {
		col.lines = c.reserve(lines, lastLine, mostLineCells)
	}
	col.common = outputs.above(layers * c.inputBits)
	col.sifted = c.config.Isolated && (cells+1 >= cachedCells || col.outputs.scattered && col.funnel == nil)
	return col, layers
}

// linesOf returns the area of a column's delay lines, which has no cells yet, and the number of the last.
func (c *cascade) linesOf(col *dual.Column) (lines area, last uint64) {
	lines = area{field: field{mask: 1<<64 - 1}, inCell: cellShift, ticks: uint64(c.period)}
	if c.masks == nil {
		return lines, uint64(col.Routers*col.Shape.Outputs)<<c.inputBits - 1
	}
	lines.field = c.masks.lines(col)
	return lines, lines.mask
}

// layersBehind counts the layers of multiplexers right behind the first of some columns, if its words serve them too.
func (c *cascade) layersBehind(columns []dual.Column) (layers int) {
	for c.masks != nil && layers+1 < len(columns) && columns[layers+1].Element == dual.Multiplexer {
		layers++
	}
	return layers
}

// repaidCells returns the size of the largest area that is quicker laid out than scattered. That grows
// with the attempts under way. A long run repays a megabyte however few they are.
func (c *cascade) repaidCells() uint64 {
	const forEach, least, leastIfLong, most = 256, 1 << 10, 1 << 18, 1 << 23
	busy := float64(c.config.Senders) * min(0.5, 1-c.config.Idle)
	return uint64(min(max(least, leastIfLong*hot.One(c.config.Long), int(forEach*busy)), most))
}

// cross takes the attempts through a column.
func (c *cascade) cross(col *column) {
	if c.masks == nil {
		c.fillWords(col)
	}
	switch {
	case col.entrance != nil:
		c.queueUp(col)
	case col.sifted:
		c.crossCrowd(col)
	default:
		c.place(col)
	}
}

// place has the attempts claim their outputs in a column, or be lost there.
func (c *cascade) place(col *column) {
	if c.config.Isolated { // one list serves all columns
		col.held = c.columns[0].held
	}
	col.held, col.entered, col.enteredBy = hot.Resized(col.held, len(c.order)), col.entered[:0], col.enteredBy[:0]
	if col.outputs.scattered && col.funnel == nil {
		c.makeRoom(len(c.order))
	} else if col.outputs.scattered || col.lines.scattered {
		c.makeRoom(0)
	}
	switch {
	case col.funnel != nil:
		c.converge(col)
	case col.tree != nil:
		c.multiplex(col)
	default:
		c.switchAll(col)
	}
	if c.config.Isolated {
		if col.funnel == nil { // which leaves no output held
			c.releaseAll(&col.outputs, col.held)
		}
		c.release(col.entered)
	}
}

// laidOut returns a column's outputs and the attempts' words. If the outputs are scattered, it
// returns words that lead straight to their cells instead, and an area for those.
func (c *cascade) laidOut(col *column) (*area, []uint64) {
	a := &col.outputs
	if !a.scattered {
		return a, c.words
	}
	for rank, tick := range c.ticks {
		if tick != lost {
			output := a.of(c.words[rank])
			cell := c.find(a.first+output>>a.inCell, min(tick, int32(a.ticks-1)))
			c.gathered[rank] = uint64(cell)<<a.inCell | output&(1<<a.inCell-1)
		}
	}
	return &c.anyCell, c.gathered[:len(c.words)]
}

// keep has this period's claims end with their attempts, which are sent for so many periods or retry.Uneven.
func (c *cascade) keep(now int64, periods int32) {
	abort := c.config.Abort
	for i := range c.columns {
		col := &c.columns[i]
		if periods != retry.Uneven {
			c.ends.AddAll(now+int64(periods)-col.lead, col.held)
		} else {
			if i == 0 || col.lead != c.columns[i-1].lead {
				c.until = hot.Resized(c.until, len(c.order))
				for rank := range c.until {
					c.until[rank] = now + int64(c.attempt(rank).Sent(abort)) - col.lead
				}
			}
			c.ends.AddEach(c.until, col.held)
		}
		for n, rank := range col.enteredBy {
			c.ends.Add(now+int64(c.attempt(int(rank)).Sent(abort))-col.lead, col.entered[n])
		}
	}
}
