package fabric

import (
	"sync"
	"unsafe"
)

// Pool recycles values, so that a run in its steady state allocates nothing. The zero Pool is ready to use.
type Pool[T any] struct {
	// Depot is shared by the pools of goroutines that put back each other's values. Without one, a
	// surplus is left to the collector, which cannot free values that point to each other.
	Depot *Depot[T]

	free []*T
	slab []T
	made int
}

// Depot passes values from pools that are given more than they need to those that run short.
type Depot[T any] struct {
	lock sync.Mutex
	free []*T
}

// lot is the values that go to or from a depot at once.
const lot = 256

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
	return p.getRarely()
}

func (p *Pool[T]) getRarely() *T {
	if len(p.slab) == 0 {
		if p.withdraw(); len(p.free) > 0 {
			return p.Get()
		}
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

func (p *Pool[T]) withdraw() {
	if d := p.Depot; d != nil {
		d.lock.Lock()
		defer d.lock.Unlock()
		rest := max(0, len(d.free)-lot)
		p.free, d.free = append(p.free, d.free[rest:]...), d.free[:rest]
	}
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

// Put takes back a value that is no longer in use. It may be from another goroutine's pool.
func (p *Pool[T]) Put(value *T) {
	if p.free = append(p.free, value); len(p.free) > p.made+lot {
		p.deposit()
	}
}

func (p *Pool[T]) deposit() {
	rest := len(p.free) - lot
	if d := p.Depot; d != nil {
		d.lock.Lock()
		defer d.lock.Unlock()
		d.free = append(d.free, p.free[rest:]...)
	}
	p.free = p.free[:rest]
}
