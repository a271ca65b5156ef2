package memory

import (
	"os"
	"syscall"
	"unsafe"
)

// Allocate returns n zero values. It asks for huge pages under a large array, without which
// nearly every access to one would miss the TLB.
func Allocate[T any](n int) []T {
	const hugePage = 2 << 20
	values := make([]T, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= hugePage {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size)
		skip := int(-uintptr(unsafe.Pointer(&bytes[0])) % uintptr(os.Getpagesize()))
		_ = syscall.Madvise(bytes[skip:], syscall.MADV_HUGEPAGE) // only a hint
	}
	return values
}
