package fabric

import (
	"math"

	"dualnet/topology"
	"dualnet/topology/random"
)

// Select is Choose among a node's Steps, except that a step without a rival may be Barred.
func (g *Guide) Select(node int32, trip Trip, stream *random.Stream, load func(*Step) int64) *Step {
	if g.fanning != nil {
		if step := g.Draw(g.Fan(node, trip), stream, load); step != nil {
			return step
		}
	}
	if g.escaping != nil && !g.unbuffered { // whose Steps are the same
		if step := g.Choose(g.Usual(node, trip), stream, load); step != nil {
			return step
		}
	}
	steps := g.Steps(node, trip)
	if len(steps) == 1 {
		return &steps[0]
	}
	return g.Choose(steps, stream, load)
}

// wideFan is the fewest outputs among which to draw is quicker than to look at each.
const wideFan = 16

// Draw is Select by way of a fan, or else returns nil, and Choose must decide. In a wide fan it does
// not look at each step. It draws until it finds one with no load, which Choose would prefer and
// find equally often, or any if the Selection is Random.
func (g *Guide) Draw(fan topology.Fan, stream *random.Stream, load func(*Step) int64) *Step {
	switch {
	case fan.Count == 1:
		return &g.spread(fan)[0]
	case fan.Count < wideFan && g.Traits.Selection == topology.Adaptive:
		return g.Choose(g.spread(fan), stream, load)
	case fan.Count < wideFan:
		return nil
	}
	for step, tries := &g.only[0], fan.Count/2; tries > 0; tries-- {
		i := stream.IntN(fan.Count)
		step.Channel = int32(fan.First + i)
		if step.Link = g.fabric.FirstLink(step.Channel); fan.Has(i) && (g.Traits.Selection == topology.Random || load(step) == 0) {
			return step
		}
	}
	return nil
}

// Barred is the load of a step that cannot be taken now.
const Barred = math.MaxInt64

// Choose returns the step that the routing's Selection prefers, given the flits that wait for
// each, or nil if it ends at a Barred one. An escape step is taken only if all others are Barred.
func (g *Guide) Choose(steps []Step, stream *random.Stream, load func(*Step) int64) *Step {
	best, least, ties := 0, int64(Barred), 0
	for i := range steps {
		switch cost := g.cost(&steps[i], load); {
		case cost < least:
			best, least, ties = i, cost, 1
		case cost == least && cost != Barred && (g.Traits.Selection != topology.Weighted || steps[i].State == steps[best].State):
			ties++
			best += (i - best) & ((stream.IntN(ties) - 1) >> 63) // i if the draw is 0, without a branch
		}
	}
	if least == Barred || g.Traits.Selection == topology.Random && load(&steps[best]) == Barred {
		return nil
	}
	return &steps[best]
}

// Tie returns which of n equal steps Choose would take with a stream.
// The last draw that is 0 decides, so few of them need be made.
func Tie(stream random.Stream, n int) int {
	for n > 1 && stream.After(n-1).Last(n) != 0 {
		n--
	}
	return n - 1
}

func (g *Guide) cost(step *Step, load func(*Step) int64) int64 {
	var queued int64
	if g.Traits.Selection != topology.Random {
		if queued = load(step); queued == Barred {
			return Barred
		}
	}
	return g.Cost(step, queued)
}

// Cost ranks a step at which so many flits are queued. The least is best, and an escape comes last.
func (g *Guide) Cost(step *Step, queued int64) int64 {
	const escapeCost = 1 << 60
	cost := queued
	switch g.Traits.Selection {
	case topology.Random:
		cost = 0
	case topology.Weighted:
		cost = (queued + 1) * int64(step.Weight)
	}
	if step.Escape {
		cost += escapeCost
	}
	return cost
}
