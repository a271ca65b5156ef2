package retry

import (
	"math/bits"
	"slices"

	"dualnet/sim/hot"
)

// portSet has a bit for each port.
type portSet []uint64

func (s portSet) has(port int32) bool { return s[port>>6]>>(port&63)&1 != 0 }
func (s portSet) add(port int32)      { *hot.At(s, uint32(port)>>6) |= 1 << (port & 63) }

// removeIf has no branch, since no processor could predict it.
func (s portSet) removeIf(port int32, condition bool) {
	*hot.At(s, uint32(port)>>6) &^= uint64(hot.One(condition)) << (port & 63)
}

func (s portSet) addAll(ports []int32) {
	for _, port := range ports {
		s.add(port)
	}
}

func (s portSet) removeAll(ports []int32) {
	for _, port := range ports {
		*hot.At(s, uint32(port)>>6) &^= 1 << (port & 63)
	}
}

// board shows what each port could do, and finds those that can start an attempt 64 at a time.
type board struct {
	busy   portSet // an attempt is under way; never, if they end with their slot
	resend portSet // the back-off of a failure is over
	open   portSet // the window has room
	awake  portSet // in the supply

	// touched has a bit for each word of those sets in which a port may have become able to start.
	touched, every portSet
	many           int             // ports for which it is quicker to touch every word
	groups         [2][64]hot.Word // scratch
}

// newBoard returns a board for the ports from first to end−1.
func newBoard(first, end int) board {
	words := (end + 63) >> 6
	b := board{
		busy: make(portSet, words), resend: make(portSet, words), awake: make(portSet, words),
		open: slices.Repeat(portSet{1<<64 - 1}, words), touched: make(portSet, words>>6+1), every: make(portSet, words>>6+1),
		many: (words - first>>6) / 2,
	}
	for word := first >> 6; word < words; word++ {
		b.every.add(int32(word))
	}
	return b
}

// touch has the next look take in some ports.
func (b *board) touch(ports []int32) {
	if len(ports) > b.many {
		copy(b.touched, b.every)
		return
	}
	for _, port := range ports {
		b.touched.add(port >> 6)
	}
}

// look lists the ports that can resend, and those that could take a new packet instead, both in
// rising order. Each buffer has room for all ports and hot.Spare more.
func (b *board) look(resending, fresh []int32) (_, _ []int32) {
	busy, resends, news := b.busy, 0, 0
	resend, open, awake := b.resend[:len(busy)], b.open[:len(busy)], b.awake[:len(busy)]
	for i, touched := range b.touched {
		if touched == 0 {
			continue
		}
		var some, others uint8
		for ; touched != 0; touched &= touched - 1 { // words with no such port are left out without branches
			w := i<<6 + bits.TrailingZeros64(touched)
			again, first := resend[w]&^busy[w], open[w]&awake[w]&^busy[w]&^resend[w]
			b.groups[0][some%64] = hot.Word{Bits: again, First: int32(w << 6)}
			b.groups[1][others%64] = hot.Word{Bits: first, First: int32(w << 6)}
			some, others = some+uint8(hot.One(again != 0)), others+uint8(hot.One(first != 0))
		}
		if some|others == 0 {
			continue
		}
		resends += hot.List(resending[resends:], b.groups[0][:some])
		news += hot.List(fresh[news:], b.groups[1][:others])
	}
	return resending[:resends], fresh[:news]
}
