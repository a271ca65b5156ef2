package canvas

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/sfnt"
)

// usualLetters is all that most figures need, so that they can share one cut of the font.
const usualLetters = " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~"

// fontObject is the number of the first of the font's objects in a PDF file.
const fontObject = 5

// fontObjects returns the objects of a font that is cut down to some letters, whose codes are their Unicode numbers.
func (k *Kit) fontObjects(letters string) ([]string, error) {
	if objects := k.fonts[letters]; objects != nil {
		return objects, nil
	}
	cut := fpdf.UTF8CutFont(slices.Clone(liberationsansregular.TTF), letters) // fpdf writes to it
	face, err := sfnt.Parse(cut)
	if err != nil {
		return nil, err
	}
	var widths, meanings []byte
	glyphs := make([]byte, 2*(1+slices.Max([]rune(letters))))
	for _, letter := range letters {
		glyph, _ := face.GlyphIndex(nil, letter) // that of a letter which the font lacks is 0
		binary.BigEndian.PutUint16(glyphs[2*letter:], uint16(glyph))
		widths = fmt.Appendf(widths, "%d[%.1f]", letter, 1000*k.advance(letter))
		meanings = fmt.Appendf(meanings, "1 beginbfchar %s %[1]s endbfchar\n", hexString(uint16(letter)))
	}
	program, err1 := k.stream(fmt.Sprintf("/Length1 %d", len(cut)), cut)
	glyphMap, err2 := k.stream("", glyphs)
	unicodeMap, err3 := k.stream("", fmt.Appendf(nil, unicodeMapFormat, meanings))
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	name := cutTag(letters) + "+LiberationSans"
	k.fonts[letters] = []string{
		fmt.Sprintf("<</Type/Font/Subtype/Type0/BaseFont/%s/Encoding/Identity-H/DescendantFonts[%d 0 R]/ToUnicode %d 0 R>>", name, fontObject+1, fontObject+5),
		fmt.Sprintf("<</Type/Font/Subtype/CIDFontType2/BaseFont/%s/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"+
			"/FontDescriptor %d 0 R/CIDToGIDMap %d 0 R/W[%s]>>", name, fontObject+2, fontObject+4, widths),
		fmt.Sprintf("<</Type/FontDescriptor/FontName/%s%s/FontFile2 %d 0 R>>", name, fontMetrics, fontObject+3),
		program, glyphMap, unicodeMap,
	}
	return k.fonts[letters], nil
}

// fontMetrics is Liberation Sans's, in thousandths of its size.
const fontMetrics = "/Flags 4/FontBBox[-543 -303 1301 979]/ItalicAngle 0/Ascent 905/Descent -211/CapHeight 687/StemV 87"

const unicodeMapFormat = `/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
%sendcmap CMapName currentdict /CMap defineresource pop end end`

// cutTag returns the six capitals that tell one cut of a font from another in a document.
func cutTag(letters string) string {
	tag := make([]byte, 6)
	for i, n := 0, crc32.ChecksumIEEE([]byte(letters)); i < len(tag); i, n = i+1, n/26 {
		tag[i] = 'A' + byte(n%26)
	}
	return string(tag)
}

func hexString(codes ...uint16) string {
	text := append(make([]byte, 0, 2+4*len(codes)), '<')
	for _, code := range codes {
		text = hex.AppendEncode(text, []byte{byte(code >> 8), byte(code)})
	}
	return string(append(text, '>'))
}
