package optics_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dualnet/experiments"
	"dualnet/experiments/study"
	"dualnet/sim"
)

// entry returns a network's words as an entry of a config.
func entry(words string) string {
	return "{topology: " + strings.NewReplacer(" ", ", ", "=", ": ").Replace(words) + "}"
}

func config(words, more string) string {
	return "networks: [" + entry(words) + "]\nrun: {warmup_ticks: 400, measure_ticks: 4000}\noptics.devices_file: testdata/round.yaml\n" + more
}

func simulate(t *testing.T, text string) study.Point {
	t.Helper()
	experiment, err := experiments.Parse(text)
	if err != nil {
		t.Fatal(text, err)
	}
	results, err := experiments.Run(t.Context(), experiment, experiments.Options{})
	if err != nil {
		t.Fatal(text, err)
	}
	point := results.Curves[0].Points[0]
	if point.Result.Status == sim.Failed || point.Result.Delivered == 0 {
		t.Fatal(text, point.Result.Reason)
	}
	return point
}

func TestSimulatedLossLiesWithinTheBudget(t *testing.T) {
	for _, words := range []string{
		"dual p=3", "dual p=2 stages=2", "dual p=2 stages=2 period=8", "dual p=2 stages=3 delay_lines=stretched", "dual p=2 stages=2 element=bus",
		"dual p=2 stages=2 parallel=false", "dual p=4 base=graph faults.channels=0/1", "dual p=3 base=packed stages=2 lanes=2", "dual p=2 extend=2",
		"quasi-complete p=3", "expanded p=3 extend=1", "crossbar ports=7", "bus ports=6", "omega ports=16", "cube ports=27 radix=3",
		"delta a=2 b=3 stages=2", "benes ports=16", "clos n=3 m=5 r=4", "fattree ports=16", "shuffle-exchange ports=8",
		"mesh dims=4x3", "torus dims=4x4 routing=valiant", "hypercube ports=16", "ring ports=7", "dragonfly ports=16 routing=valiant",
		"mesh dims=4x4 faults.random_channels=2", "mesh dims=8 faults.channels=3-4 faults.from_tick=3000", "nested levels=[ring/4,bus/3]",
		"chordal-ring ports=24", "custom edges=[0-1,1-2,2-3,3-4,4-5,5-6,6-7,7-0]", "custom edges=[a-b,b-c,c-d,d-e,e-f,a-c/2,c-e/2,a-d/3,b-f/4,a-f/5]",
	} {
		b := budget(t, words+round)
		for _, switching := range []string{"bufferless", "circuit"} {
			r := simulate(t, config(words+" switching="+switching, "traffic: {packet_flits: 2}\nload: 0.3")).Result
			if r.LossMeanDB < b.BestLossDB || r.LossMaxDB > b.WorstLossDB {
				t.Errorf("%s, %s: mean %g and most %g dB, outside %g to %g", words, switching, r.LossMeanDB, r.LossMaxDB, b.BestLossDB, b.WorstLossDB)
			}
		}
	}
}

func TestSimulatedLossReachesTheBudget(t *testing.T) {
	for _, words := range []string{"omega ports=8", "crossbar ports=6", "dual p=2 element=bus"} {
		b, r := budget(t, words+round), simulate(t, config(words+" switching=bufferless", "traffic: {packet_flits: 1}\nload: 0.25")).Result
		near(t, words+": the greatest loss", r.LossMaxDB, b.WorstLossDB, 1e-9)
		near(t, words+": the mean loss", r.LossMeanDB, b.MeanLossDB, 0.2)
	}
}

// In one stage, p circuits through one output leave on ticks 0 to p−1, as p packets do.
func TestCircuitsLoseWhatTheirLapsDo(t *testing.T) {
	const words = "dual p=2 element=bus"
	r := simulate(t, config(words+" switching=circuit", "traffic: {packet_flits: 8}\nload: 0.2")).Result
	near(t, "the greatest loss", r.LossMaxDB, budget(t, words+round).WorstLossDB, 1e-9)
}

func TestEnergyIsTheSumOfTheDeviceValues(t *testing.T) {
	const traffic, seconds = "traffic: {packet_flits: 4}\nload: 0.3", 4000 * 100e-12
	optical := simulate(t, config("omega ports=4 switching=bufferless", traffic))
	b, r := budget(t, "omega ports=4"+round), optical.Result
	bits, resent := 4*float64(r.Delivered), float64(r.Counters.ResentFlits)
	joules := (b.LaserWatts+b.TuningWatts)*seconds + (bits+resent)*400e-15 + bits*600e-15 + float64(2*r.Delivered+r.Counters.LostPasses)*0.7e-12
	near(t, "the all-optical power", optical.Power.Watts, joules/seconds, 1e-4)
	near(t, "the all-optical energy", optical.Power.EnergyPJ, joules/bits*1e12, 0.01)
	if resent == 0 || optical.Power.Devices != "round" || !*optical.Power.BudgetCloses {
		t.Errorf("%g flits resent, and %+v", resent, optical.Power)
	}

	electronic := simulate(t, config("omega ports=4", traffic))
	link := math.Pow(10, (-20+ends)/10)/1000/0.2 + 30e-6
	bits = 4 * float64(electronic.Result.Delivered)
	joules = 12*link*seconds + bits*(3*(400e-15+600e-15)+2*(110e-15+230e-15))
	near(t, "the power with electronic routers", electronic.Power.Watts, joules/seconds, 1e-4)
	if electronic.Power.BudgetCloses != nil || electronic.Result.LossMaxDB != 0 {
		t.Errorf("electronic routers have a budget: %+v", electronic.Power)
	}
}

