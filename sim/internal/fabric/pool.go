package fabric

import "unsafe"

// Pool recycles values, so that a run in its steady state allocates nothing. The zero Pool is ready to use.
type Pool[T any] struct {
	free []*T
	slab []T
	made int
}

// slabBytes is so large that a slab gets pages of its own, on which values are in line with the cache.
const slabBytes = 40 << 10

// Get returns a value that is zero, or as it was when it was put back.
func (p *Pool[T]) Get() *T {
	if last := len(p.free) - 1; last >= 0 {
		value := p.free[last]
		p.free = p.free[:last]
		return value
	}
	if len(p.slab) == 0 {
		p.slab = make([]T, max(1, slabBytes/unsafe.Sizeof(p.slab[0])))
		p.made += len(p.slab)
	}
	value := &p.slab[0]
	p.slab = p.slab[1:]
	return value
}

// Put takes back a value that is no longer in use. It may be from another goroutine's pool, so
// one that is given more than it ever needed keeps no more.
func (p *Pool[T]) Put(value *T) {
	if len(p.free) < p.made {
		p.free = append(p.free, value)
	}
}
