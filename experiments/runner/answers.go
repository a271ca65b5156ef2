package runner

import (
	"iter"
	"math"
	"math/big"
	"slices"

	"dualnet/experiments/config"
	"dualnet/experiments/store"
	"dualnet/sim"
	"dualnet/topology"
	"dualnet/topology/analysis"
	"dualnet/topology/fault"
	"dualnet/topology/multistage"
	"dualnet/topology/random"
	"dualnet/traffic"
)

// analyses follows each demand through each network once, whatever the switching and the seed.
type analyses struct{ memo sim.Memo }

type planOn struct {
	network *topology.Network
	traffic traffic.Plan
	seed    uint64
	pairs   int // that are affordable
}

// demandOn serves the plans that have the same rates.
type demandOn struct {
	network *topology.Network
	digest  uint64
}

// burden is what traffic does to a network at load 1. What would take too long to find is zero.
type burden struct {
	analysis.Load
	busiestPort float64 // the most flits a tick that one port sends or receives
}

type followed struct {
	analysis.Load
	ok bool
}

// answers computes a curve's zero-load latency and load bound, where its traffic's rates are known.
func (a *analyses) answers(curve *config.Curve) (answers store.Answers) {
	job, profile := &curve.Job, curve.Job.Traffic.Profile()
	demander, ok := job.Traffic.(traffic.Demander)
	if !ok || !profile.Loaded || profile.Spread != "" {
		return answers
	}
	key := planOn{curve.Design, job.Traffic, job.Seed, affordablePairs(job)}
	if demander.BusiestSink() > 0 {
		key.seed = 0
	}
	load := sim.Recall(&a.memo, key, func() burden { return a.burdenOf(curve, demander) })
	if !curve.Merges && load.busiestPort > 0 {
		bound := math.Inf(1)
		if a.sendsAll(curve, load.Sent) { // or a port may get less
			bound = job.Model.Facts().Capacity / load.busiestPort
		}
		if load.Busiest > 0 && keepsToPaths(curve) {
			bound = min(bound, channelCapacity(curve)/load.Busiest)
		}
		if !math.IsInf(bound, 1) {
			answers.LoadBound = bound
		}
	}
	if load.Links > 0 && goesStraight(curve, load.Load) {
		answers.ZeroLoadLatency = meanLatency(job, load.Load)
	}
	return answers
}

// channelCapacity returns the most flits a tick that a channel carries. Each tick of its period serves as a port does, which may lose
// time to headers, slots and lanes that a packet does not fill. A node's ports may lose different shares, so with those none is counted.
func channelCapacity(curve *config.Curve) float64 {
	pace := curve.Design.Pace
	if pace.PortsPerNode > 1 {
		return float64(max(1, pace.Lanes))
	}
	return curve.Job.Model.Facts().Capacity * float64(max(1, pace.Period))
}

type cutOffIn struct{ network *topology.Network }

// sendsAll reports whether faults leave all of a curve's traffic a route, given the flits a tick that do have one, or 0 for unknown.
func (a *analyses) sendsAll(curve *config.Curve, sent float64) bool {
	const rounding = 1e-6
	switch profile := curve.Job.Traffic.Profile(); {
	case curve.Design.Faults == nil:
		return true
	case sent > 0:
		return sent > float64(profile.Sources)*(1-profile.Silent)*(1-rounding)
	}
	pairs := sim.Recall(&a.memo, cutOffIn{curve.Design}, func() *big.Int { return fault.UnreachablePairs(curve.Network()) })
	return pairs != nil && pairs.Sign() == 0
}

// keepsToPaths reports whether what is delivered takes the routing's paths in the routing's shares. A lost attempt draws
// its path again, and so comes to favour the quiet ones, unless all are alike.
func keepsToPaths(curve *config.Curve) bool {
	network, switching := curve.Network(), curve.Job.Flow.Switching
	traits := network.FinalRouting().Traits()
	draws, alike := traits.Selection == topology.Random || traits.Selection == topology.Single && traits.Plans > 1, network.Wiring.Size().Layered && network.Faults == nil
	return switching.Buffered() || switching != sim.Deflection && !recirculates(network) && (!draws || alike)
}

