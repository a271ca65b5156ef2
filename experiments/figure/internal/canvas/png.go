package canvas

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/golang/freetype/raster"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

const (
	dpi            = 200
	pixelsPerPoint = dpi / 72.0
)

// bitmap is the canvas of a PNG file. A kit has one, whose memory and letters serve for each page.
type bitmap struct {
	kit *Kit
	sheet
	pen     raster.Rasterizer
	path    raster.Path
	faces   map[float64]font.Face // by size
	letters map[letterKey]*image.Alpha
	err     error
}

// letterKey is a letter that starts so many quarters of a pixel past a pixel's edge.
type letterKey struct {
	size             float64
	letter, quarters rune
}

// PNG returns a white canvas of 200 dpi.
func (k *Kit) PNG(size Point) Canvas {
	if k.bitmap == nil {
		k.bitmap = &bitmap{kit: k, sheet: newSheet(k.inks), faces: map[float64]font.Face{}, letters: map[letterKey]*image.Alpha{}}
		k.bitmap.pen.UseNonZeroWinding = true
	}
	k.bitmap.clear(int(size.X*pixelsPerPoint+0.5), int(size.Y*pixelsPerPoint+0.5))
	return k.bitmap
}

// pixel returns a place in pixels, with Y running down.
func (b *bitmap) pixel(p Point) (x, y float64) {
	return p.X * pixelsPerPoint, float64(b.height) - p.Y*pixelsPerPoint
}

// trace starts a shape with a path, and confines the pen to within so many pixels of it, since the pen visits every row.
func (b *bitmap) trace(points []Point, closed bool, reach float64) {
	top, bottom := math.Inf(1), math.Inf(-1)
	for _, p := range points {
		_, y := b.pixel(p)
		top, bottom = min(top, y-reach), max(bottom, y+reach)
	}
	b.pen.Dy = int(max(0, min(top, float64(b.height))))
	b.pen.SetBounds(b.width, min(b.height, int(bottom)+1)-b.pen.Dy)
	place := func(p Point) fixed.Point26_6 {
		x, y := b.pixel(p)
		return fixed.Point26_6{X: fixed.Int26_6(64*x + 0.5), Y: fixed.Int26_6(64*y+0.5) - fixed.I(b.pen.Dy)}
	}
	last := points[0]
	b.path.Clear()
	b.path.Start(place(last))
	for _, p := range points[1:] {
		const least = 0.05 // a shorter step has no clear direction
		if step := p.Sub(last); math.Abs(step.X)+math.Abs(step.Y) > least {
			b.path.Add1(place(p))
			last = p
		}
	}
	if closed {
		b.path.Add1(place(points[0]))
	}
}

func (b *bitmap) Fill(colour color.RGBA, corners ...Point) {
	b.trace(corners, true, 1)
	b.pen.AddPath(b.path)
	b.pen.Rasterize(b.dip(colour))
}

func (b *bitmap) Stroke(line Line, points ...Point) {
	const roundFrom = 6 // corners; the joints of a marker with more cannot be seen
	joints, width := raster.RoundJoiner, line.Width*pixelsPerPoint
	if line.Closed && len(points) > roundFrom {
		joints = raster.BevelJoiner
	}
	draw := func(part []Point) {
		if len(part) == 2 && (part[0].X == part[1].X) != (part[0].Y == part[1].Y) {
			b.rule(part[0], part[1], line)
			return
		}
		b.trace(part, line.Closed, width)
		b.pen.AddStroke(b.path, fixed.Int26_6(64*width+0.5), raster.ButtCapper, joints)
		b.pen.Rasterize(b.dip(line.Colour))
	}
	switch {
	case len(points) < 2:
	case len(line.Dashes) == 0:
		draw(points)
	default:
		eachDash(points, line.Dashes, draw)
	}
}

