package runner

import (
	"math"
	"testing"

	"dualnet/experiments/config"
	"dualnet/topology/analysis"
	"dualnet/topology/catalog"
	"dualnet/traffic"
)

func firstCurve(t testing.TB, text string) *config.Curve {
	t.Helper()
	experiment, err := config.Plan(config.Source{Text: text}, config.Options{Topologies: catalog.Builtin()})
	if err != nil {
		t.Fatal(err)
	}
	return experiment.Curves[0]
}

func TestStagedNetworksNeedNotBeFollowedPairByPair(t *testing.T) {
	for _, network := range []string{
		"omega ports=256 radix=4", "benes ports=256 radix=16", "clos ports=144", "clos ports=144 m=3", "crossbar ports=130", "crossbar ports=256 outputs=70", "bus ports=130",
		"delta a=16 b=9 stages=2", "dual p=4 stages=2", "dual p=12 lanes=3", "dual p=4 stages=2 base=graph", "dual p=6 stages=2 base=graph", "dual p=12 base=packed switching=wormhole",
	} {
		for _, pattern := range []string{"uniform", "{pattern: hotspot, self: false, hot_ports: [2, 5]}"} {
			curve := firstCurve(t, "networks: "+network+"\ntraffic: "+pattern)
			demander, a := curve.Job.Traffic.(traffic.Demander), &analyses{}
			got := a.burdenOf(curve, demander)
			want, _ := analysis.LoadOf(curve.Network(), demander.Demand(1))
			_, wantPort, _ := survey(demander.Demand(1), curve.Job.Traffic.Profile(), math.MaxInt)
			gaps := math.Abs(got.Routers-want.Routers) + math.Abs(got.Links-want.Links) + math.Abs(got.busiestPort-wantPort)
			if bound, exact := max(got.Busiest, got.busiestPort), want.Busiest; gaps > 1e-6 || bound > exact+1e-6 || pattern == "uniform" && bound < exact-1e-6 {
				t.Errorf("%s, %s: got %+v and %g at a port, want %+v and %g", network, pattern, got, got.busiestPort, want, wantPort)
			}
		}
	}
}

func BenchmarkAnswers(b *testing.B) {
	for _, network := range []string{"omega ports=1024 radix=4", "benes ports=1024", "dual p=8 stages=2", "dual p=2 stages=8", "mesh dims=32x32"} {
		b.Run(network, func(b *testing.B) {
			curve := firstCurve(b, "networks: "+network)
			for b.Loop() {
				new(analyses).answers(curve)
			}
		})
	}
}
