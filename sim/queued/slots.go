package queued

import (
	"math"
	"math/bits"

	"dualnet/sim/internal/fabric"
	"dualnet/topology/memory"
)

// slots keeps the tick at which each channel falls free. In a network of period T a packet uses
// every T-th tick, so a channel has T slots that packets take apart. A port has only one.
type slots struct {
	period int64
	free   []int64 // by channel, then by tick mod period
	port   []bool  // by channel
	some   []int64 // what nextOfEach returns
}

func newSlots(channels int, period int64) slots {
	return slots{period, memory.Allocate[int64](channels * int(period)), make([]bool, channels), make([]int64, 64)}
}

func channelSlots(f *fabric.Fabric, period int64) slots {
	s := newSlots(len(f.Channels), period)
	for c, channel := range f.Channels {
		s.port[c] = channel.ToSink || channel.Node >= f.Routers
	}
	return s
}

// next returns the first tick from now on at which a packet can start on a channel.
func (s *slots) next(channel int32, now int64) int64 {
	if s.period == 1 {
		return max(now, s.free[channel])
	}
	return s.nextOfSeveral(channel, now)
}

// nextOfEach is next for each channel first+i of which a word has bit i, at place i. A tick may be before now.
func (s *slots) nextOfEach(first int32, word uint64, now int64) []int64 {
	if s.period == 1 {
		return s.free[first:]
	}
	for ; word != 0; word &= word - 1 {
		i := bits.TrailingZeros64(word)
		s.some[i] = s.nextOfSeveral(first+int32(i), now)
	}
	return s.some
}

func (s *slots) nextOfSeveral(channel int32, now int64) int64 {
	free := s.free[int64(channel)*s.period:][:s.period]
	if s.port[channel] {
		return max(now, free[0])
	}
	first, slot := int64(math.MaxInt64), now%s.period
	for tick := now; tick < now+s.period; tick++ {
		if free[slot] <= tick {
			return tick
		}
		first = min(first, free[slot])
		if slot++; slot == s.period {
			slot = 0
		}
	}
	return first
}

// take gives a channel to so many flits from a tick that next returned.
func (s *slots) take(channel int32, start int64, flits int32) {
	slot := int64(channel) * s.period
	if s.period > 1 && !s.port[channel] {
		slot += start % s.period
	}
	s.free[slot] = start + int64(flits)*s.period
}
