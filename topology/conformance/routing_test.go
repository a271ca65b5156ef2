package conformance

import (
	"fmt"
	"slices"
	"testing"

	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/fault"
	"dualnet/topology/internal/graph"
	"dualnet/topology/internal/nettest"
)

// tracer follows every path of a routing, and checks each step against the contract.
type tracer struct {
	*testing.T
	network *topology.Network
	routing topology.Routing
	ended   map[stop]bool // false while the paths from there are being followed
}

type stop struct {
	at   topology.Node
	trip topology.Trip
}

// reaches reports whether the routing offers a pair any path. Each must then end at the sink.
func (t *tracer) reaches(src, dst int) bool {
	plans, served := max(1, t.routing.Traits().Plans), 0
	for plan := range plans {
		if t.follow(topology.Source(src), topology.Trip{Src: src, Dst: dst, State: uint32(plan)}) {
			served++
		}
	}
	if served != 0 && served != plans {
		t.Fatalf("%d→%d: only %d of %d plans have a path", src, dst, served, plans)
	}
	return served > 0
}

func (t *tracer) follow(at topology.Node, trip topology.Trip) bool {
	here, hops := stop{at, trip}, t.routing.Hops(at, trip, nil)
	if analysis.IgnoresSource(t.routing) && !at.IsSource() {
		if here.trip.Src = 0; !slices.Equal(hops, t.routing.Hops(at, here.trip, nil)) {
			t.Fatalf("%+v at %d: the hops depend on the source", trip, at)
		}
	}
	if ended, seen := t.ended[here]; seen {
		if !ended {
			t.Fatalf("%+v goes round in a loop through %d", trip, at)
		}
		return true
	}
	t.ended[here] = false
	t.checkChoice(at, trip, hops)
	for _, hop := range hops {
		link, shape := hop.From(at), t.network.Wiring.Node(at)
		if link.Output < 0 || link.Output >= shape.Outputs || link.Branch < 0 || link.Branch >= shape.Branches {
			t.Fatalf("%+v at %d: %+v is no link", trip, at, hop)
		}
		end := t.network.Wiring.Follow(link)
		switch trip.State = hop.State; {
		case end.Router == topology.Unwired || t.network.Faults != nil && t.routing == t.network.Detour && t.network.Faults.Cuts(link, end):
			t.Fatalf("%+v takes %+v, which is unwired or has failed", trip, link)
		case end.Router == topology.ToSink && end.Input != trip.Dst:
			t.Fatalf("%+v reaches sink %d", trip, end.Input)
		case end.Router != topology.ToSink && !t.follow(topology.Node(end.Router), trip):
			t.Fatalf("%+v comes to a dead end at %d", trip, end.Router)
		}
	}
	t.ended[here] = true
	return len(hops) > 0
}

func (t *tracer) checkChoice(at topology.Node, trip topology.Trip, hops []topology.Hop) {
	traits := t.routing.Traits()
	if traits.Selection == topology.Single && len(hops) > 1 {
		t.Fatalf("%+v at %d has a choice of %v", trip, at, hops)
	}
	for _, hop := range hops {
		if hop.Class < topology.AnyClass || int(hop.Class) >= traits.Classes || hop.Escape && traits.Selection != topology.Adaptive {
			t.Fatalf("%+v at %d: %+v does not fit %+v", trip, at, hop, traits)
		}
	}
	if steering, ok := t.routing.(topology.Steering); ok && !at.IsSource() && steering.Output(int(at), trip.Dst) != int(hops[0].Output) {
		t.Fatalf("%+v at %d is steered otherwise than by %+v", trip, at, hops[0])
	}
	if escaping, ok := t.routing.(topology.Escaping); ok {
		usual := hops[:max(0, slices.IndexFunc(hops, func(hop topology.Hop) bool { return hop.Escape }))]
		if got := escaping.UsualHops(at, trip, nil); !slices.Equal(got, usual) {
			t.Fatalf("%+v at %d has the usual hops %v among %v", trip, at, got, hops)
		}
		for _, hop := range hops {
			arrives := t.network.Wiring.Follow(hop.From(at)).Router == topology.ToSink
			if arrives && (len(hops) > 1 || hop.Class != topology.AnyClass) {
				t.Fatalf("%+v at %d arrives by one of %v", trip, at, hops)
			}
		}
	}
	if fanning, ok := t.routing.(topology.Fanning); ok && !at.IsSource() {
		var listed []topology.Hop
		fan := fanning.Fan(int(at), trip.Dst)
		for i := range fan.Count {
			if fan.Has(i) {
				listed = topology.AppendHop(listed, fan.First+i, topology.AnyClass, 0)
			}
		}
		if fan.Count > 0 && !slices.Equal(listed, hops) {
			t.Fatalf("%+v at %d has the fan %v, and the hops %v", trip, at, fan, hops)
		}
	}
}

