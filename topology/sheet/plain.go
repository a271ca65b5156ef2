package sheet

import (
	"bytes"

	"dualnet/topology/hot"
)

// plainRows is the most rows that [Plain.Take] takes at once, and the most items.
const plainRows = 1 << 10

// Plain is the quick way through a long table, for rows of whole numbers in plain digits and of ASCII words.
// It is an automaton, each of whose steps reads a number, a word or nothing, and the byte after that.
type Plain struct {
	part    *Part
	inWord  [256]bool
	first   *state
	columns []gathered // the layout's, and one for all that is skipped
	rows    uint
}

// gathered is the values of a column.
type gathered struct {
	Field
	count  uint
	values [plainRows]int64
	bounds [plainRows + 2]int64 // of a List: from 1, the count after each row; 0 if that added none
}

// Take reads rows for as long as they are plain and within range, and counts them. It leaves any other to [Reader.Next].
func (q *Plain) Take() int {
	for i := range q.columns {
		if c := &q.columns[i]; c.Kind == List {
			clear(c.bounds[:q.rows+2])
		}
		q.columns[i].count = 0
	}
	text := q.part.rest
	s, row, at := q.first.run(text, 0, 0, 0)
	for {
		end := at + q.wordLength(text[at:])
		if end == at || s.to.Word == nil {
			break
		}
		number, ok := s.to.Word(text[at:end])
		start := -1
		if !ok { // which only a list allows, and takes as it does a bracket
			if s, number, start = s.after[1]['['], 0, 0; s == nil {
				break
			}
		}
		if s, row, start = s.run(text[end:], row, number, start); start <= 0 {
			break
		}
		at = end + start
	}
	q.rows, q.part.line = row, q.part.line+int(row)
	q.part.rest = text[bytes.LastIndexByte(text[:at], '\n')+1:]
	return int(row)
}

func (q *Plain) wordLength(text []byte) int {
	for i, c := range text {
		if !q.inWord[c] {
			return i
		}
	}
	return len(text)
}

// Values returns a column of the rows that were taken.
func (q *Plain) Values(column int) []int64 { return q.columns[column].values[:q.rows] }

// Items returns a column of lists: row i has items[bounds[i]:bounds[i+1]].
func (q *Plain) Items(column int) (items, bounds []int64) {
	c, count := &q.columns[column], int64(0)
	bounds = c.bounds[:q.rows+1]
	for i, bound := range bounds {
		count = max(count, bound)
		bounds[i] = count
	}
	return c.values[:count], bounds
}

// run takes steps up to the first that is a word or is refused, and returns where that starts. If a word
// comes just before the text, start is −1 and number is what it stands for; otherwise both are 0.
func (s *state) run(text []byte, row uint, number int64, start int) (*state, uint, int) {
	for i := 0; ; i++ {
		var c byte // the first that is no digit
		for ; ; i++ {
			if uint(i) >= uint(len(text)) {
				return s, row, start
			}
			if c = text[i]; c-'0' > 9 {
				break
			}
			number = 10*number + int64(c-'0')
		}
		next, to := s.after[hot.One(i > start)][c], s.to
		if next == nil {
			return s, row, start
		}
		if count := to.count; i > start {
			if i-start > mostDigits || number < to.Low || number > to.High || count >= plainRows {
				return s, row, start
			}
			if to.values[count], to.count = number, count+1; to.Kind == List {
				to.bounds[row+1] = int64(count + 1)
			}
		}
		s, row, number, start = next, row+uint(hot.One(c == '\n')), 0, i+1
	}
}
