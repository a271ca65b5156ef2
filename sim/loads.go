package sim

import (
	"math"
	"slices"
)

// AutoLoads returns the loads, in rising order, that draw a curve with this saturation load: at
// least nine below it, the last above 90% of it, and one past it if the ports have room.
// All have two significant digits, or a third that is 5, so that curves share them. But if no load saturates,
// the last is the most that the sources can offer; and a Halt takes the place of any load past it.
func AutoLoads(job Job, saturation Saturation) []float64 {
	const even, evenUpTo, bend, knee, past = 7, 0.8, 0.85, 0.91, 1.1
	step := roundStep(evenUpTo * saturation.Load / even)
	var loads []float64
	for i := 1.0; i*step <= evenUpTo*saturation.Load*(1+slack); i++ {
		loads = append(loads, roundLoad(i*step))
	}
	loads = append(loads, roundLoad(bend*saturation.Load), roundLoad(knee*saturation.Load))
	switch last := min(roundLoad(past*saturation.High), max(1, job.Model.Facts().Capacity), job.Traffic.Profile().MaxLoad); {
	case saturation.Halt != nil && saturation.Halt.Load <= last: // a shorter run might just get by
	case last >= margin*saturation.Load: // a load barely past saturation would take very long to show it
		loads = append(loads, last)
	case saturation.High == saturation.Low:
		loads = append(loads, saturation.Load)
	}
	return slices.Compact(loads)
}

// slack keeps rounding error from moving a number off the grid.
const slack = 1e-9

// roundStep returns the greatest number up to x whose digits are 1, 2, 25 or 5.
func roundStep(x float64) float64 {
	decade := math.Pow10(int(math.Floor(math.Log10(x) + slack)))
	for _, digits := range []float64{5, 2.5, 2} {
		if digits*decade <= x*(1+slack) {
			return digits * decade
		}
	}
	return decade
}

// roundLoad returns the least load on the grid from x on: 100, 105, … 300, 310, … 990, times a power of ten.
func roundLoad(x float64) float64 {
	scale := math.Pow10(2 - int(math.Floor(math.Log10(x)+slack)))
	digits, step := x*scale, 10.0
	if digits < 300 {
		step = 5
	}
	return math.Ceil(digits/step-slack) * step / scale
}
