package bufferless

import "dualnet/sim"

// AllowShares lets a run of any size be divided among so many goroutines.
func AllowShares(m sim.Model, shares int) { m.(*model).mostShares = shares }
