package bufferless

import (
	"slices"

	"dualnet/photonic/internal/medium"
	"dualnet/sim"
	"dualnet/sim/retry"
	"dualnet/topology/random"
)

// engine is a sim.Engine. In each slot it ranks the attempts that the senders start, has a medium
// settle them, and tells the senders.
type engine struct {
	*model
	config  medium.Config
	team    *retry.Team
	shares  []*share
	crew    *crew  // nil if there is one share
	noise   *noise // nil without bit errors
	ranking random.Stream

	// Of the present slot:
	slot   int64
	order  []int32 // the attempts' places in the team's, by rank
	places []int32
	keys   []rankKey
}

func (m *model) Start(env sim.Env) sim.Engine {
	network, light := m.setup.Network, m.setup.Light
	e := &engine{model: m, ranking: random.New(env.Seed, "arbitration")}
	e.config = medium.Config{
		Network: network, RouterTicks: m.RouterTicks, LinkTicks: m.LinkTicks, Isolated: m.Slotted, Abort: m.Abort,
		Long: true, Stream: random.New(env.Seed, "routing"), Light: light, Senders: env.Terminals.Sources() * int(m.PortsPerNode),
	}
	if env.Load > 0 {
		e.config.Idle = max(0, 1-env.Load/m.Facts().Capacity)
	}
	if env.CountChannels {
		e.config.Channels = medium.NewChannels(network.Wiring)
	}
	shares := 1
	if env.Terminals.Divisible() {
		shares = max(1, min(env.Workers, m.sinkGroups(), m.mostShares))
	}
	e.team = retry.NewTeam(env.Terminals, m.settings.Retry, m.Timing, env.Seed, shares)
	for i := range shares {
		e.shares = append(e.shares, e.newShare(i))
	}
	if shares > 1 {
		e.crew = newCrew(e.shares)
	}
	if light != nil && light.Corruption != nil {
		e.noise = &noise{chance: light.Corruption, routers: m.Routers, stream: random.New(env.Seed, "bit errors")}
	}
	return e
}

func (e *engine) Advance(until int64) error {
	if until <= 0 {
		return nil
	}
	if e.crew != nil {
		e.crew.resume()
		defer e.crew.dismiss()
	}
	last := (until - 1) / e.SlotTicks()
	for e.slot = e.team.Next(); e.slot <= last; e.slot = e.team.Next() {
		if err := e.playSlot(); err != nil {
			return err
		}
	}
	return e.shares[0].medium.RunTo(until / e.Period) // a medium that needs this is never shared
}

// period returns the first of the present slot.
func (e *engine) period() int64 { return e.slot * int64(e.Slot) }

func (e *engine) playSlot() error {
	e.each((*share).start)
	starting := e.team.Starting()
	if starting == 0 { // no draw is taken, since it is chance whether such a slot is looked at
		return nil
	}
	e.rank(starting)
	e.each((*share).launch)
	for _, s := range e.shares {
		if s.err != nil {
			return s.err
		}
	}
	if e.noise != nil {
		for _, attempts := range e.team.Rows() {
			e.noise.corrupt(attempts)
		}
	}
	e.each((*share).settle)
	if e.crew != nil {
		e.crew.review(len(e.order))
	}
	return nil
}

// each does a step for every share.
func (e *engine) each(step func(*share)) {
	if e.crew == nil {
		step(e.shares[0])
	} else {
		e.crew.do(step)
	}
}

func (e *engine) InFlight() int64 { return e.team.InFlight() }

func (e *engine) Counters() sim.Counters {
	totals := e.team.Totals()
	c := sim.Counters{
		Resends: totals.Resends, ResentFlits: totals.ResentFlits, UnsentFlits: totals.UnsentFlits,
		LostPasses: totals.LostPasses, Losses: e.listLosses(totals.Losses),
	}
	for _, s := range e.shares {
		c.Laps += s.medium.Laps()
	}
	if e.config.Channels != nil {
		c.Channels = slices.Clone(e.config.Channels.Flits)
	}
	return c
}

func (e *engine) listLosses(byColumn [][retry.Causes]int64) (losses []sim.Loss) {
	for column, counts := range byColumn {
		stage, layer := Place(e.setup.Network, column)
		for cause, count := range counts[:retry.BitError] {
			if count > 0 {
				losses = append(losses, sim.Loss{Stage: stage, Layer: layer, Cause: retry.Cause(cause).String(), Count: count})
			}
		}
	}
	if len(byColumn) > 0 && byColumn[0][retry.BitError] > 0 { // these have no column
		losses = append(losses, sim.Loss{Cause: retry.BitError.String(), Count: byColumn[0][retry.BitError]})
	}
	return losses
}
