// Package sheet reads the tables that users write, as people and spreadsheets save them.
//
// A table may be gzipped, and may begin with a byte order mark. Its cells are parted by commas,
// semicolons, tabs, bars or spaces, and may be quoted. The header may be in any case and order, or
// absent; a title may stand above it. Blank rows are skipped, and so is what follows a #.
// What could be read in two ways is refused. Every error is a *setting.Error.
//
// Rows are streamed, and nothing is allocated for each:
//
//	r, err := sheet.Open(path, sheet.Layout{Columns: []sheet.Column{sheet.Src(), sheet.Dst()}})
//	…
//	defer r.Close()
//	for r.Next() {
//		src, dst := r.Int(0, 0, ports-1), r.Int(1, 0, ports-1)
//	}
//	return r.Err()
package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dualnet/topology/setting"
)

// The limits of a table.
const (
	LongestLine     = 4 << 20 // bytes
	DefaultMaxBytes = 2 << 30
)

// Column is a column that a table may have.
type Column struct {
	Name     string
	Aliases  []string // other names in a header; case, spaces, _ and - do not count
	Optional bool     // the column may be absent, and its cells empty
	Text     bool     // its cells need not be numbers
	Named    bool     // only a header can give the table this column; it stands last in the layout
	List     bool     // a cell holds several items; if it is the file's last, they may run on in further cells
}

// Src returns the usual column of sources.
func Src() Column {
	return Column{Name: "src", Aliases: []string{"source", "from", "sender", "input", "in", "src port", "source port", "src id", "src node", "source node"}}
}

// Dst returns the usual column of sinks.
func Dst() Column {
	return Column{Name: "dst", Aliases: []string{"destination", "dest", "to", "sink", "target", "receiver", "output", "out", "dst port", "destination port", "dst id", "dst node", "destination node"}}
}

// Layout is what a table is expected to hold.
type Layout struct {
	Columns []Column // in the order of a file that has no header; the optional ones last
	// Foreign names columns that would change what the rows mean, and so may not be skipped. WhyForeign follows such a name in the message.
	Foreign    []string
	WhyForeign string
	// Grid lets a file without that header be rows of any number of numbers. A row's first cell may be
	// a label. Column i is then the i-th cell, and a dash or NA stands for an empty one.
	Grid     bool
	MaxBytes int64 // zero stands for DefaultMaxBytes
}

// Reader steps through a table's rows. Its methods take a column's index in the [Layout]. After the
// first mistake, Next returns false and Err tells of it; until then a bad cell reads as its lowest value.
type Reader struct {
	name   string
	layout Layout
	file   io.Closer
	chunks *bufio.Scanner
	rest   []byte // whole lines that are not yet read
	from   []byte // the present row's line, and rest
	left   int64  // bytes that may still be read
	line   int
	err    error

	row          row
	point, comma mark
	places       []int    // each column's cell, or absent; nil in a grid
	width        int      // the most cells in a row
	labels       []string // see Labels
	header       []string // its cells; nil without one
	titles       []Title
	top          []Note
	indexed      bool // the first column numbers the rows, and is skipped
	runsOn       int  // the list column that takes any further cells, or absent
}

const (
	absent     = 1 << 30
	chunkBytes = 1 << 18 // that are read at once; the header is sought in the first
)

// Open opens a table, and reads as far as its first row.
func Open(path string, layout Layout) (*Reader, error) {
	file, err := OpenFile(path, cmp.Or(layout.MaxBytes, DefaultMaxBytes))
	if err != nil {
		return nil, err
	}
	r, err := New(path, file, layout)
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	r.file = file
	return r, nil
}

// OpenFile opens a user's file of at most so many bytes for reading.
func OpenFile(path string, maxBytes int64) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, unreadable(path, 0, err)
	case info.IsDir():
		return nil, setting.LineErrorf(path, 0, "is a folder; name a file")
	case info.Size() > maxBytes:
		return nil, tooLarge(path, maxBytes)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, 0, err)
	}
	return file, nil
}

