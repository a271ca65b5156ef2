package workload

import (
	"cmp"
	"slices"

	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/draw"
)

// sizes is the distribution of packet lengths, in flits.
type sizes struct {
	longest int32
	mean    float64
	shares  []traffic.Odds // of the packets
	mix     draw.Weighted  // nil if all packets are of one length
}

// mixed reports whether packets' lengths are drawn from a mix.
func (s *Settings) mixed() bool { return len(s.MixFlits) > 0 && s.Ignores("mix_flits") == "" }

func (s *Settings) sizes() (sizes, error) {
	if !s.mixed() {
		return sizes{longest: int32(s.PacketFlits), mean: float64(s.PacketFlits), shares: []traffic.Odds{{Flits: int32(s.PacketFlits), Chance: 1}}}, nil
	}
	if len(s.MixWeights) == 0 {
		s.MixWeights = slices.Repeat([]float64{1}, len(s.MixFlits))
	}
	if len(s.MixWeights) != len(s.MixFlits) {
		return sizes{}, setting.Errorf("mix_weights", "has %d weights for the %d lengths in mix_flits; write one for each", len(s.MixWeights), len(s.MixFlits))
	}
	var lengths []int32
	var weights []float64
	var flits, packets float64
	for i, weight := range s.MixWeights {
		if weight > 0 {
			lengths, weights = append(lengths, int32(s.MixFlits[i])), append(weights, weight)
			flits += weight * float64(s.MixFlits[i])
			packets += weight
		}
	}
	if len(lengths) == 0 {
		return sizes{}, setting.Errorf("mix_weights", "are all zero; give at least one length a weight")
	}
	shares := make([]traffic.Odds, len(lengths))
	for i, length := range lengths {
		shares[i] = traffic.Odds{Flits: length, Chance: weights[i] / packets}
	}
	return sizes{slices.Max(lengths), flits / packets, shares, draw.NewWeighted(lengths, weights)}, nil
}

// cut is how a message falls into packets.
type cut struct {
	packets    int32
	full, last int32 // flits in each packet but the last, and in the last
}

// cut returns the packets of a message, which is one packet unless message_flits says otherwise.
func (s *Settings) cut() (cut, error) {
	const mostPackets = 1 << 20
	flits := cmp.Or(s.MessageFlits, s.PacketFlits)
	packets := (flits + s.PacketFlits - 1) / s.PacketFlits
	if packets > mostPackets {
		return cut{}, setting.Errorf("message_flits", "makes %d packets, and the limit is %d; write %d or less, or raise packet_flits",
			packets, mostPackets, mostPackets*s.PacketFlits)
	}
	return cut{int32(packets), int32(min(flits, s.PacketFlits)), int32(flits - (packets-1)*s.PacketFlits)}, nil
}

func (c cut) flits(index int32) int32 {
	if index == c.packets-1 {
		return c.last
	}
	return c.full
}

func (c cut) total() float64 { return float64(c.packets-1)*float64(c.full) + float64(c.last) }
func (c cut) mean() float64  { return c.total() / float64(c.packets) }
