package canvas

import (
	"bytes"
	"image"
	"image/color"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// Kit makes canvases, one at a time, and keeps what each would otherwise prepare afresh.
// Its font is Liberation Sans, without kerning.
type Kit struct {
	face   *sfnt.Font
	buffer sfnt.Buffer
	glyphs map[rune]*glyph

	compressor *zlib.Writer
	bitmap     bitmap
	subset     subset // of the last PDF
}

// glyph is a letter at a size of one point.
type glyph struct {
	index   sfnt.GlyphIndex // 0, which is an empty box, if the font lacks the letter
	advance float64
}

// fontUnits is the size of the font's own grid. At as many 64ths of a pixel, nothing is rounded.
const fontUnits fixed.Int26_6 = 2048

// NewKit returns a kit whose PNG files are in tints of up to eight inks.
func NewKit(inks []color.RGBA) (*Kit, error) {
	face, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		return nil, err
	}
	k := &Kit{face: face, glyphs: map[rune]*glyph{}}
	k.bitmap = bitmap{kit: k, palette: tintsOf(inks), inks: map[color.RGBA]*blends{}, masks: map[letterAt]*image.Alpha{}}
	k.compressor, err = zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return k, err
}

func (k *Kit) compress(data []byte) []byte {
	var packed bytes.Buffer
	k.compressor.Reset(&packed)
	_, _ = k.compressor.Write(data) // a buffer takes any write
	_ = k.compressor.Close()
	return packed.Bytes()
}

func (k *Kit) glyph(letter rune) *glyph {
	g := k.glyphs[letter]
	if g == nil {
		index, _ := k.face.GlyphIndex(&k.buffer, letter) // only a damaged font could fail
		advance, _ := k.face.GlyphAdvance(&k.buffer, index, fontUnits, font.HintingNone)
		g = &glyph{index, float64(advance) / float64(fontUnits)}
		k.glyphs[letter] = g
	}
	return g
}

// Width returns the length of a text.
func (k *Kit) Width(text string, size float64) (width float64) {
	for _, letter := range text {
		width += k.glyph(letter).advance
	}
	return size * width
}
