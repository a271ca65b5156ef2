package direct

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"dualnet/topology"
	"dualnet/topology/sheet"
)

// nodes gives routers the names that users know them by.
type nodes struct {
	names  []string
	number map[string]int32
}

func (n *nodes) add(name string) {
	if n.number == nil {
		n.number = map[string]int32{}
	}
	n.number[name] = int32(len(n.names))
	n.names = append(n.names, name)
}

// nodesOf returns a wiring's names for its routers, or else their numbers.
func nodesOf(wiring topology.Wiring) *nodes {
	if named, ok := wiring.(*listedGraph); ok {
		return named.nodes
	}
	return numberedNodes(wiring.Size().Routers)
}

func numberedNodes(count int) *nodes {
	n := new(nodes)
	for router := range count {
		n.add(strconv.Itoa(router))
	}
	return n
}

// find returns the node with a name. A number may be spelt in any way, such as 3.0.
func (n *nodes) find(name string) (router int32, known bool) {
	if router, known = n.number[name]; known {
		return router, true
	}
	if number, isNumber := wholeNumber(name); isNumber {
		router, known = n.number[strconv.Itoa(number)]
	}
	return router, known
}

// Find implements fault.Named.
func (n *nodes) Find(name string) (router int32, known bool) {
	router, known = n.find(name)
	return router, known && !n.mayBeBinary(name)
}

func (n *nodes) mayBeBinary(name string) bool {
	number, binary := sheet.Binary(name, len(n.names))
	return binary && number > 1 && !n.spells(name)
}

// spells reports whether a name is written just as the network's own lists have it.
func (n *nodes) spells(name string) bool {
	_, known := n.number[name]
	return known
}

func wholeNumber(text string) (int, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return int(x), err == nil && x >= 0 && x < 1<<53 && x == math.Trunc(x)
}

// unknown says that there is no such node, and which there are.
func (n *nodes) unknown(name string) string {
	return fmt.Sprintf("there is no node %q; write one of the %d from %s to %s", name, len(n.names), n.names[0], n.names[len(n.names)-1])
}

// read returns the node that a cell names. If there is none, the reader fails.
func (n *nodes) read(r *sheet.Reader, name []byte, about func() string) int32 {
	router, known := n.find(string(name))
	if !known {
		r.Failf("%s: %s", about(), n.unknown(string(name)))
	} else if n.mayBeBinary(string(name)) {
		r.Failf("%s: node %s may be in binary; write numbers in decimal, without leading zeros", about(), name)
	}
	return router
}

// split cuts an item of a path at its arrows and dashes, and takes off Python's quotes and brackets, but leaves the nodes' names whole.
func (n *nodes) split(item string) []string {
	names := []string{item}
	if n.spells(item) { // as most are, which saves the passes
		return names
	}
	for _, between := range []string{"->", "→", "'", "(", ")", "–", "-", ">"} {
		var parts []string
		for _, name := range names {
			number, err := strconv.Atoi(name)
			if _, known := n.find(name); known || err == nil && number < 0 {
				parts = append(parts, name)
			} else {
				parts = append(parts, strings.Split(name, between)...)
			}
		}
		names = slices.DeleteFunc(parts, func(name string) bool { return name == "" })
	}
	return names
}

// nodeColumn returns a column of node names.
func nodeColumn(name string, aliases ...string) sheet.Column {
	return sheet.Column{Name: name, Aliases: aliases, Text: true}
}
