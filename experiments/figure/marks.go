package figure

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"dualnet/experiments/figure/internal/canvas"
)

// Sizes of marks, in points.
const (
	lineWidth    = 1.0
	hairline     = 0.5
	markerRadius = 2.5
	edgeRadius   = 2.0
	ringRadius   = 5.0
	edgeStem     = 6.0
	tickLength   = 4.0
	tickRoom     = tickLength + 2.5 // from an axis to its ticks' labels
)

// pen draws in a chart's own coordinates.
type pen struct {
	*page
	x, y  scale
	drawn map[string]bool // by [pen.repeats]
	taken []canvas.Point  // by the markers on the edges
}

// at returns the place of a value, or of the edge that it lies beyond.
func (p *pen) at(x, y float64) canvas.Point { return xy(p.x.place(x), p.y.place(y)) }

func grey(level uint8, width float64) canvas.Line {
	return canvas.Line{Colour: canvas.Grey(level), Width: width}
}

func (s Style) line() canvas.Line {
	return canvas.Line{Colour: s.colour(), Width: lineWidth, Dashes: s.Dashes}
}

func (s Style) hair(dashes ...float64) canvas.Line {
	return canvas.Line{Colour: s.colour(), Width: hairline, Dashes: dashes}
}

func (p *page) mark(s Style, at canvas.Point, radius float64) {
	outline, inside := outline(p.markers[s.Marker], at, radius), s.colour()
	if s.Hollow {
		inside = canvas.Grey(255)
	}
	p.Fill(inside, outline...)
	p.Stroke(canvas.Line{Colour: s.colour(), Width: 0.7, Closed: true}, outline...)
}

func outline(corners [][2]float64, at canvas.Point, radius float64) []canvas.Point {
	path := make([]canvas.Point, len(corners))
	for i, corner := range corners {
		path[i] = at.Add(xy(corner[0], corner[1]).Scale(radius))
	}
	return path
}

// plot draws a chart's traces, without markers if they are crowded.
func (p *pen) plot(chart *Chart) {
	crowded := p.crowded()
	if chart.Diagonal {
		from, to := max(p.x.low, p.y.low), min(p.x.high, p.y.high)
		p.Stroke(grey(170, hairline), p.at(from, from), p.at(to, to))
	}
	p.front(chart.Front)
	for _, trace := range chart.Traces {
		style := p.Legend[trace.Entry].Style
		switch {
		case crowded && p.repeats(trace, style):
		case chart.Bars:
			p.bar(trace.Points[0], style)
		case crowded && trace.isLine():
			p.Stroke(style.hair(), p.path(trace.Points)...)
			for _, point := range trace.Points {
				p.ring(point, style, markerRadius)
			}
		default:
			p.edges(trace, style)
			p.curve(trace.Points, style)
		}
	}
}

// repeats reports whether a trace of the same colour has been drawn too near for the eye to tell them apart.
func (p *pen) repeats(trace Trace, style Style) bool {
	const near = 0.5 // points
	key := []byte(style.Colour)
	add := func(at canvas.Point) {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(at.X/near)), int64(at.Y/near))
	}
	for _, point := range trace.Points {
		if add(p.at(point.X, point.Y)); len(trace.Points) == 1 { // it has an error bar
			add(p.at(point.X, point.Y+point.Above))
			add(p.at(point.X, point.Y-point.Below))
		}
		key = append(key, point.Ring...)
	}
	if p.drawn[string(key)] {
		return true
	}
	p.drawn[string(key)] = len(trace.Points) > 0
	return false
}

// axes draws the grid, the ticks and the frame.
func (p *pen) axes() {
	x, y := &p.x, &p.y
	free := math.Inf(-1) // from where the next label may begin
	for _, t := range x.ticks {
		at := p.at(t.value, y.low)
		if half := p.kit.Width(t.label, textSize) / 2; at.X-half < free {
			t.label = ""
		} else if t.label != "" {
			free = at.X + half + textSize/2
		}
		p.tick(t, at, p.at(t.value, y.high), xy(0, -1))
		p.Write(lettering(textSize, canvas.Middle), at.Sub(xy(0, tickRoom+textSize/3)), t.label)
	}
	for _, t := range y.ticks {
		at := p.at(x.low, t.value)
		p.tick(t, at, p.at(x.high, t.value), xy(-1, 0))
		lines := strings.Split(t.label, "\n")
		for i, line := range lines {
			p.Write(lettering(textSize, canvas.End), at.Sub(xy(tickRoom, nameLeading*(float64(i)-float64(len(lines)-1)/2))), line)
		}
	}
	p.Stroke(grey(0, hairline), xy(x.from, y.from), xy(x.from, y.to), xy(x.to, y.to))
	p.Stroke(grey(0, hairline), xy(x.from, y.from), xy(x.to, y.from), xy(x.to, y.to))
}

