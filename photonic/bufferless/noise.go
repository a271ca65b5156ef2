package bufferless

import (
	"dualnet/sim/retry"
	"dualnet/topology/random"
)

// noise decides which packets arrive with a wrong bit. It remembers recent chances, since they
// are dear to work out and few losses occur.
type noise struct {
	chance  func(loss, flits int32) float64
	routers int32 // as in retry.Timing
	stream  random.Stream
	recent  [1 << 10]struct {
		loss, flits int32
		chance      float64
	}
}

// corrupt gives some of the attempts that reached their sinks a bit error.
func (n *noise) corrupt(attempts []retry.Attempt) {
	for i := range attempts {
		if a := &attempts[i]; a.Cause == retry.Delivered && n.corrupts(a.Loss, a.Flits) {
			a.Cause, a.Hops = retry.BitError, max(a.Hops, n.routers)
		}
	}
}

func (n *noise) corrupts(loss, flits int32) bool {
	known := &n.recent[random.Mix(uint64(loss)<<32|uint64(flits))%uint64(len(n.recent))]
	if known.loss != loss || known.flits != flits {
		known.loss, known.flits, known.chance = loss, flits, n.chance(loss, flits)
	}
	return n.stream.Float64() < known.chance
}