// recirculates reports whether some routes pass a channel twice. A circuit cuts such a loop, and a bufferless attempt overlaps itself.
func recirculates(network *topology.Network) bool {
	if _, ok := network.Wiring.(*multistage.Recirculating); ok {
		return true
	}
	size, routing, draw := network.Wiring.Size(), network.FinalRouting(), random.New(0, "loops")
	if size.Layered || network.Faults == nil && routing.Traits().Plans <= 1 {
		return false
	}
	// A way by a middle router, or round a fault, may come back over one-way links.
	const mostSteps = 1 << 12
	walker := topology.Walker{Wiring: network.Wiring, Routing: topology.WithoutEscapes(routing), Choose: topology.Evenly(&draw)}
	if routing.Traits().Selection == topology.Weighted {
		walker.Choose = nil // an empty network takes the direct way, which is the first
	}
	for steps, passed := 0, map[topology.Link]bool{}; steps < mostSteps; steps++ {
		clear(passed)
		for link := range walker.Walk(topology.Trip{Src: draw.IntN(size.Sources), Dst: draw.IntN(size.Sinks), State: uint32(draw.IntN(max(1, routing.Traits().Plans)))}) {
			if passed[link] {
				return true
			}
			passed[link], steps = true, steps+1
		}
	}
	return false
}

// goesStraight reports whether a lone packet takes the time of its route. It may not if it meets its fellows or its own
// tail, or if each flit draws its own way and the packet waits for the slowest.
func goesStraight(curve *config.Curve, paths analysis.Load) bool {
	network, profile, switching := curve.Network(), curve.Job.Traffic.Profile(), curve.Job.Flow.Switching
	traits, several := network.FinalRouting().Traits(), profile.LongestPacket > 1
	switch {
	case profile.Transaction == "message" || network.Pace.PortsPerNode > 1:
		return false
	case recirculates(network):
		return switching == sim.Bufferless || switching == sim.StoreAndForward || !several && switching != sim.Circuit
	case switching != sim.Deflection || !several || traits.Selection == topology.Weighted || network.Wiring.Size().Layered:
		return true
	}
	const rounding = 1e-6
	unitLinks := paths.Links < paths.Routers+1+rounding // or else paths of one length may differ in their routers
	return traits.Plans <= 1 && (unitLinks || traits.Selection == topology.Single)
}

// meanLatency returns that of lone packets, or 0 if it is unknown for some length.
func meanLatency(job *sim.Job, paths analysis.Load) float64 {
	known := true
	mean := job.Traffic.Profile().MeanOf(func(flits float64) float64 {
		latency := job.Model.LoneLatency(paths.Routers, paths.Links, flits)
		known = known && latency > 0
		return latency
	})
	if !known {
		return 0
	}
	return mean + float64(job.Flow.SendTicks+job.Flow.ReceiveTicks)
}

// fewPairs is as many pairs of ports as are always followed.
const fewPairs = 1 << 14

