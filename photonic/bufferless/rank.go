package bufferless

import (
	"cmp"
	"slices"

	"dualnet/topology/hot"
)

// rankKey ranks an attempt by its packet's creation or its source, and then by a draw.
type rankKey struct {
	key         int64
	draw, place int32
}

// rank puts so many starting attempts in order.
func (e *engine) rank(count int) {
	e.order = hot.Resized(e.order, count)
	e.ranking.Permute(e.order)
	switch {
	case e.settings.Arbitration != Random:
		e.sortByKey()
	case len(e.shares) > 1: // else an attempt's index is its place
		places := e.listPlaces()
		for rank, i := range e.order {
			e.order[rank] = places[i]
		}
	}
}

// listPlaces returns the places of the starting attempts, in an order that does not depend on the shares.
func (e *engine) listPlaces() []int32 {
	e.places = hot.Resized(e.places, len(e.order))
	rest := e.places
	for first, attempts := range e.team.Rows() {
		for i := range rest[:len(attempts)] {
			rest[i] = int32(first + i)
		}
		rest = rest[len(attempts):]
	}
	return e.places
}

// sortByKey turns the order from draws into places.
func (e *engine) sortByKey() {
	e.keys = hot.Resized(e.keys, len(e.order))
	for i, place := range e.listPlaces() {
		e.keys[i] = rankKey{int64(e.team.Attempts[place].Src), e.order[i], place}
		if e.settings.Arbitration == Oldest {
			e.keys[i].key = e.team.Created(int(place))
		}
	}
	slices.SortFunc(e.keys, func(a, b rankKey) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return int(a.draw - b.draw)
	})
	for rank, k := range e.keys {
		e.order[rank] = k.place
	}
}
