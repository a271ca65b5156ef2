package pattern

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"dualnet/topology/sheet"
	"dualnet/traffic"
)

// looksLabelled reports whether the first cell is a corner, with ports' numbers beside and below it.
func (g *grid) looksLabelled(ports traffic.Ports, above []string) bool {
	down, across := wholeNumbers(g.left[1:]), wholeNumbers(g.top[1:])
	headed := len(above) >= ports.Sinks && !isCorner(above[0]) || g.top[0] != "" && slices.Contains(above, g.top[0])
	switch square := len(g.left) == len(g.top); {
	case headed || isNumber(g.top[0]) || down == nil || across == nil:
		return false
	case g.hasCorner():
		return true
	case square && !slices.Equal(slices.Sorted(slices.Values(down)), slices.Sorted(slices.Values(across))):
		return false
	}
	return slices.Max(down) <= ports.Sources && slices.Max(across) <= ports.Sinks
}

// hasCorner reports whether the first cell is no rate. An empty one could lie on an empty diagonal, unless the next there
// is filled, or the first row equals the first column in a matrix that is otherwise not symmetric.
func (g *grid) hasCorner() bool {
	return !isNumber(g.top[0]) && (g.top[0] != "" || g.diagonal || slices.Equal(wholeNumbers(g.top[1:]), wholeNumbers(g.left[1:])) && !g.symmetric())
}

func (g *grid) symmetric() bool {
	byPlace := func(a, b entry) int { return cmp.Or(cmp.Compare(a.src, b.src), cmp.Compare(a.dst, b.dst)) }
	return !slices.ContainsFunc(g.cells, func(e entry) bool {
		i, found := slices.BinarySearchFunc(g.cells, entry{src: e.dst, dst: e.src}, byPlace)
		return !found || g.cells[i].rate != e.rate
	})
}

func isCorner(label string) bool { return label == "" || namesAxis(label) }

// wholeNumbers returns nil unless some cells are several whole numbers, all different.
func wholeNumbers(cells []string) (numbers []int) {
	for _, cell := range cells {
		n, err := strconv.ParseFloat(cell, 64)
		if numbers = append(numbers, int(n)); err != nil || n != math.Trunc(n) {
			return nil
		}
	}
	if len(numbers) < 2 || len(slices.Compact(slices.Sorted(slices.Values(numbers)))) < len(numbers) {
		return nil
	}
	return numbers
}

// endsInTotals reports whether the last row and column have a label such as All, and meet in the sum of that row.
func (g *grid) endsInTotals(above []string) bool {
	row, column := len(g.lines)-1, g.widths[len(g.lines)-1]-1
	if len(above) == 0 || !isTotal(above[len(above)-1], true) || !isTotal(g.left[row], true) {
		return false
	}
	var others, last float64
	for _, e := range g.cells {
		if int(e.src) == row && int(e.dst) == column {
			last = e.rate
		} else if int(e.src) == row {
			others += e.rate
		}
	}
	return math.Abs(others-last) < 0.01*last
}

func namesAxis(label string) bool { return sheet.Src().IsCalled(label) || sheet.Dst().IsCalled(label) }

// namesSinks reports whether a matrix's corner, such as src\dst, gives the rows to the sinks.
func namesSinks(corner string) bool {
	wordsOf := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) })
	}
	words := wordsOf(corner)
	if before, after, found := strings.Cut(corner, "↓"); found {
		if words = wordsOf(before); len(words) == 0 || strings.HasPrefix(corner, "→") { // each arrow comes before its word
			words = wordsOf(after)
		} else {
			words = words[len(words)-1:]
		}
	}
	if len(words) == 0 || len(words) > 1 && rateColumn().IsCalled(words[1]) { // as in "output rate"
		return false
	}
	return sheet.Dst().IsCalled(words[0]) || words[0] == "rx"
}

// hasLabels reports whether the extra row at the top and column at the left, 0 or 1 of each, can only
// be labels: names, or the ports' numbers. Those may be out of order only if there are both.
func (g *grid) hasLabels(top, left int) bool {
	across, down := make([]float64, g.widths[0]), make([]float64, len(g.lines))
	for _, e := range g.cells {
		if e.src == 0 {
			across[e.dst] = e.rate
		}
		if e.dst == 0 {
			down[e.src] = e.rate
		}
	}
	across, down = across[max(0, len(across)-slices.Max(g.widths)+left):], down[top:]
	if top == 1 && left == 1 {
		slices.Sort(across)
		slices.Sort(down)
		if wholeNumbers(g.left[1:]) != nil && slices.Equal(across, down) && g.hasCorner() {
			return true
		}
	}
	if top == 1 && !counts(across) {
		return false
	}
	if left == 0 {
		return g.named == 0
	}
	return g.named >= len(g.lines)-top || counts(down)
}

// counts reports whether numbers count up from 0 or 1.
func counts(numbers []float64) bool {
	for i, number := range numbers {
		if number != numbers[0]+float64(i) || numbers[0] != 0 && numbers[0] != 1 {
			return false
		}
	}
	return true
}
