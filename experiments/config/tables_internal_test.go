package config

import (
	"runtime"
	"testing"

	"dualnet/topology"
)

// square is a network whose tables would have 2^26 entries, and counts how often it forgets them.
type square struct {
	topology.Wiring
	topology.Routing
	forgotten int
}

func (*square) Size() topology.Size { return topology.Size{Routers: 1 << 13, Sinks: 1 << 13} }
func (s *square) Forget()           { s.forgotten++ }

func TestOnlyTheLatestNetworksKeepTheirTables(t *testing.T) {
	var kept tables
	fit := max(4, runtime.GOMAXPROCS(0))
	networks := make([]square, 3*fit)
	use := func(i int) { kept.use(&topology.Network{Wiring: &networks[i], Routing: &networks[i]}) }
	for i := range networks {
		use(i)
		use(0)
	}
	for i, network := range networks {
		if old := i > 0 && i <= len(networks)-fit; network.forgotten > 1 || old != (network.forgotten == 1) {
			t.Errorf("network %d of %d has forgotten its tables %d times", i, len(networks), network.forgotten)
		}
	}
}
