package sheet

import (
	"math"
	"slices"

	"dualnet/topology/hot"
)

// Kind is what the cells of a [Field] hold.
type Kind int

// The kinds of field. A table has at least one Number or Name, and a layout's one list is a List or Anything.
const (
	Anything Kind = iota // which is skipped
	Nothing
	Number
	Name // a number or a word
	List // of names
)

// Field says what a column of plain rows holds.
type Field struct {
	Kind      Kind
	Low, High int64 // of a Number
	// Word returns what a name stands for, or false if that is nothing.
	Word func([]byte) (int64, bool)
	// Counts promises that names which begin with a letter and differ only in a last number,
	// as p9 and p10 do, differ by as much as that. Most are then read without Word.
	Counts bool
	// Wordy says that few names are numbers. It is then quicker to give them all to Word.
	Wordy bool
}

// state is a place in a row.
type state struct {
	after [2]choice // by whether nothing or something was read
	to    *gathered
	base  uint64 // 10, or 0 where even digits are read as a word
}

func stateFor(to *gathered) *state { return &state{to: to, base: 10 * uint64(hot.One(!to.Wordy))} }

// choice is where each byte leads; nowhere if the row is then not plain.
type choice [256]*state

// lead makes each of some bytes lead to a state, in place of any other.
func (c *choice) lead(each string, to *state) {
	for _, b := range []byte(each) {
		c[b] = to
	}
}

// Plain returns a quick reader, given a field for each column of the layout. It serves for the part's later cuts too.
func (p *Part) Plain(fields []Field) *Plain {
	const mostCells = 64 // of a plain row, since each has tables of its own
	q := &Plain{part: p, columns: make([]gathered, len(fields)+1), list: &gathered{}}
	for c := byte('!'); c <= '~'; c++ {
		q.inWord[c] = !partsItems(c) && c != '"' && c != '#'
	}
	skipped := &q.columns[len(fields)]
	skipped.Field, skipped.span = Field{Kind: List, Word: func([]byte) (int64, bool) { return 0, false }}, math.MaxUint64
	width := p.width
	if p.runsOn != absent {
		width = p.places[p.runsOn] + 1
	}
	q.first = stateFor(skipped)
	if width > mostCells {
		return q
	}
	cells := make([]*state, width+1) // the state in which each begins, and one for what trails the last
	for place := range cells {
		column := slices.Index(p.places, place)
		if column < 0 || fields[column].Kind == Anything {
			cells[place] = stateFor(skipped)
			continue
		}
		c := &q.columns[column]
		switch c.Field, c.span = fields[column], math.MaxUint64; c.Kind {
		case Number:
			c.Word, c.span = Whole, uint64(c.High-c.Low)
		case List:
			q.list = c
		}
		cells[place] = stateFor(c)
	}
	q.first = cells[0]
	p.link(cells)
	return q
}

// Whole reads up to 18 plain digits. They may end in .0, as pandas writes a column with gaps.
func Whole(word []byte) (int64, bool) {
	if n := len(word) - len(".0"); n > 0 && string(word[n:]) == ".0" {
		word = word[:n]
	}
	number := plainNumber(word)
	return number, number != notPlain
}

// exits is the ways out of a cell.
type exits struct {
	separator                      string
	cell, carriageReturn, lineFeed *state
}

func (e exits) open(c *choice) {
	c.lead(e.separator, e.cell)
	c.lead("\r", e.carriageReturn)
	c.lead("\n", e.lineFeed)
}

// link joins the states in which the cells begin, from the last on.
func (p *Part) link(cells []*state) {
	trail := cells[len(cells)-1]
	out := exits{string(p.row.separator), trail, stateFor(trail.to), cells[0]}
	if out.separator == " " {
		out.separator = " \t"
	}
	out.carriageReturn.after[0].lead("\n", cells[0])
	out.open(&trail.after[0])
	for place := len(cells) - 2; place >= 0; place-- {
		start := cells[place]
		start.linkCell(out, place == len(cells)-2 && p.runsOn != absent)
		if start.after[0].lead(" ", start); p.row.separator == ' ' {
			start.after[0].lead("\t", start)
		}
		if out.cell = start; start.to.Kind == Number || start.to.Kind == Name { // the line must not end before it
			out.carriageReturn, out.lineFeed = nil, nil
		}
	}
}

// linkCell adds the states of a cell to the one in which it begins.
func (s *state) linkCell(out exits, runsOn bool) {
	quoted, inList, ended := stateFor(s.to), stateFor(s.to), stateFor(s.to)
	within := out // from a cell without quotes
	if runsOn {
		within.cell = inList
	}
	for _, filled := range [...][]int{Nothing: {0}, Number: {1}, Name: {1}, List: {0, 1}}[s.to.Kind] {
		s.after[filled].lead(" ", ended)
		quoted.after[filled].lead(`"`, ended)
		if s.to.Kind == List {
			quoted.after[filled].lead(itemSeparators, quoted)
			s.after[filled].lead(itemSeparators, inList)
			inList.after[filled].lead(itemSeparators, inList)
		}
		within.open(&s.after[filled])
		within.open(&inList.after[filled])
	}
	s.after[0].lead(`"`, quoted)
	ended.after[0].lead(" ", ended)
	out.open(&ended.after[0])
}
