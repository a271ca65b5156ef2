package workload

import (
	"iter"
	"slices"
	"strconv"
	"unsafe"

	"gonum.org/v1/gonum/stat"

	"dualnet/topology/hot"
	"dualnet/topology/random"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/draw"
	"dualnet/traffic/pattern"
)

// A matrix's rates are sums, whose last digits must not decide whether a load can be offered.
const (
	exactDigits = 12
	rounding    = 1e-9
)

// synthetic is the plan of traffic that is drawn from a pattern, an arrival process and packet sizes.
type synthetic struct {
	profile traffic.Profile
	pattern pattern.Pattern
	rates   []float64 // of each source at load 1, or one for all
	timing  timing
	sizes   sizes
}

func (s *Settings) planSynthetic(ports traffic.Ports) (traffic.Plan, error) {
	where, err := s.New(ports)
	if err != nil {
		return nil, err
	}
	switch {
	case s.Arrivals == ClosedLoop:
		return s.planClosedLoop(ports, where)
	case s.MessageFlits > 0:
		return s.planMessages(ports, where)
	}
	p, err := s.newSynthetic(ports, where, 1)
	if err != nil {
		return nil, err
	}
	p.profile.Addressed = true
	return p, nil
}

// newSynthetic returns the plan of traffic in which the mean arrival stands for so many packets.
func (s *Settings) newSynthetic(ports traffic.Ports, where pattern.Pattern, packets float64) (*synthetic, error) {
	p := &synthetic{pattern: where, rates: []float64{1}}
	var err error
	if p.sizes, err = s.sizes(); err != nil {
		return nil, err
	}
	if p.timing, err = s.timing(p.sizes.mean * packets); err != nil {
		return nil, err
	}
	if uneven, ok := where.(pattern.Uneven); ok {
		p.rates = uneven.SourceRates()
	}
	p.profile = traffic.Profile{
		Name: s.Pattern, Sources: ports.Sources, Sinks: ports.Sinks,
		LongestPacket: int(p.sizes.longest), MeanPacket: p.sizes.mean, Lengths: p.sizes.shares,
		Loaded: p.timing.loaded(), Finite: !p.timing.loaded() && s.BatchPackets > 0, Memory: p.timing.memory(), Phased: s.Arrivals == Periodic,
	}
	if s.Arrivals == OnOff {
		p.profile.Bursts = p.timing.bursts
	}
	if p.profile.Loaded {
		most := p.timing.maxLoad() / slices.Max(p.rates)
		p.profile.MaxLoad, _ = strconv.ParseFloat(strconv.FormatFloat(most, 'g', exactDigits, 64), 64)
		if silent := 1 - stat.Mean(p.rates, nil); silent > rounding {
			p.profile.Silent = silent
		}
	}
	return p, nil
}

func (p *synthetic) Profile() traffic.Profile { return p.profile }

