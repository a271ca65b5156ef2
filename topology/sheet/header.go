package sheet

import (
	"slices"
	"strings"
	"unicode"

	"dualnet/topology/hot"
)

func (r *Reader) isHeader() bool {
	named := r.namedColumns()
	for column, c := range r.layout.Columns {
		if !c.Optional && !slices.Contains(named, column) {
			return false
		}
	}
	return len(r.layout.Columns) > 0 && slices.ContainsFunc(named, func(column int) bool { return column >= 0 })
}

// isBareHeader reports whether the row names columns, each once, and says nothing else.
func (r *Reader) isBareHeader() bool {
	named := slices.Sorted(slices.Values(r.namedColumns()))
	return r.isHeader() && named[0] >= 0 && len(slices.Compact(named)) == len(named)
}

// words is namedColumns without the cells that are no word, such as an arrow.
func (r *Reader) words() (named []int) {
	for place, column := range r.namedColumns() {
		if squeeze(string(r.row.cell(place))) != "" {
			named = append(named, column)
		}
	}
	return named
}

// isMostlyNames reports whether most of the row's words name columns, each once, and two of them required ones.
func (r *Reader) isMostlyNames() bool {
	words, required := r.words(), 0
	named := slices.DeleteFunc(slices.Sorted(slices.Values(words)), func(column int) bool { return column < 0 })
	for _, column := range named {
		required += hot.One(!r.layout.Columns[column].Optional)
	}
	return required >= 2 && 2*len(named) > len(words) && len(slices.Compact(named)) == len(named)
}

// contradicts reports whether the row could head so many columns, and would not give them their usual order.
func (r *Reader) contradicts(width int) bool {
	words := r.words()
	if len(words) < width || !r.isMostlyNames() {
		return false
	}
	for place, column := range words[:min(width, len(r.layout.Columns))] {
		if column != place {
			return true
		}
	}
	return false
}

// IsCalled reports whether a header may give the column a name.
func (c Column) IsCalled(name string) bool {
	name = squeeze(withoutUnit(name))
	return name == squeeze(c.Name) || slices.ContainsFunc(c.Aliases, func(alias string) bool { return name == squeeze(alias) })
}

// namedColumns returns the column that each cell names, or −1.
func (r *Reader) namedColumns() []int {
	const mostColumns = 1000
	named := make([]int, min(len(r.row.cells), mostColumns))
	for place := range named {
		name := string(r.row.cell(place))
		named[place] = slices.IndexFunc(r.layout.Columns, func(c Column) bool { return c.IsCalled(name) })
	}
	return named
}

// withoutUnit cuts a unit in brackets off a column's name, if it is one that tables are read in.
func withoutUnit(name string) string {
	if at := strings.IndexAny(name, "(["); at > 0 && slices.Contains([]string{"tick", "cycle", "flit"}, strings.TrimSuffix(squeeze(name[at:]), "s")) {
		return name[:at]
	}
	return name
}

// squeeze keeps a name's letters and digits, in lower case.
func squeeze(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}

func (r *Reader) useHeader() {
	named := r.namedColumns()
	r.header = r.row.texts()
	r.places, r.width = slices.Repeat([]int{absent}, len(r.layout.Columns)), len(named)
	for place, column := range named {
		if column < 0 {
			continue
		}
		if r.places[column] != absent {
			r.Failf("two columns stand for %s; keep one", r.layout.Columns[column].Name)
		}
		r.places[column] = place
	}
	for place, column := range named {
		if column < 0 {
			r.checkUnknown(string(r.row.cell(place)))
		}
	}
	r.indexed = named[0] < 0 && slices.Contains([]string{"", "index", "unnamed0"}, squeeze(string(r.row.cell(0))))
	r.findRemarks(named)
	r.findRunOn()
}

// checkUnknown lets a column be skipped only if it cannot be one that the header lacks.
func (r *Reader) checkUnknown(name string) {
	if slices.Contains(r.layout.Foreign, squeeze(name)) {
		r.Failf("column %.40q %s (known: %s)", name, r.layout.WhyForeign, r.layout.names())
	}
	if list := slices.IndexFunc(r.layout.Columns, func(c Column) bool { return c.List && c.IsCalled(strings.TrimRight(name, "0123456789")) }); list >= 0 {
		r.Failf("column %.40q would be skipped; write the whole list in one column, called %s", name, r.layout.Columns[list].Name)
	}
	var lacking []string
	for column, place := range r.places {
		if place == absent {
			lacking = append(lacking, r.layout.Columns[column].Name)
		}
	}
	remarks := []string{"", "comment", "comments", "note", "notes", "remark", "remarks", "description", "label", "name", "type", "index", "unnamed0"}
	if lacking != nil && !slices.Contains(remarks, squeeze(name)) {
		r.Failf("column %.40q is not known; if it is %s, call it so, and else remove it or call it \"note\" (known: %s)",
			name, strings.Join(lacking, " or "), r.layout.names())
	}
}

// Remark returns the present row's cell in a column that the layout lacks, or nil.
func (r *Reader) Remark(name string) []byte {
	if place := slices.IndexFunc(r.header, func(head string) bool { return strings.EqualFold(head, name) }); place >= 0 {
		return r.row.cell(place)
	}
	return nil
}
