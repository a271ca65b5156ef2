// Package fabric holds what the engines have in common: a wiring laid out in flat arrays, the
// steps that a routing permits on it, and the ports through which packets come and go.
package fabric

import (
	"dualnet/topology"
	"dualnet/topology/memory"
)

// Fabric is a network's wiring in flat arrays. It never changes.
//
// Nodes are the routers and then the sources. Channels are numbered by node and then output, so
// that the routers' come first, in the order of sim.Counters.Channels. Links are numbered by
// channel and then branch.
type Fabric struct {
	Network          *topology.Network
	Routers, Sources int32
	Layered          bool    // as in topology.Size
	Bus              bool    // it needs no routing: one router has one channel, whose link s leads to sink s
	FirstChannel     []int32 // by node, with one more at the end
	FirstInput       []int32 // by router, with one more at the end
	Channels         []Channel
	Links            []Link
	Cut              []bool // by link: it fails at Network.Faults.From; nil in a whole network

	forks []fork // by node; nil if no channel has branches
	exits []exit // by sink; nil unless a routing has escapes
}

// exit is the link to a sink.
type exit struct{ router, channel, link int32 }

// fork numbers a node's links without a look at its channels, which are many more.
type fork struct{ firstChannel, firstLink, branches int32 }

// Channel is one output of a node.
type Channel struct {
	Node      int32
	FirstLink int32
	Branches  int32
	ToSink    bool // a branch ends at a sink
}

// Link is one branch of a channel.
type Link struct {
	Channel int32
	Router  int32 // at the far end, or topology.ToSink or topology.Unwired
	Input   int32 // counted within that router, or the sink's number
	Length  int32 // in link_ticks; at least 1
}

// New lays out a network that Measure accepts.
func New(network *topology.Network) *Fabric {
	size := network.Wiring.Size()
	census := count(network.Wiring)
	f := &Fabric{
		Network: network, Routers: int32(size.Routers), Sources: int32(size.Sources), Layered: size.Layered,
		FirstChannel: make([]int32, 1, size.Routers+size.Sources+1),
		FirstInput:   make([]int32, 1, size.Routers+1),
		Channels:     memory.Allocate[Channel](int(census.Channels))[:0],
		Links:        memory.Allocate[Link](int(census.Links))[:0],
	}
	if census.Links > census.Channels {
		f.forks = make([]fork, size.Routers+size.Sources)
	}
	for node := range f.Routers + f.Sources {
		f.add(node)
	}
	f.Bus = f.isBus()
	_, escapes := network.Routing.(topology.Escaping)
	if _, later := network.FinalRouting().(topology.Escaping); escapes || later {
		f.exits = make([]exit, size.Sinks)
		for i, link := range f.Links {
			if link.Router == topology.ToSink {
				f.exits[link.Input] = exit{f.Channels[link.Channel].Node, link.Channel, int32(i)}
			}
		}
	}
	return f
}

func (f *Fabric) isBus() bool {
	if f.Routers != 1 || f.RouterChannels() != 1 || f.Network.Faults != nil || f.Network.Routing.Traits().Classes > 1 {
		return false
	}
	sinks := f.Channels[0].Branches
	for sink, link := range f.Links[:sinks] {
		if link.Router != topology.ToSink || int(link.Input) != sink {
			return false
		}
	}
	return int(sinks+f.Sources) == len(f.Links)
}

func (f *Fabric) add(node int32) {
	wiring, faults, at := f.Network.Wiring, f.Network.Faults, f.Name(node)
	shape := wiring.Node(at)
	if f.forks != nil {
		f.forks[node] = fork{int32(len(f.Channels)), int32(len(f.Links)), int32(shape.Branches)}
	}
	for output := range shape.Outputs {
		channel := Channel{Node: node, FirstLink: int32(len(f.Links)), Branches: int32(shape.Branches)}
		for branch := range shape.Branches {
			link := topology.Link{From: at, Output: output, Branch: branch}
			end := wiring.Follow(link)
			channel.ToSink = channel.ToSink || end.Router == topology.ToSink
			f.Links = append(f.Links, Link{int32(len(f.Channels)), int32(end.Router), int32(end.Input), int32(max(1, end.Length))})
			if faults != nil {
				f.Cut = append(f.Cut, faults.Cuts(link, end))
			}
		}
		f.Channels = append(f.Channels, channel)
	}
	f.FirstChannel = append(f.FirstChannel, int32(len(f.Channels)))
	if node < f.Routers {
		f.FirstInput = append(f.FirstInput, f.FirstInput[node]+int32(shape.Inputs))
	}
}

func (f *Fabric) forkOf(node int32) fork {
	if f.forks == nil {
		return fork{f.FirstChannel[node], f.FirstChannel[node], 1}
	}
	return f.forks[node]
}

// FirstLink returns a channel's first link. Like ChannelOf, it reads no table unless channels have branches.
func (f *Fabric) FirstLink(channel int32) int32 {
	if f.forks == nil {
		return channel
	}
	return f.Channels[channel].FirstLink
}

// ChannelOf returns the channel of which a link is a branch.
func (f *Fabric) ChannelOf(link int32) int32 {
	if f.forks == nil {
		return link
	}
	return f.Links[link].Channel
}

// Name returns what the wiring calls a node.
func (f *Fabric) Name(node int32) topology.Node {
	if node < f.Routers {
		return topology.Node(node)
	}
	return topology.Source(int(node - f.Routers))
}

// RouterChannels returns the number of routers' outputs. Source s has channel RouterChannels()+s.
func (f *Fabric) RouterChannels() int32 { return f.FirstChannel[f.Routers] }

// Entrance returns the router that a source's first branch leads to.
func (f *Fabric) Entrance(source int32) int32 {
	return f.Links[f.Channels[f.RouterChannels()+source].FirstLink].Router
}

// Damaged reports whether faults have happened by tick now.
func (f *Fabric) Damaged(now int64) bool { return f.Cut != nil && now >= f.Network.Faults.From }

// Failed reports whether a link takes no new packet at tick now.
func (f *Fabric) Failed(link int32, now int64) bool { return f.Damaged(now) && f.Cut[link] }
