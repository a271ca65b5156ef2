package trace

import (
	"hash/maphash"

	"dualnet/topology/hot"
	"dualnet/topology/sheet"
)

const aboveAll = 1e18 // numbers in ids

// naming turns a file's ids into numbers.
type naming struct {
	// Names that differ only in a last number, as p9 and p10 do, differ by as much as that.
	// Those that rise then need no hash table, but any others take longer to read.
	counts bool
	wordy  bool // they do not count, and are no numbers either
	seed   maphash.Seed
	kept   uint64 // the bits of a hash
}

func newNaming() naming { return naming{seed: maphash.MakeSeed(), kept: 1<<62 - 1} }

// fit goes by a file's first two ids.
func (n *naming) fit(first, second []byte) {
	const near = 1 << 40
	n.counts = true
	gap := n.id(second) - n.id(first)
	n.counts = gap > 0 && gap < near
	n.wordy = !n.counts && min(n.id(first), n.id(second)) < 0
}

// need returns the id that an item of a list names, unless it stands for none.
func (n *naming) need(item []byte) (int64, bool) {
	switch string(item) {
	case "-", "-1", "NA", "NaN", "nan", "None", "null": // as people, R and Python write it
		return 0, false
	}
	return n.id(item), true
}

// id returns a whole number as it is, and any other name as a negative hash.
func (n *naming) id(text []byte) int64 {
	if !n.counts {
		const letters = 0x4040404040404040 // one test for eight bytes, since digits and letters are hard to predict
		if len(text) >= word && hot.Load(text, 0)&letters != 0 {
			return n.hash(text)
		}
		if whole, ok := sheet.Whole(text); ok {
			return whole
		}
		return n.hash(text)
	}
	start, number := lastNumber(text)
	if start == 0 || text[start-1] == '.' {
		if whole, ok := sheet.Whole(text); ok {
			return whole
		}
	}
	for start < len(text)-1 && text[start] == '0' { // p01 is not p1
		start++
	}
	if start == len(text) { // nor is p p0
		number = -1
	}
	return number + n.hash(text[:start])
}

func (n *naming) hash(text []byte) int64 {
	return -aboveAll - int64(maphash.Bytes(n.seed, text)&n.kept)
}

// lastNumber returns the place and the value of up to 18 digits at the end of text.
func lastNumber(text []byte) (start int, number int64) {
	unit := int64(1)
	for start = len(text); start > 0 && text[start-1]-'0' <= 9 && unit < aboveAll; start-- {
		number, unit = number+unit*int64(text[start-1]-'0'), 10*unit
	}
	return start, number
}
