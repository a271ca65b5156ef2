// Package canvas draws polygons, lines and text into SVG, PDF and PNG files. Lengths are in
// points, and Y runs upwards from the foot of the page. The same calls give the same bytes.
//
// It goes to gg and fpdf directly. The canvases of gonum/plot would bring twelve fonts and
// text/template into the program, which cost every run megabytes.
package canvas

import (
	"image/color"
	"math"
	"strconv"
)

// Canvas is one page of an image file.
type Canvas interface {
	Fill(colour color.RGBA, corners ...Point)
	Stroke(line Line, points ...Point)
	// Write puts one line of text with the middle of its digits' height at a point.
	Write(style Lettering, at Point, text string)
	// File returns the finished file.
	File() ([]byte, error)
}

// Point is a place or a step.
type Point struct{ X, Y float64 }

// Add returns p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p − q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Scale returns p times a factor.
func (p Point) Scale(factor float64) Point { return Point{factor * p.X, factor * p.Y} }

// Length returns the length of a step.
func (p Point) Length() float64 { return math.Hypot(p.X, p.Y) }

// Line is how a line is drawn.
type Line struct {
	Colour color.RGBA
	Width  float64
	Dashes []float64 // lengths that are drawn and left out in turn; none for a solid line
	// Closed makes it the outline of a marker.
	Closed bool
}

// Lettering is how text is drawn.
type Lettering struct {
	Colour  color.RGBA
	Size    float64
	Anchor  Anchor
	Upwards bool // it reads from below
}

// Anchor is the share of a text that lies before its point.
type Anchor float64

// The anchors.
const (
	Start  Anchor = 0
	Middle Anchor = 0.5
	End    Anchor = 1
)

// Grey returns a colour from black, 0, to white, 255.
func Grey(level uint8) color.RGBA { return color.RGBA{R: level, G: level, B: level, A: 255} }

// origin returns the start of the baseline of a text of the given width.
func (l Lettering) origin(at Point, width float64) Point {
	const halfDigit = 0.35 // of the size
	back, down := float64(l.Anchor)*width, halfDigit*l.Size
	if l.Upwards {
		return at.Add(Point{down, -back})
	}
	return at.Sub(Point{back, down})
}

// appendNumbers appends each number to two decimals, with a space after it.
func appendNumbers(text []byte, numbers ...float64) []byte {
	for _, x := range numbers {
		if x < 0 {
			text, x = append(text, '-'), -x
		}
		hundredths := uint64(100*x + 0.5) // integers are written several times faster
		if text = strconv.AppendUint(text, hundredths/100, 10); hundredths%100 > 0 {
			text = append(text, '.', '0'+byte(hundredths/10%10), '0'+byte(hundredths%10))
		}
		text = append(text, ' ')
	}
	return text
}
