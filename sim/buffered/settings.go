// Package buffered is the engine for input-queued routers with virtual channels (VCs) and
// credits: store-and-forward, cut-through and wormhole switching, on any network. A router is
// either ideal or has BookSim's pipeline. docs/routers.md gives the rules.
//
// The engine visits no idle part. It keeps lists of the VCs that can act in a tick, and a VC
// that cannot sleeps until a flit, a credit or a timer wakes it. Each contest hears every bidder
// before its winner acts, so no result depends on the order of a list or on the number of cores.
//
// The state is flat tables (layout.go), cut into tiles (cut.go) that reach each other only by
// events. tile.step is one tick of one tile, and a schedule says how far one may run ahead.
package buffered

import (
	"cmp"
	"fmt"
	"math"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology"
	"dualnet/topology/setting"
)

// Router is a router's design.
type Router string

// The designs of router.
const (
	Ideal   Router = "ideal"
	BookSim Router = "booksim"
)

// Allocator is how a BookSim router matches requests to VCs, or to the switch.
type Allocator string

// The allocators. All their arbiters are round-robin.
const (
	InputFirst  Allocator = "separable-input-first"
	OutputFirst Allocator = "separable-output-first"
	ISLIP       Allocator = "islip"
)

// Settings is the engine's [sim.Spec].
type Settings struct {
	VCs         int    `key:"vcs" min:"1" max:"128" derived:"2; 1 on a crossbar; more if the routing, or a way round faults, needs them" help:"Virtual channels at each router input."`
	BufferFlits int    `key:"buffer_flits" min:"1" max:"1000000000" derived:"8, or two packets if that is more and the switching needs whole ones" help:"Buffer of each virtual channel, in each lane."`
	Router      Router `key:"router" default:"ideal" choices:"ideal|booksim" help:"An ideal router is pipelined and leaves no bubbles. A booksim router has the stages, allocators and terminals of BookSim's input-queued router."`
	EscapeTicks *int   `key:"escape_ticks" min:"0" max:"1000000000" derived:"four mean packets, or 32 flits if that is more, and a credit loop" help:"Ticks for which a head waits for a shortest path, before it may escape by a link that is on none. It applies to adaptive routing with an up*/down* escape."`
	Pipeline
}

// Pipeline is the settings of a BookSim router. The defaults are BookSim's.
type Pipeline struct {
	RoutingTicks        *int      `key:"routing_ticks" default:"1" min:"0" max:"1000" help:"With router: booksim, the routing stage; 0 is lookahead routing."`
	VCAllocTicks        int       `key:"vc_alloc_ticks" default:"1" min:"1" max:"1000" help:"With router: booksim, the stage that allocates virtual channels."`
	SwitchAllocTicks    int       `key:"switch_alloc_ticks" default:"1" min:"1" max:"1000" help:"With router: booksim, the stage that allocates the switch."`
	SwitchTicks         int       `key:"switch_ticks" default:"1" min:"1" max:"1000" help:"With router: booksim, the time to cross the switch."`
	Speculative         bool      `key:"speculative" default:"false" help:"With router: booksim, a head asks for the switch while it asks for a virtual channel."`
	CreditTicks         int       `key:"credit_ticks" default:"0" min:"0" max:"1000" help:"With router: booksim, the time to process a credit."`
	WaitForTailCredit   bool      `key:"wait_for_tail_credit" default:"false" help:"With router: booksim, a virtual channel is granted again only when its buffer is empty."`
	VCAllocator         Allocator `key:"vc_allocator" default:"islip" choices:"separable-input-first|separable-output-first|islip" help:"With router: booksim, how virtual channels are allocated."`
	SwitchAllocator     Allocator `key:"switch_allocator" default:"islip" choices:"separable-input-first|separable-output-first|islip" help:"With router: booksim, how the switch is allocated."`
	AllocatorIterations int       `key:"allocator_iterations" default:"1" min:"1" max:"64" help:"With router: booksim, the iterations of an islip allocator."`
}

func isPipelineKey(key string) bool {
	switch key {
	case "routing_ticks", "vc_alloc_ticks", "switch_alloc_ticks", "switch_ticks", "speculative", "credit_ticks",
		"wait_for_tail_credit", "vc_allocator", "switch_allocator", "allocator_iterations":
		return true
	}
	return false
}

// Ignores implements [sim.Spec].
func (s *Settings) Ignores(key string, setup sim.Setup) string {
	switch {
	case key == "escape_ticks" && !setup.Network.Routing.Traits().Strays:
		return "applies only to adaptive routing with an up*/down* escape, as on a custom network"
	case s.Router != BookSim && isPipelineKey(key):
		return "applies only to router: booksim"
	case s.Router == BookSim && key == "router_ticks":
		return "applies only to router: ideal; a booksim router's delay is routing_ticks + vc_alloc_ticks + switch_alloc_ticks + switch_ticks"
	case key == "allocator_iterations" && s.VCAllocator != ISLIP && s.SwitchAllocator != ISLIP:
		return "applies only where vc_allocator or switch_allocator is islip"
	}
	return ""
}

