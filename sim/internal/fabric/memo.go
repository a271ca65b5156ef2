package fabric

// memo keeps the steps that a routing has given in a small network, for trips that have no State.
// The zero memo keeps none.
type memo struct {
	routers, sinks int32
	places         []place // by router, then sink
	steps          []Step
}

// place is where a memo has some steps. It is zero until they have been asked for.
type place struct{ first, end uint16 }

func newMemo(routers, sinks int32) memo {
	const mostPlaces = 1 << 13 // so that all stays in the cache
	if int64(routers)*int64(sinks) > mostPlaces {
		return memo{}
	}
	return memo{routers, sinks, make([]place, routers*sinks), make([]Step, 1)}
}

// at returns the place for a trip at a node, or nil if there is none.
func (m *memo) at(node int32, trip Trip) *place {
	if node >= m.routers || trip.State != 0 {
		return nil
	}
	return &m.places[node*m.sinks+trip.Dst]
}

func (p *place) known() bool { return p != nil && p.first != 0 }

func (m *memo) recall(p *place) []Step { return m.steps[p.first:p.end] }

// keep notes the steps for a place, if there is one and they fit, and returns them.
func (m *memo) keep(p *place, steps []Step) []Step {
	if first, end := len(m.steps), len(m.steps)+len(steps); p != nil && end < 1<<16 {
		*p, m.steps = place{uint16(first), uint16(end)}, append(m.steps, steps...)
	}
	return steps
}
