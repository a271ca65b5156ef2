package retry

import "dualnet/traffic"

// Attempt is one sending of a packet or, with several ports to a node, of one part of it.
type Attempt struct {
	Src, Dst int // ports
	Flits    int32
	Periods  int32 // the header's included
	Outcome
}

// Outcome is what the network makes of an attempt.
type Outcome struct {
	Late   int32  // its tick number on arrival, plus the ticks that links longer than 1 add
	Hops   int32  // routers reached; if delivered, it may be left 0 where Timing.Routers says it
	Loss   int32  // optical, in thousandths of a dB, if delivered
	Column uint16 // the Shape.Stage of the router at which it was lost
	Cause  Cause
}

func (a *Attempt) begin(port int32, p *traffic.Packet, periods int32) {
	a.Src, a.Dst, a.Flits, a.Periods = int(uint32(port)), int(uint32(p.Dst)), p.Flits, periods
	a.Outcome = Outcome{}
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
