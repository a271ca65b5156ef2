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
	stages := make([]int32, len(l.tileOf))
	switch {
	case !g.staged || tileVCs >= len(l.ins):
	case f.Layered:
		l.stageColumns(stages)
	case l.stageBands(stages, tileVCs):
		tileVCs = len(l.ins) // a band is one tile
	}
	l.tileStages = []int32{stages[0]}
	var tile int32
	var id inID
	for node, stage := range stages {
		if int(id-l.tileStarts[tile]) >= tileVCs || stage != l.tileStages[tile] {
			tile, l.tileStarts, l.tileStages = tile+1, append(l.tileStarts, id), append(l.tileStages, stage)
		}
		l.tileOf[node] = tile
		id = l.firstIn(int32(node + 1))
	}
	l.tileStarts, l.tileBits = append(l.tileStarts, id), uint(bits.Len32(uint32(tile)))
}

// stageColumns makes each column of routers a stage, after the sources', if they are numbered
// column by column and every link leads to the next.
func (l *layout) stageColumns(stages []int32) {
	f := l.fabric
	for router := range f.Routers {
		stages[router] = int32(f.Network.Wiring.Node(f.Name(router)).Stage) + 1
	}
	if !slices.IsSorted(stages[:f.Routers]) || !l.allLinks(func(from, to int32) bool { return stages[to] == stages[from]+1 }) {
		clear(stages)
	}
}

// stageBands cuts a long network, such as a mesh or a torus, into bands with links only to their
// neighbours. It gives them stages 0 and 1 in turn, and each source the one that its router lacks.
// It reports false if the bands would be much larger than tiles, or their sources scattered.
func (l *layout) stageBands(stages []int32, tileVCs int) bool {
	f := l.fabric
	routers := int(f.Routers)
	tile := max(1, routers*tileVCs/max(1, int(l.firstSource))) // in routers
	width := tile
	l.allLinks(func(from, to int32) bool {
		if apart := int(max(from-to, to-from)); from < f.Routers {
			width = max(width, min(apart, routers-apart))
		}
		return width <= 2*tile
	})
	bands := routers / width &^ 1
	inOrder := true
	for source := range f.Sources - 1 {
		inOrder = inOrder && f.Entrance(source) <= f.Entrance(source+1)
	}
	if width > 2*tile || bands < 2 || !inOrder {
		return false
	}
	for router := range routers {
		stages[router] = int32(router * bands / routers % 2)
	}
	for source := range f.Sources {
		stages[f.Routers+source] = 1 - stages[max(0, f.Entrance(source))]
	}
	if !l.allLinks(func(from, to int32) bool { return from < f.Routers || stages[from] != stages[to] }) {
		clear(stages)
		return false
	}
	return true
}

// allLinks reports whether something holds for the nodes at the ends of every link to a router.
func (l *layout) allLinks(holds func(from, to int32) bool) bool {
	return !slices.ContainsFunc(l.fabric.Links, func(link fabric.Link) bool {
		return link.Router >= 0 && !holds(l.fabric.Channels[link.Channel].Node, link.Router)
	})
}

// span is the numbers from first up to end.
type span[I ~uint32] struct{ first, end I }

func (s span[I]) size() int { return int(s.end - s.first) }

// share is what belongs to a tile's nodes.
type share struct {
	ins                     span[inID]
	outs                    span[outID]
	nodes, inputs, channels span[uint32]
}

func (l *layout) share(tile int) share {
	first, last := l.tileStarts[tile], l.tileStarts[tile+1]-1
	nodes := span[uint32]{uint32(l.node(first)), uint32(l.node(last) + 1)}
	channels := span[uint32]{uint32(l.fabric.FirstChannel[nodes.first]), uint32(l.fabric.FirstChannel[nodes.end])}
	return share{
		ins: span[inID]{first, last + 1}, outs: span[outID]{l.firstVC(channels.first), l.firstVC(channels.end)},
		nodes: nodes, inputs: span[uint32]{l.ins[first].input(), l.ins[last].input() + 1}, channels: channels,
	}
}
