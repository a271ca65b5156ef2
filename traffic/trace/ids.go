package trace

import (
	"sort"

	"github.com/cespare/xxhash/v2"

	"dualnet/topology/random"
)

const aboveAll = 1e18 // numbers in ids

// idOf returns a whole number as it is, and any other name as a negative hash.
// Names that differ only in a last number, as p9 and p10 do, differ by as much as that.
func idOf(text []byte) int64 {
	start, number := lastNumber(text)
	if start == 0 && len(text) > 0 {
		return number
	}
	if start > 1 && string(text[start-1:]) == ".0" { // as pandas writes a column with gaps
		if first, whole := lastNumber(text[:start-1]); first == 0 {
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

// ids finds the row that has an id. Ids that count up by one take no memory, others that rise take
// 8 bytes each, and any others a hash table too.
type ids struct {
	count  int32
	first  int64
	listed pages[int64] // each row's; empty while they count up by one
	// The table is nil while they rise. An entry is one more than a row, under a mark of as many bits of its id's hash as fit.
	table   []uint32
	touched uint32 // keeps expect from being optimised away
}

// add gives the next row an id, and reports whether that was free.
func (s *ids) add(id int64) bool {
	if s.count == 0 {
		s.first = id
	}
	if s.listed.count == 0 && id == s.first+int64(s.count) {
		s.count++
		return true
	}
	for s.listed.count < s.count {
		s.listed.add(s.first + int64(s.listed.count))
	}
	if s.table == nil && id <= *s.listed.at(s.count - 1) || s.table != nil && int(s.count) > len(s.table)/4*3 {
		s.rehash()
	}
	if s.table != nil && !s.enter(id, s.count) {
		return false
	}
	s.listed.add(id)
	s.count++
	return true
}

// expect brings the places of some ids into the cache, all at once and so for much less than one by one.
func (s *ids) expect(ids []int64) {
	for i := 0; s.table != nil && i < len(ids); i++ {
		s.touched += s.table[random.Mix(uint64(ids[i]))&uint64(len(s.table)-1)]
	}
}

func (s *ids) rehash() {
	size := 64
	for size/4*3 <= int(s.count) {
		size *= 4
	}
	s.table = make([]uint32, size)
	for row := range s.count {
		if row%pageSize == 0 {
			s.expect(s.listed.pages[row/pageSize][:])
		}
		s.enter(*s.listed.at(row), row)
	}
}

// enter puts a row in the table, unless its id is there.
func (s *ids) enter(id int64, row int32) bool {
	slot, mark := s.slot(id)
	if *slot != 0 {
		return false
	}
	*slot = mark | uint32(row+1)
	return true
}

// slot returns the table's entry for an id, or the empty one where it belongs, and the id's mark.
func (s *ids) slot(id int64) (*uint32, uint32) {
	hash, low := random.Mix(uint64(id)), uint32(len(s.table)-1)
	for i, mark := uint32(hash), uint32(hash>>32)&^low; ; i++ {
		slot := &s.table[i&low]
		if *slot == 0 || *slot&^low == mark && *s.listed.at(int32(*slot&low - 1)) == id {
			return slot, mark
		}
	}
}

// find returns the row of an id, or a number that is no row before the one given.
func (s *ids) find(id int64, before int32) int64 {
	switch {
	case s.table != nil:
		slot, mark := s.slot(id)
		return int64(*slot&^mark) - 1
	case s.listed.count == 0:
		return id - s.first
	}
	high, span := int(min(before, s.count)), 1 // it is most often recent
	for span < high && *s.listed.at(int32(high - span)) > id {
		span *= 2
	}
	low := max(0, high-span)
	row := low + sort.Search(high-low, func(i int) bool { return *s.listed.at(int32(low + i)) >= id })
	if row == high || *s.listed.at(int32(row)) != id {
		return -1
	}
	return int64(row)
}