// Plan implements [sim.Spec].
func (s *Settings) Plan(setup sim.Setup) (sim.Model, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	census, err := fabric.Measure(setup.Network)
	if err != nil {
		return nil, err
	}
	timing := fabric.NewTiming(setup)
	longest := int(timing.Periods(float64(setup.Traffic.LongestPacket)))
	if err := cmp.Or(s.check(setup, timing), s.planVCs(setup.Network), s.planBuffer(setup.Flow.Switching, longest)); err != nil {
		return nil, err
	}
	if (max(census.Links, census.Inputs)+census.Nodes)*int64(s.VCs) > math.MaxInt32/2 {
		return nil, setting.Errorf("vcs", "%d at each of %d inputs is too many for memory; write fewer, or choose a smaller network", s.VCs, census.Inputs)
	}
	if longest <= s.BufferFlits {
		setup.Network = fabric.ForWholePackets(setup.Network)
	}
	m := &model{network: setup.Network, census: census, profile: setup.Traffic, rules: newRules(s, setup)}
	length := longestLink(setup.Network.Wiring)
	if delay := length * timing.Link; delay > longestDelay {
		return nil, setting.Errorf("link_ticks", "%d makes the longest link take %d ticks, and the most is %d; write a smaller number, or shorten that link",
			timing.Link, delay, longestDelay)
	}
	m.reach = m.reachOf(length)
	m.planPatience(s, length)
	m.linkShare = m.shareOfLink(length)
	return m, nil
}

// shareOfLink returns sim.Facts.LinkShare, given the longest link's length.
func (m *model) shareOfLink(length int64) float64 {
	vcs, buffer, period, loop := float64(m.vcs), float64(m.buffer), float64(m.Period), float64(m.creditLoop(length))
	share := min(1, vcs*buffer*period/loop)
	if m.profile.OneLength() {
		flits := m.Periods(m.profile.MeanPacket)
		sending, held := flits*period, loop+(flits-1)*period // ticks, of a link and of a whole packet's room
		if m.store {
			held += (flits - 1) * period
		}
		ofPackets := vcs * math.Floor(buffer/flits) * sending / held
		if !m.whole { // a source sends one worm at a time
			stalls, _ := m.Stalls(1, 2, m.profile.MeanPacket, m.buffer, m.creditLoop(1))
			ofPackets = sending / (sending + stalls)
		}
		const noticeable = 0.85 // the default buffers lose less
		if ofPackets < noticeable || share < 1 {
			share = min(share, ofPackets)
		}
	}
	if share == 1 {
		return 0
	}
	return share
}

// longestLink returns the greatest End.Length among the first links. It is quick at any size.
func longestLink(wiring topology.Wiring) int64 {
	longest, budget := 1, 1<<17
	if wiring.Size().Layered { // its links are alike, and a sweep asks thousands of times
		budget = 1 << 6
	}
	for router := 0; router < wiring.Size().Routers && budget > 0; router++ {
		outputs := min(budget, wiring.Node(topology.Node(router)).Outputs)
		for output := range outputs {
			longest = max(longest, wiring.Follow(topology.Link{From: topology.Node(router), Output: output}).Length)
		}
		budget -= outputs
	}
	return int64(longest)
}

func (s *Settings) check(setup sim.Setup, timing fabric.Timing) error {
	switching, spread := setup.Flow.Switching, setup.Traffic.Spread
	switch {
	case !switching.Buffered():
		return setting.Errorf("switching", "%s needs no buffered routers; write wormhole, cut-through or store-and-forward", switching)
	case setup.Traffic.Copied():
		return setting.Errorf("queues", "fifo routers cannot copy packets, which a %s multicast needs; "+
			"write queues: output, or send the multicast as unicasts", spread)
	case setup.Network.Wiring.Size().Sources > 1<<sourceBits:
		return setting.Errorf("topology", "buffered routers serve at most %d ports; choose a smaller network", 1<<sourceBits)
	case s.Router == Ideal && timing.Router+timing.Link == 0:
		return setting.Errorf("router_ticks", "is 0, and so is link_ticks, but a buffered hop takes time; make one of them at least 1")
	case s.Router == Ideal:
		return setup.CheckLinks()
	case switching != sim.Wormhole:
		return setting.Errorf("router", "a booksim router has only wormhole switching; write switching: wormhole, or router: ideal for %s", switching)
	case timing.Period > 1:
		return setting.Errorf("router", "a booksim router moves a flit in every tick, and this network has a period of %d; write router: ideal", timing.Period)
	}
	return nil
}

func (s *Settings) planVCs(network *topology.Network) error {
	traits := network.Routing.Traits()
	classes, spare := max(1, traits.Classes), traits.Spare
	switch {
	case classes > mostVCs:
		return setting.Errorf("routing", "%s needs %d virtual channels here, and a router has at most %d; choose another routing or a smaller network",
			traits.Name, classes, mostVCs)
	case s.VCs == 0 && network.Topology == "crossbar":
		s.VCs = classes
	case s.VCs == 0:
		s.VCs = max(2, classes-spare) + spare
	case s.VCs < classes:
		remedy := fmt.Sprintf("write vcs: %d or more", classes)
		if r, ok := network.Routing.(interface{ FewerClasses() string }); ok && r.FewerClasses() != "" {
			remedy += ", or write " + r.FewerClasses()
		}
		if spare > 0 {
			remedy = fmt.Sprintf("faults account for %d of them; %s", spare, remedy)
		}
		return setting.Errorf("vcs", "%d is too few: %s routing needs %d classes of virtual channel to avoid deadlock; %s",
			s.VCs, traits.Name, classes, remedy)
	}
	return nil
}

func (s *Settings) planBuffer(switching sim.Switching, longest int) error {
	const usual, most = 8, 1_000_000_000
	switch {
	case switching == sim.Wormhole:
		s.BufferFlits = cmp.Or(s.BufferFlits, usual)
	case s.BufferFlits == 0 && 2*longest <= most:
		s.BufferFlits = max(usual, 2*longest)
	case s.BufferFlits < longest:
		return setting.Errorf("buffer_flits", "%d is too small: %s switching needs room for a whole packet of %d flits; "+
			"write buffer_flits: %d or more, or switching: wormhole", s.BufferFlits, switching, longest, longest)
	}
	return nil
}
