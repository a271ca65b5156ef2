package trace

import "dualnet/topology/hot"

const pageSize = 1 << 12

// pages is an array that grows without moving, and so leaves no garbage behind.
type pages[T any] struct {
	pages [][]T
	count int32
}

func (p *pages[T]) at(i int32) *T { return hot.At(p.pages[uint32(i)/pageSize], uint32(i)%pageSize) }

func (p *pages[T]) add(value T) {
	if p.count%pageSize == 0 {
		p.pages = append(p.pages, make([]T, pageSize))
	}
	*p.at(p.count) = value
	p.count++
}
