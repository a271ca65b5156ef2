package fabric

import "unsafe"

// Pool recycles values, so that a run in its steady state allocates nothing. The zero Pool is ready to use.
type Pool[T any] struct {
	free []*T
	slab []T
	made int
}

const (
	slabBytes      = 40 << 10 // so large that a slab gets pages of its own, on which values are in line with the cache
	smallSlabBytes = 4 << 10  // a few are all that a small run needs
)

// Get returns a value that is zero, or as it was when it was put back.
func (p *Pool[T]) Get() *T {
	if last := len(p.free) - 1; last >= 0 {
		value := p.free[last]
		p.free = p.free[:last]
		return value
	}
	if len(p.slab) == 0 {
		each, size := int(unsafe.Sizeof(p.slab[0])), slabBytes
		if p.made*each < slabBytes/2 {
			size = smallSlabBytes
		}
		p.slab = make([]T, max(1, size/each))
		p.made += len(p.slab)
	}
	value := &p.slab[0]
	p.slab = p.slab[1:]
	return value
}

// Touch brings into the cache the values that the next n calls of Get will return. Its result only
// keeps the compiler from dropping the reads.
func (p *Pool[T]) Touch(n int) (sum int64) {
	for _, value := range p.free[max(0, len(p.free)-n):] {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
		sum += int64(bytes[0] + bytes[len(bytes)-1])
	}
	return sum
}

// Put takes back a value that is no longer in use. It may be from another goroutine's pool, so
// one that is given more than it ever needed keeps no more.
func (p *Pool[T]) Put(value *T) {
	if len(p.free) < p.made {
		p.free = append(p.free, value)
	}
}
