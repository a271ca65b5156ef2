package rig

import (
	"math/rand/v2"
	"slices"

	"dualnet/topology"
	"dualnet/traffic"
)

// Choose stands for a random draw from 0 to n−1.
type Choose func(n int) int

// Allows searches for a way in which a twin, whose rules leave some choices to chance, gets
// through so many ticks. The twin's tick reports false if its state contradicts what the engine
// did, so the two need share no random stream. Allows also returns the last tick that was tried.
func Allows[State comparable](start State, ticks int64, tick func(s *State, now int64, choose Choose) bool) (allowed bool, furthest int64) {
	type moment struct {
		state State
		now   int64
	}
	const mostMoments = 1 << 17 // so that a wrong engine fails soon
	seen := map[moment]bool{}
	var search func(before moment) bool
	search = func(before moment) bool {
		if before.now == ticks || seen[before] || len(seen) > mostMoments {
			return before.now == ticks
		}
		seen[before], furthest = true, max(furthest, before.now)
		for draws := (odometer{}); ; {
			if s := before.state; tick(&s, before.now, draws.choose) && search(moment{s, before.now + 1}) {
				return true
			}
			if !draws.turn() {
				return false
			}
		}
	}
	allowed = search(moment{start, 0})
	return allowed, furthest
}

// odometer counts through all sequences of draws.
type odometer struct {
	digits []struct{ value, limit int }
	read   int
}

func (o *odometer) choose(n int) int {
	if o.read == len(o.digits) {
		o.digits = append(o.digits, struct{ value, limit int }{0, n})
	}
	o.read++
	return o.digits[o.read-1].value
}

func (o *odometer) turn() bool {
	for o.read = 0; len(o.digits) > 0; o.digits = o.digits[:len(o.digits)-1] {
		last := &o.digits[len(o.digits)-1]
		if last.value++; last.value < last.limit {
			return true
		}
	}
	return false
}

// Best returns those of the items that have the highest score.
func Best[T any](items []T, score func(T) int) (best []T) {
	for _, item := range items {
		if len(best) == 0 || score(item) > score(best[0]) {
			best = []T{item}
		} else if score(item) == score(best[0]) {
			best = append(best, item)
		}
	}
	return best
}

// Usual returns the hops that a router without buffers may take, which are all but the escapes.
func Usual(hops []topology.Hop) []topology.Hop {
	return slices.DeleteFunc(hops, func(h topology.Hop) bool { return h.Escape })
}

// Preferred returns the hops among which a router without queues draws: a weighted routing takes its first shortest way.
func Preferred(hops []topology.Hop, selection topology.Selection) []topology.Hop {
	if selection == topology.Weighted {
		return Best(hops, func(h topology.Hop) int { return -int(h.Weight) })[:min(1, len(hops))]
	}
	return hops
}

// Channel numbers a node's output: the routers' first, as in sim.Counters.Channels, and then the sources'.
func Channel(w topology.Wiring, node topology.Node, output int32) int {
	channel, before := int(output), node
	if node.IsSource() {
		channel, before = node.Port(), topology.Node(w.Size().Routers)
	}
	for router := range before {
		channel += w.Node(router).Outputs
	}
	return channel
}

// Crowd returns a few packets, created so close together that they meet. Each one's Tag is its index.
func (r *Rig) Crowd(draw *rand.Rand, count int, longest int32) []traffic.Packet {
	sources, sinks := r.Setup.Network.Terminals()
	packets, created, hot := make([]traffic.Packet, count), int64(0), draw.IntN(sinks)
	for i := range packets {
		created += draw.Int64N(2)
		dst := []int{hot, draw.IntN(sinks)}[draw.IntN(2)]
		packets[i] = traffic.Packet{Created: created, Src: int32(draw.IntN(sources)), Dst: int32(dst), Flits: 1 + draw.Int32N(longest), Tag: uint32(i)}
	}
	return packets
}
