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
	r.comment, r.commentPlace = rest, len(r.cells)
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
	const advice = "put the cell in double quotes, or else a space after the #"
	comment, start := r.row.comment, bytes.TrimLeft(line, " \t")
	switch {
	case len(r.row.cells) == 0:
	case isComment(start): // and was cut into cells, since the first is a remark
		if read := slices.Index(r.row.remarks, false); start[1] != ' ' && r.mayBeCell(read) {
			r.Failf("%.40q may be a comment or a row; %s", line, advice)
		}
		r.row.cells = r.row.cells[:0]
	case len(comment) > 1 && comment[1]-'0' <= 9 && r.mayBeText(line[:len(line)-len(comment)]):
		r.Failf("%.40q may be a comment or part of a cell; %s", comment, advice)
	}
}

// mayBeCell reports whether the row has what the column at a place takes.
func (r *Reader) mayBeCell(place int) bool {
	return r.row.isNumber(place) || len(r.row.cell(place)) > 0 && r.layout.Columns[slices.Index(r.places, place)].Text
}

// mayBeText reports whether a comment, after some text, begins a cell that is read or follows a name in one.
func (r *Reader) mayBeText(before []byte) bool {
	last, place := len(r.row.cells)-1, r.row.commentPlace
	if r.row.separator == ' ' {
		place = last
	}
	read := r.places == nil || slices.Contains(r.places, place) || r.runsOn != absent && place > r.places[r.runsOn]
	return read && (place > last || !r.row.isNumber(last) && !bytes.HasSuffix(bytes.TrimSpace(before), []byte(`"`)))
}
