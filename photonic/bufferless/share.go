package bufferless

import (
	"dualnet/photonic/internal/medium"
	"dualnet/sim/retry"
	"dualnet/topology/dual"
	"dualnet/topology/hot"
)

// share is what one goroutine can do of a run: the senders of some ports, and a medium for the
// attempts to some sinks. Its methods are the steps of a slot, in order.
type share struct {
	*engine
	senders *retry.Senders
	guide   *medium.Guide // tells the senders which sinks faults have cut off; nil in a whole network

	medium           medium.Medium
	firstSink, sinks int
	own              []int32 // those of the slot's order that are for them
	err              error
}

// sinkGroups returns into how many equal groups the sinks fall whose attempts never meet those of
// another group. In a dual network, the output of the first switch fixes the sink's leading digit.
func (m *model) sinkGroups() int {
	layout, ok := dual.Of(m.setup.Network)
	if !ok || m.settings.Engine == Tick || layout.Columns[0].Element != dual.Switch {
		return 1
	}
	return layout.Ports / layout.Columns[0].Place
}

func (e *engine) newShare(i int) *share {
	s := &share{engine: e, senders: e.team.Shares[i], medium: newMedium(&e.config, e.settings.Engine, nil)}
	network, groups, shares := e.setup.Network, e.sinkGroups(), len(e.team.Shares)
	sinksInGroup := network.Wiring.Size().Sinks / groups
	s.firstSink = i * groups / shares * sinksInGroup
	s.sinks = (i+1)*groups/shares*sinksInGroup - s.firstSink
	if network.Faults != nil {
		s.guide = medium.NewGuide(&e.config)
		screen, _ := s.medium.(medium.Screener)
		s.senders.Reaches = func(src, dst int32) bool {
			return s.guide.Faulty && screen != nil && screen.Clears(int(src), int(dst)) || s.guide.Reaches(int(src), int(dst))
		}
	}
	return s
}

func (s *share) start() {
	if s.guide != nil {
		s.guide.MoveTo(s.period())
	}
	s.senders.Start(s.slot)
}

func (s *share) launch() {
	order := s.order
	if len(s.shares) > 1 {
		order = s.ownOrder()
	}
	if s.err = s.medium.Launch(s.period(), s.team.Attempts, order, s.team.Periods()); s.err == nil {
		s.err = s.medium.RunTo(s.period() + int64(s.Header) + 1)
	}
}

// ownOrder returns the attempts for the share's sinks, by rank.
func (s *share) ownOrder() []int32 {
	s.own = hot.Resized(s.own, len(s.order))
	attempts, own, count := s.team.Attempts, s.own, 0
	first, sinks := s.firstSink, uint(s.sinks)
	for _, place := range s.order {
		own[count] = place
		count += hot.One(uint(attempts[place].Dst-first) < sinks)
	}
	return own[:count]
}

func (s *share) settle() { s.senders.Settle() }
