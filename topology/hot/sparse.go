package hot

// Sparse is a set of any numbers, which takes about a bit for each where they lie close together.
type Sparse map[int]uint64

// Has reports whether a number is a member.
func (s Sparse) Has(i int) bool { return s[i>>6]>>(i&63)&1 != 0 }

// Add makes a number a member.
func (s Sparse) Add(i int) { s[i>>6] |= 1 << (i & 63) }

// Remove undoes Add.
func (s Sparse) Remove(i int) {
	if s[i>>6] &^= 1 << (i & 63); s[i>>6] == 0 {
		delete(s, i>>6)
	}
}
