package figure

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"dualnet/experiments/figure/internal/canvas"
)

// Sizes, in points. A figure is as wide as the text of a two-column paper.
const (
	pageWidth   = 7 * 72.0
	margin      = 8
	innerWidth  = pageWidth - 2*margin
	titleSize   = 10
	labelSize   = 9
	textSize    = 8
	noteSize    = 7
	lineHeight  = 11
	nameLeading = 8.5 // between the lines of a bar's name
	keyWidth    = 30  // a legend entry's line and marker
)

const (
	longestLegend = 24 // beyond it, curves are thin lines and the legend names their networks
	mostCharts    = 12
)

func xy(x, y float64) canvas.Point { return canvas.Point{X: x, Y: y} }

func lettering(size float64, anchor canvas.Anchor) canvas.Lettering {
	return canvas.Lettering{Colour: canvas.Grey(0), Size: size, Anchor: anchor}
}

// page is a figure laid out: title, charts, legend and notes, from the top down.
type page struct {
	*Figure
	canvas.Canvas
	kit           *canvas.Kit
	markers       [][][2]float64
	charts        []Chart
	chartColumns  int
	chartHeight   float64
	keys          []Entry
	legendColumns int
	notes         []string // in lines that fit
	barNames      []string // by entry, with a newline between lines
}

func layOut(f *Figure, kit *canvas.Kit) *page {
	p := &page{Figure: f, kit: kit, markers: Markers(), charts: f.Charts[:min(len(f.Charts), mostCharts)], keys: f.Legend}
	notes := f.Notes
	if p.crowded() {
		p.keys = families(f.Legend)
		p.charts, notes = thinned(p.charts, notes, len(f.Legend))
	}
	if len(p.charts) < len(f.Charts) {
		notes = append(slices.Clip(notes), fmt.Sprintf("The first %d of %d curves; report.html has all.", len(p.charts), len(f.Charts)))
	}
	p.notes = p.wrap(notes, noteSize, innerWidth)

	switch len(p.charts) {
	case 1:
		p.chartColumns, p.chartHeight = 1, 270
	case 2, 4:
		p.chartColumns, p.chartHeight = 2, 190
	default:
		p.chartColumns, p.chartHeight = 3, 165
	}
	if p.charts[0].Bars {
		p.chartHeight = 50 + p.nameBars()*float64(min(len(f.Legend), longestLegend))
	}

	var widest float64
	for _, key := range p.keys {
		widest = max(widest, kit.Width(printable(key.Label), textSize))
	}
	p.legendColumns = min(max(1, int(innerWidth/(keyWidth+widest+margin))), 6)
	return p
}

func (p *page) crowded() bool { return len(p.Legend) > longestLegend }

// families returns one entry for each of the first networks.
func families(legend []Entry) []Entry {
	var keys []Entry
	for _, entry := range legend {
		if len(keys) < longestLegend && !slices.ContainsFunc(keys, func(key Entry) bool { return key.Label == entry.Family }) {
			entry.Label = entry.Family
			keys = append(keys, entry)
		}
	}
	return keys
}

// wrap fills lines with sentences, and breaks only one that is longer than a line.
func (p *page) wrap(sentences []string, size, width float64) (lines []string) {
	fits := func(text string) bool { return p.kit.Width(text, size) <= width }
	for _, sentence := range sentences {
		pieces := []string{printable(sentence)}
		if !fits(pieces[0]) {
			pieces = strings.Fields(pieces[0])
		}
		for _, piece := range pieces {
			if last := len(lines) - 1; last >= 0 && fits(lines[last]+" "+piece) {
				lines[last] += " " + piece
			} else {
				lines = append(lines, piece)
			}
		}
	}
	return lines
}

func rows(items, columns int) int { return (items + columns - 1) / columns }

func (p *page) height() float64 {
	lines := 1 + rows(len(p.keys), p.legendColumns) + len(p.notes)
	return 3*margin + float64(lines)*lineHeight + float64(rows(len(p.charts), p.chartColumns))*p.chartHeight
}

func (p *page) draw() {
	y := p.height() - margin - lineHeight/2
	p.Write(lettering(titleSize, canvas.Middle), xy(pageWidth/2, y), p.fit(p.Title, titleSize, innerWidth))
	y -= lineHeight / 2

	width := innerWidth / float64(p.chartColumns)
	for i := range p.charts {
		corner := xy(margin+float64(i%p.chartColumns)*width, y-float64(1+i/p.chartColumns)*p.chartHeight)
		p.drawChart(&p.charts[i], corner, corner.Add(xy(width-margin, p.chartHeight-margin)))
	}
	y -= float64(rows(len(p.charts), p.chartColumns))*p.chartHeight + margin + lineHeight/2

	y = p.drawLegend(y)
	note := canvas.Lettering{Colour: canvas.Grey(70), Size: noteSize}
	for i, line := range p.notes {
		p.Write(note, xy(margin, y-2-float64(i)*lineHeight), p.fit(line, noteSize, innerWidth))
	}
}

