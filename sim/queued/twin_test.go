package queued_test

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"dualnet/sim"
	"dualnet/sim/queued"
	"dualnet/traffic"
)

// plainISLIP is a crossbar with virtual output queues, stepped tick by tick as McKeown describes
// it, with delays of 1. It returns each packet's tick of arrival, by Tag.
func plainISLIP(inputs, outputs, iterations int, packets []traffic.Packet) []int64 {
	reach, portFree := map[int64][]traffic.Packet{}, make([]int64, inputs)
	for _, p := range packets {
		start := max(p.Created, portFree[p.Src])
		portFree[p.Src] = start + int64(p.Flits)
		reach[start+2] = append(reach[start+2], p)
	}
	queues := make([][]traffic.Packet, inputs*outputs)
	inputFree, outputFree := make([]int64, inputs), make([]int64, outputs)
	acceptFrom, grantFrom := make([]int, inputs), make([]int, outputs)
	arrivals := make([]int64, len(packets))
	for now, left := int64(0), len(packets); left > 0; now++ {
		for _, p := range reach[now] {
			queues[int(p.Src)*outputs+int(p.Dst)] = append(queues[int(p.Src)*outputs+int(p.Dst)], p)
		}
		for iteration := range iterations {
			grants := make([]int, outputs)
			for o := range outputs {
				grants[o] = firstFrom(grantFrom[o], inputs, func(i int) bool {
					return outputFree[o] <= now && inputFree[i] <= now && len(queues[i*outputs+o]) > 0
				})
			}
			for i := range inputs {
				o := firstFrom(acceptFrom[i], outputs, func(o int) bool { return grants[o] == i })
				if o < 0 {
					continue
				}
				p := queues[i*outputs+o][0]
				queues[i*outputs+o] = queues[i*outputs+o][1:]
				end := now + int64(p.Flits)
				inputFree[i], outputFree[o], arrivals[p.Tag] = end, end, end
				if left--; iteration == 0 {
					acceptFrom[i], grantFrom[o] = (o+1)%outputs, (i+1)%inputs
				}
			}
		}
	}
	return arrivals
}

func firstFrom(start, n int, ok func(int) bool) int {
	for k := range n {
		if ok((start + k) % n) {
			return (start + k) % n
		}
	}
	return -1
}

func numbered(packets []traffic.Packet) []traffic.Packet {
	for i := range packets {
		packets[i].Tag = uint32(i)
	}
	return packets
}

func TestISLIPMatchesItsPlainTwin(t *testing.T) {
	for _, c := range []struct {
		inputs, outputs, iterations int
		load                        float64
		flits                       string
	}{
		{4, 4, 0, 0.3, "1"}, {8, 8, 1, 0.95, "1"}, {8, 8, 1, 0.9, "3,9"}, {16, 16, 0, 1, "1,4"},
		{70, 70, 0, 0.9, "2"}, {5, 130, 2, 0.9, "1,3"}, {66, 9, 0, 0.2, "1,8"}, {2200, 3, 0, 0.0013, "1"},
	} {
		test := newRig(t, "crossbar ports=%d outputs=%d queues=voq traffic.mix_flits=%s", c.inputs, c.outputs, c.flits)
		test.Spec = &queued.Settings{Iterations: c.iterations}
		if c.iterations == 0 {
			c.iterations = bits.Len(uint(max(c.inputs, c.outputs) - 1))
		}
		packets := numbered(test.Packets(c.load, 400))
		want := plainISLIP(c.inputs, c.outputs, c.iterations, packets)
		records, _ := test.Play(packets)
		for _, r := range records {
			if r.Arrived != want[r.Packet.Tag] {
				t.Fatalf("%+v: %+v, want it at %d", c, r, want[r.Packet.Tag])
			}
		}
	}
}

