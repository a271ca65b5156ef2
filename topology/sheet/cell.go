package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

func (r *Reader) place(column int) int {
	if r.places == nil {
		return column
	}
	return r.places[column]
}

func (r *Reader) columnName(column int) string {
	if r.places == nil {
		return fmt.Sprintf("column %d", column+1)
	}
	return r.layout.Columns[column].Name
}

// Has reports whether the present row has something in a column.
func (r *Reader) Has(column int) bool {
	place := r.place(column)
	if r.places == nil && r.row.isDash(place) {
		return false
	}
	return place < len(r.row.cells) && (r.row.cells[place].start < r.row.cells[place].end || column == r.runsOn)
}

// IsNumber reports whether a cell holds a number.
func (r *Reader) IsNumber(column int) bool { return r.row.isNumber(r.place(column)) }

// Text returns a cell that must not be empty. The bytes are valid until Next.
func (r *Reader) Text(column int) []byte {
	text := r.row.cell(r.place(column))
	if len(text) == 0 {
		r.Failf("%s is missing; each row needs %s, parted by %s", r.columnName(column), r.layout.names(), separatorName(r.row.separator))
	} else if text[0] == '#' && !isComment(text) {
		r.Failf("%s is the spreadsheet error %.40s; mend the formula", r.columnName(column), text)
	}
	return text
}

// Int returns a cell that must be a whole number from low to high.
func (r *Reader) Int(column, low, high int) int {
	if place := r.place(column); place < len(r.row.cells) {
		if number := int(r.row.cells[place].number); number >= max(low, 0) && number <= high {
			return number
		}
	}
	return r.whole(column, r.Text(column), low, high)
}

// Port returns a cell that must be one of so many ports.
func (r *Reader) Port(column, ports int) int {
	if port, ok := Binary(string(r.Text(column)), ports); ok && port > 1 {
		r.Failf("%s %s may be in binary; write port numbers in decimal, without leading zeros", r.columnName(column), r.Text(column))
	}
	return r.Int(column, 0, ports-1)
}

// Binary returns the port that text names, if it has just the bits of one among so many.
func Binary(text string, ports int) (int, bool) {
	if len(text) != bits.Len(uint(ports-1)) {
		return 0, false
	}
	port, err := strconv.ParseUint(text, 2, 63)
	return int(port), err == nil
}

// IntOr is like Int, but gives a missing or empty cell a default.
func (r *Reader) IntOr(column, low, high, otherwise int) int {
	if !r.Has(column) {
		return otherwise
	}
	return r.Int(column, low, high)
}

// Float returns a cell that must be a number from low to high. It may be written in percent.
func (r *Reader) Float(column int, low, high float64) float64 {
	text, percent := bytes.CutSuffix(r.Text(column), []byte("%"))
	r.point.note(text, '.', r.line)
	r.comma.note(text, ',', r.line)
	x, err := r.row.parse(bytes.TrimSpace(text))
	if percent {
		x /= 100
	}
	switch {
	case err != nil:
		r.Failf("%s %.40q %v", r.columnName(column), text, err)
	case x < low || x > high:
		r.Failf("%s %.40s is out of range; write a number from %g to %g", r.columnName(column), text, low, high)
	default:
		return x
	}
	return low
}

// Items yields the items of a list, which spaces, commas, semicolons or bars part and brackets may
// enclose. The bytes are valid until Next.
func (r *Reader) Items(column int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		first := r.place(column)
		for place := first; place < len(r.row.cells) && (place == first || column == r.runsOn); place++ {
			text, start := r.row.cell(place), 0
			for end := 0; end <= len(text); end++ {
				if end < len(text) && !partsItems(text[end]) {
					continue
				}
				if end > start && !yield(text[start:end]) {
					return
				}
				start = end + 1
			}
		}
	}
}

const itemSeparators = " \t,;|[]"

func partsItems(c byte) bool { return strings.IndexByte(itemSeparators, c) >= 0 }

