package canvas

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"testing"
)

func newKit(t *testing.T) *Kit {
	t.Helper()
	kit, err := NewKit([]color.RGBA{Grey(0)})
	if err != nil {
		t.Fatal(err)
	}
	return kit
}

// inked returns the square points that a drawing blackens.
func inked(t *testing.T, draw func(Canvas)) (area float64) {
	t.Helper()
	c := newKit(t).PNG(Point{100, 100})
	draw(c)
	file, _ := c.File()
	img, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			level, _, _, _ := img.At(x, y).RGBA()
			area += 1 - float64(level)/0xffff
		}
	}
	return area / pixelsPerPoint / pixelsPerPoint
}

func TestShapesCoverTheirAreas(t *testing.T) {
	check := func(name string, want float64, draw func(Canvas)) {
		if got := inked(t, draw); math.Abs(got-want) > 0.06*want {
			t.Errorf("%s covers %.1f, want %.1f", name, got, want)
		}
	}
	centre, square := Point{50, 50}, []Point{{10, 10}, {30, 10}, {30, 30}, {10, 30}}
	for _, step := range []Point{{40, 0}, {0, -40}, {24, 32}, {-32, 24}, {40, 1e-9}} {
		check(fmt.Sprint("a line along ", step), 20, func(c Canvas) { c.Stroke(Line{Colour: Grey(0), Width: 0.5}, centre, centre.Add(step)) })
		check(fmt.Sprint("dashes along ", step), 30, func(c Canvas) {
			c.Stroke(Line{Colour: Grey(0), Width: 1, Dashes: []float64{6, 2}}, centre, centre.Add(step.Scale(0.5)), centre.Add(step))
		})
	}
	check("a line that leaves the page", 100, func(c Canvas) { c.Stroke(Line{Colour: Grey(0), Width: 1}, Point{-50, 50}, Point{150, 50}) })
	check("a square", 400, func(c Canvas) { c.Fill(Grey(0), square...) })
	check("its outline", 160, func(c Canvas) { c.Stroke(Line{Colour: Grey(0), Width: 2, Closed: true}, square...) })
	for _, upwards := range []bool{false, true} { // the letter is a bar of 180 by 1,484 of the font's 2,048 units
		check("a letter", 180*1484*(40.0/2048)*(40.0/2048), func(c Canvas) { c.Write(Lettering{Colour: Grey(0), Size: 40, Upwards: upwards}, centre, "l") })
	}
}

func TestALetterThatTheFontLacksLeavesAMark(t *testing.T) {
	if inked(t, func(c Canvas) { c.Write(Lettering{Colour: Grey(0), Size: 40}, Point{10, 50}, "网") }) == 0 {
		t.Error("nothing is drawn")
	}
}
