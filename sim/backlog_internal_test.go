package sim

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"dualnet/topology/random"
	"dualnet/traffic"
	"dualnet/traffic/workload"
)

func TestScatterIsHypergeometric(t *testing.T) {
	const draws, items = 5000, 1000.0
	sizes, stream := []int64{0, 3, 197, 800}, random.New(1, "test")
	for _, count := range []int64{1, 30, 700, 1000} {
		got := make([]float64, draws)
		for i := range got {
			picked := scatter(count, sizes, &stream)
			if picked[0] != 0 || picked[1] > 3 || picked[1]+picked[2]+picked[3] != count {
				t.Fatalf("%d of %v: picked %v", count, sizes, picked)
			}
			got[i] = float64(picked[2])
		}
		n, share := float64(count), 197/items
		wantMean, wantVariance := n*share, n*share*(1-share)*(items-n)/(items-1)
		if mean, variance := stat.MeanVariance(got, nil); math.Abs(mean-wantMean) > 4*math.Sqrt(wantVariance/draws) || math.Abs(variance-wantVariance) > 0.08*wantVariance {
			t.Errorf("%d picks: mean %v and variance %v, want %v and %v", count, mean, variance, wantMean, wantVariance)
		}
	}
}

func TestAVastBacklogIsCountedInBulk(t *testing.T) {
	const sources, flits, now = 1000, 2, 1 << 32 // far too many to draw one by one
	plan, err := (&workload.Settings{MixFlits: []int{1, 5}, MixWeights: []float64{3, 1}}).Plan(traffic.Ports{Sources: sources, Sinks: sources})
	if err != nil {
		t.Fatal(err)
	}
	for _, chance := range []float64{0.25, 1} {
		w, err := plan.Start(chance*flits, 1)
		if err != nil {
			t.Fatal(err)
		}
		terminals := NewTerminals(w, sources, Flow{}, nil)
		terminals.grid = windowGrid(now/8, now/2, 1)
		terminals.Station()
		s := &series{grid: terminals.grid, tallies: []*tally{terminals.queued(now, 1)}}
		// The mean square of an error, in standard deviations, is 1.
		var squares, counts float64
		check := func(offered, trials int64) {
			const meanSquare = (3*1 + 1*25) / 4 // of a length
			miss, variance := float64(offered)-chance*flits*float64(trials), chance*meanSquare-chance*chance*flits*flits
			squares, counts = squares+miss*miss/(float64(trials)*variance), counts+1
		}
		judge := func(what string) {
			if mean := squares / counts; mean > 1.15 || mean < 0.85 {
				t.Errorf("chance %v: the mean square error by %s is %v", chance, what, mean)
			}
			squares, counts = 0, 0
		}
		window := s.span(now/8, now/2)
		for _, source := range s.details(now/8, now/2).sources {
			check(source.offeredFlits, window.ticks)
			window.offeredFlits -= source.offeredFlits
		}
		if judge("source"); window.offeredFlits != 0 {
			t.Errorf("chance %v: the bins have %d flits more than the sources", chance, window.offeredFlits)
		}
		for i := firstBin; i < s.grid.ceiling(now/2); i++ {
			check(s.sumBins(i, i+1).offeredFlits, sources*(s.grid.start(i+1)-s.grid.start(i)))
		}
		check(s.whole().offeredFlits, sources*now)
		if judge("bin"); chance == 1 && s.whole().created != sources*now {
			t.Errorf("%d packets, want one from each source in each tick", s.whole().created)
		}
	}
}
