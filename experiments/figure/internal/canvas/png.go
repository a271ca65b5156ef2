package canvas

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"slices"
	"strings"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const (
	dpi            = 200
	pixelsPerPoint = dpi / 72.0
)

type bitmap struct {
	kit   *Kit
	pen   *gg.Context
	image *image.RGBA
	err   error
}

// PNG returns a white canvas of 200 dpi.
func (k *Kit) PNG(size Point) Canvas {
	width, height := int(size.X*pixelsPerPoint+0.5), int(size.Y*pixelsPerPoint+0.5)
	if cap(k.pixels) < 4*width*height {
		k.pixels = make([]byte, 4*width*max(height, 2*width)) // enough for most pages, since new memory is slow to touch
	}
	k.pixels = k.pixels[:4*width*height]
	b := &bitmap{kit: k, image: &image.RGBA{Pix: k.pixels, Stride: 4 * width, Rect: image.Rect(0, 0, width, height)}}
	b.pen = gg.NewContextForRGBA(b.image)
	b.pen.SetLineCapButt()
	draw.Draw(b.image, b.image.Rect, image.White, image.Point{}, draw.Src)
	return b
}

// pixel returns a place in pixels, with Y running down.
func (b *bitmap) pixel(p Point) (x, y float64) {
	return p.X * pixelsPerPoint, float64(b.pen.Height()) - p.Y*pixelsPerPoint
}

func (b *bitmap) trace(colour color.RGBA, points []Point) {
	b.pen.SetColor(colour)
	for _, p := range points {
		b.pen.LineTo(b.pixel(p))
	}
}

func (b *bitmap) Fill(colour color.RGBA, corners ...Point) {
	b.trace(colour, corners)
	b.pen.Fill()
}

func (b *bitmap) Stroke(line Line, points ...Point) {
	dashes := make([]float64, len(line.Dashes))
	for i, dash := range line.Dashes {
		dashes[i] = dash * pixelsPerPoint
	}
	b.pen.SetDash(dashes...)
	b.pen.SetLineWidth(line.Width * pixelsPerPoint)
	if b.trace(line.Colour, points); line.Closed {
		b.pen.ClosePath()
	}
	b.pen.Stroke()
}

func (b *bitmap) Write(style Lettering, at Point, text string) {
	if b.kit.faces[style.Size] == nil && b.err == nil {
		b.kit.faces[style.Size], b.err = opentype.NewFace(b.kit.face, &opentype.FaceOptions{Size: style.Size, DPI: dpi})
	}
	if b.err != nil {
		return
	}
	text = strings.Map(b.kit.visible, text)
	x, y := b.pixel(style.origin(at, b.kit.Width(text, style.Size)))
	if !style.Upwards { // this is several times quicker than gg, which resamples each letter
		dot := fixed.Point26_6{X: fixed.Int26_6(64 * x), Y: fixed.Int26_6(64 * y)}
		(&font.Drawer{Dst: b.image, Src: image.NewUniform(style.Colour), Face: b.kit.faces[style.Size], Dot: dot}).DrawString(text)
		return
	}
	b.pen.SetColor(style.Colour)
	b.pen.SetFontFace(b.kit.faces[style.Size])
	b.pen.RotateAbout(-math.Pi/2, x, y)
	b.pen.DrawString(text, x, y)
	b.pen.Identity()
}

func (b *bitmap) File() ([]byte, error) {
	if b.err != nil {
		return nil, b.err
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &b.kit.encoding}).Encode(&file, b.indexed()); err != nil {
		return nil, err
	}
	return withResolution(file.Bytes()), nil
}

// encoderPool keeps an encoder's memory for the next file.
type encoderPool struct{ spare *png.EncoderBuffer }

func (p *encoderPool) Get() *png.EncoderBuffer       { return p.spare }
func (p *encoderPool) Put(buffer *png.EncoderBuffer) { p.spare = buffer }

// withResolution adds the chunk that gives a figure its size in a document, which image/png cannot write.
func withResolution(file []byte) []byte {
	const afterHeader, perMetre, length = 33, dpi * 39.37, 9
	order := binary.BigEndian
	chunk := append(order.AppendUint32(order.AppendUint32([]byte("pHYs"), perMetre), perMetre), 1)
	return slices.Concat(file[:afterHeader], order.AppendUint32(nil, length), order.AppendUint32(chunk, crc32.ChecksumIEEE(chunk)), file[afterHeader:])
}

// indexed reduces the image to the palette. That makes it several times quicker to encode, which
// is most of the time that a figure takes. It uses the image's memory.
func (b *bitmap) indexed() *image.Paletted {
	const white, four = math.MaxUint32, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"
	const blank = four + four // eight white pixels
	pixels := b.image.Pix
	indexes := pixels[:len(pixels)/4]
	for i := 0; i < len(indexes); i++ {
		for 4*i+len(blank) < len(pixels) && string(pixels[4*i:][:len(blank)]) == blank {
			*(*[len(blank) / 4]byte)(indexes[i:]) = [len(blank) / 4]byte{}
			i += len(blank) / 4
		}
		pixel := binary.LittleEndian.Uint32(pixels[4*i : 4*i+4])
		if pixel == white {
			indexes[i] = 0
			continue
		}
		indexes[i] = b.kit.tints.index(pixel)
	}
	return &image.Paletted{Pix: indexes, Stride: b.image.Rect.Dx(), Rect: b.image.Rect, Palette: b.kit.tints.palette}
}