// tick draws a tick and, if it has a label, a grid line to the far edge.
func (p *pen) tick(t tick, at, far, outwards canvas.Point) {
	length := tickLength / 2
	if t.label != "" {
		length = tickLength
		p.Stroke(grey(230, hairline), at, far)
	}
	p.Stroke(grey(0, hairline), at, at.Add(outwards.Scale(length)))
}

func (p *pen) front(front []Point) {
	var steps []canvas.Point
	for i, point := range front {
		next := math.Inf(1)
		if i+1 < len(front) {
			next = front[i+1].X
		}
		steps = append(steps, p.at(point.X, point.Y), p.at(next, point.Y))
	}
	p.Stroke(grey(180, 2), steps...)
}

func (p *pen) path(points []Point) []canvas.Point {
	path := make([]canvas.Point, len(points))
	for i, point := range points {
		path[i] = p.at(point.X, point.Y)
	}
	return path
}

func (p *pen) curve(points []Point, style Style) {
	path := p.path(points)
	p.Stroke(style.line(), path...)
	marked := 0
	for i, point := range points {
		p.whisker(p.at(point.X, point.Y-point.Below), p.at(point.X, point.Y+point.Above), canvas.Point{X: 2}, style.hair())
		if i == 0 || i == len(points)-1 || path[i].Sub(path[marked]).Length() > markerRadius { // or it would cover the one before
			p.mark(style, path[i], markerRadius)
			marked = i
		}
		p.ring(point, style, ringRadius)
	}
}

func (p *pen) ring(point Point, style Style, radius float64) {
	if point.Ring != "" {
		p.Stroke(canvas.Line{Colour: style.colour(), Width: hairline, Closed: true}, outline(polygon(20, 0, 1), p.at(point.X, point.Y), radius)...)
	}
}

// whisker draws an error bar with caps, unless the marker would hide it.
func (p *pen) whisker(from, to, halfCap canvas.Point, line canvas.Line) {
	if length := to.Sub(from); length.X+length.Y > markerRadius {
		p.Stroke(line, from, to)
		p.Stroke(line, from.Sub(halfCap), from.Add(halfCap))
		p.Stroke(line, to.Sub(halfCap), to.Add(halfCap))
	}
}

func (p *pen) bar(point Point, style Style) {
	end := p.at(point.X, point.Y)
	p.Stroke(canvas.Line{Colour: style.colour(), Width: 2}, p.at(0, point.Y), end)
	p.whisker(p.at(point.X-point.Below, point.Y), p.at(point.X+point.Above, point.Y), canvas.Point{Y: 3}, grey(0, hairline))
	p.mark(style, end, 1.3*markerRadius)
	p.ring(point, style, ringRadius)
}

// edges draws the marks on the frame, each with the trace's own marker.
func (p *pen) edges(trace Trace, style Style) {
	x, y := &p.x, &p.y
	stem := func(at, inwards canvas.Point) {
		place := p.vacant(at, inwards)
		if place == at {
			p.Stroke(style.hair(), at, at.Add(inwards.Scale(edgeStem)))
		}
		p.mark(style, place, edgeRadius)
	}
	if trace.Top > 0 {
		top, foot := p.vacant(p.at(trace.Top, y.high), canvas.Point{Y: -1}), p.at(trace.Top, y.low)
		if n := len(trace.Points); n > 0 {
			foot = p.at(trace.Top, trace.Points[n-1].Y)
		}
		p.Stroke(style.hair(1, 2), foot, top)
		p.mark(style, top, edgeRadius)
	}
	if trace.Left > 0 { // not stacked, or it would pass for a point at a low load
		p.mark(style, p.at(x.low, trace.Left), edgeRadius)
	}
	if trace.Bottom > 0 && trace.Bottom <= x.high {
		stem(p.at(trace.Bottom, y.low), canvas.Point{Y: 1})
	}
	if trace.Right > 0 && trace.Right <= y.high {
		stem(p.at(x.high, trace.Right), canvas.Point{X: -1})
	}
}

// vacant moves inwards from an edge until it finds room for a marker, so that equal values stack up.
func (p *pen) vacant(at, inwards canvas.Point) canvas.Point {
	const spacing, highestStack = 2.7 * edgeRadius, 6 // a higher one would pass for data
	overlaps := func(other canvas.Point) bool { return at.Sub(other).Length() < 0.7*spacing }
	for n := 1; n < highestStack && slices.ContainsFunc(p.taken, overlaps); n++ {
		at = at.Add(inwards.Scale(spacing))
	}
	p.taken = append(p.taken, at)
	return at
}
