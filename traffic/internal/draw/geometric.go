// Package draw turns random bits into the distributions that traffic needs, in a few nanoseconds each.
package draw

import (
	"math"

	"dualnet/topology/random"
)

const (
	layers    = 256
	tailStart = 7.69711747013104972 // where the ziggurat's lowest layer becomes the tail
	longest   = 1 << 52             // no run reaches this tick, and sums of such gaps do not overflow
)

// Exponential draws from the exponential distribution with mean 1, exactly, by the ziggurat method
// (Marsaglia and Tsang, 2000): 98% of draws cost one multiplication and one comparison.
type Exponential struct {
	edge   [layers + 1]float64 // layer i spans x from 0 to edge[i]; below edge[i+1] it lies under the density
	height [layers + 1]float64 // the density at each edge
	step   [layers]float64     // of x in each layer, for the last of 53 bits
}

// NewExponential builds the ziggurat, whose layers have equal areas.
func NewExponential() (e Exponential) {
	e.edge[0], e.edge[1], e.height[1] = tailStart+1, tailStart, math.Exp(-tailStart)
	area := e.edge[0] * e.height[1]
	for i := 2; i < layers; i++ {
		e.height[i] = e.height[i-1] + area/e.edge[i-1]
		e.edge[i] = -math.Log(e.height[i])
	}
	e.height[layers] = 1
	for i := range e.step {
		e.step[i] = e.edge[i] / (1 << 53)
	}
	return e
}

// Draw returns the next value.
func (e *Exponential) Draw(stream *random.Stream) float64 {
	bits := stream.Uint64()
	if x, ok := e.Try(bits); ok {
		return x
	}
	return e.Finish(bits, stream)
}

// Try is the first half of Draw, which is small enough to be inlined. If it fails, call Finish.
func (e *Exponential) Try(bits uint64) (x float64, ok bool) {
	x = float64(int64(bits>>11)) * e.step[bits%layers]
	return x, x < e.edge[bits%layers+1]
}

// Finish completes a draw for which Try failed.
func (e *Exponential) Finish(bits uint64, stream *random.Stream) float64 {
	x, _ := e.Try(bits)
	switch layer := bits % layers; {
	case layer == 0:
		return tailStart + e.Draw(stream)
	case e.isUnder(layer, x, e.height[layer]+stream.Float64()*(e.height[layer+1]-e.height[layer])):
		return x
	}
	return e.Draw(stream)
}

// isUnder reports whether a point in a layer's wedge lies under the density. Two terms of its series tell that of most.
func (e *Exponential) isUnder(layer uint64, x, y float64) bool {
	past := x - e.edge[layer+1]
	tangent := e.height[layer+1] * (1 - past)
	return y < tangent || y < tangent+past*past*e.height[layer+1] && y < math.Exp(-x)
}

// Geometric is the distribution of the number of trials up to and including the first success.
type Geometric struct{ scale float64 }

// NewGeometric returns the distribution for trials that succeed with probability p, from 0 to 1.
func NewGeometric(p float64) Geometric {
	return Geometric{min(-1/math.Log1p(-min(p, 1)), math.MaxFloat32)}
}

// Trials maps a draw of an [Exponential] to a number of trials, at least 1.
func (g Geometric) Trials(exponential float64) int64 {
	if exponential*g.scale > longest {
		return longest
	}
	return g.ShortTrials(exponential)
}

// Short reports whether no draw of [Exponential.Try] gives more trials than a run has ticks.
func (g Geometric) Short() bool { return (tailStart+1)*g.scale <= longest }

// ShortTrials is Trials for such a draw.
func (g Geometric) ShortTrials(exponential float64) int64 { return 1 + int64(exponential*g.scale) }
