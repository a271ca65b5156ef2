package bufferless

import (
	"cmp"
	"slices"

	"dualnet/photonic/internal/fast"
	"dualnet/photonic/internal/medium"
	"dualnet/sim"
	"dualnet/sim/retry"
	"dualnet/topology/random"
)

// engine is a sim.Engine. In each slot it ranks the attempts that the senders start, has a medium
// settle them, and tells the senders.
type engine struct {
	*model
	config  medium.Config
	medium  medium.Medium
	senders *retry.Senders
	guide   *medium.Guide // tells senders which sinks faults have cut off; nil in a whole network
	noise   *noise        // nil without bit errors
	ranking random.Stream

	order []int32 // the present slot's attempts, by rank
	keys  []rankKey

	lostPasses int64
	losses     [][retry.Causes]int64 // by column
}

// rankKey ranks an attempt by its packet's creation or its source, and then by a draw.
type rankKey struct {
	key           int64
	draw, attempt int32
}

func (m *model) Start(env sim.Env) sim.Engine {
	network, light := m.setup.Network, m.setup.Light
	e := &engine{model: m, ranking: random.New(env.Seed, "arbitration")}
	e.config = medium.Config{
		Network: network, RouterTicks: m.RouterTicks, LinkTicks: m.LinkTicks, Isolated: *m.settings.Slotted, Abort: m.Abort,
		Long: true, Stream: random.New(env.Seed, "routing"), Light: light,
	}
	if env.CountChannels {
		e.config.Channels = medium.NewChannels(network.Wiring)
	}
	e.medium = newMedium(&e.config, m.settings.Engine, nil)
	e.senders = retry.NewSenders(env.Terminals, m.settings.Retry, m.Timing, env.Seed)
	if network.Faults != nil {
		e.guide = medium.NewGuide(&e.config)
		screen := fast.NewScreen(network)
		e.senders.Reaches = func(src, dst int32) bool {
			return e.guide.Faulty && screen != nil && screen.Clears(int(src), int(dst)) || e.guide.Reaches(int(src), int(dst))
		}
	}
	if light != nil && light.Corruption != nil {
		e.noise = &noise{chance: light.Corruption, stream: random.New(env.Seed, "bit errors")}
	}
	return e
}

func (e *engine) Advance(until int64) error {
	if until <= 0 {
		return nil
	}
	last := (until - 1) / e.SlotTicks()
	for slot := e.senders.Next(); slot <= last; slot = e.senders.Next() {
		if err := e.playSlot(slot); err != nil {
			return err
		}
	}
	return e.medium.RunTo(until / e.Period)
}

func (e *engine) playSlot(slot int64) error {
	now := slot * int64(e.Slot)
	if e.guide != nil {
		e.guide.MoveTo(now)
	}
	attempts := e.senders.Starting(slot)
	if len(attempts) == 0 {
		return nil
	}
	e.rank(attempts)
	if err := e.medium.Launch(now, attempts, e.order); err != nil {
		return err
	}
	if err := e.medium.RunTo(now + int64(e.Header) + 1); err != nil {
		return err
	}
	if e.noise != nil {
		e.noise.corrupt(attempts)
	}
	e.count(attempts, e.senders.Settle())
	return nil
}

// rank puts the starting attempts in order.
func (e *engine) rank(attempts []retry.Attempt) {
	e.order = medium.Resized(e.order, len(attempts))
	order := e.order
	if e.ranking = shuffle(order, e.ranking); e.settings.Arbitration == Random {
		return
	}
	e.keys = medium.Resized(e.keys, len(attempts))
	for i := range attempts {
		e.keys[i] = rankKey{int64(attempts[i].Src), order[i], int32(i)}
		if e.settings.Arbitration == Oldest {
			e.keys[i].key = e.senders.Created(i)
		}
	}
	slices.SortFunc(e.keys, func(a, b rankKey) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return int(a.draw - b.draw)
	})
	for rank, k := range e.keys {
		order[rank] = k.attempt
	}
}

// shuffle fills a list with its indexes in random order, inside out. It returns the rest of the stream.
//
//go:noinline
func shuffle(order []int32, stream random.Stream) random.Stream {
	for i := range order {
		j := stream.IntN(i + 1)
		order[i] = order[j]
		order[j] = int32(i)
	}
	return stream
}

// count notes where and why some attempts were lost.
func (e *engine) count(attempts []retry.Attempt, lost []int32) {
	for _, i := range lost {
		a := &attempts[i]
		for int(a.Column) >= len(e.losses) {
			e.losses = append(e.losses, [retry.Causes]int64{})
		}
		e.losses[a.Column][a.Cause]++
		e.lostPasses += int64(a.Hops)
	}
}

func (e *engine) InFlight() int64 { return e.senders.InFlight() }

func (e *engine) Counters() sim.Counters {
	c := sim.Counters{LostPasses: e.lostPasses, Laps: e.medium.Laps()}
	c.Resends, c.ResentFlits = e.senders.Resends()
	for column, counts := range e.losses {
		stage, layer := Place(e.setup.Network, column)
		for cause, count := range counts[:retry.BitError] {
			if count > 0 {
				c.Losses = append(c.Losses, sim.Loss{Stage: stage, Layer: layer, Cause: retry.Cause(cause).String(), Count: count})
			}
		}
	}
	if len(e.losses) > 0 && e.losses[0][retry.BitError] > 0 { // these have no column
		c.Losses = append(c.Losses, sim.Loss{Cause: retry.BitError.String(), Count: e.losses[0][retry.BitError]})
	}
	if e.config.Channels != nil {
		c.Channels = slices.Clone(e.config.Channels.Flits)
	}
	return c
}

// noise decides which packets arrive with a wrong bit. It remembers recent chances, since they
// are dear to work out and few losses occur.
type noise struct {
	chance func(loss, flits int32) float64
	stream random.Stream
	recent [1 << 10]struct {
		loss, flits int32
		chance      float64
	}
}

// corrupt gives some of the attempts that reached their sinks a bit error.
func (n *noise) corrupt(attempts []retry.Attempt) {
	for i := range attempts {
		if a := &attempts[i]; a.Cause == retry.Delivered && n.corrupts(a.Loss, a.Flits) {
			a.Cause = retry.BitError
		}
	}
}

func (n *noise) corrupts(loss, flits int32) bool {
	known := &n.recent[random.Mix(uint64(loss)<<32|uint64(flits))%uint64(len(n.recent))]
	if known.loss != loss || known.flits != flits {
		known.loss, known.flits, known.chance = loss, flits, n.chance(loss, flits)
	}
	return n.stream.Float64() < known.chance
}
