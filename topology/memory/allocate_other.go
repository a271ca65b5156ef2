//go:build !linux

package memory

// Allocate returns n zero values.
func Allocate[T any](n int) []T { return make([]T, n) }
