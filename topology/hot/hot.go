// Package hot has what the engines' inner loops share, to spare them branches and allocations.
package hot

// One returns 1 if a condition holds, and else 0. It compiles to no branch.
func One(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Resized returns a slice of a length, in the same memory if that is enough. What it holds is left to chance.
func Resized[T any](slice []T, length int) []T {
	if length > cap(slice) {
		return make([]T, length, max(length, 2*cap(slice)))
	}
	return slice[:length]
}
