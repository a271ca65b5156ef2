//go:build unix

package main

import (
	"slices"
)

// feature is a point at any size. In its keys, SIDE stands for 8, 32 or 64, and PORTS for the
// square of that. Other capitals stand for the sizes and files that [scale.spell] lists.
type feature struct {
	name, network, traffic string
	load                   loadAt
	mostPorts              int // 0 if it runs at every size
}

// loadAt gives a load for a network of side² ports.
type loadAt func(side float64) float64

func flat(load float64) loadAt     { return func(float64) float64 { return load } }
func overSide(load float64) loadAt { return func(side float64) float64 { return load / side } }
func shared(load float64) loadAt   { return func(side float64) float64 { return load / side / side } }

func on(name, network string, load loadAt) feature {
	return feature{name: name, network: network, load: load}
}

// under gives a feature other traffic than uniform 4-flit packets.
func (f feature) under(traffic string) feature {
	f.traffic = traffic
	return f
}

func (f feature) upTo(ports int) feature {
	f.mostPorts = ports
	return f
}

const (
	mesh      = "topology: mesh, dims: SIDExSIDE"
	torus     = "topology: torus, dims: SIDExSIDE"
	hypercube = "topology: hypercube, ports: PORTS"
	hyperx    = "topology: hyperx, dims: SIDExSIDE"
	dragonfly = "topology: dragonfly, DRAGONFLY"
	custom    = "topology: custom, file: EDGES"
	omega4    = "topology: omega, ports: PORTS, radix: 4"
	clos      = "topology: clos, ports: PORTS"
	fatTree   = "topology: fattree, ports: PORTS, radix: 4"
	crossbar  = "topology: crossbar, ports: PORTS"
	bus       = "topology: bus, ports: PORTS"
	nested    = "topology: nested, levels: [hypercube/GROUPS, mesh/2x2, bus/4]"
	dual      = "topology: dual, DUAL"

	permuted = "packet_flits: 4, pattern: random-permutation"
)

// third is a third of the most that a mesh can carry.
func third() loadAt { return overSide(4.0 / 3) }

func plainMesh() feature { return on("plain wormhole mesh", mesh, third()) }

// featureList has each feature at a load that it can carry.
func featureList() []feature {
	return slices.Concat(stagedTopologies(), directTopologies(), routings(), switchings(), queueKinds(), traffics(), combinations())
}

func stagedTopologies() []feature {
	return []feature{
		on("bus", bus, shared(0.6)),
		on("crossbar", crossbar, flat(0.4)),
		on("crossbar, 2n×n", crossbar+", outputs: HALF", flat(0.2)),
		on("omega", omega4, flat(0.3)),
		on("butterfly", "topology: butterfly, ports: PORTS", flat(0.25)),
		on("baseline", "topology: baseline, ports: PORTS", flat(0.25)),
		on("indirect cube", "topology: cube, ports: PORTS", flat(0.25)),
		on("delta, 4×3", "topology: delta, ports: PORTS, a: 4, b: 3", overSide(1.2)),
		on("banyan", "topology: banyan, ports: PORTS, radix: 4", flat(0.3)),
		on("shuffle-exchange", "topology: shuffle-exchange, ports: PORTS", flat(0.04)),
		on("benes", "topology: benes, ports: PORTS", flat(0.3)),
		on("clos", clos, flat(0.3)),
		on("clos, 5 stages", clos+", stages: 5", flat(0.3)),
		on("fat tree", fatTree, flat(0.3)),
	}
}

func directTopologies() []feature {
	return []feature{
		// A complete graph of 4,096 ports has 17 million links, and needs over 5 GB.
		on("complete", "topology: complete, ports: PORTS", flat(0.4)).upTo(1024),
		on("ring", "topology: ring, ports: PORTS", shared(2)),
		on("ring, one-way", "topology: ring, ports: PORTS, direction: one-way", shared(0.5)),
		on("chordal ring", "topology: chordal-ring, ports: PORTS", overSide(0.8)),
		on("mesh, 3 dimensions", "topology: mesh, dims: CUBOID", flat(0.08)),
		on("torus", torus, third()),
		on("hypercube", hypercube, flat(0.3)),
		on("ccc", "topology: ccc, ports: CYCLES", flat(0.04)),
		on("tree", "topology: tree, ports: PORTS", shared(1.5)),
		on("hyperx", hyperx, flat(0.3)),
		on("dragonfly", dragonfly, flat(0.3)),
		on("nested", nested, flat(0.02)),
		on("custom", custom, flat(0.1)),
		on("custom, delays", "topology: custom, file: DELAYS", flat(0.05)),
	}
}

