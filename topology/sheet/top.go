package sheet

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	separators = "\t;,| " // in the order in which they are tried
	topLines   = 100      // that are not blank or comments, among which the table must begin
)

func separatorName(separator byte) string {
	return []string{"tabs", "semicolons", "commas", "bars", "spaces"}[strings.IndexByte(separators, separator)]
}

// line is a line near the top of a file.
type line struct {
	number     int
	text, from []byte // from is the chunk from this line on
}

// readTop finds the separator and the columns, and leaves the reader before the first row.
func (r *Reader) readTop() {
	var above []line
	var legends []line
	for len(above) < topLines && (len(r.rest) > 0 || len(above) == 0 && r.refill()) {
		r.line++
		l := line{number: r.line, from: r.rest}
		l.text, r.rest = cutLine(r.rest)
		content := bytes.Trim(l.text, separators+`"`)
		if len(content) > 0 && len(r.top) < topLines {
			r.top = append(r.top, Note{l.number, string(content)})
		}
		switch {
		case len(content) == 0:
		case isComment(content): // NumPy writes a header so, and people head the rows' numbers with a #
			bare := bytes.TrimLeft(l.text, "# \t")
			if r.fits(bare, r.isBareHeader) || bytes.IndexAny(bare, ",;|") == 0 && r.fits(bare, r.isHeader) {
				r.useHeader()
				return
			}
			if bare, _, _ = bytes.Cut(bare[bytes.IndexByte(bare, ':')+1:], []byte(" (")); len(legends) < topLines && r.fits(bare, r.isMostlyNames) {
				legends = append(legends, line{number: l.number, text: bare})
			}
		case r.fits(l.text, r.isHeader):
			r.useHeader()
			r.keepTitles(above)
			return
		case r.fits(l.text, r.isNumbers):
			r.beginWithoutHeader(append(above, l), legends)
			return
		default:
			above = append(above, l)
		}
	}
	if len(above) == 0 {
		r.usePositions()
		return
	}
	r.beginWithoutNumbers(above, legends)
}

// Title is a line above the header, in cells.
type Title struct {
	Line  int
	Cells []string
}

// Titles returns the lines that were skipped above the header. Where rows need no numbers, only what they name can tell one from a title.
func (r *Reader) Titles() []Title { return r.titles }

// Note is a line near the top of a file.
type Note struct {
	Line int
	Text string
}

// Top returns the first comments and titles, with the header or the first row.
func (r *Reader) Top() []Note { return r.top }

func (r *Reader) keepTitles(lines []line) {
	for _, l := range lines {
		r.row.split(l.text)
		r.titles = append(r.titles, Title{l.number, r.row.texts()})
	}
}

// fits reports whether some separator makes a line pass a test, and leaves the row split by the first that does.
func (r *Reader) fits(text []byte, test func() bool) bool {
	for _, r.row.separator = range []byte(separators) {
		if r.row.split(text) && test() {
			return len(r.row.cells) > 1 || r.fitsAlone(text)
		}
	}
	return false
}

// fitsAlone settles the separator of a line of one cell.
func (r *Reader) fitsAlone(text []byte) bool {
	r.row.separator = ','
	return r.row.split(text)
}

// isNumbers reports whether the row has a number wherever the table needs one.
func (r *Reader) isNumbers() bool {
	if r.layout.Grid {
		for place := 1; place < len(r.row.cells); place++ {
			if len(r.row.cell(place)) > 0 && !r.row.isNumber(place) && !r.row.isDash(place) {
				return false
			}
		}
		if r.row.separator == ' ' || len(r.row.cells) == 1 { // or "Run 7" would be a row
			return r.row.isNumber(0) && (len(r.row.cells) > 1 || r.row.separator == ' ') || len(r.row.cells) > 2
		}
		return true
	}
	for place, c := range r.layout.Columns {
		if !c.Optional && !r.row.isNumber(place) && (!c.List || len(r.row.cell(place)) == 0) {
			return false
		}
	}
	return len(r.row.cells) > 1 || r.row.separator == ' '
}

func (r *Reader) usePositions() {
	if r.row.separator == 0 {
		r.row.separator = ','
	}
	if r.layout.Grid {
		r.width = math.MaxInt
		return
	}
	r.places = slices.Repeat([]int{absent}, len(r.layout.Columns))
	for column, c := range r.layout.Columns {
		if !c.Named {
			r.places[column], r.width = column, column+1
		}
	}
	r.findRunOn()
}

