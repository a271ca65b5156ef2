package canvas

import (
	"bytes"
	"image/color"
	"slices"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
)

type pdf struct {
	kit    *Kit
	page   *fpdf.Fpdf
	height float64
}

// PDF returns a canvas whose file holds its font, and a fixed date.
// Its text must not go beyond U+FFFF.
func (k *Kit) PDF(size Point) Canvas {
	k.pixels, k.encoding = nil, encoderPool{} // so that fpdf's megabytes do not come on top of those
	page := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: size.X, Ht: size.Y}})
	page.SetCatalogSort(true)
	page.SetCreationDate(time.Unix(0, 0).UTC())
	page.SetModificationDate(time.Unix(0, 0).UTC())
	page.AddUTF8FontFromBytes("sans", "", slices.Clone(liberationsansregular.TTF)) // fpdf writes to it
	page.SetFont("sans", "", 1)
	page.AddPage()
	return &pdf{k, page, size.Y}
}

// place turns a point upside down, since fpdf measures from the top.
func (p *pdf) place(at Point) (x, y float64) { return at.X, p.height - at.Y }

func levels(c color.RGBA) (r, g, b int) { return int(c.R), int(c.G), int(c.B) }

func (p *pdf) trace(points []Point) {
	p.page.MoveTo(p.place(points[0]))
	for _, to := range points[1:] {
		p.page.LineTo(p.place(to))
	}
}

func (p *pdf) Fill(colour color.RGBA, corners ...Point) {
	p.page.SetFillColor(levels(colour))
	p.trace(corners)
	p.page.DrawPath("F")
}

func (p *pdf) Stroke(line Line, points ...Point) {
	if len(points) < 2 {
		return
	}
	p.page.SetDrawColor(levels(line.Colour))
	p.page.SetLineWidth(line.Width)
	p.page.SetDashPattern(line.Dashes, 0)
	if p.trace(points); line.Closed {
		p.page.ClosePath()
	}
	p.page.DrawPath("D")
}

func (p *pdf) Write(style Lettering, at Point, text string) {
	x, y := p.place(style.origin(at, p.kit.Width(text, style.Size)))
	p.page.SetFillColor(levels(style.Colour))
	p.page.SetTextColor(levels(style.Colour))
	p.page.SetFontSize(style.Size)
	if style.Upwards {
		p.page.TransformBegin()
		defer p.page.TransformEnd()
		p.page.TransformRotate(90, x, y)
	}
	p.page.Text(x, y, text)
}

func (p *pdf) File() ([]byte, error) {
	var file bytes.Buffer
	err := p.page.Output(&file)
	return file.Bytes(), err
}