func routings() []feature {
	return []feature{
		on("west-first", mesh+", routing: west-first", third()),
		on("adaptive mesh", mesh+", routing: adaptive", overSide(1)),
		on("adaptive torus", torus+", routing: adaptive", third()),
		on("adaptive hypercube", hypercube+", routing: adaptive", flat(0.3)),
		on("adaptive hyperx", hyperx+", routing: adaptive", flat(0.3)),
		on("adaptive dragonfly", dragonfly+", routing: adaptive", flat(0.1)),
		on("valiant torus", torus+", routing: valiant", overSide(1)),
		on("valiant hyperx", hyperx+", routing: valiant", flat(0.15)),
		on("valiant dragonfly", dragonfly+", routing: valiant", flat(0.15)),
		on("ugal torus", torus+", routing: ugal", third()),
		on("ugal hyperx", hyperx+", routing: ugal", flat(0.2)),
		on("ugal dragonfly", dragonfly+", routing: ugal", flat(0.2)),
		on("greedy chords", "topology: chordal-ring, ports: PORTS, routing: greedy", overSide(0.8)),
		on("up-down mesh", mesh+", routing: up-down", overSide(0.4)),
		on("up-down custom", custom+", routing: up-down", overSide(0.4)),
		on("shortest custom", custom+", routing: shortest", flat(0.1)),
		on("table", mesh+", routing: table", third()),
		// The file for 4,096 ports would have 17 million rows.
		on("table from a file", mesh+", routing: table, routes: TABLE", third()).upTo(1024),
		on("source routes", mesh+", routing: source, routes: ROUTES", overSide(0.5)).under("packet_flits: 4, pattern: bit-complement"),
		on("random clos", clos+", routing: random", flat(0.3)),
		on("scheduled benes", "topology: benes, ports: PORTS, routing: scheduled", flat(0.5)).under(permuted),
		on("scheduled clos", clos+", routing: scheduled", flat(0.5)).under(permuted),
		on("faults, mesh", mesh+", faults: {random_channels: 4}", overSide(0.3)),
		on("faults, fat tree", fatTree+", faults: {random_channels: 4}", flat(0.2)),
		on("faults, clos", clos+", faults: {random_channels: 4}", flat(0.3)),
	}
}

func switchings() []feature {
	return []feature{
		on("cut-through", mesh+", switching: cut-through", third()),
		on("store-and-forward", mesh+", switching: store-and-forward", third()),
		on("16 VCs", mesh+", vcs: 16", third()),
		on("booksim router", mesh+", router: booksim", third()),
		on("booksim, 16 VCs", mesh+", router: booksim, vcs: 16", third()),
		on("booksim, speculative", mesh+", router: booksim, speculative: true", third()),
		on("overheads", mesh+", send_ticks: 20, receive_ticks: 10", third()),
		on("wormhole dual", dual+", switching: wormhole", flat(0.03)),
		on("bufferless omega", omega4+", switching: bufferless", flat(0.15)),
		on("bufferless mesh", mesh+", switching: bufferless", overSide(0.3)),
		on("bufferless clos", clos+", switching: bufferless", flat(0.15)),
		on("circuit omega", omega4+", switching: circuit", flat(0.03)),
		on("circuit mesh", mesh+", switching: circuit", shared(0.8)),
		on("circuit clos", clos+", switching: circuit", flat(0.08)),
		on("circuit dual", dual+", switching: circuit", flat(0.02)),
		on("deflection mesh", mesh+", switching: deflection", third()),
		on("deflection omega", omega4+", switching: deflection", flat(0.15)),
		on("deflection clos", clos+", switching: deflection", flat(0.2)),
		on("deflection hyperx", hyperx+", switching: deflection", flat(0.3)),
		on("deflection custom", custom+", switching: deflection", flat(0.1)),
	}
}

