package tick

import (
	"math/big"

	"dualnet/sim/retry"
	"dualnet/topology/dual"
)

// coding is how a route is written for the demultiplexers. The g-th on a path reads group g:
// width control frequencies or, with a header, width leading flits of one bit each.
type coding struct {
	control dual.Control
	p       int
	width   int
}

func newCoding(layout *dual.Layout) coding {
	return coding{layout.Settings.Control, layout.Settings.P, layout.GroupWidth()}
}

// digits returns the number of demultiplexers in series that have so many outputs in all.
func (c coding) digits(outputs int) int {
	count := 0
	for ; outputs > 1; outputs /= c.p {
		count++
	}
	return count
}

// appendDigits appends what demultiplexers in series must each choose to reach one of so many outputs.
func (c coding) appendDigits(digits []int, output, outputs int) []int {
	for weight := outputs / c.p; weight > 0; weight /= c.p {
		digits = append(digits, output/weight%c.p)
	}
	return digits
}

// encode returns the control frequencies or the header flits that name each demultiplexer's output.
func (c coding) encode(outputs []int) (frequencies *big.Int, header []uint64) {
	if c.control == dual.Header {
		for _, output := range outputs {
			for bit := range c.width {
				header = append(header, uint64(output>>bit&1))
			}
		}
		return nil, header
	}
	frequencies = new(big.Int)
	for group, output := range outputs {
		if c.control == dual.OneOfP {
			frequencies.SetBit(frequencies, group*c.width+output, 1)
			continue
		}
		for bit := range c.width {
			frequencies.SetBit(frequencies, group*c.width+bit, uint(output>>bit&1))
		}
	}
	return frequencies, nil
}

// decode returns the output that one group of control frequencies names.
func (c coding) decode(frequencies *big.Int, group int) int {
	output := 0
	for i := range c.width {
		lit := int(frequencies.Bit(group*c.width + i))
		if c.control == dual.OneOfP {
			output += lit * i
		} else {
			output += lit << i
		}
	}
	return output
}

// demultiplexer sends each flit to one of p outputs.
type demultiplexer struct {
	group   int
	headers map[int]header // by tick number, since one wire carries a packet on each
}

// header is what a demultiplexer has read of a packet's header.
type header struct {
	flits  int // seen so far
	output int
}

// demultiplexers returns so many in series, the first of which reads the group given.
func demultiplexers(group, count int) []demultiplexer {
	series := make([]demultiplexer, count)
	for i := range series {
		series[i].group = group + i
	}
	return series
}

// steer returns a flit's output. It takes the header flits that are meant for it off the packet,
// and returns false for those; the flit after them is then the packet's first.
func (d *demultiplexer) steer(e *Engine, f *flit) (output int, passes bool) {
	if f.control != nil {
		return e.coding.decode(f.control, d.group), true
	}
	if d.headers == nil {
		d.headers = map[int]header{}
	}
	h := d.headers[e.tick]
	if f.first {
		h = header{}
	}
	if passes = h.flits >= e.coding.width; !passes {
		h.output |= int(f.payload) << h.flits
		e.note(Read, f, site{router: -1, column: -1}, retry.Delivered)
	}
	f.first = h.flits == e.coding.width
	h.flits++
	d.headers[e.tick] = h
	return h.output, passes
}

// spread steers a flit through demultiplexers in series, and returns the branch on which it leaves.
func (e *Engine) spread(series []demultiplexer, f *flit) (branch int, passes bool) {
	for i := range series {
		output, passes := series[i].steer(e, f)
		if !passes {
			return 0, false
		}
		branch = branch*e.coding.p + output
	}
	return branch, true
}
