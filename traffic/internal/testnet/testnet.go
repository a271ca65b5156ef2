// Package testnet runs workloads on a network without contention, for tests.
package testnet

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"dualnet/traffic"
)

// Trip is what became of one copy of a packet.
type Trip struct {
	traffic.Packet
	Sink    int32
	Ended   int64
	Lost    bool
	Receipt traffic.Receipt
}

// Fate returns the ticks, at least 1, that a packet takes to a sink, and whether it is lost on the way.
type Fate func(p traffic.Packet, sink int32) (ticks int64, lost bool)

// Delay is the fate of packets that all take so many ticks.
func Delay(ticks int64) Fate {
	return func(traffic.Packet, int32) (int64, bool) { return ticks, false }
}

// Square returns n sources and n sinks.
func Square(n int) traffic.Ports { return traffic.Ports{Sources: n, Sinks: n} }

// File saves text, and returns its path.
func File(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Run sends each packet as soon as it is created, and returns the trips that end before a tick, in order.
// It fails the test if the workload breaks its contract, and returns the script's error.
func Run(t testing.TB, plan traffic.Plan, load float64, until int64, fate Fate) ([]Trip, error) {
	t.Helper()
	w, err := plan.Start(load, 1)
	if err != nil {
		return nil, err
	}
	if file, ok := w.(io.Closer); ok {
		defer func() { _ = file.Close() }()
	}
	n := network{t: t, workload: w, profile: plan.Profile(), fate: fate, flying: map[int64][]Trip{}}
	for src := range int32(n.profile.Sources) {
		n.heads = append(n.heads, w.Next(src))
	}
	for now := range until {
		n.deliver(now)
		if err := n.advance(now); err != nil {
			return nil, err
		}
		for src := range n.heads {
			n.send(int32(src), now)
		}
	}
	return n.trips, nil
}

type network struct {
	t        testing.TB
	workload traffic.Workload
	profile  traffic.Profile
	fate     Fate
	heads    []traffic.Packet
	flying   map[int64][]Trip
	trips    []Trip
}

func (n *network) deliver(now int64) {
	trips := n.flying[now]
	delete(n.flying, now)
	slices.SortStableFunc(trips, func(a, b Trip) int { return cmp.Compare(a.Sink, b.Sink) })
	for _, trip := range trips {
		if listener, ok := n.workload.(traffic.Listener); ok && trip.Lost {
			listener.Lost(trip.Packet, now)
		} else if ok {
			trip.Receipt = listener.Arrived(trip.Packet, trip.Sink, now)
		}
		if watcher, ok := n.workload.(traffic.Watcher); ok {
			watcher.Ended([]uint32{trip.Tag}, now)
		}
		n.trips = append(n.trips, trip)
	}
}

func (n *network) advance(now int64) error {
	script, ok := n.workload.(traffic.Script)
	if !ok || script.Due() > now {
		return nil
	}
	senders, err := script.Advance(now, nil)
	for _, src := range senders {
		if n.heads[src].Created == traffic.Never {
			n.heads[src] = script.Next(src)
		}
	}
	return err
}

func (n *network) send(src int32, now int64) {
	for p := n.heads[src]; p.Created <= now; p = n.heads[src] {
		if p.Created != now || p.Src != src || p.Flits < 1 || int(p.Flits) > n.profile.LongestPacket {
			n.t.Fatalf("source %d gave %+v at tick %d", src, p, now)
		}
		sinks := []int32{p.Dst}
		if p.Dst == traffic.Several {
			sinks = n.workload.(traffic.Multicaster).Sinks(p)
		}
		for _, sink := range sinks {
			ticks, lost := n.fate(p, sink)
			n.flying[now+ticks] = append(n.flying[now+ticks], Trip{Packet: p, Sink: sink, Ended: now + ticks, Lost: lost})
		}
		n.heads[src] = n.next(src)
	}
}

// next also checks that Ahead foresees the packet.
func (n *network) next(src int32) traffic.Packet {
	var ahead []traffic.Packet
	for p := range n.workload.Ahead(src) {
		if ahead = append(ahead, p); len(ahead) == 6 {
			break
		}
	}
	p := n.workload.Next(src)
	if (p.Created == traffic.Never) != (ahead == nil) || ahead != nil && ahead[0] != p {
		n.t.Fatalf("Ahead gave %+v, and Next %+v", ahead, p)
	}
	return p
}
