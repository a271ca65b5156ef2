// Package figure turns a study into figures for a paper. [Plan] says what the figures show, as
// plain data that the HTML report draws too, and [Figure.Render] draws one as SVG, PNG or PDF.
package figure

import "strconv"

// Figure is one or more charts that share a legend.
type Figure struct {
	Name    string   `json:"name"` // of its files, less the extension; unique in a study
	Kind    string   `json:"kind"` // what it shows, whatever the traffic
	Traffic string   `json:"traffic"`
	Title   string   `json:"title"`
	Charts  []Chart  `json:"charts"`
	Legend  []Entry  `json:"legend"`
	Notes   []string `json:"notes"` // how to read the marks
}

// Entry is one line of a legend.
type Entry struct {
	Label  string `json:"label"`
	Family string `json:"family"` // stands for the label when there are too many to list
	Style  Style  `json:"style"`
}

// Chart is one pair of axes.
type Chart struct {
	Title  string  `json:"title,omitempty"`
	X      Axis    `json:"x"`
	Y      Axis    `json:"y"`
	Traces []Trace `json:"traces"`
	// Bars draws each point as a bar from the left, in a row of its own that Y numbers.
	Bars bool `json:"bars,omitempty"`
	// Front is the Pareto front, by rising X.
	Front []Point `json:"front,omitempty"`
	// Diagonal draws the line Y = X.
	Diagonal bool `json:"diagonal,omitempty"`
}

// Axis is what an axis measures.
type Axis struct {
	Label string `json:"label"`
	Log   bool   `json:"log,omitempty"`
	Tight bool   `json:"tight,omitempty"` // a linear axis need not start at 0
}

// Trace is one legend entry's points on one chart. A mark is 0 where there is none.
type Trace struct {
	Entry  int     `json:"entry"`
	Points []Point `json:"points"`
	// Top is the X at which the trace rises out of the chart.
	Top float64 `json:"top,omitempty"`
	// Left and Right are values of Y, and Bottom a value of X, marked on that edge.
	Left   float64 `json:"left,omitempty"`
	Right  float64 `json:"right,omitempty"`
	Bottom float64 `json:"bottom,omitempty"`
}

// Point is one measured value.
type Point struct {
	X, Y         float64
	Below, Above float64 // how far the interval of Y, or of a bar's X, reaches on each side
	Ring         string  // why the point is ringed, if it is
}

// MarshalJSON writes [X, Y, Below, Above, Ring] to six digits, since a report holds very many.
func (p Point) MarshalJSON() ([]byte, error) {
	text := append(strconv.AppendFloat(append(make([]byte, 0, 48), '['), p.X, 'g', 6, 64), ',')
	text = append(strconv.AppendFloat(text, p.Y, 'g', 6, 64), ',')
	text = append(strconv.AppendFloat(text, p.Below, 'g', 4, 64), ',')
	text = append(strconv.AppendFloat(text, p.Above, 'g', 4, 64), ',')
	return append(strconv.AppendQuote(text, p.Ring), ']'), nil
}
