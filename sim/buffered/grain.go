package buffered

import (
	"dualnet/topology"
	"dualnet/topology/random"
)

// grain says how finely a run is divided. No result depends on it.
type grain struct {
	tileVCs   int  // input VCs in a tile
	workerVCs int  // the fewest that are worth a goroutine
	staged    bool // each tile keeps to one stage, if the network has stages
	cold      bool // the network is so much larger than the cache that prefetching pays
	crowded   bool // even the buffers that were busy a tick ago have left the cache
	dense     bool // and so much of it is busy that a tile is best read whole
}

// grainAt returns the best grain for a load. A tile should have enough flits in a tick to be worth
// a visit, and so few that they stay in the nearest cache while it is stepped.
func (m *model) grainAt(load float64) grain {
	const (
		fewFlits, tileFlits, crowdFlits, workerFlits = 8, 160, 500, 2500 // in a tick
		tiledVCs, coldVCs                            = 1 << 13, 1 << 15
		remoteVCs                                    = 1 << 18 // so many that they come from main memory
		denseVCs                                     = 12      // for each flit in a tick
	)
	vcs := float64(m.census.Inputs*int64(m.vcs)) + float64(m.network.Wiring.Size().Sources)
	flits := m.flitsInTick(load)
	vcsPerFlit := vcs / flits
	g := grain{tileVCs: int(vcs), workerVCs: 1 + int(min(vcs, workerFlits*vcsPerFlit))}
	if vcs < tiledVCs || flits < fewFlits {
		return g
	}
	g.staged, g.cold = true, vcs >= coldVCs
	g.tileVCs = int(min(vcs, float64(1+one(g.cold))*tileFlits*vcsPerFlit)) // a cold one needs long lists to prefetch
	g.crowded = g.cold && flits >= crowdFlits
	g.dense = g.cold && m.network.Wiring.Size().Layered && vcsPerFlit < denseVCs || vcs >= remoteVCs && vcsPerFlit < 2*denseVCs
	return g
}

// flitsInTick guesses how many flits pass a router in one tick.
func (m *model) flitsInTick(load float64) float64 {
	const usualLoad, fullest = 0.1, 0.5
	if !m.profile.Loaded || load <= 0 {
		load = usualLoad
	}
	sent := min(load*float64(m.profile.Sources)/float64(m.Lanes), float64(m.profile.Sinks))
	return min(sent*m.usualPath(), fullest*float64(m.census.Channels-int64(m.network.Wiring.Size().Sources)))
}

// usualPath returns the mean number of routers on a few paths, and at least 1.
func (m *model) usualPath() float64 {
	const paths, longest = 8, 1 << 10
	size, routers := m.network.Wiring.Size(), 0
	var hops []topology.Hop
	for i := range uint64(paths) {
		trip := topology.Trip{Src: int(random.Mix(2*i+1) % uint64(size.Sources)), Dst: int(random.Mix(2*i+2) % uint64(size.Sinks))}
		at := topology.Source(trip.Src)
		for range longest {
			if hops = m.network.Routing.Hops(at, trip, hops[:0]); len(hops) == 0 {
				break
			}
			end := m.network.Wiring.Follow(topology.Link{From: at, Output: int(hops[0].Output), Branch: int(hops[0].Branch)})
			if end.Router < 0 {
				break
			}
			at, trip.State = topology.Node(end.Router), hops[0].State
			routers++
		}
	}
	return max(1, float64(routers)/paths)
}
