package study

import "math"

// Estimate is a mean, with the half-width of its 95% interval or 0 if there is none.
type Estimate struct {
	Mean, CI95 float64
	// Below and Above are how far a bracket reaches from the mean, as that of a saturation load does.
	// Both are 0 where CI95 says all.
	Below, Above float64
}

// Errors returns how far the interval reaches on each side of the mean.
func (e Estimate) Errors() (below, above float64) {
	if e.Below == 0 && e.Above == 0 {
		return e.CI95, e.CI95
	}
	return e.Below, e.Above
}

// Range returns the ends of the interval.
func (e Estimate) Range() (low, high float64) {
	below, above := e.Errors()
	return e.Mean - below, e.Mean + above
}

// Lopsided reports whether ± would misstate the interval.
func (e Estimate) Lopsided() bool {
	const rounding = 1e-6
	return math.Abs(e.Above-e.Below) > rounding*e.Mean
}

// Times returns the estimate in another unit.
func (e Estimate) Times(factor float64) Estimate {
	return Estimate{factor * e.Mean, factor * e.CI95, factor * e.Below, factor * e.Above}
}

// atLeast widens each side of the interval to that of another.
func (e Estimate) atLeast(other Estimate) Estimate {
	below, above := e.Errors()
	otherBelow, otherAbove := other.Errors()
	return Estimate{e.Mean, max(e.CI95, other.CI95), max(below, otherBelow), max(above, otherAbove)}
}