func queueKinds() []feature {
	const multicast, broadcast = "packet_flits: 4, pattern: multicast, spread: ", "packet_flits: 4, pattern: broadcast, spread: tree"
	return []feature{
		on("voq crossbar", crossbar+", queues: voq", flat(0.6)),
		on("voq mesh", mesh+", queues: voq", third()),
		on("voq clos", clos+", queues: voq", flat(0.5)),
		on("voq, bounded", omega4+", queues: voq, buffer_flits: 8", flat(0.4)),
		on("output crossbar", crossbar+", queues: output", flat(0.6)),
		on("output mesh", mesh+", queues: output", third()),
		on("output clos", clos+", queues: output", flat(0.5)),
		on("output, bounded", omega4+", queues: output, buffer_flits: 8", flat(0.4)),
		on("combining", omega4+", combining: true", overSide(1.6)).under("packet_flits: 4, pattern: hotspot, hot_fraction: 0.01"),
		on("multicast, unicasts", mesh, overSide(0.3)).under(multicast + "unicasts"),
		on("multicast, tree", omega4, flat(0.05)).under(multicast + "tree"),
		on("multicast, path", mesh, overSide(0.2)).under(multicast + "path"),
		on("broadcast, hypercube", hypercube, flat(0.3)).under(broadcast),
		on("broadcast, mesh", mesh, flat(0.3)).under(broadcast),
		on("broadcast, clos", clos, flat(0.3)).under(broadcast),
		on("broadcast, custom", custom, flat(0.3)).under(broadcast),
		on("compute", mesh+", compute: add", overSide(0.2)).under(multicast + "path"),
	}
}

func traffics() []feature {
	return []feature{
		on("1-flit packets", mesh, third()).under("packet_flits: 1"),
		on("64-flit packets", mesh, overSide(1)).under("packet_flits: 64"),
		on("size mix", mesh, third()).under("mix_flits: [1, 7]"),
		on("messages", mesh, third()).under("packet_flits: 4, message_flits: 16"),
		on("hotspot", mesh, overSide(0.8)).under("packet_flits: 4, pattern: hotspot, hot_fraction: 0.01"),
		on("on-off bursts", mesh, third()).under("packet_flits: 4, arrivals: on-off"),
	}
}

// combinations has the costly features together.
func combinations() []feature {
	const bounded = ", buffer_flits: 8"
	return []feature{
		on("circuit bus", bus+", switching: circuit", shared(0.25)),
		on("circuit nested", nested+", switching: circuit", flat(0.001)),
		on("circuit tree", "topology: tree, ports: PORTS, switching: circuit", shared(0.45)).upTo(64), // near saturation, and a larger one past it
		on("bufferless bus", bus+", switching: bufferless", shared(0.3)),
		on("booksim bus", bus+", router: booksim", shared(0.4)),
		on("deflection crossbar", crossbar+", switching: deflection", flat(0.3)),
		on("deflection, delays", "topology: custom, file: DELAYS, switching: deflection", flat(0.05)),
		on("deflection ugal", dragonfly+", routing: ugal, switching: deflection", flat(0.2)),
		on("deflection, adaptive", torus+", routing: adaptive, switching: deflection", overSide(2)),
		on("voq crossbar, bounded", crossbar+", queues: voq"+bounded, flat(0.4)),
		on("voq bus, bounded", bus+", queues: voq"+bounded, shared(0.6)),
		on("voq fat tree, bounded", fatTree+", queues: voq"+bounded, flat(0.3)),
		on("voq hyperx, bounded", hyperx+", queues: voq"+bounded, flat(0.3)),
		on("output custom, bounded", custom+", queues: output"+bounded, flat(0.1)),
	}
}

func overloadedMesh() feature { return on("overload, mesh", mesh, flat(1)) }

// overloads has some features far past saturation.
func overloads() []feature {
	over := func(name, network string) feature { return on("overload, "+name, network, flat(1)) }
	return []feature{
		over("adaptive mesh", mesh+", routing: adaptive"),
		over("clos", clos),
		over("ugal", dragonfly+", routing: ugal"),
		over("custom", custom),
		over("bus", bus),
		over("voq", crossbar+", queues: voq"),
		// On a larger mesh, a run that is long enough to be shown saturated takes minutes.
		over("output", mesh+", queues: output").upTo(64),
		over("output, bounded", omega4+", queues: output, buffer_flits: 8"),
		over("circuit", omega4+", switching: circuit"),
		over("deflection", mesh+", switching: deflection"),
	}
}
