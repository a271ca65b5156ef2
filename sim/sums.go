package sim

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
