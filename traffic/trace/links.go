package trace

// links is a multimap from keys that mostly lie close together, for which it is much quicker than a map.
type links struct {
	buckets []int32 // by the key's low bits: one more than the place of the first link, or 0
	all     pages[link]
	count   int
}

type link struct {
	key         uint32
	value, next int32 // next is as in buckets
}

func newLinks() *links { return &links{buckets: make([]int32, 1<<10)} }

func (l *links) bucket(key uint32) *int32 { return &l.buckets[int(key)&(len(l.buckets)-1)] }

func (l *links) add(key uint32, value int32) {
	if l.count++; l.count > 2*len(l.buckets) {
		l.grow()
	}
	first := l.bucket(key)
	*first = 1 + l.all.add(link{key, value, *first})
}

func (l *links) grow() {
	old := l.buckets
	l.buckets = make([]int32, 2*len(old))
	for _, i := range old {
		for i != 0 {
			moved := l.all.at(i - 1)
			first := l.bucket(moved.key)
			i, moved.next, *first = moved.next, *first, i
		}
	}
}

// take removes a key's values, and appends them in no promised order.
func (l *links) take(key uint32, values []int32) []int32 {
	for place := l.bucket(key); *place != 0; {
		found := l.all.at(*place - 1)
		if found.key != key {
			place = &found.next
			continue
		}
		l.all.free(*place - 1)
		values, *place = append(values, found.value), found.next
		l.count--
	}
	return values
}
