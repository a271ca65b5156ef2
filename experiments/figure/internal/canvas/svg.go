package canvas

import (
	"encoding/hex"
	"fmt"
	"html"
	"image/color"
)

type svg struct {
	height float64
	text   []byte
}

// SVG returns a canvas whose text stays text.
func (*Kit) SVG(size Point) Canvas {
	// The two fonts have the same metrics, and most machines have only one.
	return &svg{size.Y, fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="%[1]gpt" height="%[2]gpt" viewBox="0 0 %[1]g %[2]g" font-family="Liberation Sans,Arial,sans-serif">
`, size.X, size.Y)}
}

func (s *svg) Fill(colour color.RGBA, corners ...Point) {
	s.shape("polygon", corners)
	s.colour("fill", colour)
	s.add("/>\n")
}

func (s *svg) Stroke(line Line, points ...Point) {
	switch {
	case len(points) < 2:
		return
	case line.Closed:
		s.shape("polygon", points)
	default:
		s.shape("polyline", points)
	}
	s.add(` fill="none"`)
	s.colour("stroke", line.Colour)
	s.numbers("stroke-width", line.Width)
	if len(line.Dashes) > 0 {
		s.numbers("stroke-dasharray", line.Dashes...)
	}
	s.add("/>\n")
}

func (s *svg) Write(style Lettering, at Point, text string) {
	if text == "" {
		return
	}
	origin := style.origin(at, 0) // the viewer knows the width best
	x, y := origin.X, s.height-origin.Y
	s.add("<text")
	if style.Upwards {
		x, y = -y, x
		s.add(` transform="rotate(-90)"`)
	}
	s.numbers("x", x)
	s.numbers("y", y)
	s.numbers("font-size", style.Size)
	s.colour("fill", style.Colour)
	s.add(` text-anchor="`, []string{"start", "middle", "end"}[int(2*style.Anchor)], `">`, html.EscapeString(text), "</text>\n")
}

func (s *svg) File() ([]byte, error) { return append(s.text, "</svg>\n"...), nil }

func (s *svg) add(texts ...string) {
	for _, text := range texts {
		s.text = append(s.text, text...)
	}
}

// shape opens an element.
func (s *svg) shape(tag string, points []Point) {
	s.add("<", tag, ` points="`)
	for _, p := range points {
		s.text = appendNumbers(s.text, p.X, s.height-p.Y)
	}
	s.text[len(s.text)-1] = '"'
}

func (s *svg) numbers(name string, numbers ...float64) {
	s.add(" ", name, `="`)
	s.text = appendNumbers(s.text, numbers...)
	s.text[len(s.text)-1] = '"'
}

func (s *svg) colour(name string, c color.RGBA) {
	s.add(" ", name, `="#`)
	s.text = append(hex.AppendEncode(s.text, []byte{c.R, c.G, c.B}), '"')
}
