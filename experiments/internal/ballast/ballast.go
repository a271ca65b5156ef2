// Package ballast makes garbage collections rarer during work in many small steps, without changing the
// collector's settings. By itself, the collector lets the heap grow only by as much as is in use.
package ballast

// Ballast is pages that are never touched, and so take no memory but count as used for as long as they are referred to.
// They come in pieces, since all of one that overlaps memory used before is cleared, and so touched.
type Ballast [][]byte

// New returns about so many bytes of ballast.
func New(bytes int64) Ballast {
	const piece = 2 << 20
	pieces := make(Ballast, bytes/piece)
	for i := range pieces {
		pieces[i] = make([]byte, piece)
	}
	return pieces
}
