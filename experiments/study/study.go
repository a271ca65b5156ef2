// Package study holds the results of an experiment, as figures and reports read them.
package study

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"

	"dualnet/sim"
)

// Study is a finished experiment.
type Study struct {
	Name   string
	Config string  // the resolved config, as YAML
	Curves []Curve // in the config's order
}

// Curve is one combination of settings, at each of its loads.
type Curve struct {
	Network string // the entry's name, or its topology if it has none
	// Label tells the curve from the others of its Traffic, seeds apart: "Omega, wormhole".
	// Curves that share Label and Traffic are replications.
	Label string
	// Traffic is the pattern, with the swept traffic settings: one figure is drawn for each.
	Traffic string
	// Spec is the network as info takes it: "dual p=4 stages=2".
	Spec        string
	Topology    string
	Ports       int
	Sources     int // that are in use; 0 stands for Ports
	Switching   sim.Switching
	Pattern     string
	PacketFlits float64 // the mean, or 0 if only a whole run can tell
	Transaction string  // as in traffic.Profile
	Silent      float64 // likewise
	Seed        uint64
	Swept       []Value // the keys that the experiment sweeps and that apply here

	Cost  Cost
	Units Units
	// Routers lays out Result.ChannelLoads; it is nil if they are not kept.
	Routers []RouterRun
	// RouterNames is nil if routers have only their numbers.
	RouterNames []string `json:",omitempty"`
	Radices     []int    // of the routers' grid, lowest digit first; nil if they are not on one

	// Saturation is nil if the loads do not bracket it and no search was made.
	Saturation *sim.Saturation
	// ZeroLoadLatency and LoadBound are computed, not simulated; 0 if unknown.
	ZeroLoadLatency float64
	LoadBound       float64 // the load at which the busiest channel or port is full

	Points []Point // a workload without a load has one
}

// ActivePorts returns the number of ports that loads are counted over.
func (c *Curve) ActivePorts() int { return max(1, cmp.Or(c.Sources, c.Ports)) }

// RouterName returns a router as the config names it.
func (c *Curve) RouterName(router int) string {
	if router < len(c.RouterNames) {
		return c.RouterNames[router]
	}
	return strconv.Itoa(router)
}

// Nodes returns how many senders share the ports under ports_per_node, and loads are then for each of those. Otherwise it returns 0.
func (c *Curve) Nodes() int {
	if !strings.Contains(c.Spec, " ports_per_node=") {
		return 0
	}
	return c.ActivePorts()
}

// Devices returns the device set behind the curve's watts, or "" without an optics section.
// It reports false if the network is all-optical and its budget does not close at some point.
func (c *Curve) Devices() (name string, closes bool) {
	closes = true
	for i := range c.Points {
		if power := c.Points[i].Power; power != nil {
			name, closes = power.Devices, closes && (power.BudgetCloses == nil || *power.BudgetCloses)
		}
	}
	return name, closes
}

// Optics returns what [Curve.Devices] does, as a table's cell.
func (c *Curve) Optics() string {
	name, closes := c.Devices()
	if !closes {
		name += " (budget does not close)"
	}
	return name
}

// Value is a setting as the user would write it.
type Value struct{ Key, Text string }

// Cost is a network's hardware.
type Cost struct {
	Crosspoints, Channels *big.Int
	Wavelengths           int
	BufferedFlits         int64 // or sim.Unbounded
}

// Units turns ticks and flits into nanoseconds and bits. A field is 0 if the config does not give it.
type Units struct {
	TickPS   float64
	FlitBits int
}

// RouterRun is Count routers in a row that are of one stage and have the same number of outputs.
type RouterRun struct{ Count, Stage, Outputs int }

// Point is a curve at one load.
type Point struct {
	Load   float64 // 0 for a workload without a load
	Result sim.Result
	Power  *Power // nil without an optics section
}

// Power is what a point costs in energy.
type Power struct {
	Devices      string  // the device set's name
	Watts        float64 // 0 if no power would be enough
	EnergyPJ     float64 // for each delivered bit
	BudgetCloses *bool   // nil unless the network is all-optical
}
