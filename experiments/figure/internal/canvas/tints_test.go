package canvas

import (
	"image/color"
	"math"
	"math/rand/v2"
	"testing"
)

func TestATintIsAsNearAsTheNearestOfThePalette(t *testing.T) {
	tints := tintsOf([]color.RGBA{{A: 255}, {R: 213, G: 94, A: 255}, {G: 114, B: 178, A: 255}, {G: 158, B: 115, A: 255}})
	distance := func(a, b color.Color) float64 {
		x, y := shadeOf(color.RGBAModel.Convert(a).(color.RGBA)), shadeOf(color.RGBAModel.Convert(b).(color.RGBA))
		return math.Sqrt(float64(x.dot(x) - 2*x.dot(y) + y.dot(y)))
	}
	check := func(c color.RGBA, slack float64) {
		got := tints.palette[tints.index(uint32(c.R)|uint32(c.G)<<8|uint32(c.B)<<16|255<<24)]
		if want := tints.palette.Convert(c); distance(c, got) > distance(c, want)+slack {
			t.Errorf("%v becomes %v, not %v", c, got, want)
		}
	}
	for _, c := range tints.palette {
		check(color.RGBAModel.Convert(c).(color.RGBA), 0)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		check(color.RGBA{R: uint8(random.Uint32()), G: uint8(random.Uint32()), B: uint8(random.Uint32()), A: 255}, 2) // tints are rounded
	}
}
