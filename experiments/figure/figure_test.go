package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dualnet/experiments/internal/studytest"
	"dualnet/experiments/study"
	"dualnet/sim"
)

func names(figures []Figure) (list []string) {
	for _, f := range figures {
		list = append(list, f.Name)
	}
	return list
}

func find(t *testing.T, s *study.Study, kind string) Figure {
	t.Helper()
	figures := Plan(s)
	i := slices.IndexFunc(figures, func(f Figure) bool { return f.Kind == kind })
	if i < 0 {
		t.Fatalf("no %s figure among %v", kind, names(figures))
	}
	return figures[i]
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

func TestEachTrafficHasFilesOfItsOwn(t *testing.T) {
	s := studytest.New(1, "uniform", "Uniform", "../ns x", "Ж")
	for i := range s.Curves {
		s.Curves[i].Switching = sim.Wormhole
	}
	want := []string{
		"latency-uniform", "throughput-uniform", "latency-uniform-2", "throughput-uniform-2",
		"latency-traffic-ns-x", "throughput-traffic-ns-x", "latency-traffic", "throughput-traffic",
	}
	if got := names(Plan(s)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLatencyMarksSaturationAndTheComputedValues(t *testing.T) {
	s := studytest.New(13, "uniform")
	chart := find(t, s, "latency").Charts[0]
	if chart.X.Log || !chart.Y.Log {
		t.Error("tenfold differences need a logarithmic axis for latency, but not for load")
	}
	for i, trace := range chart.Traces {
		c := s.Curves[i]
		if len(trace.Points) != 9 || trace.Top != c.Saturation.Load || trace.Left != c.ZeroLoadLatency || trace.Bottom != c.LoadBound {
			t.Errorf("curve %d: %+v", i, trace)
		}
	}
	s.Curves[0].Saturation = nil
	s.Curves[1].Saturation, s.Curves[1].Points = &sim.Saturation{Load: 1, Low: 1, High: 1}, s.Curves[1].Points[:9]
	traces := find(t, s, "latency").Charts[0].Traces
	if traces[0].Top != s.Curves[0].Points[9].Result.Accepted || traces[1].Top != 0 {
		t.Errorf("want the most that was accepted, and no mark where nothing saturates; got %g and %g", traces[0].Top, traces[1].Top)
	}
}

func TestADeadlockIsNamedAndEndsTheCurve(t *testing.T) {
	s := studytest.New(2, "uniform")
	stuck := &s.Curves[1]
	stuck.Saturation, stuck.Points[3] = nil, study.Point{Load: 0.25, Result: sim.Result{Status: sim.Deadlocked}}
	f := find(t, s, "latency")
	if !slices.Contains(f.Notes, "Deadlock: net 0, variant 1 at load 0.25.") {
		t.Errorf("notes: %q", f.Notes)
	}
	stuck.Points[3].Load = 1.1 * stuck.Points[2].Load
	if top := find(t, s, "latency").Charts[0].Traces[1].Top; top != 0 {
		t.Errorf("saturation is marked at %g, which the deadlock hides", top)
	}
}

func TestWorkloadsWithoutTimesAreNamed(t *testing.T) {
	s := studytest.New(3, "batch")
	for i, result := range []sim.Result{{Status: sim.OK, Completion: 90, Latency: &sim.Latency{Mean: 9}}, {Status: sim.Deadlocked}, {Status: sim.Unconverged}} {
		s.Curves[i].Saturation, s.Curves[i].Points = nil, []study.Point{{Result: result}}
	}
	want := []string{"Deadlock: " + s.Curves[1].Label + ".", "No times, since the run did not finish or settle: " + s.Curves[2].Label + "."}
	if notes := find(t, s, "completion").Notes; !slices.Equal(notes, want) {
		t.Errorf("notes: %q", notes)
	}
}

func TestRoundTripsHaveAFigure(t *testing.T) {
	s := studytest.New(1, "uniform")
	s.Curves[0].Transaction, s.Curves[0].Points[0].Result.Transactions = "round_trip", &sim.Transactions{LatencyMean: 108}
	if chart := find(t, s, "transactions").Charts[0]; chart.Y.Label != "Mean round-trip latency (ticks)" || chart.Traces[0].Points[0].Y != 108 {
		t.Errorf("got %+v", chart)
	}
}

func TestLostPacketsAreNamed(t *testing.T) {
	s := studytest.New(2, "uniform")
	s.Curves[1].Points[4].Result.GivenUp = 250 // beside 1,000 delivered
	if notes := find(t, s, "latency").Notes; !slices.Contains(notes, "Times leave out lost packets: up to 20.0% of the flits for net 0, variant 1.") {
		t.Errorf("notes: %q", notes)
	}
}

func TestNoCurveVanishesForLackOfUnits(t *testing.T) {
	s := studytest.New(3, "uniform")
	s.Curves[0].Units, s.Curves[1].Units = study.Units{TickPS: 100}, study.Units{TickPS: 500, FlitBits: 64}
	if f := find(t, s, "latency-ns"); len(f.Legend) != 2 || !slices.Contains(f.Notes, "Left out for lack of tick_ps: "+s.Curves[2].Label+".") {
		t.Errorf("%d curves, with the notes %q", len(f.Legend), f.Notes)
	}
}

func TestUnits(t *testing.T) {
	s := studytest.New(2, "uniform")
	s.Curves[1].Units = study.Units{TickPS: 500, FlitBits: 64} // 128 Gb/s
	f, point := find(t, s, "latency-ns"), s.Curves[1].Points[0]
	got := f.Charts[0].Traces[0].Points[0]
	if len(f.Legend) != 1 || !near(got.X, 128*point.Load) || !near(got.Y, point.Result.Latency.Mean/2) {
		t.Errorf("got %+v of %d curves", got, len(f.Legend))
	}
	if got := find(t, s, "throughput-gbps").Charts[0].Traces[0].Points[0]; !near(got.Y, 128*point.Result.Accepted) {
		t.Errorf("got %+v", got)
	}
}

func TestRetransmissionShowsOnlyCurvesThatResend(t *testing.T) {
	s := studytest.New(5, "uniform")
	if f := find(t, s, "retransmission"); len(f.Legend) != 2 || len(f.Charts) != 4 {
		t.Errorf("got %d curves on %d charts", len(f.Legend), len(f.Charts))
	}
	// At the first load 40 of 1,000 packets are lost once, 10 of them in stage 1.
	losses, attempts := find(t, s, "losses"), find(t, s, "attempts")
	if losses.Legend[0].Label != "stage 1: collision" || !near(losses.Charts[0].Traces[0].Points[0].Y, 0.01) {
		t.Errorf("got %+v", losses.Charts[0].Traces[0])
	}
	if got := attempts.Charts[0].Traces[1].Points[0].Y; len(attempts.Legend) != 2 || !near(got, 0.04) {
		t.Errorf("got the share %g, and %d classes", got, len(attempts.Legend))
	}
}

func TestWorkloadsWithoutLoadShowCompletion(t *testing.T) {
	s := studytest.New(3, "trace")
	for i := range s.Curves {
		c := &s.Curves[i]
		c.Points, c.Saturation = c.Points[:1], nil
		c.Points[0].Load, c.Points[0].Result.Completion = 0, int64(100*(i+1))
	}
	if got, want := names(Plan(s)), []string{"completion-trace", "cost-trace"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := find(t, s, "completion").Charts[0].Traces[2].Points[0].X; got != 300 {
		t.Errorf("got %g", got)
	}
}

func TestParetoFrontIsWhatNothingBeats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points := rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) Point {
			return Point{X: float64(rapid.IntRange(1, 6).Draw(t, "x")), Y: float64(rapid.IntRange(1, 6).Draw(t, "y"))}
		}), rapid.ID).Draw(t, "points")
		front := paretoFront(points)
		for _, p := range points {
			beaten := slices.ContainsFunc(points, func(q Point) bool { return q != p && q.X <= p.X && q.Y >= p.Y })
			if beaten == slices.Contains(front, p) {
				t.Fatalf("%v: beaten is %v, and the front is %v", p, beaten, front)
			}
		}
	})
}

