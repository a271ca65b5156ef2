package sim

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"dualnet/traffic"
)

func TestStretchesAgreeWithTheGrid(t *testing.T) {
	for _, unit := range []int64{1, 3, 48, 1000003, widestScaled - 1, widestScaled + 1} {
		counts := newTally(openGrid(17, unit), 1, &Scratch{})
		for i := firstBin + 1; counts.grid.start(i) < 1<<50; i++ {
			for _, tick := range []int64{counts.grid.start(i) - 1, counts.grid.start(i)} {
				want := int(counts.grid.locate(tick))
				if counts.aim(&counts.born, tick); counts.born.bin(tick) != &counts.epoch(want / epochBins).bins[want%epochBins] {
					t.Fatalf("unit %d: tick %d is not counted in bin %d", unit, tick, want)
				}
			}
		}
	}
}

func TestAConvoyCountsAsItsDeliveries(t *testing.T) {
	const sources = 40
	draws := rand.New(rand.NewPCG(5, 5))
	together, singly := newTally(openGrid(100, 3), sources, &Scratch{}), newTally(openGrid(100, 3), sources, &Scratch{})
	for now := int64(1); now < 1<<36; now += 1 + draws.Int64N(now)/8 {
		c := &Convoy{Started: now, Arrived: now + draws.Int64N(50), Flits: 1 + draws.Int32N(9), Hops: draws.Int32N(9)}
		heads, retried, some := make([]traffic.Packet, sources), make([]Retried, sources), []int32(nil)
		again := draws.IntN(2) == 0
		for _, src := range draws.Perm(sources)[:1+draws.IntN(sources)] {
			heads[src] = traffic.Packet{Created: now - draws.Int64N(now)>>draws.IntN(30), Src: int32(src), Flits: c.Flits}
			some = append(some, int32(src))
			d := Delivery{Packet: heads[src], Started: now, Arrived: c.Arrived, Hops: c.Hops, Attempts: 1}
			if again {
				d.Started, d.Attempts = now-draws.Int64N(now-d.Packet.Created+1), 2+draws.Int32N(1<<draws.IntN(14))
				retried[sources-1-src], some[len(some)-1] = Retried{Packet: d.Packet, Started: d.Started, Attempts: d.Attempts}, int32(sources-1-src)
			} else {
				singly.create(heads, some[len(some)-1:], &Terminals{})
			}
			singly.deliver([]Delivery{d})
		}
		if again {
			together.escortRetried(retried, some, c)
		} else {
			together.escort(heads, some, c)
		}
	}
	if !reflect.DeepEqual(together.epochs, singly.epochs) || together.last != singly.last {
		t.Error("the tallies differ")
	}
}
