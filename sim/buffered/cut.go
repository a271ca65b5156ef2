package buffered

import (
	"math/bits"
	"slices"

	"dualnet/sim/internal/fabric"
)

// cut assigns nodes to tiles.
func (l *layout) cut(g grain) {
	f := l.fabric
	longest := int32(1)
	for _, link := range f.Links {
		longest = max(longest, link.Length)
	}
	l.reach = l.reachOf(int64(longest))

	// Each tile has a wheel as long as the longest delay, so long delays make tiles larger.
	tileVCs := max(g.tileVCs, int(int64(len(l.ins))*l.reach/mostSlots)+1)
	if l.Parts > 1 {
		tileVCs = len(l.ins) // the ports of a node act together
	}
	l.tileOf, l.tileStarts = make([]int32, f.Routers+f.Sources), []inID{0}
	var stages []int32
	if g.staged && tileVCs < len(l.ins) {
		stages = columnsOf(f)
	}
	if stages == nil {
		stages = make([]int32, len(l.tileOf))
	}
	l.tileStages = []int32{stages[0]}
	var tile int32
	var id inID
	for node, stage := range stages {
		if int(id-l.tileStarts[tile]) >= tileVCs || stage != l.tileStages[tile] {
			tile, l.tileStarts, l.tileStages = tile+1, append(l.tileStarts, id), append(l.tileStages, stage)
		}
		l.tileOf[node] = tile
		inputs, vcs := l.shape(int32(node))
		id += inID(inputs * vcs)
	}
	l.tileStarts, l.tileBits = append(l.tileStarts, id), uint(bits.Len32(uint32(tile)))
}

// columnsOf returns each node's stage, or nil unless the routers are numbered stage by stage, and every link leads to the next.
func columnsOf(f *fabric.Fabric) []int32 {
	if !f.Layered {
		return nil
	}
	stages := make([]int32, f.Routers+f.Sources)
	for router := range f.Routers {
		stages[router] = int32(f.Network.Wiring.Node(f.Name(router)).Stage) + 1
	}
	skips := func(link fabric.Link) bool {
		return link.Router >= 0 && stages[link.Router] != stages[f.Channels[link.Channel].Node]+1
	}
	if !slices.IsSorted(stages[:f.Routers]) || slices.ContainsFunc(f.Links, skips) {
		return nil
	}
	return stages
}

// span is the numbers from first up to end.
type span[I ~uint32] struct{ first, end I }

func (s span[I]) size() int { return int(s.end - s.first) }

// share is what belongs to a tile's nodes.
type share struct {
	ins              span[inID]
	outs             span[outID]
	inputs, channels span[uint32]
}

func (l *layout) share(tile int) share {
	first, last := l.tileStarts[tile], l.tileStarts[tile+1]-1
	channels := span[uint32]{uint32(l.fabric.FirstChannel[l.node(first)]), uint32(l.fabric.FirstChannel[l.node(last)+1])}
	return share{
		ins: span[inID]{first, last + 1}, outs: span[outID]{l.firstVC(channels.first), l.firstVC(channels.end)},
		inputs: span[uint32]{l.ins[first].input(), l.ins[last].input() + 1}, channels: channels,
	}
}
