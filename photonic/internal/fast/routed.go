package fast

import (
	"dualnet/photonic/internal/medium"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/dual"
)

// routedPaths asks the routing and the wiring for each step. It serves every dual network.
type routedPaths struct {
	config *medium.Config
	guide  *medium.Guide
	layout *dual.Layout
	screen *screen // spares that for attempts that keep their static paths; may be nil
	places []place // of the others, by rank
	next   int     // the first of them that has yet to pass this column
}

type place struct {
	rank      int
	traveller medium.Traveller
	end       topology.End
}

func (r *routedPaths) begin(b *batch) {
	if r.screen != nil {
		r.screen.static.begin(b)
	}
	r.places = r.places[:0]
	for rank := range b.order {
		a := b.attempt(rank)
		if r.screen != nil && (!r.guide.Faulty || r.screen.clears(a.Src, a.Dst)) {
			continue
		}
		traveller := r.guide.Begin(a.Src, a.Dst)
		link, cause := r.guide.Step(topology.Source(a.Src), &traveller, nil)
		if cause == retry.Unreachable {
			a.Cause, b.ticks[rank] = cause, lost
			continue
		}
		if r.places = append(r.places, place{rank, traveller, r.layout.Follow(link)}); b.light != nil {
			a.Loss = b.light.Fixed + b.light.Source[link.Branch]
		}
	}
}

func (r *routedPaths) pass(b *batch, column, rank int, passages []passage) {
	if r.screen != nil {
		r.screen.static.pass(b, column, rank, passages)
	} else {
		clear(passages)
	}
	if rank == 0 {
		r.next = 0
	}
	col := &r.layout.Columns[column]
	for ; r.next < len(r.places) && r.places[r.next].rank < rank+len(passages); r.next++ {
		at := &r.places[r.next]
		if b.ticks[at.rank] == lost {
			continue
		}
		if r.config.Visit != nil {
			r.config.Visit(at.traveller.Trip.Src, at.end.Router)
		}
		link, _ := r.guide.Step(topology.Node(at.end.Router), &at.traveller, nil) // a routing leads to no dead end
		passages[at.rank-rank] = passage{
			channel: (at.end.Router-col.First)*col.Shape.Outputs + link.Output,
			input:   uint16(at.end.Input), output: uint16(link.Output), branch: int32(link.Branch),
		}
		at.end = r.layout.Follow(link)
	}
}
