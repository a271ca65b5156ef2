package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// What fits the page of a plain article. Widths are in points.
const (
	paperLines    = 34
	paperWidth    = 345.0
	columnGap     = 6.0
	em            = 9.25
	narrowestName = 9 * em // that is wrapped
)

// paperColumn is a title and a text for each row, with the width of the widest.
type paperColumn struct {
	title string
	cells []string
	width float64
}

// latex returns a tabular for each traffic, or several if one would not fit a page. They need no package.
func (r *ranking) latex() []byte {
	var file bytes.Buffer
	for _, t := range r.Tables {
		var columns []paperColumn
		for _, i := range t.Shown {
			if slices.Contains(t.Deciding[:], i) || i == r.place("latency_load") || lost <= i && i <= r.place("watts") {
				columns = append(columns, t.paperColumn(i, r.Columns[i].Title))
			}
		}
		t.writeLaTeX(&file, columns, t.Notes)
	}
	if bytes.Contains(file.Bytes(), []byte(`\dualnetletter`)) {
		return append([]byte(letterMacro), file.Bytes()...)
	}
	return file.Bytes()
}

func (t *standings) paperColumn(i int, title string) paperColumn {
	c := paperColumn{title: title, width: textWidth(title)}
	for _, line := range t.Rows {
		text, width := line.Cells[i].latex()
		if i == t.Deciding[throughput] {
			text, width = escape(line.Sign)+text, textWidth(line.Sign)+width
		}
		c.cells, c.width = append(c.cells, text), max(c.width, width)
	}
	return c
}

func (c *cell) latex() (text string, width float64) {
	const script = 0.87 // of the text's width
	if c == nil {
		return "", 0
	}
	text = c.rounded()
	switch width = textWidth(text); {
	case c.Lopsided():
		side := func(reach float64) string {
			if reach < c.CI95/100 { // as where the estimate was cut off at the load bound
				return "0"
			}
			return roundedError(reach)
		}
		above, below := side(c.Above), side(c.Below)
		return text + "$^{+" + above + "}_{-" + below + "}$", width + script*max(textWidth("+"+above), textWidth("+"+below))
	case c.CI95 > 0:
		return text + `{\scriptsize$\pm$` + roundedError(c.CI95) + "}", width + script*textWidth("+"+roundedError(c.CI95))
	}
	return text, width
}

// writeLaTeX gives the names the width that the columns leave. If that is too little, each half of the columns gets a table of its own.
func (t *standings) writeLaTeX(file *bytes.Buffer, columns []paperColumn, notes []string) {
	room, widest, titles := paperWidth, textWidth("Curve"), "Curve"
	for _, c := range columns {
		room, titles = room-columnGap-c.width, titles+" & "+c.title
	}
	for _, line := range t.Rows {
		widest = max(widest, textWidth(line.Name))
	}
	if room < min(widest, narrowestName) && len(columns) > 1 {
		half := (len(columns) + 1) / 2
		t.writeLaTeX(file, columns[:half], notes)
		t.writeLaTeX(file, columns[half:], nil)
		return
	}
	names, indent, nameWidth := "l", "", paperWidth
	if widest > room {
		names, indent, nameWidth = fmt.Sprintf("p{%.2fem}", room/em-0.01), `\raggedright\hangindent1em`, room-em
	}
	caption, _ := paragraph(t.traffic, paperWidth)
	footnote, _ := paragraph(strings.Join(notes, " "), paperWidth)
	for i := 0; i < len(t.Rows); {
		fmt.Fprintf(file, "{\\small\\raggedright%s\\par\\nobreak\\smallskip\\setlength{\\tabcolsep}{%gpt}\\renewcommand{\\arraystretch}{1.2}%%\n\\begin{tabular}{@{}%s%s@{}}\n\\hline\n%s \\\\\n\\hline\n",
			caption, columnGap/2, names, strings.Repeat("r", len(columns)), titles)
		for used := 0; i < len(t.Rows); i++ {
			name, lines := paragraph(t.Rows[i].Name, nameWidth)
			if used > 0 && used+lines > paperLines {
				break
			}
			used += lines
			file.WriteString(indent + name)
			for _, c := range columns {
				file.WriteString(" & " + c.cells[i])
			}
			file.WriteString(" \\\\\n")
		}
		file.WriteString("\\hline\n\\end{tabular}\\par")
		if len(notes) > 0 {
			fmt.Fprintf(file, "\\nobreak\\smallskip\n\\footnotesize%s\\par", footnote)
		}
		file.WriteString("}\\bigskip\n\n")
	}
}
