package trace

import (
	"slices"

	"dualnet/topology/hot"
	"dualnet/topology/memory"
	"dualnet/topology/random"
)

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

const fewIDs = 128

// take gives the next rows their ids, up to the first that is taken, and returns how many were free. It turns
// the ids in those rows' lists into rows, a few rows at a time, so that recent ids are still in the cache.
func (s *ids) take(ids []int64, l *needLists) (n int) {
	for some := range slices.Chunk(ids, fewIDs) {
		firstRow := s.count
		free := s.addAll(some)
		s.resolve(l.ends[n:][:free+1], l.needs, firstRow)
		if n += free; free < len(some) {
			break
		}
	}
	return n
}

// addAll is take without the lists.
func (s *ids) addAll(ids []int64) (n int) {
	if s.count == 0 && len(ids) > 0 {
		s.first = ids[0]
	}
	for next := s.first + int64(s.count); s.listed.count == 0 && n < len(ids) && ids[n] == next+int64(n); {
		n++
	}
	s.count += int32(n)
	for ; n < len(ids); n++ {
		if s.expect(ids, n); !s.add(ids[n]) {
			break
		}
	}
	return n
}

// add lists the next row's id, and reports whether that was free.
func (s *ids) add(id int64) bool {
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

// expect is called before each of some ids is sought. Now and then it brings the slots of the
// next few into the cache, all at once and so for much less than one by one.
func (s *ids) expect(ids []int64, next int) {
	if next%fewIDs == 0 && s.table != nil {
		s.touch(ids[next:min(next+fewIDs, len(ids))])
	}
}

// touch hashes first, since the shorter its last loop, the more misses are under way.
func (s *ids) touch(ids []int64) {
	var room [fewIDs]uint32
	table, slots, sum := s.table, room[:len(ids)], uint32(0)
	for i, id := range ids {
		slots[i] = uint32(random.Mix(uint64(id))) & uint32(len(table)-1)
	}
	for _, slot := range slots {
		sum += *hot.At(table, slot)
	}
	s.touched += sum
}

func (s *ids) rehash() {
	size := 64
	for size/4*3 <= int(s.count) {
		size *= 4
	}
	s.table = memory.Allocate[uint32](size)
	for row := range s.count {
		s.expect(s.listed.pages[row/pageSize], int(row%pageSize))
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
	for tries, mark := uint32(0), uint32(hash>>32)&^low; ; tries++ {
		slot := hot.At(s.table, (uint32(hash)^tries)&low) // which keeps to one line of the cache, until that is full
		if *slot == 0 || *slot&^low == mark && *s.listed.at(int32(*slot&low - 1)) == id {
			return slot, mark
		}
	}
}

// resolve turns the ids in the lists of some rows into rows, as find does.
func (s *ids) resolve(ends, needs []int64, firstRow int32) {
	all := needs[ends[0]:ends[len(ends)-1]]
	switch {
	case s.listed.count == 0:
		for i := range all {
			all[i] -= s.first
		}
	case s.table != nil:
		for i := range all {
			s.expect(all, i)
			all[i] = s.find(all[i], 0)
		}
	default:
		for place := range len(ends) - 1 {
			for i := ends[place]; i < ends[place+1]; i++ {
				needs[i] = s.find(needs[i], firstRow+int32(place))
			}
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
	end, span := int(min(before, s.count)), 64 // it is most often recent
	for span < end && *s.listed.at(int32(end - span)) > id {
		span *= 4
	}
	row := int32(max(0, end-span))
	for left := int32(min(end, span)); left > 1; left -= left / 2 { // by halves, without a branch to mispredict
		row += left / 2 * int32(hot.One(*s.listed.at(row + left/2) <= id))
	}
	if *s.listed.at(row) != id {
		return -1
	}
	return int64(row)
}
