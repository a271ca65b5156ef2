package direct

import (
	"cmp"
	"fmt"

	"dualnet/topology"
	"dualnet/topology/hot"
	"dualnet/topology/internal/divide"
	"dualnet/topology/setting"
)

// Dragonfly is the settings of a dragonfly (Kim, Dally, Scott and Abts, 2008).
type Dragonfly struct {
	Ports        int    `key:"ports" min:"2" max:"1073741824" derived:"p·a·groups" help:"Number of ports."`
	P            int    `key:"p" min:"1" max:"4096" derived:"h, half of a, or the least that gives ports" help:"Ports at each router."`
	A            int    `key:"a" min:"1" max:"8192" derived:"2p" help:"Routers in a group."`
	H            int    `key:"h" min:"1" max:"4096" derived:"half of a" help:"Global links at each router. Each two groups have equally many; any left over are not wired."`
	Groups       int    `key:"groups" min:"2" max:"33554433" derived:"from ports, or a·h + 1" help:"Number of groups."`
	GlobalLength int    `key:"global_length" default:"1" min:"1" max:"10000" help:"Delay of a global link, as a multiple of link_ticks."`
	Routing      string `key:"routing" default:"minimal" choices:"minimal|valiant|ugal|adaptive|up-down|shortest|table|source" help:"minimal takes one global link, and at most one local link before and after it. shortest, table and source can deadlock."`
	Listed
}

// Build implements topology.Spec.
func (d *Dragonfly) Build() (*topology.Network, error) {
	if err := setting.Complete(d); err != nil {
		return nil, err
	}
	if err := d.completeSize(); err != nil {
		return nil, err
	}
	g := &groups{
		count: d.Groups, length: d.GlobalLength, p: divide.By(d.P), a: divide.By(d.A), h: divide.By(d.H),
		others: divide.By(d.Groups - 1), trunk: divide.By(d.A * d.H / (d.Groups - 1)),
	}
	return d.network("dragonfly", g, d.Routing, g)
}

func (d *Dragonfly) completeSize() error {
	if d.P = cmp.Or(d.P, d.H, (d.A+1)/2); d.P == 0 {
		if d.Ports == 0 {
			return setting.Errorf("ports", "is missing; add it, as in 72, or p, a and h")
		}
		var nearest string
		if d.P, nearest = balancedFor(d.Ports, d.Groups); d.P == 0 {
			return setting.Errorf("ports", "no balanced dragonfly has %d; write %s, or give p, a and h", d.Ports, nearest)
		}
	}
	d.A = cmp.Or(d.A, 2*d.P)
	d.H = cmp.Or(d.H, (d.A+1)/2)
	each, most := d.P*d.A, d.A*d.H+1
	if d.Groups == 0 {
		if d.Groups = most; d.Ports != 0 {
			d.Groups = min(max(2, d.Ports/each), most)
		}
	}
	switch {
	case d.Groups > most:
		return setting.Errorf("groups", "%d are more than a·h + 1; write %d or fewer", d.Groups, most)
	case d.Groups > mostDivisible/each:
		return setting.Errorf("groups", "%d groups of %d give more than 2^30 ports; write fewer or smaller groups", d.Groups, each)
	}
	return settlePorts(&d.Ports, each*d.Groups, fmt.Sprintf("%d groups of p·a = %d (there can be 2 to %d)", d.Groups, each, most))
}

// balancedFor returns the least p for which a = 2p and h = p give so many ports, in the given
// number of groups unless that is 0. If there is none, it returns 0 and the nearest sizes.
func balancedFor(ports, groups int) (p int, nearest string) {
	below, above := 0, 0
	for p := 1; above == 0 || 4*p*p <= above; p++ {
		each := 2 * p * p
		for _, count := range []int{ports / each, ports/each + 1} {
			count = cmp.Or(groups, min(max(2, count), each+1))
			switch size := each * count; {
			case count > each+1:
			case size == ports:
				return p, ""
			case size < ports:
				below = max(below, size)
			default:
				above = min(cmp.Or(above, size), size)
			}
		}
	}
	if below == 0 {
		return 0, fmt.Sprint(above)
	}
	return 0, fmt.Sprintf("%d or %d", below, above)
}

