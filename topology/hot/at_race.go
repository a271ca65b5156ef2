//go:build race

package hot

// At returns the address of an element, which may lie in the spare capacity.
func At[T any, I ~int | ~int32 | ~uint32 | ~uint64](slice []T, i I) *T { return &slice[:cap(slice)][i] }
