package retry

import (
	"slices"

	"dualnet/topology/hot"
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
	resends, news := 0, 0
	for i, touched := range b.touched {
		if touched != 0 {
			some, others := b.group(i<<6, touched)
			resends += hot.List(resending[resends:], b.groups[0][:some])
			news += hot.List(fresh[news:], b.groups[1][:others])
		}
	}
	return resending[:resends], fresh[:news]
}

// group notes the ports of each kind in some of 64 words, from a first on. It leaves out the words
// with none, without branches, and counts the others.
//
//go:noinline
func (b *board) group(first int, touched uint64) (some, others int) {
	for ; touched != 0; touched &= touched - 1 {
		w := first + int(hot.Lowest(touched))
		idle, resend := ^*hot.At(b.busy, w), *hot.At(b.resend, w)
		again, fresh := resend&idle, *hot.At(b.open, w)&*hot.At(b.awake, w)&idle&^resend
		*hot.At(b.groups[0][:], some) = hot.Word{Bits: again, First: int32(w << 6)}
		*hot.At(b.groups[1][:], others) = hot.Word{Bits: fresh, First: int32(w << 6)}
		some, others = some+hot.One(again != 0), others+hot.One(fresh != 0)
	}
	return some, others
}