// drawChart draws a chart with its titles, between its lower left corner and its upper right one.
func (p *page) drawChart(chart *Chart, low, high canvas.Point) {
	const labelRoom = lineHeight + 2
	xs, ys := chart.extent()
	pen := pen{page: p, drawn: map[string]bool{}, x: newScale(chart.X, xs)}
	if chart.Bars {
		pen.y = p.rowScale(chart, ys)
	} else {
		pen.y = newScale(chart.Y, ys)
	}
	x, y := &pen.x, &pen.y
	x.from, x.to = low.X+labelRoom+p.widest(y.ticks)+tickRoom, high.X
	y.from, y.to = low.Y+labelRoom+textSize+tickRoom, high.Y
	if last := len(x.ticks) - 1; last >= 0 { // its label may stand out
		x.to -= max(0, x.place(x.ticks[last].value)+p.widest(x.ticks[last:])/2-high.X-margin/2)
	}

	label := lettering(labelSize, canvas.Middle)
	if chart.Title != "" {
		y.to -= labelRoom
		p.Write(label, xy((low.X+high.X)/2, high.Y-lineHeight/3), p.fit(chart.Title, labelSize, high.X-low.X))
	}
	pen.axes()
	pen.plot(chart)
	if p.chartColumns > 2 {
		label.Size = noteSize
	}
	p.Write(label, xy((x.from+x.to)/2, low.Y+lineHeight/2), chart.X.Label)
	label.Upwards = true
	p.Write(label, xy(low.X+lineHeight/3, (y.from+y.to)/2), chart.Y.Label)
}

func (p *page) widest(ticks []tick) (width float64) {
	for _, t := range ticks {
		for line := range strings.SplitSeq(t.label, "\n") {
			width = max(width, p.kit.Width(line, textSize))
		}
	}
	return width
}

// nameBars wraps the names rather than cut them, since any part may be what tells two apart. It returns the height of a bar's row.
func (p *page) nameBars() (height float64) {
	const lowest, longest = 16, 5 // points, and lines' worth of a name
	if p.crowded() {
		return lowest
	}
	width := (innerWidth/float64(p.chartColumns) - margin) / 2
	for _, entry := range p.Legend {
		parts := strings.SplitAfter(p.fit(entry.Label, textSize, longest*width), ", ")
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		lines := p.wrap(parts, textSize, width)
		for i := range lines {
			lines[i] = p.fit(lines[i], textSize, width)
		}
		p.barNames, height = append(p.barNames, strings.Join(lines, "\n")), max(height, nameLeading*(float64(len(lines))+0.5))
	}
	return max(lowest, height)
}

// rowScale names each bar on the axis.
func (p *page) rowScale(chart *Chart, rows span) scale {
	s := scale{span: span{rows.low - 0.6, rows.high + 0.6}}
	if !p.crowded() {
		for _, trace := range chart.Traces {
			s.ticks = append(s.ticks, tick{trace.Points[0].Y, p.barNames[trace.Entry]})
		}
	}
	return s
}

// drawLegend fills columns from the left, starting at height y, and returns the height of the next line.
func (p *page) drawLegend(y float64) float64 {
	perColumn := rows(len(p.keys), p.legendColumns)
	width := innerWidth / float64(p.legendColumns)
	for i, key := range p.keys {
		at := xy(margin+float64(i/perColumn)*width, y-float64(i%perColumn)*lineHeight)
		p.Stroke(key.Style.line(), at, at.Add(xy(keyWidth-4, 0)))
		if !p.crowded() {
			p.mark(key.Style, at.Add(xy(keyWidth/2-2, 0)), markerRadius)
		}
		p.Write(lettering(textSize, canvas.Start), at.Add(xy(keyWidth, 0)), p.fit(key.Label, textSize, width-keyWidth))
	}
	return y - float64(perColumn)*lineHeight
}

// printable puts a name on one line, and leaves out what XML or a PDF font cannot hold.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r > 0xffff:
			return '?'
		case !unicode.IsPrint(r):
			return ' '
		}
		return r
	}, name)
}

// fit shortens a name in the middle, since labels tend to differ at their ends.
func (p *page) fit(name string, size, width float64) string {
	runes := []rune(printable(name))
	short := string(runes)
	for keep := min(len(runes)/2, 100); keep > 0 && p.kit.Width(short, size) > width; keep-- {
		short = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return short
}
