package retry_test

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/sim"
	"dualnet/sim/retry"
	"dualnet/topology/random"
	"dualnet/traffic"
)

// lists is each source's packets.
type lists [][]traffic.Packet

func (l lists) Next(src int32) traffic.Packet {
	if len(l[src]) == 0 {
		return traffic.Packet{Created: traffic.Never}
	}
	p := l[src][0]
	l[src] = l[src][1:]
	return p
}

func (l lists) Ahead(src int32) iter.Seq[traffic.Packet] { return slices.Values(l[src]) }

// trial is a run in which a hash of the period and the port says which attempts are lost.
type trial struct {
	settings retry.Settings
	timing   retry.Timing
	packets  lists
	loses    uint64 // of every 8
}

const (
	trialSeed, trialHops = 5, 3
	trialSendTicks       = 2
)

func (c *trial) lost(period int64, port int) bool {
	return random.Mix(uint64(period)<<20|uint64(port))%8 < c.loses
}

// late returns the tick number on which an attempt arrives.
func (c *trial) late(period int64, port int) int64 {
	return int64(random.Mix(uint64(period)^uint64(port)<<40) % 8 / 6)
}

func drawTrial(draws *rand.Rand) trial {
	const longest = 6
	c := trial{
		settings: retry.Settings{
			AckTicks: new(draws.IntN(3) * draws.IntN(20)), Window: 1 + draws.IntN(5), MaxAttempts: draws.IntN(2) * draws.IntN(4),
			Backoff: []retry.Backoff{retry.Uniform, retry.None, retry.Fixed, retry.Exponential}[draws.IntN(4)],
		},
		timing: retry.Timing{
			Period: 1 + draws.Int64N(4), RouterTicks: 1, LinkTicks: 2, Lanes: 1 + draws.Int32N(2), PortsPerNode: 1,
			Slot: 1, Abort: draws.Int32N(2) * 2, Slotted: draws.IntN(2) == 0, Routers: draws.Int32N(2) * trialHops,
		},
		packets: make(lists, 1+draws.IntN(200)), loses: draws.Uint64N(4),
	}
	if c.timing.Slotted {
		c.timing.Slot = c.timing.Periods(longest)
	}
	sizes, gap := 1+draws.Int32N(2)*(longest-1), int64(1)<<draws.IntN(9)
	for src := range c.packets {
		for created, left := int64(0), draws.IntN(8); left > 0; left-- {
			created += draws.Int64N(gap)
			c.packets[src] = append(c.packets[src], traffic.Packet{
				Created: created, Src: int32(src), Dst: draws.Int32N(9), Flits: longest - draws.Int32N(sizes), Tag: uint32(left),
			})
		}
	}
	return c
}

// pending is a packet in a port's window.
type pending struct {
	sim.Record
	due int64 // the period in which it may be resent or, once it has a fate, leaves the window
}

// plain applies the rules of retransmission to every port in every slot.
func (c *trial) plain() (records []sim.Record) {
	t := &c.timing
	queues, windows, freeAt := slices.Clone(c.packets), make([][]*pending, len(c.packets)), make([]int64, len(c.packets))
	for now, total := int64(0), len(slices.Concat(c.packets...)); len(records) < total; now += int64(t.Slot) {
		var resends, firsts []*pending
		for port, queue := range queues {
			windows[port] = slices.DeleteFunc(windows[port], func(p *pending) bool { return p.Fate != "" && p.due <= now })
			switch oldest := slices.IndexFunc(windows[port], func(p *pending) bool { return p.due <= now }); {
			case freeAt[port] > now:
			case oldest >= 0:
				resends = append(resends, windows[port][oldest])
			case len(windows[port]) < c.settings.Window && len(queue) > 0 && queue[0].Created+trialSendTicks <= now*t.Period:
				p := &pending{}
				p.Packet, p.Sink, p.Started = queue[0], queue[0].Dst, now*t.Period
				queues[port], windows[port], firsts = queue[1:], append(windows[port], p), append(firsts, p)
			}
		}
		for _, p := range append(resends, firsts...) {
			if freeAt[p.Packet.Src] = c.attempt(p, now); p.Fate != "" {
				records = append(records, p.Record)
			}
		}
	}
	return records
}

// attempt sends a packet once, and returns the period in which its port is free again.
func (c *trial) attempt(p *pending, now int64) (end int64) {
	t, ack := &c.timing, int64(*c.settings.AckTicks)
	periods, lost := int64((p.Packet.Flits+t.Lanes-1)/t.Lanes), c.lost(now, int(p.Packet.Src))
	if end = now + periods; lost && t.Abort > 0 {
		end = now + min(periods, int64(t.Abort))
	}
	p.Attempts++
	p.due = end + (ack+t.Period-1)/t.Period
	if !lost {
		p.Fate, p.Hops, p.Arrived = sim.Delivered, trialHops, (end-1)*t.Period+trialHops*t.RouterTicks+(trialHops+1)*t.LinkTicks
		p.Arrived += c.late(now, int(p.Packet.Src))
		return end
	}
	stream := random.New(trialSeed, "backoff").Fork(uint64(now / int64(t.Slot))).After(int(p.Packet.Src))
	if wait := c.settings.Backoff.Draw(int(periods), int(p.Attempts), &stream); int(p.Attempts) == c.settings.MaxAttempts {
		p.Fate, p.Started, p.Arrived = sim.GivenUp, 0, end*t.Period+ack
	} else {
		p.due += int64(wait)
	}
	return end
}

func (c *trial) fast() (records []sim.Record) {
	terminals := sim.NewTerminals(slices.Clone(c.packets), len(c.packets), sim.Flow{SendTicks: trialSendTicks},
		func(r sim.Record) { records = append(records, r) })
	team := retry.NewTeam(terminals, c.settings, c.timing, trialSeed, 1)
	for slot := team.Next(); slot != traffic.Never; slot = team.Next() {
		team.Shares[0].Start(slot)
		for i := range team.Starting() {
			a, period := &team.Attempts[i], slot*int64(c.timing.Slot)
			if a.Hops, a.Late = trialHops, int32(c.late(period, a.Src)); c.lost(period, a.Src) {
				a.Cause = retry.Mux
			}
		}
		team.Shares[0].Settle()
	}
	return records
}

func TestMatchesThePlainRules(t *testing.T) {
	draws, fates := rand.New(rand.NewPCG(4, 4)), map[sim.Fate]int{}
	byPacket := func(a, b sim.Record) int {
		return cmp.Or(cmp.Compare(a.Packet.Src, b.Packet.Src), cmp.Compare(a.Packet.Tag, b.Packet.Tag))
	}
	for range 400 {
		c := drawTrial(draws)
		name := fmt.Sprintf("%+v with ack_ticks %d, %+v", c.settings, *c.settings.AckTicks, c.timing)
		got, want := slices.SortedFunc(slices.Values(c.fast()), byPacket), slices.SortedFunc(slices.Values(c.plain()), byPacket)
		if len(got) != len(want) {
			t.Fatalf("%s: got %d packets, want %d", name, len(got), len(want))
		}
		for i := range want {
			if fates[want[i].Fate]++; got[i] != want[i] {
				t.Fatalf("%s: got %+v, want %+v", name, got[i], want[i])
			}
		}
	}
	if fates[sim.Delivered] == 0 || fates[sim.GivenUp] == 0 {
		t.Errorf("not every fate was tried: %v", fates)
	}
}
