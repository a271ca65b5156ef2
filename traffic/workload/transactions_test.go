package workload_test

import (
	"cmp"
	"slices"
	"testing"

	"dualnet/topology/random"
	"dualnet/traffic"
	"dualnet/traffic/internal/testnet"
)

// unruly delays packets at random, and loses one in so many.
func unruly(oneIn int) testnet.Fate {
	stream := random.New(1, "fate")
	return func(traffic.Packet, int32) (int64, bool) { return int64(1 + stream.IntN(20)), stream.IntN(oneIn) == 0 }
}

// byArrival groups the trips of what each source created in each tick before one.
func byArrival(trips []testnet.Trip, before int64) map[[2]int64][]testnet.Trip {
	groups := map[[2]int64][]testnet.Trip{}
	for _, trip := range trips {
		if key := [2]int64{int64(trip.Src), trip.Created}; trip.Created < before {
			groups[key] = append(groups[key], trip)
		}
	}
	return groups
}

// checkCompletion requires that only the last trip completes, and only if none was lost.
func checkCompletion(t *testing.T, group []testnet.Trip) {
	t.Helper()
	whole := !slices.ContainsFunc(group, func(trip testnet.Trip) bool { return trip.Lost })
	for i, trip := range group {
		if want := whole && i == len(group)-1; trip.Receipt.Completes != want || want && trip.Receipt.Began != trip.Created {
			t.Fatalf("trip %d of %+v", i, group)
		}
	}
}

func TestMessagesAreReassembled(t *testing.T) {
	groups := byArrival(run(t, "message_flits=35", 4, 0.9, 3000, unruly(20)), 2900)
	if len(groups) < 200 {
		t.Fatalf("only %d messages", len(groups))
	}
	for _, group := range groups {
		checkCompletion(t, group)
		var flits, overtakers, counted int32
		for i, trip := range group {
			flits, counted = flits+trip.Flits, counted+trip.Receipt.Overtakers
			if !trip.Lost && slices.ContainsFunc(group[i:], func(later testnet.Trip) bool { return later.Tag < trip.Tag && !later.Lost }) {
				overtakers++
			}
			if trip.Dst != group[0].Dst {
				t.Fatalf("trip %d of %+v", i, group)
			}
		}
		if flits != 35 || len(group) != 5 || counted != overtakers {
			t.Fatalf("a message was %+v", group)
		}
	}
}

func TestEverySpreadReachesTheSameSinks(t *testing.T) {
	for words, copies := range map[string]int{"pattern=multicast multicast_sinks=3": 3, "pattern=broadcast": 8} {
		tree := byArrival(run(t, words+" spread=tree", 9, 0.9, 2000, unruly(20)), 1900)
		separate := byArrival(run(t, words, 9, 0.9, 2000, unruly(20)), 1900)
		if len(tree) != len(separate) || len(tree) < 100 {
			t.Fatalf("%s: %d trees and %d sets of unicasts", words, len(tree), len(separate))
		}
		for key, group := range tree {
			checkCompletion(t, group)
			checkCompletion(t, separate[key])
			if sinks := sinksOf(group); len(sinks) != copies || slices.Contains(sinks, group[0].Src) || !slices.Equal(sinks, sinksOf(separate[key])) {
				t.Fatalf("%s: %v against %v", words, sinks, sinksOf(separate[key]))
			}
		}
	}
}

func sinksOf(trips []testnet.Trip) (sinks []int32) {
	for _, trip := range trips {
		sinks = append(sinks, trip.Sink)
	}
	slices.Sort(sinks)
	return slices.Compact(sinks)
}

func TestClosedLoopFollowsLittlesLaw(t *testing.T) {
	const cycle = 10 + 3 + 10 + 2
	answered := 0
	for _, trip := range run(t, "arrivals=closed-loop outstanding=3 service_ticks=3 think_ticks=2 packet_flits=1", 4, 0, 40*cycle+1, testnet.Delay(10)) {
		if trip.Receipt.Completes {
			if answered++; trip.Ended-trip.Receipt.Began != 23 || trip.Flits != 8 {
				t.Fatalf("a reply was %+v", trip)
			}
		}
	}
	if answered != 4*3*40 {
		t.Errorf("%d requests were answered, want %d", answered, 4*3*40)
	}
}

func TestFiniteWorkloadsTakeTheirTime(t *testing.T) {
	const ports, delay = 5, 10
	for _, c := range []struct {
		words        string
		trips, steps int
	}{
		{"arrivals=batch batch_packets=7", ports * 7, 1},
		{"arrivals=batch batch_packets=7 message_flits=17", ports * 7 * 3, 1},
		{"arrivals=closed-loop batch_packets=6 outstanding=2", ports * 6 * 2, 3 * 2},
		{"pattern=ring-allgather", ports * 4, 4},
		{"pattern=ring-allreduce rounds=3 message_flits=9", ports * 24 * 2, 24},
		{"pattern=all-to-all rounds=2", ports * 4 * 2, 2},
		{"pattern=all-to-all-broadcast spread=tree rounds=2 message_flits=9", ports * 4 * 2 * 2, 2},
	} {
		trips := run(t, c.words, ports, 0, 2000, testnet.Delay(delay))
		if end := trips[len(trips)-1].Ended; len(trips) != c.trips || end != int64(c.steps*delay) || !plan(t, c.words, ports).Profile().Finite {
			t.Errorf("%s: %d packets by tick %d, want %d by tick %d", c.words, len(trips), end, c.trips, c.steps*delay)
		}
	}
}

func TestLossesHangNothing(t *testing.T) {
	for words, want := range map[string]int{
		"arrivals=closed-loop batch_packets=20 reply_flits=1": 5 * 20,
		"pattern=ring-allreduce rounds=3 message_flits=16":    5 * 24 * 2,
		"pattern=all-to-all-broadcast spread=path rounds=3":   5 * 4 * 3,
	} {
		trips := slices.DeleteFunc(run(t, words, 5, 0, 3000, unruly(3)), func(trip testnet.Trip) bool { return trip.Flits != 8 })
		if len(trips) != want {
			t.Errorf("%s: %d packets, want %d", words, len(trips), want)
		}
	}
}

func TestRingStepsWaitForTheLastOnes(t *testing.T) {
	trips := run(t, "pattern=ring-allreduce message_flits=24 rounds=4", 6, 0, 3000, unruly(9))
	for _, sent := range trips {
		ready := int64(0)
		for _, received := range trips {
			if received.Sink == sent.Src && received.Tag < sent.Tag {
				ready = max(ready, received.Ended)
			}
		}
		if sent.Created != ready {
			t.Fatalf("%+v was ready at tick %d", sent, ready)
		}
	}
}

func TestAllToAllJoinsEachPairOnce(t *testing.T) {
	for _, ports := range []int{2, 7, 13} {
		for _, order := range []string{"shift", "random"} {
			trips, others := run(t, "pattern=all-to-all sink_order="+order, ports, 0, 20, testnet.Delay(1)), ports-1
			slices.SortFunc(trips, func(a, b testnet.Trip) int { return cmp.Compare(a.Src, b.Src) })
			for src := range ports {
				if sinks := sinksOf(trips[others*src:][:others]); len(sinks) != others || slices.Contains(sinks, int32(src)) {
					t.Errorf("of %d ports in %s order, source %d reached %v", ports, order, src, sinks)
				}
			}
		}
	}
}
