package canvas

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"
)

// pdf writes a page's operators itself, since a library spends many times as long on each file's font.
type pdf struct {
	kit     *Kit
	size    Point
	content []byte
	rare    []rune // the letters beyond usualLetters. Each letter's code is its Unicode number.
}

// PDF returns a canvas whose file holds its font, and no date. Its text must not go beyond U+FFFF.
func (k *Kit) PDF(size Point) Canvas { return &pdf{kit: k, size: size} }

// do adds an operator after its operands.
func (p *pdf) do(operator string, operands ...float64) {
	p.content = append(append(appendNumbers(p.content, operands...), operator...), '\n')
}

func (p *pdf) colour(operator string, c color.RGBA) {
	for _, level := range []uint8{c.R, c.G, c.B} {
		n := (1000*int(level) + 127) / 255 // thousandths, since two decimals would not keep the level
		p.content = append(p.content, '0'+byte(n/1000), '.', '0'+byte(n/100%10), '0'+byte(n/10%10), '0'+byte(n%10), ' ')
	}
	p.do(operator)
}

func (p *pdf) trace(points []Point) {
	p.do("m", points[0].X, points[0].Y)
	for _, to := range points[1:] {
		p.do("l", to.X, to.Y)
	}
}

func (p *pdf) Fill(colour color.RGBA, corners ...Point) {
	p.colour("rg", colour)
	p.trace(corners)
	p.do("f")
}

func (p *pdf) Stroke(line Line, points ...Point) {
	if len(points) < 2 {
		return
	}
	p.colour("RG", line.Colour)
	p.do("w [", line.Width)
	p.do("] 0 d", line.Dashes...)
	if p.trace(points); line.Closed {
		p.do("h")
	}
	p.do("S")
}

func (p *pdf) Write(style Lettering, at Point, text string) {
	if text == "" {
		return
	}
	origin, size := style.origin(at, p.kit.Width(text, style.Size)), style.Size
	p.colour("rg BT /F 1 Tf", style.Colour)
	if style.Upwards {
		p.do("Tm", 0, size, -size, 0, origin.X, origin.Y)
	} else {
		p.do("Tm", size, 0, 0, size, origin.X, origin.Y)
	}
	var codes []uint16
	for _, letter := range text {
		if codes = append(codes, uint16(letter)); !strings.ContainsRune(usualLetters, letter) && !slices.Contains(p.rare, letter) {
			p.rare = append(p.rare, letter)
		}
	}
	p.do(hexString(codes...) + " Tj ET")
}

func (p *pdf) File() ([]byte, error) {
	slices.Sort(p.rare)
	font, fontErr := p.kit.fontObjects(usualLetters + string(p.rare))
	content, err := p.kit.stream("", p.content)
	objects := append([]string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[3 0 R]/Count 1>>",
		fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 %s]/Contents 4 0 R/Resources<</Font<</F %d 0 R>>>>>>", appendNumbers(nil, p.size.X, p.size.Y), fontObject),
		content,
	}, font...)

	file := []byte("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n") // the comment marks it as binary
	places := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", 1+len(objects))
	for i, object := range objects {
		places = fmt.Appendf(places, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", 1+i, object)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", places, 1+len(objects), len(file)), cmp.Or(fontErr, err)
}

// stream returns a compressed stream object, with further entries in its dictionary.
func (k *Kit) stream(entries string, data []byte) (string, error) {
	packed, err := k.compress(data)
	return fmt.Sprintf("<</Filter/FlateDecode/Length %d%s>>\nstream\n%s\nendstream", len(packed), entries, packed), err
}
