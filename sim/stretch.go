package sim

import (
	"dualnet/topology/hot"
	"dualnet/traffic"
)

// stretch is some bins of one epoch. Packets are counted in runs that lie in one stretch, by loops
// that call nothing and do not divide. The zero value covers no tick.
type stretch struct {
	from   int64
	ticks  uint64
	scale  uint64 // 2^scaleShift over the width of a bin, rounded up; 0 if there is one bin
	bins   []bin
	detail *detail
}

// Scaling is exact, and does not overflow, for an epoch's ticks if its bins are no wider than widestScaled.
const (
	scaleShift   = 64 - binPrecision
	widestScaled = 1 << ((scaleShift - binPrecision) / 2)
)

// stretchAt returns a stretch that covers a tick of the epoch: all of the epoch, if it can.
func (e *epoch) stretchAt(tick int64) stretch {
	if e.width > widestScaled {
		return e.binAt(tick)
	}
	return stretch{e.from, e.ticks, (1<<scaleShift-1)/e.width + 1, e.bins, e.detail}
}

// binAt returns the stretch of one bin that covers a tick of the epoch.
func (e *epoch) binAt(tick int64) stretch {
	i := uint64(tick-e.from) / e.width
	return stretch{e.from + int64(i*e.width), min(e.width, e.ticks-i*e.width), 0, e.bins[i:][:1], e.detail}
}

func (s *stretch) covers(tick int64) bool { return uint64(tick-s.from) < s.ticks }

// bin returns the bin of a tick that the stretch covers.
func (s *stretch) bin(tick int64) *bin {
	return hot.At(s.bins, uint64(tick-s.from)*s.scale>>scaleShift)
}

// createAll counts the packets at some places, up to the first that was created outside the stretch.
// It returns their number.
func (s *stretch) createAll(packets []traffic.Packet, places []int32) int {
	sources := s.detail.sources
	for n, place := range places {
		p := hot.At(packets, uint32(place))
		if !s.covers(p.Created) {
			return n
		}
		create(s.bin(p.Created), hot.At(sources, uint32(p.Src)), 1, int64(uint32(p.Flits)))
	}
	return len(places)
}

// followAll counts deliveries by when they were created, up to the first for which that is outside
// the stretch or the histogram has no room. It returns their number.
func (s *stretch) followAll(deliveries []Delivery) int {
	latencies, sources := s.detail.latencies, s.detail.sources
	for n := range deliveries {
		d := hot.At(deliveries, n)
		if !s.covers(d.Packet.Created) {
			return n
		}
		b, latency := s.bin(d.Packet.Created), d.Arrived-d.Packet.Created
		if !latencies.tryCount(histogramBucket(latency)) {
			return n
		}
		follow(b, &sources[uint32(d.Packet.Src)], latency, d.Arrived-d.Started) // checked here, so that arriveAll can trust it
	}
	return len(deliveries)
}

// arriveAll counts deliveries by when they arrived, up to the first for which that is outside the
// stretch, which is one bin, or the histogram has no room. It returns their number.
func (s *stretch) arriveAll(deliveries []Delivery, last *int64) int {
	b, histogram, sources := &s.bins[0], s.detail.attempts, s.detail.sources
	for n := range deliveries {
		d := hot.At(deliveries, n)
		attempts := int64(uint32(d.Attempts))
		if !s.covers(d.Arrived) || !histogram.tryCount(bucket(uint64(attempts), histogramPrecision)) {
			return n
		}
		if d.Arrived > *last {
			*last = d.Arrived
		}
		flits := int64(uint32(d.Packet.Flits))
		hot.At(sources, uint32(d.Packet.Src)).acceptedFlits += flits
		b.arrive(1, flits, int64(uint32(d.Hops)), attempts)
		if loss := int64(d.Loss); loss != 0 {
			b.loss += loss
			b.worstLoss = max(b.worstLoss, loss)
		}
	}
	return len(deliveries)
}

// escortAll does what createAll and followAll would for the heads of some sources, and counts their
// flits as accepted. It returns their number.
//
//go:noinline
func (s *stretch) escortAll(heads []traffic.Packet, sources []int32, c *Convoy, accepted []sourceSums) int {
	latencies, sums := s.detail.latencies, s.detail.sources
	for n, src := range sources {
		created := hot.At(heads, uint32(src)).Created
		if !s.covers(created) {
			return n
		}
		b, latency := s.bin(created), c.Arrived-created
		if !latencies.tryCount(histogramBucket(latency)) {
			return n
		}
		source, flits := hot.At(sums, uint32(src)), int64(c.Flits)
		hot.At(accepted, uint32(src)).acceptedFlits += flits
		create(b, source, 1, flits)
		follow(b, source, latency, c.Arrived-c.Started)
	}
	return len(sources)
}

// followRetried is followAll for the packets at some places, which arrive together.
//
//go:noinline
func (s *stretch) followRetried(packets []Retried, places []int32, arrived int64) int {
	latencies, sources := s.detail.latencies, s.detail.sources
	for n, place := range places {
		p := hot.At(packets, uint32(place))
		if !s.covers(p.Packet.Created) {
			return n
		}
		b, latency := s.bin(p.Packet.Created), arrived-p.Packet.Created
		if !latencies.tryCount(histogramBucket(latency)) {
			return n
		}
		follow(b, hot.At(sources, uint32(p.Packet.Src)), latency, arrived-p.Started)
	}
	return len(places)
}

// arriveRetried counts what the packets at some places do not share with their convoy, in a stretch
// of one bin, up to the first for which the histogram has no room. It returns their number.
//
//go:noinline
func (s *stretch) arriveRetried(packets []Retried, places []int32) (n int) {
	histogram, sources, attempts := s.detail.attempts, s.detail.sources, int64(0)
	for ; n < len(places); n++ {
		p := hot.At(packets, uint32(places[n]))
		if !histogram.tryCount(bucket(uint64(uint32(p.Attempts)), histogramPrecision)) {
			break
		}
		attempts += int64(uint32(p.Attempts))
		hot.At(sources, uint32(p.Packet.Src)).acceptedFlits += int64(uint32(p.Packet.Flits))
	}
	s.bins[0].attempts += attempts - int64(n)
	return n
}
