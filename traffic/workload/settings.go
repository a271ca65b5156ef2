// Package workload turns a config's traffic settings into a [traffic.Plan].
package workload

import (
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/pattern"
)

// Arrivals is the process by which sources create packets.
type Arrivals string

// The arrival processes.
const (
	Bernoulli  Arrivals = "bernoulli"
	Periodic   Arrivals = "periodic"
	OnOff      Arrivals = "on-off"
	Batch      Arrivals = "batch"
	ClosedLoop Arrivals = "closed-loop"
)

// Settings is the traffic section of a config. The zero value is uniform Bernoulli traffic of 8-flit packets.
type Settings struct {
	pattern.Settings
	ActivePorts int `key:"active_ports" min:"1" derived:"all" help:"Use only this many of the network's first ports, so that networks of different sizes can be compared."`

	PacketFlits  int       `key:"packet_flits" default:"8" min:"1" max:"1000000" help:"Length of a packet."`
	MixFlits     []int     `key:"mix_flits" min:"1" max:"1000000" help:"Lengths from which each packet's is drawn, in place of packet_flits."`
	MixWeights   []float64 `key:"mix_weights" min:"0" max:"1e15" derived:"equal" help:"Relative number of packets of each length in mix_flits."`
	MessageFlits int       `key:"message_flits" min:"1" max:"1000000000" derived:"one packet" help:"Length of a message, or of each transfer of a collective. It is cut into packets of packet_flits, of which the last may be shorter."`

	Arrivals     Arrivals `key:"arrivals" default:"bernoulli" choices:"bernoulli|periodic|on-off|batch|closed-loop" also:"bursty=on-off|bursts=on-off" help:"When sources create packets. A batch and a closed loop need no load."`
	OnTicks      float64  `key:"on_ticks" min:"1" max:"1000000000" derived:"100, unless off_ticks and on_load are given" help:"Mean length of a burst. Of on_ticks, off_ticks and on_load, two are set and the load decides the third."`
	OffTicks     float64  `key:"off_ticks" min:"1" max:"1000000000" derived:"what gives the load" help:"Mean length of the pause between bursts."`
	OnLoad       float64  `key:"on_load" min:"0.000001" derived:"1, unless off_ticks is given" help:"Flits a tick that a source creates during a burst."`
	BatchPackets int      `key:"batch_packets" min:"1" max:"1000000000" derived:"100 in a batch; no limit in a closed loop" help:"Packets, messages or requests that each source sends before the run ends."`

	Outstanding  int `key:"outstanding" default:"4" min:"1" max:"65536" help:"Requests that a source of a closed loop may have unanswered."`
	ReplyFlits   int `key:"reply_flits" default:"8" min:"1" max:"1000000" help:"Length of a reply in a closed loop."`
	ServiceTicks int `key:"service_ticks" default:"0" min:"0" max:"1000000000" help:"Time from a request's arrival to the creation of its reply."`
	ThinkTicks   int `key:"think_ticks" default:"0" min:"0" max:"1000000000" help:"Time from a reply's arrival to the creation of the next request."`

	MulticastSinks    int            `key:"multicast_sinks" min:"1" derived:"4, or all others if there are fewer" help:"Sinks of a multicast, drawn at random from the other ports."`
	MulticastFraction *float64       `key:"multicast_fraction" default:"1" min:"0" max:"1" help:"Share of the packets that are multicast or broadcast. The rest go to one other port."`
	Spread            traffic.Spread `key:"spread" default:"unicasts" choices:"unicasts|tree|path" help:"How a packet reaches several sinks: as separate packets, copied in routers, or along one path."`

	Rounds    int    `key:"rounds" default:"1" min:"1" max:"1000000" help:"Times that each port repeats a collective."`
	SinkOrder string `key:"sink_order" default:"shift" choices:"shift|random" help:"The order of each port's sinks in all-to-all: from the next port on, so that each step is a permutation, or one of its own."`

	Trace        setting.Path `key:"trace" help:"A CSV file of tick,src,dst,flits rows, with optional id and dependencies columns, in order of tick. It may be gzipped."`
	Netrace      setting.Path `key:"netrace" help:"A netrace file, plain or compressed with bzip2 or gzip."`
	FlitBytes    int          `key:"flit_bytes" default:"16" min:"1" max:"1000000" help:"Bytes in a flit, for the packets of a netrace file."`
	Dependencies *bool        `key:"dependencies" default:"true" help:"Whether a trace's packets wait for those on which they depend."`

	kinds           []pattern.Kind // none unless the traffic is drawn from a pattern
	traceHasLengths bool           // no packet of the trace takes packet_flits
}

// Permuter is implemented by plans that may give each source one sink, as a topology.Scheduler needs.
type Permuter interface {
	// Permutation returns each source's sink, or −1 if it sends nothing. It returns nil if the
	// traffic is no permutation.
	Permutation(seed uint64) []int
}

// Permutation returns what a [Permuter] does, and nil for any other plan.
func Permutation(plan traffic.Plan, seed uint64) []int {
	if permuter, ok := plan.(Permuter); ok {
		return permuter.Permutation(seed)
	}
	return nil
}
