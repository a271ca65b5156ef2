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
	naming       naming
}

// csvPart is some lines of a CSV trace. Parsing leaves their needs in lists, as they are written.
type csvPart struct {
	csvFormat
	text   sheet.Part
	plain  *sheet.Plain
	parsed sync.WaitGroup
	rows
	lists needLists
	ids   []int64
}

// parse reads the rows before the first that is wrong in itself.
func (p *csvPart) parse() {
	p.reset()
	p.lists.reset()
	if p.ids = p.ids[:0]; p.plain == nil {
		p.plain = p.text.Plain(p.fields())
	}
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
		id, usable := p.naming.need(r.Text(idColumn))
		if p.ids = append(p.ids, id); !usable {
			r.Failf("id %q stands for no packet in a list of dependencies; choose another", r.Text(idColumn))
		}
	}
	if r.Err() != nil {
		return false
	}
	if p.dependencies {
		for item := range r.Items(needsColumn) {
			if id, ok := p.naming.need(item); ok {
				p.lists.needs = append(p.lists.needs, id)
			}
		}
		p.lists.endList()
	}
	p.resize(p.count() + 1)
	p.set(p.count()-1, int64(tick), int64(src), int64(dst), int64(flits))
	return true
}

// fields says what plain rows hold.
func (f *csvFormat) fields() []sheet.Field {
	fields := []sheet.Field{
		tickColumn:  {Kind: sheet.Number, High: MaxTick},
		srcColumn:   {Kind: sheet.Number, High: int64(f.ports.Sources - 1)},
		dstColumn:   {Kind: sheet.Number, High: int64(f.ports.Sinks - 1)},
		flitsColumn: {Kind: sheet.Number, Low: 1, High: MaxFlits},
		idColumn:    {},
	}
	if f.defaulted {
		fields[flitsColumn].Kind = sheet.Nothing
	}
	if f.dependencies {
		fields[needsColumn] = sheet.Field{Kind: sheet.List, Word: f.naming.need, Counts: f.naming.counts, Wordy: f.naming.wordy}
	}
	if f.named {
		fields[idColumn] = sheet.Field{Kind: sheet.Name, Word: f.naming.need, Counts: f.naming.counts, Wordy: f.naming.wordy}
	}
	return fields
}

// takePlainRows adds rows for as long as they are plain and right. It leaves any other to readRow.
func (p *csvPart) takePlainRows() {
	count, of := p.plain.Take(), p.plain.Values
	taken := rows{ticks: of(tickColumn), src: of(srcColumn), dst: of(dstColumn), flits: of(flitsColumn)}
	if p.dependencies {
		needs, ends := p.plain.Items()
		p.lists.ends, p.lists.needs = appendLists(p.lists.ends, p.lists.needs, ends, needs)
	}
	for i := 0; p.defaulted && i < count; i++ {
		taken.flits[i] = int64(p.defaultFlits)
	}
	if p.addFrom(&taken, 0, count); p.named {
		p.ids = append(p.ids, of(idColumn)...)
	}
}

// blame drops the rows from one on, with any mistake in them, and returns a reader at that row.
func (p *csvPart) blame(row int) *sheet.Part {
	p.resize(row)
	p.text.Rewind()
	for range row + 1 {
		p.text.Next()
	}
	return &p.text
}
