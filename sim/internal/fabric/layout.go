package fabric

import (
	"cmp"
	"slices"

	"dualnet/sim"
	"dualnet/topology/setting"
)

// Layout is what an engine's model knows of its setup before a run.
type Layout struct {
	Setup  sim.Setup
	Census Census
	Timing Timing
}

// NewLayout measures a setup, and refuses a network that is too large or links that are too short.
func NewLayout(setup sim.Setup) (*Layout, error) {
	census, err := Measure(setup.Network)
	if err := cmp.Or(err, setup.CheckLinks()); err != nil {
		return nil, err
	}
	return &Layout{setup, census, NewTiming(setup)}, nil
}

// Capacity returns sim.Facts.Capacity.
func (l *Layout) Capacity() float64 {
	return l.Timing.Capacity(l.Setup.Traffic)
}

// RefuseMulticast returns an error about key if the traffic needs routers that copy packets.
func RefuseMulticast(setup sim.Setup, key string) error {
	if setup.Traffic.Copied() {
		return setting.Errorf(key, "a multicast %s needs routers that copy packets; write queues: output with a buffered switching, or spread it as unicasts", setup.Traffic.Spread)
	}
	return nil
}

// Report returns a copy of an engine's counters, with those of the losses that have happened.
func Report(counters sim.Counters, losses ...sim.Loss) sim.Counters {
	counters.Channels = slices.Clone(counters.Channels)
	for _, loss := range losses {
		if loss.Count > 0 {
			counters.Losses = append(counters.Losses, loss)
		}
	}
	return counters
}
