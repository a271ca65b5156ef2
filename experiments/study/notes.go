package study

import (
	"fmt"
	"slices"
	"strings"
)

// Naming returns a note that names or counts the curves of which something is true, if there are any.
func Naming(series []Series, text string, holds func(*Series) bool) []string {
	const mostNamed = 4
	var labels []string
	for i := range series {
		if holds(&series[i]) {
			labels = append(labels, series[i].Label)
		}
	}
	switch {
	case labels == nil:
		return nil
	case len(labels) > mostNamed:
		return []string{fmt.Sprintf("%s: %d curves.", text, len(labels))}
	}
	return []string{text + ": " + strings.Join(labels, "; ") + "."}
}

// UnequalData returns a note if curves finish a workload with flits of different widths.
func UnequalData(series []Series) []string {
	var widths []int
	for i := range series {
		if _, ends := series[i].Busiest().Mean(Completion); ends && series[i].Units.FlitBits > 0 {
			widths = append(widths, series[i].Units.FlitBits)
		}
	}
	if widths == nil || slices.Min(widths) == slices.Max(widths) {
		return nil
	}
	return []string{fmt.Sprintf("The workload is counted in flits, which have %d to %d bits, so the times are for different amounts of data.", slices.Min(widths), slices.Max(widths))}
}
