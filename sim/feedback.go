package sim

import (
	"cmp"
	"slices"

	"dualnet/sim/calendar"
	"dualnet/topology/hot"
	"dualnet/traffic"
)

// feedback tells the workload and the packet log of arrivals when their tick comes, and steps a script.
type feedback struct {
	script   traffic.Script // each of these four may be nil
	listener traffic.Listener
	watcher  traffic.Watcher
	log      func(Record)
	pending  *calendar.Calendar[Record] // for the listener and the log
	endings  *calendar.Calendar[uint32] // for the watcher: tags
	ticks    []int64
	tags     []uint32
	records  []Record
	keys     []int64
	senders  []int32
	err      error // the script's; it then creates nothing more
}

func newFeedback(workload traffic.Workload, log func(Record)) *feedback {
	f := feedback{log: log}
	f.script, _ = workload.(traffic.Script)
	f.listener, _ = workload.(traffic.Listener)
	if f.script == nil && f.listener == nil && log == nil {
		return nil
	}
	f.watcher, _ = workload.(traffic.Watcher)
	const arrivalSpan = 1 << 10
	f.pending, f.endings = calendar.New[Record](arrivalSpan), calendar.New[uint32](arrivalSpan)
	return &f
}

// add notes what has become of some packets, for when their ticks come.
func (f *feedback) add(deliveries []Delivery, fate Fate) {
	switch {
	case f.watcher == nil:
	case len(deliveries) == 1: // as most engines report them
		f.endings.Add(deliveries[0].Arrived, deliveries[0].Packet.Tag)
	default:
		ticks, tags := hot.Resized(f.ticks, len(deliveries)), f.roomFor(len(deliveries))
		for i := range deliveries {
			ticks[i], tags[i] = deliveries[i].Arrived, deliveries[i].Packet.Tag
		}
		f.endings.AddEach(ticks, tags)
		f.ticks = ticks
	}
	for i := 0; f.tells() && i < len(deliveries); i++ {
		f.pending.Add(deliveries[i].Arrived, Record{deliveries[i], fate})
	}
}

// watched reports whether a watcher hears of packets. The feedback may be nil.
func (f *feedback) watched() bool { return f != nil && f.watcher != nil }

// roomFor returns a list for so many tags.
func (f *feedback) roomFor(tags int) []uint32 {
	f.tags = hot.Resized(f.tags, tags)
	return f.tags
}

// listTags lists those of the packets at some places. It is small enough to be inlined, and tag with it.
func listTags(tags []uint32, places []int32, tag func(place int32) uint32) []uint32 {
	for i, place := range places {
		*hot.At(tags, i) = tag(place)
	}
	return tags
}

// tells reports whether anyone hears the whole record of each packet.
func (f *feedback) tells() bool { return f.listener != nil || f.log != nil }

func (f *feedback) nextArrival() int64 { return min(f.pending.Next(), f.endings.Next()) }

func (f *feedback) due() int64 {
	if f.script == nil || f.err != nil {
		return f.nextArrival()
	}
	return min(f.nextArrival(), f.script.Due())
}

// feedBack plays the ticks up to now: in each, first the arrivals and then the script. Its sources get their heads at the end.
func (s *Station) feedBack(now int64) {
	f := s.terminals.feedback
	tells := f.tells()
	for tick := f.nextArrival(); tick <= now; tick = f.nextArrival() {
		f.advanceScript(tick - 1)
		if tells {
			s.announce(tick)
		}
		if f.endings.Next() == tick {
			f.watcher.Ended(f.endings.Take(), tick)
		}
	}
	if tells {
		f.pending.Pass(now)
	}
	if f.watcher != nil {
		f.endings.Pass(now)
	}
	f.advanceScript(now)
	if len(f.senders) > 0 {
		s.supply()
	}
}

// announce passes on one tick's arrivals.
func (s *Station) announce(tick int64) {
	f := s.terminals.feedback
	for _, key := range f.collect(tick) {
		r := &f.records[uint32(key)]
		if f.log != nil {
			f.log(*r)
		}
		switch {
		case f.listener == nil:
		case r.Fate == Delivered:
			s.tally.receive(&r.Delivery, f.listener.Arrived(r.Packet, r.Sink, r.Arrived))
		default:
			f.listener.Lost(r.Packet, r.Arrived)
		}
	}
}

// collect takes one tick's records, and returns their keys in an order that does not depend on the engine.
// A key is a record's sink above its place, and so is much quicker to sort than the record.
func (f *feedback) collect(tick int64) []int64 {
	f.records = f.pending.Collect(tick, f.records[:0])
	f.keys = hot.Resized(f.keys, len(f.records))
	keys := f.keys
	for i := range keys {
		keys[i] = int64(f.records[i].Sink)<<32 | int64(i)
	}
	slices.Sort(keys)
	for first, end := 0, 1; end < len(keys); first, end = end, end+1 {
		for end < len(keys) && keys[end]>>32 == keys[first]>>32 {
			end++
		}
		if end-first > 1 {
			slices.SortFunc(keys[first:end], func(a, b int64) int { return compareAtSink(&f.records[uint32(a)], &f.records[uint32(b)]) })
		}
	}
	return keys
}

func compareAtSink(a, b *Record) int {
	return cmp.Or(cmp.Compare(a.Packet.Src, b.Packet.Src), cmp.Compare(a.Packet.Created, b.Packet.Created),
		cmp.Compare(a.Packet.Tag, b.Packet.Tag), cmp.Compare(a.Started, b.Started), cmp.Compare(a.Attempts, b.Attempts))
}

func (f *feedback) advanceScript(now int64) {
	if f.script != nil && f.err == nil && f.script.Due() <= now {
		f.senders, f.err = f.script.Advance(now, f.senders)
	}
}

// supply gives heads to the sources for which the script has created packets.
func (s *Station) supply() {
	t := s.terminals
	bare := keepBare(t.feedback.senders, s.heads)
	t.feedback.senders = t.feedback.senders[:0]
	s.filler.Fill(s.heads, bare)
	s.SleepAll(rouse(bare, t.asleep))
}

// keepBare keeps the sources that have no head, once each.
func keepBare(sources []int32, heads []traffic.Packet) []int32 {
	kept := 0
	for _, src := range sources {
		head := &heads[uint32(src)] // checked here, since a script may be the user's own
		lacks := hot.One(head.Created == traffic.Never)
		*hot.At(sources, kept), kept, head.Created = src, kept+lacks, head.Created-int64(lacks)
	}
	return sources[:kept]
}

// keepSupplied keeps the sources that have a head. The others then wait for a packet.
func keepSupplied(sources []int32, heads []traffic.Packet, asleep []bool) []int32 {
	kept := 0
	for _, src := range sources {
		lacks := heads[uint32(src)].Created == traffic.Never
		*hot.At(sources, kept), kept, *hot.At(asleep, uint32(src)) = src, kept+hot.One(!lacks), lacks
	}
	return sources[:kept]
}

// rouse keeps the sources that wait for a packet, which then no longer do.
func rouse(sources []int32, asleep []bool) []int32 {
	kept := 0
	for _, src := range sources {
		waits := hot.At(asleep, uint32(src))
		*hot.At(sources, kept), kept, *waits = src, kept+hot.One(*waits), false
	}
	return sources[:kept]
}
