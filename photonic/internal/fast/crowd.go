package fast

import (
	"math/bits"

	"dualnet/sim/hot"
)

// Most attempts are alone on their channels, and most others find theirs long taken. The loops here
// pick those out without branches, since no processor could predict them, and leave few to the rules.

// crowded gives each attempt that is not lost its channel, if nothing else in that chain is under
// way. It returns the ranks of the others, in order. They may have rivals, and have no claim yet.
func (c *cascade) crowded(col *column) []int32 {
	c.marks = c.marks[:0]
	for number, end := c.first, c.first+uint32(len(c.order)); number < end; number = number&^63 + 64 {
		words := col.words[int(number)&c.last:][:min(end, number&^63+64)-number]
		marks := enter(number, c.floor, col.shift, col.channelMask, col.newest, words)
		c.marks = append(c.marks, hot.Word{Bits: marks << (number % 64), First: int32(number&^63 - c.first)})
	}
	for _, rank := range c.losers { // it is quicker to enter these too, and take them out again
		number := c.first + uint32(rank)
		chain := col.chain(col.words[c.place(int(rank))])
		*chain *= uint32(hot.One(*chain != number))
		c.marks[number/64-c.first/64].Bits &^= 1 << (number % 64)
	}
	c.crowd = hot.Resized(c.crowd, len(c.order)+hot.Spare)
	return c.crowd[:hot.List(c.crowd, c.marks)]
}

// enter starts a chain for each of up to 64 attempts, from a number on. It returns a bit for each
// whose chain was there already. On its own, its variables fit in registers.
//
//go:noinline
func enter(number, floor uint32, shift uint8, mask uint64, chains []uint32, words []uint64) uint64 {
	var crowded uint64
	for i, word := range words {
		chain := &chains[hash(word&mask, shift)]
		newest, held := number+uint32(i), *chain >= floor
		if held {
			newest = *chain
		}
		*chain, crowded = newest, 2*crowded+uint64(hot.One(held))
	}
	return bits.Reverse64(crowded) >> (-len(words) & 63)
}

// shutOut parts a crowd at multiplexers into those that an attempt of an earlier period is seen at
// a glance to block, and the rest.
func (c *cascade) shutOut(col *column, crowd []int32) (blocked, rest []int32) {
	c.blocked = hot.Resized(c.blocked, len(crowd))
	blocked = c.blocked[:len(crowd)]
	words, untils, last := col.words, c.untils[:len(col.words)], len(col.words)-1
	first, now, mask := c.first, c.now+col.lead, col.channelMask
	for i, rank := range crowd {
		word := words[int(first+uint32(rank))&last]
		newest := *col.chain(word)
		at := int(newest) & last
		blocked[i] = int32(hot.One((words[at]^word)&mask == 0) & hot.One(newest-c.floor < first-c.floor) & hot.One(untils[at] > now))
	}
	count := 0
	for i, rank := range crowd {
		isBlocked := int(blocked[i])
		blocked[count], crowd[i-count] = rank, rank
		count += isBlocked
	}
	return blocked[:count], crowd[:len(crowd)-count]
}
