//go:build race

package buffered

func (t table[I, T]) at(i I) *T { return &t[:cap(t)][i] }
