package retry

import (
	"math/bits"
	"slices"
)

// portSet has a bit for each port.
type portSet []uint64

func (s portSet) has(port int32) bool { return s[port>>6]>>(port&63)&1 != 0 }
func (s portSet) add(port int32)      { s[port>>6] |= 1 << (port & 63) }

// removeIf has no branch, since no processor could predict it.
func (s portSet) removeIf(port int32, condition bool) {
	s[port>>6] &^= uint64(one(condition)) << (port & 63)
}

func (s portSet) addAll(ports []int32) {
	for _, port := range ports {
		s.add(port)
	}
}

func (s portSet) removeAll(ports []int32) {
	for _, port := range ports {
		s[port>>6] &^= 1 << (port & 63)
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
}

func newBoard(ports int) board {
	words := (ports + 63) >> 6
	b := board{
		busy: make(portSet, words), resend: make(portSet, words), awake: make(portSet, words),
		open: slices.Repeat(portSet{1<<64 - 1}, words), touched: make(portSet, words>>6+1), every: make(portSet, words>>6+1),
	}
	for word := range int32(words) {
		b.every.add(word)
	}
	return b
}

// touch has the next look take in some ports.
func (b *board) touch(ports []int32) {
	if 2*len(ports) > len(b.busy) {
		copy(b.touched, b.every)
		return
	}
	for _, port := range ports {
		b.touched.add(port >> 6)
	}
}

// look lists the ports that can resend, and those that could take a new packet instead, both in
// rising order. Each buffer has room for all ports and listStep more.
func (b *board) look(resending, fresh []int32) (_, _ []int32) {
	var resends, news int
	for i, touched := range b.touched {
		for ; touched != 0; touched &= touched - 1 {
			w := i<<6 + bits.TrailingZeros64(touched)
			resend := b.resend[w] &^ b.busy[w]
			other := b.open[w] & b.awake[w] &^ b.busy[w] &^ resend
			resends += list(resending[resends:], int32(w<<6), resend)
			news += list(fresh[news:], int32(w<<6), other)
		}
	}
	return resending[:resends], fresh[:news]
}

// listStep is the ports listed at a time, there or not, since no processor could predict their number.
const listStep = 4

// list writes the ports of a word that begins with a port, and returns their number.
func list(ports []int32, first int32, word uint64) int {
	count := bits.OnesCount64(word)
	for at := 0; ; at += listStep {
		next := (*[listStep]int32)(ports[at:])
		next[0], word = first+int32(bits.TrailingZeros64(word|1<<63)), word&(word-1)
		next[1], word = first+int32(bits.TrailingZeros64(word|1<<63)), word&(word-1)
		next[2], word = first+int32(bits.TrailingZeros64(word|1<<63)), word&(word-1)
		next[3], word = first+int32(bits.TrailingZeros64(word|1<<63)), word&(word-1)
		if word == 0 {
			return count
		}
	}
}

// one compiles to no branch.
func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
