package fast

import (
	"math"
	"math/bits"
)

// ledger remembers which channels of a classic network are held and when, in memory that follows the attempts under
// way and not the network's size.
//
// Claims are numbered as they are made and kept in a ring. Those whose channels hash alike form a
// chain from the newest back. Nothing is ever unlinked: claims numbered below floor have all
// ended, so a chain stops there, and an attempt that ends costs nothing.
type ledger struct {
	claims      []timedClaim // the length is a power of two
	newest      []uint32     // by hash
	floor, next uint32
	channels    int // all are below this
	hash        hasher
}

type timedClaim struct {
	channel int
	until   int64 // the first period in which it no longer holds
	older   uint32
	length  int32 // it holds for so many periods before until
}

func (l *ledger) chain(channel int) *uint32 { return &l.newest[l.hash.of(uint64(channel))] }

func (l *ledger) at(number uint32) *timedClaim { return &l.claims[int(number)&(len(l.claims)-1)] }

// add makes a claim. Room must have been reserved.
func (l *ledger) add(channel int, until int64, length int32) {
	chain := l.chain(channel)
	*l.at(l.next) = timedClaim{channel, until, *chain, length}
	*chain = l.next
	l.next++
}

// expire forgets the oldest claims, as far as they have ended by period now.
func (l *ledger) expire(now int64) {
	for l.floor < l.next && l.at(l.floor).until <= now {
		l.floor++
	}
}

// reserve makes room for so many claims. It may renumber those that hold in period now.
func (l *ledger) reserve(room int, now int64) {
	if int(l.next-l.floor)+room > len(l.claims) || int(l.next)+room > math.MaxUint32 {
		l.rebuild(room, now)
	}
}

func (l *ledger) rebuild(room int, now int64) {
	var live []timedClaim
	for number := l.floor; number < l.next; number++ {
		if c := l.at(number); c.until > now {
			live = append(live, *c)
		}
	}
	if size := ringSize(len(live), int(l.next-l.floor), room); size > len(l.claims) {
		l.claims, l.newest = make([]timedClaim, size), make([]uint32, chainsFor(size))
	}
	clear(l.newest)
	l.floor, l.next = 1, 1
	if l.hash = newHasher(len(l.newest)); l.channels <= len(l.newest) {
		l.hash = hasher{multiplier: 1} // each channel has a chain of its own
	}
	for _, c := range live {
		l.add(c.channel, c.until, c.length)
	}
}

// ringSize returns a power of two with room for so many more claims, when so many are live among
// those of a span. Room to spare keeps rebuilding rare, also where some claims outlast many others.
func ringSize(live, span, room int) int {
	const least, mostForEach = 64, 4
	return 1 << bits.Len(uint(max(least, max(live+live/4, min(span, mostForEach*live))+room)-1))
}

// chainsFor returns the number of chains for a ring. Many to a claim save time, and few save memory.
func chainsFor(claims int) int {
	const toAClaim, plenty = 4, 1 << 19
	return max(claims, min(toAClaim*claims, plenty))
}
