// Package embed places the routers of one network, the guest, on those of another, the host, and
// measures how far that stretches the guest's links.
package embed

import (
	"fmt"
	"io"
	"math/bits"
	"slices"
	"text/tabwriter"

	"dualnet/topology"
	"dualnet/topology/direct"
	"dualnet/topology/fault"
	"dualnet/topology/internal/graph"
	"dualnet/topology/setting"
)

// Embedding is a mapping with its quality.
type Embedding struct {
	// Dilation is the most host links on the shortest path that stands for a guest link.
	Dilation     int     `json:"dilation"`
	MeanDilation float64 `json:"mean_dilation"`
	// Worst is the ends of the first guest link that is stretched so far.
	Worst     [2]int  `json:"worst_link"`
	Load      int     `json:"load"`      // the most guest routers on one of the host's
	Expansion float64 `json:"expansion"` // host routers for each of the guest's
	Mapping   []int   `json:"mapping"`   // the host router of each guest router
	// The names of a custom network's routers, by the numbers above.
	GuestNodes []string `json:"guest_nodes,omitempty"`
	HostNodes  []string `json:"host_nodes,omitempty"`

	guest, host *topology.Network
}

// mostLinks bounds the graphs that are held in memory.
const mostLinks = 1 << 22

// Embed measures the mapping in a file or, if the path is empty, the textbook one.
func Embed(guest, host *topology.Network, path string) (*Embedding, error) {
	for _, network := range []*topology.Network{guest, host} {
		if network.Wiring.Size().Layered || network.Faults != nil {
			return nil, setting.Errorf("", "embeddings are between direct networks without faults, and this %s is none; write one such as ring, mesh or hypercube", network.Topology)
		}
	}
	if !graph.Fits(guest.Wiring, mostLinks) {
		return nil, setting.Errorf("", "the guest has more than %d links; make it smaller", mostLinks)
	}
	place := func() ([]int, error) { return readMapping(path, guest, host) }
	if path == "" {
		place = func() ([]int, error) { return textbook(guest, host) }
	}
	mapping, err := place()
	if err != nil {
		return nil, err
	}
	distance, err := distances(host.Wiring, len(mapping))
	if err != nil {
		return nil, err
	}
	e := &Embedding{Mapping: mapping, guest: guest, host: host, Expansion: float64(host.Wiring.Size().Routers) / float64(len(mapping))}
	e.GuestNodes, e.HostNodes = fault.Names(guest.Wiring), fault.Names(host.Wiring)
	if err := e.measure(distance); err != nil {
		return nil, err
	}
	return e, nil
}

// distances returns a wiring's distances, which are asked for from so many routers in turn.
func distances(wiring topology.Wiring, starts int) (func(from, to int) int, error) {
	const budget = 1 << 29
	if formula := direct.Distance(wiring); formula != nil {
		return formula, nil
	}
	if !graph.Fits(wiring, min(mostLinks, budget/starts)) {
		return nil, setting.Errorf("", "the host is too large to search from %d routers; make one of the networks smaller", starts)
	}
	g, search, start := graph.Of(wiring, nil), new(graph.Search), graph.None
	return func(from, to int) int {
		if from != start {
			start = from
			search.Run(g.Out, from)
		}
		return int(search.Distance[to])
	}, nil
}

func (e *Embedding) measure(distance func(from, to int) int) (err error) {
	links, sum, guests := 0, 0, map[int]int{}
	for from, place := range e.Mapping {
		guests[place]++
		e.Load = max(e.Load, guests[place])
		graph.Links(e.guest.Wiring, topology.Node(from), func(_ topology.Link, end topology.End) {
			if end.Router == topology.ToSink {
				return
			}
			stretch := distance(place, e.Mapping[end.Router])
			if stretch == graph.None && err == nil {
				err = setting.Errorf("", "the guest's link from %s to %s has no path in the host, from %d to %d; place its ends elsewhere",
					fault.RouterName(e.guest.Wiring, from), fault.RouterName(e.guest.Wiring, end.Router), place, e.Mapping[end.Router])
			}
			if links == 0 || stretch > e.Dilation {
				e.Dilation, e.Worst = stretch, [2]int{from, end.Router}
			}
			links, sum = links+1, sum+stretch
		})
	}
	e.MeanDilation = float64(sum) / float64(max(1, links))
	return err
}

// WriteText prints the mapping, and then its quality.
func (e *Embedding) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	guest := func(router int) string { return fault.RouterName(e.guest.Wiring, router) }
	fmt.Fprintln(table, "guest\thost")
	for router, place := range e.Mapping {
		fmt.Fprintf(table, "%s\t%s%s\n", guest(router), fault.RouterName(e.host.Wiring, place), e.position(place))
	}
	fmt.Fprintf(table, "\ndilation\t%d", e.Dilation)
	if e.Dilation > 1 {
		fmt.Fprintf(table, ", first on the link from %s to %s", guest(e.Worst[0]), guest(e.Worst[1]))
	}
	fmt.Fprintf(table, "\nmean dilation\t%.6g\nload\t%d\nexpansion\t%.6g\n", e.MeanDilation, e.Load, e.Expansion)
	return table.Flush()
}

// position returns a cell with a host router's bits or coordinates, if it has any.
func (e *Embedding) position(router int) string {
	switch {
	case e.host.Topology == "hypercube":
		return fmt.Sprintf("\t%0*b", bits.Len(uint(e.host.Wiring.Size().Routers-1)), router)
	case slices.Contains([]string{"mesh", "torus"}, e.host.Topology):
		return fmt.Sprintf("\t%v", digits(router, radices(e.host)))
	}
	return ""
}
