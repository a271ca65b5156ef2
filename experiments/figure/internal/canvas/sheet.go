package canvas

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/golang/freetype/raster"
)

// tints is the number of levels of an ink, besides none.
const tints = 31

// sheet is an image whose pixels are tints of a few inks on white. It is a quarter as large as one
// in full colour, and needs no converting, which together were most of the time that a figure took.
type sheet struct {
	width, height int
	rows          []byte // places in the palette. As in a PNG file, a 0 comes before each row.
	palette       []color.RGBA
	brushes       map[color.RGBA]*brush
}

func newSheet(inks []color.RGBA) sheet {
	palette := []color.RGBA{Grey(255)}
	for _, ink := range inks {
		for tint := 1; tint <= tints; tint++ {
			palette = append(palette, mix(Grey(255), ink, tint))
		}
	}
	return sheet{palette: palette, brushes: map[color.RGBA]*brush{}}
}

func mix(under, over color.RGBA, tint int) color.RGBA {
	level := func(a, b uint8) uint8 { return uint8((int(a)*(tints-tint) + int(b)*tint + tints/2) / tints) }
	return color.RGBA{R: level(under.R, over.R), G: level(under.G, over.G), B: level(under.B, over.B), A: 255}
}

func (s *sheet) clear(width, height int) {
	size := (1 + width) * height
	s.width, s.height, s.rows = width, height, slices.Grow(s.rows[:0], size)[:size]
	clear(s.rows)
}

func (s *sheet) row(y int) []byte { return s.rows[y*(1+s.width)+1:][:s.width] }

func (s *sheet) nearest(c color.RGBA) (place int) {
	least := math.MaxInt
	for i, p := range s.palette {
		r, g, b := int(p.R)-int(c.R), int(p.G)-int(c.G), int(p.B)-int(c.B)
		if distance := r*r + g*g + b*b; distance < least {
			place, least = i, distance
		}
	}
	return place
}

// brush paints on a sheet in one colour.
type brush struct {
	*sheet
	colour color.RGBA
	mixed  [tints + 1][256]uint8 // one more than the pixel that a tint leaves over another; 0 until it is needed
}

func (s *sheet) dip(colour color.RGBA) *brush {
	if s.brushes[colour] == nil {
		s.brushes[colour] = &brush{sheet: s, colour: colour}
	}
	return s.brushes[colour]
}

func tintOf(alpha uint8) int { return (int(alpha)*tints + 127) / 255 }

func (b *brush) cover(pixel *byte, tint int) {
	mixed := &b.mixed[tint][*pixel]
	if *mixed == 0 {
		*mixed = uint8(1 + b.nearest(mix(b.palette[*pixel], b.colour, tint)))
	}
	*pixel = *mixed - 1
}

// Paint implements [raster.Painter], for a rasterizer that keeps within the sheet.
func (b *brush) Paint(spans []raster.Span, _ bool) {
	for _, span := range spans {
		pixels, tint := b.row(span.Y)[span.X0:span.X1], tintOf(uint8(span.Alpha>>8))
		for x := range pixels {
			b.cover(&pixels[x], tint)
		}
	}
}

func (b *brush) rectangle(left, top, right, bottom float64) {
	for y := max(0, int(top)); y < b.height && float64(y) < bottom; y++ {
		pixels, height := b.row(y), tints*overlap(y, top, bottom)
		for x := max(0, int(left)); x < b.width && float64(x) < right; x++ {
			b.cover(&pixels[x], int(height*overlap(x, left, right)+0.5))
		}
	}
}

// overlap returns the share of a pixel's side that lies between two places, between which some of it does.
func overlap(pixel int, from, to float64) float64 {
	start, share := float64(pixel), 1.0
	if from > start {
		share -= from - start
	}
	if to < start+1 {
		share -= start + 1 - to
	}
	return share
}

// stamp paints through a mask whose origin is at x, y. If it is to be turned upwards, so are x and y.
func (b *brush) stamp(mask *image.Alpha, x, y int, upwards bool) {
	for v := range mask.Rect.Dy() {
		for u, alpha := range mask.Pix[v*mask.Stride:][:mask.Rect.Dx()] {
			if alpha == 0 {
				continue
			}
			column, row := x+mask.Rect.Min.X+u, y+mask.Rect.Min.Y+v
			if upwards {
				column, row = row, -1-column
			}
			if uint(column) < uint(b.width) && uint(row) < uint(b.height) {
				b.cover(&b.row(row)[column], tintOf(alpha))
			}
		}
	}
}
