package sheet

import "math"

// PeekPlain is the quick way through a long table. If the next line is nothing but whole numbers in
// plain digits, of which a last list may be in quotes, it returns them, for [Reader.Places] to sort out; otherwise it returns none, and Next
// must read the line. The reader stays where it is. The slice is valid until the next call.
func (r *Reader) PeekPlain() []int64 {
	numbers, separator := r.plain[:0], r.row.separator
	number, start, opened, closed := int64(0), 0, false, false
	for i, c := range r.rest {
		if digit := c - '0'; digit <= 9 {
			number = 10*number + int64(digit)
			continue
		}
		digits, place := i-start, len(numbers)
		if digits > mostDigits {
			break
		}
		if start = i + 1; digits > 0 {
			if numbers, number = append(numbers, number), 0; c == separator {
				continue
			}
		}
		if c == '\n' || c == '\r' {
			if len(numbers) > r.width || r.err != nil || opened != closed {
				break
			}
			r.plain, r.peeked = numbers, i+breakLength(r.rest[i:])
			return numbers
		}
		inList := r.runsOn != absent && place >= r.places[r.runsOn]
		switch {
		case inList && partsItems(c), c == ' ' && digits == 0:
		case inList && c == '"' && !opened && i > 0 && r.rest[i-1] == separator:
			opened = true
		case c == '"' && opened && i+1 < len(r.rest) && (r.rest[i+1] == '\n' || r.rest[i+1] == '\r'):
			closed = true
		default:
			return nil
		}
	}
	return nil
}

// SkipPlain moves past the line whose numbers PeekPlain has just returned.
func (r *Reader) SkipPlain() { r.rest, r.line = r.rest[r.peeked:], r.line+1 }

// Places returns where a column's numbers begin and end among those of PeekPlain, if a line has so many.
func (r *Reader) Places(column int) (from, to int) {
	if from = r.place(column); column == r.runsOn {
		return from, math.MaxInt
	}
	return from, from + 1
}
