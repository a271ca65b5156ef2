package direct

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"dualnet/topology/internal/graph"
	"dualnet/topology/setting"
	"dualnet/topology/sheet"
)

// LongestDelay is that of one link, as a multiple of link_ticks.
const LongestDelay = 10000

// edge is one row of an edge list.
type edge struct {
	ends         [2]string
	delay, count int
	kind         string // directed or undirected, if the file says so as Gephi does
	line         int    // 0 unless it is in a file
}

func (e edge) String() string { return fmt.Sprintf("from %s to %s", e.ends[0], e.ends[1]) }

// repeats says that an edge joins the same nodes as an earlier one, and what to write instead.
func (e edge) repeats(earlier edge) string {
	where := "is listed already"
	if earlier.line > 0 {
		where = fmt.Sprintf("is on line %d already", earlier.line)
	}
	if e.ends != earlier.ends {
		return where + ", the other way round, and each edge is two-way; keep one, or write direction: one-way"
	}
	return where + "; keep one (in a file, a count column gives parallel links)"
}

func (c *Custom) readEdges() ([]edge, error) {
	switch {
	case c.File != "" && len(c.Edges) > 0:
		return nil, setting.Errorf("edges", "and file both give the edge list; keep one")
	case c.File != "":
		return readEdgeFile(string(c.File))
	case len(c.Edges) == 0:
		return nil, setting.Errorf("file", "is missing; name a CSV file of from,to rows, or list edges, as in 0-1,1-2")
	}
	edges := make([]edge, len(c.Edges))
	for i, item := range c.Edges {
		text, delay, err := cutDelay(item)
		if err != nil {
			return nil, setting.Errorf("edges", "%v", err)
		}
		from, to, _ := strings.Cut(text, "-")
		if from, to = strings.TrimSpace(from), strings.TrimSpace(to); from == "" || to == "" || strings.ContainsAny(text, "<>") || strings.Contains(to, "-") {
			return nil, setting.Errorf("edges", "%q is not an edge; write FROM-TO or FROM-TO/DELAY, as in edges: [a-b, 0-1/3] (a list of lists is a sweep), or put the edges in a file and name it with the key file", item)
		}
		edges[i] = edge{ends: [2]string{from, to}, delay: delay, count: 1}
	}
	return edges, nil
}

// readEdgeFile takes a first row such as a,b or u,v for an edge if it can be one, and else for the header.
// Only a file that has such a row is read both ways.
func readEdgeFile(path string) ([]edge, error) {
	plain := openEdges(path, edgeLayout(nil, nil))
	headed := openEdges(path, edgeLayout([]string{"a", "u", "v1", "node1", "node a"}, []string{"b", "v", "v2", "node2", "node b"}))
	defer plain.close()
	defer headed.close()
	rows := headed
	if plain.first <= headed.above {
		if plain.read(); plain.first < headed.above || plain.beginsWithEdge() {
			rows = plain
		}
	}
	if rows.read(); rows.err == nil && rows.edges == nil {
		return nil, setting.LineErrorf(path, 0, "has no edges; write a row such as 0,1 for each")
	}
	if rows.err != nil {
		return nil, rows.err
	}
	return rows.edges, rows.checkTitles(path)
}

// checkTitles refuses a line above the header that has the form of an edge, and would join the rows: by a node, or by way of the header.
func (rows *edgeRows) checkTitles(path string) error {
	titles, columns := rows.table.Titles(), edgeLayout(nil, nil).Columns
	if len(titles) == 0 {
		return nil
	}
	heads := func(name string) bool { return columns[0].IsCalled(name) || columns[1].IsCalled(name) }
	named := map[string]bool{}
	for _, e := range rows.edges {
		named[e.ends[0]], named[e.ends[1]] = true, true
	}
	byHeader := slices.ContainsFunc(slices.Collect(maps.Keys(named)), heads)
	isNode := func(name string) bool {
		_, isNumber := wholeNumber(name) // as in "nodes,16"
		return named[name] && !isNumber || byHeader && heads(name)
	}
	isWord := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }
	for _, title := range titles {
		if cells := title.Cells; len(cells) >= 2 && slices.ContainsFunc(cells[:2], isNode) && !slices.ContainsFunc(cells[2:], isWord) {
			return setting.LineErrorf(path, title.Line, "may be an edge from %.40s to %.40s, but line %d reads as the header; begin the file with from,to, or put # before a title", cells[0], cells[1], rows.above)
		}
	}
	return nil
}

