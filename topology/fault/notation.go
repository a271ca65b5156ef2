package fault

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"dualnet/topology"
	"dualnet/topology/internal/graph"
)

// Named is implemented by wirings whose routers have names. Faults then use these, not numbers.
type Named interface {
	Names() []string
	// Find returns the router that has a name, in any spelling of a number that cannot be taken for binary.
	Find(name string) (router int32, known bool)
}

// Names returns those of a wiring's routers, or nil if they have only their numbers.
func Names(w topology.Wiring) []string {
	if named, ok := w.(Named); ok {
		return named.Names()
	}
	return nil
}

// The words before a port's number.
const sourceWord, sinkWord = "source", "sink"

// shortened returns the letter that stands for such a word, or the word itself if routers are named by that letter and a number.
func shortened(w topology.Wiring, word string) string {
	letter := map[string]string{sourceWord: "s", sinkWord: "d"}[word]
	if slices.ContainsFunc(Names(w), func(name string) bool { _, ok := numberAfter(letter, name); return ok }) {
		return word
	}
	return letter
}

// numberAfter returns the digits that follow a word in any case, if text is just that.
func numberAfter(word, text string) (digits string, ok bool) {
	digits, ok = strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), word)
	return digits, ok && digits != "" && strings.Trim(digits, "0123456789") == ""
}

// RouterName returns a router as faults.switches would list it.
func RouterName(w topology.Wiring, router int) string {
	if named, ok := w.(Named); ok {
		return named.Names()[router]
	}
	return strconv.Itoa(router)
}

// Name returns a link as faults.channels would list it.
func Name(w topology.Wiring, l topology.Link) string {
	var name string
	if l.From.IsSource() {
		name = fmt.Sprintf("%s%d/%d", shortened(w, sourceWord), l.From.Port(), l.Output)
	} else {
		name = fmt.Sprintf("%s/%d", RouterName(w, int(l.From)), l.Output)
	}
	if w.Node(l.From).Branches > 1 {
		name += fmt.Sprintf("/%d", l.Branch)
	}
	return name
}

// List returns the names of a network's failed channels and switches, in order.
func List(network *topology.Network) (channels, switches []string) {
	if network.Faults == nil {
		return nil, nil
	}
	for _, l := range slices.SortedFunc(maps.Keys(network.Faults.Links), func(a, b topology.Link) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Output, b.Output), cmp.Compare(a.Branch, b.Branch))
	}) {
		channels = append(channels, Name(network.Wiring, l))
	}
	for _, router := range slices.Sorted(maps.Keys(network.Faults.Routers)) {
		switches = append(switches, RouterName(network.Wiring, router))
	}
	return channels, switches
}

// notation reads the names of a wiring's parts.
type notation struct {
	topology.Wiring
	size topology.Size
}

// mostScanned bounds the links of one node that are searched or listed.
const mostScanned = 1 << 20

// number reads one of count things, numbered from 0.
func number(text, things string, count int) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 0 || n >= count {
		return 0, fmt.Errorf("%q is not among the %s; write a number from 0 to %d", text, things, count-1)
	}
	return n, nil
}

func (n notation) router(text string) (int, error) {
	if named, ok := n.Wiring.(Named); ok {
		names := named.Names()
		if router, known := named.Find(strings.TrimSpace(text)); known {
			return int(router), nil
		}
		return 0, fmt.Errorf("%q is not among the nodes; write a name from %s to %s", text, names[0], names[len(names)-1])
	}
	place, stageText, staged := strings.Cut(text, "@")
	if !staged {
		return number(text, "routers", n.size.Routers)
	}
	stage, err := number(stageText, "stages", n.Node(topology.Node(n.size.Routers-1)).Stage+1)
	if err != nil {
		return 0, err
	}
	first := firstOfStage(n, stage)
	index, err := number(place, fmt.Sprintf("routers of stage %d", stage), firstOfStage(n, stage+1)-first)
	return first + index, err
}

func firstOfStage(w topology.Wiring, stage int) int {
	return sort.Search(w.Size().Routers, func(router int) bool { return w.Node(topology.Node(router)).Stage >= stage })
}

// endpoint is a router, a source or a sink.
type endpoint struct {
	node topology.Node // unless it is a sink
	sink int           // or noSink
}

const noSink = -1

func (e endpoint) isAt(end topology.End) bool {
	if e.sink != noSink {
		return end.Router == topology.ToSink && end.Input == e.sink
	}
	return end.Router >= 0 && end.Router == int(e.node)
}

