package analysis

// Formulas is what a wiring knows of its own structure. Zero stands for a figure that has no
// formula. The terms are those of Structure.
type Formulas struct {
	Degree, Diameter, Bisection, Connectivity int
	MeanDistance                              float64
	// LongestRoute bounds the diameter where that has no formula.
	LongestRoute int
	// KnownCut bounds the bisection likewise.
	KnownCut int
	// Symmetric is true if the network looks the same from every router.
	Symmetric bool
	// Staged is true if some routers lie in stages, and so may be out of each other's reach.
	Staged bool
}

// Formulaic is implemented by wirings that have formulas.
type Formulaic interface {
	Formulas() Formulas
}
