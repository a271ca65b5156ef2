package config

import (
	"runtime"
	"slices"
	"sync"

	"dualnet/topology"
)

// tables has the routings that were used longest ago forget their tables, since each may take hundreds of
// megabytes, and a study may have many networks. It is safe for concurrent use.
type tables struct {
	mu      sync.Mutex
	recent  []table // the latest is last
	entries int     // of all those
}

type table struct {
	routing topology.Forgetful
	entries int // routers times sinks
}

// use notes that a network's routing is about to fill its tables.
func (t *tables) use(network *topology.Network) {
	const few, most = 1 << 16, 1 << 28
	routing, ok := topology.ForgetfulOf(network.Routing)
	size := network.Wiring.Size()
	if !ok || size.Routers*size.Sinks < few {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	used := table{routing, size.Routers * min(size.Routers, size.Sinks)}
	if i := slices.IndexFunc(t.recent, func(kept table) bool { return kept.routing == routing }); i >= 0 {
		t.recent, t.entries = slices.Delete(t.recent, i, i+1), t.entries-used.entries
	}
	t.recent, t.entries = append(t.recent, used), t.entries+used.entries
	for t.entries > most && len(t.recent) > runtime.GOMAXPROCS(0) {
		t.recent[0].routing.Forget()
		t.recent, t.entries = t.recent[1:], t.entries-t.recent[0].entries
	}
}
