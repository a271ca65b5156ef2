package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// What fits a page.
const (
	nameWidth  = 22 // letters
	paperLines = 40
)

// letterMacro sets a letter if the document's engine and fonts can, and else its code point, so that every name compiles.
// Under pdfTeX, what is not Greek or Cyrillic needs the encoding T1.
const letterMacro = `\providecommand{\dualnetletter}[2]{{\ifdefined\Umathchar
  \iffontchar\font"#2 #1\else[U+#2]\allowbreak\fi
\else\ifcsname u8:\detokenize{#1}\endcsname
  \ifnum"#2<"370 \fontencoding{T1}\fi\ifnum"#2>"52F \fontencoding{T1}\fi\selectfont#1\else[U+#2]\allowbreak\fi\fi}}
`

// latex returns a tabular for each traffic, or several if one would not fit a page. They need no package.
func (r *ranking) latex() []byte {
	var file bytes.Buffer
	for _, t := range r.Tables {
		titles, names := []string{latexText(t.traffic)}, "l"
		shown := r.onPaper(&t)
		for _, i := range shown {
			titles = append(titles, r.Columns[i].Title)
		}
		if linesOf(t.traffic) > 1 || slices.ContainsFunc(t.Rows, func(line row) bool { return linesOf(line.Name) > 1 }) {
			names, titles[0] = "p{11em}", `\raggedright`+titles[0]
		}
		for rows := t.Rows; len(rows) > 0; {
			fmt.Fprintf(&file, "\\noindent{\\small\\setlength{\\tabcolsep}{4pt}%%\n\\begin{tabular}{@{}%s%s@{}}\n\\hline\n%s \\\\\n\\hline\n",
				names, strings.Repeat("r", len(shown)), strings.Join(titles, " & "))
			for lines := linesOf(t.traffic); len(rows) > 0 && lines < max(paperLines, 2*linesOf(t.traffic)); rows = rows[1:] {
				if lines += linesOf(rows[0].Name); names != "l" {
					file.WriteString(`\raggedright\hangindent1em`)
				}
				t.writeRow(&file, &rows[0], shown)
			}
			file.WriteString("\\hline\n\\end{tabular}}\\par\\nobreak\\smallskip\n")
			fmt.Fprintf(&file, "{\\noindent\\footnotesize\\raggedright%s\\par}\\medskip\n\n", latexText(strings.Join(t.Notes, " ")))
		}
	}
	if bytes.Contains(file.Bytes(), []byte(`\dualnetletter`)) {
		return append([]byte(letterMacro), file.Bytes()...)
	}
	return file.Bytes()
}

// onPaper returns the deciding columns, the latency's load, and those from Lost to Watts.
func (r *ranking) onPaper(t *standings) []int {
	return slices.DeleteFunc(slices.Clone(t.Shown), func(i int) bool {
		return !slices.Contains(t.Deciding[:], i) && i != r.place("latency_load") && (i < lost || i > r.place("watts"))
	})
}

// linesOf estimates the lines that a name takes, whose words leave each partly empty.
func linesOf(name string) int {
	if letters := utf8.RuneCountInString(name); letters > nameWidth {
		return 1 + letters*4/3/nameWidth
	}
	return 1
}

func (t *standings) writeRow(file *bytes.Buffer, line *row, shown []int) {
	file.WriteString(latexText(line.Name))
	for _, i := range shown {
		file.WriteString(" & ")
		if i == t.Deciding[throughput] && line.Sign != "" {
			file.WriteString(latexLetter([]rune(line.Sign)[0]))
		}
		file.WriteString(line.Cells[i].latex())
	}
	file.WriteString(" \\\\\n")
}

func (c *cell) latex() string {
	switch {
	case c == nil:
		return ""
	case c.Lopsided():
		return c.rounded() + "$^{+" + roundedError(c.Above) + "}_{-" + roundedError(c.Below) + "}$"
	case c.CI95 > 0:
		return c.rounded() + `{\scriptsize$\pm$` + roundedError(c.CI95) + "}"
	}
	return c.rounded()
}

// latexText escapes a name. The braces keep a leading [ or * from joining the \\ before it.
func latexText(name string) string {
	text, last := []byte{'{'}, rune(0)
	for _, r := range name {
		if r == last && strings.ContainsRune("-,'<>", r) {
			text = append(text, `\/`...) // or the two would become one sign
		}
		text, last = append(text, latexLetter(r)...), r
	}
	return string(append(text, '}'))
}

func latexLetter(r rune) string {
	switch at := strings.IndexRune("\\^~<>|`", r); {
	case at >= 0:
		return `\text` + []string{"backslash", "asciicircum", "asciitilde", "less", "greater", "bar", "asciigrave"}[at] + "{}"
	case r == '"':
		return `\texttt{\char34}`
	case strings.ContainsRune("#$%&_{}", r):
		return `\` + string(r)
	case !unicode.IsPrint(r):
		return " "
	case r <= unicode.MaxASCII || isAlwaysSet(r):
		return string(r)
	}
	if _, rest, ok := strings.Cut(mathSigns, " "+string(r)); ok {
		sign, _, _ := strings.Cut(rest, " ")
		return "$" + sign + "$"
	}
	return fmt.Sprintf(`\dualnetletter{%c}{%04[1]X}`, r)
}

// isAlwaysSet reports whether a letter beyond ASCII is one that a plain document can set.
func isAlwaysSet(r rune) bool {
	const accents = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
	parts := []rune(norm.NFD.String(string(r)))
	return r < 'ſ' && len(parts) == 2 && strings.ContainsRune(accents, parts[1]) || strings.ContainsRune("ßæÆœŒøØłŁ–—‘’“”…", r)
}

// mathSigns has each letter with its name in a formula.
const mathSigns = ` α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu µ\mu ν\nu ξ\xi οo` +
	` π\pi ρ\rho σ\sigma ς\varsigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega` +
	` Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega` +
	` −- ×\times ·\cdot ±\pm ≤\leq ≥\geq ≠\neq ≈\approx †\dagger ∞\infty √\surd →\rightarrow ←\leftarrow ↔\leftrightarrow ¹^1 ²^2 ³^3`
