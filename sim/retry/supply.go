package retry

import (
	"dualnet/sim"
	"dualnet/traffic"
)

// supply gives ports their packets and hears what becomes of them, as a *sim.Station does.
type supply interface {
	Wake(now int64) []int32
	NextWake() int64
	// Heads has the next packet of each awake port that Prepare has been called for.
	Heads() []traffic.Packet
	Prepare(ports []int32, now int64)
	Latest(now int64) int64
	TakeAll(ports []int32)
	SleepAll(ports []int32)
	DeliverAll(deliveries []sim.Delivery)
	Drop(p traffic.Packet, fate sim.Fate, at int64, attempts int32)
}

// wholePackets is the supply of nodes that own one port each.
type wholePackets struct{ *sim.Station }

// Prepare has nothing to do, since a station always has its heads at hand.
func (wholePackets) Prepare([]int32, int64) {}
