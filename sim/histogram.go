package sim

import "dualnet/topology/hot"

// histogram counts values exactly up to 2,047, and to within 0.1% beyond. It takes memory only
// for the range that it has seen, since a run keeps one for each epoch.
type histogram []int64

const histogramPrecision = 10

// histogramBucket is bucket for values below 2^52. It has no branch, since latencies often lie on both sides of the last exact value.
func histogramBucket(value int64) uint {
	return coarseBucket(uint64(value+max(value, 1<<histogramPrecision)), histogramPrecision) - 1<<histogramPrecision
}

// reach makes room for a value, and returns its bucket.
func (h *histogram) reach(value int64) uint {
	i := histogramBucket(value)
	if i >= uint(len(*h)) {
		*h = append(*h, make([]int64, i+1-uint(len(*h)))...)
	}
	return i
}

func (h *histogram) record(value int64) {
	i := h.reach(value)
	(*h)[i]++
}

// tryCount adds one to a bucket. It does nothing, and reports false, unless there is room.
func (h histogram) tryCount(bucket uint) bool {
	if bucket >= uint(len(h)) {
		return false
	}
	*hot.At(h, uint64(bucket))++
	return true
}

func (h *histogram) add(other histogram) {
	*h = append(*h, make([]int64, max(0, len(other)-len(*h)))...)
	for i, n := range other {
		(*h)[i] += n
	}
}

func (h histogram) total() (sum int64) {
	for _, n := range h {
		sum += n
	}
	return sum
}

// percentile returns the least value that so many percent of the total do not exceed.
func (h histogram) percentile(percent, total int64) int64 {
	var seen int64
	for i, n := range h {
		if seen += n; 100*seen >= percent*total {
			return bucketStart(i, histogramPrecision)
		}
	}
	return 0
}

// bars returns the occupied buckets, joined so that there are 32 to a doubling above 63.
func (h histogram) bars() []Count {
	const barPrecision = 5
	var bars []Count
	for i, n := range h {
		if n == 0 {
			continue
		}
		bar := int(bucket(uint64(bucketStart(i, histogramPrecision)), barPrecision))
		if from := bucketStart(bar, barPrecision); len(bars) == 0 || bars[len(bars)-1].From != from {
			bars = append(bars, Count{From: from, To: bucketStart(bar+1, barPrecision) - 1})
		}
		bars[len(bars)-1].Count += n
	}
	return bars
}
