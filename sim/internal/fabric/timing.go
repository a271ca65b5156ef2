package fabric

import (
	"math"

	"dualnet/sim"
	"dualnet/traffic"
)

// Timing is a setup's delays and pace, with every default filled in.
type Timing struct {
	Router, Link int64 // ticks
	Period       int64 // ticks between one packet's flits
	Lanes, Parts int32 // parallel planes; ports of one node
}

// NewTiming returns the timing of a setup.
func NewTiming(setup sim.Setup) Timing {
	pace := setup.Network.Pace
	return Timing{
		Router: int64(*setup.Flow.RouterTicks), Link: int64(*setup.Flow.LinkTicks),
		Period: int64(max(1, pace.Period)), Lanes: int32(max(1, pace.Lanes)), Parts: int32(max(1, pace.PortsPerNode)),
	}
}

// Periods returns the length of a packet's longest share: the flits in one lane of one port.
func (t Timing) Periods(flits float64) float64 {
	if width := t.Lanes * t.Parts; width > 1 {
		return math.Ceil(flits / float64(width))
	}
	return flits
}

// Tail returns the ticks from a packet's first flit to its last.
func (t Timing) Tail(flits float64) float64 { return (t.Periods(flits) - 1) * float64(t.Period) }

// Flight returns the ticks that a first flit takes through routers and links of a total length.
func (t Timing) Flight(routers, links float64) float64 {
	return routers*float64(t.Router) + links*float64(t.Link)
}

// Stalls returns the ticks that a lone worm waits for credits, which take a loop of so many ticks over a link of length 1.
// It reports false if that depends on how long the path's longest link is.
func (t Timing) Stalls(routers, links, flits float64, buffer int32, loop int64) (ticks float64, known bool) {
	const rounding = 1e-6
	refills := math.Floor((t.Periods(flits) - 1) / float64(buffer))
	return refills * float64(max(0, loop-int64(buffer)*t.Period)), refills == 0 || t.Link == 0 || links < routers+1+rounding
}

// Capacity returns the most flits a tick that a source of some traffic can send.
func (t Timing) Capacity(profile traffic.Profile) float64 {
	if t.Lanes*t.Parts == 1 { // exactly, whatever a mix's shares round to
		return 1 / float64(t.Period)
	}
	return max(1, profile.MeanPacket) / (profile.MeanOf(t.Periods) * float64(t.Period))
}

// InAllLanes returns the flits of the part of a packet that a port sends. Engines follow only its longest lane.
func (t Timing) InAllLanes(parcel *Parcel, port int32) int64 {
	if t.Parts == 1 {
		return int64(parcel.Packet.Flits)
	}
	_, flits := parcel.Share(port%t.Parts, t.Parts)
	return int64(flits)
}
