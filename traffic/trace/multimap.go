package trace

import "dualnet/topology/hot"

// multimap holds values by keys that mostly lie close together, for which it is much quicker than a map.
type multimap struct {
	buckets []int32 // by the key, folded: one more than the place of the first entry, or 0
	all     pages[entry]
	unused  int32 // likewise, of a list of entries that were taken
	count   int
}

type entry struct {
	key         uint32
	value, next int32 // next is as in buckets
}

func newMultimap() *multimap { return &multimap{buckets: make([]int32, 1<<10)} }

func (m *multimap) bucket(key uint32) *int32 {
	return hot.At(m.buckets, int(key^key>>10^key>>20)&(len(m.buckets)-1))
}

func (m *multimap) add(key uint32, value int32) {
	if m.count++; m.count > 2*len(m.buckets) {
		m.grow()
	}
	if m.unused == 0 {
		m.all.add(entry{})
		m.unused = m.all.count
	}
	first, added := m.bucket(key), m.all.at(m.unused-1)
	*added, *first, m.unused = entry{key, value, *first}, m.unused, added.next
}

func (m *multimap) grow() {
	old := m.buckets
	m.buckets = make([]int32, 2*len(old))
	for _, i := range old {
		for i != 0 {
			moved := m.all.at(i - 1)
			first := m.bucket(moved.key)
			i, moved.next, *first = moved.next, *first, i
		}
	}
}

// take removes a key's values, and appends them in no promised order.
func (m *multimap) take(key uint32, values []int64) []int64 {
	for place := m.bucket(key); *place != 0; {
		found := m.all.at(*place - 1)
		if found.key != key {
			place = &found.next
			continue
		}
		values = append(values, int64(found.value))
		*place, found.next, m.unused = found.next, m.unused, *place
		m.count--
	}
	return values
}