func (r *Reader) findRunOn() {
	if last := slices.Index(r.places, r.width-1); last >= 0 && r.layout.Columns[last].List {
		r.runsOn, r.width = last, math.MaxInt
	}
}

// beginWithoutHeader goes back to the first row. The last of the lines is a row, and each before it may be a title.
// Legends are comments that seem to name the columns.
func (r *Reader) beginWithoutHeader(lines, legends []line) {
	width, first := len(r.row.cells), len(lines)-1
	for i, l := range lines[:first] {
		if r.row.split(l.text); r.isTitle(width) {
			r.keepLabels(width)
			continue
		}
		if r.line, first = l.number, i; !r.layout.hasText() && !r.row.isNumber(0) {
			r.refuseTop(l)
		}
		break
	}
	separator := r.row.separator
	for _, legend := range legends {
		if !r.layout.Grid && r.fits(legend.text, func() bool { return r.contradicts(width) }) {
			r.line = legend.number
			r.Failf("the comment %.60q may be a header, but without one the columns are %s; remove its # or, if it is none, reword it", bytes.TrimSpace(legend.text), r.layout.names())
		}
	}
	r.row.separator = separator
	r.line, r.rest = lines[first].number-1, lines[first].from
	r.usePositions()
}

// keepLabels notes a line's cells if they are enough to label the columns of rows of a width.
func (r *Reader) keepLabels(width int) {
	if len(r.row.cells) < width-1 {
		if len(r.row.cells) == 1 && len(r.labels) == width { // pandas prints the rows' name so, under that of the columns
			r.labels[0] = string(r.row.cell(0))
		}
		return
	}
	r.labels = r.row.texts()
}

// isTitle reports whether the row can be taken for neither a header nor a mistyped row of so many cells.
func (r *Reader) isTitle(width int) bool {
	cells := len(r.row.cells)
	switch {
	case r.row.isNumber(0):
		return false
	case r.layout.Grid:
		return true // a grid's size shows whether a row is missing
	case isFigures(r.row.text):
		return false
	case r.row.separator == ' ':
		return cells > len(r.layout.Columns) && !r.layout.hasText() || cells < r.layout.required()
	}
	return cells < min(width, max(r.layout.required(), 2))
}

// isFigures reports whether text has digits and no letter, as 0:1 does, and is no date.
func isFigures(text []byte) bool {
	year := regexp.MustCompile(`(19|20)\d\d`)
	return bytes.ContainsFunc(text, unicode.IsDigit) && !bytes.ContainsFunc(text, unicode.IsLetter) && !year.Match(text)
}

// beginWithoutNumbers handles a file whose top has neither a header nor a row of numbers.
func (r *Reader) beginWithoutNumbers(lines, legends []line) {
	if r.layout.hasText() && r.fits(lines[len(lines)-1].text, func() bool { return len(r.row.cells) >= r.layout.required() }) {
		r.beginWithoutHeader(lines, legends)
		return
	}
	culprit := lines[0]
	for _, l := range lines {
		if r.fits(l.text, func() bool { return r.row.separator != ' ' && len(r.row.cells) > 1 }) {
			culprit = l
			break
		}
	}
	r.line = culprit.number
	r.refuseTop(culprit)
}

func (r *Reader) refuseTop(l line) {
	if r.layout.Grid {
		r.Failf("%.60q is neither a row of numbers nor the header %s (labels go in the first row and the first column; put # before a title or a remark)", l.text, r.layout.names())
		return
	}
	if r.fits(l.text, func() bool { return r.row.separator != ' ' && slices.Max(append(r.namedColumns(), -1)) >= 0 }) {
		named := r.namedColumns()
		for column, c := range r.layout.Columns {
			if !c.Optional && !slices.Contains(named, column) {
				r.Failf("the header %.60q has no column for %s; call one so (known: %s)", l.text, c.Name, r.layout.names())
			}
		}
	}
	r.Failf("%.60q is neither a header nor a row of numbers; the columns are %s (put # before a title)", l.text, r.layout.names())
}

func (l Layout) hasText() bool {
	return slices.ContainsFunc(l.Columns, func(c Column) bool { return c.Text && !c.Optional })
}

func (l Layout) required() int {
	count := 0
	for _, c := range l.Columns {
		if !c.Optional {
			count++
		}
	}
	return count
}

// names returns the columns as in "src,dst[,start]".
func (l Layout) names() string {
	var names strings.Builder
	for _, c := range l.Columns {
		if c.Optional {
			names.WriteString("[," + c.Name + "]")
		} else {
			names.WriteString("," + c.Name)
		}
	}
	return strings.TrimPrefix(names.String(), ",")
}
