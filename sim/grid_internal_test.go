package sim

import "testing"

func TestBucketsBeginWhereTheyStart(t *testing.T) {
	for _, precision := range []int{0, binPrecision, histogramPrecision} {
		for b := 1; bucketStart(b, precision) < 1<<62; b++ {
			start := uint64(bucketStart(b, precision))
			if at, before := bucket(start, uint(precision)), bucket(start-1, uint(precision)); at != uint(b) || before != uint(b-1) {
				t.Fatalf("precision %d: %d is in bucket %d and the value before it in %d; want %d", precision, start, at, before, b)
			}
		}
	}
}
