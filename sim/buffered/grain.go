package buffered

import (
	"math"

	"dualnet/topology"
	"dualnet/topology/hot"
	"dualnet/topology/random"
)

// grain says how finely a run is divided, and how its memory is fetched. No result depends on it.
type grain struct {
	tileVCs    int  // input VCs in a tile
	goroutines int  // the most that are worth having
	staged     bool // each tile keeps to one stage, if the network has columns or can be cut into bands
	quiet      bool // a tick has so little work that many should make a round

	cold    bool // the network is so much larger than the cache that prefetching pays
	crowded bool // even the buffers that were busy a tick ago have left the cache
	dense   bool // so much of it is busy that a tile is best read whole
	sparse  bool // it is quiet, and so one tile, but too large for the cache
}

// The sizes at which a grain changes, found by measurement.
const (
	tiledVCs  = 1 << 13
	coldVCs   = 1 << 15
	remoteVCs = 1 << 18 // so many that they come from main memory

	// Flits that pass a router in one tick.
	fewFlits    = 8
	tileFlits   = 160
	crowdFlits  = 500
	workerFlits = 750

	workerTiles = 16 // so that the shares are even
)

// grainAt returns the best grain for a load. A tile should have enough flits in a tick to be worth
// a visit, and so few that they stay in the nearest cache while it is stepped.
func (m *model) grainAt(load float64, workers int) grain {
	size := m.network.Wiring.Size()
	vcs := float64(m.census.Inputs*int64(m.vcs)) + float64(size.Sources+size.Routers/skewRouters)
	whole := grain{tileVCs: int(vcs), goroutines: 1}
	flits := m.flitsInTick(load)
	if whole.quiet = flits < fewFlits; whole.quiet || vcs < tiledVCs {
		whole.sparse = vcs >= tiledVCs
		return whole
	}
	g := grain{goroutines: max(1, min(workers, int(flits/workerFlits))), staged: size.Layered || vcs >= coldVCs}
	g.cold = vcs+2*flits >= coldVCs // a packet takes about as much memory as a VC
	g.crowded = g.cold && flits >= crowdFlits
	g.dense = g.cold && vcs < m.denseVCs(vcs >= remoteVCs)*flits
	// A cold tile needs long lists to prefetch, and one that comes from main memory longer still.
	tiles := max(1, flits/tileFlits/float64(1+hot.One(g.cold))/float64(1+hot.One(vcs >= remoteVCs)))
	if g.goroutines > 1 {
		tiles = max(tiles, float64(workerTiles*g.goroutines))
	}
	g.tileVCs = int(math.Ceil(vcs / tiles))
	return g
}

// denseVCs returns the most VCs, for each flit in a tick, at which a tile is best read whole.
// That grows with the ticks of a visit, and whole packets touch less of a tile the longer they are.
func (m *model) denseVCs(remote bool) float64 {
	perTick := 2.25
	if remote {
		perTick = 4
	}
	vcs := perTick * float64(2+hot.One(m.booksim)+hot.One(m.network.Wiring.Size().Layered))
	if m.whole {
		return vcs / max(1, m.profile.MeanPacket/2)
	}
	return vcs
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
	walker := topology.Walker{Wiring: m.network.Wiring, Routing: m.network.Routing}
	for i := range uint64(paths) {
		trip := topology.Trip{Src: int(random.Mix(2*i+1) % uint64(size.Sources)), Dst: int(random.Mix(2*i+2) % uint64(size.Sinks))}
		most := routers + longest
		for _, end := range walker.Walk(trip) {
			if end.Router < 0 || routers == most {
				break
			}
			routers++
		}
	}
	return max(1, float64(routers)/paths)
}
