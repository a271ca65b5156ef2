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
	return sheet.Layout{MaxBytes: MaxBytes, Columns: []sheet.Column{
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
	p, names := newPlan("trace", path, ports), &ids{}
	open := func() (*csvDecoder, error) {
		r, err := sheet.Open(path, csvLayout())
		if err != nil {
			return nil, err
		}
		d := &csvDecoder{r: r, ports: ports, defaultFlits: defaultFlits, ids: names, dependencies: dependencies && r.Declares(needsColumn)}
		d.named = d.dependencies && r.Declares(idColumn)
		return d, nil
	}
	first, err := open()
	if err != nil {
		return nil, err
	}
	first.surveying = true
	whole := p.recording(first)
	defer whole.close()
	if err := p.survey(whole, MaxPackets+batchRows); err != nil {
		return nil, err
	}
	p.defaultLength = first.defaulted
	p.open = func() (decoder, error) { return open() }
	return p, nil
}

type csvDecoder struct {
	r            *sheet.Reader
	ports        traffic.Ports
	defaultFlits int
	dependencies bool
	named        bool // dependencies are ids, and not rows
	ids          *ids // the first reading fills it, and later ones share it
	rows         int32
	tick         int64
	defaulted    bool
	surveying    bool
}

func (d *csvDecoder) close() { d.r.Close() }

func (d *csvDecoder) fill(b *batch) error {
	for len(b.packets) < batchRows && d.r.Next() {
		d.readRow(b)
		d.takePlainRows(b)
	}
	return d.r.Err()
}

// readRow reads the present row however it is written, and names what is wrong with it.
func (d *csvDecoder) readRow(b *batch) {
	r := d.r
	tick, flits := int64(r.Int(tickColumn, 0, MaxTick)), d.defaultFlits
	src, dst := r.Int(srcColumn, 0, d.ports.Sources-1), r.Int(dstColumn, 0, d.ports.Sinks-1)
	if d.rows == 0 {
		d.defaulted = !r.Has(flitsColumn)
	}
	if !d.defaulted {
		flits = r.Int(flitsColumn, 1, MaxFlits)
	} else if r.Has(flitsColumn) {
		r.Failf("has flits, but the first row has none; give every packet a length, or none")
	}
	if tick < d.tick {
		r.Failf("tick %d comes after tick %d; sort the rows by tick", tick, d.tick)
	}
	if d.rows == MaxPackets {
		r.Failf("the trace has more than %d packets, which is the limit; split it", MaxPackets)
	}
	if d.dependencies {
		d.readDependencies(b)
	}
	d.add(b, tick, int32(src), int32(dst), int32(flits))
}

func (d *csvDecoder) readDependencies(b *batch) {
	r := d.r
	for item := range r.Items(needsColumn) {
		switch {
		case string(item) == "-" || string(item) == "-1" || d.need(b, idOf(item)):
		case d.named:
			r.Failf("depends on %.40q, which is the id of no earlier row; put each packet after those on which it depends", item)
		default:
			r.Failf("depends on %.40q, which is no earlier packet; without an id column packets count from 0, and this is number %d", item, d.rows)
		}
	}
	if d.named && d.surveying && !d.ids.add(idOf(r.Text(idColumn))) {
		r.Failf("id %.40q is already taken; give each packet its own", r.Text(idColumn))
	}
}

// takePlainRows adds rows for as long as they are plain and right. It leaves any other to readRow.
func (d *csvDecoder) takePlainRows(b *batch) {
	var at [idColumn + 1]int
	for column := range at {
		at[column], _ = d.r.Places(column)
	}
	_, needsEnd := d.r.Places(needsColumn)
	last := max(at[tickColumn], at[srcColumn], at[dstColumn]) // place that a row must have
	if !d.defaulted {
		last = max(last, at[flitsColumn])
	}
	if d.named {
		last = max(last, at[idColumn])
	}
	for range min(batchRows-len(b.packets), MaxPackets-int(d.rows)) {
		numbers := d.r.PeekPlain()
		if len(numbers) <= last {
			return
		}
		tick, src, dst, flits := numbers[at[tickColumn]], numbers[at[srcColumn]], numbers[at[dstColumn]], int64(d.defaultFlits)
		if at[flitsColumn] < len(numbers) {
			if flits = numbers[at[flitsColumn]]; d.defaulted || flits < 1 || flits > MaxFlits {
				return
			}
		}
		if tick < d.tick || tick > MaxTick || src >= int64(d.ports.Sources) || dst >= int64(d.ports.Sinks) {
			return
		}
		for i := at[needsColumn]; i < min(needsEnd, len(numbers)) && d.dependencies; i++ {
			if !d.need(b, numbers[i]) {
				return // readRow will refuse the trace
			}
		}
		if d.named && d.surveying && !d.ids.add(numbers[at[idColumn]]) {
			return
		}
		d.add(b, tick, int32(src), int32(dst), int32(flits))
		d.r.SkipPlain()
	}
}

// need makes the next packet depend on another, and reports whether that is an earlier one.
func (d *csvDecoder) need(b *batch, id int64) bool {
	if d.named {
		id = d.ids.find(id, d.rows)
	}
	b.needs = append(b.needs, need{d.rows, int32(id)})
	return id >= 0 && id < int64(d.rows)
}

func (d *csvDecoder) add(b *batch, tick int64, src, dst, flits int32) {
	b.add(tick, src, dst, flits, d.rows)
	d.rows, d.tick = d.rows+1, tick
}
