package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dualnet/topology"
	"dualnet/topology/flows"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/pattern"
	"dualnet/traffic/workload"
)

// flowFlags are the three ways in which commands are given flows. They add up.
type flowFlags struct {
	file    string
	pairs   []string
	traffic workload.Settings
	shift   int
	seed    uint64
}

func (f *flowFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "flows", "", "a CSV `FILE` of src,dst rows")
	cmd.Flags().StringSliceVar(&f.pairs, "flow", nil, "flows written as `SRC:DST`, parted by commas; a port may be given by all its bits, as in 010:110")
	cmd.Flags().StringVar(&f.traffic.Pattern, "pattern", "", "the flows of a permutation with this `NAME`, such as bit-reversal or shift")
	cmd.Flags().IntVar(&f.shift, "shift", 1, "what --pattern shift adds to a port's number")
	cmd.Flags().IntVar(&f.traffic.Bit, "bit", 0, "the bit that --pattern exchange flips")
	cmd.Flags().IntVar(&f.traffic.Bits, "bits", 0, "how many bits a sub- or super- pattern moves (default all but one)")
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "seed of --pattern random-permutation")
}

func (f *flowFlags) read(cmd *cobra.Command, network *topology.Network, repeats flows.Repeats) ([]flows.Flow, error) {
	list := flows.NewList(network.Wiring.Size(), repeats)
	sinks, err := f.permutation(cmd, network.Wiring)
	if err != nil {
		return nil, err
	}
	for _, flow := range flows.Of(sinks) {
		if err := list.Add(flow); err != nil {
			return nil, setting.Errorf("--pattern", "%v", err)
		}
	}
	if f.file != "" {
		if err := list.Read(f.file); err != nil {
			return nil, err
		}
	}
	err = list.Parse("--flow", f.pairs)
	return list.Flows, err
}

func (f *flowFlags) permutation(cmd *cobra.Command, wiring topology.Wiring) ([]int, error) {
	for _, option := range [][2]string{{"shift", "shift"}, {"bit", "exchange"}, {"seed", "random-permutation"}} {
		if cmd.Flags().Changed(option[0]) && !slices.Contains(strings.Split(pattern.Canonical(f.traffic.Pattern), "+"), option[1]) {
			return nil, setting.Errorf("--"+option[0], "applies only to --pattern %s; remove it", option[1])
		}
	}
	if name := pattern.Canonical(f.traffic.Pattern); cmd.Flags().Changed("bits") && !strings.Contains(name, "sub-") && !strings.Contains(name, "super-") {
		return nil, setting.Errorf("--bits", "applies only to a sub- or super- pattern; remove it")
	}
	if f.traffic.Pattern == "" {
		return nil, nil
	}
	const mostPorts = 1 << 24
	if size := wiring.Size(); size.Vast || size.Sources > mostPorts {
		return nil, setting.Errorf("--pattern", "serves at most %d ports; list some flows with --flow or --flows", mostPorts)
	}
	ports := traffic.Ports{Sources: wiring.Size().Sources, Sinks: wiring.Size().Sinks}
	if grid, ok := wiring.(topology.Gridded); ok {
		ports.Radices = grid.Radices()
	}
	f.traffic.Shift = &f.shift
	plan, err := f.traffic.Plan(ports)
	if err != nil {
		return nil, err
	}
	if sinks := workload.Permutation(plan, f.seed); sinks != nil {
		return sinks, nil
	}
	return nil, setting.Errorf("--pattern", "%s is not a permutation; write one such as bit-reversal, shuffle or shift", f.traffic.Pattern)
}
