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
		return &csvDecoder{r: r, ports: ports, defaultFlits: defaultFlits, ids: names, named: r.Declares(idColumn), dependencies: dependencies && r.Declares(needsColumn)}, nil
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
	named        bool // the rows have ids
	ids          *ids // the first reading fills it, and later ones share it
	rows         int32
	tick         int64
	defaulted    bool
	surveying    bool
}

func (d *csvDecoder) close() { d.r.Close() }

func (d *csvDecoder) fill(b *batch) error {
	r := d.r
	for len(b.packets) < batchRows && r.Next() {
		b.packets = append(b.packets, traffic.Packet{})
		p := &b.packets[len(b.packets)-1]
		p.Created, p.Tag, p.Flits = int64(r.Int(tickColumn, 0, MaxTick)), uint32(d.rows), int32(d.defaultFlits)
		p.Src, p.Dst = int32(r.Int(srcColumn, 0, d.ports.Sources-1)), int32(r.Int(dstColumn, 0, d.ports.Sinks-1))
		if d.rows == 0 {
			d.defaulted = !r.Has(flitsColumn)
		}
		if !d.defaulted {
			p.Flits = int32(r.Int(flitsColumn, 1, MaxFlits))
		} else if r.Has(flitsColumn) {
			r.Failf("has flits, but the first row has none; give every packet a length, or none")
		}
		if p.Created < d.tick {
			r.Failf("tick %d comes after tick %d; sort the rows by tick", p.Created, d.tick)
		}
		if d.rows == MaxPackets {
			r.Failf("the trace has more than %d packets, which is the limit; split it", MaxPackets)
		}
		if d.dependencies && (d.named || r.Has(needsColumn)) {
			d.readDependencies(b)
		}
		d.rows, d.tick = d.rows+1, p.Created
	}
	return r.Err()
}

func (d *csvDecoder) readDependencies(b *batch) {
	r, named := d.r, d.named
	for item, row := range r.Items(needsColumn) {
		if row == sheet.NotPlain {
			if string(item) == "-" || string(item) == "-1" {
				continue
			}
			row = idOf(item)
		}
		if named {
			row = d.ids.find(row, d.rows)
		}
		switch {
		case row >= 0 && row < int64(d.rows):
			b.needs = append(b.needs, need{d.rows, int32(row)})
		case named:
			r.Failf("depends on %.40q, which is the id of no earlier row; put each packet after those on which it depends", item)
		default:
			r.Failf("depends on %.40q, which is no earlier packet; without an id column packets count from 0, and this is number %d", item, d.rows)
		}
	}
	if !named || !d.surveying {
		return
	}
	id := r.Plain(idColumn)
	if id == sheet.NotPlain {
		id = idOf(r.Text(idColumn))
	}
	if !d.ids.add(id) {
		r.Failf("id %.40q is already taken; give each packet its own", r.Text(idColumn))
	}
}
