package queued

import "dualnet/sim"

// ReadingAhead is a Spec whose engines treat any network as too large for the cache.
type ReadingAhead struct{ sim.Spec }

func (r ReadingAhead) Plan(setup sim.Setup) (sim.Model, error) {
	m, err := r.Spec.Plan(setup)
	return coldModel{m}, err
}

type coldModel struct{ sim.Model }

func (m coldModel) Start(env sim.Env) sim.Engine {
	e := m.Model.Start(env).(*engine)
	e.fetcher.always = true
	return e
}
