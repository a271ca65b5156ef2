package retry

import (
	"dualnet/sim"
	"dualnet/sim/calendar"
	"dualnet/topology/hot"
	"dualnet/topology/random"
	"dualnet/traffic"
)

// Senders decides what each port of a share sends, and when.
type Senders struct {
	// Reaches, if not nil, tells whether faults leave a port a route in this slot.
	Reaches func(src, dst int32) bool

	firstPort   int
	supply      supply
	heads       []traffic.Packet // the supply's
	escort      *sim.Station     // the supply, if it takes convoys
	splitter    *splitter        // the supply, if it is one
	timing      Timing
	maxAttempts int32 // 0 without a limit
	ackTicks    int64
	ackPeriods  int64
	waiting     waiting
	stream      random.Stream

	board
	wakeful int           // ports that are awake
	ready   []int32       // by port: its oldest failure that may be resent, or none
	failed  []sim.Retried // the failures: packets whose attempts so far were all lost; Next is the port's next younger in ready
	unused  []int32       // places in failed

	// Events, by slot:
	ends    *calendar.Calendar[hot.Word] // ports' attempts are over
	acks    *calendar.Calendar[hot.Word] // a packet leaves each port's window
	resends *calendar.Calendar[backoff]  // a failure's back-off is over

	// Of the present slot:
	clock
	tick         int64
	attempts     []Attempt
	resending    int        // the attempts that are resends, which come first
	periods      int32      // for which each is sent, or Uneven
	places       []int32    // in failed, by attempt; a first attempt gets one when it is lost
	again, fresh starters   // the ports of the resends, and of the first attempts
	words        []hot.Word // of both kinds, until they are settled

	arrived, lost []int32 // the indexes of the attempts that are in no convoy, by outcome
	taken         []int32 // the ports of the first attempts among them

	// Scratch lists:
	ports           []int32
	backoffs, later []backoff
	dues            []int64
	losers          hot.Set // empty between uses
	deliveries      []sim.Delivery

	Totals
}

// Totals is what senders have counted since tick 0.
type Totals struct {
	Resends, ResentFlits int64           // the attempts after a packet's first, and their flits
	UnsentFlits          int64           // that aborts cut off
	LostPasses           int64           // the routers that lost attempts reached
	Losses               [][Causes]int64 // by column
}

// backoff names a failure that waits to be resent.
type backoff struct{ place, port int32 }

// Uneven stands for the periods of attempts that may differ in length.
const Uneven = 0

// none is the place in Senders.failed that holds nothing.
const none = 0

// newSenders returns the senders of the ports from first to end−1.
func newSenders(from supply, settings Settings, timing Timing, first, end int) *Senders {
	const span = 1 << 12
	ackTicks := int64(*settings.AckTicks)
	parts, _ := from.(*splitter)
	return &Senders{
		splitter: parts, firstPort: first, supply: from, heads: from.Heads(), timing: timing, maxAttempts: int32(settings.MaxAttempts),
		ackTicks: ackTicks, ackPeriods: (ackTicks + timing.Period - 1) / timing.Period, waiting: settings.Backoff.waiting(),
		board: newBoard(first, end, settings.Window), losers: make(hot.Set, end>>6+1),
		ready: make([]int32, end), failed: make([]sim.Retried, none+1),
		ends: calendar.New[hot.Word](span), acks: calendar.New[hot.Word](span), resends: calendar.New[backoff](span),
		clock: clock{-1, uint64(timing.Slot)}, again: newStarters(end - first), fresh: newStarters(end - first),
	}
}

func (s *Senders) next() int64 {
	if len(s.attempts) > 0 && s.timing.Slotted && s.wakeful+s.resending > 0 {
		return s.slot + 1
	}
	next := min(s.ends.Next(), s.resends.Next())
	if s.wakeful > 0 { // or else no port waits for room in its window
		next = min(next, s.acks.Next())
	}
	if wake := s.supply.NextWake(); wake != traffic.Never {
		next = min(next, (wake+s.timing.SlotTicks()-1)/s.timing.SlotTicks())
	}
	return max(next, s.slot+1)
}

func (s *Senders) collectEvents() {
	woken := s.supply.Wake(s.tick)
	for _, port := range woken {
		s.awake.Add(port)
	}
	s.touch(woken)
	s.wakeful += len(woken)

	for s.ends.Next() <= s.slot {
		ended := s.ends.Take()
		s.busy.RemoveWords(ended)
		s.touchWords(ended)
	}
	for s.acks.Next() <= s.slot {
		heard := s.acks.Take()
		s.leave(heard)
		s.touchWords(heard)
	}
	for s.resends.Next() <= s.slot {
		s.endBackoffs(s.resends.Take())
	}
}

// endBackoffs lets some failures be resent.
func (s *Senders) endBackoffs(over []backoff) {
	failed, ready, resend := s.failed, s.ready, s.resend
	for _, b := range over {
		f, link := hot.At(failed, uint32(b.place)), hot.At(ready, uint32(b.port))
		for *link != none && hot.At(failed, *link).Started < f.Started {
			link = &hot.At(failed, *link).Next
		}
		f.Next, *link = *link, b.place
		resend.Add(b.port)
	}
	if !s.touchAllFor(len(over)) {
		for _, b := range over {
			s.touched.Add(b.port >> 6)
		}
	}
}

func (s *Senders) inFlight() int64 {
	if s.splitter != nil {
		return s.splitter.inFlight()
	}
	count := int64(s.resends.Len())
	for _, place := range s.ready {
		for ; place != none; place = s.failed[place].Next {
			count++
		}
	}
	return count
}
