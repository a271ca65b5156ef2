package retry

import (
	"iter"

	"dualnet/sim"
	"dualnet/topology/random"
	"dualnet/traffic"
)

// Team is the senders of a run, in shares of consecutive ports that goroutines can work on at once.
// Nothing that they do depends on the number of shares.
//
// In each slot that Next names, the engine calls Start on every share, and writes the outcomes of
// their attempts. If there were any, it calls Settle on every share.
type Team struct {
	Shares []*Senders
	// Attempts has those of each share from the place of its first port on.
	Attempts []Attempt

	portsInShare int
}

// NewTeam returns the senders of a run. The settings are complete, AckTicks and Window included.
// There may be several shares only if the terminals are divisible.
func NewTeam(terminals *sim.Terminals, settings Settings, timing Timing, seed uint64, shares int) *Team {
	nodes, width := terminals.Sources(), int(timing.PortsPerNode)
	nodesInShare := (nodes + shares - 1) / shares
	t := &Team{Attempts: make([]Attempt, nodes*width), portsInShare: nodesInShare * width}
	terminals.WakeEvery(timing.SlotTicks())
	for i, station := range terminals.Split(shares, func(src int32) int { return int(src) / nodesInShare }) {
		var from supply = station
		if width > 1 {
			from = newSplitter(station, nodes, timing.PortsPerNode)
		}
		first, end := min(i*t.portsInShare, len(t.Attempts)), min((i+1)*t.portsInShare, len(t.Attempts))
		s := newSenders(from, settings, timing, first, end)
		if width == 1 && timing.Routers > 0 && station.Escorts() {
			s.escort = station
		}
		s.stream, s.attempts = random.New(seed, "backoff"), t.Attempts[first:first:end]
		t.Shares = append(t.Shares, s)
	}
	return t
}

// Next returns the next slot in which a port may start an attempt, or traffic.Never.
func (t *Team) Next() int64 {
	next := int64(traffic.Never)
	for _, s := range t.Shares {
		next = min(next, s.next())
	}
	return next
}

// Starting returns the number of attempts that start in this slot.
func (t *Team) Starting() (count int) {
	for _, s := range t.Shares {
		count += len(s.attempts)
	}
	return count
}

// Periods returns those for which every attempt of this slot is sent, or Uneven.
func (t *Team) Periods() (periods int32) {
	first := true
	for _, s := range t.Shares {
		switch {
		case len(s.attempts) == 0:
		case first:
			periods, first = s.periods, false
		case s.periods != periods:
			return Uneven
		}
	}
	return periods
}

// Rows yields the attempts that start in this slot, some at a time with the place of the first in
// Attempts. The resends come first, and each kind is in order of port.
func (t *Team) Rows() iter.Seq2[int, []Attempt] {
	return func(yield func(int, []Attempt) bool) {
		for _, s := range t.Shares {
			if !yield(s.firstPort, s.attempts[:s.resending]) {
				return
			}
		}
		for _, s := range t.Shares {
			if !yield(s.firstPort+s.resending, s.attempts[s.resending:]) {
				return
			}
		}
	}
}

// Created returns the tick at which the packet of the attempt at a place was created.
func (t *Team) Created(place int) int64 {
	s := t.Shares[place/t.portsInShare]
	if i := place - s.firstPort; i < s.resending {
		return s.failed[s.places[i]].Packet.Created
	}
	return s.heads[t.Attempts[place].Src].Created
}

// Totals returns those of all shares.
func (t *Team) Totals() (sum Totals) {
	for _, s := range t.Shares {
		sum.Resends, sum.ResentFlits, sum.LostPasses = sum.Resends+s.Resends, sum.ResentFlits+s.ResentFlits, sum.LostPasses+s.LostPasses
		sum.UnsentFlits += s.UnsentFlits
		sum.Losses = append(sum.Losses, make([][Causes]int64, max(0, len(s.Losses)-len(sum.Losses)))...)
		for column, counts := range s.Losses {
			for cause, count := range counts {
				sum.Losses[column][cause] += count
			}
		}
	}
	return sum
}

// InFlight counts the packets that were taken from sources and are not yet reported.
func (t *Team) InFlight() (count int64) {
	for _, s := range t.Shares {
		count += s.inFlight()
	}
	return count
}
