// Package queued is the engine for routers that keep waiting packets at their outputs, or in
// virtual output queues matched by iSLIP. Output-queued routers can also copy multicasts,
// combine requests for one address, and compute in the channel.
//
// It works on whole packets, and only when one arrives or a channel falls free.
package queued

import (
	"math/bits"

	"dualnet/sim"
	"dualnet/sim/internal/fabric"
	"dualnet/topology/setting"
	"dualnet/traffic"
)

// Settings is the engine's sim.Spec.
type Settings struct {
	BufferFlits int       `key:"buffer_flits" min:"1" max:"1000000" derived:"unbounded" help:"Size of each output queue or virtual output queue."`
	Iterations  int       `key:"islip_iterations" min:"1" max:"64" derived:"⌈log2 N⌉ in a router of N ports" help:"Rounds of request, grant and accept that iSLIP makes in a tick."`
	Combining   *bool     `key:"combining" help:"Makes each packet a fetch-and-add request, whose latency runs until its reply is back. With true, two requests for one address merge in a router and their replies part there; false is the same traffic without merging."`
	Compute     Operation `key:"compute" choices:"add|multiply|and|or|xor|min|max" help:"What each receiver on a multicast's path does with the passing word and its own operand."`
	Operands    []int64   `key:"operands" derived:"the port's number plus 1" help:"Each port's operand for compute, or its addend for combining. A short list is repeated."`
}

// Needed reports whether the settings or the traffic ask for what only output queues can do.
func Needed(s *Settings, profile traffic.Profile) bool {
	return s.Combining != nil || s.Compute != "" || profile.Copied()
}

// Ignores implements sim.Spec.
func (s *Settings) Ignores(key string, setup sim.Setup) string {
	voq := setup.Flow.Queues == sim.VOQ
	switch {
	case key == "islip_iterations" && !voq:
		return "applies only to queues: voq"
	case (key == "combining" || key == "compute" || key == "operands") && voq:
		return "applies only to queues: output"
	case key == "compute" && setup.Traffic.Spread != traffic.Path:
		return "applies only to a multicast or broadcast whose traffic has spread: path"
	case key == "operands" && s.Combining == nil && (s.Compute == "" || setup.Traffic.Spread != traffic.Path):
		return "applies only with compute or combining"
	}
	return ""
}

// Plan implements sim.Spec.
func (s *Settings) Plan(setup sim.Setup) (sim.Model, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	layout, err := fabric.NewLayout(setup)
	if err != nil {
		return nil, err
	}
	if layout.Timing.Periods(float64(setup.Traffic.LongestPacket)) <= float64(s.BufferFlits) {
		layout.Setup.Network = fabric.ForWholePackets(setup.Network)
	}
	m := &model{Layout: layout, settings: *s, voq: setup.Flow.Queues == sim.VOQ, classes: 1}
	m.memory = s.Combining != nil && !m.voq
	if s.BufferFlits > 0 {
		m.classes = int32(setup.Network.Routing.Traits().Classes)
		m.branched = layout.Census.Links > layout.Census.Channels && !setup.Network.Wiring.Size().Layered
	}
	for _, check := range []func() error{m.checkBuffers, m.checkMulticast, m.checkMemory} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return m, nil
}

type model struct {
	*fabric.Layout
	settings Settings
	voq      bool
	memory   bool  // packets are fetch-and-add requests
	classes  int32 // queues at each output; unbounded ones cannot deadlock, and need only one
	// branched gives each branch of an output its own queues. Packets that enter a bus and those
	// that leave it would otherwise wait for each other, which no routing reckons with.
	branched bool
}

func (m *model) checkBuffers() error {
	size, longest := m.settings.BufferFlits, int(m.Timing.Periods(float64(m.Setup.Traffic.LongestPacket)))
	const mostQueues = 1 << 30
	switch switching := m.Setup.Flow.Switching; {
	case m.queues() > mostQueues:
		return setting.Errorf("queues", "this network's %d queues are too many for memory; write queues: output, or choose a smaller network", m.queues())
	case size > 0 && size < longest && switching != sim.Wormhole:
		return setting.Errorf("buffer_flits", "%s needs room for a whole packet, and %d flits are too few; write %d or more", switching, size, longest)
	case m.voq && m.classes > 1:
		return setting.Errorf("buffer_flits", "this routing needs %d classes of buffer, which virtual output queues lack; remove buffer_flits, or write queues: output", m.classes)
	case m.voq && m.branched:
		return setting.Errorf("buffer_flits", "bounded virtual output queues can deadlock on this network's buses; remove buffer_flits, or write queues: output")
	}
	return nil
}

func (m *model) checkMulticast() error {
	profile, size := m.Setup.Traffic, m.Setup.Network.Wiring.Size()
	switch {
	case !profile.Copied():
		return nil
	case m.voq:
		return fabric.RefuseMulticast(m.Setup, "queues")
	case m.settings.BufferFlits > 0:
		return setting.Errorf("buffer_flits", "a multicast %s can deadlock in bounded queues; remove buffer_flits, or spread it as unicasts", profile.Spread)
	case m.Timing.Parts > 1:
		return setting.Errorf("ports_per_node", "routers cannot copy a packet that is cut into parts; write 1, or spread the multicast as unicasts")
	case profile.Spread == traffic.Path && profile.Sinks > size.Sources:
		return setting.Errorf("topology", "a path goes on from each sink by the source of the same number, and there are %d sinks but %d sources; spread the multicast as a tree", profile.Sinks, size.Sources)
	}
	return nil
}

