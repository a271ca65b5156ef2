package tick

import (
	"fmt"
	"math/big"

	"dualnet/photonic/internal/medium"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/random"
)

// flit is what is on a wire in one tick.
type flit struct {
	payload uint64
	control *big.Int // a bit for each control frequency that is lit; nil without them
	first   bool     // no flit of its attempt has come this way before

	of          *transmission // identifies the attempt; no element steers by it
	input, laps int32         // in the present router
}

// transmission is an attempt under way.
type transmission struct {
	attempt    *retry.Attempt // nil once its outcome is written
	src, dst   int
	rank       int
	start, end int64 // periods

	// The source's side:
	control        *big.Int
	header         []uint64
	demultiplexers []demultiplexer  // the source's own
	traveller      medium.Traveller // in a classic network: the label that the first flit carries
	link           topology.Link    // and the link from the source
	channels       []int            // passed, if they are counted

	// The receiver's side:
	received int64
	tick     int
}

// data returns the payload that a transmission sends in a period.
func (t *transmission) data(period int64) uint64 {
	return uint64(random.Stream(t.src).Fork(uint64(t.start)).Fork(uint64(period)))
}

// begin prepares an attempt at its source. It returns nil if there is no route.
func (e *Engine) begin(a *retry.Attempt, rank int) *transmission {
	t := &transmission{
		attempt: a, src: a.Src, dst: a.Dst, rank: rank, start: e.period, end: e.period + int64(a.Periods),
		traveller: e.guide.Begin(a.Src, a.Dst),
	}
	if t.link, a.Cause = e.guide.Step(topology.Source(a.Src), &t.traveller, nil); a.Cause == retry.Unreachable {
		return nil
	}
	if e.layout != nil {
		t.control, t.header = e.coding.encode(e.route(t))
		t.demultiplexers = demultiplexers(0, e.coding.digits(e.layout.SourceBranches()))
	}
	return t
}

// route returns the output that each demultiplexer on an attempt's path is to take.
func (e *Engine) route(t *transmission) []int {
	outputs := make([]int, 0, e.layout.Demultiplexers())
	for link := t.link; ; {
		shape := e.wiring.Node(link.From)
		outputs = e.coding.appendDigits(outputs, link.Output, shape.Outputs)
		outputs = e.coding.appendDigits(outputs, link.Branch, shape.Branches)
		end := e.wiring.Follow(link)
		if end.Router == topology.ToSink {
			return outputs
		}
		link, _ = e.guide.Step(topology.Node(end.Router), &t.traveller, nil) // a routing leads to no dead end
	}
}

// send makes a source send its flit of this period.
func (e *Engine) send(t *transmission) {
	f := flit{payload: t.data(e.period), control: t.control, first: e.period == t.start, of: t}
	if index := e.period - t.start; index < int64(len(t.header)) {
		f.payload = t.header[index]
	}
	e.note(Sent, &f, site{router: -1, column: -1}, retry.Delivered)
	link, passes := t.link, true
	if e.layout != nil {
		link.Branch, passes = e.spread(t.demultiplexers, &f)
	}
	if passes {
		e.transmit(f, link, -1)
	}
}

// reach notes that a flit has come to contend in a router.
func (e *Engine) reach(f *flit, at site) {
	if !f.first {
		return
	}
	f.of.attempt.Hops++
	if e.config.Visit != nil {
		e.config.Visit(f.of.src, at.router)
	}
}

// account notes what a first flit has met up to the far end of a link that leaves a column.
func (e *Engine) account(f *flit, link topology.Link, column int, end topology.End) {
	a, light := f.of.attempt, e.config.Light
	a.Late += e.config.Excess(end)
	switch {
	case light == nil:
	case link.From.IsSource():
		a.Loss = light.Fixed + light.Source[link.Branch]
	default:
		a.Loss += light.Stages[column].Through(int(f.input), link.Output, link.Branch, int(f.laps))
	}
	if e.config.Channels != nil && !link.From.IsSource() {
		f.of.channels = append(f.of.channels, e.config.Channels.Number(int(link.From), link.Output))
	}
}

// lose ends a flit. The loss of a first flit is the outcome of its attempt.
func (e *Engine) lose(f *flit, at site, cause retry.Cause) {
	e.note(Lost, f, at, cause)
	if t := f.of; f.first {
		t.attempt.Cause, t.attempt.Column = cause, uint16(at.column)
		t.end = t.start + int64(t.attempt.Sent(e.config.Abort))
		e.settle(t)
	}
}

func (e *Engine) settle(t *transmission) {
	for _, channel := range t.channels {
		e.config.Count(t.attempt, channel)
	}
	t.attempt = nil
}

// receive checks a flit at a sink: it must be the next of a packet for that sink, on the same
// tick as those before it.
func (e *Engine) receive(f flit, sink int) {
	t := f.of
	e.note(Received, &f, site{router: -1, column: -1, output: sink}, retry.Delivered)
	if f.first {
		t.tick = e.tick
		t.attempt.Late += int32(e.tick)
		e.settle(t)
	}
	expected := t.data(t.start + int64(len(t.header)) + t.received)
	if sink != t.dst || f.payload != expected || e.tick != t.tick || f.first != (t.received == 0) {
		e.fail(fmt.Errorf("tick engine: in period %d, tick %d, sink %d got payload %016x, but source %d sent %016x for sink %d, due on tick %d",
			e.period, e.tick, sink, f.payload, t.src, expected, t.dst, t.tick))
	}
	t.received++
}

// finish reports whether a transmission has ended, and checks that it arrived whole or not at all.
func (e *Engine) finish(t *transmission) bool {
	if t.end > e.period {
		return false
	}
	sent := t.end - t.start - int64(len(t.header))
	if t.attempt != nil || t.received != 0 && t.received != sent {
		e.fail(fmt.Errorf("tick engine: sink %d got %d of the %d flits that source %d sent from period %d", t.dst, t.received, sent, t.src, t.start))
	}
	return true
}
