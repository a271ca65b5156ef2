package rig

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"dualnet/sim"
	"dualnet/topology"
	"dualnet/traffic"
)

// Staged returns small indirect networks, with every way to choose a path.
func Staged() []string {
	return []string{
		"crossbar ports=9", "omega ports=16", "shuffle-exchange ports=16", "benes ports=16", "benes ports=8 routing=random",
		"clos ports=12", "clos ports=256 traffic.active_ports=20", "fattree ports=16", "omega ports=16 traffic.active_ports=11",
	}
}

// Direct returns small direct networks, with routings that have classes, escapes, plans and weights.
func Direct() []string {
	return []string{
		"mesh dims=4x4", "mesh dims=4x4 routing=adaptive", "mesh dims=4x3 routing=west-first", "torus dims=4x4 link_length=3",
		"torus dims=5x3 routing=adaptive", "ring ports=7 direction=one-way", "hypercube ports=16 routing=valiant", "ccc ports=24", "tree ports=15",
		"chordal-ring ports=12", "chordal-ring ports=520 traffic.active_ports=40", "complete ports=6", "hyperx dims=3x3 concentration=2", "dragonfly p=1 routing=ugal global_length=4",
		"nested levels=hypercube/4,ring/3", "custom edges=a-b,b-c,c-d/3,d-e,e-a,b-e,a-f,f-c terminals=a,c,d routing=up-down",
	}
}

// Narrowing returns small networks with multiplexers, buses or more sources than sinks.
func Narrowing() []string {
	return []string{
		"bus ports=5", "crossbar ports=7 outputs=3", "dual p=2 stages=2", "dual p=3 base=graph lanes=2", "dual p=2 stages=2 ports_per_node=2",
		"nested levels=mesh/2x2,bus/3",
	}
}

// Faults returns settings under which some networks lose pairs and others only paths, from the start and in mid-run.
func Faults() []string {
	return []string{"faults.random_channels=2", "faults.random_channels=2 faults.from_tick=60", "faults.random_switches=1 faults.from_tick=45"}
}

// Drains overloads the network for a while. Every packet must end once, at its own sink if the
// routing has a way there, and the same however the run is cut into calls of Advance.
func (r *Rig) Drains() {
	r.tb.Helper()
	packets := r.Packets(0.8, 150)
	for i := range packets {
		packets[i].Tag = uint32(i)
	}
	records, counters := r.Play(packets)
	again, countersAgain := r.PlayInSteps(1, packets)
	if !slices.Equal(records, again) || !reflect.DeepEqual(counters, countersAgain) {
		r.tb.Error("the result depends on the calls of Advance")
	}
	network, ended := r.Setup.Network, make([]bool, len(packets))
	for _, record := range records {
		p := record.Packet
		if ended[p.Tag] || p != packets[p.Tag] {
			r.tb.Fatalf("%+v has ended twice, or has changed", record)
		}
		ended[p.Tag] = true
		switch {
		case record.Fate == sim.Delivered && (record.Sink != p.Dst || record.Started < p.Created || record.Arrived < record.Started):
			r.tb.Fatalf("%+v is impossible", record)
		case network.Faults == nil || record.Arrived < network.Faults.From:
			if record.Fate != sim.Delivered {
				r.tb.Fatalf("%+v met no fault", record)
			}
		case p.Created >= network.Faults.From && (record.Fate == sim.Delivered) != reaches(network, p):
			r.tb.Fatalf("%+v is not what the detour promises", record)
		}
	}
	r.checkFailedChannelsRest(counters)
}

func reaches(network *topology.Network, p traffic.Packet) bool {
	ports := max(1, network.Pace.PortsPerNode)
	for i := range min(ports, int(p.Flits)) {
		trip := topology.Trip{Src: int(p.Src)*ports + i, Dst: int(p.Dst)*ports + i}
		if len(network.Detour.Hops(topology.Source(trip.Src), trip, nil)) == 0 {
			return false
		}
	}
	return true
}

func (r *Rig) checkFailedChannelsRest(counters sim.Counters) {
	network := r.Setup.Network
	if network.Faults == nil || network.Faults.From > 0 {
		return
	}
	channel := 0
	for router := range topology.Node(network.Wiring.Size().Routers) {
		shape := network.Wiring.Node(router)
		for output := range shape.Outputs {
			if link := (topology.Link{From: router, Output: output}); shape.Branches == 1 && network.Faults.Links[link] && counters.Channels[channel] > 0 {
				r.tb.Errorf("%+v has failed, but carried %d flits", link, counters.Channels[channel])
			}
			channel++
		}
	}
}

// Each runs a subtest for each network with each of the settings.
func Each(t *testing.T, networks, settings []string, test func(t *testing.T, words string)) {
	for _, network := range networks {
		for _, more := range settings {
			words := network + " " + more
			t.Run(words, func(t *testing.T) { test(t, words) })
		}
	}
}

// Faulty returns those of the networks that have internal channels to fail.
func Faulty(networks []string) []string {
	return slices.DeleteFunc(networks, func(words string) bool {
		return strings.HasPrefix(words, "crossbar") || strings.HasPrefix(words, "bus")
	})
}

// Light returns losses that are easy to add up: 100 fixed, 10 from a source, and in a router
// 1000 times its stage from 1, plus its output's number.
func Light(stages, radix int) *sim.Light {
	light := &sim.Light{Fixed: 100, Source: []int32{10}}
	for stage := range int32(stages) {
		s := sim.LightStage{In: slices.Repeat([]int32{1000 * (stage + 1)}, radix), Branch: []int32{0}}
		for output := range int32(radix) {
			s.Out = append(s.Out, output)
		}
		light.Stages = append(light.Stages, s)
	}
	return light
}
