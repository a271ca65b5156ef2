package sheet

import "bytes"

// Part is a reader of some of a table's lines, so that several goroutines can each read one.
// Its errors name the lines of the whole table.
type Part struct {
	Reader
	text        []byte // with a zero beyond its end
	linesBefore int
}

// Cut moves the table's next lines into a part, beginning with the present row if there is one.
// It returns false at the end of the table, or after a mistake.
func (r *Reader) Cut(p *Part) bool {
	if r.from != nil {
		r.rest, r.from, r.line = r.from, nil, r.line-1
	}
	if r.err != nil || len(r.rest) == 0 && !r.refill() {
		return false
	}
	p.name, p.layout, p.places, p.width, p.runsOn = r.name, r.layout, r.places, r.width, r.runsOn
	p.row.separator, p.row.remarks = r.row.separator, r.row.remarks
	p.text, p.linesBefore = append(append(p.text[:0], r.rest...), 0)[:len(r.rest)], r.line
	r.line, r.rest = r.line+countBreaks(r.rest), nil
	p.Rewind()
	return true
}

// Rewind goes back to before the part's first row, and forgets any mistake.
func (p *Part) Rewind() { p.rest, p.line, p.err = p.text, p.linesBefore, nil }

func countBreaks(text []byte) int {
	breaks := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		breaks += returns - bytes.Count(text, []byte("\r\n"))
	}
	return breaks
}
