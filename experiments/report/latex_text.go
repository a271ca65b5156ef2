package report

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// letterMacro sets a letter if the document's engine and fonts can, and else its code point, so that every name compiles.
// Under pdfTeX, what is not Greek or Cyrillic needs the encoding T1.
const letterMacro = `\providecommand{\dualnetletter}[2]{{\ifdefined\Umathchar
  \iffontchar\font"#2 #1\else[U+#2]\allowbreak\fi
\else\ifcsname u8:\detokenize{#1}\endcsname
  \ifnum"#2<"370 \fontencoding{T1}\fi\ifnum"#2>"52F \fontencoding{T1}\fi\selectfont#1\else[U+#2]\allowbreak\fi\fi}}
`

// paragraph escapes a text, and returns the most lines that it takes at a width. A word that is wider may break after
// punctuation or, failing that, anywhere. The braces keep a leading [ or * from joining the \\ before it.
func paragraph(words string, width float64) (text string, lines int) {
	var out strings.Builder
	used := 0.0
	add := func(piece, after string) {
		if used += textWidth(piece); used > width {
			lines, used = lines+1, textWidth(piece)
		}
		out.WriteString(escape(piece) + after)
	}
	for word := range strings.SplitAfterSeq(words, " ") {
		if textWidth(word) <= width {
			add(word, "")
			continue
		}
		for word != "" {
			part := word
			if i := strings.IndexAny(word, "._=/-"); i >= 0 {
				part = word[:i+1]
			}
			if word = word[len(part):]; textWidth(part) <= width {
				add(part, `\penalty50{}`)
				continue
			}
			for _, r := range part {
				add(string(r), `\penalty500{}`)
			}
		}
	}
	return "{" + out.String() + "}", lines + 1
}

// textWidth returns the most points that a text takes in 9-point Computer Modern.
func textWidth(text string) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,'!ijlf[]", r):
			width += 3.1
		case strings.ContainsRune("rstI()-", r):
			width += 3.7
		case strings.ContainsRune("0123456789acegoz_/", r):
			width += 4.7
		case 'a' <= r && r <= 'y' && r != 'm' && r != 'w':
			width += 5.2
		case r <= unicode.MaxASCII && r != 'M' && r != 'W':
			width += 7.8
		case r > unicode.MaxASCII && strings.HasPrefix(latexLetter(r), `\dualnetletter`):
			width += 52 // of its code point
		default:
			width += 9.5
		}
	}
	return width
}

func escape(name string) string {
	text, last := []byte{}, rune(0)
	for _, r := range name {
		if r == last && strings.ContainsRune("-,'<>", r) {
			text = append(text, `\/`...) // or the two would become one sign
		}
		text, last = append(text, latexLetter(r)...), r
	}
	return string(text)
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
