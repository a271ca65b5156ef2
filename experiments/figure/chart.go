package figure

import (
	"math"
	"slices"
)

// span is the least and the greatest of some values.
type span struct{ low, high float64 }

func emptySpan() span { return span{math.Inf(1), math.Inf(-1)} }

func (s *span) add(value float64) { s.low, s.high = min(s.low, value), max(s.high, value) }

// addPositive leaves out absent marks, and what a logarithmic axis cannot show.
func (s *span) addPositive(value float64) {
	if value > 0 {
		s.add(value)
	}
}

// reachesDiffer reports whether some traces end so far left of others that a linear axis would crush them.
func (c *Chart) reachesDiffer() bool {
	const crushing = 12
	reaches := emptySpan()
	for _, trace := range c.Traces {
		if n := len(trace.Points); n > 0 {
			reaches.addPositive(trace.Points[n-1].X)
		}
	}
	return reaches.high >= crushing*reaches.low
}

// spans reports whether the values of Y differ by the ratio or more.
func (c *Chart) spans(ratio float64) bool {
	values := emptySpan()
	for _, trace := range c.Traces {
		for _, point := range trace.Points {
			values.addPositive(point.Y)
		}
	}
	return values.high >= ratio*values.low
}

// notes explains the marks that the chart has.
func (c *Chart) notes() []string {
	var notes []string
	note := func(text string, has func(Trace) bool) {
		if slices.ContainsFunc(c.Traces, has) {
			notes = append(notes, text)
		}
	}
	note("Error bars: 95% intervals.", func(t Trace) bool {
		return slices.ContainsFunc(t.Points, func(p Point) bool { return p.Below+p.Above > 0 })
	})
	note("Top edge: saturation.", func(t Trace) bool { return t.Top > 0 })
	note("Left edge: computed zero-load latency.", func(t Trace) bool { return t.Left > 0 })
	x, y := c.extent()
	note("Bottom edge: computed channel-load bound.", func(t Trace) bool { return t.Bottom > 0 && t.Bottom <= x.high })
	note("Right edge: computed channel-load bound.", func(t Trace) bool { return t.Right > 0 && t.Right <= y.high })
	return append(notes, c.ringNote()...)
}

func (c *Chart) ringNote() []string {
	for _, trace := range c.Traces {
		for _, point := range trace.Points {
			if point.Ring != "" {
				return []string{"Ringed: " + point.Ring + "."}
			}
		}
	}
	return nil
}

// extent returns the ranges that the axes must cover. Error bars and bounds widen them only so
// far, so that one wild value cannot crush the rest.
func (c *Chart) extent() (x, y span) {
	const reach = 2.5
	x, y = emptySpan(), emptySpan()
	for _, trace := range c.Traces {
		x.addPositive(trace.Top)
		y.addPositive(trace.Left)
		for _, point := range trace.Points {
			if c.Bars {
				x.addPositive(point.X + point.Above)
				y.add(point.Y)
				continue
			}
			x.addPositive(point.X)
			y.addPositive(point.Y)
			y.addPositive(point.Y + min(point.Above, point.Y/2))
		}
	}
	right, top := reach*x.high, reach*y.high
	for _, trace := range c.Traces {
		if trace.Bottom <= right {
			x.addPositive(trace.Bottom)
		}
		if trace.Right <= top {
			y.addPositive(trace.Right)
		}
	}
	return x, y
}
