package retry

import (
	"dualnet/sim"
	"dualnet/traffic"
)

// supply gives ports their packets and hears what becomes of them, as a *sim.Station does.
type supply interface {
	Wake(now int64) []int32
	NextWake() int64
	// Heads has the next packet of each awake port.
	Heads() []traffic.Packet
	Latest(now int64) int64
	TakeAll(ports []int32)
	SleepAll(ports []int32)
	DeliverAll(deliveries []sim.Delivery)
	Drop(p traffic.Packet, fate sim.Fate, at int64, attempts int32)
}
