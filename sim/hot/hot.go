// Package hot has what the engines' inner loops share, to spare them branches and allocations.
package hot

import "slices"

// One returns 1 if a condition holds, and else 0. It compiles to no branch.
func One(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Resized returns a slice of a length, in the same memory if that is enough.
func Resized[T any](slice []T, length int) []T { return slices.Grow(slice[:0], length)[:length] }