// groups is the wiring of a dragonfly, and its minimal routing. A router's ports lead to the
// others of its group, to other groups, and to its terminals. A group's global links are
// numbered router by router; link k leads k mod (count−1) + 1 groups on.
type groups struct {
	blind
	count, length int
	p, a, h       divide.Divisor
	others        divide.Divisor // count − 1
	trunk         divide.Divisor // the links between two groups
}

func (g *groups) degree() int { return g.a.Value - 1 + g.h.Value }

func (g *groups) wired() int { return g.others.Value * g.trunk.Value }

func (g *groups) Size() topology.Size { return severalEach(g.count*g.a.Value, g.p.Value) }

func (g *groups) Node(n topology.Node) topology.Shape { return shapeOf(n, g.degree()+g.p.Value) }

func (g *groups) census() (kinds []alike) {
	for member := range g.a.Value {
		global := min(g.h.Value, max(0, g.wired()-member*g.h.Value))
		kinds = append(kinds, regular(g.count, g.a.Value-1+global+g.p.Value)...)
	}
	return kinds
}

func (g *groups) Follow(l topology.Link) topology.End {
	if end, isOwn := sharedEnd(l, g.degree(), g.p); isOwn {
		return end
	}
	a := g.a.Value
	group, member := g.a.Split(int(l.From))
	if l.Output < a-1 {
		other := memberAt(member, l.Output)
		return topology.End{Router: group*a + other, Input: portTo(other, member)}
	}
	link := member*g.h.Value + l.Output - (a - 1)
	if link >= g.wired() {
		return topology.End{Router: topology.Unwired}
	}
	_, skipped := g.others.Split(link)
	member, port := g.farEnd(link, skipped)
	return topology.End{Router: (group+skipped+1)%g.count*a + member, Input: a - 1 + port, Length: g.length}
}

// farEnd returns the member at which a global link ends, and which of its global ports.
func (g *groups) farEnd(link, skipped int) (member, port int) {
	return g.h.Split(link + g.count - 2 - 2*skipped)
}

// skipped returns the groups that a global link passes over, from one to another.
func (g *groups) skipped(from, to int) int { return to - from - 1 + g.count&-hot.One(to <= from) }

// link returns the global link for which a member makes on its way to a router: one of its own, if it has any there.
func (g *groups) link(member, skipped, target int) int {
	if g.trunk.Value == 1 {
		return skipped
	}
	return g.parallelLink(member, skipped, target)
}

func (g *groups) parallelLink(member, skipped, target int) int {
	first := member * g.h.Value
	_, port := g.others.Split(skipped + g.wired() + g.others.Value - first)
	if beyond := min(g.h.Value, g.wired()-first) - port; beyond > 0 {
		if beyond > g.others.Value {
			port += target % ((beyond-1)/g.others.Value + 1) * g.others.Value
		}
		return first + port
	}
	_, parallel := g.trunk.Split(target)
	return parallel*g.others.Value + skipped
}

// next returns the step towards another router. Local links have class 0 before the global link,
// and class 1 after it.
func (g *groups) next(router, target int) (output int, class int8) {
	group, member := g.a.Split(router)
	goalGroup, goal := g.a.Split(target)
	if group == goalGroup {
		return portTo(member, goal), 1
	}
	gateway, port := g.h.Split(g.link(member, g.skipped(group, goalGroup), target))
	local, own := portTo(member, gateway), hot.One(gateway == member)
	return local + (g.a.Value-1+port-local)*own, int8(topology.AnyClass * own)
}

func (g *groups) distance(from, to int) int {
	group, member := g.a.Split(from)
	goalGroup, goal := g.a.Split(to)
	if group == goalGroup {
		return hot.One(from != to)
	}
	skipped := g.skipped(group, goalGroup)
	gateway, _ := g.h.Split(g.link(member, skipped, to))
	landing, _ := g.farEnd(g.link(gateway, skipped, to), skipped)
	return hot.One(gateway != member) + 1 + hot.One(landing != goal)
}

func (*groups) Traits() topology.Traits {
	return topology.Traits{Name: "minimal", Classes: 2, DeadlockFree: true}
}

func (g *groups) Hops(at topology.Node, trip topology.Trip, hops []topology.Hop) []topology.Hop {
	target, terminal := g.p.Split(trip.Dst)
	switch {
	case at.IsSource():
		return freely(hops, 0)
	case int(at) == target:
		return freely(hops, g.degree()+terminal)
	}
	output, class := g.next(int(at), target)
	return topology.AppendHop(hops, output, class, 0)
}
