package sim

import (
	"slices"
	"strings"
	"testing"

	"dualnet/traffic"
)

// toSinks is a multicaster of every packet to the same sinks.
type toSinks []int32

func (s toSinks) Sinks(traffic.Packet) []int32 { return s }
func (s toSinks) Copies(traffic.Packet) int    { return len(s) }

func TestAMulticastToASinkOutsideTheNetworkFails(t *testing.T) {
	terminals, p := &Terminals{multicaster: toSinks{1, 7}, sinks: 8}, traffic.Packet{Src: 3, Dst: traffic.Several, Flits: 1}
	if got := terminals.Sinks(p); !slices.Equal(got, []int32{1, 7}) || terminals.catchUp(0) != nil {
		t.Errorf("sinks inside the network gave %v, and %v", got, terminals.catchUp(0))
	}
	terminals.sinks = 7
	got, err := terminals.Sinks(p), terminals.catchUp(0)
	if slices.Max(got) >= 7 || err == nil || !strings.Contains(err.Error(), "from source 3 to sink 7 of 7") {
		t.Errorf("got sinks %v and error %v", got, err)
	}
}
