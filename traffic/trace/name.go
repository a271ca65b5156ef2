package trace

import (
	"github.com/cespare/xxhash/v2"

	"dualnet/topology/sheet"
)

const aboveAll = 1e18 // numbers in ids

// idOf returns a whole number as it is, and any other name as a negative hash.
// Names that differ only in a last number, as p9 and p10 do, differ by as much as that.
func idOf(text []byte) int64 {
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
	return number - aboveAll - int64(xxhash.Sum64(text[:start])>>2)
}

// lastNumber returns the place and the value of up to 18 digits at the end of text.
func lastNumber(text []byte) (start int, number int64) {
	unit := int64(1)
	for start = len(text); start > 0 && text[start-1]-'0' <= 9 && unit < aboveAll; start-- {
		number, unit = number+unit*int64(text[start-1]-'0'), 10*unit
	}
	return start, number
}
