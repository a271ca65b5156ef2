package tick

import (
	"cmp"
	"slices"

	"dualnet/photonic/internal/medium"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/dual"
)

// site is one output of a router.
type site struct{ router, column, output int }

// hold is the right to use something. An attempt's first flit takes it if it is free, and the
// attempt keeps it to its end. Later flits can use only what the first has taken.
type hold struct{ by *transmission }

func (h *hold) free(period int64) bool { return h.by == nil || h.by.end <= period }

func (h *hold) admits(f *flit, period int64) bool {
	if f.first && h.free(period) {
		h.by = f.of
	}
	return h.by == f.of
}

// tickHolds is a hold for each tick number.
type tickHolds []tickHold

type tickHold struct {
	tick int
	hold
}

// now returns the hold of the present tick.
func (holds *tickHolds) now(e *Engine) *hold {
	i := slices.IndexFunc(*holds, func(h tickHold) bool { return h.tick == e.tick })
	if i < 0 {
		i, *holds = len(*holds), append(*holds, tickHold{tick: e.tick})
	}
	return &(*holds)[i].hold
}

// contenders is the flits that are at an element in this tick.
type contenders []flit

// add adds a flit, and has the element stepped.
func (c *contenders) add(e *Engine, f flit, column int, el element) {
	if len(*c) == 0 {
		e.schedule(column, el)
	}
	*c = append(*c, f)
}

// take removes the flits and returns them, highest rank first. They are valid until the next add.
func (c *contenders) take() []flit {
	flits := *c
	*c = flits[:0]
	slices.SortFunc(flits, func(a, b flit) int {
		return cmp.Or(cmp.Compare(a.of.start, b.of.start), cmp.Compare(a.of.rank, b.of.rank))
	})
	return flits
}

// usage tells when a router can be forgotten.
type usage struct{ until int64 }

func (u *usage) note(f *flit)           { u.until = max(u.until, f.of.end) }
func (u *usage) idle(period int64) bool { return u.until <= period }

// dualRouter is a router of a dual network. A switch has a demultiplexer on each input and p
// outputs. A bus and a multiplexer have one output, which all inputs share.
type dualRouter struct {
	usage
	number  int
	column  *dual.Column
	inputs  []demultiplexer // none if there is one output
	outputs []*output       // nil until a flit comes
}

func newDualRouter(number int, column *dual.Column) *dualRouter {
	r := &dualRouter{number: number, column: column, outputs: make([]*output, column.Shape.Outputs)}
	if column.Element == dual.Switch {
		r.inputs = slices.Repeat(demultiplexers(column.Steered-1, 1), column.Shape.Inputs)
	}
	return r
}

func (r *dualRouter) accept(e *Engine, f flit) {
	r.note(&f)
	number := 0
	if r.inputs != nil {
		var passes bool
		if number, passes = r.inputs[f.input].steer(e, &f); !passes {
			return
		}
	}
	if r.outputs[number] == nil {
		r.outputs[number] = &output{
			site: site{r.number, r.column.Shape.Stage, number}, delay: r.column.Delay, singlePass: r.column.Element == dual.Multiplexer,
			onward: demultiplexers(r.column.Steered, e.coding.digits(r.column.Shape.Branches)),
		}
	}
	out := r.outputs[number]
	e.reach(&f, out.site)
	out.contenders.add(e, f, out.column, out)
}

// output is a multiplexer: either a single-pass one, or a switch's, with feedback through delay lines.
type output struct {
	site
	contenders contenders
	onward     []demultiplexer // between it and the next column

	singlePass bool
	whole      hold // of a single-pass multiplexer

	ticks tickHolds    // of a switch's output
	delay int          // 0 without delay lines
	lines []*delayLine // those that flits have entered
}

func (o *output) step(e *Engine) {
	flits := o.contenders.take()
	for i := range flits {
		if o.singlePass {
			o.passOrBlock(e, &flits[i])
		} else {
			o.passOrDelay(e, &flits[i])
		}
	}
}

