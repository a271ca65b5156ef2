package bufferless_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"dualnet/photonic/bufferless"
	"dualnet/sim"
	"dualnet/topology"
)

// someLight returns losses that differ for every input, output and branch.
func someLight(network *topology.Network) *sim.Light {
	draws := rand.New(rand.NewPCG(1, 2))
	losses := func(count int) []int32 {
		list := make([]int32, count)
		for i := range list {
			list[i] = draws.Int32N(1000)
		}
		return list
	}
	wiring := network.Wiring
	light := &sim.Light{Fixed: 7, Source: losses(wiring.Node(topology.Source(0)).Branches)}
	straight := int32(-3)
	if network.Photonic { // its switches are trees, in which no output is straight ahead
		straight = 0
	}
	for end := wiring.Follow(topology.Link{From: topology.Source(0)}); end.Router >= 0; {
		shape := wiring.Node(topology.Node(end.Router))
		light.Stages = append(light.Stages, sim.LightStage{
			In: losses(shape.Inputs), Out: losses(shape.Outputs), Branch: losses(shape.Branches), Straight: straight, Lap: 11,
		})
		end = wiring.Follow(topology.Link{From: topology.Node(end.Router)})
	}
	return light
}

// variants returns small networks of every base and variant, and some classic ones.
func variants() []string {
	var all []string
	for _, base := range []string{"dual p=2", "dual p=3 base=graph", "dual p=3 base=packed sigma=3"} {
		for _, variant := range []string{
			"stages=1", "stages=2", "stages=3", "stages=3 delay_lines=stretched", "stages=3 delay_lines=first-stage",
			"stages=3 period=7", "stages=2 period=1", "stages=2 element=bus", "stages=2 element=bus control=header period=5",
			"stages=2 parallel=false", "stages=4 parallel=false period=5", "stages=2 parallel=false element=bus delay_lines=stretched period=9",
			"stages=2 extend=1", "extend=2 control=header", "stages=2 lanes=2", "stages=2 ports_per_node=3",
			"stages=2 control=binary", "stages=2 control=header", "stages=2 parallel=false control=header",
		} {
			all = append(all, base+" "+variant)
		}
	}
	return append(all,
		"dual p=3", "dual p=3 stages=2", "dual p=3 extend=1 element=bus", "dual p=3 stages=2 parallel=false",
		"dual p=5 base=graph stages=2 control=binary", "dual p=4 base=packed stages=2", "quasi-complete p=3", "quasi-complete p=4 base=graph extend=1",
		"expanded p=3 ports=27", "expanded p=2 ports=8 control=header", "expanded p=5 ports=5",
		"omega ports=16", "benes ports=16", "benes ports=16 routing=random", "clos ports=16", "crossbar ports=8", "bus ports=6")
}

func pick[T any](draws *rand.Rand, choices ...T) T { return choices[draws.IntN(len(choices))] }

// someFaults returns the words for no faults, or for a few in a network that has inner channels.
func someFaults(t *testing.T, draws *rand.Rand, words string) string {
	if build(t, words).Wiring.Size().Routers == 1 {
		return ""
	}
	return pick(draws, "", "", " faults.random_channels=3", " faults.random_switches=1")
}

func TestEnginesAgreeOnFlows(t *testing.T) {
	draws := rand.New(rand.NewPCG(1, 1))
	seen := map[bufferless.Cause]int{}
	// The last three have more channels and ticks than the fast engine lays out for so few flows.
	for _, words := range append(variants(), "dual p=70 period=100", "dual p=9 stages=2 period=200", "dual p=2 stages=8 delay_lines=stretched") {
		for range 6 {
			faulty := words + someFaults(t, draws, words)
			network := build(t, faulty)
			ports := network.Wiring.Size().Sources
			sinks, starts := pick(draws, 1, min(3, ports), ports), pick[int32](draws, 1, 6)
			var flows []bufferless.Flow
			for _, src := range draws.Perm(min(ports, 200)) {
				flows = append(flows, bufferless.Flow{Src: src, Dst: draws.IntN(sinks), Start: draws.Int32N(starts), Flits: 1 + draws.Int32N(4)})
			}
			want := send(t, network, flows, bufferless.Tick)
			for i, got := range send(t, network, flows, bufferless.Fast) {
				if seen[got.Cause]++; got != want[i] {
					t.Fatalf("%s, flow %+v: the fast engine gives %+v, and the tick engine %+v", faulty, flows[i], got, want[i])
				}
			}
		}
	}
	if len(seen) != 6 {
		t.Errorf("not every outcome was tried: %v", seen)
	}
}

func TestEnginesAgreeOnRuns(t *testing.T) {
	draws := rand.New(rand.NewPCG(2, 2))
	for _, network := range variants() {
		for _, slotted := range []string{"true", "false"} {
			if slotted == "false" && strings.Contains(network, "header") {
				continue
			}
			words := network + " slotted=" + slotted +
				pick(draws, " packet_flits=3", " packet_flits=1", " mix_flits=1,2,9") +
				pick(draws, "", " pattern=hotspot hot_fraction=0.3", " pattern=identity", " arrivals=closed-loop reply_flits=2") +
				pick(draws, "", " arbitration=oldest", " arbitration=lowest-source") +
				pick(draws, "", " retry.backoff=exponential", " retry.backoff=none retry.ack_ticks=0", " retry.max_attempts=2") +
				pick(draws, "", " retry.abort=true router_ticks=0 link_ticks=0", " retry.abort=true link_ticks=0")
			if strings.Contains(words, "closed-loop") && strings.Contains(words, "router_ticks=0") {
				words += " receive_ticks=1" // an answer must come a tick after its cause
			}
			if faults := someFaults(t, draws, network); faults != "" {
				words += faults + pick(draws, "", " faults.from_tick=40")
			}
			compareEngines(t, words, draws.IntN(2) == 0, draws.IntN(2) == 0)
		}
	}
}