func (p *synthetic) Start(load float64, seed uint64) (traffic.Workload, error) {
	w, err := p.open(load, seed)
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (p *synthetic) open(load float64, seed uint64) (*openLoop, error) {
	if p.profile.Loaded && !(load >= 0 && load <= p.profile.MaxLoad*(1+rounding)) {
		return nil, setting.Errorf("load", "%g is out of range for this traffic; write a load from 0 to %.6g", load, p.profile.MaxLoad)
	}
	w := &openLoop{
		sources: make([]source, p.profile.Sources), clocks: make([]clock, len(p.rates)),
		choice: p.pattern.Fix(seed), sizes: p.sizes, exp: draw.NewExponential(),
	}
	for i, rate := range p.rates {
		w.clocks[i] = p.timing.clock(load, rate)
	}
	if len(w.clocks) > 1 {
		w.clockMask = -1
	} else if c := &w.clocks[0]; c.process == bernoulli && c.gap.Short() {
		w.gap = &c.gap
		if w.sizes.mix == nil {
			w.anySink = pattern.AnySink(w.choice)
		}
	}
	streams := random.New(seed, "traffic")
	for src := range w.sources {
		w.sources[src].stream = streams.Fork(uint64(src))
		w.clocks[int32(src)&w.clockMask].start(&w.sources[src], &w.exp)
	}
	return w, nil
}

// Demand implements traffic.Demander.
func (p *synthetic) Demand(seed uint64) func(src int) iter.Seq2[int, float64] {
	return p.pattern.Fix(seed).Rates
}

// BusiestSink implements traffic.Demander.
func (p *synthetic) BusiestSink() float64 {
	if dense, ok := p.pattern.(pattern.Dense); ok {
		return dense.BusiestSink(p.profile.Sources)
	}
	return 0
}

// Permutation implements [Permuter].
func (p *synthetic) Permutation(seed uint64) []int {
	table, ok := p.pattern.Fix(seed).(pattern.Table)
	if !ok {
		return nil
	}
	sinks := make([]int, len(table))
	for src, sink := range table {
		sinks[src] = int(sink)
	}
	return sinks
}

// openLoop is sources that create packets whatever the network does.
type openLoop struct {
	sources   []source
	clocks    []clock // source s has clocks[s&clockMask]
	clockMask int32
	choice    pattern.Choice
	sizes     sizes
	exp       draw.Exponential

	gap     *draw.Geometric // nil unless all sources are Bernoulli, at one rate whose gaps are short
	anySink int             // if not 0, those have one size of packet, and send to any of so many sinks
}

func (w *openLoop) Next(src int32) (p traffic.Packet) {
	w.draw(&w.sources[src], src, &p)
	return
}

// Fill implements traffic.Filler.
func (w *openLoop) Fill(heads []traffic.Packet, sources []int32) {
	const few, sparse = 32, 8
	if len(sources) > few && len(sources) < len(w.sources)/sparse {
		fetch(w.sources, sources)
	}
	w.drawAll(w.sources, heads, sources)
}

// fetch only reads the sources at some places. Its loop is so short that the processor has many of
// their misses under way at once, where the loop that draws would wait for each in turn.
//
//go:noinline
func fetch(sources []source, places []int32) (sum int64) {
	for _, place := range places {
		s := hot.At(sources, uint32(place))
		sum += s.tick ^ int64(s.stream)
	}
	return sum
}

// Odds implements traffic.Memoryless.
func (w *openLoop) Odds() []traffic.Odds {
	chance := 0.0
	for i := range w.clocks {
		switch c := &w.clocks[i]; {
		case c.process == silent:
		case c.process != bernoulli || chance != 0 && c.chance != chance:
			return nil
		default:
			chance = c.chance
		}
	}
	odds := slices.Clone(w.sizes.shares)
	for i := range odds {
		odds[i].Chance *= chance
	}
	return odds
}

func (w *openLoop) Ahead(src int32) iter.Seq[traffic.Packet] {
	return func(yield func(traffic.Packet) bool) {
		s := w.sources[src]
		foresee(yield, func(p *traffic.Packet) { w.draw(&s, src, p) })
	}
}

// foresee yields what draw fills in, until that is no packet.
func foresee(yield func(traffic.Packet) bool, draw func(*traffic.Packet)) {
	var p traffic.Packet
	for draw(&p); p.Created != traffic.Never && yield(p); {
		draw(&p)
	}
}

// draw fills in a source's next packet. It returns nothing, because copying a packet whose fields
// were just written stalls the processor for longer than drawing one takes.
func (w *openLoop) draw(s *source, src int32, p *traffic.Packet) {
	p.Src = src
	w.drawAll(unsafe.Slice(s, 1), unsafe.Slice(p, 1), []int32{0})
}

// drawAll fills in the packets at some places, from the sources at those places. It takes the same
// bits for every pattern, so that patterns are compared on the same arrivals.
func (w *openLoop) drawAll(sources []source, packets []traffic.Packet, places []int32) {
	for ; len(places) > 0; places = places[1:] {
		if w.gap != nil {
			n := w.drawQuickly(sources, packets, places)
			if w.anySink == 0 {
				w.finish(sources, packets, places[:n])
			}
			if places = places[n:]; len(places) == 0 {
				return
			}
		}
		w.clocks[packets[places[0]].Src&w.clockMask].step(&sources[places[0]], &w.exp)
		w.finish(sources, packets, places[:1])
	}
}

// finish fills in the packets of sources that have stepped.
func (w *openLoop) finish(sources []source, packets []traffic.Packet, places []int32) {
	for _, place := range places {
		s, p := &sources[place], &packets[place]
		if p.Created, p.Flits = s.tick, w.sizes.longest; s.tick == traffic.Never {
			continue
		}
		if w.sizes.mix != nil {
			p.Flits = w.sizes.mix.Pick(s.stream.Uint64())
		}
		p.Dst, p.Tag = w.choice.Sink(p.Src, s.stream.Uint64())
	}
}

// drawQuickly steps the Bernoulli sources at some places, up to the first whose draw needs a call, and
// counts them. It also finishes their packets if those go to any sink.
func (w *openLoop) drawQuickly(sources []source, packets []traffic.Packet, places []int32) int {
	gap := *w.gap
	for n, place := range places {
		s := hot.At(sources, uint32(place))
		stream := s.stream
		x, ok := w.exp.Try(stream.Uint64())
		if !ok {
			return n
		}
		s.tick += gap.ShortTrials(x)
		if w.anySink == 0 {
			s.stream = stream
			continue
		}
		p := hot.At(packets, uint32(place))
		p.Created, p.Flits, p.Tag = s.tick, w.sizes.longest, 0
		s.stream = stream.After(1)
		p.Dst = int32(s.stream.Last(w.anySink))
	}
	return len(places)
}
