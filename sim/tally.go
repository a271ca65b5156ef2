package sim

import (
	"dualnet/topology/hot"
	"dualnet/traffic"
)

// tally records one station's packets on a grid.
type tally struct {
	grid    grid
	sources int
	epochs  [maxEpochs]*epoch // nil where nothing has happened
	last    int64             // the latest tick of an arrival or a drop

	// The epochs in which the last packet taken was created, and the last one delivered was created
	// and arrived. They most often serve for the next.
	taken, born, arrival *epoch
}

// epoch is a stretch of bins that are equally wide.
type epoch struct {
	from         int64
	ticks, width uint64
	*detail            // shared by the epochs that the grid does not keep apart
	bins         []bin // epochBins of them, or as many as it needs where the grid ends
}

func (e *epoch) covers(tick int64) bool { return uint64(tick-e.from) < e.ticks }

// bin returns the bin of a tick that the epoch covers.
func (e *epoch) bin(tick int64) *bin { return hot.At(e.bins, uint64(tick-e.from)/e.width) }

func newTally(g *grid, sources int) tally {
	unused := &epoch{detail: new(detail)} // it covers no tick
	return tally{grid: *g, sources: sources, taken: unused, born: unused, arrival: unused}
}

// epoch returns an epoch by its number.
func (t *tally) epoch(i int) *epoch {
	if e := t.epochs[i]; e != nil {
		return e
	}
	from, to, width := t.grid.extent(i)
	e := &epoch{from: from, ticks: uint64(to - from), width: uint64(width), bins: make([]bin, 1+(to-from-1)/width)}
	if keeper := t.grid.detailOf(i); keeper != i {
		e.detail = t.epoch(keeper).detail
	} else {
		e.detail = &detail{sources: make([]sourceSums, t.sources)}
	}
	t.epochs[i] = e
	return e
}

func (t *tally) epochAt(tick int64) *epoch { return t.epoch(t.grid.epochAt(tick)) }

// binAt returns the bin of a tick.
func (t *tally) binAt(tick int64) (*bin, *detail) {
	e := t.epochAt(tick)
	return e.bin(tick), e.detail
}

func (t *tally) eachBin(visit func(i int, b *bin)) {
	for i, e := range t.epochs {
		if e != nil {
			for j := range e.bins {
				visit(i*epochBins+j, &e.bins[j])
			}
		}
	}
}

// forgetBefore frees the details of the epochs before one.
func (t *tally) forgetBefore(first int) {
	t.grid.firstDetail = max(t.grid.firstDetail, first)
	for _, e := range t.epochs[firstEpoch:t.grid.firstDetail] {
		if e != nil {
			e.detail = t.epoch(beforeEpoch).detail
		}
	}
}

// Packets are counted in runs that lie in one epoch or bin, by loops that call nothing.

// create counts the packets at some places.
func (t *tally) create(packets []traffic.Packet, places []int32, terminals *Terminals) {
	if terminals.multicaster != nil {
		for _, place := range places {
			p := &packets[place]
			t.epochAt(p.Created).create(p, terminals.copies(p))
		}
		return
	}
	for len(places) > 0 {
		if places = t.taken.createAll(packets, places); len(places) > 0 {
			t.taken = t.epochAt(packets[places[0]].Created)
		}
	}
}

// createAll returns the places from the first packet on that the epoch does not cover.
func (e *epoch) createAll(packets []traffic.Packet, places []int32) []int32 {
	for n, place := range places {
		p := hot.At(packets, uint32(place))
		if !e.covers(p.Created) {
			return places[n:]
		}
		e.create(p, 1)
	}
	return nil
}

func (e *epoch) create(p *traffic.Packet, copies int64) {
	b, flits := e.bin(p.Created), copies*int64(uint32(p.Flits))
	b.created += copies
	b.offeredFlits += flits
	hot.At(e.sources, uint32(p.Src)).offeredFlits += flits
}

