package sim

import "dualnet/traffic"

// bin sums what happened in a stretch of ticks. All sums are integers, so that they do not
// depend on the order of reports or on how stations share them. A multicast counts once for each sink.
type bin struct {
	// Of the packets created in the stretch:
	created, offeredFlits int64
	followed              int64 // those delivered, whenever that was
	latency, wait         int64
	longest               int64 // latency
	abandoned             int64 // those dropped, whenever that was
	overtook              int64

	// Of the packets that arrived or were dropped in the stretch:
	delivered, acceptedFlits int64
	hops, flitHops           int64
	attempts                 int64
	loss, worstLoss          int64
	givenUp, unreachable     int64
	droppedFlits             int64

	// Of the transactions that began in the stretch:
	transactions, transactionTicks int64
}

func (b *bin) add(o *bin) {
	b.created += o.created
	b.offeredFlits += o.offeredFlits
	b.followed += o.followed
	b.latency += o.latency
	b.wait += o.wait
	b.longest = max(b.longest, o.longest)
	b.abandoned += o.abandoned
	b.overtook += o.overtook
	b.delivered += o.delivered
	b.acceptedFlits += o.acceptedFlits
	b.hops += o.hops
	b.flitHops += o.flitHops
	b.attempts += o.attempts
	b.loss += o.loss
	b.worstLoss = max(b.worstLoss, o.worstLoss)
	b.givenUp += o.givenUp
	b.unreachable += o.unreachable
	b.droppedFlits += o.droppedFlits
	b.transactions += o.transactions
	b.transactionTicks += o.transactionTicks
}

// detail is what is too large to keep for each bin.
type detail struct {
	sources   []sourceSums
	latencies histogram // by creation
	attempts  histogram // by arrival
}

type sourceSums struct {
	offeredFlits, followed, latency int64 // by creation
	acceptedFlits                   int64 // by arrival
}

func (d *detail) add(o *detail) {
	for i, s := range o.sources {
		sum := &d.sources[i]
		sum.offeredFlits += s.offeredFlits
		sum.followed += s.followed
		sum.latency += s.latency
		sum.acceptedFlits += s.acceptedFlits
	}
	d.latencies.add(o.latencies)
	d.attempts.add(o.attempts)
}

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
	*detail      // shared by the epochs that the grid does not keep apart
	bins         [epochBins]bin
}

func (e *epoch) covers(tick int64) bool { return uint64(tick-e.from) < e.ticks }

// bin returns the bin of a tick that the epoch covers.
func (e *epoch) bin(tick int64) *bin { return &e.bins[uint64(tick-e.from)/e.width%epochBins] }

func newTally(g *grid, sources int) tally {
	unused := new(epoch)
	return tally{grid: *g, sources: sources, taken: unused, born: unused, arrival: unused}
}

// epoch returns an epoch by its number.
func (t *tally) epoch(i int) *epoch {
	if e := t.epochs[i]; e != nil {
		return e
	}
	from, to, width := t.grid.extent(i)
	e := &epoch{from: from, ticks: uint64(to - from), width: uint64(width)}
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

// create counts the packets at some places.
func (t *tally) create(packets []traffic.Packet, places []int32, terminals *Terminals) {
	for _, place := range places {
		p := &packets[place]
		if !t.taken.covers(p.Created) {
			t.taken = t.epochAt(p.Created)
		}
		copies := terminals.copies(p)
		b, flits := t.taken.bin(p.Created), copies*int64(p.Flits)
		b.created += copies
		b.offeredFlits += flits
		t.taken.sources[p.Src].offeredFlits += flits
	}
}

// deliver counts some deliveries, by when they were created and by when they arrived.
func (t *tally) deliver(deliveries []Delivery) {
	for n := range deliveries {
		d := &deliveries[n]
		if !t.born.covers(d.Packet.Created) {
			t.born = t.epochAt(d.Packet.Created)
		}
		if !t.arrival.covers(d.Arrived) {
			t.arrival = t.epochAt(d.Arrived)
		}
		t.last = max(t.last, d.Arrived)

		b, latency := t.born.bin(d.Packet.Created), d.Arrived-d.Packet.Created
		b.followed++
		b.latency += latency
		b.wait += d.Started - d.Packet.Created
		b.longest = max(b.longest, latency)
		source := &t.born.sources[d.Packet.Src]
		source.followed++
		source.latency += latency

		b, flits := t.arrival.bin(d.Arrived), int64(d.Packet.Flits)
		b.delivered++
		b.acceptedFlits += flits
		b.hops += int64(d.Hops)
		b.flitHops += flits * int64(d.Hops)
		b.attempts += int64(d.Attempts)
		if d.Loss != 0 {
			b.loss += int64(d.Loss)
			b.worstLoss = max(b.worstLoss, int64(d.Loss))
		}
		t.arrival.sources[d.Packet.Src].acceptedFlits += flits

		t.born.latencies.record(latency)
		t.arrival.attempts.record(int64(d.Attempts))
	}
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