func TestEnergyFollowsWhatIsSent(t *testing.T) {
	const long = "traffic: {packet_flits: 100}\nload: 0.3"
	aborted := simulate(t, config("omega ports=4 switching=bufferless retry.abort=true", long))
	b, r := budget(t, "omega ports=4"+round), aborted.Result
	const roundTrip, seconds = 2 * (2 + 3), 4000 * 100e-12
	bits, losses := 100*float64(r.Delivered), float64(r.Counters.Resends)
	joules := (b.LaserWatts+b.TuningWatts)*seconds + (bits+losses*roundTrip)*400e-15 + bits*600e-15 + float64(2*r.Delivered+r.Counters.LostPasses)*0.7e-12
	near(t, "the power with aborts", aborted.Power.Watts, joules/seconds, 1e-4)

	refused := simulate(t, config("omega ports=4 switching=circuit retry.max_attempts=1", long))
	r = refused.Result
	joules = (b.LaserWatts+b.TuningWatts)*seconds + 100*float64(r.Delivered)*(400e-15+600e-15) + float64(2*r.Delivered+r.Counters.LostPasses)*0.7e-12
	if near(t, "the power with refused probes", refused.Power.Watts, joules/seconds, 1e-4); r.GivenUp == 0 {
		t.Error("no probe was refused")
	}
}

func TestDarkLanesSetNoElements(t *testing.T) {
	dynamic := func(words string) float64 {
		b := budget(t, words+round)
		return simulate(t, config(words, "traffic: {pattern: shift, packet_flits: 1}\nload: 0.2")).Power.Watts - b.LaserWatts - b.TuningWatts
	}
	near(t, "the dynamic power of four lanes over that of one", dynamic("dual p=4 lanes=4")/dynamic("dual p=4"), 1, 1e-3)
}

func TestEveryReceiverOnABusDetectsABroadcast(t *testing.T) {
	point := simulate(t, config("bus ports=4", "traffic: {pattern: broadcast, spread: tree}\nload: 0.1"))
	light := simulate(t, config("bus ports=4", "traffic: {pattern: broadcast, spread: tree}\nload: 0.01")).Power
	perFlit := (2*400e-15 + 4*600e-15 + 110e-15 + 230e-15) / 3                           // sent twice, heard by the bus and three sinks
	rate := func(watts, picojoules float64) float64 { return watts / picojoules * 1e12 } // flits a second
	got := (point.Power.Watts - light.Watts) / (rate(point.Power.Watts, point.Power.EnergyPJ) - rate(light.Watts, light.EnergyPJ))
	near(t, "the energy of one more delivered flit", got*1e12, perFlit*1e12, 0.04)
}

func TestADeflectedFlitCanOpenTheBudget(t *testing.T) {
	const network = "hypercube ports=4"
	b, busy := budget(t, network+round), simulate(t, config(network+" switching=deflection", "load: 0.6"))
	if !b.Closes || busy.Result.LossMaxDB < b.WorstLossDB+*b.MarginDB || *busy.Power.BudgetCloses || busy.Power.Watts < 4*0.08 {
		t.Errorf("a flit loses %g dB, the budget allows %g, and the meter reads %+v", busy.Result.LossMaxDB, b.WorstLossDB+*b.MarginDB, busy.Power)
	}
}

// Each pass through the two stages begins with a modulation and ends with a detection.
func TestAFlitAtTheWrongSinkIsConvertedAgain(t *testing.T) {
	const network, seconds = "omega ports=4", 4000 * 100e-12
	b, point := budget(t, network+round), simulate(t, config(network+" switching=deflection", "traffic: {packet_flits: 1}\nload: 0.4"))
	routers := float64(point.Result.Delivered) * point.Result.HopsMean
	joules := (b.LaserWatts+b.TuningWatts)*seconds + routers/2*(400e-15+600e-15) + routers*0.7e-12
	if near(t, "the power", point.Power.Watts, joules/seconds, 2e-4); point.Result.HopsMean < 2.4 {
		t.Errorf("with %g hops, too few flits were deflected to tell", point.Result.HopsMean)
	}
}

