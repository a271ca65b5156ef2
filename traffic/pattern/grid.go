package pattern

import (
	"slices"
	"unicode"

	"dualnet/topology/setting"
	"dualnet/topology/sheet"
	"dualnet/traffic"
)

// grid is the cells of a matrix file, which may begin with a row and a column of labels.
type grid struct {
	cells     []entry  // those that are not zero, by row and column
	lines     []int    // of each row
	widths    []int    // up to the last cell that is not empty
	written   []int    // and with those
	named     int      // rows whose first cell is text
	diagonal  bool     // the second row has a number in its second cell
	top, left []string // the cells of the first row, and of the first column
}

const gridAdvice = "write one row for each source and one column for each sink, or src,dst,rate rows under that header"

// readGrid returns the entries of a matrix that has one row for each source.
func readGrid(r *sheet.Reader, path string, ports traffic.Ports) ([]entry, error) {
	var g grid
	for len(g.lines) <= ports.Sources+1 && r.Next() {
		if len(g.lines) == 1 && r.Written() == 1 && namesAxis(string(r.Text(0))) {
			g.top[0] = string(r.Text(0)) // pandas prints the rows' name so, under that of the columns
		} else {
			g.readRow(r, ports.Sources)
		}
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if len(g.lines) == 0 {
		return nil, setting.LineErrorf(path, 0, "has no rows; %s", gridAdvice)
	}
	top, left := len(g.lines)-ports.Sources, slices.Max(g.widths)-ports.Sinks
	above, fits := r.Labels(), (top == 0 || top == 1) && (left == 0 || left == 1) && g.hasLabels(top, left)
	switch {
	case (top == 0 || left == 0) && g.looksLabelled(ports, above):
		return nil, setting.LineErrorf(path, g.lines[0], "seems to have labels for %d sources and %d sinks, but there are %d and %d; give each port a row and a column, or set active_ports. "+
			"If these are rates, write 0 in the first cell", len(g.left)-1, len(g.top)-1, ports.Sources, ports.Sinks)
	case left == 0 && len(above) == ports.Sinks && (above[0] == "" || namesAxis(above[0]) && wholeNumbers(g.left) != nil):
		return nil, setting.LineErrorf(path, g.lines[0], "has a label and %d rates in its rows, to judge by the line above, but there are %d sinks; %s", ports.Sinks-1, ports.Sinks, gridAdvice)
	case g.endsInTotals(above):
		return nil, setting.LineErrorf(path, g.lines[len(g.lines)-1], "is a row of totals; remove it, and that column")
	case fits:
	case left > 0 && len(above) > 0 && isTotal(above[len(above)-1], true):
		return nil, setting.LineErrorf(path, g.lines[0], "has a column of totals; remove it")
	case top < 0 && left >= 0 && strayCell(above) != "":
		return nil, setting.LineErrorf(path, g.lines[0], "has %d rows from here on, but there are %d sources; the line above is no row, since %.40q is not a number",
			len(g.lines), ports.Sources, strayCell(above))
	case top < 0 && left >= 0:
		return nil, setting.LineErrorf(path, g.lines[0], "has %d rows, but there are %d sources; an empty row is skipped, so write 0 in each cell of a silent source", len(g.lines), ports.Sources)
	case left == 0 && g.named > 0:
		return nil, setting.LineErrorf(path, g.lines[0], "has a label and %d rates in its rows, but there are %d sinks; %s, or set active_ports", ports.Sinks-1, ports.Sinks, gridAdvice)
	case top > 1:
		return nil, setting.LineErrorf(path, g.lines[ports.Sources], "has more rows than the %d sources; %s", ports.Sources, gridAdvice)
	default:
		return nil, setting.LineErrorf(path, g.lines[0], "has %d rows of %d cells, but there are %d sources and %d sinks; %s, or set active_ports",
			len(g.lines), slices.Max(g.widths), ports.Sources, ports.Sinks, gridAdvice)
	}
	for row := top; row < len(g.lines); row++ {
		onlyDiagonal := g.widths[row]-left == row-top && row-top == ports.Sinks-1
		if g.written[row]-left < ports.Sinks && !onlyDiagonal {
			return nil, setting.LineErrorf(path, g.lines[row], "has %d rates for %d sinks; write 0 where there is no traffic", g.widths[row]-left, ports.Sinks)
		}
	}
	var down, across []string
	if left == 1 {
		down = g.left[top:]
	}
	if top == 1 {
		above = g.top
	}
	if extra := len(above) - ports.Sinks; extra == 0 || extra == left {
		across = above[extra:]
	}
	if left == 1 && len(above) == ports.Sinks+1 && namesSinks(above[0]) {
		return nil, setting.LineErrorf(path, g.lines[0], "has %.40q over its rows' labels, as if the rows were the sinks; they must be the sources, so transpose it, or write src there", above[0])
	}
	rows, columns, err := arrange(down, across, ports)
	if err != nil {
		return nil, setting.LineErrorf(path, g.lines[0], "%v", err)
	}
	entries := g.cells[:0]
	for _, e := range g.cells {
		if row, column := e.src-int32(top), e.dst-int32(left); row >= 0 && column >= 0 {
			entries = append(entries, entry{rows.port(row), columns.port(column), e.rate})
		}
	}
	return entries, nil
}

// strayCell returns the first text among the rates of a line that has numbers too, or "".
func strayCell(cells []string) string {
	stray := slices.IndexFunc(cells[min(1, len(cells)):], func(cell string) bool { return cell != "" && !isNumber(cell) })
	if stray < 0 || !slices.ContainsFunc(cells, isNumber) {
		return ""
	}
	return cells[1+stray]
}

func (g *grid) readRow(r *sheet.Reader, sources int) {
	for column := range r.Width() {
		var text string
		if r.Has(column) && (column == 0 || len(g.lines) == 0) {
			text = string(r.Text(column))
		}
		if len(g.lines) == 0 {
			g.top = append(g.top, text)
		}
		if column == 0 {
			g.left = append(g.left, text)
		}
		switch {
		case !r.Has(column):
		case isTotal(text, g.named >= sources):
			r.Failf("is a row of totals; remove it")
		case column == 0 && !r.IsNumber(0):
			g.named++
		case !r.IsNumber(column) && unicode.IsLetter(rune(r.Text(column)[0])):
			r.Failf("column %d %.40q is not a number; labels go in the first row and the first column, and a remark after #", column+1, r.Text(column))
		default:
			g.cells = addEntry(r, g.cells, entry{int32(len(g.lines)), int32(column), r.Float(column, 0, highestRate)})
		}
	}
	g.diagonal = g.diagonal || len(g.lines) == 1 && r.Has(1)
	g.lines, g.widths, g.written = append(g.lines, r.Line()), append(g.widths, r.Width()), append(g.written, r.Written())
}
