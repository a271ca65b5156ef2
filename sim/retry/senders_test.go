package retry_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"dualnet/sim"
	"dualnet/sim/retry"
	"dualnet/topology/random"
	"dualnet/traffic"
)

// queue is one source's packets, all created at tick 0. A packet's sink is its number.
type queue struct{ next, count, flits int32 }

func (q *queue) Next(src int32) traffic.Packet {
	if q.next == q.count {
		return traffic.Packet{Created: traffic.Never}
	}
	q.next++
	return traffic.Packet{Src: src, Dst: q.next - 1, Flits: q.flits}
}

func (*queue) Ahead(int32) iter.Seq[traffic.Packet] { return slices.Values([]traffic.Packet{}) }

// play sends a queue with one flit to a period. Each attempt is lost if its "period:sink" is among
// losses, and then sent for at most abort periods. It returns all attempts so, and the packets' fates.
func play(t *testing.T, q queue, settings retry.Settings, timing retry.Timing, abort int32, losses string) (string, []sim.Record) {
	t.Helper()
	var attempts []string
	var records []sim.Record
	terminals := sim.NewTerminals(&q, 1, sim.Flow{}, func(r sim.Record) { records = append(records, r) })
	timing.Abort, timing.LinkTicks, timing.Slotted = abort, timing.Period, timing.Slot > 1
	team := retry.NewTeam(terminals, settings, timing, 1, 1)
	senders := team.Shares[0]
	for slot := team.Next(); slot != traffic.Never; slot = team.Next() {
		senders.Start(slot)
		starting := team.Attempts[:team.Starting()]
		for i, a := range starting {
			name := fmt.Sprintf("%d:%d", slot*int64(timing.Slot), a.Dst)
			if attempts = append(attempts, name); slices.Contains(strings.Fields(losses), name) {
				starting[i].Cause = retry.Mux
			}
		}
		senders.Settle()
	}
	if len(records) != int(q.count) || team.InFlight() != 0 {
		t.Errorf("%d of %d packets were reported, and %d are in flight", len(records), q.count, team.InFlight())
	}
	return strings.Join(attempts, " "), records
}

// Three packets of 4 periods, of 2 ticks each. The expected schedules are worked out from the rules.
func TestSchedules(t *testing.T) {
	for name, c := range map[string]struct {
		ack, window, most int
		backoff           retry.Backoff
		slot, abort       int32
		losses, want      string
	}{
		"back to back":               {0, 1, 0, retry.None, 1, 4, "", "0:0 4:1 8:2"},
		"stop-and-wait":              {3, 1, 0, retry.None, 1, 4, "", "0:0 6:1 12:2"},
		"stop-and-wait in slots":     {3, 1, 0, retry.None, 4, 4, "", "0:0 8:1 16:2"},
		"a window covers the wait":   {3, 2, 0, retry.None, 4, 4, "", "0:0 4:1 8:2"},
		"a resend goes first":        {3, 3, 0, retry.None, 1, 4, "0:0", "0:0 4:1 8:0 12:2"},
		"the port does not back off": {0, 3, 0, retry.Fixed, 1, 4, "0:0", "0:0 4:1 8:0 12:2"},
		"a failure keeps its place":  {0, 1, 0, retry.Fixed, 1, 4, "0:0", "0:0 8:0 12:1 16:2"},
		"abort":                      {2, 1, 0, retry.None, 1, 1, "0:0", "0:0 2:0 7:1 12:2"},
		"giving up":                  {0, 1, 2, retry.None, 1, 4, "0:0 4:0", "0:0 4:0 8:1 12:2"},
		"the oldest resend is first": {0, 3, 0, retry.Fixed, 1, 1, "0:0 1:1", "0:0 1:1 2:2 6:0 10:1"},
	} {
		settings := retry.Settings{AckTicks: &c.ack, Window: c.window, MaxAttempts: c.most, Backoff: c.backoff}
		got, records := play(t, queue{count: 3, flits: 4}, settings, retry.Timing{Period: 2, Slot: c.slot, PortsPerNode: 1}, c.abort, c.losses)
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if first := records[0]; c.most > 0 && (first.Fate != sim.GivenUp || first.Attempts != 2 || first.Arrived != 16) {
			t.Errorf("%s: got %+v", name, first)
		}
	}
}

// Five flits make parts of 3 and 2, for ports 2d and 2d+1 of node d.
func TestPartsAreResentSeparately(t *testing.T) {
	settings := retry.Settings{AckTicks: new(0), Window: 1, Backoff: retry.None}
	got, records := play(t, queue{count: 2, flits: 5}, settings, retry.Timing{Period: 1, Slot: 1, PortsPerNode: 2}, 9, "0:1")
	if want := "0:0 0:1 2:1 3:2 4:3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	want := []sim.Record{
		{Delivery: sim.Delivery{Packet: traffic.Packet{Flits: 5}, Arrived: 4, Attempts: 2}, Fate: sim.Delivered},
		{Delivery: sim.Delivery{Packet: traffic.Packet{Dst: 1, Flits: 5}, Started: 3, Arrived: 6, Sink: 1, Attempts: 1}, Fate: sim.Delivered},
	}
	if !slices.Equal(records, want) {
		t.Errorf("got %+v, want %+v", records, want)
	}
}

// The first port has parts of 2 flits and the second of 1, so the second runs ahead until it must wait.
func TestAPortWaitsForItsNode(t *testing.T) {
	const packets = 5 * retry.MaxLead
	settings := retry.Settings{AckTicks: new(0), Window: 1, Backoff: retry.None}
	_, records := play(t, queue{count: packets, flits: 3}, settings, retry.Timing{Period: 1, Slot: 1, PortsPerNode: 2}, 9, "")
	last := records[packets-1]
	if lead := (last.Arrived - last.Started) / 2; last.Arrived != 2*packets || lead != retry.MaxLead {
		t.Errorf("the last packet is %+v", last)
	}
}

func TestBackoffRanges(t *testing.T) {
	stream := random.New(1, "test")
	for _, c := range []struct {
		backoff               retry.Backoff
		failures, least, most int
	}{
		{retry.None, 5, 0, 0}, {retry.Fixed, 5, 2, 2}, {retry.Uniform, 5, 0, 2},
		{retry.Exponential, 1, 0, 2}, {retry.Exponential, 3, 0, 8}, {retry.Exponential, 99, 0, 2048},
	} {
		draws := make([]int, 50_000)
		for i := range draws {
			draws[i] = c.backoff.Draw(2, c.failures, &stream)
		}
		if slices.Min(draws) != c.least || slices.Max(draws) != c.most {
			t.Errorf("%+v: got %d to %d", c, slices.Min(draws), slices.Max(draws))
		}
	}
}
