package circuit

import (
	"dualnet/topology"
	"dualnet/topology/dual"
)

// In a network of period T a circuit has one of each channel's T ticks. In a dual network it leaves its source
// on tick 0, and only a delay line can move it to a later one.

// reach is the ticks that a circuit can have on a channel: from that which it has on an earlier one of its path, in strides.
type reach struct {
	since  int // a place in the path
	stride int64
}

// reaches returns that of each channel of a path in a dual network, from the source's on; nil in another network.
func reaches(network *topology.Network) []reach {
	layout, ok := dual.Of(network)
	if !ok {
		return nil
	}
	period, line := int64(network.Pace.Period), 0
	all := []reach{{0, period}}
	for i, column := range layout.Columns {
		switch {
		case column.Element == dual.Multiplexer: // it passes one circuit at a time, for which tick 0 stands
			all = append(all, reach{0, period})
		case column.Delay == 0:
			all = append(all, reach{line, period})
		default:
			all, line = append(all, reach{line, int64(column.Delay)}), i+1
		}
	}
	return all
}

// freeTick is freeSlot for a network with a period.
func (e *engine) freeTick(c *call, channel int32) int64 {
	period := e.timing.Period
	var tick, stride int64 = 0, 1
	if e.reaches != nil {
		r := e.reaches[c.held]
		tick, stride = e.tickAt(c.path, r.since), r.stride
	} else if e.fabric.Channels[channel].ToSink {
		stride = period
	}
	for first := int64(channel) * period; tick < period; tick += stride {
		if e.free[first+tick] <= e.now {
			return first + tick
		}
	}
	return none
}

func (e *engine) tickAt(path []hold, place int) int64 {
	if place == 0 {
		return 0
	}
	return path[place].slot - int64(path[place].channel)*e.timing.Period
}

// lossInLaps returns what a circuit loses in a dual network's delay lines.
func (e *engine) lossInLaps(path []hold) (loss int32) {
	for i := 1; i < len(path); i++ {
		if r := e.reaches[i]; r.stride < e.timing.Period {
			laps := (e.tickAt(path, i) - e.tickAt(path, r.since)) / r.stride
			loss += int32(laps) * e.light.Lap(e.fabric.Channels[path[i].channel].Node)
		}
	}
	return loss
}