// The escapes of adaptive routing prevent deadlock in buffers, and would only be detours without.
func TestWithoutBuffersAdaptiveRoutingKeepsToShortestPaths(t *testing.T) {
	const network = "chordal-ring ports=24 routing="
	if adaptive, shortest := budget(t, network+"adaptive"+round), budget(t, network+"shortest"+round); adaptive.WorstLossDB != shortest.WorstLossDB {
		t.Errorf("the worst path loses %g dB, and %g under shortest", adaptive.WorstLossDB, shortest.WorstLossDB)
	}
	for _, switching := range []string{"bufferless", "circuit", "deflection"} {
		hops := func(routing string) float64 {
			return simulate(t, config(network+routing+" switching="+switching, "traffic: {packet_flits: 2}\nload: 0.1")).Result.HopsMean
		}
		near(t, switching+": the mean hops", hops("adaptive"), hops("shortest"), 1e-9)
	}
}

func TestTheWattsOfDeflectionSettle(t *testing.T) {
	watts := func(ticks int) float64 {
		return simulate(t, fmt.Sprintf("networks: [%s]\nload: 0.1\nrun: {measure_ticks: %d}\noptics: {}", entry("mesh dims=4x4 switching=deflection"), ticks)).Power.Watts
	}
	near(t, "a long run's watts over a short one's", watts(400_000)/watts(20_000), 1, 0.15)
}

// Long packets go far and short ones near, so the mean hops of packets are not those of flits.
func TestEnergyFollowsEachFlit(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace.csv")
	if err := os.WriteFile(trace, []byte("tick,src,dst,flits\n0,0,3,60\n0,1,0,1\n0,2,1,1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	point := simulate(t, fmt.Sprintf("networks: [%s]\ntraffic: {trace: %q}\noptics.devices_file: testdata/round.yaml", entry("mesh dims=4"), trace))
	idle := (6 + 8) * (math.Pow(10, (-20+ends)/10)/1000/0.2 + 30e-6) * float64(point.Result.MeasureTicks) * 100e-12
	joules := idle + (60*5+2*3)*(400e-15+600e-15) + (60*4+2*2)*(110e-15+230e-15)
	near(t, "the energy", point.Power.EnergyPJ, joules/62*1e12, 0.01)
}

func TestAReplyCostsWhatItsRequestDoes(t *testing.T) {
	perBit := func(words string) float64 {
		busy, calm := simulate(t, config(words, "load: 0.4")).Power, simulate(t, config(words, "load: 0.1")).Power
		return (busy.Watts - calm.Watts) / (busy.Watts/busy.EnergyPJ - calm.Watts/calm.EnergyPJ)
	}
	near(t, "the energy of a round trip", perBit("omega ports=8 combining=false"), 2*(4*(0.4+0.6)+3*(0.11+0.23)), 0.08)
}

func TestADeafNetworkHasNoPower(t *testing.T) {
	if power := simulate(t, config("dual p=128 stages=1", "traffic: {pattern: identity, packet_flits: 1}\nload: 0.001")).Power; power.Watts != 0 || *power.BudgetCloses {
		t.Errorf("got %+v", power)
	}
}

func TestAnOpenBudgetIsChargedForAmplifiers(t *testing.T) {
	b := budget(t, "bus ports=16"+round) // 4.3 dB short
	point := simulate(t, config("bus ports=16 switching=bufferless", "load: 0.002"))
	near(t, "the power", point.Power.Watts, b.LaserWatts+b.TuningWatts+16*2*0.08, 0.001)
}

func TestBitErrorsCauseResendsAtTheBudgetsRate(t *testing.T) {
	const errors = "optics.launch_dbm: %g\noptics.bit_errors: true\ntraffic: {packet_flits: 2}\nload: 0.4"
	ber := budget(t, "crossbar ports=1 launch_dbm=-21"+round).BER // the one path of a lone port meets no rival
	for _, switching := range []string{"bufferless", "circuit"} {
		r := simulate(t, config("crossbar ports=1 switching="+switching, fmt.Sprintf(errors, -21.))).Result
		near(t, switching+": the attempts", r.AttemptsMean, 1/((1-ber)*(1-ber)), 0.08)
	}
	_, err := experiments.Parse(config("omega ports=8 switching=bufferless", fmt.Sprintf(errors, -60.)))
	if err == nil || !strings.Contains(err.Error(), "optics.bit_errors: the worst path") {
		t.Errorf("a run that can deliver nothing gives %v", err)
	}
}

func BenchmarkRun(b *testing.B) {
	for _, words := range []string{"dual p=4 stages=2", "dual p=2 stages=4", "omega ports=256 switching=bufferless", "crossbar ports=256 switching=bufferless", "torus dims=8x8 switching=circuit"} {
		for _, section := range []string{"", "optics: {}", "optics: {bit_errors: true}"} {
			b.Run(words+"/"+section, func(b *testing.B) {
				experiment, err := experiments.Parse("networks: [" + entry(words) + "]\nrun: {warmup_ticks: 0, measure_ticks: 20000}\nload: 0.1\n" + section)
				if err != nil {
					b.Skip(err)
				}
				job := experiment.Curves[0].Job
				job.Load = 0.1
				for b.Loop() {
					if _, err := sim.Run(b.Context(), job); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
