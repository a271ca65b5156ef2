package trace

import (
	"math"

	"dualnet/topology/hot"
)

// placeSet is a set of places in a batch.
type placeSet struct {
	used  uint64 // a bit for each word that is not 0
	words [placeWords]uint64
}

const placeWords = batchRows / 64

func (s *placeSet) addIf(bit uint64, place uint32) {
	i := place / 64 % placeWords
	s.words[i] |= bit << (place % 64)
	s.used |= bit << i
}

// takeBefore removes the places below an end, and appends them in order, as the rows from a first.
func (s *placeSet) takeBefore(end int, firstRow int32, rows []hot.Word) []hot.Word {
	for used := s.used &^ (math.MaxUint64 << uint((end+63)/64)); used != 0; used &= used - 1 {
		i := hot.Lowest(used) & 63
		places := s.words[i] &^ (math.MaxUint64 << uint(end-64*int(i)))
		s.words[i] ^= places
		s.used &^= uint64(hot.One(s.words[i] == 0)) << i
		rows = append(rows, hot.Word{Bits: places, First: firstRow + 64*i})
	}
	return rows
}
