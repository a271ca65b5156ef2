package figure

import (
	"fmt"

	"dualnet/experiments/figure/internal/canvas"
)

// Format is a kind of image file, named by its extension.
type Format string

// The formats of figures.
const (
	SVG Format = "svg"
	PNG Format = "png"
	PDF Format = "pdf"
)

// Formats returns every format.
func Formats() []Format { return []Format{SVG, PNG, PDF} }

// Render returns the figure as the contents of a file. The same figure gives the same bytes.
func (f *Figure) Render(format Format) ([]byte, error) { return new(Renderer).Render(f, format) }

// Renderer draws many figures, one at a time, for less than each would cost alone. It is quickest
// if the formats come one after the other.
type Renderer struct{ kit *canvas.Kit }

// Render is like [Figure.Render].
func (r *Renderer) Render(f *Figure, format Format) (_ []byte, err error) {
	if r.kit == nil {
		if r.kit, err = canvas.NewKit(inks()); err != nil {
			return nil, err
		}
	}
	p := layOut(f, r.kit)
	switch size := xy(pageWidth, p.height()); format {
	case SVG:
		p.Canvas = r.kit.SVG(size)
	case PNG:
		p.Canvas = r.kit.PNG(size)
	case PDF:
		p.Canvas = r.kit.PDF(size)
	default:
		return nil, fmt.Errorf("figure: unknown format %q", format)
	}
	p.draw()
	return p.File()
}