// AppendInts appends the items of a list, which must be whole numbers from low to high.
func (r *Reader) AppendInts(numbers []int, column, low, high int) []int {
	for item := range r.Items(column) {
		numbers = append(numbers, r.whole(column, item, low, high))
	}
	return numbers
}

func (r *Reader) whole(column int, text []byte, low, high int) int {
	number, err := plainNumber(text), error(nil)
	if number == notPlain {
		number, err = r.row.parseWhole(text)
	}
	switch {
	case err != nil:
		r.Failf("%s %.40q %v", r.columnName(column), text, err)
	case number < int64(low) || number > int64(high):
		r.Failf("%s %.40s is out of range; write a number from %d to %d", r.columnName(column), text, low, high)
	default:
		return int(number)
	}
	return low
}

var (
	errNoNumber  = errors.New("is not a number; write it in plain digits")
	errAmbiguous = errors.New("may have a decimal mark or a thousands separator; write it without separators, and with a point for any fraction")
	errNotWhole  = errors.New("is not a whole number; round it")
	errInexact   = errors.New("is too large; write a smaller number, in plain digits")
)

// parseWhole also accepts whole numbers that are written as 8.0 or 1e6.
func (r *row) parseWhole(text []byte) (int64, error) {
	if !bytes.ContainsAny(text, ".,eE") {
		if number, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return number, nil
		}
	}
	x, err := r.parse(text)
	switch {
	case err != nil:
		return 0, err
	case r.separator != ',' && looksGrouped(text, '.') || looksGrouped(text, ','):
		return 0, errAmbiguous
	case x != math.Trunc(x):
		return 0, errNotWhole
	case math.Abs(x) >= 1<<53:
		return 0, errInexact
	}
	return int64(x), nil
}

// parse accepts a decimal comma, unless commas part the cells.
func (r *row) parse(text []byte) (float64, error) {
	if bytes.IndexByte(text, ',') >= 0 {
		if r.separator == ',' {
			return 0, errAmbiguous
		}
		text = bytes.Replace(text, []byte(","), []byte("."), 1)
	}
	x, err := strconv.ParseFloat(string(text), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, errNoNumber
	}
	return x, nil
}

// mark is what a file's fractions have shown of the point, or of the comma.
type mark struct {
	decimal bool   // it was seen where it can only be a decimal mark
	doubt   string // the first number in which it might part thousands
	line    int    // of that number
}

func (m *mark) note(text []byte, symbol byte, line int) {
	switch {
	case m.decimal || bytes.IndexByte(text, symbol) < 0:
	case !looksGrouped(text, symbol):
		m.decimal = true
	case m.doubt == "":
		m.doubt, m.line = string(text), line
	}
}

// checkMarks refuses, at the end of the file, a number such as 1,234 that the others have not shown to be a fraction.
// A point is in doubt only where there are signs of a language with a decimal comma.
func (r *Reader) checkMarks() {
	doubted := []mark{r.comma}
	if r.comma.decimal || r.row.separator == ';' {
		doubted = append(doubted, r.point)
	}
	for _, m := range doubted {
		if m.doubt != "" && !m.decimal && r.err == nil {
			r.line = m.line
			r.Failf("%q %v", m.doubt, errAmbiguous)
		}
	}
}

// looksGrouped reports whether text is like 1,234.
func looksGrouped(text []byte, symbol byte) bool {
	at := bytes.IndexByte(text, symbol)
	return at >= 1 && at <= 3 && len(text) == at+4 && text[0] != '0' && plainNumber(text[at+1:]) != notPlain
}

func (r *row) isNumber(i int) bool {
	_, err := r.parse(bytes.TrimSpace(bytes.TrimSuffix(r.cell(i), []byte("%"))))
	return !errors.Is(err, errNoNumber) && bytes.ContainsAny(r.cell(i), "0123456789")
}

func (r *row) isDash(i int) bool {
	return slices.Contains([]string{"-", "–", "—", "NaN", "nan"}, string(r.cell(i))) || i > 0 && string(r.cell(i)) == "NA" // which may also be a label
}