// connected returns the sinks that a source can reach over the wiring that works.
func connected(network *topology.Network, src int) map[int]bool {
	sinks, seen := map[int]bool{}, map[int]bool{}
	var spread func(topology.Link, topology.End)
	spread = func(l topology.Link, end topology.End) {
		switch {
		case network.Faults != nil && network.Faults.Cuts(l, end):
		case end.Router == topology.ToSink:
			sinks[end.Input] = true
		case !seen[end.Router]:
			seen[end.Router] = true
			graph.Links(network.Wiring, topology.Node(end.Router), spread)
		}
	}
	graph.Links(network.Wiring, topology.Source(src), spread)
	return sinks
}

// checkRoutes requires that exactly the connected pairs are served, and that a claim to be free
// of deadlock holds. It returns the number of the other pairs.
func checkRoutes(t *testing.T, network *topology.Network) (unreachable int) {
	size := network.Wiring.Size()
	trace := tracer{t, network, network.FinalRouting(), map[stop]bool{}}
	for src := range size.Sources {
		sinks := connected(network, src)
		unreachable += size.Sinks - len(sinks)
		for dst := range size.Sinks {
			if trace.reaches(src, dst) != sinks[dst] {
				t.Fatalf("%d→%d: connected is %t, and the routing says otherwise", src, dst, sinks[dst])
			}
		}
	}
	if found := analysis.FindCycle(t.Context(), network, 0); trace.routing.Traits().DeadlockFree && found.Verdict != analysis.DeadlockFree {
		t.Errorf("%s: %v", found.Reason, found.Cycle)
	}
	return unreachable
}

func TestAllPairsAreReachedWithoutDeadlock(t *testing.T) {
	eachRouting(t, func(t *testing.T, words string) {
		if unreachable := checkRoutes(t, nettest.Build(t, words)); unreachable != 0 {
			t.Errorf("%d pairs are not connected", unreachable)
		}
	})
}

func TestDefaultRoutingsAreDeadlockFree(t *testing.T) {
	for _, s := range specimens() {
		if traits := nettest.Build(t, s.words).Routing.Traits(); !traits.DeadlockFree {
			t.Errorf("%s has %+v", s.words, traits)
		}
	}
}

// withFaults returns the settings of some faults that a network can have.
func withFaults(t *testing.T, words string) []string {
	network := nettest.Build(t, words)
	if _, scheduled := network.Routing.(topology.Scheduler); scheduled {
		return nil
	}
	if network.Cost.Channels.Sign() == 0 {
		return []string{words + " faults.channels=s1/0,0-d2"}
	}
	return []string{
		fmt.Sprintf("%s faults.random_channels=%d faults.seed=%d", words, network.Cost.Channels.Int64()/5+1, len(words)),
		fmt.Sprintf("%s faults.random_channels=2 faults.random_switches=1 faults.from_tick=60 faults.seed=%d", words, len(words)),
	}
}

func TestFaultsCutOffOnlyThePairsThatTheyMust(t *testing.T) {
	eachRouting(t, func(t *testing.T, words string) {
		for _, words := range withFaults(t, words) {
			network := nettest.Build(t, words)
			if before, after := network.Routing.Traits(), network.Detour.Traits(); before.Classes != after.Classes {
				t.Fatalf("%s: %+v becomes %+v", words, before, after)
			}
			if got, want := fault.UnreachablePairs(network), checkRoutes(t, network); got.Int64() != int64(want) {
				t.Errorf("%s: %d pairs are counted as unreachable, want %d", words, got, want)
			}
		}
	})
}

func TestRoutingDoesNotAllocate(t *testing.T) {
	eachRouting(t, func(t *testing.T, words string) {
		for _, words := range append(withFaults(t, words), words) {
			network, hops := nettest.Build(t, words), make([]topology.Hop, 0, 256)
			routing, size := network.FinalRouting(), network.Wiring.Size()
			if allocations := testing.AllocsPerRun(1, func() {
				for dst := range size.Sinks {
					at, trip := topology.Source(size.Sources-1), topology.Trip{Src: size.Sources - 1, Dst: dst}
					for hops = routing.Hops(at, trip, hops[:0]); len(hops) > 0; hops = routing.Hops(at, trip, hops[:0]) {
						end := network.Wiring.Follow(hops[0].From(at))
						if at, trip.State = topology.Node(end.Router), hops[0].State; end.Router == topology.ToSink {
							break
						}
					}
				}
			}); allocations > 0 {
				t.Errorf("%s: %v allocations", words, allocations)
			}
		}
	})
}
