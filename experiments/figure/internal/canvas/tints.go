package canvas

import (
	"image/color"
	"math"
)

const tintsEach = 31

// tints is a palette of white, and then the tints of each ink on it from the lightest.
type tints struct {
	palette color.Palette
	inks    []shade
	recent  [1 << 12]struct {
		pixel uint32
		index uint8
	}
}

// shade is how far red, green and blue are from white.
type shade [3]int

func shadeOf(c color.RGBA) shade { return shade{255 - int(c.R), 255 - int(c.G), 255 - int(c.B)} }

func (s shade) dot(t shade) int { return s[0]*t[0] + s[1]*t[1] + s[2]*t[2] }

func (s shade) tint(n int) shade {
	return shade{s[0] * n / tintsEach, s[1] * n / tintsEach, s[2] * n / tintsEach}
}

func tintsOf(inks []color.RGBA) *tints {
	t := &tints{palette: color.Palette{color.White}}
	for _, colour := range inks {
		ink := shadeOf(colour)
		t.inks = append(t.inks, ink)
		for n := 1; n <= tintsEach; n++ {
			s := ink.tint(n)
			t.palette = append(t.palette, color.RGBA{R: uint8(255 - s[0]), G: uint8(255 - s[1]), B: uint8(255 - s[2]), A: 255})
		}
	}
	return t
}

// index returns the place in the palette of an opaque pixel, whose lowest byte is red.
func (t *tints) index(pixel uint32) uint8 {
	known := &t.recent[pixel*0x9e3779b1>>20]
	if known.pixel != pixel {
		known.pixel, known.index = pixel, t.nearest(shadeOf(color.RGBA{R: uint8(pixel), G: uint8(pixel >> 8), B: uint8(pixel >> 16)}))
	}
	return known.index
}

// nearest tries one tint of each ink: the one beside the foot of the perpendicular.
func (t *tints) nearest(want shade) (index uint8) {
	least := math.MaxInt
	for i, ink := range t.inks {
		square := max(1, ink.dot(ink))
		n := min(tintsEach, (tintsEach*want.dot(ink)+square/2)/square)
		got := ink.tint(n)
		if miss := got.dot(got) - 2*got.dot(want); miss < least {
			if least, index = miss, 0; n > 0 {
				index = uint8(i*tintsEach + n)
			}
		}
	}
	return index
}