// New is like [Open] for a table that is already open. Errors call it by the name given.
func New(name string, in io.Reader, layout Layout) (*Reader, error) {
	plain, err := Unpack(name, in)
	if err != nil {
		return nil, err
	}
	layout.MaxBytes = cmp.Or(layout.MaxBytes, DefaultMaxBytes)
	r := &Reader{name: name, layout: layout, left: layout.MaxBytes, runsOn: absent}
	r.chunks = bufio.NewScanner(filling{transform.NewReader(plain, unicode.BOMOverride(transform.Nop))})
	r.chunks.Buffer(make([]byte, chunkBytes), LongestLine)
	r.chunks.Split(wholeLines)
	if r.refill() {
		r.readTop()
	} else {
		r.usePositions()
	}
	if r.err != nil {
		return nil, r.err
	}
	return r, nil
}

// Next moves to the next row that is not blank.
func (r *Reader) Next() bool {
	for r.err == nil && (len(r.rest) > 0 || r.refill()) {
		r.line, r.from = r.line+1, r.rest
		if length := r.row.splitPlain(r.rest); length > 0 {
			r.rest = r.rest[length:]
		} else {
			var line []byte
			line, r.rest = cutLine(r.rest)
			closed := r.row.split(line)
			if r.checkComment(line); !closed && len(r.row.cells) > 0 {
				r.Failf("a quote is not closed; close it on the same line")
			}
		}
		if len(r.row.cells) == 0 {
			continue
		}
		if len(r.row.cells) > r.width {
			r.Failf("has %d cells, but the table has %d columns (%s); remove the rest or, if the first numbers the rows, head it index", len(r.row.cells), r.width, r.layout.names())
		}
		return r.err == nil
	}
	r.from = nil
	r.checkMarks()
	return false
}

func (r *Reader) refill() bool {
	if r.chunks == nil { // in a Part
		return false
	}
	more := r.chunks.Scan()
	r.rest = r.chunks.Bytes()
	r.left -= int64(len(r.rest))
	switch err := r.chunks.Err(); {
	case err != nil:
		r.err = unreadable(r.name, r.line+1, err)
	case r.left < 0:
		r.err = tooLarge(r.name, r.layout.MaxBytes)
	case bytes.IndexByte(r.rest, 0) >= 0:
		r.err = setting.LineErrorf(r.name, 0, "is not a text file; save a workbook as CSV in UTF-8, unpack any archive but gzip and bzip2, and name a netrace file with the key netrace")
	}
	return more && r.err == nil
}

// Line returns the present row's line, from 1. Before the first row it is the header's, if there is one.
func (r *Reader) Line() int { return r.line }

// IsGrid reports whether the table is read as a grid; see [Layout].
func (r *Reader) IsGrid() bool { return r.places == nil }

// Labels returns the cells of the last line above a grid's first row that is as wide. They are its columns' labels, or a title's words.
func (r *Reader) Labels() []string { return r.labels }

// Width returns the number of cells in the present row, up to the last that is not empty.
func (r *Reader) Width() int { return len(r.row.cells) }

// Written returns the number of cells in the present row, the empty ones at its end included.
func (r *Reader) Written() int {
	if r.row.separator == ' ' {
		return r.Width()
	}
	return r.row.written
}

// Index returns the present row's cell in a first column that only numbers the rows, as pandas and R write it, or nil.
func (r *Reader) Index() []byte {
	if !r.indexed {
		return nil
	}
	return r.row.cell(0)
}

// Declares reports whether the header names a column. Without a header, any row may have any column.
func (r *Reader) Declares(column int) bool { return r.place(column) != absent }

// Failf notes a mistake in the present row, unless there was an earlier one.
func (r *Reader) Failf(format string, args ...any) {
	if r.err == nil {
		r.err = setting.LineErrorf(r.name, r.line, format, args...)
	}
}

// Err returns the first mistake.
func (r *Reader) Err() error { return r.err }

// Close closes the file that Open opened. Since it was only read, this cannot lose anything.
func (r *Reader) Close() {
	if r.file != nil {
		_ = r.file.Close()
	}
}