// A rare long packet outlasts many short ones, so that claims end in another order than they began.
func TestEnginesAgreeWithRareLongPackets(t *testing.T) {
	for _, network := range []string{"dual p=2 stages=2", "dual p=3 base=graph stages=2 parallel=false", "omega ports=16"} {
		compareEngines(t, network+" slotted=false mix_flits=1,40 mix_weights=60,1", true, false)
	}
}

// The fast engine takes several layers of multiplexers at once, and the deepest trees in two parts.
func TestEnginesAgreeOnDeepTrees(t *testing.T) {
	for _, words := range []string{
		"dual p=2 stages=4", "dual p=3 stages=3", "dual p=2 stages=4 element=bus period=9 pattern=hotspot hot_fraction=0.1",
		"dual p=2 stages=6 active_ports=300", "dual p=2 stages=6 active_ports=300 slotted=false", "dual p=4 stages=2 extend=2 active_ports=600 slotted=false",
	} {
		compareEngines(t, words+" packet_flits=2", true, false)
	}
}

// The tick engine forgets idle routers here, while others are in use.
func TestEnginesAgreeOnManyRouters(t *testing.T) {
	compareEngines(t, "dual p=2 stages=7 active_ports=500 slotted=false packet_flits=3", false, false)
}

func TestWorkersChangeNothing(t *testing.T) {
	draws := rand.New(rand.NewPCG(3, 3))
	for _, network := range append(variants(), "dual p=4 stages=2 ports_per_node=3") {
		if !strings.HasPrefix(network, "dual") {
			continue
		}
		words := network + someFaults(t, draws, network) +
			pick(draws, " packet_flits=3", " mix_flits=1,2,9") + pick(draws, "", " pattern=hotspot hot_fraction=0.3") +
			pick(draws, "", "", " arbitration=oldest") + pick(draws, "", " retry.max_attempts=2", " retry.abort=true link_ticks=0")
		if !strings.Contains(network, "header") {
			words += pick(draws, "", " slotted=false")
		}
		r := newTrial(t, words)
		if draws.IntN(3) == 0 {
			r.light = someLight(r.network)
			r.light.Corruption = func(loss, _ int32) float64 { return float64(loss%10) / 50 }
		}
		job := r.job(t, 0.5, 200)
		job.CountChannels = draws.IntN(2) == 0
		want := run(t, job)
		job.Workers = 2 + draws.IntN(3)
		bufferless.AllowShares(job.Model, job.Workers)
		if got := run(t, job); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %d workers give %+v, and one %+v", words, job.Workers, got.Work, want.Work)
		}
	}
}

// With a log, the engine uses no convoys, and looks at slots in which nothing starts.
func TestALogChangesNothing(t *testing.T) {
	for _, words := range []string{"dual p=3 stages=2", "dual p=3 stages=2 slotted=false", "omega ports=16 slotted=false"} {
		for _, share := range []float64{0.02, 0.3} {
			job := newTrial(t, words+" packet_flits=3").job(t, share, 2000)
			if got, _ := logged(t, job); !reflect.DeepEqual(got, run(t, job)) {
				t.Errorf("%s at %v of capacity: the results differ", words, share)
			}
		}
	}
}

// crossed is a wiring whose sinks are swapped in pairs.
type crossed struct{ topology.Wiring }

func (c crossed) Follow(l topology.Link) topology.End {
	end := c.Wiring.Follow(l)
	if end.Router == topology.ToSink {
		end.Input ^= 1
	}
	return end
}

func TestAPacketAtTheWrongSinkIsAnError(t *testing.T) {
	network := *build(t, "omega ports=8")
	network.Wiring = crossed{network.Wiring}
	for _, engine := range engines() {
		if _, err := bufferless.Send(&network, identity(8), bufferless.Options{Engine: engine}); err == nil {
			t.Errorf("the %s engine noticed nothing", engine)
		}
	}
}

func compareEngines(t *testing.T, words string, lit, counted bool) {
	t.Helper()
	var results []sim.Result
	var logs [][]sim.Record
	for _, engine := range engines() {
		r := newTrial(t, words+" engine="+string(engine))
		if lit {
			r.light = someLight(r.network)
			r.light.Corruption = func(loss, _ int32) float64 { return float64(loss%10) / 50 }
		}
		job := r.job(t, 0.5, 1)
		periods := min(100, 4000/r.network.Wiring.Size().Sources+20)
		job.Length.MeasureTicks, job.CountChannels = int64(periods*max(1, r.network.Pace.Period)), counted
		result, records := logged(t, job)
		results, logs = append(results, result), append(logs, records)
	}
	if len(logs[0]) == 0 || !slices.Equal(logs[0], logs[1]) || !reflect.DeepEqual(results[0], results[1]) {
		t.Fatalf("%s: the engines differ\nfast: %d packets, %+v\ntick: %d packets, %+v", words, len(logs[0]), results[0].Work, len(logs[1]), results[1].Work)
	}
}