// deliver counts some deliveries, by when they were created and by when they arrived.
func (t *tally) deliver(deliveries []Delivery) {
	for rest := deliveries; len(rest) > 0; {
		if rest = t.born.follow(rest); len(rest) > 0 {
			t.born = t.epochAt(rest[0].Packet.Created)
			t.born.latencies.reach(rest[0].Arrived - rest[0].Packet.Created)
		}
	}
	for rest := deliveries; len(rest) > 0; {
		if !t.arrival.covers(rest[0].Arrived) {
			t.arrival = t.epochAt(rest[0].Arrived)
		}
		t.arrival.attempts.reach(int64(rest[0].Attempts))
		rest = t.arrive(rest)
	}
}

// follow counts deliveries by when they were created. It returns them from the first on that the
// epoch does not cover, or its histogram does not reach.
func (e *epoch) follow(deliveries []Delivery) []Delivery {
	for n := range deliveries {
		d := hot.At(deliveries, n)
		latency := d.Arrived - d.Packet.Created
		i := histogramBucket(latency)
		if i >= uint(len(e.latencies)) || !e.covers(d.Packet.Created) {
			return deliveries[n:]
		}
		b := e.bin(d.Packet.Created)
		e.latencies[i]++
		source := &e.sources[uint32(d.Packet.Src)] // checked here, so that arrive can trust it
		source.followed++
		source.latency += latency
		b.followed++
		b.latency += latency
		b.longest = max(b.longest, latency)
		b.wait += d.Started - d.Packet.Created
	}
	return nil
}

// arrive counts deliveries by when they arrived, as far as that is in the bin of the first. It returns the rest.
func (t *tally) arrive(deliveries []Delivery) []Delivery {
	e, first := t.arrival, deliveries[0].Arrived
	from := first - int64(uint64(first-e.from)%e.width)
	n := e.arrive(deliveries, e.bin(first), from, min(e.width, e.ticks-uint64(from-e.from)), &t.last)
	return deliveries[n:]
}

// arrive counts deliveries up to the first that is outside the ticks of a bin, or that the histogram does not reach.
func (e *detail) arrive(deliveries []Delivery, b *bin, from int64, ticks uint64, last *int64) (n int) {
	for ; n < len(deliveries); n++ {
		d := hot.At(deliveries, n)
		i := bucket(uint64(uint32(d.Attempts)), histogramPrecision)
		if uint64(d.Arrived-from) >= ticks || i >= uint(len(e.attempts)) {
			break
		}
		e.attempts[i]++
		b.attempts += int64(uint32(d.Attempts))
		if d.Arrived > *last {
			*last = d.Arrived
		}
		flits, hops := int64(uint32(d.Packet.Flits)), int64(uint32(d.Hops))
		b.acceptedFlits += flits
		b.hops += hops
		b.flitHops += flits * hops
		hot.At(e.sources, uint32(d.Packet.Src)).acceptedFlits += flits
		if d.Loss != 0 {
			b.loss += int64(d.Loss)
			b.worstLoss = max(b.worstLoss, int64(d.Loss))
		}
	}
	b.delivered += int64(n)
	return n
}

func (t *tally) drop(p *traffic.Packet, fate Fate, at int64, attempts int32) {
	t.last = max(t.last, at)
	born, _ := t.binAt(p.Created)
	born.abandoned++
	b, details := t.binAt(at)
	b.droppedFlits += int64(p.Flits)
	if fate == Unreachable {
		b.unreachable++
		return
	}
	b.givenUp++
	b.attempts += int64(attempts)
	details.attempts.record(int64(attempts))
}

func (t *tally) receive(d *Delivery, r traffic.Receipt) {
	if r.Overtook {
		b, _ := t.binAt(d.Packet.Created)
		b.overtook++
	}
	if r.Completes {
		b, _ := t.binAt(r.Began)
		b.transactions++
		b.transactionTicks += d.Arrived - r.Began
	}
}
