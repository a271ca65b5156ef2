package figure

import (
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"dualnet/experiments/study"
)

// Style is how one legend entry is drawn. Up to 16 entries differ in their markers, so they can
// be told apart without colour.
type Style struct {
	Colour string    `json:"colour"` // #rrggbb
	Dashes []float64 `json:"dashes"` // in points
	Marker int       `json:"shape"`  // in [Markers]
	Hollow bool      `json:"hollow,omitempty"`
}

// palette holds colours that stay distinct under the common kinds of colour blindness.
func palette() []string {
	return []string{"#0072b2", "#d55e00", "#009e73", "#000000", "#b8508f", "#c98a00", "#3fa0d8", "#6a3d9a"}
}

func dashes() [][]float64 {
	return [][]float64{{}, {5, 2}, {1.5, 1.5}, {6, 1.5, 1.5, 1.5}}
}

// Markers returns polygons of about unit radius, with Y upwards.
func Markers() [][][2]float64 {
	return [][][2]float64{
		polygon(12, 0, 0.95),       // circle
		polygon(4, 45, 1.2),        // square
		polygon(3, 90, 1.35),       // triangle
		polygon(4, 0, 1.25),        // diamond
		polygon(3, 270, 1.35),      // triangle, point down
		polygon(10, 90, 1.5, 0.65), // star
		polygon(3, 0, 1.35),        // triangle, point right
		polygon(8, 45, 1.55, 0.55), // cross
	}
}

// polygon returns corners at even angles from the first, in degrees, which take the radii in turn.
func polygon(corners int, first float64, radii ...float64) [][2]float64 {
	points := make([][2]float64, corners)
	for i := range points {
		sin, cos := math.Sincos((first/360 + float64(i)/float64(corners)) * 2 * math.Pi)
		radius := radii[i%len(radii)]
		points[i] = [2]float64{math.Round(100*radius*cos) / 100, math.Round(100*radius*sin) / 100}
	}
	return points
}

func newStyle(marker, colour, dash int) Style {
	const shapes = 8 // of Markers
	return Style{Colour: cyclic(palette(), colour), Dashes: cyclic(dashes(), dash), Marker: marker % shapes, Hollow: (marker+marker/shapes)%2 == 1}
}

func cyclic[T any](list []T, i int) T { return list[i%len(list)] }

func (s Style) colour() color.RGBA {
	rgb, _ := strconv.ParseUint(s.Colour[1:], 16, 32)
	return color.RGBA{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 255}
}

func inks() (colours []color.RGBA) {
	for _, hex := range palette() {
		colours = append(colours, Style{Colour: hex}.colour())
	}
	return colours
}

// entries gives each label one style for all of a study's figures. When the colours do not
// suffice, a family shares one and differs in its dashes: a network's variants or, if there is only
// one network, those that agree in the first swept key.
func entries(curves []study.Curve) map[string]Entry {
	byLabel := map[string]Entry{}
	var labels []string
	families := map[string]int{}
	oneNetwork := !slices.ContainsFunc(curves, func(c study.Curve) bool { return c.Network != curves[0].Network })
	for i := range curves {
		label, family := curves[i].Label, curves[i].Network
		if rest, ok := strings.CutPrefix(label, family+", "); ok && oneNetwork {
			firstSwept, _, _ := strings.Cut(rest, ", ")
			family += ", " + firstSwept
		}
		if _, ok := families[family]; !ok {
			families[family] = len(families)
		}
		if _, ok := byLabel[label]; !ok {
			byLabel[label] = Entry{Label: label, Family: family}
			labels = append(labels, label)
		}
	}
	shared := len(labels) > len(palette())
	variants := map[string]int{}
	for i, label := range labels {
		entry := byLabel[label]
		colour := i
		if shared {
			colour = families[entry.Family]
		}
		entry.Style = newStyle(i, colour, variants[entry.Family])
		variants[entry.Family]++
		byLabel[label] = entry
	}
	return byLabel
}
