package canvas

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/vector"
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

	shape  vector.Rasterizer
	masks  map[letterAt]*image.Alpha
	inks   map[color.RGBA]*blends
	ink    color.RGBA
	blends *blends // of that ink
}

// blends holds, by the cover of an ink and the pixel under it, one more than the pixel that results; 0 until it is needed.
type blends [tints + 1][256]uint8

// PNG returns a white canvas of 200 dpi.
func (k *Kit) PNG(size Point) Canvas {
	b := &k.bitmap
	b.width, b.height = int(size.X*pixelsPerPoint+0.5), int(size.Y*pixelsPerPoint+0.5)
	b.rows = append(b.rows[:0], make([]byte, (1+b.width)*b.height)...)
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

// pixel returns a place in pixels, with Y running down.
func (b *bitmap) pixel(p Point) Point {
	return Point{p.X * pixelsPerPoint, float64(b.height) - p.Y*pixelsPerPoint}
}

func (b *bitmap) row(y int) []byte { return b.rows[y*(1+b.width)+1:][:b.width] }

// dip chooses the ink that blend lays on.
func (b *bitmap) dip(ink color.RGBA) {
	if b.inks[ink] == nil {
		b.inks[ink] = &blends{}
	}
	b.ink, b.blends = ink, b.inks[ink]
}

// blend lays so many tints of the ink on a pixel.
func (b *bitmap) blend(pixel *byte, cover int) {
	known := &b.blends[cover][*pixel]
	if *known == 0 {
		*known = b.nearest(*pixel, cover)
	}
	*pixel = *known - 1
}

func (b *bitmap) nearest(under byte, cover int) uint8 {
	return 1 + uint8(b.palette.Index(mix(b.palette[under].(color.RGBA), b.ink, cover)))
}

// stamp lays the ink on through a mask that is moved by an offset.
func (b *bitmap) stamp(mask *image.Alpha, offset image.Point) {
	area := mask.Rect.Add(offset).Intersect(image.Rect(0, 0, b.width, b.height))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		pixels := b.row(y)[area.Min.X:area.Max.X]
		for x, alpha := range mask.Pix[mask.PixOffset(area.Min.X-offset.X, y-offset.Y):][:len(pixels)] {
			if alpha > 0 {
				b.blend(&pixels[x], (int(alpha)*tints+128)>>8)
			}
		}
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
