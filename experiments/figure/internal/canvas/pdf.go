package canvas

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image/color"
	"slices"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/sfnt"
)

type pdf struct {
	size    Point
	kit     *Kit
	content []byte
	letters []rune // a letter's code is its place here, from 1
}

// PDF returns a canvas whose file holds its font, and no date.
// Its text must not go beyond U+FFFF.
func (k *Kit) PDF(size Point) Canvas {
	p := &pdf{size: size, kit: k}
	for letter := ' '; letter <= '~'; letter++ { // so that most files have the same letters
		p.letters = append(p.letters, letter)
	}
	return p
}

// operate adds an operator, after its operands.
func (p *pdf) operate(operator string, operands ...float64) {
	p.content = append(append(appendNumbers(p.content, operands...), operator...), '\n')
}

func (p *pdf) colour(operator string, c color.RGBA) {
	p.operate(operator, float64(c.R)/255, float64(c.G)/255, float64(c.B)/255)
}

func (p *pdf) path(points []Point, paint string) {
	p.operate("m", points[0].X, points[0].Y)
	for _, to := range points[1:] {
		p.operate("l", to.X, to.Y)
	}
	p.operate(paint)
}

func (p *pdf) Fill(colour color.RGBA, corners ...Point) {
	p.colour("rg", colour)
	p.path(corners, "f")
}

func (p *pdf) Stroke(line Line, points ...Point) {
	if len(points) < 2 {
		return
	}
	p.colour("RG", line.Colour)
	p.operate("w [", line.Width)
	p.operate("] 0 d", line.Dashes...)
	if line.Closed {
		p.path(points, "s")
	} else {
		p.path(points, "S")
	}
}

func (p *pdf) Write(style Lettering, at Point, text string) {
	if text == "" {
		return
	}
	var codes []byte
	for _, letter := range text {
		if !slices.Contains(p.letters, letter) {
			p.letters = append(p.letters, letter)
		}
		codes = binary.BigEndian.AppendUint16(codes, uint16(1+slices.Index(p.letters, letter)))
	}
	along, origin := style.place(at, p.kit.Width(text, style.Size))
	p.colour("rg", style.Colour)
	p.operate("BT /Sans")
	p.operate("Tf", style.Size)
	p.operate("Tm", along.X, along.Y, along.left().X, along.left().Y, origin.X, origin.Y)
	p.content = fmt.Appendf(p.content, "<%x> Tj ET\n", codes)
}

// subset is the font, cut down to some letters. Its streams are compressed.
type subset struct {
	letters          string
	name             string
	size             int    // of the program, before compression
	widths           []byte // by code
	program          []byte
	glyphs, meanings []byte // by code
}

func (k *Kit) cutFont(letters string) (subset, error) {
	program := fpdf.UTF8CutFont(slices.Clone(liberationsansregular.TTF), letters) // it writes to its input
	face, err := sfnt.Parse(program)
	if err != nil {
		return subset{}, err
	}
	var widths, meanings []byte
	glyphs := []byte{0, 0}
	for i, letter := range []rune(letters) {
		index, _ := face.GlyphIndex(&k.buffer, letter) // 0 is the box of an unknown letter
		glyphs = binary.BigEndian.AppendUint16(glyphs, uint16(index))
		widths = appendNumbers(widths, 1000*k.glyph(letter).advance)
		meanings = fmt.Appendf(meanings, "1 beginbfchar <%04x> <%04x> endbfchar\n", i+1, letter)
	}
	return subset{
		letters: letters, name: subsetTag(letters) + "+LiberationSans", size: len(program), widths: widths,
		program: k.compress(program), glyphs: k.compress(glyphs), meanings: k.compress(fmt.Appendf(nil, unicodeMap, meanings)),
	}, nil
}

func (p *pdf) File() (_ []byte, err error) {
	font := &p.kit.subset
	if letters := string(p.letters); font.letters != letters {
		if *font, err = p.kit.cutFont(letters); err != nil {
			return nil, err
		}
	}
	file := pdfFile{text: []byte("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")}
	file.object("/Type /Catalog /Pages 2 0 R")
	file.object("/Type /Pages /Kids [3 0 R] /Count 1")
	file.object("/Type /Page /Parent 2 0 R /MediaBox [0 0 %g %g] /Contents 4 0 R /Resources << /Font << /Sans 5 0 R >> >>", p.size.X, p.size.Y)
	file.stream("", p.kit.compress(p.content))
	file.object("/Type /Font /Subtype /Type0 /BaseFont /%s /Encoding /Identity-H /DescendantFonts [6 0 R] /ToUnicode 10 0 R", font.name)
	file.object("/Type /Font /Subtype /CIDFontType2 /BaseFont /%s /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> "+
		"/FontDescriptor 7 0 R /CIDToGIDMap 9 0 R /W [1 [%s]]", font.name, font.widths)
	file.object("/Type /FontDescriptor /FontName /%s /Flags 4 /FontBBox [-544 -303 1302 980] /ItalicAngle 0 "+
		"/Ascent 905 /Descent -212 /CapHeight 688 /StemV 87 /FontFile2 8 0 R", font.name)
	file.stream(fmt.Sprintf("/Length1 %d", font.size), font.program)
	file.stream("", font.glyphs)
	file.stream("", font.meanings)
	return file.end(), nil
}

// unicodeMap lets a viewer search and copy the text.
const unicodeMap = `/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
%sendcmap CMapName currentdict /CMap defineresource pop end end
`

// subsetTag returns the six capitals that tell one subset of a font from another in a document.
func subsetTag(letters string) string {
	digest := sha256.Sum256([]byte(letters))
	for i := range digest {
		digest[i] = 'A' + digest[i]%26
	}
	return string(digest[:6])
}

// pdfFile numbers its objects from 1, which must be the catalog.
type pdfFile struct {
	text    []byte
	offsets []int
}

func (f *pdfFile) add(dictionary string, rest []byte) {
	f.offsets = append(f.offsets, len(f.text))
	f.text = fmt.Appendf(f.text, "%d 0 obj\n<< %s >>\n%sendobj\n", len(f.offsets), dictionary, rest)
}

func (f *pdfFile) object(format string, args ...any) { f.add(fmt.Sprintf(format, args...), nil) }

func (f *pdfFile) stream(entries string, compressed []byte) {
	f.add(fmt.Sprintf("/Filter /FlateDecode /Length %d %s", len(compressed), entries), fmt.Appendf(nil, "stream\n%s\nendstream\n", compressed))
}

func (f *pdfFile) end() []byte {
	text := fmt.Appendf(f.text, "xref\n0 %d\n0000000000 65535 f \n", len(f.offsets)+1)
	for _, offset := range f.offsets {
		text = fmt.Appendf(text, "%010d 00000 n \n", offset)
	}
	return fmt.Appendf(text, "trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", len(f.offsets)+1, len(f.text))
}
