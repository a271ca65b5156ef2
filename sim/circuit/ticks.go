package circuit

import "dualnet/topology/dual"

// In a network of period T a circuit has one of each channel's T ticks. In a dual network it leaves its source
// on tick 0, and only a delay line can move it to a later one.

// freeTick is freeSlot for a network with a period, given the channel's first slot.
func (e *engine) freeTick(c *call, channel int32, first int64) int64 {
	var tick, stride int64 = 0, 1
	switch {
	case c.held == 0 || e.fabric.Channels[channel].ToSink:
		stride = e.timing.Period
	case e.dual == nil:
	case e.dual.Columns[c.held-1].Element == dual.Multiplexer: // it passes one packet at a time
		stride = e.timing.Period
	case e.dual.Columns[c.held-1].Delay == 0:
		tick, stride = e.tickOf(c.path[:c.held]), e.timing.Period
	default:
		tick, stride = e.tickOf(c.path[:c.held]), int64(e.dual.Columns[c.held-1].Delay)
	}
	for ; tick < e.timing.Period; tick += stride {
		if e.free[first+tick] <= e.now {
			return first + tick
		}
	}
	return none
}

// tickOf returns the tick on which a circuit leaves the end of a path in a dual network.
func (e *engine) tickOf(path []hold) int64 {
	for i := len(path) - 1; i > 0; i-- {
		if e.dual.Columns[i-1].Delay > 0 {
			return path[i].slot - int64(path[i].channel)*e.timing.Period
		}
	}
	return 0
}

// lossInLaps returns what a circuit loses in a dual network's delay lines.
func (e *engine) lossInLaps(path []hold) (loss int32) {
	for i := 1; i < len(path); i++ {
		if delay := e.dual.Columns[i-1].Delay; delay > 0 {
			laps := int32(e.tickOf(path[:i+1])-e.tickOf(path[:i])) / int32(delay)
			loss += laps * e.light.Lap(e.fabric.Channels[path[i].channel].Node)
		}
	}
	return loss
}
