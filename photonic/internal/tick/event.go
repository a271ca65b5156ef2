package tick

import "dualnet/sim/retry"

// Action is what happens to a flit.
type Action uint8

// The actions.
const (
	Sent     Action = iota // it leaves its source
	Passed                 // it leaves a router's output
	Delayed                // it enters a delay line
	Lost                   // it ends in a router
	Read                   // it is a header flit, and a demultiplexer takes it off
	Received               // it reaches its sink
)

// Event is one thing that happens to one flit.
type Event struct {
	Action  Action
	Period  int64
	Tick    int // the tick number
	Src     int
	Payload uint64
	// Router and Column are −1 at a source and at a sink, whose number is then Output.
	Router, Column int
	Input, Output  int
	Cause          retry.Cause // of a loss
}

func (e *Engine) note(action Action, f *flit, at site, cause retry.Cause) {
	if e.Observe != nil {
		e.Observe(Event{action, e.period, e.tick, f.of.src, f.payload, at.router, at.column, int(f.input), at.output, cause})
	}
}
