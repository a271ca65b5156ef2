package trace

import (
	"sync"

	"dualnet/topology/sheet"
	"dualnet/traffic"
)

// csvFormat is what a CSV trace's settings, header and first row say of all its rows.
type csvFormat struct {
	ports        traffic.Ports
	defaultFlits int
	defaulted    bool // the rows give no lengths
	dependencies bool
	named        bool // dependencies are ids, and not rows
}

// csvPart is some lines of a CSV trace. Parsing leaves their needs as they are written.
type csvPart struct {
	csvFormat
	text   sheet.Part
	parsed sync.WaitGroup
	rows
	needers []int32 // for each need, the place of its packet
	ids     []int64
}

// parse reads the rows before the first that is wrong in itself.
func (p *csvPart) parse() {
	p.reset()
	p.needers, p.ids = p.needers[:0], p.ids[:0]
	for p.text.Next() && p.readRow() {
		p.takePlainRows()
	}
}

// readRow reads the present row however it is written, or names what is wrong with it.
func (p *csvPart) readRow() bool {
	r := &p.text
	tick, flits := r.Int(tickColumn, 0, MaxTick), p.defaultFlits
	src, dst := r.Int(srcColumn, 0, p.ports.Sources-1), r.Int(dstColumn, 0, p.ports.Sinks-1)
	if !p.defaulted {
		flits = r.Int(flitsColumn, 1, MaxFlits)
	} else if r.Has(flitsColumn) {
		r.Failf("has flits, but the first row has none; give every packet a length, or none")
	}
	if p.named {
		p.ids = append(p.ids, idOf(r.Text(idColumn)))
	}
	if r.Err() != nil {
		return false
	}
	if p.dependencies {
		for item := range r.Items(needsColumn) {
			if string(item) != "-" && string(item) != "-1" {
				p.need(idOf(item))
			}
		}
	}
	p.add(int64(tick), int64(src), int64(dst), int64(flits))
	return true
}

// takePlainRows adds rows for as long as they are plain and right. It leaves any other to readRow.
func (p *csvPart) takePlainRows() {
	var at [idColumn + 1]int
	for column := range at {
		at[column], _ = p.text.Places(column)
	}
	_, needsEnd := p.text.Places(needsColumn)
	last := max(at[tickColumn], at[srcColumn], at[dstColumn]) // place that a row must have
	if !p.defaulted {
		last = max(last, at[flitsColumn])
	}
	if p.named {
		last = max(last, at[idColumn])
	}
	for numbers := p.text.PeekPlain(); len(numbers) > last; numbers = p.text.PeekPlain() {
		tick, src, dst, flits := numbers[at[tickColumn]], numbers[at[srcColumn]], numbers[at[dstColumn]], int64(p.defaultFlits)
		if at[flitsColumn] < len(numbers) {
			if flits = numbers[at[flitsColumn]]; p.defaulted || flits < 1 || flits > MaxFlits {
				return
			}
		}
		if tick > MaxTick || src >= int64(p.ports.Sources) || dst >= int64(p.ports.Sinks) {
			return
		}
		for i := at[needsColumn]; i < min(needsEnd, len(numbers)) && p.dependencies; i++ {
			p.need(numbers[i])
		}
		if p.named {
			p.ids = append(p.ids, numbers[at[idColumn]])
		}
		p.add(tick, src, dst, flits)
		p.text.SkipPlain()
	}
}

func (p *csvPart) need(id int64) {
	p.needs = append(p.needs, id)
	p.needers = append(p.needers, int32(p.count()))
}

// blame drops the rows from one on, with any mistake in them, and returns a reader at that row.
func (p *csvPart) blame(row int) *sheet.Part {
	p.ticks = p.ticks[:row]
	p.text.Rewind()
	for range row + 1 {
		p.text.Next()
	}
	return &p.text
}
