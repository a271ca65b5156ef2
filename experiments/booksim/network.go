package booksim

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"dualnet/experiments/config"
)

// standardRouting stands for a dropped routing_function. No file can spell it.
const standardRouting = ";"

// shape is what patterns need to know of a topology.
type shape struct {
	k, n   int
	listed int  // an anynet's ports, which k and n do not set
	grid   bool // dualnet knows its ports' coordinates
}

func (r *reader) topology(network mapping) shape {
	r.requireDefault("dualnet simulates one network; BookSim spreads packets over the subnets, so divide the rate by their number", "subnets")
	r.requireDefault("write faults in the imported config instead", "link_failures")
	r.requireDefault("write active_ports in the imported config instead", "limit")
	name := r.word("topology")
	if name == "anynet" {
		r.routing("min")
		return shape{listed: r.anynet(network)}
	}
	s := shape{k: r.whole("k", 2), n: r.whole("n", 1), grid: name == "mesh" || name == "torus"}
	if math.Pow(float64(s.k), float64(s.n)) > config.MaxPorts {
		r.invalid("k", "k = %d and n = %d give more than the limit of %d ports; make one of them smaller", s.k, s.n, config.MaxPorts)
		s.k, s.n = 2, 1
	}
	dims := text(strings.Join(slices.Repeat([]string{strconv.Itoa(s.k)}, s.n), "x"))
	switch name {
	case "mesh":
		r.routing("dor", "dim_order")
		network.set("topology", "topology", text("mesh"))
		network.set("dims", "k", dims)
	case "torus":
		r.routing("dim_order")
		network.set("topology", "topology", text("torus"))
		network.set("dims", "k", dims)
		network.set("routing", "routing_function", text("dor-halves"))
		if vcs := r.whole("num_vcs", 1); vcs%2 == 1 && vcs > 1 {
			r.refuse("num_vcs", "on a torus BookSim gives the middle one of an odd number to both sides of the dateline, which can deadlock; write an even number")
		}
		if r.whole("use_noc_latency", 0) == 1 {
			network.set("link_length", "use_noc_latency", literal(2))
		}
	case "fly":
		r.routing("dest_tag")
		s.staged(network, "butterfly")
	case "fattree":
		r.routing("nca")
		s.staged(network, "fattree")
		network.set("routing", "routing_function", text("random"))
	default:
		r.invalid("topology", "%.40q cannot be honoured; mesh, torus, fly, fattree and anynet can%s", name, nearestTopology(name))
	}
	return s
}

func (s shape) staged(network mapping, topology string) {
	network.set("topology", "topology", text(topology))
	network.set("ports", "k", literal(int(math.Pow(float64(s.k), float64(s.n)))))
	network.set("radix", "k", literal(s.k))
}

func nearestTopology(name string) string {
	nearest := map[string]string{"cmesh": "custom", "flatfly": "hyperx", "dragonflynew": "dragonfly", "qtree": "tree", "tree4": "fattree"}[name]
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf(". The nearest in a dualnet config is topology: %s, which differs in wiring or timing", nearest)
}

// routing requires one of the names that BookSim has for the topology's standard routing.
func (r *reader) routing(standard ...string) {
	switch name := r.word("routing_function"); {
	case name == standardRouting || slices.Contains(standard, name):
	case name == "" || name == "none":
		r.invalid("routing_function", "is not set, and BookSim has no default; write routing_function = %s;", standard[0])
	default:
		r.refuse("routing_function", fmt.Sprintf("on this topology dualnet matches only BookSim's %s, which dropping the key gives", standard[0]))
	}
}

func (r *reader) router(network mapping, longestPacket int) {
	r.requireDefault("dualnet has only the input-queued router, iq", "router")
	r.requireDefault("each virtual channel has its own buffer", "buffer_policy")
	r.requireDefault("a switch moves one flit a tick for each port", "input_speedup", "output_speedup", "internal_speedup")
	r.requireDefault("allocators serve all packets alike", "priority")
	r.requireDefault("dualnet's router has no such option", "noq", "vc_busy_when_full", "vc_prioritize_empty", "vc_shuffle_requests", "output_buffer_size")
	if longestPacket > 1 {
		r.requireDefault("the switch is allocated flit by flit", "hold_switch_for_packet")
	}

	network.set("switching", "router", text("wormhole"))
	network.set("router", "router", text("booksim"))
	vcs := r.whole("num_vcs", 1)
	network.set("vcs", "num_vcs", literal(vcs))
	if shared := r.whole("buf_size", -1); shared > 0 {
		network.set("buffer_flits", "buf_size", literal(shared/vcs))
	} else {
		network.set("buffer_flits", "vc_buf_size", literal(r.whole("vc_buf_size", 1)))
	}
	r.pipeline(network)
	r.allocators(network)
}

func (r *reader) pipeline(network mapping) {
	network.set("routing_ticks", "routing_delay", literal(r.whole("routing_delay", 0)))
	network.set("vc_alloc_ticks", "vc_alloc_delay", literal(r.whole("vc_alloc_delay", 1)))
	network.set("switch_alloc_ticks", "sw_alloc_delay", literal(r.whole("sw_alloc_delay", 1)))
	network.set("switch_ticks", "st_final_delay", literal(r.whole("st_prepare_delay", 0)+r.whole("st_final_delay", 0)))
	if r.whole("sw_alloc_delay", 1) > 1 || r.whole("vc_alloc_delay", 1) > 1 && r.flag("speculative") {
		r.note("Switch allocation and speculation of several cycles are pipelined here and not in BookSim, so latencies may be lower.")
	}
	network.set("credit_ticks", "credit_delay", literal(r.whole("credit_delay", 0)))
	network.set("wait_for_tail_credit", "wait_for_tail_credit", literal(r.flag("wait_for_tail_credit")))
	network.set("speculative", "speculative", literal(r.flag("speculative")))
	if r.flag("speculative") {
		r.requireDefault("dualnet speculates only as BookSim does by default", "spec_check_elig", "spec_check_cred", "spec_sw_allocator")
	}
}

// allocators takes iterations and arbiters only from parameters, as in islip(2): BookSim does not
// show its config to the allocators, so alloc_iters and arb_type have no effect there.
func (r *reader) allocators(network mapping) {
	iterations := 0
	for _, keys := range [][2]string{{"vc_allocator", "vc_allocator"}, {"switch_allocator", "sw_allocator"}} {
		key := keys[1]
		name, parameters := call(r.value(key))
		switch name {
		case "islip":
			own := 1
			if parameters != nil {
				own = r.parseWhole(key, parameters[0], 1)
			}
			if iterations != 0 && own != iterations {
				r.refuse(key, "both allocators make the same number of iterations")
			}
			iterations = own
		case "separable_input_first", "separable_output_first":
			if parameters != nil && parameters[0] != "round_robin" {
				r.refuse(key, "arbiters are round-robin")
			}
		default:
			r.refuse(key, "dualnet has islip, separable_input_first and separable_output_first")
		}
		network.set(keys[0], key, text(strings.ReplaceAll(name, "_", "-")))
	}
	if iterations > 0 {
		network.set("allocator_iterations", "sw_allocator", literal(iterations))
	}
	if n := r.whole("alloc_iters", 0); n > 1 && iterations == 1 {
		r.note("BookSim's router never reads alloc_iters, and makes one iteration; so does this config. For %d, write islip(%[1]d) as the allocators.", n)
	}
}
