package booksim

import (
	"math"
	"slices"
	"strings"
)

func (r *reader) pattern(traffic mapping, s shape) {
	r.requireDefault("dualnet has one traffic class", "classes")
	r.requireDefault("the nearest in a dualnet config is arrivals: closed-loop", "use_read_write")
	for _, key := range []string{"traffic", "packet_size", "packet_size_rate", "injection_rate", "injection_process"} {
		if len(split(r.text(key))) > 1 {
			r.note("As in BookSim, %s = %.60s lists traffic classes, of which only the first is used.", key, r.text(key))
		}
	}
	name, parameters := call(r.value("traffic"))
	pattern := map[string]string{
		"uniform": "uniform", "bitcomp": "bit-complement", "bitrev": "bit-reversal", "transpose": "transpose", "shuffle": "shuffle",
		"tornado": "tornado", "neighbor": "neighbor", "randperm": "random-permutation", "hotspot": "hotspot",
	}[name]
	traffic.set("pattern", "traffic", text(pattern))
	switch name {
	case "hotspot":
		r.hotspot(traffic, parameters)
		return
	case "tornado", "neighbor":
		r.digits(traffic, s)
	case "randperm":
		if _, ok := r.given["perm_seed"]; ok {
			r.refuse("perm_seed", "dualnet draws its own permutation, from seed")
		}
		r.note("The random permutation is dualnet's own, not BookSim's; compare means over several seeds.")
	}
	if pattern == "" {
		r.refuse("traffic", "dualnet has uniform, bitcomp, bitrev, transpose, shuffle, tornado, neighbor, randperm and hotspot; give others as a matrix in the imported config")
	} else if parameters != nil {
		r.refuse("traffic", "write "+name+" without parameters")
	}
}

// digits sets the base in which tornado and neighbor write a port's number.
func (r *reader) digits(traffic mapping, s shape) {
	r.requireDefault("digits are in base k", "xr")
	if s.listed > 0 {
		s.k, s.n = r.whole("k", 2), r.whole("n", 1)
		if math.Pow(float64(s.k), float64(s.n)) != float64(s.listed) {
			r.invalid("traffic", "needs k and n that give the anynet's %d nodes, not k = %d and n = %d; set them", s.listed, s.k, s.n)
		}
	}
	if !s.grid || s.k == 2 { // on a hypercube, dualnet's own tornado differs
		traffic.set("radix", "k", literal(s.k))
	}
}

func (r *reader) hotspot(traffic mapping, parameters []string) {
	if parameters == nil || len(parameters) > 2 || slices.Contains(parameters, "") || !strings.Contains(r.text("traffic"), "{") && strings.Contains(r.text("traffic"), ",") {
		r.invalid("traffic", "write the hot ports in double braces, as in hotspot({{0,5}}); BookSim reads only its first parameter as ports, and draws one if there is none")
		return
	}
	if len(parameters) == 2 && len(slices.Compact(r.wholes("traffic", parameters[1], 1))) > 1 {
		r.refuse("traffic", "hot ports have equal shares; give uneven ones as a matrix in the imported config")
	}
	traffic.set("hot_fraction", "traffic", literal(1))
	traffic.set("hot_ports", "traffic", list(r.wholes("traffic", parameters[0], 0), literal))
}

type packetFlits struct {
	mean    float64
	longest int
}

func (r *reader) packetSizes(traffic mapping) packetFlits {
	sizes := r.wholes("packet_size", r.value("packet_size"), 1)
	if len(sizes) == 1 {
		traffic.set("packet_flits", "packet_size", literal(sizes[0]))
		return packetFlits{float64(sizes[0]), sizes[0]}
	}
	weights := r.wholes("packet_size_rate", r.value("packet_size_rate"), 0)
	var flits, packets float64
	for i, size := range sizes {
		if i == len(weights) {
			weights = append(weights, weights[i-1])
		}
		flits += float64(size) * float64(weights[i])
		packets += float64(weights[i])
	}
	if packets == 0 {
		r.invalid("packet_size_rate", "gives no size a share; make one rate positive")
	}
	traffic.set("mix_flits", "packet_size", list(sizes, literal))
	traffic.set("mix_weights", "packet_size_rate", list(weights[:len(sizes)], literal))
	return packetFlits{max(1, flits) / max(1, packets), slices.Max(sizes)}
}

// load returns the rate in flits. BookSim's counts packets unless it is told otherwise.
func (r *reader) load(meanFlits float64) float64 {
	load := r.number("injection_rate")
	if !r.flag("injection_rate_uses_flits") {
		load *= meanFlits
	}
	if load <= 0 || load > meanFlits {
		r.invalid("injection_rate", "%s is out of range; write a rate above 0, and of at most one packet a cycle", r.value("injection_rate"))
	}
	return load
}

func (r *reader) arrivals(traffic mapping, meanFlits float64) {
	switch name, parameters := call(r.value("injection_process")); name {
	case "bernoulli":
	case "on_off":
		r.bursts(traffic, parameters, meanFlits)
	default:
		r.refuse("injection_process", "dualnet has bernoulli and on_off")
	}
}

// bursts converts the chances that a burst starts and ends, and the rate in one. The one that is negative follows from the load.
func (r *reader) bursts(traffic mapping, parameters []string, meanFlits float64) {
	traffic.set("arrivals", "injection_process", text("on-off"))
	if len(parameters) == 1 && strings.Contains(parameters[0], ",") {
		r.invalid("injection_process", "BookSim reads several parameters only in braces; write on_off({%s})", parameters[0])
		return
	}
	given := 0
	for i, keys := range [][2]string{{"off_ticks", "burst_alpha"}, {"on_ticks", "burst_beta"}, {"on_load", "burst_r1"}} {
		from, value := keys[1], 0.0
		if i < len(parameters) {
			from, value = "injection_process", r.parseNumber("injection_process", parameters[i])
		} else {
			value = r.number(from)
		}
		switch {
		case value < 0:
			continue
		case value == 0 || value > 1:
			r.invalid(from, "%g is out of range; write a chance above 0 and at most 1, or -1 to have it computed", value)
		case keys[0] == "on_load":
			traffic.set(keys[0], from, decimal(value*meanFlits))
		default:
			traffic.set(keys[0], from, decimal(1/value))
		}
		given++
	}
	if given != 2 {
		r.invalid("injection_process", "on_off needs two of burst_alpha, burst_beta and burst_r1; set exactly one of them to -1")
	}
}

func (r *reader) batch(traffic mapping) {
	r.requireDefault("the nearest in a dualnet config is arrivals: closed-loop", "max_outstanding_requests")
	traffic.set("arrivals", "sim_type", text("batch"))
	size := r.whole("batch_size", 1)
	if traffic.set("batch_packets", "batch_size", literal(size)); size > 1 {
		r.note("A batch is created at tick 0, and in BookSim one packet a cycle, so latency_mean is %g above its packet latency.", float64(size-1)/2)
	}
	if r.whole("batch_count", 1) > 1 {
		r.note("Each batch is a run of its own. In BookSim it finds the allocators as the last one left them, so its duration may differ.")
	}
}
