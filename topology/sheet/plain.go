package sheet

import (
	"bytes"
	"unicode"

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
	list    *gathered  // the one that is a List, or else one that stays empty
	rows    int
	bounds  [plainRows + 1]int64 // from 1, the list's count after each row
}

// gathered is the values of a column.
type gathered struct {
	Field
	span   uint64 // of the numbers that it takes
	count  uint
	stem   stem // of its first word
	values [plainRows]int64
}

// Take reads rows for as long as they are plain and within range, and counts them. It leaves any other to [Reader.Next].
func (q *Plain) Take() int {
	for i := range q.columns {
		q.columns[i].count, q.columns[i].stem = 0, stem{}
	}
	if q.rows = 0; len(q.part.rest) > 0 {
		text := q.part.rest
		q.part.rest = text[bytes.LastIndexByte(text[:q.run(text)], '\n')+1:]
	}
	q.part.line += q.rows
	return q.rows
}

// run takes steps up to the first that is refused, and returns where that starts. The zero after a part's text always is.
func (q *Plain) run(text []byte) int {
	for s, i := q.first, 0; ; i++ {
		var number int64
		start := i
		number, i = readDigits(text, i, s.base)
		c := *hot.At(text, i)
		next := s.after[1][c]
		switch {
		case i == start && s.after[0][c] != nil:
			next = s.after[0][c]
		case next == nil || uint(i-start-1) >= mostDigits:
			if next, i = q.readWord(s, text, start); next == nil {
				return start
			}
			c = *hot.At(text, i)
		default:
			to := s.to
			count := to.count
			if uint64(number-to.Low) > to.span || count >= plainRows {
				return start
			}
			to.values[count], to.count = number, count+1
		}
		if s = next; c == '\n' {
			q.rows++
			q.bounds[q.rows] = int64(q.list.count)
		}
	}
}

// readDigits returns the number that begins at some place, and where it ends.
func readDigits(text []byte, i int, base uint64) (number int64, end int) {
	for digit := uint64(*hot.At(text, i)) - '0'; digit < base; digit = uint64(*hot.At(text, i)) - '0' {
		number, i = 10*number+int64(digit), i+1
	}
	return number, i
}

// readWord is the step for a word. It returns the next state, or nil, and the place of the last byte that it read.
func (q *Plain) readWord(s *state, text []byte, start int) (*state, int) {
	to := s.to
	number, end, ok := to.stem.read(text, start)
	if !ok || q.inWord[*hot.At(text, end)] {
		for end = start; q.inWord[*hot.At(text, end)]; {
			end++
		}
		if end == start || to.Word == nil {
			return nil, start
		}
		if number, ok = to.Word(text[start:end]); !ok { // which only a list allows, and takes as it does a bracket
			return s.after[1]['['], end - 1
		}
		if to.Counts && to.stem.text == nil {
			to.stem = stemOf(text[start:end], number)
		}
	}
	if uint64(number-to.Low) > to.span || to.count >= plainRows {
		return nil, start
	}
	to.values[to.count], to.count = number, to.count+1
	return s.after[1][*hot.At(text, end)], end
}

// stem is what comes before the last number in names such as p7, which are most often all alike.
type stem struct {
	text []byte // empty if the word was no such name
	base int64  // what a name stands for, less its number
}

func stemOf(word []byte, value int64) stem {
	digits := bytes.TrimLeft(word[len(bytes.TrimRight(word, "0123456789")):], "0")
	if number := plainNumber(digits); number != notPlain && unicode.IsLetter(rune(word[0])) {
		return stem{word[:len(word)-len(digits)], value - number}
	}
	return stem{text: word[:0]}
}

// read returns what a name stands for and where it ends, if one with the stem begins at some place.
func (s *stem) read(text []byte, start int) (value int64, end int, ok bool) {
	if len(s.text) == 0 {
		return 0, 0, false
	}
	for i, c := range s.text {
		if *hot.At(text, start+i) != c {
			return 0, 0, false
		}
	}
	start += len(s.text)
	number, end := readDigits(text, start, 10)
	return s.base + number, end, uint(end-start-1) < mostDigits && *hot.At(text, start) != '0'
}

// Values returns a column of the rows that were taken.
func (q *Plain) Values(column int) []int64 { return q.columns[column].values[:q.rows] }

// Items returns the column of lists: row i has items[bounds[i]:bounds[i+1]].
func (q *Plain) Items() (items, bounds []int64) {
	return q.list.values[:q.bounds[q.rows]], q.bounds[:q.rows+1]
}
