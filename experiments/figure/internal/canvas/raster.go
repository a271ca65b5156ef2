package canvas

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

func (b *bitmap) Fill(colour color.RGBA, corners ...Point) {
	b.dip(colour)
	b.fill(corners)
}

// fill inks the inside of polygons. One that runs the other way round is a hole.
func (b *bitmap) fill(polygons ...[]Point) {
	var area image.Rectangle
	for _, corner := range polygons[0] {
		area = area.Union(around(b.pixel(corner)))
	}
	b.shape.Reset(area.Dx(), area.Dy())
	for _, corners := range polygons {
		b.shape.MoveTo(within(area, b.pixel(corners[len(corners)-1])))
		for _, corner := range corners {
			b.shape.LineTo(within(area, b.pixel(corner)))
		}
	}
	b.stamp(b.mask(area), image.Point{})
}

// around returns the pixel in which a place lies.
func around(p Point) image.Rectangle {
	x, y := int(math.Floor(p.X)), int(math.Floor(p.Y))
	return image.Rect(x, y, x+1, y+1)
}

func within(area image.Rectangle, p Point) (x, y float32) {
	return float32(p.X - float64(area.Min.X)), float32(p.Y - float64(area.Min.Y))
}

// mask returns how much of each pixel the shape covers.
func (b *bitmap) mask(area image.Rectangle) *image.Alpha {
	mask := image.NewAlpha(area)
	b.shape.Draw(mask, area, image.Opaque, image.Point{})
	return mask
}

func (b *bitmap) Stroke(line Line, points ...Point) {
	b.dip(line.Colour)
	switch {
	case line.Closed:
		b.fill(rim(points, line.Width/2))
	case len(line.Dashes) > 0:
		b.dash(line, points)
	default:
		for i := 1; i < len(points); i++ {
			b.segment(points[i-1], points[i], line.Width)
		}
	}
}

// rim returns the outer and the inner edge of a polygon's outline, which run opposite ways.
func rim(corners []Point, halfWidth float64) (outer, inner []Point) {
	n := len(corners)
	outer, inner = make([]Point, n), make([]Point, n)
	for i, corner := range corners {
		before, after := corner.Sub(corners[(i+n-1)%n]).unit(), corners[(i+1)%n].Sub(corner).unit()
		inwards := before.Add(after).left().Scale(halfWidth / (1 + before.dot(after)))
		outer[i], inner[n-1-i] = corner.Sub(inwards), corner.Add(inwards)
	}
	return outer, inner
}

func (b *bitmap) dash(line Line, points []Point) {
	dash, left := 0, line.Dashes[0]
	for i := 1; i < len(points); i++ {
		at, step := points[i-1], points[i].Sub(points[i-1])
		for far := step.Length(); far > 0; {
			length := min(far, left)
			next := at.Add(step.unit().Scale(length))
			if dash%2 == 0 {
				b.segment(at, next, line.Width)
			}
			if at, far, left = next, far-length, left-length; left == 0 {
				dash++
				left = line.Dashes[dash%len(line.Dashes)]
			}
		}
	}
}

// segment inks a straight line, in time that follows its area and not that of the box around it.
func (b *bitmap) segment(from, to Point, width float64) {
	from, to = b.pixel(from), b.pixel(to)
	length := to.Sub(from).Length()
	if length == 0 {
		return
	}
	// A pixel's cover falls to 0 as its centre comes this far from the axis, or from the ends.
	const overlap = 0.75 // a quarter more than is exact, which hides the joints
	along, reach := to.Sub(from).unit(), width*pixelsPerPoint/2+0.5
	left, right := max(0, min(from.X, to.X)-reach), min(float64(b.width-1), max(from.X, to.X)+reach)
	slope, spread := along.X/along.Y, reach/math.Abs(along.Y) // of each row's run of pixels
	for y := max(0, int(min(from.Y, to.Y)-reach)); y <= min(b.height-1, int(max(from.Y, to.Y)+reach)); y++ {
		first, last, down := left, right, float64(y)+0.5-from.Y
		if centre := from.X + down*slope; along.Y != 0 {
			first, last = max(first, centre-spread+0.5), min(last, centre+spread-0.5)
		}
		pixels := b.row(y)
		for x := int(first); x <= int(last); x++ {
			offset := Point{float64(x) + 0.5 - from.X, down}
			aside, ahead := tintsOver(reach-math.Abs(offset.dot(along.left()))), length/2-math.Abs(offset.dot(along)-length/2)
			if cover := min(aside, tintsOver(ahead+overlap)); cover > 0 {
				b.blend(&pixels[x], min(cover, tints))
			}
		}
	}
}

func tintsOver(share float64) int { return int(share*tints + 0.5) }

// letterAt is a letter as it falls on the pixels.
type letterAt struct {
	letter rune
	em     Point // the step of its size along the baseline, in pixels
	origin Point // within a pixel
}

func (b *bitmap) Write(style Lettering, at Point, text string) {
	b.dip(style.Colour)
	along, origin := style.place(at, b.kit.Width(text, style.Size))
	em, origin := Point{along.X, -along.Y}.Scale(style.Size*pixelsPerPoint), b.pixel(origin)
	for _, letter := range text {
		const phases = 4
		snapped := Point{math.Round(phases*origin.X) / phases, math.Round(phases*origin.Y) / phases}
		pixel := around(snapped).Min
		key := letterAt{letter, em, snapped.Sub(Point{float64(pixel.X), float64(pixel.Y)})}
		if b.masks[key] == nil {
			b.masks[key] = b.letter(key)
		}
		b.stamp(b.masks[key], pixel)
		origin = origin.Add(em.Scale(b.kit.glyph(letter).advance))
	}
}

func (b *bitmap) letter(l letterAt) *image.Alpha {
	outline, _ := b.kit.face.LoadGlyph(&b.kit.buffer, b.kit.glyph(l.letter).index, fontUnits, nil) // only a damaged font could fail
	unit, bounds := l.em.Scale(1/float64(fontUnits)), outline.Bounds()
	pixel := func(p fixed.Point26_6) Point {
		return l.origin.Add(unit.Scale(float64(p.X))).Add(unit.left().Scale(float64(p.Y)))
	}
	area := around(pixel(bounds.Min)).Union(around(pixel(bounds.Max)))
	b.shape.Reset(area.Dx(), area.Dy())
	for _, s := range outline {
		switch x, y := within(area, pixel(s.Args[0])); s.Op {
		case sfnt.SegmentOpMoveTo:
			b.shape.MoveTo(x, y)
		case sfnt.SegmentOpLineTo:
			b.shape.LineTo(x, y)
		default: // TrueType has no cubic curves
			endX, endY := within(area, pixel(s.Args[1]))
			b.shape.QuadTo(x, y, endX, endY)
		}
	}
	return b.mask(area)
}
