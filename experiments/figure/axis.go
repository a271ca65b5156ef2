package figure

import (
	"math"
	"strconv"
)

// scale is an axis with its range.
type scale struct {
	span
	log      bool
	ticks    []tick
	from, to float64 // on the page
}

type tick struct {
	value float64
	label string // empty for a minor tick
}

// newScale gives an axis a range that covers the values, and round ticks.
func newScale(spec Axis, values span) scale {
	if values.low > values.high || values.high == 0 {
		values, spec.Log = span{0, 1}, false
	}
	if spec.Log {
		margin := math.Pow(max(2, values.high/values.low), 0.05)
		low, high := values.low/margin, values.high*margin
		return scale{span: span{low, high}, log: true, ticks: logTicks(low, high)}
	}
	low, high := 0.0, 1.06*values.high
	if spec.Tight {
		low = min(values.low, 0.9*values.high) // closer in, noise would fill the chart
		margin := 0.06 * (values.high - low)
		low, high = max(0, low-margin), values.high+margin
	}
	return scale{span: span{low, high}, ticks: linearTicks(low, high)}
}

// place returns where a value lies on the page, or the end that it lies beyond.
func (s *scale) place(value float64) float64 {
	value = min(max(value, s.low), s.high)
	share := (value - s.low) / (s.high - s.low)
	if s.log {
		share = math.Log(value/s.low) / math.Log(s.high/s.low)
	}
	return s.from + share*(s.to-s.from)
}

// linearTicks steps by 1, 2 or 5 times a power of ten.
func linearTicks(low, high float64) []tick {
	const mostSteps = 7
	power := math.Pow(10, math.Floor(math.Log10((high-low)/mostSteps)))
	step := 10 * power
	for _, digit := range []float64{5, 2, 1} {
		if high-low <= mostSteps*digit*power {
			step = digit * power
		}
	}
	var ticks []tick
	for i := math.Ceil(low / step); i*step <= high; i++ {
		ticks = append(ticks, tick{i * step, tickLabel(i * step)})
	}
	return ticks
}

// logTicks marks each digit of each decade, and labels as many as there is room for.
func logTicks(low, high float64) []tick {
	decades := math.Log10(high / low)
	var ticks []tick
	for exponent := math.Floor(math.Log10(low)); exponent <= math.Log10(high); exponent++ {
		for digit := 1; digit <= 9; digit++ {
			t := tick{value: float64(digit) * math.Pow(10, exponent)}
			if digit == 1 || decades < 0.7 || decades < 2.8 && (digit == 2 || digit == 5) {
				t.label = tickLabel(t.value)
			}
			if low <= t.value && t.value <= high {
				ticks = append(ticks, t)
			}
		}
	}
	return ticks
}

func tickLabel(value float64) string { return strconv.FormatFloat(value, 'g', 7, 64) }
