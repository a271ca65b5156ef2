//go:build race

package buffered

func (t table[I, T]) at(i I) *T { return &t[:cap(t)][i] }

type view[T any] []T

func viewFrom[T any](values []T, i int) view[T] { return values[i:] }

func (v view[T]) at(i uint32) *T { return &v[i] }