// plainChain follows one flow's flits through a row of routers with queues of a size, or 0 for
// unbounded ones. A flit leaves when the one before it has, when it is there, and when word has
// come of room for it, or for its whole packet, in the next queue.
func plainChain(switching sim.Switching, routers, size int, r, l int64, packets []traffic.Packet) (arrivals []int64) {
	left := make([][]int64, routers+1) // by channel, then flit
	for _, p := range packets {
		first := len(left[0])
		last := first + int(p.Flits) - 1
		leave := func(channel, flit int) {
			tick, needs, room := p.Created, flit, flit
			if switching != sim.Wormhole {
				room = last
			}
			if switching == sim.StoreAndForward {
				needs = last
			}
			if flit > 0 {
				tick = max(tick, left[channel][flit-1]+1)
			}
			if channel > 0 {
				tick = max(tick, left[channel-1][needs]+l+r)
			}
			if size > 0 && channel < routers && room >= size {
				tick = max(tick, left[channel+1][room-size]+l)
			}
			left[channel] = append(left[channel], tick)
		}
		for i := range (routers + 1) * int(p.Flits) {
			if switching == sim.Wormhole {
				leave(i%(routers+1), first+i/(routers+1))
			} else {
				leave(i/int(p.Flits), first+i%int(p.Flits))
			}
		}
		arrivals = append(arrivals, left[routers][last]+l)
	}
	return arrivals
}

func TestBurstsMatchAFlitByFlitTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		switching := []sim.Switching{sim.Wormhole, sim.CutThrough, sim.StoreAndForward}[random.IntN(3)]
		queues := []string{"output", "voq"}[random.IntN(2)]
		r, l, longest, size := random.Int64N(4), 1+random.Int64N(4), 1+random.IntN(12), random.IntN(10)
		if size > 0 && switching != sim.Wormhole {
			size += longest - 1
		}
		// Flows from ports to themselves never meet. They begin in turn, so that wide routers reuse their pooled queues.
		flows := make([][]traffic.Packet, 6)
		for port := range int32(len(flows)) {
			for created := 60 * int64(port); len(flows[port]) < 20; created += random.Int64N(12) {
				flows[port] = append(flows[port], traffic.Packet{Created: created, Src: port, Dst: port, Flits: 1 + random.Int32N(int32(longest))})
			}
		}
		ports := []string{"ports=8", "ports=729 radix=9"}[random.IntN(2)]
		test := newRig(t, "omega %s switching=%s queues=%s router_ticks=%d link_ticks=%d traffic.mix_flits=1,%d", ports, switching, queues, r, l, longest)
		test.Spec = &queued.Settings{BufferFlits: size}
		records, _ := test.Play(slices.Concat(flows...))
		got := make([][]int64, len(flows))
		for _, record := range records {
			got[record.Sink] = append(got[record.Sink], record.Arrived)
		}
		for port, packets := range flows {
			if want := plainChain(switching, 3, size, r, l, packets); !slices.Equal(got[port], want) {
				t.Fatalf("%s, %s, %s, r=%d, l=%d, size %d: arrivals at %v, want %v", ports, switching, queues, r, l, size, got[port], want)
			}
		}
	}
}

func TestABoundThatIsNeverReachedChangesNothing(t *testing.T) {
	// Bounded queues choose their way a router earlier, which costs an adaptive routing a little.
	for queues, tolerance := range map[string]float64{"omega queues=output": 0.005, "omega queues=voq": 0.005, "clos queues=voq": 0.06} {
		var latency [2]float64
		for i, size := range []int{0, 1_000_000} {
			test := newRig(t, "%s ports=16 traffic.packet_flits=8", queues)
			test.Spec = &queued.Settings{BufferFlits: size}
			records, _ := test.Play(test.Packets(0.6, 40_000))
			for _, r := range records {
				latency[i] += float64(r.Arrived-r.Packet.Created) / float64(len(records))
			}
		}
		if math.Abs(latency[1]/latency[0]-1) > tolerance {
			t.Errorf("%s: latency is %.2f without a bound, and %.2f with one", queues, latency[0], latency[1])
		}
	}
}

func TestOutputQueuesNeverIdleWithWork(t *testing.T) {
	// With one sink an Omega is a tree of queues. Whatever their order, equal packets then
	// leave as from one queue that all join directly.
	const routers, flits = 4, 3
	test := newRig(t, "omega ports=16 queues=output traffic.pattern=hotspot traffic.hot_fraction=1 traffic.packet_flits=%d", flits)
	packets := test.Packets(0.06, 20_000)
	records, _ := test.Play(packets)
	slices.SortFunc(packets, func(a, b traffic.Packet) int { return cmp.Compare(a.Created, b.Created) })
	var free int64
	for i, p := range packets {
		free = max(free, p.Created) + flits
		if want := free + 2*routers; records[i].Arrived != want {
			t.Fatalf("arrival %d is at %d, want %d", i, records[i].Arrived, want)
		}
	}
}
