package booksim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"dualnet/experiments/config"
	"dualnet/topology/direct"
	"dualnet/topology/setting"
)

// listing is an anynet file: lines such as "router 0 node 0 node 1 router 1 15", where a number
// after a neighbour is the delay of the link to it.
type listing struct {
	path    string
	links   map[[2]int]int // the delay from one router to another, or 0 if only the way back is listed
	nodes   map[int]attachment
	routers map[int]int // the line that first names each
	alone   map[int]int // the nodes that have a line to themselves, and that line
}

type attachment struct{ router, delay, line int }

// part is a router or a node.
type part struct {
	isNode bool
	number int
}

// anynet returns the number of ports, or 0 if the file is wrong.
func (r *reader) anynet(network mapping) int {
	name := r.text("network_file")
	if name == "" {
		r.invalid("network_file", "is not set; name the file that lists the anynet's routers and nodes")
		return 0
	}
	// BookSim looks in the working directory, which is usually the config's.
	path := filepath.Join(filepath.Dir(r.path), name)
	if _, err := os.Stat(path); err != nil || filepath.IsAbs(name) {
		path = name
	}
	source, err := config.ReadFile(path)
	if err != nil {
		r.invalid("network_file", "cannot read %.200q, beside the config or in the working directory", name)
		return 0
	}
	l, err := parseListing(path, []byte(source.Text))
	if bad, ok := errors.AsType[*setting.Error](err); ok {
		r.add(problem{err: bad})
		return 0
	}
	routers, edges, terminals := l.words()
	network.set("topology", "topology", text("custom"))
	network.set("direction", "network_file", text("one-way"))
	network.set("nodes", "network_file", list(routers, text))
	network.set("edges", "network_file", list(edges, text))
	network.set("terminals", "network_file", list(terminals, text))
	network.set("routing", "routing_function", text("dijkstra"))
	if len(l.links) >= 2*len(l.routers) {
		r.note("Like BookSim's min, the routing takes one shortest path for each pair and can deadlock.")
	}
	if slices.ContainsFunc(terminals, func(t string) bool { return strings.Contains(t, "/") }) {
		r.note("A delay after a node is that of its link, as BookSim documents; BookSim itself gives it to a link between routers.")
	}
	return len(terminals)
}

func parseListing(path string, data []byte) (*listing, error) {
	if err := checkSize(path, data); err != nil {
		return nil, err
	}
	l := &listing{path, map[[2]int]int{}, map[int]attachment{}, map[int]int{}, map[int]int{}}
	for i, line := range strings.Split(strings.ToLower(uncommented(data)), "\n") {
		if err := l.addLine(strings.Fields(line), i+1); err != nil {
			return nil, setting.LineErrorf(path, i+1, "%v", err)
		}
	}
	for _, node := range slices.Sorted(maps.Keys(l.alone)) {
		if _, attached := l.nodes[node]; !attached {
			return nil, setting.LineErrorf(path, l.alone[node], "node %d is joined to no router; name one after it, or remove it", node)
		}
	}
	if len(l.nodes) == 0 {
		return nil, setting.LineErrorf(path, 0, "has no node; write lines such as: router 0 node 0 node 1 router 1")
	}
	for i, node := range slices.Sorted(maps.Keys(l.nodes)) {
		if node != i {
			return nil, setting.LineErrorf(path, l.nodes[node].line, "has node %d but no node %d; number the nodes from 0 without gaps", node, i)
		}
	}
	return l, l.checkConnected()
}

func (l *listing) addLine(words []string, line int) error {
	var head part
	for first := true; len(words) > 0; first = false {
		next, err := parsePart(words)
		if err != nil {
			return err
		}
		if words = words[2:]; !next.isNode && l.routers[next.number] == 0 {
			l.routers[next.number] = line
		}
		if first {
			if head = next; head.isNode && len(words) == 0 {
				l.alone[head.number] = line
			}
			continue
		}
		delay := 0 // not stated
		if len(words) > 0 && words[0] != "router" && words[0] != "node" {
			if delay, err = strconv.Atoi(words[0]); err != nil || delay < 1 || delay > direct.LongestDelay {
				return fmt.Errorf("%.40q is not router, node or a delay from 1 to %d", words[0], direct.LongestDelay)
			}
			words = words[1:]
		}
		if err := l.join(head, next, delay, line); err != nil {
			return err
		}
	}
	return nil
}