func TestSixteenCurvesDifferWithoutColour(t *testing.T) {
	legend := find(t, studytest.New(16, "uniform"), "latency").Legend
	for i, a := range legend {
		for _, b := range legend[:i] {
			if a.Style.Hollow == b.Style.Hollow && reflect.DeepEqual(Markers()[a.Style.Marker], Markers()[b.Style.Marker]) {
				t.Errorf("%s and %s have the same marker", a.Label, b.Label)
			}
		}
	}
}

func render(t testing.TB, f *Figure, format Format) []byte {
	t.Helper()
	data, err := f.Render(format)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestFilesRepeatAndKeepNamesAsText(t *testing.T) {
	const name = `</text><a>&$\frac{σ}(Ж`
	s := studytest.New(3, "uniform")
	s.Curves[0].Label = name + "\x01😀"
	f := find(t, s, "latency")
	var used Renderer
	for _, format := range Formats() {
		_, err := used.Render(&Plan(studytest.New(5, "other"))[0], format)
		again, errAgain := used.Render(&f, format)
		if err = errors.Join(err, errAgain); err != nil || !bytes.Equal(render(t, &f, format), again) {
			t.Errorf("two %s files differ: %v", format, err)
		}
	}
	if img, err := png.Decode(bytes.NewReader(render(t, &f, PNG))); err != nil || img.Bounds().Dx() != 1400 {
		t.Errorf("the PNG is not 7 inches at 200 dpi: %v", err)
	}
	var text strings.Builder
	for decoder := xml.NewDecoder(bytes.NewReader(render(t, &f, SVG))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if data, ok := token.(xml.CharData); ok {
			text.Write(data)
		}
	}
	if !strings.Contains(text.String(), name) {
		t.Error("the SVG lacks the name")
	}
}

func TestBarsKeepTheirWholeNames(t *testing.T) {
	s := studytest.New(1, "batch")
	s.Curves[0].Label = "mesh, adaptive, vcs=2, buffer_flits=16, cut-through"
	s.Curves[0].Points = []study.Point{{Result: sim.Result{Status: sim.OK, Completion: 9, Latency: &sim.Latency{Mean: 9}}}}
	f := find(t, s, "completion")
	if svg := string(render(t, &f, SVG)); strings.Contains(svg, "…") || strings.Count(svg, "buffer_flits=16") != 3 {
		t.Errorf("want the name on two charts and in the legend:\n%s", svg)
	}
}

func TestACrowdedFigureDescribesWhatItDraws(t *testing.T) {
	s := studytest.New(longestLegend+1, "uniform")
	settled := find(t, s, "latency")
	s.Curves[0].Points[3].Result.Status, s.Curves[0].Points[8].Result.Latency.CI95 = sim.Unconverged, 1e4
	f := find(t, s, "latency")
	svg := string(render(t, &f, SVG))
	if strings.Contains(svg, "Error bars:") || strings.Contains(svg, " edge:") || !strings.Contains(svg, "Ringed: unconverged.") {
		t.Errorf("the notes are wrong in\n%s", svg)
	}
	shapes := func(svg string) int { return strings.Count(svg, "<") - 2*strings.Count(svg, "<text") }
	if rings := shapes(svg) - shapes(string(render(t, &settled, SVG))); rings != 1 {
		t.Errorf("%d rings are drawn", rings)
	}
	charts, _ := thinned(f.Charts, nil, len(f.Legend))
	_, y := charts[0].extent()
	if !slices.ContainsFunc(s.Curves, func(c study.Curve) bool { return c.Points[8].Result.Latency.Mean == y.high }) {
		t.Errorf("the axis reaches %g for an error bar that is not drawn", y.high)
	}
}

func TestMarkersOfADenseCurveAreThinnedOut(t *testing.T) {
	shapes := func(points int) int {
		trace := Trace{Points: make([]Point, points)}
		for i := range trace.Points {
			trace.Points[i] = Point{X: float64(i) / float64(points-1), Y: 1}
		}
		f := Figure{Charts: []Chart{{Traces: []Trace{trace}}}, Legend: []Entry{{Style: Style{Colour: "#000000"}}}}
		return bytes.Count(render(t, &f, SVG), []byte("<"))
	}
	const ofAMarker = 2 // its inside and its outline
	if sparse, dense := (shapes(50)-shapes(2))/ofAMarker, (shapes(5000)-shapes(2))/ofAMarker; sparse != 48 || dense < 100 || dense > 300 {
		t.Errorf("between its ends, a curve of 50 points has %d markers, and one of 5,000 has %d", sparse, dense)
	}
}

// TestAnyStudyCanBeDrawn covers studies in which points failed, carried nothing or have no steady state.
func TestAnyStudyCanBeDrawn(t *testing.T) {
	var r Renderer
	wild := regexp.MustCompile(`NaN|Inf|\d{9}`)
	rapid.Check(t, func(t *rapid.T) {
		s := studytest.New(rapid.SampledFrom([]int{1, 1, 2, 2, 3, 26}).Draw(t, "curves"), "uniform")
		for i := range s.Curves {
			c := &s.Curves[i]
			c.Points = c.Points[rapid.IntRange(8, 10).Draw(t, "first"):]
			for j := range c.Points {
				switch p := &c.Points[j]; rapid.IntRange(0, 5).Draw(t, "fault") {
				case 0:
					p.Result = sim.Result{Status: sim.Failed}
				case 1:
					p.Result = sim.Result{Status: sim.OK, Latency: &sim.Latency{}}
				case 2:
					p.Load = 0
				}
			}
		}
		for _, f := range Plan(s) {
			data, err := r.Render(&f, SVG)
			if _, errPNG := r.Render(&f, PNG); err != nil || errPNG != nil || wild.Match(data) {
				t.Fatalf("%s has no finite coordinates: %v", f.Name, errors.Join(err, errPNG))
			}
		}
	})
}

func BenchmarkRender(b *testing.B) {
	f := Plan(studytest.New(1, "uniform"))[0]
	for _, format := range Formats() {
		b.Run(string(format), func(b *testing.B) {
			var r Renderer
			for b.Loop() {
				if _, err := r.Render(&f, format); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestNetworkWithoutChannelsIsOnTheFront(t *testing.T) {
	s := studytest.New(3, "uniform")
	s.Curves[2].Cost.Channels = new(big.Int) // it also carries the most
	if got, want := find(t, s, "cost").Charts[1].Front, []Point{{Y: s.Curves[2].Saturation.Load}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCostShowsTheBracketOfSaturation(t *testing.T) {
	s := studytest.New(2, "uniform")
	s.Curves[1].Saturation = &sim.Saturation{Load: 0.27, Low: 0.16, High: 0.3}
	if got := find(t, s, "cost").Charts[0].Traces[1].Points[0]; !near(got.Y-got.Below, 0.16) || !near(got.Y+got.Above, 0.3) {
		t.Errorf("got %+v", got)
	}
}

func TestCurvesWithoutALatencyAreNamedWithTheCause(t *testing.T) {
	for kind, load := range map[string]float64{"latency": 0.3, "completion": 0} {
		s := studytest.New(3, "uniform")
		for i, result := range []sim.Result{{Status: sim.OK, Latency: &sim.Latency{Mean: 9}}, {Status: sim.Unconverged}, {Status: sim.OK, Unreachable: 5}} {
			s.Curves[i].Saturation, s.Curves[i].Points = nil, []study.Point{{Load: load, Result: result}}
		}
		checkNotes(t, find(t, s, kind).Notes,
			"No times, since the run did not finish or settle: "+s.Curves[1].Label+".", "No latency, since nothing was delivered: "+s.Curves[2].Label+".")
	}
}

func checkNotes(t *testing.T, notes []string, want ...string) {
	t.Helper()
	for _, note := range want {
		if !slices.Contains(notes, note) {
			t.Errorf("%q lack %q", notes, note)
		}
	}
}

func TestCompletionNotesUnequalData(t *testing.T) {
	s := studytest.New(2, "batch")
	for i := range s.Curves {
		s.Curves[i].Units.FlitBits, s.Curves[i].Points = 8<<i, []study.Point{{Result: sim.Result{Status: sim.OK, Completion: 9}}}
	}
	checkNotes(t, find(t, s, "completion").Notes, "The workload is counted in flits, which have 8 to 16 bits, so the times are for different amounts of data.")
}
