package retry

import "dualnet/topology/hot"

// board shows what each port could do, and finds those that can start an attempt 64 at a time.
type board struct {
	busy   hot.Set // an attempt is under way; never, if they end with their slot
	resend hot.Set // the back-off of a failure is over
	awake  hot.Set // in the supply
	windows

	// touched has a bit for each word of those sets in which a port may have become able to start.
	touched, every hot.Set
	many           int // ports or words for which it is quicker to touch every word
}

// newBoard returns a board for the ports from first to end−1.
func newBoard(first, end, window int) board {
	words := int(hot.SetWords(int32(end)))
	b := board{
		busy: make(hot.Set, words), resend: make(hot.Set, words), awake: make(hot.Set, words), windows: newWindows(words, window),
		touched: make(hot.Set, words>>6+1), every: make(hot.Set, words>>6+1), many: (words - first>>6) / 2,
	}
	for word := first >> 6; word < words; word++ {
		b.every.Add(int32(word))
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
			b.touched.Add(port >> 6)
		}
	}
}

// touchWords is touch for the ports of some words.
func (b *board) touchWords(words []hot.Word) {
	if !b.touchAllFor(len(words)) {
		for _, w := range words {
			b.touched.Add(w.First >> 6)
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
