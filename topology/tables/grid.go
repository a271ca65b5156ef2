package tables

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// grid is a table that is ready to print.
type grid struct {
	title string
	align string     // l or r for each column
	rows  [][]string // the first is the header
	notes []string
}

// lines pads the cells so that the columns line up, and joins those of each row.
func (g grid) lines(between string) []string {
	widths := make([]int, len(g.align))
	for _, row := range g.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	lines := make([]string, len(g.rows))
	for r, row := range g.rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = fmt.Sprintf("%*s", widths[i], cell); g.align[i] == 'l' {
				cells[i] = fmt.Sprintf("%-*s", widths[i], cell)
			}
		}
		lines[r] = strings.TrimRight(strings.Join(cells, between), " ")
	}
	return lines
}

func (g grid) text() string {
	text := g.title + "\n\n" + strings.Join(g.lines("  "), "\n") + "\n"
	if g.notes != nil {
		text += "\n" + strings.Join(g.notes, "\n") + "\n"
	}
	return text
}

func (g grid) markdown() string {
	lines := g.lines(" | ")
	rule := strings.NewReplacer("l", "|---", "r", "|--:").Replace(g.align)
	text := fmt.Sprintf("### %s\n\n| %s |\n%s|\n| %s |\n", g.title, lines[0], rule, strings.Join(lines[1:], " |\n| "))
	for _, note := range g.notes {
		text += "\n" + note + "\n"
	}
	return text
}

// latex needs the graphicx package, which shrinks a wide table to the line.
func (g grid) latex() string {
	escape := strings.NewReplacer(
		"log_N", `$\log_N$`, "_", `\_`, "^", `\^{}`, "%", `\%`, "σ", `$\sigma$`, "−", "$-$", "·", `$\cdot$`,
	).Replace
	lines, caption := g.lines(" & "), g.title
	if strings.HasPrefix(caption, "Table ") { // LaTeX puts a number of its own first
		caption = "Podlazov's " + caption
	}
	text := fmt.Sprintf(`\begin{table}[htp]
\centering\small
\caption{%s}\smallskip
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%% needs \usepackage{graphicx}
\begin{tabular}{%s}
\hline
%s \\
\hline
%s \\
\hline
\end{tabular}}
`, escape(caption), g.align, escape(lines[0]), escape(strings.Join(lines[1:], " \\\\\n")))
	for _, note := range g.notes {
		text += fmt.Sprintf("\\par\\smallskip{\\raggedright\\footnotesize %s\\par}\n", escape(note))
	}
	return text + "\\end{table}\n"
}
