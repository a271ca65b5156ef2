package bufferless

import (
	"dualnet/sim"
	"dualnet/topology"
)

// AllowShares lets a run of any size be divided among so many goroutines.
func AllowShares(m sim.Model, shares int) { m.(*model).mostShares = shares }

// FindPaths returns the error of a search for one flow's path that may keep so many steps.
func FindPaths(network *topology.Network, flow Flow, mostSteps int) error {
	_, err := freePaths(network.Wiring, network.Routing, []Flow{flow}, []int32{0}, mostSteps)
	return err
}