// edgeRows is a reading of a file, up to its first mistake.
type edgeRows struct {
	table        *sheet.Reader // nil if the file did not open
	more         bool          // it is at a row that has not been read
	above, first int           // the lines before the rows, and the line of the first
	width        int           // of the first
	arrow        bool          // stands in the first, in place of a node
	edges        []edge
	err          error
}

// edgeLayout takes further names for the columns of the two ends.
func edgeLayout(from, to []string) sheet.Layout {
	const why = "cannot differ from row to row; remove it, and give it as a setting"
	return sheet.Layout{Foreign: []string{"direction", "directed", "oneway", "twoway", "bidirectional"}, WhyForeign: why, Columns: []sheet.Column{
		nodeColumn("from", append(from, "src", "source", "src node", "source node")...), nodeColumn("to", append(to, "dst", "dest", "destination", "target", "dst node", "dest node", "target node")...),
		{Name: "delay", Aliases: []string{"latency", "length", "weight", "w", "ticks"}, Optional: true},
		{Name: "count", Aliases: []string{"links"}, Optional: true},
	}}
}

// openEdges goes as far as the first row.
func openEdges(path string, layout sheet.Layout) *edgeRows {
	r, err := sheet.Open(path, layout)
	if mistake, ok := errors.AsType[*setting.Error](err); ok {
		return &edgeRows{above: mistake.Line, first: mistake.Line, err: err}
	}
	rows := &edgeRows{table: r, above: r.Line()}
	rows.more = r.Next()
	rows.arrow = rows.more && r.Has(1) && isPunctuation(string(r.Text(1)))
	rows.first, rows.width, rows.err = r.Line(), r.Width(), r.Err()
	return rows
}

func (rows *edgeRows) close() {
	if rows.table != nil {
		rows.table.Close()
	}
}

// read takes the rows that are left.
func (rows *edgeRows) read() {
	const mostParallel = 1024
	for r, links := rows.table, 0; rows.more; rows.more, rows.err = r.Next(), r.Err() {
		e := edge{[2]string{readEnd(r, 0), readEnd(r, 1)}, readDelay(r, 2), r.IntOr(3, 1, mostParallel, 1), strings.ToLower(string(r.Remark("type"))), r.Line()}
		if links += e.count; links > graph.MostLinks/2 {
			r.Failf("more than %d edges are too many for routing tables; make the network smaller", graph.MostLinks/2)
		}
		if r.Err() == nil {
			rows.edges = append(rows.edges, e)
		}
	}
}

// beginsWithEdge reports whether the first row has the form of an edge and, if there are others, joins them and is not among them.
func (rows *edgeRows) beginsWithEdge() bool {
	if len(rows.edges) < 2 {
		return len(rows.edges) == 1 || rows.width == 2 || rows.arrow
	}
	first, others := rows.edges[0].ends, rows.edges[1:]
	touches := func(e edge) bool { return slices.Contains(first[:], e.ends[0]) || slices.Contains(first[:], e.ends[1]) }
	return slices.ContainsFunc(others, touches) && !slices.ContainsFunc(others, func(e edge) bool { return e.ends == first })
}

// readEnd refuses the punctuation of other notations, which would become nodes or parts of their names.
func readEnd(r *sheet.Reader, column int) string {
	name := string(r.Text(column))
	opens, closes := strings.ContainsAny(name, "([{"), strings.ContainsAny(name, ")]}")
	switch {
	case isPunctuation(name):
		r.Failf("has %.40q in place of a node; write only the names, as in a,b (each edge is two-way unless direction: one-way)", name)
	case opens != closes:
		r.Failf("%.40q has half a pair of brackets; write an edge without them, as in 0,1, and put a name that has a comma in double quotes", name)
	}
	return name
}

func isPunctuation(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(c rune) bool { return !unicode.In(c, unicode.P, unicode.Sm) })
}

// readDelay passes over the {} that NetworkX writes for an edge without data.
func readDelay(r *sheet.Reader, column int) int {
	if !r.Has(column) || string(r.Text(column)) == "{}" {
		return 1
	}
	if r.Text(column)[0] == '{' {
		r.Failf("has the data of an edge in braces; write only its delay, as NetworkX's write_weighted_edgelist does")
	}
	return r.Int(column, 1, LongestDelay)
}
