package sheet

import (
	"bytes"
	"slices"
)

// row is one line, cut into cells.
type row struct {
	separator byte   // a space stands for any run of spaces and tabs
	text      []byte // that cells point into
	cells     []cell // up to the last that is not empty
	unquoted  []byte // storage for text
}

type cell struct {
	start, end int32
	number     int64 // if the cell is nothing but a few digits; else NotPlain
}

// NotPlain stands for the number in a text that is anything but a few digits.
const NotPlain = -1

const mostDigits = 16

func (r *row) cell(i int) []byte {
	if i >= len(r.cells) {
		return nil
	}
	return r.text[r.cells[i].start:r.cells[i].end]
}

// splitPlain is the quick way to split the first line of text, if that is ASCII without quotes, comments or
// padding after a cell. It returns the line's length with its break, or 0 if split must do the work.
func (r *row) splitPlain(text []byte) int {
	cells, used, separator := r.cells[:0], 0, r.separator
	for start := 0; start+mostDigits < len(text); {
		number, end := eightDigits(text[start:])
		if end == 8 && text[start+8]-'0' <= 9 {
			number, end = leadingNumber(text[start:])
		}
		end += start
		c := text[end]
		if c == ' ' && end == start {
			start++
			continue
		}
		if c != separator && c != '\n' && c != '\r' {
			if end = r.wordEnd(text, end); end < 0 {
				return 0
			}
			number, c = NotPlain, text[end]
		}
		if end > start {
			used = len(cells) + 1
		} else {
			number = NotPlain
		}
		if cells = append(cells, cell{int32(start), int32(end), number}); c != separator {
			r.text, r.cells = text, cells[:used]
			return end + breakLength(text[end:])
		}
		start = end + 1
	}
	return 0
}

// wordEnd returns the end of the cell that goes on at from, or −1 if it is not one for splitPlain.
func (r *row) wordEnd(text []byte, from int) int {
	for i := from; i < len(text); i++ {
		switch c := text[i]; {
		case c-'0' <= 9:
		case c == r.separator || c == '\n' || c == '\r':
			if text[i-1] == ' ' {
				return -1
			}
			return i
		case c < ' ' || c > '~' || c == '"' || c == '#':
			return -1
		}
	}
	return -1
}

// split cuts any line into cells, and reports whether its quotes are closed.
func (r *row) split(line []byte) bool {
	r.cells, r.unquoted = r.cells[:0], r.unquoted[:0]
	closed, used := true, 0
	for line = r.skipBlanks(line); len(line) > 0 && !isComment(line) && closed; line = r.skipBlanks(line) {
		start := len(r.unquoted)
		if line[0] == '"' {
			line, closed = r.takeQuoted(line[1:])
		}
		end := 0
		for end < len(line) && !r.parts(line[end]) && (end == 0 || line[end-1] != ' ' || !isComment(line[end:])) {
			end++
		}
		r.unquoted = append(r.unquoted, line[:end]...)
		if line = line[end:]; len(line) > 0 && r.parts(line[0]) {
			line = line[1:]
		}
		text := bytes.TrimSpace(r.unquoted[start:])
		r.unquoted = append(r.unquoted[:start], text...)
		r.cells = append(r.cells, cell{int32(start), int32(len(r.unquoted)), plainNumber(r.unquoted[start:])})
		if len(text) > 0 {
			used = len(r.cells)
		}
	}
	r.text, r.cells = r.unquoted, r.cells[:used]
	return closed
}

// isComment reports whether text begins with a # that is not a spreadsheet's error value.
func isComment(text []byte) bool {
	if text[0] != '#' {
		return false
	}
	failures := []string{"#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"}
	return !slices.ContainsFunc(failures, func(failure string) bool { return bytes.HasPrefix(text, []byte(failure)) })
}

func (r *row) parts(c byte) bool { return c == r.separator || c == '\t' && r.separator == ' ' }

func (r *row) skipBlanks(line []byte) []byte {
	for len(line) > 0 && (line[0] == ' ' || line[0] == '\t' && r.separator != '\t') {
		line = line[1:]
	}
	return line
}

// takeQuoted stores what stands before the closing quote. A doubled quote stands for one.
func (r *row) takeQuoted(line []byte) (rest []byte, closed bool) {
	for {
		var part []byte
		part, line, closed = bytes.Cut(line, []byte(`"`))
		r.unquoted = append(r.unquoted, part...)
		if len(line) == 0 || line[0] != '"' {
			return line, closed
		}
		r.unquoted, line = append(r.unquoted, '"'), line[1:]
	}
}
