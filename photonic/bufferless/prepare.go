package bufferless

import (
	"slices"

	"dualnet/topology"
)

// forFlows returns the network with all its faults in force, and with the flows' paths chosen if
// its routing is scheduled or adaptive. They start in the order given.
func forFlows(network *topology.Network, flows []Flow, order []int32) (*topology.Network, error) {
	ready := *network
	ready.Routing = network.FinalRouting()
	if network.Faults != nil {
		faults := *network.Faults
		faults.From = 0
		ready.Faults = &faults
	}
	var err error
	if scheduler, ok := ready.Routing.(topology.Scheduler); ok {
		ready.Routing, err = schedule(scheduler, flows, network.Wiring.Size().Sources)
	} else if traits := ready.Routing.Traits(); traits.Selection == topology.Adaptive && traits.Plans <= 1 {
		ready.Routing, err = freePaths(network.Wiring, topology.WithoutEscapes(ready.Routing), flows, order, mostFixedSteps)
	}
	ready.Detour = ready.Routing
	return &ready, err
}

func schedule(scheduler topology.Scheduler, flows []Flow, sources int) (topology.Routing, error) {
	if err := topology.CheckSchedule(sources); err != nil {
		return nil, err
	}
	sinks := slices.Repeat([]int{-1}, sources)
	for _, f := range flows {
		sinks[f.Src] = f.Dst
	}
	return scheduler.Schedule(sinks)
}
