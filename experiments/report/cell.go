package report

import (
	"cmp"
	"math"
	"strconv"

	"dualnet/experiments/study"
)

// cell is a value of the ranking, with its interval.
type cell struct{ study.Estimate }

// MarshalJSON writes the value, and how far its interval reaches below and above.
func (c *cell) MarshalJSON() ([]byte, error) {
	if math.IsInf(c.Mean, 1) {
		return []byte("[1e999,0,0]"), nil // JSON has no other way to say it
	}
	below, above := c.Errors()
	if !c.Lopsided() {
		below = above
	}
	text := []byte{'['}
	for _, value := range []float64{c.Mean, below, above} {
		text = append(strconv.AppendFloat(text, value, 'g', -1, 64), ',')
	}
	text[len(text)-1] = ']'
	return text, nil
}

// rounded writes the value to so many digits, at least three, as reach the units and the first digit of the interval.
func (c *cell) rounded() string {
	if c.Mean == 0 {
		return "0"
	}
	place := func(value float64) int { return int(math.Floor(math.Log10(value))) }
	return decimal(c.Mean, max(3, 1+place(c.Mean)-min(0, place(cmp.Or(c.CI95, 1)))))
}

// roundedError writes two digits of an error that begins with 1 or 2, which one digit could understate by a third, and else one.
func roundedError(value float64) string {
	if strconv.FormatFloat(value, 'e', -1, 64)[0] <= '2' {
		return decimal(value, 2)
	}
	return decimal(value, 1)
}

// decimal writes whole numbers in full, and others to so many digits.
func decimal(value float64, digits int) string {
	if value != math.Trunc(value) {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
