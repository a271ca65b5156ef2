package pattern

import (
	"iter"
	"slices"

	"dualnet/topology/random"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/draw"
)

// uniform picks any sink, or any but the source's own.
type uniform struct {
	sinks int
	self  bool
}

func newUniform(s *Settings, ports traffic.Ports) (Pattern, error) {
	if !*s.Self && ports.Sinks < 2 {
		return nil, setting.Errorf("self", "false leaves port 0 no sink, since there is only one; write true")
	}
	return &uniform{ports.Sinks, *s.Self}, nil
}

func (u *uniform) Fix(uint64) Choice { return u }

// AnySink returns n if a choice's sink is always draw.Below(bits, n), which a hot loop can work out
// without a call. Else it returns 0.
func AnySink(c Choice) int {
	if u, ok := c.(*uniform); ok && u.self {
		return u.sinks
	}
	return 0
}

func (u *uniform) skips(src int) bool { return !u.self && src < u.sinks }

func (u *uniform) Sink(src int32, bits uint64) (int32, uint32) {
	if !u.skips(int(src)) {
		sink, _ := draw.Below(bits, u.sinks)
		return sink, 0
	}
	sink, _ := draw.Below(bits, u.sinks-1)
	if sink >= src {
		sink++
	}
	return sink, 0
}

func (u *uniform) Rates(src int) iter.Seq2[int, float64] {
	skipped, rate := -1, 1/float64(u.sinks)
	if u.skips(src) {
		skipped, rate = src, 1/float64(u.sinks-1)
	}
	return func(yield func(int, float64) bool) {
		for sink := range u.sinks {
			if sink != skipped && !yield(sink, rate) {
				return
			}
		}
	}
}

// rate returns what a source sends to a sink at load 1.
func (u *uniform) rate(src, sink int) float64 {
	switch {
	case !u.skips(src):
		return 1 / float64(u.sinks)
	case src == sink:
		return 0
	}
	return 1 / float64(u.sinks-1)
}

func (u *uniform) BusiestSink(sources int) (sum float64) {
	for src := range sources {
		sum += u.rate(src, u.sinks-1) // the last, which is the least likely to be a source that skips itself
	}
	return sum
}

// hotspot sends a share of the packets to the hot ports, and the rest uniformly. Without self, a
// hot port's own share goes to the other hot ports or, if there are none, with the rest.
type hotspot struct {
	rest      *uniform
	hot       []int // rising
	fraction  float64
	threshold uint64
}

// hotWord is what the packets that make a port hot ask for.
const hotWord = 1

func newHotspot(s *Settings, ports traffic.Ports) (Pattern, error) {
	rest, err := newUniform(s, ports)
	if err != nil {
		return nil, err
	}
	hot := slices.Sorted(slices.Values(s.HotPorts))
	if len(hot) == 0 {
		return nil, setting.Errorf("hot_ports", "is empty; list at least one port, as in [0]")
	}
	for i, port := range hot {
		if port >= ports.Sinks {
			return nil, setting.Errorf("hot_ports", "there is no port %d; write ports from 0 to %d", port, ports.Sinks-1)
		}
		if i > 0 && port == hot[i-1] {
			return nil, setting.Errorf("hot_ports", "lists port %d twice; list it once, or use a matrix for uneven shares", port)
		}
	}
	return &hotspot{rest.(*uniform), hot, *s.HotFraction, draw.Threshold(*s.HotFraction)}, nil
}

func (h *hotspot) Fix(uint64) Choice { return h }

// open returns how many hot ports a source may pick, and the index of the one that it skips, if any.
func (h *hotspot) open(src int) (count, skipped int) {
	if !h.rest.self {
		if i, found := slices.BinarySearch(h.hot, src); found {
			return len(h.hot) - 1, i
		}
	}
	return len(h.hot), len(h.hot)
}

func (h *hotspot) Sink(src int32, bits uint64) (int32, uint32) {
	again := random.Mix(bits)
	if bits>>1 < h.threshold {
		if count, skipped := h.open(int(src)); count > 0 {
			i, _ := draw.Below(again, count)
			if int(i) >= skipped {
				i++
			}
			return int32(h.hot[i]), hotWord
		}
	}
	return h.rest.Sink(src, again)
}

func (h *hotspot) Rates(src int) iter.Seq2[int, float64] {
	count, _ := h.open(src)
	if count == 0 {
		return h.rest.Rates(src)
	}
	return func(yield func(int, float64) bool) {
		for sink, rate := range h.rest.Rates(src) {
			rate *= 1 - h.fraction
			if _, hot := slices.BinarySearch(h.hot, sink); hot {
				rate += h.fraction / float64(count)
			}
			if rate > 0 && !yield(sink, rate) {
				return
			}
		}
	}
}

func (h *hotspot) BusiestSink(sources int) (sum float64) {
	last := len(h.hot) - 1
	for src := range sources {
		rate := h.rest.rate(src, h.hot[last])
		if count, skipped := h.open(src); count > 0 && skipped != last {
			rate += h.fraction * (1/float64(count) - rate)
		}
		sum += rate
	}
	return sum
}
