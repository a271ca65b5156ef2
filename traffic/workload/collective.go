package workload

import (
	"iter"
	"math"

	"dualnet/topology/random"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/backlog"
)

const (
	ringAllgather     = "ring-allgather"
	ringAllreduce     = "ring-allreduce"
	allToAll          = "all-to-all"
	allToAllBroadcast = "all-to-all-broadcast"
)

// collectivePlan is a series of steps, in each of which every port sends messages to the ports after it.
// On a ring, a port begins a step when it has the last one's message. Otherwise all begin it together,
// when the last one's messages have all arrived.
type collectivePlan struct {
	profile   traffic.Profile
	cut       cut
	ring      bool
	steps     int
	messages  int64 // that a port sends in a step
	copied    bool  // by the network
	scrambled bool  // each port has its own order of sinks
}

func (s *Settings) planCollective(ports traffic.Ports) (traffic.Plan, error) {
	if err := checkPeers("pattern", s.Pattern, ports, 2); err != nil {
		return nil, err
	}
	cut, err := s.cut()
	if err != nil {
		return nil, err
	}
	others := ports.Sources - 1
	p := &collectivePlan{cut: cut, steps: s.Rounds, messages: 1, profile: traffic.Profile{
		Name: s.Pattern, Sources: ports.Sources, Sinks: ports.Sinks, ShortestPacket: int(cut.last), LongestPacket: int(cut.full), MeanPacket: cut.mean(), Finite: true,
	}}
	switch s.Pattern {
	case ringAllgather:
		p.ring, p.steps = true, s.Rounds*others
	case ringAllreduce:
		p.ring, p.steps = true, s.Rounds*2*others
	case allToAll:
		p.scrambled = s.SinkOrder == "random"
	case allToAllBroadcast:
		p.profile.Spread, p.copied = s.Spread, s.Spread != traffic.Unicasts
	}
	if p.profile.Answers = p.steps > 1; !p.ring && !p.copied {
		p.messages = int64(others)
	}
	const mostPackets = 1e11
	if packets := float64(s.Rounds) * float64(ports.Sources) * float64(others) * float64(cut.packets); packets > mostPackets || p.steps > math.MaxInt32 {
		return nil, setting.Errorf("pattern", "%s would be %.3g packets or more in %d steps, and the limits are %.0e and %d; use fewer rounds or active_ports, or shorter messages",
			s.Pattern, packets, p.steps, mostPackets, math.MaxInt32)
	}
	return p, nil
}

func (p *collectivePlan) Profile() traffic.Profile { return p.profile }

// Permutation implements [Permuter].
func (p *collectivePlan) Permutation(uint64) []int {
	if !p.ring {
		return nil
	}
	sinks := make([]int, p.profile.Sources)
	for src := range sinks {
		sinks[src] = (src + 1) % len(sinks)
	}
	return sinks
}

func (p *collectivePlan) Start(_ float64, seed uint64) (traffic.Workload, error) {
	ports := p.profile.Sources
	w := &collective{
		plan: p, orders: random.New(seed, "sink orders"), begun: backlog.New(ports), senders: make([]stepSender, ports), early: map[groupStep]int64{},
		groups: make([]progress, 1), awaited: int64(ports) * int64(ports-1) * int64(p.cut.packets),
	}
	if p.ring {
		w.groups, w.awaited = make([]progress, ports), int64(p.cut.packets)
	}
	for group := range w.groups {
		w.begin(int32(group), 0)
	}
	return w, nil
}

// collective runs a collectivePlan. A packet's Tag is its step. A lost packet counts as arrived.
type collective struct {
	plan    *collectivePlan
	orders  random.Stream
	begun   *backlog.Queues // one entry for each step that a port has begun and not yet sent from
	senders []stepSender
	groups  []progress          // of the ports that begin a step together: each alone on a ring, else all
	awaited int64               // packets that a group receives in a step
	early   map[groupStep]int64 // packets received for a step that the group has not reached
	woken   []int32
	wokenAt int64
}

