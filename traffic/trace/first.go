package trace

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dualnet/topology/setting"
	"dualnet/topology/sheet"
	"dualnet/traffic"
)

// firstIDs returns those of a trace's first two rows, as far as it can. It leaves mistakes to the decoder.
func firstIDs(path string) (first, second []byte) {
	table, err := sheet.Open(path, csvLayout())
	if err != nil {
		return nil, nil
	}
	defer table.Close()
	for _, id := range []*[]byte{&first, &second} {
		if table.Next() {
			*id = slices.Clone(table.Text(idColumn))
		}
	}
	return first, second
}

// firstRows are those in which the checks below look for what the decoder would misread. They leave other mistakes to it.
const firstRows = 1000

// checkIndex refuses a column that numbers the first rows otherwise than dependencies would.
func checkIndex(path string) error {
	table, err := sheet.Open(path, csvLayout())
	if err != nil {
		return err
	}
	defer table.Close()
	const advice = "head that column id if the dependencies go by it, and else remove it"
	for row := 0; row < firstRows && table.Next(); row++ {
		if index, err := strconv.ParseFloat(string(table.Index()), 64); len(table.Index()) > 0 && (err != nil || index != float64(row)) {
			table.Failf("is packet %d, counting from 0, but its first column says %.40q; %s", row, table.Index(), advice)
			return table.Err()
		}
		for _, column := range []string{"name", "label"} {
			if number, err := strconv.Atoi(string(table.Remark(column))); err == nil && number != row {
				table.Failf("is packet %d, counting from 0, but its %s is %d; %s", row, column, number, advice)
				return table.Err()
			}
		}
	}
	return nil
}

// checkUnit refuses a trace with lengths if a comment or title gives them in bytes or bits, unless its header says flits, or a remark "in flits".
func checkUnit(path string, top []sheet.Note) error {
	says := func(n sheet.Note, words string) bool { return strings.Contains(strings.ToLower(n.Text), words) }
	if len(top) == 0 || says(top[len(top)-1], "flit") || slices.ContainsFunc(top, func(n sheet.Note) bool { return says(n, "in flits") }) {
		return nil
	}
	const (
		whose = `(?:([a-z]+)[ _]|\b)`
		size  = `(?:size|length|len)s?(?: of| an?| each| the| packets?| messages?| is| are| given)*`
		unit  = `(?: in |_| ?[(\[:=] ?(?:in )?)(?:byte|bit)s?\b`
	)
	otherUnit, noPackets := regexp.MustCompile("(?i)"+whose+"("+size+unit+")"), strings.Fields("address block buffer cache file flit header line page word")
	for _, n := range top {
		for _, words := range otherUnit.FindAllStringSubmatch(n.Text, -1) {
			if !slices.Contains(noPackets, strings.ToLower(words[1])) {
				return setting.LineErrorf(path, n.Line, "says %q, but lengths are read as flits; turn them into flits, and head that column flits", words[2])
			}
		}
	}
	return nil
}

// checkDecimal refuses a trace whose first ports could all be in binary, unless they would then be the same.
func checkDecimal(path string, ports traffic.Ports) error {
	table, err := sheet.Open(path, csvLayout())
	if err != nil {
		return err
	}
	defer table.Close()
	var doubt error
	for row := 0; row < firstRows && table.Next(); row++ {
		for i, count := range [2]int{ports.Sources, ports.Sinks} {
			text := table.Text(srcColumn + i)
			port, binary := sheet.Binary(string(text), count)
			if !binary {
				return nil
			}
			if port > 1 && doubt == nil {
				doubt = setting.LineErrorf(path, table.Line(), "port %s may be in binary; write port numbers in decimal, without leading zeros", text)
			}
		}
	}
	return doubt
}
