package canvas

import (
	"image/color"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// Kit makes canvases, one at a time, and keeps what each would otherwise prepare afresh.
// Its font is Liberation Sans.
type Kit struct {
	face     *sfnt.Font
	advances map[rune]float64 // at a size of one point

	// For PNG files:
	faces    map[float64]font.Face // by size
	tints    *tints
	pixels   []byte
	encoding encoderPool
}

// NewKit returns a kit whose PNG files are in tints of up to eight inks.
func NewKit(inks []color.RGBA) (*Kit, error) {
	face, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		return nil, err
	}
	return &Kit{
		face: face, advances: map[rune]float64{},
		faces: map[float64]font.Face{}, tints: tintsOf(inks),
	}, nil
}

// Width returns the length of a text, without kerning.
func (k *Kit) Width(text string, size float64) (width float64) {
	const units fixed.Int26_6 = 2048 // of the font's own grid, so that nothing is rounded
	for _, letter := range text {
		if _, known := k.advances[letter]; !known {
			index, _ := k.face.GlyphIndex(nil, letter) // only a damaged font could fail
			advance, _ := k.face.GlyphAdvance(nil, index, units, font.HintingNone)
			k.advances[letter] = float64(advance) / float64(units)
		}
		width += k.advances[letter]
	}
	return size * width
}

// visible returns a box for a letter that the font lacks, which a PNG would otherwise leave out.
func (k *Kit) visible(letter rune) rune {
	if index, _ := k.face.GlyphIndex(nil, letter); index == 0 {
		return '□'
	}
	return letter
}