func (m *model) checkMemory() error {
	switch size, two := m.settings.BufferFlits, 2*int(m.Timing.Periods(float64(m.Setup.Traffic.LongestPacket))); {
	case !m.memory:
		return nil
	case !m.Setup.Traffic.Addressed:
		return setting.Errorf("combining", "needs single packets of a synthetic pattern such as hotspot, and makes the replies itself; remove it, or change the traffic")
	case m.Timing.Parts > 1:
		return setting.Errorf("combining", "cannot merge requests that are cut into parts; remove it, or write ports_per_node: 1")
	case *m.settings.Combining && size > 0 && size < two:
		return setting.Errorf("buffer_flits", "two requests merge where both are in one queue, and %d flits are too few for that; write %d or more, or shorten the packets", size, two)
	}
	return nil
}

// queues returns the number of queues in routers.
func (m *model) queues() int64 {
	if m.voq {
		return m.Census.Pairs
	}
	outputs := m.Census.Channels
	if m.branched {
		outputs = m.Census.Links
	}
	return (outputs - int64(m.Setup.Network.Wiring.Size().Sources)) * int64(m.classes)
}

// linkedQueues leaves out those of ports without a link, as at the edge of a mesh.
func (m *model) linkedQueues() float64 {
	network, queues := m.Setup.Network, float64(m.queues())
	switch size := network.Wiring.Size(); {
	case size.Layered:
		return queues
	case m.voq:
		return min(queues, float64(network.Cost.Crosspoints.Int64()))
	default:
		return min(queues, float64(network.Cost.Channels.Int64()+int64(size.Sinks))*float64(m.classes))
	}
}

// pools reports whether only the queues in use take memory. Narrow routers use most of their bounded ones.
func (m *model) pools() bool {
	const narrow = 6 // queues for each channel
	return m.voq && (m.settings.BufferFlits == 0 || m.queues() > narrow*m.Census.Channels)
}

// budget returns how many packets unbounded queues store before they count as overloaded.
func (m *model) budget() int64 { return 1<<20 + 16*m.Census.Channels }

func (m *model) iterations(ports int32) int {
	if m.settings.Iterations > 0 {
		return m.settings.Iterations
	}
	return max(1, bits.Len32(uint32(ports-1)))
}

func (m *model) operand(port int32) int64 {
	if operands := m.settings.Operands; len(operands) > 0 {
		return operands[int(port)%len(operands)]
	}
	return int64(port) + 1
}

// Facts implements sim.Model.
func (m *model) Facts() sim.Facts {
	const queueBytes, entryBytes, channelBytes, packetBytes = 64, 28, 72, 160
	queues, size := float64(m.queues()), float64(m.settings.BufferFlits)
	facts := sim.Facts{BufferedFlits: sim.Unbounded, Capacity: m.Capacity(), Slot: 1}
	if m.memory && size == 0 && !*m.settings.Combining {
		facts.Caution = "in unbounded queues a hot spot holds up only its own packets, so accepted passes the hotspot bound even without combining; give buffer_flits to see it jam the others"
	}
	if m.memory && *m.settings.Combining && m.Setup.Traffic.Name != "hotspot" {
		facts.Caution = "only the hot packets of pattern: hotspot ask for one word, so under this traffic nothing combines"
	}
	bytes, packets := queues*queueBytes, float64(m.budget())
	if size > 0 {
		facts.BufferedFlits = fabric.Whole(m.linkedQueues() * size * float64(m.Timing.Lanes))
		packets = min(packets, queues*size/max(1, m.Setup.Traffic.MeanPacket)+float64(m.Census.Channels))
	}
	if m.pools() {
		bytes = queues/8 + min(queues, packets)*(queueBytes+entryBytes)
	}
	bytes += float64(m.Census.Channels)*(channelBytes+16*float64(m.Timing.Period)) + packets*packetBytes
	facts.Bytes = m.Census.Bytes() + fabric.Whole(bytes)
	return facts
}

// LoneLatency implements sim.Model. That of a request includes its reply's way back.
func (m *model) LoneLatency(routers, links, flits float64) float64 {
	latency := m.Timing.Flight(routers, links) + m.Timing.Tail(flits)
	if m.Setup.Flow.Switching == sim.StoreAndForward {
		latency += routers * m.Timing.Tail(flits)
	}
	if m.memory {
		latency *= 2
	}
	if buffer := m.settings.BufferFlits; buffer > 0 { // a reply needs no credits
		stalls, known := m.Timing.Stalls(routers, links, flits, int32(buffer), m.Timing.Router+2*m.Timing.Link)
		if latency += stalls; !known {
			return 0
		}
	}
	return latency
}
