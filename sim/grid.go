package sim

import "math"

// bucket numbers values so that those below 2^(precision+1) have a bucket each, and each
// doubling beyond has 2^precision buckets.
func bucket(value uint64, precision uint) uint {
	if value < 2<<precision {
		return uint(value)
	}
	return coarseBucket(value&^(value>>32), precision) // a zero far below the leading bits stops any carry from rounding
}

// coarseBucket is bucket for values from 2^precision to 2^53: the exponent and the leading bits of a float.
func coarseBucket(value uint64, precision uint) uint {
	const mantissaBits, bias = 52, 1023
	return uint(math.Float64bits(float64(int64(value)))>>(mantissaBits-precision)) - (bias+precision-1)<<precision
}

// bucketStart returns the least value in a bucket.
func bucketStart(bucket, precision int) int64 {
	shift := max(0, bucket>>precision-1)
	return int64(bucket-shift<<precision) << shift
}

// A run's length is not known beforehand, so time is cut into bins that widen as it passes.
// An epoch is the bins of half a doubling. Measured windows begin and end with epochs, except
// where the user fixes them.
const (
	binPrecision = 7
	epochBins    = 1 << (binPrecision - 1)

	// Two epochs of one bin each hold what lies outside the grid.
	beforeEpoch = 0
	afterEpoch  = 1
	firstEpoch  = 2
	firstBin    = firstEpoch * epochBins

	maxEpochs = 128 // enough for any tick
)

// grid cuts the ticks from origin to end−1 into bins.
type grid struct {
	origin, end int64
	unit        int64 // bins are multiples of this, so that slots fall evenly among them
	// Details are kept apart for the epochs from firstDetail to lastDetail. Those of earlier
	// epochs are not needed, and those of later ones go with the last.
	firstDetail, lastDetail int
}

// endless is later than any tick of a run, and leaves room for sums.
const endless = math.MaxInt64 / 4

// openGrid returns a grid for a window that is yet to be chosen.
func openGrid(origin, unit int64) *grid {
	return &grid{origin: origin, end: endless, unit: unit, firstDetail: firstEpoch, lastDetail: math.MaxInt}
}

// windowGrid returns a grid that is measured whole.
func windowGrid(origin, end, unit int64) *grid {
	return &grid{origin: origin, end: end, unit: unit, firstDetail: firstEpoch, lastDetail: firstEpoch}
}

func wholeRun() *grid { return windowGrid(0, endless, 1) }

// locate returns the bin of a tick.
func (g *grid) locate(tick int64) uint {
	if tick < g.origin || tick >= g.end {
		return uint(uint64(g.origin-1-tick)>>63) * afterEpoch * epochBins
	}
	return firstBin + bucket(uint64(tick-g.origin)/uint64(g.unit), binPrecision)
}

// start returns the first tick of a bin inside the grid, or the grid's end for one past it.
func (g *grid) start(bin int) int64 {
	return min(g.end, g.origin+g.unit*bucketStart(bin-firstBin, binPrecision))
}

// ceiling returns the first bin that starts at tick or later.
func (g *grid) ceiling(tick int64) int {
	if tick <= g.origin {
		return firstBin
	}
	return int(g.locate(min(tick, g.end)-1)) + 1
}

func (g *grid) epochAt(tick int64) int { return int(g.locate(tick) / epochBins) }

func (g *grid) epochStart(epoch int) int64 { return g.start(epoch * epochBins) }

// extent returns an epoch's first tick, the first after it, and the width of its bins.
func (g *grid) extent(epoch int) (from, to, width int64) {
	switch epoch {
	case beforeEpoch:
		return 0, g.origin, math.MaxInt64
	case afterEpoch:
		return g.end, math.MaxInt64, math.MaxInt64
	}
	from = g.epochStart(epoch)
	return from, g.epochStart(epoch + 1), g.start(epoch*epochBins+1) - from
}

// halfway returns the last start of an epoch in the first half of the ticks up to end.
func (g *grid) halfway(end int64) int64 {
	return g.epochStart(g.epochAt(g.origin + (end-g.origin)/2))
}

// detailOf returns the epoch with whose details an epoch's are kept.
func (g *grid) detailOf(epoch int) int {
	if epoch < g.firstDetail {
		return beforeEpoch
	}
	return min(epoch, g.lastDetail)
}
