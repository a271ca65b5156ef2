package workload

import (
	"cmp"
	"slices"

	"dualnet/topology/hot"
	"dualnet/topology/random"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/backlog"
	"dualnet/traffic/pattern"
)

// closedPlan is traffic in which each source keeps a number of requests unanswered.
type closedPlan struct {
	requests       *synthetic
	outstanding    int
	replyFlits     int32
	service, think int64
}

func (s *Settings) planClosedLoop(ports traffic.Ports, where pattern.Pattern) (traffic.Plan, error) {
	const mostRequests = 1 << 26
	if err := checkPeers("arrivals", string(ClosedLoop), ports, 1); err != nil {
		return nil, err
	}
	if most := mostRequests / ports.Sources; s.Outstanding > most {
		return nil, setting.Errorf("outstanding", "%d ports may have %d requests unanswered in all; write %d or less, or use fewer active_ports",
			ports.Sources, mostRequests, max(most, 1))
	}
	requests, err := s.newSynthetic(ports, where, 1)
	if err != nil {
		return nil, err
	}
	profile := &requests.profile
	profile.ShortestPacket = min(int(profile.Shortest()), s.ReplyFlits)
	profile.LongestPacket, profile.MeanPacket = max(profile.LongestPacket, s.ReplyFlits), (profile.MeanPacket+float64(s.ReplyFlits))/2
	profile.Lengths = nil // they would leave out the replies
	profile.Closed, profile.Transaction, profile.Memory = true, "round_trip", int64(s.ServiceTicks+s.ThinkTicks)
	profile.Answers, profile.Phased = min(s.ServiceTicks, s.ThinkTicks) == 0, s.ThinkTicks > 0
	for src := range ports.Sources {
		profile.Requesters += hot.One(requests.rates[src%len(requests.rates)] > 0)
	}
	return &closedPlan{requests, s.Outstanding, int32(s.ReplyFlits), int64(s.ServiceTicks), int64(s.ThinkTicks)}, nil
}

func (p *closedPlan) Profile() traffic.Profile { return p.requests.profile }

func (p *closedPlan) Start(load float64, seed uint64) (traffic.Workload, error) {
	base, err := p.requests.open(load, seed)
	if err != nil {
		return nil, err
	}
	w := &closedLoop{plan: p, Queues: backlog.New(len(base.sources)), base: base, began: make([]int64, len(base.sources)*p.outstanding)}
	stream, spread := random.New(seed, "first requests"), int(p.think)
	if p.Profile().Finite {
		spread = 0
	}
	for slot := range w.began { // sources that all began at once would think in step for ever
		w.request(slot, int64(stream.IntN(spread+1)))
	}
	slices.SortStableFunc(w.requests, func(a, b traffic.Packet) int { return cmp.Compare(a.Created, b.Created) })
	return w, nil
}

// closedLoop gives each unanswered request a slot. A packet's Tag is twice its slot, and one more in a reply.
type closedLoop struct {
	*backlog.Queues
	plan  *closedPlan
	base  *openLoop // gives requests their sinks and lengths
	began []int64   // of each slot's request
	// Packets whose tick has not come. Each list has one delay, and so is in order of tick.
	requests, replies []traffic.Packet
}

const replyBit = 1

func (w *closedLoop) request(slot int, tick int64) {
	p := w.base.Next(int32(slot / w.plan.outstanding))
	if p.Created != traffic.Never {
		p.Created, p.Tag, w.began[slot] = tick, uint32(slot)<<1, tick
		w.requests = append(w.requests, p)
	}
}

func (w *closedLoop) Arrived(p traffic.Packet, sink int32, at int64) traffic.Receipt {
	if p.Tag&replyBit == 0 {
		reply := traffic.Packet{Created: at + w.plan.service, Src: sink, Dst: p.Src, Flits: w.plan.replyFlits, Tag: p.Tag | replyBit}
		w.replies = append(w.replies, reply)
		return traffic.Receipt{}
	}
	receipt := traffic.Receipt{Completes: true, Answers: true, Began: w.began[p.Tag>>1]}
	w.request(int(p.Tag>>1), at+w.plan.think)
	return receipt
}

// Lost frees the slot, as a time-out would.
func (w *closedLoop) Lost(p traffic.Packet, at int64) { w.request(int(p.Tag>>1), at+w.plan.think) }

func (w *closedLoop) Due() int64 { return min(firstTick(w.requests), firstTick(w.replies)) }

func (w *closedLoop) Advance(now int64, senders []int32) ([]int32, error) {
	for due := w.Due(); due <= now; due = w.Due() {
		list := &w.requests
		if firstTick(w.replies) == due {
			list = &w.replies
		}
		p := (*list)[0]
		if len(*list) == 1 {
			*list = (*list)[:0] // keeps the storage
		} else {
			*list = (*list)[1:]
		}
		w.Push(p)
		senders = append(senders, p.Src)
	}
	return senders, nil
}

func firstTick(packets []traffic.Packet) int64 {
	if len(packets) == 0 {
		return traffic.Never
	}
	return packets[0].Created
}
