//go:build !race

package hot

import "unsafe"

// At returns the address of an element, which may lie in the spare capacity. It trusts the index,
// except under the race detector, so that a loop needs one register for a slice and no comparison.
func At[T any, I ~int | ~int32 | ~uint32 | ~uint64](slice []T, i I) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(slice)), uintptr(i)*unsafe.Sizeof(slice[0])))
}
