//go:build !race

package buffered

import "unsafe"

// at returns the address of an element, which may lie in the spare capacity. It trusts the
// index, except under the race detector.
func (t table[I, T]) at(i I) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(t)), uintptr(i)*unsafe.Sizeof(t[0])))
}
