package sim

import "dualnet/traffic"

// tally records one station's packets on a grid.
type tally struct {
	grid    grid
	sources int
	scratch *Scratch
	epochs  [maxEpochs]*epoch // nil where nothing has happened
	last    int64             // the latest tick of an arrival or a drop

	// Where the last packet taken was created, and where the last one delivered was created and
	// arrived. They most often serve for the next.
	taken, born, arrival stretch
	left                 stretch // the last that taken or born has left; near the end of an epoch they go to and fro
}

// epoch is a stretch of bins that are equally wide.
type epoch struct {
	from         int64
	ticks, width uint64
	*detail            // shared by the epochs that the grid does not keep apart
	bins         []bin // epochBins of them, or as many as it needs where the grid ends
}

func newTally(g *grid, sources int, scratch *Scratch) tally {
	return tally{grid: *g, sources: sources, scratch: scratch}
}

// epoch returns an epoch by its number.
func (t *tally) epoch(i int) *epoch {
	if e := t.epochs[i]; e != nil {
		return e
	}
	from, to, width := t.grid.extent(i)
	e := &epoch{from: from, ticks: uint64(to - from), width: uint64(width), bins: t.scratch.bins.take(int(1 + (to-from-1)/width))}
	if keeper := t.grid.detailOf(i); keeper != i {
		e.detail = t.epoch(keeper).detail
	} else {
		e.detail = &detail{sources: t.scratch.sums.take(t.sources), latencies: t.scratch.counts.room(4 << histogramPrecision)}
	}
	t.epochs[i] = e
	return e
}

func (t *tally) epochAt(tick int64) *epoch { return t.epoch(t.grid.epochAt(tick)) }

// binAt returns the bin of a tick.
func (t *tally) binAt(tick int64) (*bin, *detail) {
	s := t.epochAt(tick).binAt(tick)
	return &s.bins[0], s.detail
}

// aim has a stretch cover a tick.
func (t *tally) aim(s *stretch, tick int64) {
	if s.covers(tick) {
		return
	}
	if *s, t.left = t.left, *s; !s.covers(tick) {
		*s = t.epochAt(tick).stretchAt(tick)
	}
}

// aimBirth has a stretch cover a packet's creation, with room to count its latency.
func (t *tally) aimBirth(s *stretch, created, arrived int64) {
	t.aim(s, created)
	s.detail.latencies.reach(arrived - created)
}

// aimArrival has the bin of arrivals cover a tick, with room to count a packet of so many attempts.
func (t *tally) aimArrival(tick int64, attempts int32) {
	if !t.arrival.covers(tick) {
		t.arrival = t.epochAt(tick).binAt(tick)
	}
	t.arrival.detail.attempts.reach(int64(attempts))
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
	t.taken, t.born, t.arrival, t.left = stretch{}, stretch{}, stretch{}, stretch{}
	t.grid.firstDetail = max(t.grid.firstDetail, first)
	for _, e := range t.epochs[firstEpoch:t.grid.firstDetail] {
		if e != nil {
			e.detail = t.epoch(beforeEpoch).detail
		}
	}
}

// create counts the packets at some places.
func (t *tally) create(packets []traffic.Packet, places []int32, terminals *Terminals) {
	if terminals.multicaster != nil {
		for _, place := range places {
			p := &packets[place]
			b, details := t.binAt(p.Created)
			create(b, &details.sources[p.Src], terminals.copies(p), int64(p.Flits))
		}
		return
	}
	for len(places) > 0 {
		t.aim(&t.taken, packets[places[0]].Created)
		places = places[t.taken.createAll(packets, places):]
	}
}

// deliver counts some deliveries, by when they were created and by when they arrived.
func (t *tally) deliver(deliveries []Delivery) {
	for rest := deliveries; len(rest) > 0; rest = rest[t.born.followAll(rest):] {
		t.aimBirth(&t.born, rest[0].Packet.Created, rest[0].Arrived)
	}
	for rest, n := deliveries, 0; len(rest) > 0; rest = rest[n:] {
		t.aimArrival(rest[0].Arrived, rest[0].Attempts)
		if n = t.arrival.arriveAll(rest, &t.last); t.arrival.bins[0].loss > 0 {
			t.arrival.detail.addLosses(rest[:n])
		}
	}
}

// escort does what create and deliver would for the heads of some sources, which go in a convoy.
func (t *tally) escort(heads []traffic.Packet, sources []int32, c *Convoy) {
	arrival := t.receiveConvoy(c, len(sources))
	arrival.attempts[1] += int64(len(sources))
	for rest := sources; len(rest) > 0; rest = rest[t.taken.escortAll(heads, rest, c, arrival.sources):] {
		t.aimBirth(&t.taken, heads[rest[0]].Created, c.Arrived)
	}
}

// escortRetried does what deliver would for the packets at some places, which go in a convoy.
func (t *tally) escortRetried(packets []Retried, places []int32, c *Convoy) {
	arrival := t.receiveConvoy(c, len(places))
	for rest := places; len(rest) > 0; rest = rest[t.arrival.arriveRetried(packets, rest):] {
		arrival.attempts.reach(int64(packets[rest[0]].Attempts))
	}
	for rest := places; len(rest) > 0; rest = rest[t.born.followRetried(packets, rest, c.Arrived):] {
		t.aimBirth(&t.born, packets[rest[0]].Packet.Created, c.Arrived)
	}
}

// receiveConvoy counts so many packets, with an attempt each, in the bin of their arrival. It returns the details there.
func (t *tally) receiveConvoy(c *Convoy, packets int) *detail {
	t.aimArrival(c.Arrived, 1)
	t.arrival.bins[0].arrive(int64(packets), int64(packets)*int64(c.Flits), int64(c.Hops), 1)
	t.last = max(t.last, c.Arrived)
	return t.arrival.detail
}

func (t *tally) drop(p *traffic.Packet, fate Fate, at int64, attempts int32) {
	t.last = max(t.last, at)
	born, _ := t.binAt(p.Created)
	born.abandoned++
	b, details := t.binAt(at)
	b.droppedFlits += int64(p.Flits)
	if fate == Unreachable {
		if b.unreachable++; attempts == 0 {
			b.unsent++
		}
		return
	}
	b.givenUp++
	b.attempts += int64(attempts)
	details.attempts.record(int64(attempts))
}

func (t *tally) receive(d *Delivery, r traffic.Receipt) {
	if r.Overtakers > 0 {
		b, _ := t.binAt(d.Packet.Created)
		b.overtook += int64(r.Overtakers)
	}
	if !r.Completes {
		return
	}
	at := r.Began
	if r.Answers { // a run does not wait for the replies to its window's requests
		at = d.Arrived
	}
	b, details := t.binAt(at)
	if r.Answers {
		details.addRoundTrips(d.Sink, 1)
	}
	b.transactions++
	b.transactionTicks += d.Arrived - r.Began
}
