package canvas

import (
	"encoding/binary"
	"hash/crc32"
	"image/color"
	"math"
	"slices"

	"github.com/golang/freetype/raster"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

const (
	dpi            = 200
	pixelsPerPoint = dpi / 72.0
	tints          = 31 // of each ink
)

// bitmap has one byte a pixel, which takes a quarter of the memory and of the time to encode.
type bitmap struct {
	kit           *Kit
	palette       color.Palette
	width, height int
	rows          []byte // as a PNG file has them: each begins with a 0, for no filter

	shape  raster.Rasterizer
	path   raster.Path
	ink    color.RGBA
	blends map[color.RGBA]*blends
}

// blends holds, by the cover of an ink and the pixel under it, one more than the pixel that results; 0 until it is needed.
type blends [tints + 1][256]uint8

// PNG returns a white canvas of 200 dpi.
func (k *Kit) PNG(size Point) Canvas {
	b := &k.bitmap
	b.width, b.height = int(size.X*pixelsPerPoint+0.5), int(size.Y*pixelsPerPoint+0.5)
	b.rows = append(b.rows[:0], make([]byte, (1+b.width)*b.height)...)
	b.shape.SetBounds(b.width, b.height)
	b.shape.UseNonZeroWinding = true
	return b
}

func tintsOf(inks []color.RGBA) color.Palette {
	palette := color.Palette{Grey(255)}
	for _, ink := range inks {
		for cover := range tints {
			palette = append(palette, mix(Grey(255), ink, cover+1))
		}
	}
	return palette
}

func mix(under, ink color.RGBA, cover int) color.RGBA {
	part := func(under, ink uint8) uint8 { return uint8((int(under)*(tints-cover) + int(ink)*cover) / tints) }
	return color.RGBA{R: part(under.R, ink.R), G: part(under.G, ink.G), B: part(under.B, ink.B), A: 255}
}

func (b *bitmap) pixel(p Point) fixed.Point26_6 {
	scale := func(x float64) fixed.Int26_6 { return fixed.Int26_6(math.Round(64 * pixelsPerPoint * x)) }
	return fixed.Point26_6{X: scale(p.X), Y: fixed.I(b.height) - scale(p.Y)}
}

// paint fills the shape with an ink, and clears it.
func (b *bitmap) paint(ink color.RGBA) {
	if b.ink = ink; b.blends[ink] == nil {
		b.blends[ink] = &blends{}
	}
	b.shape.Rasterize(b)
	b.shape.Clear()
}

// Paint implements [raster.Painter].
func (b *bitmap) Paint(spans []raster.Span, _ bool) {
	blends, palette := b.blends[b.ink], b.palette
	for _, span := range spans {
		cover := int(span.Alpha*tints+0x8000) >> 16
		pixels := b.rows[span.Y*(1+b.width)+1:][span.X0:span.X1]
		for i, under := range pixels {
			blend := &blends[cover][under]
			if *blend == 0 {
				*blend = 1 + uint8(palette.Index(mix(palette[under].(color.RGBA), b.ink, cover)))
			}
			pixels[i] = *blend - 1
		}
	}
}

func (b *bitmap) Fill(colour color.RGBA, corners ...Point) {
	b.shape.Start(b.pixel(corners[len(corners)-1]))
	for _, corner := range corners {
		b.shape.Add1(b.pixel(corner))
	}
	b.paint(colour)
}

func (b *bitmap) Stroke(line Line, points ...Point) {
	if len(points) < 2 {
		return
	}
	b.path.Clear()
	b.trace(points, line.Dashes)
	var ends raster.Capper = raster.ButtCapper
	if closed(points) {
		ends = raster.RoundCapper // like the other corners
	}
	b.shape.AddStroke(b.path, fixed.Int26_6(math.Round(64*pixelsPerPoint*line.Width)), ends, raster.RoundJoiner)
	b.paint(line.Colour)
}

// trace adds a line's dashes to the path.
func (b *bitmap) trace(points []Point, dashes []float64) {
	const shortest = 0.05 // step whose direction survives rounding
	dash, left, joined := 0, math.Inf(1), false
	if len(dashes) > 0 {
		left = dashes[0]
	}
	at := points[0]
	for _, to := range points[1:] {
		for far := to.Sub(at).Length(); far > shortest; far = to.Sub(at).Length() {
			step := min(far, left)
			next := at.Add(to.Sub(at).Scale(step / far))
			if dash%2 == 0 && step > shortest {
				if !joined {
					b.path.Start(b.pixel(at))
				}
				b.path.Add1(b.pixel(next))
				joined = true
			}
			if at, left = next, left-step; left == 0 {
				dash++
				left, joined = dashes[dash%len(dashes)], false
			}
		}
	}
}

func (b *bitmap) Write(style Lettering, at Point, text string) {
	along, origin := style.place(at, b.kit.Width(text, style.Size))
	unit := along.Scale(style.Size / float64(fontUnits))
	pixel := func(p fixed.Point26_6) fixed.Point26_6 { // a glyph's Y runs down
		return b.pixel(origin.Add(unit.Scale(float64(p.X))).Sub(unit.left().Scale(float64(p.Y))))
	}
	for _, letter := range text {
		g := b.kit.glyph(letter)
		outline, _ := b.kit.face.LoadGlyph(&b.kit.buffer, g.index, fontUnits, nil) // only a damaged font could fail
		for _, s := range outline {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				b.shape.Start(pixel(s.Args[0]))
			case sfnt.SegmentOpLineTo:
				b.shape.Add1(pixel(s.Args[0]))
			default: // TrueType has no cubic curves
				b.shape.Add2(pixel(s.Args[0]), pixel(s.Args[1]))
			}
		}
		b.paint(style.Colour)
		origin = origin.Add(along.Scale(style.Size * g.advance))
	}
}

func (b *bitmap) File() ([]byte, error) {
	const indexed, inchesPerMetre = 3, 39.37
	order, file := binary.BigEndian, []byte("\x89PNG\r\n\x1a\n")
	chunk := func(kind string, data ...byte) {
		body := slices.Concat([]byte(kind), data)
		file = order.AppendUint32(append(order.AppendUint32(file, uint32(len(data))), body...), crc32.ChecksumIEEE(body))
	}
	pair := func(x, y int) []byte { return order.AppendUint32(order.AppendUint32(nil, uint32(x)), uint32(y)) }
	var colours []byte
	for _, tint := range b.palette {
		c := tint.(color.RGBA)
		colours = append(colours, c.R, c.G, c.B)
	}
	chunk("IHDR", append(pair(b.width, b.height), 8, indexed, 0, 0, 0)...)
	chunk("pHYs", append(pair(dpi*inchesPerMetre, dpi*inchesPerMetre), 1)...)
	chunk("PLTE", colours...)
	chunk("IDAT", b.kit.compress(b.rows)...)
	chunk("IEND")
	return file, nil
}