type stepSender struct {
	step traffic.Packet // the tick and number of the step that it is sending
	left int64          // packets
	// Message k goes 1 + (first + k·stride) mod messages ports on.
	first, stride int64
}

type progress struct {
	step     uint32
	received int64
}

type groupStep struct {
	group int32
	step  uint32
}

func (w *collective) begin(group int32, tick int64) {
	first, last := group, group
	if !w.plan.ring {
		last = int32(len(w.senders) - 1)
	}
	for port := first; port <= last; port++ {
		w.begun.Push(traffic.Packet{Created: tick, Src: port, Tag: w.groups[group].step})
		w.woken = append(w.woken, port)
	}
	w.wokenAt = tick
}

func (w *collective) Due() int64 {
	if len(w.woken) == 0 {
		return traffic.Never
	}
	return w.wokenAt
}

func (w *collective) Advance(_ int64, senders []int32) ([]int32, error) {
	senders, w.woken = append(senders, w.woken...), w.woken[:0]
	return senders, nil
}

func (w *collective) Next(src int32) traffic.Packet {
	sender := &w.senders[src]
	if sender.left == 0 {
		step := w.begun.Next(src)
		if step.Created == traffic.Never {
			return step
		}
		*sender = w.sender(step)
	}
	return w.plan.draw(sender)
}

func (w *collective) Ahead(src int32) iter.Seq[traffic.Packet] {
	return func(yield func(traffic.Packet) bool) {
		send := func(sender stepSender) bool {
			for sender.left > 0 {
				if !yield(w.plan.draw(&sender)) {
					return false
				}
			}
			return true
		}
		if send(w.senders[src]) {
			w.begun.Ahead(src)(func(step traffic.Packet) bool { return send(w.sender(step)) })
		}
	}
}

func (w *collective) sender(step traffic.Packet) stepSender {
	messages := w.plan.messages
	sender := stepSender{step: step, left: messages * int64(w.plan.cut.packets), stride: 1}
	if w.plan.scrambled {
		draw := w.orders.Fork(uint64(step.Src)).Fork(uint64(step.Tag))
		for sender.stride = 0; !coprime(sender.stride, messages); { // or some sinks would be missed
			sender.first, sender.stride = int64(draw.IntN(int(messages))), int64(draw.IntN(int(messages)))
		}
	}
	return sender
}

func coprime(a, b int64) bool {
	for b != 0 {
		a, b = b, a%b
	}
	return a == 1
}

// draw returns a step's next packet.
func (p *collectivePlan) draw(sender *stepSender) traffic.Packet {
	packets := int64(p.cut.packets)
	sent := p.messages*packets - sender.left
	sender.left--
	packet := sender.step
	ahead := 1 + (sender.first+sent/packets*sender.stride)%p.messages
	packet.Dst, packet.Flits = int32((int64(packet.Src)+ahead)%int64(p.profile.Sinks)), p.cut.flits(int32(sent%packets))
	if p.copied {
		packet.Dst = traffic.Several
	}
	return packet
}

func (w *collective) Arrived(p traffic.Packet, _ int32, at int64) traffic.Receipt {
	w.receive(p, at)
	return traffic.Receipt{}
}

func (w *collective) Lost(p traffic.Packet, at int64) { w.receive(p, at) }

func (w *collective) receive(p traffic.Packet, at int64) {
	group := int32(0)
	if w.plan.ring {
		group = p.Dst
	}
	g := &w.groups[group]
	if p.Tag != g.step {
		w.early[groupStep{group, p.Tag}]++
		return
	}
	for g.received++; g.received == w.awaited && int(g.step)+1 < w.plan.steps; {
		next := groupStep{group, g.step + 1}
		*g = progress{next.step, w.early[next]}
		delete(w.early, next)
		w.begin(group, at)
	}
}

func (w *collective) Sinks(p traffic.Packet) []int32 {
	sinks := make([]int32, 0, w.Copies(p))
	for sink := range int32(len(w.senders)) {
		if sink != p.Src {
			sinks = append(sinks, sink)
		}
	}
	return sinks
}

func (w *collective) Copies(traffic.Packet) int { return len(w.senders) - 1 }
