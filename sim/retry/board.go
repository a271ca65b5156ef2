package retry

import "dualnet/topology/hot"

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

func (s portSet) addWords(words []hot.Word) {
	for _, w := range words {
		*s.of(w) |= w.Bits
	}
}

func (s portSet) removeWords(words []hot.Word) {
	for _, w := range words {
		*s.of(w) &^= w.Bits
	}
}

// cancel takes the ports that are both in the set and in some words out of either. It returns the words
// that are not empty, in the same memory.
//
//go:noinline
func (s portSet) cancel(words []hot.Word) []hot.Word {
	count := 0
	for _, w := range words {
		both := *s.of(w) & w.Bits
		*s.of(w) ^= both
		w.Bits ^= both
		*hot.At(words, count), count = w, count+hot.One(w.Bits != 0)
	}
	return words[:count]
}

// only returns the word that has nothing but a port.
func only(port int32) hot.Word { return hot.Word{Bits: 1 << (port & 63), First: port &^ 63} }

// of returns the set's bits for the ports of a word.
func (s portSet) of(w hot.Word) *uint64 { return hot.At(s, uint32(w.First)>>6) }

// board shows what each port could do, and finds those that can start an attempt 64 at a time.
type board struct {
	busy   portSet // an attempt is under way; never, if they end with their slot
	resend portSet // the back-off of a failure is over
	awake  portSet // in the supply
	windows

	// touched has a bit for each word of those sets in which a port may have become able to start.
	touched, every portSet
	many           int // ports or words for which it is quicker to touch every word
}

// newBoard returns a board for the ports from first to end−1.
func newBoard(first, end, window int) board {
	words := (end + 63) >> 6
	b := board{
		busy: make(portSet, words), resend: make(portSet, words), awake: make(portSet, words), windows: newWindows(words, window),
		touched: make(portSet, words>>6+1), every: make(portSet, words>>6+1), many: (words - first>>6) / 2,
	}
	for word := first >> 6; word < words; word++ {
		b.every.add(int32(word))
	}
	return b
}

// touchAllFor touches every word, and reports so, if that is quicker than touching so many.
func (b *board) touchAllFor(count int) bool {
	if count > b.many {
		copy(b.touched, b.every)
	}
	return count > b.many
}

// touch has the next look take in some ports.
func (b *board) touch(ports []int32) {
	if !b.touchAllFor(len(ports)) {
		for _, port := range ports {
			b.touched.add(port >> 6)
		}
	}
}

// touchWords is touch for the ports of some words.
func (b *board) touchWords(words []hot.Word) {
	if !b.touchAllFor(len(words)) {
		for _, w := range words {
			b.touched.add(w.First >> 6)
		}
	}
}

// starters is some ports, both by words and one by one, in rising order.
type starters struct {
	words []hot.Word
	ports []int32
}

func newStarters(ports int) starters {
	return starters{make([]hot.Word, 0, ports>>6+3), make([]int32, 0, ports+hot.Spare)}
}

// list takes so many words, which have been written.
func (s *starters) list(words int) {
	if s.words, s.ports = s.words[:words], s.ports[:0]; words > 0 {
		s.ports = s.ports[:hot.List(s.ports, s.words)]
	}
}

// look finds the ports that can resend, and those that could take a new packet instead.
func (b *board) look(again, fresh *starters) {
	some, others := 0, 0
	for i, touched := range b.touched {
		if touched != 0 {
			some, others = b.group(i<<6, touched, again.words, fresh.words, some, others)
		}
	}
	again.list(some)
	fresh.list(others)
}

// group adds the ports of each kind in some of 64 words, from a first on, to lists of so many words. It
// leaves out the words with none, without branches, and returns the new lengths.
//
//go:noinline
func (b *board) group(first int, touched uint64, again, fresh []hot.Word, some, others int) (_, _ int) {
	for ; touched != 0; touched &= touched - 1 {
		w := first + int(hot.Lowest(touched))
		idle, resend := ^*hot.At(b.busy, w), *hot.At(b.resend, w)
		resending, taking := resend&idle, *hot.At(b.open, w)&*hot.At(b.awake, w)&idle&^resend
		*hot.At(again, some) = hot.Word{Bits: resending, First: int32(w << 6)}
		*hot.At(fresh, others) = hot.Word{Bits: taking, First: int32(w << 6)}
		some, others = some+hot.One(resending != 0), others+hot.One(taking != 0)
	}
	return some, others
}
