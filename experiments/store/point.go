package store

import (
	"encoding/binary"
	"math"
	"slices"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// pointRecord is a stored point. Its long lists are packed, since as JSON numbers they would cost
// more than a short simulation does.
type pointRecord struct {
	Load   float64      `json:"load"`
	Result sim.Result   `json:"result"` // without the lists
	Power  *study.Power `json:"power,omitempty"`

	Sources   []byte `json:"sources,omitempty"`   // offered, accepted and latency, as little-endian float32
	Channels  []byte `json:"channels,omitempty"`  // likewise
	Histogram []byte `json:"histogram,omitempty"` // from, to and count, as varints
}

func packPoint(p study.Point) pointRecord {
	r := pointRecord{Load: p.Load, Result: p.Result, Power: p.Power}
	r.Result.Sources, r.Result.ChannelLoads = nil, nil
	r.Sources = make([]byte, 0, 12*len(p.Result.Sources))
	for _, s := range p.Result.Sources {
		r.Sources = appendFloats(r.Sources, s.Offered, s.Accepted, s.LatencyMean)
	}
	r.Channels = appendFloats(make([]byte, 0, 4*len(p.Result.ChannelLoads)), p.Result.ChannelLoads...)
	if p.Result.Latency != nil {
		latency := *p.Result.Latency
		r.Histogram = make([]byte, 0, 6*len(latency.Histogram))
		for _, bar := range latency.Histogram {
			r.Histogram = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(r.Histogram, bar.From), bar.To), bar.Count)
		}
		latency.Histogram, r.Result.Latency = nil, &latency
	}
	return r
}

func unpackPoint(r pointRecord) study.Point {
	result := r.Result
	result.Sources = slices.Grow(result.Sources, len(r.Sources)/12)
	for x := floats(r.Sources); len(x) >= 3; x = x[3:] {
		result.Sources = append(result.Sources, sim.SourceResult{Offered: x[0], Accepted: x[1], LatencyMean: x[2]})
	}
	result.ChannelLoads = floats(r.Channels)
	for n := varints(r.Histogram); len(n) >= 3 && result.Latency != nil; n = n[3:] {
		result.Latency.Histogram = append(result.Latency.Histogram, sim.Count{From: n[0], To: n[1], Count: n[2]})
	}
	return study.Point{Load: r.Load, Result: result, Power: r.Power}
}

func appendFloats(data []byte, values ...float32) []byte {
	for _, x := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return data
}

func floats(data []byte) (values []float32) {
	values = slices.Grow(values, len(data)/4)
	for ; len(data) >= 4; data = data[4:] {
		values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(data)))
	}
	return values
}

func varints(data []byte) (values []int64) {
	values = slices.Grow(values, len(data))
	for {
		n, size := binary.Varint(data)
		if size <= 0 {
			return values
		}
		values, data = append(values, n), data[size:]
	}
}