func (n notation) endpoint(text string) (endpoint, error) {
	router, err := n.router(text)
	if err == nil {
		return endpoint{topology.Node(router), noSink}, nil
	}
	if digits, ok := n.port(sourceWord, text); ok {
		source, err := number(digits, "sources", n.size.Sources)
		return endpoint{topology.Source(source), noSink}, err
	}
	if digits, ok := n.port(sinkWord, text); ok {
		sink, err := number(digits, "sinks", n.size.Sinks)
		return endpoint{sink: sink}, err
	}
	return endpoint{}, err
}

// port returns the number of a source or sink, if text names one by the word or its letter.
func (n notation) port(word, text string) (digits string, ok bool) {
	if digits, ok = numberAfter(word, text); ok {
		return digits, true
	}
	return numberAfter(shortened(n.Wiring, word), text)
}

// channel returns the links that one item of faults.channels stands for.
func (n notation) channel(text string) ([]topology.Link, error) {
	node, port, found := strings.Cut(text, "/")
	if !found {
		return n.pair(text)
	}
	for i := strings.LastIndex(text, "/"); i > len(node); i = strings.LastIndex(text[:i], "/") { // a name may itself hold a /
		if _, err := n.router(text[:i]); err == nil {
			return n.output(text[:i], text[i+1:])
		}
	}
	if links, err := n.pair(text); err == nil {
		return links, nil
	}
	return n.output(node, port)
}

// pair returns the links of A-B or AtoB.
func (n notation) pair(text string) ([]topology.Link, error) {
	err := errors.New("this is not a channel; write A-B for both directions between two routers, AtoB for one, or ROUTER/OUTPUT, as in 3-4, 3to4 or 3/1")
	for i := 1; i < len(text); i++ { // a name may itself hold a separator
		for _, separator := range []string{"-", "to"} {
			if !strings.HasPrefix(strings.ToLower(text[i:]), separator) {
				continue
			}
			a, errA := n.endpoint(text[:i])
			b, errB := n.endpoint(text[i+len(separator):])
			if err = cmp.Or(errA, errB); err == nil {
				return n.between(a, b, separator == "-")
			}
		}
	}
	return nil, err
}

// output returns the links of OUTPUT or OUTPUT/BRANCH at a node.
func (n notation) output(node, port string) ([]topology.Link, error) {
	from, err := n.endpoint(node)
	if err != nil {
		return nil, err
	}
	if from.sink != noSink {
		return nil, errors.New("a sink has no outputs; name the router before it")
	}
	shape := n.Node(from.node)
	outputText, branchText, oneBranch := strings.Cut(port, "/")
	link := topology.Link{From: from.node}
	if link.Output, err = number(outputText, "outputs there", shape.Outputs); err != nil {
		return nil, err
	}
	if oneBranch || shape.Branches > mostScanned {
		if link.Branch, err = number(branchText, "branches there", shape.Branches); err != nil {
			return nil, err
		}
		shape.Branches = link.Branch + 1
	}
	var links []topology.Link
	for ; link.Branch < shape.Branches; link.Branch++ {
		if n.Follow(link).Router != topology.Unwired {
			links = append(links, link)
		}
	}
	if links == nil {
		return nil, fmt.Errorf("that output is not wired; %s", n.neighbours(from))
	}
	return links, nil
}

func (n notation) between(a, b endpoint, bothWays bool) ([]topology.Link, error) {
	var links []topology.Link
	gather := func(from, to endpoint) {
		n.scan(from, func(l topology.Link, end topology.End) {
			if to.isAt(end) {
				links = append(links, l)
			}
		})
	}
	if gather(a, b); bothWays {
		gather(b, a)
	}
	if links == nil {
		return nil, fmt.Errorf("there is no such channel; %s", n.neighbours(a))
	}
	return links, nil
}

func (n notation) scan(from endpoint, visit func(topology.Link, topology.End)) {
	if shape := n.Node(from.node); from.sink == noSink && shape.Outputs*shape.Branches <= mostScanned {
		graph.Links(n, from.node, visit)
	}
}

// neighbours says where the links from an endpoint lead.
func (n notation) neighbours(from endpoint) string {
	const mostListed = 16
	var names []string
	n.scan(from, func(l topology.Link, end topology.End) {
		switch {
		case len(names) == mostListed:
			names = append(names, "…")
		case len(names) > mostListed:
		case end.Router == topology.ToSink:
			names = append(names, fmt.Sprintf("%s%d (%s)", shortened(n.Wiring, sinkWord), end.Input, Name(n.Wiring, l)))
		default:
			names = append(names, fmt.Sprintf("%s (%s)", RouterName(n.Wiring, end.Router), Name(n.Wiring, l)))
		}
	})
	if names == nil {
		return "write the router that it leaves and the output, as in 3/1"
	}
	return "from there, channels lead to " + strings.Join(names, ", ")
}
