package trace

import (
	"dualnet/topology/sheet"
	"dualnet/traffic"
)

// The columns of a CSV trace.
const (
	tickColumn = iota
	srcColumn
	dstColumn
	flitsColumn
	needsColumn
	idColumn
)

func csvLayout() sheet.Layout {
	foreign := []string{"delay", "wait", "gap", "compute", "computetime", "think", "thinktime", "count", "repeat", "repeats", "packets", "period", "interval"}
	const why = `would have no effect, since each row is one packet, created at its tick or when its dependencies have arrived; remove it, or call it "note"`
	return sheet.Layout{MaxBytes: MaxBytes, Foreign: foreign, WhyForeign: why, Columns: []sheet.Column{
		{Name: "tick", Aliases: []string{"ticks", "time", "cycle", "cycles", "timestamp", "t", "start", "created"}},
		sheet.Src(),
		sheet.Dst(),
		{Name: "flits", Optional: true, Aliases: []string{"size", "length", "len", "packet flits", "size flits", "length flits"}},
		{Name: "dependencies", Optional: true, List: true, Aliases: []string{"deps", "dep", "depends", "depends on", "dependency", "after", "needs", "wait for"}},
		{Name: "id", Optional: true, Named: true, Text: true, Aliases: []string{"packet", "packet id"}},
	}}
}

// CSV checks a whole trace of tick,src,dst,flits rows, in order of tick. If it gives no lengths, packets have
// defaultFlits. Its errors are of type *setting.Error.
func CSV(path string, ports traffic.Ports, defaultFlits int, dependencies bool) (*Plan, error) {
	return checkCSV(path, csvFormat{ports: ports, defaultFlits: defaultFlits, dependencies: dependencies, naming: newNaming()})
}

// checkCSV believes a name to be taken only if it still is with another seed, since two names can have one hash.
func checkCSV(path string, format csvFormat) (*Plan, error) {
	if err := checkDecimal(path, format.ports); err != nil {
		return nil, err
	}
	p, clashed, err := surveyCSV(path, format)
	if clashed {
		format.naming = newNaming()
		p, _, err = surveyCSV(path, format)
	}
	return p, err
}

// surveyCSV also reports whether its error is that of two equal hashes.
func surveyCSV(path string, format csvFormat) (p *Plan, clashed bool, err error) {
	first, err := openCSV(path, format)
	if err != nil {
		return nil, false, err
	}
	p = newPlan("trace", path, format.ports)
	p.open, p.defaultLength = func() (decoder, error) { return openCSV(path, format) }, first.defaulted
	whole := p.parse(first)
	defer whole.close()
	if err := p.survey(whole, MaxPackets+batchRows); err != nil {
		return nil, first.clashed, err
	}
	return p, false, nil
}

// csvDecoder has parts of a file parsed on all cores, and checks in order what relates a row to earlier ones.
type csvDecoder struct {
	csvFormat
	table      *sheet.Reader
	cut, spent chan *csvPart
	part       *csvPart
	taken      int   // of the part's rows
	checked    int64 // rows
	tick       int64 // of the last of those
	ids        ids
	clashed    bool // two names had one hash
}

func openCSV(path string, format csvFormat) (*csvDecoder, error) {
	const parts = 6
	table, err := sheet.Open(path, csvLayout())
	if err != nil {
		return nil, err
	}
	d := &csvDecoder{csvFormat: format, table: table, cut: make(chan *csvPart, parts), spent: make(chan *csvPart, parts)}
	if err := d.fit(path, table); err != nil {
		table.Close()
		return nil, err
	}
	d.part = &csvPart{csvFormat: d.csvFormat}
	for range parts - 1 {
		d.spent <- &csvPart{csvFormat: d.csvFormat}
	}
	go func() {
		defer close(d.cut)
		for part := range d.spent {
			if !table.Cut(&part.text) {
				return
			}
			part.parsed.Go(part.parse)
			d.cut <- part
		}
	}()
	return d, nil
}

// fit settles the format by a trace's top, and leaves the table at its first row.
func (f *csvFormat) fit(path string, table *sheet.Reader) error {
	f.dependencies = f.dependencies && table.Declares(needsColumn)
	if f.named = f.dependencies && table.Declares(idColumn); f.named {
		f.naming.fit(firstIDs(path))
	} else if f.dependencies {
		if err := checkIndex(path); err != nil {
			return err
		}
	}
	if f.defaulted = table.Next() && !table.Has(flitsColumn); f.defaulted {
		return nil
	}
	return checkUnit(path, table.Top())
}

func (d *csvDecoder) close() {
	close(d.spent)
	for part := range d.cut {
		part.parsed.Wait()
	}
	d.table.Close()
}

func (d *csvDecoder) fill(r *rows) error {
	for r.count() < batchRows {
		if from := d.taken; from < d.part.count() {
			d.taken = min(d.part.count(), from+batchRows-r.count())
			r.addFrom(&d.part.rows, from, d.taken)
			continue
		}
		next, ok := <-d.cut
		if !ok {
			return d.table.Err()
		}
		d.spent <- d.part
		d.part, d.taken = next, 0
		next.parsed.Wait()
		if err := d.check(next); err != nil {
			return err
		}
	}
	return nil
}

// check returns a part's first mistake. Each step looks only at the rows before the mistakes found so far.
func (d *csvDecoder) check(p *csvPart) error {
	if most := int(MaxPackets - d.checked); p.count() > most {
		p.blame(most).Failf("the trace has more than %d packets, which is the limit; split it", MaxPackets)
	}
	d.checkTicks(p)
	if d.named {
		if free := d.ids.take(p.ids[:p.count()], &p.lists); free < p.count() {
			d.clashed = p.ids[free] < 0
			p.blame(free).Failf("id %.40q is already taken; give each packet its own", p.text.Text(idColumn))
		}
	}
	if d.dependencies {
		if sound := p.depend(d.checked, &p.lists); sound < p.count() {
			d.refuseNeed(p.blame(sound), d.checked+int64(sound))
		}
	}
	d.checked += int64(p.count())
	return p.text.Err()
}

func (d *csvDecoder) checkTicks(p *csvPart) {
	last := d.tick
	for i, tick := range p.ticks {
		if tick < last {
			p.blame(i).Failf("tick %d comes after tick %d; sort the rows by tick", tick, last)
			return
		}
		last = tick
	}
	d.tick = last
}

// refuseNeed names the first need of a row that is no earlier one.
func (d *csvDecoder) refuseNeed(r *sheet.Part, row int64) {
	for item := range r.Items(needsColumn) {
		earlier, ok := d.naming.need(item)
		if d.named {
			earlier = d.ids.find(earlier, int32(row))
		}
		switch {
		case !ok || earlier >= 0 && earlier < row:
		case d.named:
			r.Failf("depends on %.40q, which is the id of no earlier row; put each packet after those on which it depends", item)
		default:
			r.Failf("depends on %.40q, which is no earlier packet; without an id column packets count from 0, and this is number %d", item, row)
		}
	}
}
