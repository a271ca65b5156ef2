package circuit

import "dualnet/topology"

// fetch reads what some ports' probes will need, in loops so short that their cache misses overlap.
// A step that does not depend on other probes is settled here.
func (e *engine) fetch(ports []int32) {
	if e.guide.Tabulated() {
		for _, port := range ports {
			e.guide.Expect(e.calls[port].node, e.calls[port].Trip, false)
		}
		e.guide.Touch()
	}
	if e.guide.Traits.Selection != topology.Single {
		return
	}
	var sum int64
	for _, port := range ports {
		sum += int64(e.guide.TouchNode(max(0, e.calls[port].node)))
	}
	for _, port := range ports {
		if c := &e.calls[port]; c.held == len(c.path) && c.held > 0 && !c.foreseen {
			if steps := e.guide.Steps(c.node, c.Trip); len(steps) == 1 {
				step := &c.step[0]
				step.State, step.Channel, step.Link, c.foreseen = steps[0].State, steps[0].Channel, steps[0].Link, true
			}
		}
	}
	for _, port := range ports {
		step := &e.calls[port].step[0]
		sum += e.free[int64(step.Channel)*e.timing.Period] + int64(e.fabric.Links[step.Link].Input)
	}
	e.fetched += sum
}
