//go:build !race

package buffered

import "unsafe"

// at returns the address of an element, which may lie in the spare capacity. It trusts the
// index, except under the race detector.
func (t table[I, T]) at(i I) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(t)), uintptr(i)*unsafe.Sizeof(t[0])))
}

// view is the part of a table from some element on. It takes one word, and so is quick to move.
type view[T any] struct{ first *T }

func viewFrom[T any](values []T, i int) view[T] { return view[T]{&values[i]} }

func (v view[T]) at(i uint32) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(v.first), uintptr(i)*unsafe.Sizeof(*v.first)))
}
