package bufferless

import (
	"cmp"
	"slices"

	"dualnet/photonic/internal/medium"
	"dualnet/photonic/internal/tick"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/random"
	"dualnet/topology/setting"
)

// Flow is one attempt from a port to a port.
type Flow struct {
	Src, Dst int
	Start    int32 // period
	Flits    int32 // zero stands for 1
}

// The limits of a flow.
const (
	LatestStart = 1_000_000_000
	MostFlits   = 1_000_000
)

// Cause is why a flow was lost, or Delivered. Its String is the name that results use.
type Cause = retry.Cause

// What can become of a flow.
const (
	Delivered   = retry.Delivered
	Overrun     = retry.Overrun
	LineBusy    = retry.LineBusy
	Collision   = retry.Collision
	Mux         = retry.Mux
	Unreachable = retry.Unreachable
)

// Outcome is what became of a flow.
type Outcome struct {
	Tick  int32 // the tick number on arrival, if it was delivered
	Stage int32 // of the switch at which it was lost, from 1; else 0
	Layer int16 // of the multiplexer at which it was lost, from 1; else 0
	Cause Cause
}

// Delivered reports whether the flow reached its sink.
func (o Outcome) Delivered() bool { return o.Cause == Delivered }

// Event is one thing that happens to one flit in the tick engine.
type Event = tick.Event

// Options is how flows are sent. The zero value uses the fast engine.
type Options struct {
	Engine Engine
	Seed   uint64 // for a routing that draws its paths
	// Visit, if not nil, hears of each router that a source's flow reaches, in the order of its path.
	Visit func(src, router int)
	// Observe, if not nil, hears of all that happens to each flit. It needs the tick engine.
	Observe func(Event)
}

// Send sends each flow once, and returns their outcomes in the same order. No two may have the
// same source; the lowest source has the highest rank. All faults have happened. An adaptive
// routing takes the first path that is free to its end, and a scheduled one is given the flows beforehand.
// Signals take no time on the way, so flows that overlap in time contend wherever they share a channel.
//
// Time and memory follow the flows and not the size of the network. Bad flows give a *setting.Error.
func Send(network *topology.Network, flows []Flow, options Options) ([]Outcome, error) {
	if err := Check(network, options.Engine); err != nil {
		return nil, err
	}
	const fewFlows, mostPasses = 1 << 12, 1 << 22 // each pass may build a router of some hundred bytes
	if options.Engine == Tick && len(flows) > fewFlows {
		if path, _ := survey(network, 1, 0); int64(len(flows))*path.routers > mostPasses {
			return nil, setting.Errorf("engine", "tick can carry at most %d flows at once through this network, not %d; use the fast engine",
				mostPasses/path.routers, len(flows))
		}
	}
	order, err := launchOrder(network.Wiring.Size(), flows)
	if err != nil {
		return nil, err
	}
	if network, err = forFlows(network, flows, order); err != nil {
		return nil, err
	}
	timing, attempts := timingOf(network), make([]retry.Attempt, len(flows))
	var end int64
	for i, f := range flows {
		flits := max(1, f.Flits)
		attempts[i] = retry.Attempt{Src: f.Src, Dst: f.Dst, Flits: flits, Periods: timing.Periods(flits)}
		end = max(end, int64(f.Start)+int64(attempts[i].Periods))
	}
	m := newMedium(&medium.Config{
		Network: network, Isolated: len(flows) == 0 || flows[order[0]].Start == flows[order[len(order)-1]].Start,
		Stream: random.New(options.Seed, "routing"), Visit: options.Visit, Senders: len(flows),
	}, options.Engine, options.Observe)
	for from, to := 0, 0; from < len(order); from = to {
		start := flows[order[from]].Start
		for to < len(order) && flows[order[to]].Start == start {
			to++
		}
		if err := m.Launch(int64(start), attempts, order[from:to], retry.Uneven); err != nil {
			return nil, err
		}
	}
	if err := m.RunTo(end); err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(flows))
	for i := range outcomes {
		outcomes[i] = outcomeOf(network, &attempts[i])
	}
	return outcomes, nil
}

// launchOrder checks the flows, and returns their indexes by start and then by source.
func launchOrder(size topology.Size, flows []Flow) ([]int32, error) {
	order := make([]int32, len(flows))
	for i, f := range flows {
		switch {
		case f.Src < 0 || f.Src >= size.Sources || f.Dst < 0 || f.Dst >= size.Sinks:
			return nil, setting.Errorf("flows", "%d→%d names a port that the network lacks; sources run from 0 to %d, and sinks from 0 to %d",
				f.Src, f.Dst, size.Sources-1, size.Sinks-1)
		case f.Start < 0 || f.Start > LatestStart || f.Flits < 0 || f.Flits > MostFlits:
			return nil, setting.Errorf("flows", "%d→%d must start in a period from 0 to %d, and have 1 to %d flits", f.Src, f.Dst, LatestStart, MostFlits)
		}
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(flows[a].Src, flows[b].Src) })
	for i := 1; i < len(order); i++ {
		if src := flows[order[i]].Src; src == flows[order[i-1]].Src {
			return nil, setting.Errorf("flows", "source %d is listed twice; a source sends one flow", src)
		}
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(flows[a].Start, flows[b].Start), cmp.Compare(flows[a].Src, flows[b].Src))
	})
	return order, nil
}

func outcomeOf(network *topology.Network, a *retry.Attempt) Outcome {
	switch a.Cause {
	case Delivered:
		return Outcome{Tick: a.Late}
	case Unreachable:
		return Outcome{Cause: Unreachable}
	}
	stage, layer := Place(network, int(a.Column))
	return Outcome{Stage: int32(stage), Layer: int16(layer), Cause: a.Cause}
}