// passOrBlock is the rule of a single-pass multiplexer.
func (o *output) passOrBlock(e *Engine, f *flit) {
	if o.whole.admits(f, e.period) {
		o.pass(e, f)
	} else {
		e.lose(f, o.site, retry.Mux)
	}
}

// passOrDelay is the rule of a dual switch.
func (o *output) passOrDelay(e *Engine, f *flit) {
	switch {
	case o.ticks.now(e).admits(f, e.period):
		o.pass(e, f)
	case o.delay == 0:
		e.lose(f, o.site, retry.Collision)
	case e.tick+o.delay >= e.layout.Settings.Period:
		e.lose(f, o.site, retry.Overrun)
	case !o.line(f.input).entrance.now(e).admits(f, e.period):
		e.lose(f, o.site, retry.LineBusy)
	default:
		o.line(f.input).enter(e, *f)
	}
}

func (o *output) pass(e *Engine, f *flit) {
	e.note(Passed, f, o.site, retry.Delivered)
	if branch, passes := e.spread(o.onward, f); passes {
		e.transmit(*f, topology.Link{From: topology.Node(o.router), Output: o.output, Branch: branch}, o.column)
	}
}

func (o *output) line(input int32) *delayLine {
	i := slices.IndexFunc(o.lines, func(l *delayLine) bool { return l.input == input })
	if i < 0 {
		i, o.lines = len(o.lines), append(o.lines, &delayLine{output: o, input: input})
	}
	return o.lines[i]
}

// delayLine brings the flits of one input back to an output some ticks later.
type delayLine struct {
	output   *output
	input    int32
	entrance tickHolds
	flits    []flit // in the order in which they come out
}

func (l *delayLine) enter(e *Engine, f flit) {
	e.note(Delayed, &f, l.output.site, retry.Delivered)
	if f.laps++; f.first {
		e.laps++
	}
	l.flits = append(l.flits, f)
	e.lines.Add(e.origin+int64(e.tick+l.output.delay), l)
}

func (l *delayLine) release(e *Engine) {
	l.output.contenders.add(e, l.flits[0], l.output.column, l.output)
	l.flits = slices.Delete(l.flits, 0, 1)
}

// ordinarySwitch is a router of a classic network. Its routing may choose among outputs, so a
// first flit carries a label for the routing to read, and sets its input's way for the rest.
type ordinarySwitch struct {
	usage
	site
	contenders contenders
	outputs    map[int]hold
	ways       map[int32]way // by input
}

type way struct {
	link  topology.Link
	cause retry.Cause
}

func (s *ordinarySwitch) accept(e *Engine, f flit) {
	s.note(&f)
	e.reach(&f, s.site)
	s.contenders.add(e, f, s.column, s)
}

func (s *ordinarySwitch) step(e *Engine) {
	if s.ways == nil {
		s.outputs, s.ways = map[int]hold{}, map[int32]way{}
	}
	flits := s.contenders.take()
	for i := range flits {
		f := &flits[i]
		if f.first {
			s.setWay(e, f)
		}
		w, at := s.ways[f.input], s.site
		if at.output = w.link.Output; w.cause != retry.Delivered {
			e.lose(f, at, w.cause)
			continue
		}
		e.note(Passed, f, at, retry.Delivered)
		e.transmit(*f, w.link, s.column)
	}
}

func (s *ordinarySwitch) setWay(e *Engine, f *flit) {
	var w way
	w.link, w.cause = e.guide.Step(topology.Node(s.router), &f.of.traveller, func(output int) bool {
		h := s.outputs[output]
		return h.free(e.period)
	})
	switch s.ways[f.input] = w; w.cause {
	case retry.Delivered:
		s.outputs[w.link.Output] = hold{f.of}
	case retry.Unreachable:
		e.fail(medium.Astray(f.of.traveller.Trip))
	}
}
