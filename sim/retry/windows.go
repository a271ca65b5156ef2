package retry

import (
	"math/bits"
	"slices"

	"dualnet/topology/hot"
)

// windows counts the room in each port's window, 64 ports at a time.
type windows struct {
	open   hot.Set  // there is some
	digits int      // binary, of a count
	room   []uint64 // by word of ports, and then by digit from the lowest on
}

func newWindows(words, window int) windows {
	whole := make([]uint64, bits.Len(uint(window)))
	for digit := range whole {
		whole[digit] = -uint64(window >> digit & 1)
	}
	return windows{slices.Repeat(hot.Set{1<<64 - 1}, words), len(whole), slices.Repeat(whole, words)}
}

// enter puts a packet in the window of each port of some words.
func (w *windows) enter(words []hot.Word) {
	open, room, digits := w.open, w.room, w.digits
	for _, ports := range words {
		borrow, left := ports.Bits, uint64(0)
		for i, end := int(uint32(ports.First)>>6)*digits, digits; end > 0; i, end = i+1, end-1 {
			digit := *hot.At(room, i) ^ borrow
			*hot.At(room, i), borrow, left = digit, borrow&digit, left|digit
		}
		*open.Of(ports) = left
	}
}

// leave takes a packet out of the window of each port of some words.
func (w *windows) leave(words []hot.Word) {
	open, room, digits := w.open, w.room, w.digits
	for _, ports := range words {
		carry := ports.Bits
		*open.Of(ports) |= carry
		for i, end := int(uint32(ports.First)>>6)*digits, digits; end > 0; i, end = i+1, end-1 {
			digit := *hot.At(room, i)
			*hot.At(room, i), carry = digit^carry, carry&digit
		}
	}
}
