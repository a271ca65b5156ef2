package bufferless

import (
	"dualnet/photonic/internal/fast"
	"dualnet/photonic/internal/medium"
	"dualnet/photonic/internal/tick"
	"dualnet/sim/retry"
	"dualnet/topology"
	"dualnet/topology/dual"
	"dualnet/topology/setting"
)

// longestPeriod keeps tick numbers within 32 bits.
const longestPeriod = 1 << 30

// Check returns a *setting.Error if an engine cannot carry signals through a network.
func Check(network *topology.Network, engine Engine) error {
	switch size := network.Wiring.Size(); {
	case size.Vast:
		return setting.Errorf("topology", "this network of %v ports has too many parts to number; choose a smaller one", network.Cost.Ports)
	case network.Pace.Period > longestPeriod:
		return setting.Errorf("period", "%d ticks is too long to simulate; write %d or less", network.Pace.Period, longestPeriod)
	case engine == Tick && !size.Layered:
		return unevenPaths(network)
	}
	return nil
}

func unevenPaths(network *topology.Network) error {
	return setting.Errorf("engine", "tick steps a network one column of switches after another, "+
		"and the paths of %s do not all cross the same columns; use the fast engine", network.Topology)
}

func newMedium(config *medium.Config, engine Engine, observe func(tick.Event)) medium.Medium {
	if engine != Tick {
		return fast.New(config)
	}
	e := tick.New(config)
	e.Observe = observe
	return e
}

// timingOf returns what a network itself fixes of its timing, with one lane and one port to a node unless it has more.
func timingOf(network *topology.Network) retry.Timing {
	t := retry.Timing{
		Period: int64(max(1, network.Pace.Period)), Slot: 1,
		Lanes: int32(max(1, network.Pace.Lanes)), PortsPerNode: int32(max(1, network.Pace.PortsPerNode)),
	}
	if layout, ok := dual.Of(network); ok {
		t.Header, t.Routers = int32(layout.HeaderFlits()), int32(len(layout.Columns))
	}
	return t
}

// Place returns the stage of switches or else the layer of multiplexers, each from 1, that a column is.
func Place(network *topology.Network, column int) (stage, layer int) {
	layout, ok := dual.Of(network)
	switch {
	case !ok:
		return column + 1, 0
	case layout.Columns[column].Element == dual.Multiplexer:
		return 0, layout.Columns[column].Number
	}
	return layout.Columns[column].Number, 0
}

// extent is the routers on a path, and the sum of its links' lengths.
type extent struct{ routers, links int64 }

// survey returns the longest of a network's paths, and whether all are alike. In a large network
// it looks only at a spread of them, with the first, middle and last ports among their ends, and at those from port 0.
func survey(network *topology.Network, routerTicks, linkTicks int64) (longest extent, alike bool) {
	const fewPorts, samples, mostSinks, mostSteps = 64, 16, 1 << 14, 1 << 20
	ends := func(ports int) []int {
		list := []int{ports - 1, ports / 2}
		count := ports
		if ports > fewPorts {
			count = samples
		}
		for i := range count {
			list = append(list, i*(ports/count))
		}
		return list
	}
	whole := *network
	whole.Faults = nil
	guide, size := medium.NewGuide(&medium.Config{Network: &whole}), network.Wiring.Size()
	flight := func(e extent) int64 { return e.routers*routerTicks + e.links*linkTicks }
	alike, steps := size.Layered, int64(0)
	look := func(src, dst int) {
		if steps > mostSteps {
			return
		}
		path := walk(guide, network.Wiring, src, dst, mostSteps)
		alike = alike && (steps == 0 || path == longest)
		if steps == 0 || flight(path) > flight(longest) {
			longest = path
		}
		steps += path.routers + 1
	}
	for _, dst := range ends(size.Sinks) {
		for _, src := range ends(size.Sources) {
			look(src, dst)
		}
	}
	// Evenly spaced ports may all lie in one column of a grid.
	for i := 0; !size.Layered && size.Sinks > fewPorts && i < min(size.Sinks, mostSinks) && steps <= mostSteps; i++ {
		look(0, (size.Sinks/2+i)%size.Sinks)
	}
	return longest, alike
}

// walk follows a path of an empty network for at most so many routers.
func walk(guide *medium.Guide, wiring topology.Wiring, src, dst int, most int64) extent {
	var path extent
	traveller := guide.Begin(src, dst)
	for at := topology.Source(src); path.routers < most; path.routers++ {
		link, cause := guide.Step(at, &traveller, nil)
		if cause != retry.Delivered {
			break
		}
		end := wiring.Follow(link)
		if path.links += int64(max(1, end.Length)); end.Router < 0 {
			break
		}
		at = topology.Node(end.Router)
	}
	return path
}
