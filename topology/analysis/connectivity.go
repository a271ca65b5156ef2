package analysis

import (
	"slices"

	"dualnet/topology/internal/graph"
)

// connectivity finds the smallest set of routers that cuts a strongly connected graph, after
// Esfahanian and Hakimi (1984): it either spares a chosen router and parts it from some other,
// or holds it and parts two of its neighbours.
func connectivity(g *graph.Graph, symmetric bool) Bounds[int] {
	const budget = 40_000_000
	f := newPathCounter(g)
	in := neighbours(g.In)
	least, chosen := len(in)-1, int32(0)
	for router := range in {
		if count := min(len(in[router]), len(f.out[router])); count < least {
			least, chosen = count, int32(router)
		}
	}
	try := func(from, to int32) (goOn bool) {
		if _, adjacent := slices.BinarySearch(f.out[from], to); from != to && !adjacent {
			least = f.count(from, to, least)
		}
		return least > 1 && f.work < budget
	}
	finished := true
	for router := int32(0); int(router) < len(in) && finished; router++ {
		finished = try(chosen, router) && (symmetric || try(router, chosen))
	}
	for i := 0; i < len(in[chosen]) && finished && !symmetric; i++ {
		finished = !slices.ContainsFunc(f.out[chosen], func(to int32) bool { return !try(in[chosen][i], to) })
	}
	if finished {
		return Bounds[int]{least, least}
	}
	return Bounds[int]{min(1, least), least}
}

// neighbours lists, in order, the other routers that each router's arcs lead to.
func neighbours(arcs [][]graph.Arc) [][]int32 {
	lists := make([][]int32, len(arcs))
	for router := range arcs {
		for _, arc := range arcs[router] {
			if int(arc.Router) != router {
				lists[router] = append(lists[router], arc.Router)
			}
		}
		slices.Sort(lists[router])
		lists[router] = slices.Compact(lists[router])
	}
	return lists
}

// pathCounter counts paths that share no router, by augmenting a flow. Each router is two
// vertices: 2·router, by which paths come in, and the next, by which they go out.
type pathCounter struct {
	out    [][]int32
	before []int32 // by router: the one before it on the path that uses it, or graph.None
	parent []int32 // by vertex, in the present search
	queue  []int32
	work   int
}

func newPathCounter(g *graph.Graph) *pathCounter {
	return &pathCounter{out: neighbours(g.Out), before: make([]int32, len(g.Out)), parent: slices.Repeat([]int32{graph.None}, 2*len(g.Out))}
}

// count returns the number of such paths between two routers that are not adjacent, up to most.
func (p *pathCounter) count(from, to int32, most int) (paths int) {
	for router := range p.before {
		p.before[router] = graph.None
	}
	p.work += len(p.before) / 4
	for paths < most && p.search(from, to) {
		for vertex := p.parent[2*to]; vertex != 2*from+1; vertex = p.parent[vertex] {
			if router, previous := vertex>>1, p.parent[vertex]>>1; vertex&1 == 0 {
				if p.before[router] = previous; previous == router { // the path backs out of the router
					p.before[router] = graph.None
				}
			}
		}
		paths++
	}
	return paths
}

// search looks for one more path, which may undo parts of the others.
func (p *pathCounter) search(from, to int32) bool {
	for _, vertex := range p.queue {
		p.parent[vertex] = graph.None
	}
	p.queue = p.queue[:0]
	reach := func(vertex, parent int32) {
		if p.parent[vertex] == graph.None {
			p.parent[vertex] = parent
			p.queue = append(p.queue, vertex)
		}
	}
	reach(2*from+1, 2*from+1)
	for i := 0; i < len(p.queue) && p.parent[2*to] == graph.None; i++ {
		vertex := p.queue[i]
		router := vertex >> 1
		used := p.before[router] != graph.None
		switch {
		case vertex&1 == 1:
			for _, next := range p.out[router] {
				reach(2*next, vertex)
			}
			if p.work += len(p.out[router]) + 4; used {
				reach(vertex-1, vertex)
			}
		case used:
			reach(2*p.before[router]+1, vertex)
		default:
			reach(vertex+1, vertex)
		}
	}
	return p.parent[2*to] != graph.None
}
