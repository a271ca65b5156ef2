// Package retry is the sending side of networks that lose packets: slots, windows,
// acknowledgements and back-off.
package retry

import "dualnet/topology/random"

// Settings is the keys under retry.
type Settings struct {
	AckTicks    *int    `key:"ack_ticks" min:"0" max:"1000000000" derived:"twice the flight time" help:"Ticks from the end of an attempt until its source knows the outcome."`
	Window      int     `key:"window" min:"1" max:"1000000" derived:"enough to keep the port busy" help:"Packets that a port may have started and not yet had acknowledged; 1 is stop-and-wait."`
	Backoff     Backoff `key:"backoff" default:"uniform" choices:"uniform|none|fixed|exponential" help:"Wait before a resend, for a packet of P periods: 0 to P, none, P, or 0 to P·2^min(failures−1, 10)."`
	MaxAttempts int     `key:"max_attempts" min:"1" max:"1000000000" derived:"no limit" help:"Attempts after which a packet is given up, and counted."`
	Abort       *bool   `key:"abort" default:"false" help:"End a lost attempt twice the flight time after its start, and free what it held."`
}

// Backoff is a rule for the wait between hearing of a loss and resending.
type Backoff string

// The rules.
const (
	Uniform     Backoff = "uniform"
	None        Backoff = "none"
	Fixed       Backoff = "fixed"
	Exponential Backoff = "exponential"
)

// Draw returns the periods that a packet waits, if it lasts so many periods and has failed so often.
func (b Backoff) Draw(periods, failures int, stream *random.Stream) int {
	least, choices := b.waiting().span(periods, failures)
	if choices == 0 {
		return least
	}
	return least + stream.IntN(choices)
}

// waiting is a Backoff in a form that is quick to use.
type waiting struct {
	fixed, random bool
	doublings     int // at most, of a random wait
}

func (b Backoff) waiting() waiting {
	const mostDoublings = 10
	switch b {
	case Uniform:
		return waiting{random: true}
	case Fixed:
		return waiting{fixed: true}
	case Exponential:
		return waiting{random: true, doublings: mostDoublings}
	}
	return waiting{}
}

// span returns the least wait of a packet, and the number of waits from that on among which it draws.
// It takes no draw if that is 0.
func (w waiting) span(periods, failures int) (least, choices int) {
	switch {
	case w.random:
		return 0, periods<<min(failures-1, w.doublings) + 1
	case w.fixed:
		return periods, 0
	}
	return 0, 0
}
