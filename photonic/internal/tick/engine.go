// Package tick is the definition of the bufferless model. Demultiplexers, dual switches, delay
// lines and single-pass multiplexers are elements on wires. They are stepped tick by tick, carry
// every flit with its payload, and steer by nothing but what travels with the flit.
//
// All paths are equally long, so each column keeps its own clock, set back by the flight time from
// the sources: a flit that meets no delay line passes every column in the same tick.
// Only the routers that signals touch exist.
package tick

import (
	"errors"
	"maps"
	"math"
	"slices"

	"dualnet/photonic/internal/medium"
	"dualnet/sim/calendar"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/dual"
)

// Engine is a medium.Medium for a layered network.
type Engine struct {
	// Observe, if not nil, hears of all that happens to each flit.
	Observe func(Event)

	config *medium.Config
	guide  *medium.Guide
	wiring topology.Wiring
	layout *dual.Layout // nil in a classic network
	coding coding

	period  int64
	tick    int
	origin  int64 // where this period begins in lines
	sending []*transmission
	routers map[int]router
	sweepAt int                            // the number of routers at which the idle ones are forgotten
	agenda  [][]element                    // by column: those that have flits to handle in this tick
	lines   *calendar.Calendar[*delayLine] // when a flit comes out of each
	due     []*delayLine
	laps    int64
	err     error
}

// router is the elements that the wiring counts as one router.
type router interface {
	accept(e *Engine, f flit)
	// idle reports whether it will see no more flits of the attempts so far.
	idle(period int64) bool
}

// element is a place where flits contend.
type element interface {
	// step handles the flits of one tick.
	step(e *Engine)
}

// New returns an engine at period 0.
func New(config *medium.Config) *Engine {
	const lineSpan = 64
	e := &Engine{
		config: config, guide: medium.NewGuide(config), wiring: config.Network.Wiring,
		routers: map[int]router{}, lines: calendar.New[*delayLine](lineSpan),
	}
	if layout, ok := dual.Of(config.Network); ok {
		e.layout, e.coding = layout, newCoding(layout)
	}
	return e
}

// Laps implements medium.Medium.
func (e *Engine) Laps() int64 { return e.laps }

// Launch implements medium.Medium.
func (e *Engine) Launch(now int64, attempts []retry.Attempt, order []int32, _ int32) error {
	if err := e.RunTo(now); err != nil {
		return err
	}
	if e.period > now {
		return errors.New("tick engine: an attempt starts in a period that is over")
	}
	e.guide.MoveTo(now)
	for rank, i := range order {
		if t := e.begin(&attempts[i], rank); t != nil {
			e.sending = append(e.sending, t)
		}
	}
	return nil
}

// RunTo implements medium.Medium.
func (e *Engine) RunTo(until int64) error {
	for e.period < until && len(e.sending) > 0 && e.err == nil {
		e.stepPeriod()
	}
	e.period = max(e.period, until)
	return e.err
}

// stepPeriod lets each source send a flit on tick 0, and steps each tick in which a flit moves.
func (e *Engine) stepPeriod() {
	e.tick = 0
	for _, t := range e.sending {
		e.send(t)
	}
	e.stepColumns()
	for next := e.lines.Next(); next != math.MaxInt64; next = e.lines.Next() {
		e.tick = int(next - e.origin)
		e.due = e.lines.Collect(next, e.due[:0])
		for _, line := range e.due {
			line.release(e)
		}
		e.stepColumns()
	}
	e.origin += int64(e.tick)
	e.period++
	e.sending = slices.DeleteFunc(e.sending, e.finish)
	e.forgetIdleRouters()
}

func (e *Engine) stepColumns() {
	for column := 0; column < len(e.agenda); column++ { // the agenda grows as flits move on
		for _, el := range e.agenda[column] {
			el.step(e)
		}
		e.agenda[column] = e.agenda[column][:0]
	}
}

// schedule has an element stepped in this tick.
func (e *Engine) schedule(column int, el element) {
	for len(e.agenda) <= column {
		e.agenda = append(e.agenda, nil)
	}
	e.agenda[column] = append(e.agenda[column], el)
}

// transmit puts a flit on a link, and hands it to what is at the far end.
func (e *Engine) transmit(f flit, link topology.Link, column int) {
	end := e.wiring.Follow(link)
	if f.first {
		e.account(&f, link, column, end)
	}
	if end.Router == topology.ToSink {
		e.receive(f, end.Input)
		return
	}
	r := e.routers[end.Router]
	if r == nil {
		r = e.build(end.Router)
		e.routers[end.Router] = r
	}
	f.input, f.laps = int32(end.Input), 0
	r.accept(e, f)
}

func (e *Engine) build(number int) router {
	shape := e.wiring.Node(topology.Node(number))
	if e.layout == nil {
		return &ordinarySwitch{site: site{router: number, column: shape.Stage}}
	}
	return newDualRouter(number, &e.layout.Columns[shape.Stage])
}

// SpareRouters is the number of idle routers that an engine may keep, beyond one for each busy one.
const SpareRouters = 1 << 14

func (e *Engine) forgetIdleRouters() {
	if len(e.routers) > e.sweepAt+SpareRouters {
		maps.DeleteFunc(e.routers, func(_ int, r router) bool { return r.idle(e.period) })
		e.sweepAt = 2 * len(e.routers)
	}
}

func (e *Engine) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}
