package store

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// pointRecord is a stored point. Its long lists, and then its attempts, are packed and follow its JSON in base64, each
// after a tab. Inside the JSON, where format 1 has them, they take longer to read than all the rest.
type pointRecord struct {
	Load   float64      `json:"load"`
	Result sim.Result   `json:"result"` // without the lists
	Power  *study.Power `json:"power,omitempty"`

	Sources   []byte `json:"sources,omitempty"`   // offered, accepted and latency, as little-endian float32
	Channels  []byte `json:"channels,omitempty"`  // likewise
	Histogram []byte `json:"histogram,omitempty"` // from, to and count, as varints
}

func encodePoint(line *bytes.Buffer, p *study.Point) error {
	r := pointRecord{Load: p.Load, Result: p.Result, Power: p.Power}
	r.Result.Sources, r.Result.ChannelLoads, r.Result.Attempts = nil, nil, nil
	var histogram []sim.Count
	if p.Result.Latency != nil {
		latency := *p.Result.Latency
		histogram, latency.Histogram, r.Result.Latency = latency.Histogram, nil, &latency
	}
	if err := encodeJSON(line, &r); err != nil {
		return err
	}
	list := make([]byte, 0, 1024)
	for _, s := range p.Result.Sources {
		list = appendFloats(list, s.Offered, s.Accepted, s.LatencyMean)
	}
	writeList(line, list)
	writeList(line, appendFloats(list[:0], p.Result.ChannelLoads...))
	writeList(line, appendBars(list[:0], histogram))
	writeList(line, appendBars(list[:0], p.Result.Attempts))
	return nil
}

func writeList(line *bytes.Buffer, list []byte) {
	line.Write(base64.StdEncoding.AppendEncode(append(line.AvailableBuffer(), '\t'), list))
}

func decodePoint(data []byte, p *study.Point) error {
	var r pointRecord
	var attempts []byte
	parts := bytes.Split(data, []byte("\t"))
	err := json.Unmarshal(parts[0], &r)
	for i, list := range []*[]byte{&r.Sources, &r.Channels, &r.Histogram, &attempts} {
		if err == nil && i+1 < len(parts) {
			*list, err = base64.StdEncoding.AppendDecode(nil, parts[i+1])
		}
	}
	result := r.Result
	result.Sources = slices.Grow(result.Sources, len(r.Sources)/12)
	for x := floats(r.Sources); len(x) >= 3; x = x[3:] {
		result.Sources = append(result.Sources, sim.SourceResult{Offered: x[0], Accepted: x[1], LatencyMean: x[2]})
	}
	result.ChannelLoads, result.Attempts = floats(r.Channels), addBars(result.Attempts, attempts)
	if result.Latency != nil {
		result.Latency.Histogram = addBars(result.Latency.Histogram, r.Histogram)
	}
	*p = study.Point{Load: r.Load, Result: result, Power: r.Power}
	return err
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

func appendBars(data []byte, bars []sim.Count) []byte {
	for _, bar := range bars {
		data = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(data, bar.From), bar.To), bar.Count)
	}
	return data
}

func addBars(bars []sim.Count, data []byte) []sim.Count {
	n := make([]int64, 0, 256)
	for value, size := binary.Varint(data); size > 0; value, size = binary.Varint(data) {
		n, data = append(n, value), data[size:]
	}
	for bars = slices.Grow(bars, len(n)/3); len(n) >= 3; n = n[3:] {
		bars = append(bars, sim.Count{From: n[0], To: n[1], Count: n[2]})
	}
	return bars
}
