package pattern

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"dualnet/traffic"
)

// order is the port of each row, or of each column, of a matrix. It is nil if the labels do not tell.
type order []int32

func (o order) port(place int32) int32 {
	if o == nil {
		return place
	}
	return o[place]
}

// orderOf goes by the network's names for its ports, or else by the numbers in labels such as n9 and n10, or cpu[9] and cpu[10].
func orderOf(labels, names []string) order {
	if o := placesIn(labels, names); o != nil {
		return o
	}
	number, plain := make(map[string]float64, len(labels)), !slices.ContainsFunc(labels, func(label string) bool { return !isNumber(label) })
	before, after := commonEnds(labels)
	for _, label := range labels {
		digits := label
		if !plain {
			digits = strings.TrimSuffix(strings.TrimPrefix(label, before), after)
		}
		if number[label], _ = strconv.ParseFloat(digits, 64); !isNumber(digits) {
			return nil
		}
	}
	rising := slices.SortedFunc(slices.Values(labels), func(a, b string) int { return cmp.Compare(number[a], number[b]) })
	for i, label := range rising {
		if !plain && number[label] != number[rising[0]]+float64(i) { // they may be coordinates, as in r10
			return nil
		}
	}
	return placesIn(labels, rising)
}

// commonEnds returns what all labels begin and end with, less any digits next to what lies between.
func commonEnds(labels []string) (before, after string) {
	const digits = "0123456789"
	for i, label := range labels {
		if i == 0 {
			before, after = label, label
		}
		for !strings.HasPrefix(label, before) {
			before = before[:len(before)-1]
		}
		for !strings.HasSuffix(label, after) {
			after = after[1:]
		}
	}
	return strings.TrimRight(before, digits), strings.TrimLeft(after, digits)
}

func isNumber(label string) bool {
	x, err := strconv.ParseFloat(label, 64)
	return err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// placesIn returns nil unless the labels are the names, each once.
func placesIn(labels, names []string) (o order) {
	places := placesOf(names)
	for _, label := range labels {
		place, unused := places[label]
		if !unused || len(labels) != len(names) {
			return nil
		}
		delete(places, label)
		o = append(o, place)
	}
	return o
}

func placesOf(names []string) map[string]int32 {
	places := make(map[string]int32, len(names))
	for place, name := range names {
		places[name] = int32(place)
	}
	return places
}

// arrange returns the ports of a matrix's rows and columns, either of which may have no labels.
// Rows with other names are the ports in order.
func arrange(down, across []string, ports traffic.Ports) (rows, columns order, err error) {
	down, across = folded(down), folded(across)
	nodes := folded(ports.Names)
	names := nodes[:min(len(nodes), ports.Sources)]
	rows, columns = orderOf(down, names), orderOf(across, names)
	if rows == nil && !slices.IsSorted(columns) || columns == nil && !slices.IsSorted(rows) {
		return nil, nil, errors.New("has its rows or its columns out of order, and the labels of the others do not tell theirs; give both the same labels")
	}
	if rows == nil && columns == nil {
		columns = placesIn(across, down)
	}
	rowOf, compared := placesOf(down), len(down) == len(across) && !slices.Equal(down, across)
	for place, label := range across {
		if row, both := rowOf[label]; both && compared && rows.port(row) != columns.port(int32(place)) {
			return nil, nil, fmt.Errorf("has %.40q as source %d and as sink %d; give the rows and the columns the same labels", label, rows.port(row), columns.port(int32(place)))
		}
	}
	return rows, columns, cmp.Or(checkNodes(down, rows, "source", names, nodes), checkNodes(across, columns, "sink", names, nodes))
}

// checkNodes refuses a label that names one of the nodes and was given the port of another, unless the labels just count the ports.
func checkNodes(labels []string, o order, role string, names, nodes []string) error {
	if countsPorts(labels, o) {
		return nil
	}
	ports, known := placesOf(names), placesOf(nodes)
	for place, label := range labels {
		given := o.port(int32(place))
		if _, isNode := known[label]; !isNode || names[given] == label {
			continue
		}
		has := "no active port"
		if port, active := ports[label]; active {
			has = fmt.Sprint("port ", port)
		}
		return fmt.Errorf("has %.40q as %s %d, but that node has %s; label each row and column with its node's name, or its port's number", label, role, given, has)
	}
	return nil
}

// countsPorts reports whether labels are their ports' numbers, from 0 or from 1.
func countsPorts(labels []string, o order) bool {
	offsets := map[float64]bool{}
	for place, label := range labels {
		number, err := strconv.ParseFloat(label, 64)
		if err != nil {
			return false
		}
		offsets[number-float64(o.port(int32(place)))] = true
	}
	return len(offsets) == 1 && (offsets[0] || offsets[1])
}

// folded spells names in lower case, and each number in one way.
func folded(labels []string) (names []string) {
	for _, label := range labels {
		if number, err := strconv.ParseFloat(label, 64); err == nil && math.Abs(number) < 1<<53 {
			label = strconv.FormatFloat(number, 'f', -1, 64)
		}
		names = append(names, strings.ToLower(label))
	}
	return names
}

// isTotal reports whether a label is that of a spreadsheet's row or column of sums. Some
// words may as well name a port, unless there is one row or column too many.
func isTotal(label string, tooMany bool) bool {
	label = strings.ToLower(label)
	return slices.Contains([]string{"total", "totals", "grand total"}, label) || tooMany && (label == "sum" || label == "all")
}
