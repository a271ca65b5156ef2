package graph

import (
	"container/heap"
	"math"
	"slices"
	"sync/atomic"
)

// Dijkstra is the topology.Steering that has one shortest path for each pair: the first that a search from
// each router finds, which settles the lowest of equally distant routers first. BookSim routes an anynet so.
type Dijkstra struct {
	*Graph
	outputs []atomic.Pointer[[]int32] // by router, then target; each router's are found when they are first needed
}

// NewDijkstra returns the paths of a tabulable graph in which each router reaches all others.
func NewDijkstra(g *Graph) *Dijkstra {
	return &Dijkstra{g, make([]atomic.Pointer[[]int32], len(g.Out))}
}

// Output implements topology.Steering.
func (d *Dijkstra) Output(router, dst int) int {
	exit := &d.Exits[dst]
	if int(exit.Router) == router {
		return int(exit.Output)
	}
	outputs := d.outputs[router].Load()
	if outputs == nil {
		outputs = new(d.firstOutputs(int32(router)))
		d.outputs[router].Store(outputs)
	}
	return int((*outputs)[exit.Router])
}

// Forget implements topology.Forgetful.
func (d *Dijkstra) Forget() {
	for router := range d.outputs {
		d.outputs[router].Store(nil)
	}
}

// firstOutputs returns the output by which the path from a router to each other begins.
func (g *Graph) firstOutputs(start int32) []int32 {
	outputs, distances := make([]int32, len(g.Out)), slices.Repeat([]int32{math.MaxInt32}, len(g.Out))
	distances[start] = 0
	for open := (leastFirst[int64]{int64(start)}); len(open) > 0; {
		next := heap.Pop(&open).(int64) // a distance, above its router
		router, distance := int32(next), int32(next>>32)
		if distance > distances[router] {
			continue
		}
		for _, arc := range g.Out[router] {
			if further := distance + arc.Length; further < distances[arc.Router] {
				if distances[arc.Router], outputs[arc.Router] = further, outputs[router]; router == start {
					outputs[arc.Router] = arc.Output
				}
				heap.Push(&open, int64(further)<<32|int64(arc.Router))
			}
		}
	}
	return outputs
}
