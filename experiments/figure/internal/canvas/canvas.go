// Package canvas draws polygons, lines and text into SVG, PDF and PNG files. Lengths are in
// points, and Y runs upwards from the foot of the page. The same calls give the same bytes.
//
// Every run ends by drawing figures, so this is kept to a few milliseconds and megabytes for each.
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
	// Closed makes it the outline of a marker, which is solid and whose corners run anticlockwise.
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

// place returns the unit step along a text of the given width, and the start of its baseline.
func (l Lettering) place(at Point, width float64) (along, origin Point) {
	const halfDigit = 0.35 // of the size
	if along = (Point{X: 1}); l.Upwards {
		along = Point{Y: 1}
	}
	return along, at.Sub(along.Scale(float64(l.Anchor) * width)).Sub(along.left().Scale(halfDigit * l.Size))
}

// left returns a step turned by a right angle.
func (p Point) left() Point { return Point{-p.Y, p.X} }

func (p Point) dot(q Point) float64 { return p.X*q.X + p.Y*q.Y }

func (p Point) unit() Point { return p.Scale(1 / p.Length()) }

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
