package sim

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"dualnet/topology/random"
	"dualnet/traffic"
)

// queued tallies the packets created before now that still wait at their sources.
//
// Far past saturation, to look at each would take longer than the simulation. If the sources are
// memoryless, nothing so far has depended on what they create after the last packet drawn, and
// only its amount is drawn, from the same distribution.
func (t *Terminals) queued(now int64, seed uint64) *tally {
	waiting := t.newTally()
	rest := t.undrawn()
	if rest.expected(now) <= t.affordable() {
		t.countEach(&waiting, now)
		return &waiting
	}
	t.countEach(&waiting, rest.from)
	for rest.stream = random.New(seed, "backlog"); rest.from < now; {
		e := waiting.epochAt(rest.from)
		rest.countInto(e, e.from+min(int64(e.ticks), now-e.from))
	}
	return &waiting
}

// countEach tallies the waiting packets that were created before a tick.
func (t *Terminals) countEach(waiting *tally, end int64) {
	var packets [64]traffic.Packet
	places := make([]int32, 0, len(packets))
	count := func(p traffic.Packet) bool {
		if p.Created >= end {
			return false
		}
		packets[len(places)] = p
		if places = append(places, int32(len(places))); len(places) == len(packets) {
			waiting.create(packets[:], places, t)
			places = places[:0]
		}
		return true
	}
	for src, head := range t.heads {
		if count(head) {
			t.workload.Ahead(int32(src))(count)
		}
	}
	waiting.create(packets[:], places, t)
}

// affordable returns the packets that can be looked at in a small part of the time that the run has taken.
func (t *Terminals) affordable() float64 {
	const least, flitHopsForEach = 1 << 20, 8
	var flitHops int64
	for _, s := range t.stations {
		s.tally.eachBin(func(_ int, b *bin) { flitHops += b.flitHops })
	}
	return float64(max(least, flitHops/flitHopsForEach))
}

// undrawn is what memoryless sources create from a tick on, of which none has been drawn.
type undrawn struct {
	heads   []traffic.Packet // a source sends unless its head is never created
	senders int64
	from    int64
	odds    []traffic.Odds // of one sender in one tick; nil if the sources are not memoryless
	stream  random.Stream
}

func (t *Terminals) undrawn() undrawn {
	u := undrawn{heads: t.heads}
	if w, ok := t.workload.(traffic.Memoryless); ok {
		u.odds = w.Odds()
	}
	for i := range t.heads {
		if created := t.heads[i].Created; created != traffic.Never {
			u.senders, u.from = u.senders+1, max(u.from, created+1)
		}
	}
	return u
}

// expected returns the mean number of packets before a tick.
func (u *undrawn) expected(end int64) float64 {
	chance := 0.0
	for _, odds := range u.odds {
		chance += odds.Chance
	}
	return chance * float64(u.senders) * float64(end-u.from)
}

// countInto draws the packets up to a tick of one epoch. For each length it draws how many each
// source has in the ticks that are still empty, and then how many of all those each bin has.
func (u *undrawn) countInto(e *epoch, end int64) {
	first, width := (u.from-e.from)/int64(e.width), int64(e.width)
	bySource, byBin := slices.Repeat([]int64{end - u.from}, len(u.heads)), []int64(nil) // empty ticks
	for u.from < end {
		ticks := min(end-u.from, width-(u.from-e.from)%width)
		byBin, u.from = append(byBin, ticks*u.senders), u.from+ticks
	}
	otherwise := 1.0 // the chance that a tick has none of the lengths so far
	for _, odds := range u.odds {
		chance, flits, total := odds.Chance/max(otherwise, odds.Chance), int64(odds.Flits), int64(0)
		for src := range u.heads {
			if u.heads[src].Created != traffic.Never {
				packets := binomial(bySource[src], chance, &u.stream)
				bySource[src], total = bySource[src]-packets, total+packets
				e.sources[src].offeredFlits += packets * flits
			}
		}
		for i, packets := range scatter(total, byBin, &u.stream) {
			b := &e.bins[first+int64(i)]
			b.created, b.offeredFlits, byBin[i] = b.created+packets, b.offeredFlits+packets*flits, byBin[i]-packets
		}
		otherwise -= odds.Chance
	}
}

func binomial(trials int64, chance float64, stream *random.Stream) int64 {
	return int64(distuv.Binomial{N: float64(trials), P: chance, Src: stream}.Rand())
}

// scatter picks so many items at random from groups of some sizes, and returns how many each group gives.
// It picks each item with the mean chance, and then likewise adds what is lacking or puts back the excess.
func scatter(count int64, sizes []int64, stream *random.Stream) []int64 {
	picked, left := make([]int64, len(sizes)), make([]int64, len(sizes))
	if count == 0 {
		return picked
	}
	var items int64
	for _, size := range sizes {
		items += size
	}
	lacking := count
	for i, size := range sizes {
		picked[i] = binomial(size, float64(count)/float64(items), stream)
		left[i], lacking = size-picked[i], lacking-picked[i]
	}
	sign, among := int64(1), left
	if lacking < 0 {
		sign, among = -1, picked
	}
	for i, more := range scatter(sign*lacking, among, stream) {
		picked[i] += sign * more
	}
	return picked
}