// rule draws a level or upright line, as most are, for much less than the pen would.
func (b *bitmap) rule(from, to Point, line Line) {
	half := Point{Y: line.Width / 2}
	if from.X == to.X {
		half = Point{X: line.Width / 2}
	}
	left, top := b.pixel(Point{min(from.X, to.X) - half.X, max(from.Y, to.Y) + half.Y})
	right, bottom := b.pixel(Point{max(from.X, to.X) + half.X, min(from.Y, to.Y) - half.Y})
	b.dip(line.Colour).rectangle(left, top, right, bottom)
}

// eachDash visits the parts of a line that are drawn.
func eachDash(points []Point, lengths []float64, visit func([]Point)) {
	part, left, n := []Point{points[0]}, lengths[0], 0
	for _, to := range points[1:] {
		from := part[len(part)-1]
		for ; to.Sub(from).Length() > left; n++ {
			from = from.Add(to.Sub(from).Scale(left / to.Sub(from).Length()))
			if n%2 == 0 {
				visit(append(part, from))
			}
			part, left = append(part[:0], from), lengths[(n+1)%len(lengths)]
		}
		part, left = append(part, to), left-to.Sub(from).Length()
	}
	if n%2 == 0 {
		visit(part)
	}
}

func (b *bitmap) Write(style Lettering, at Point, text string) {
	x, y := b.pixel(style.origin(at, b.kit.Width(text, style.Size)))
	along, across := x, y
	if style.Upwards {
		along, across = -y, x
	}
	brush := b.dip(style.Colour)
	for _, letter := range text {
		quarters := int(math.Round(4 * along))
		mask := b.letter(letterKey{style.Size, letter, rune(quarters & 3)})
		brush.stamp(mask, quarters>>2, int(math.Round(across)), style.Upwards)
		along += b.kit.advance(letter) * style.Size * pixelsPerPoint
	}
}

// letter returns the pixels of a letter whose baseline starts at the origin.
func (b *bitmap) letter(key letterKey) *image.Alpha {
	if mask := b.letters[key]; mask != nil {
		return mask
	}
	if b.faces[key.size] == nil && b.err == nil {
		b.faces[key.size], b.err = opentype.NewFace(b.kit.face, &opentype.FaceOptions{Size: key.size, DPI: dpi})
	}
	mask := &image.Alpha{}
	if b.err == nil {
		drawer := font.Drawer{Src: image.Opaque, Face: b.faces[key.size], Dot: fixed.Point26_6{X: fixed.Int26_6(16 * key.quarters)}}
		text := string(b.kit.visible(key.letter))
		box, _ := drawer.BoundString(text)
		mask = image.NewAlpha(image.Rect(box.Min.X.Floor(), box.Min.Y.Floor(), box.Max.X.Ceil(), box.Max.Y.Ceil()))
		drawer.Dst = mask
		drawer.DrawString(text)
	}
	b.letters[key] = mask
	return mask
}

// File writes the chunks itself, since image/png cannot write the one that gives a figure its size in a document.
func (b *bitmap) File() ([]byte, error) {
	if b.err != nil {
		return nil, b.err
	}
	packed, err := b.kit.compress(b.rows)

	const depth, paletted, perMetre = 8, 3, dpi * 39.37
	order, file := binary.BigEndian, []byte("\x89PNG\r\n\x1a\n")
	chunk := func(name string, data []byte) {
		body := slices.Concat([]byte(name), data)
		file = order.AppendUint32(append(order.AppendUint32(file, uint32(len(data))), body...), crc32.ChecksumIEEE(body))
	}
	chunk("IHDR", append(order.AppendUint32(order.AppendUint32(nil, uint32(b.width)), uint32(b.height)), depth, paletted, 0, 0, 0))
	chunk("pHYs", append(order.AppendUint32(order.AppendUint32(nil, perMetre), perMetre), 1))
	var colours []byte
	for _, c := range b.palette {
		colours = append(colours, c.R, c.G, c.B)
	}
	chunk("PLTE", colours)
	chunk("IDAT", packed)
	chunk("IEND", nil)
	return file, err
}
