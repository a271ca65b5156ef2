package experiments_test

import (
	"context"
	"fmt"
	"log"
	"math/big"

	"dualnet/experiments"
	"dualnet/topology"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/pattern"
)

func Example() {
	experiment, err := experiments.Parse(`
networks: [{topology: crossbar, ports: 8, queues: [fifo, output]}]
traffic: {packet_flits: 1}
load: [0.3, 0.8]`)
	if err != nil {
		log.Fatal(err)
	}
	study, err := experiments.Run(context.Background(), experiment, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, curve := range study.Curves {
		for _, point := range curve.Points {
			fmt.Printf("%s at %g: %s, accepts %.1f\n", curve.Label, point.Load, point.Result.Status, point.Result.Accepted)
		}
	}
	// Output:
	// crossbar, fifo at 0.3: ok, accepts 0.3
	// crossbar, fifo at 0.8: saturated, accepts 0.6
	// crossbar, output at 0.3: ok, accepts 0.3
	// crossbar, output at 0.8: ok, accepts 0.8
}

func ExampleParse_mistake() {
	_, err := experiments.Parse("networks: [{topology: omega, ports: 16}]", "traffic.packet_flits=2.5")
	fmt.Println(err, setting.IsBadInput(err))
	// Output: --set traffic.packet_flits=2.5: traffic.packet_flits: "2.5" is not a whole number; write one such as 4 true
}

// funnel is two switches joined by one link: all sources enter the first, and all sinks leave the second.
// It is its own settings, wiring and steering.
type funnel struct {
	Ports int `key:"ports" default:"4" min:"2" max:"1024" help:"Number of ports."`
}

func (f *funnel) Build() (*topology.Network, error) {
	if err := setting.Complete(f); err != nil {
		return nil, err
	}
	ports := int64(f.Ports)
	return &topology.Network{
		Topology: "funnel", Wiring: f, Routing: topology.Steered{Name: "only", Steering: f},
		Cost: topology.Cost{Ports: big.NewInt(ports), Switches: big.NewInt(2), Crosspoints: big.NewInt(2 * ports), Channels: big.NewInt(1), Stages: 2, Wavelengths: 1},
	}, nil
}

func (f *funnel) Size() topology.Size {
	return topology.Size{Sources: f.Ports, Sinks: f.Ports, Routers: 2, Layered: true}
}

func (f *funnel) Node(n topology.Node) topology.Shape {
	switch {
	case n.IsSource():
		return topology.Shape{Outputs: 1, Branches: 1}
	case n == 0:
		return topology.Shape{Inputs: f.Ports, Outputs: 1, Branches: 1}
	}
	return topology.Shape{Inputs: 1, Outputs: f.Ports, Branches: 1, Stage: 1}
}

func (f *funnel) Follow(l topology.Link) topology.End {
	switch {
	case l.From.IsSource():
		return topology.End{Router: 0, Input: l.From.Port()}
	case l.From == 0:
		return topology.End{Router: 1}
	}
	return topology.End{Router: topology.ToSink, Input: l.Output}
}

func (f *funnel) Output(router, dst int) int { return router * dst }

// A topology of one's own takes part in sweeps, and runs on the engines that the built-in ones do.
func ExampleLoader() {
	loader := experiments.Loader{Topologies: []topology.Kind{
		{Name: "funnel", Summary: "Two switches and one link.", New: func() topology.Spec { return &funnel{} }},
	}}
	experiment, err := loader.Parse("networks: [{topology: funnel, ports: [4, 10]}]\nload: 0.5")
	if err != nil {
		log.Fatal(err)
	}
	study, err := experiments.Run(context.Background(), experiment, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, curve := range study.Curves {
		fmt.Printf("%s: bound %.2f, accepts %.2f\n", curve.Label, curve.LoadBound, curve.Points[0].Result.Accepted)
	}
	// Output:
	// funnel, ports=4: bound 0.25, accepts 0.25
	// funnel, ports=10: bound 0.10, accepts 0.10
}

// A pattern of one's own is named in a config as the built-in ones are.
func ExampleLoader_pattern() {
	mirror := func(_ *pattern.Settings, ports traffic.Ports) (pattern.Pattern, error) {
		sinks := make(pattern.Table, ports.Sources)
		for src := range sinks {
			sinks[src] = int32(ports.Sinks - 1 - src)
		}
		return pattern.Permutation(func(uint64) pattern.Table { return sinks }), nil
	}
	loader := experiments.Loader{Patterns: []pattern.Kind{{Name: "mirror", New: mirror}}}
	experiment, err := loader.Parse("networks: [mesh dims=6x1]\ntraffic: mirror\nload: 0.1")
	if err != nil {
		log.Fatal(err)
	}
	study, err := experiments.Run(context.Background(), experiment, experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: bound %.2f\n", study.Curves[0].Traffic, study.Curves[0].LoadBound)
	// Output: mirror: bound 0.33
}
