package verify

import (
	"slices"

	"dualnet/topology"
	"dualnet/topology/flows"
)

// circuits lists every permitted path of some flows, in a network where a channel serves one flow at a time.
type circuits struct {
	network *topology.Network
	ids     map[topology.Link]int32 // of the channels
	paths   map[flows.Flow][]path
	steps   budget
}

// path is the channels between a flow's own two links.
type path []int32

func newCircuits(network *topology.Network) *circuits {
	return &circuits{network: network, ids: map[topology.Link]int32{}, paths: map[flows.Flow][]path{}, steps: maxSteps}
}

// list finds a flow's paths, and reports whether they are no more than most.
func (c *circuits) list(f flows.Flow, most int) bool {
	const stepsForHop = 8
	routing := topology.WithoutEscapes(c.network.FinalRouting())
	var all []path
	var walk func(at topology.Node, state uint32, so path) bool
	walk = func(at topology.Node, state uint32, so path) bool {
		for _, hop := range routing.Hops(at, topology.Trip{Src: f.Src, Dst: f.Dst, State: state}, nil) {
			link, longer := hop.From(at), so
			end := c.network.Wiring.Follow(link)
			if !at.IsSource() && (end.Router >= 0 || c.network.Wiring.Node(at).Branches > 1) {
				longer = append(longer, c.id(link))
			}
			if end.Router < 0 {
				all = append(all, slices.Clone(longer))
			}
			if !c.steps.spend(stepsForHop) || len(all) > most || len(so) > longestPath || end.Router >= 0 && !walk(topology.Node(end.Router), hop.State, longer) {
				return false
			}
		}
		return true
	}
	for plan := range max(1, routing.Traits().Plans) {
		if !walk(topology.Source(f.Src), uint32(plan), nil) {
			return false
		}
	}
	c.paths[f] = all
	return true
}

const longestPath = 256

func (c *circuits) id(l topology.Link) int32 {
	l.Branch = 0
	id, known := c.ids[l]
	if !known {
		id = int32(len(c.ids))
		c.ids[l] = id
	}
	return id
}

// searchCircuits decides on any network without delay lines, by search alone.
func searchCircuits(network *topology.Network) Finding {
	if !network.Wiring.Size().Vast {
		if finding := findForcedPair(network); finding.Verdict == Blocking {
			return finding
		}
	}
	return searchAll(network, false)
}

// findForcedPair looks among a few ports for two flows whose paths all take one channel.
func findForcedPair(network *topology.Network) Finding {
	const mostPaths = 16
	size, c := network.Wiring.Size(), newCircuits(network)
	first, last := network.Wiring.Node(0), network.Wiring.Node(topology.Node(size.Routers-1))
	type use struct {
		flows.Flow
		hop int
	}
	users := map[int32][]use{}
	var later []flows.Flow // a pair that reaches its channel at different times
	for _, src := range somePorts(size.Sources, first.Inputs) {
		for _, dst := range somePorts(size.Sinks, last.Outputs) {
			f := flows.Flow{Src: src, Dst: dst}
			if !c.list(f, mostPaths) {
				continue
			}
			if len(c.paths[f]) == 0 {
				return cutOff(f)
			}
			for hop, channel := range c.paths[f][0] {
				if slices.ContainsFunc(c.paths[f], func(p path) bool { return !slices.Contains(p, channel) }) {
					continue
				}
				for _, other := range users[channel] {
					switch {
					case other.Src == src || other.Dst == dst:
					case other.hop == hop:
						return sharedChannel([]flows.Flow{other.Flow, f})
					case later == nil:
						later = []flows.Flow{other.Flow, f}
					}
				}
				users[channel] = append(users[channel], use{f, hop})
			}
		}
	}
	if later != nil {
		return sharedChannel(later)
	}
	return undecided()
}

func sharedChannel(pair []flows.Flow) Finding {
	return blocked(pair, "%v and %v need the same channel", pair[0], pair[1])
}

// somePorts returns the first ports, and those that a shuffle brings to port 0's switch.
func somePorts(ports, degree int) (some []int) {
	const first = 24
	for port := range min(ports, first) {
		some = append(some, port)
	}
	for _, radix := range []int{degree, degree / 2} { // half of a recirculating switch's inputs are for sources
		if radix > 1 && !slices.Contains(some, ports/radix) {
			some = append(some, ports/radix)
		}
	}
	return some
}
