package sheet

import (
	"bytes"
	"slices"
)

// isComment reports whether text begins with a # that is not a spreadsheet's error value.
func isComment(text []byte) bool {
	if text[0] != '#' {
		return false
	}
	failures := []string{"#REF!", "#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"}
	return !slices.ContainsFunc(failures, func(failure string) bool { return bytes.HasPrefix(text, []byte(failure)) })
}

// endsAt reports whether the rest of a line, in the cell that is being cut, is a comment. Within a remark
// it is not, if it would hide a later cell.
func (r *row) endsAt(rest []byte) bool {
	if !isComment(rest) || r.isRemark(len(r.cells)) && r.separator != ' ' && bytes.IndexByte(rest, r.separator) >= 0 {
		return false
	}
	r.comment = rest
	return true
}

func (r *row) isRemark(place int) bool { return place < len(r.remarks) && r.remarks[place] }

// findRemarks notes the skipped columns that stand before one that is read.
func (r *Reader) findRemarks(named []int) {
	for len(named) > 0 && named[len(named)-1] < 0 {
		named = named[:len(named)-1]
	}
	for _, column := range named {
		r.row.remarks = append(r.row.remarks, column < 0)
	}
}

// checkComment refuses a line in which a # might begin a comment or be part of a cell.
func (r *Reader) checkComment(line []byte) {
	const advice = "put the cell in double quotes, or else"
	comment, last := r.row.comment, len(r.row.cells)-1
	switch {
	case len(comment) > 1 && comment[1]-'0' <= 9 && last >= 0 && r.mayBeText(last, line[:len(line)-len(comment)]):
		r.Failf("%.40q may be a comment or part of a cell; %s a space after the #", comment, advice)
	case !r.row.isRemark(0) || last < 0 || !isComment(bytes.TrimLeft(line, " \t")):
	case r.row.isNumber(slices.Index(r.row.remarks, false)):
		r.Failf("%.40q may be a comment or a row; %s remove the line", line, advice)
	default:
		r.row.cells = r.row.cells[:0]
	}
}

// mayBeText reports whether a comment follows a name that is read, or begins a cell.
func (r *Reader) mayBeText(last int, before []byte) bool {
	before = bytes.TrimRight(before, " ")
	end := before[len(before)-1]
	if end == r.row.separator {
		return true
	}
	return end != '"' && !r.row.isNumber(last) && slices.Contains(r.places, last)
}