func (a *analyses) burdenOf(curve *config.Curve, demander traffic.Demander) burden {
	profile := curve.Job.Traffic.Profile()
	load, staged := stagedLoad(curve)
	if sink, pairs := demander.BusiestSink(), profile.Sources*profile.Sinks; sink > 0 && pairs > fewPairs {
		sources, sinks := curve.Design.Terminals()
		even := staged && curve.Design.Faults == nil && pairs == sources*sinks
		if even || pairs > affordablePairs(&curve.Job) {
			const hot = 1 + 1e-6 // the links of a direct network are full long before ports that are not
			if !staged && sink < hot {
				return burden{load, 0}
			}
			return burden{load, max(1, sink)}
		}
	}
	ofActive := demander.Demand(curve.Job.Seed)
	demand := func(src int) iter.Seq2[int, float64] {
		if src >= profile.Sources {
			return func(func(int, float64) bool) {}
		}
		return ofActive(src)
	}
	digest, busiestPort, ok := survey(demand, profile, affordablePairs(&curve.Job))
	const mostPlannedPaths = 1 << 19 // Valiant and UGAL have a path for each pair and middle router
	plans := curve.Network().Routing.Traits().Plans
	if ok && (plans <= 1 || float64(plans)*float64(profile.Sources*profile.Sinks) <= mostPlannedPaths) {
		paths := sim.Recall(&a.memo, demandOn{curve.Design, digest}, func() (f followed) {
			f.Load, f.ok = analysis.LoadOf(curve.Network(), demand)
			return f
		})
		if paths.ok {
			return burden{paths.Load, busiestPort}
		}
	}
	load.Busiest = 0 // not every source need send at the load
	return burden{load, busiestPort}
}

// stagedLoad returns what sources that all send at load 1 do to a network whose paths are alike.
// Its narrowest stage carries every flit, so some channel there has at least an even share.
func stagedLoad(curve *config.Curve) (analysis.Load, bool) {
	load, ok := commonPath(curve.Network())
	if !ok {
		return analysis.Load{}, false
	}
	outputs := map[int]int{} // by stage
	for _, run := range curve.About.Routers {
		outputs[run.Stage] += run.Count * run.Outputs
	}
	if len(outputs) == int(load.Routers) && curve.Design.Faults == nil {
		for _, channels := range outputs {
			load.Busiest = max(load.Busiest, float64(curve.About.Sources)/float64(channels))
		}
	}
	return load, true
}

// commonPath returns the routers and links on a path of a network in stages, if a sample of
// paths are all alike. That needs no demand, and so serves at any size.
func commonPath(network *topology.Network) (common analysis.Load, ok bool) {
	const samples = 64
	size, draw := network.Wiring.Size(), random.New(0, "paths")
	if !size.Layered {
		return common, false
	}
	walker := topology.Walker{Wiring: network.Wiring, Routing: network.Routing, Choose: topology.Evenly(&draw)}
	for range samples {
		var path analysis.Load
		arrives := false
		for _, end := range walker.Walk(topology.Trip{Src: draw.IntN(size.Sources), Dst: draw.IntN(size.Sinks)}) {
			path.Links += float64(max(1, end.Length))
			if arrives = end.Router < 0; !arrives {
				path.Routers++
			}
		}
		if !arrives || ok && path != common {
			return common, false
		}
		common, ok = path, true
	}
	return common, true
}

// affordablePairs is the most pairs of ports whose paths cost little beside a curve's simulation.
func affordablePairs(job *sim.Job) int {
	const least, most, sourceTicksEach = 1 << 16, 1 << 25, 100
	if job.Length.MeasureTicks == 0 {
		return most
	}
	return int(min(most, max(least, float64(job.Traffic.Profile().Sources)*float64(job.Length.MeasureTicks)/sourceTicksEach)))
}

// survey returns a digest of a demand, and the most flits a tick that one port sends or receives at load 1.
func survey(demand analysis.Demand, profile traffic.Profile, mostPairs int) (digest uint64, busiestPort float64, ok bool) {
	received := make([]float64, profile.Sinks)
	for src := range profile.Sources {
		sent := 0.0
		for sink, share := range demand(src) {
			if mostPairs--; mostPairs < 0 {
				return 0, 0, false
			}
			sent, received[sink] = sent+share, received[sink]+share
			digest += random.Mix(random.Mix(uint64(src)<<32|uint64(sink)) ^ math.Float64bits(share))
		}
		busiestPort = max(busiestPort, sent)
	}
	return digest, max(busiestPort, slices.Max(received)), true
}
