package sim

// bin sums what happened in a stretch of ticks. All sums are integers, so that they do not
// depend on the order of reports or on how stations share them. A multicast counts once for each sink.
type bin struct {
	// Of the packets created in the stretch:
	created, offeredFlits int64
	followed              int64 // those delivered, whenever that was
	latency, network      int64 // the second from the start of the first attempt
	longest               int64 // latency
	abandoned             int64 // those dropped, whenever that was
	overtook              int64

	// Of the packets that arrived or were dropped in the stretch:
	delivered, acceptedFlits int64
	hops, flitHops           int64
	attempts                 int64
	loss, worstLoss          int64
	givenUp, unreachable     int64
	unsent                   int64 // of the unreachable, those that made no attempt
	droppedFlits             int64

	// Of the transactions that began in the stretch, or the round trips that ended in it:
	transactions, transactionTicks int64
}

func (b *bin) add(o *bin) {
	b.created += o.created
	b.offeredFlits += o.offeredFlits
	b.followed += o.followed
	b.latency += o.latency
	b.network += o.network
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
	b.unsent += o.unsent
	b.droppedFlits += o.droppedFlits
	b.transactions += o.transactions
	b.transactionTicks += o.transactionTicks
}

// create counts so many copies of a packet, in the bin of its creation and at its source.
func create(b *bin, source *sourceSums, copies, flits int64) {
	b.created += copies
	b.offeredFlits += copies * flits
	source.offeredFlits += copies * flits
}

// follow counts a delivered packet, in the bin of its creation and at its source.
func follow(b *bin, source *sourceSums, latency, network int64) {
	source.followed++
	source.latency += latency
	b.followed++
	b.latency += latency
	b.network += network
	if latency > b.longest { // rarely, so a branch is quicker than max
		b.longest = latency
	}
}

// arrive counts some packets, of so many flits in all, that each took so many hops and attempts.
func (b *bin) arrive(packets, flits, hops, attempts int64) {
	b.delivered += packets
	b.acceptedFlits += flits
	b.hops += packets * hops
	b.flitHops += flits * hops
	b.attempts += packets * attempts
}

// detail is what is too large to keep for each bin.
type detail struct {
	sources    []sourceSums
	latencies  histogram // by creation
	attempts   histogram // by arrival
	losses     histogram // by arrival, in lossSteps; only of the packets that met any
	roundTrips []int64   // by source and arrival; nil until one has ended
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
	for source, n := range o.roundTrips {
		d.addRoundTrips(int32(source), n)
	}
	d.latencies.add(o.latencies)
	d.attempts.add(o.attempts)
	d.losses.add(o.losses)
}

func (d *detail) addRoundTrips(source int32, n int64) {
	if d.roundTrips == nil {
		d.roundTrips = make([]int64, len(d.sources))
	}
	d.roundTrips[source] += n
}

func (d *detail) addLosses(deliveries []Delivery) {
	for i := range deliveries {
		if loss := int64(deliveries[i].Loss); loss > 0 {
			d.losses.record((loss + lossStep - 1) / lossStep)
		}
	}
}
