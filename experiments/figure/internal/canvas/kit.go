package canvas

import (
	"bytes"
	"cmp"
	"image/color"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// Kit makes canvases, one at a time, and keeps what each would otherwise prepare afresh.
// Its font is Liberation Sans.
type Kit struct {
	face     *sfnt.Font
	advances map[rune]float64 // at a size of one point

	inks   []color.RGBA
	bitmap *bitmap             // nil until a PNG file is made
	fonts  map[string][]string // of PDF files, by their letters
	packer *zlib.Writer
}

// NewKit returns a kit whose PNG files are in tints of up to eight inks.
func NewKit(inks []color.RGBA) (*Kit, error) {
	face, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		return nil, err
	}
	packer, err := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return &Kit{face: face, advances: map[rune]float64{}, inks: inks, fonts: map[string][]string{}, packer: packer}, err
}

func (k *Kit) compress(data []byte) ([]byte, error) {
	var packed bytes.Buffer
	k.packer.Reset(&packed)
	_, err := k.packer.Write(data)
	err = cmp.Or(err, k.packer.Close())
	return packed.Bytes(), err
}

// Width returns the length of a text, without kerning.
func (k *Kit) Width(text string, size float64) (width float64) {
	for _, letter := range text {
		width += k.advance(letter)
	}
	return size * width
}

func (k *Kit) advance(letter rune) float64 {
	const units fixed.Int26_6 = 2048 // of the font's own grid, so that nothing is rounded
	advance, known := k.advances[letter]
	if !known {
		index, _ := k.face.GlyphIndex(nil, letter) // only a damaged font could fail
		inUnits, _ := k.face.GlyphAdvance(nil, index, units, font.HintingNone)
		advance = float64(inUnits) / float64(units)
		k.advances[letter] = advance
	}
	return advance
}

// visible returns a box for a letter that the font lacks, which a PNG would otherwise leave out.
func (k *Kit) visible(letter rune) rune {
	if index, _ := k.face.GlyphIndex(nil, letter); index == 0 {
		return '□'
	}
	return letter
}