func parsePart(words []string) (part, error) {
	if len(words) > 1 && (words[0] == "router" || words[0] == "node") {
		if number, err := strconv.Atoi(words[1]); err == nil && number >= 0 {
			return part{words[0] == "node", number}, nil
		}
	}
	return part{}, fmt.Errorf("cannot read %.40q; write router or node, and its number", strings.Join(words[:min(2, len(words))], " "))
}

func (l *listing) join(from, to part, delay, line int) error {
	if from.isNode {
		from, to = to, from
	}
	switch earlier, attached := l.nodes[to.number]; {
	case from.isNode:
		return fmt.Errorf("joins node %d to node %d; join each node to a router", to.number, from.number)
	case to.isNode && attached && earlier.router != from.number:
		return fmt.Errorf("joins node %d to router %d, but line %d joins it to router %d; keep one", to.number, from.number, earlier.line, earlier.router)
	case to.isNode && min(earlier.delay, delay) > 0 && earlier.delay != delay:
		return fmt.Errorf("gives node %d the delay %d, but line %d gives it %d; keep one", to.number, delay, earlier.line, earlier.delay)
	case to.isNode:
		l.nodes[to.number] = attachment{from.number, max(delay, earlier.delay), line}
	case from == to:
		return fmt.Errorf("joins router %d to itself; remove that link", from.number)
	default:
		link, back, delay := [2]int{from.number, to.number}, [2]int{to.number, from.number}, max(1, delay)
		if other := l.links[link]; other > 0 && other != delay {
			return fmt.Errorf("gives the link from router %d to router %d the delays %d and %d; keep one", from.number, to.number, other, delay)
		}
		if l.links[link] = delay; l.links[back] == 0 {
			l.links[back] = 0 // it exists, though no line has given its delay
		}
	}
	return nil
}

func (l *listing) checkConnected() error {
	if len(l.routers) == 1 {
		return setting.LineErrorf(l.path, 0, "has one router, which is a crossbar; write topology = fly; k = %d; n = 1; routing_function = dest_tag", len(l.nodes))
	}
	neighbours := map[int][]int{}
	for link := range l.links {
		neighbours[link[0]] = append(neighbours[link[0]], link[1])
	}
	start := l.nodes[0].router
	reached := map[int]bool{start: true}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range neighbours[queue[0]] {
			if !reached[next] {
				reached[next], queue = true, append(queue, next)
			}
		}
	}
	for _, router := range slices.Sorted(maps.Keys(l.routers)) {
		if !reached[router] {
			return setting.LineErrorf(l.path, l.routers[router], "no path joins router %d and router %d; add a link", start, router)
		}
	}
	return nil
}

// words returns the routers, the links, and each port's router, as a custom network lists them.
func (l *listing) words() (routers, edges, terminals []string) {
	for _, router := range slices.Sorted(maps.Keys(l.routers)) {
		routers = append(routers, fmt.Sprintf("r%d", router))
	}
	delayed := func(word string, delay int) string {
		if delay <= 1 {
			return word
		}
		return word + "/" + strconv.Itoa(delay)
	}
	for _, link := range slices.SortedFunc(maps.Keys(l.links), func(a, b [2]int) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }) {
		edges = append(edges, delayed(fmt.Sprintf("r%d-r%d", link[0], link[1]), l.links[link]))
	}
	for node := range len(l.nodes) {
		terminals = append(terminals, delayed(fmt.Sprintf("r%d", l.nodes[node].router), l.nodes[node].delay))
	}
	return routers, edges, terminals
}
