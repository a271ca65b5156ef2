package retry

import "dualnet/traffic"

// Attempt is one sending of a packet or, with several ports to a node, of one part of it.
type Attempt struct {
	Src, Dst int // ports
	Flits    int32
	Periods  int32 // the header's included

	// The outcome, which the network writes:
	Late   int32  // its tick number on arrival, plus the ticks that links longer than 1 add
	Hops   int32  // routers reached; if delivered, it may be left 0 where Timing.Routers says it
	Loss   int32  // optical, in thousandths of a dB, if delivered
	Column uint16 // the Shape.Stage of the router at which it was lost
	Cause  Cause
}

func (a *Attempt) begin(p *traffic.Packet) {
	*a = Attempt{}
	a.Src, a.Dst, a.Flits = int(p.Src), int(p.Dst), p.Flits
}

// Sent returns the periods for which a settled attempt is sent, given Timing.Abort.
// Only the whole packet shows a bit error, so that aborts nothing.
func (a *Attempt) Sent(abort int32) int32 {
	if abort == 0 || a.Cause == Delivered || a.Cause == BitError {
		return a.Periods
	}
	return min(a.Periods, abort)
}

// Cause is why an attempt was lost.
type Cause uint8

// The causes of loss.
const (
	Delivered   Cause = iota // it was not
	Overrun                  // it would have left a delay line after its period
	LineBusy                 // another signal entered its delay line in that tick
	Collision                // it lost at a switch without delay lines
	Mux                      // another packet held a single-pass multiplexer
	Unreachable              // faults left it no route, and it was never sent
	BitError                 // it reached its sink with a wrong bit
	Causes                   // their number
)

func (c Cause) String() string {
	return [Causes]string{"delivered", "overrun", "line-busy", "collision", "mux", "unreachable", "bit-error"}[c]
}

// Timing is what senders must know of their network.
type Timing struct {
	Period                 int64 // ticks
	RouterTicks, LinkTicks int64
	Lanes, PortsPerNode    int32
	Routers                int32 // on every path; 0 if that is not known

	// In periods:
	Header int32
	Slot   int32 // between the instants at which attempts can start
	Abort  int32 // after which a lost attempt ends, or 0 if it goes on to its end

	Slotted bool // no attempt is longer than a slot
}

// Periods returns how long a port takes to send so many flits.
func (t *Timing) Periods(flits int32) int32 {
	if t.Lanes > 1 {
		flits = (flits + t.Lanes - 1) / t.Lanes
	}
	return t.Header + flits
}

// Flight returns the ticks that a flit takes through so many routers, and links of so much length.
func (t *Timing) Flight(routers, links int64) int64 { return routers*t.RouterTicks + links*t.LinkTicks }

// SlotTicks returns the length of a slot.
func (t *Timing) SlotTicks() int64 { return int64(t.Slot) * t.Period }
