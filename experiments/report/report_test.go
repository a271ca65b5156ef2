package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dualnet/experiments/internal/studytest"
	"dualnet/experiments/study"
	"dualnet/sim"
	"dualnet/topology/tables"
)

const results = "network,load\nσ,0.1\n"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, s *study.Study, options Options) (string, Written) {
	t.Helper()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "results.csv"), []byte(results), 0o666))
	written, err := Write(t.Context(), dir, s, options)
	check(t, err)
	return dir, written
}

func TestFilesRepeatAndNeedNoNetwork(t *testing.T) {
	first, written := write(t, studytest.New(2, "uniform"), Options{})
	second, _ := write(t, studytest.New(2, "uniform"), Options{})
	if want := 3 + 6*3; len(written.Files) != want {
		t.Errorf("want %d files, got %v", want, written.Files)
	}
	for _, name := range written.Files {
		a, err := os.ReadFile(filepath.Join(first, name))
		check(t, err)
		b, err := os.ReadFile(filepath.Join(second, name))
		check(t, err)
		if !bytes.Equal(a, b) {
			t.Errorf("%s differs", name)
		}
		if name == PageName && regexp.MustCompile(`src=|<link|@import|url\(`).Match(a) {
			t.Error("the report loads another file")
		}
	}
}

func TestImagesOfAWideSweepAreLimited(t *testing.T) {
	var traffics []string
	for i := range mostTraffics + 1 {
		traffics = append(traffics, fmt.Sprint(i))
	}
	s := studytest.New(1, traffics...)
	for i := range s.Curves {
		if s.Curves[i].Switching = sim.Wormhole; i > 0 && i < mostTraffics {
			s.Curves[i].Points = nil
		}
	}
	last := fmt.Sprintf("latency-%d.png", mostTraffics)
	if _, written := write(t, s, Options{}); slices.Contains(written.Files, last) || len(written.Notes) != 1 {
		t.Errorf("got %+v", written)
	}
	if _, written := write(t, s, Options{AllFigures: true}); !slices.Contains(written.Files, last) || written.Notes != nil {
		t.Errorf("with all figures, got %+v", written)
	}
}

func TestManyShortPointsAreDrawnMostlyAsSVG(t *testing.T) {
	s := studytest.New(1, "a", "b", "c")
	s.Curves[2].Points = slices.Repeat(s.Curves[2].Points[:1], 2000)
	drawn := func(options Options) (got []bool) {
		files, notes := options.images(newPage(s, nil), s)
		for _, name := range []string{"latency-a.png", "latency-b.pdf", "latency-c.png", "latency-c.svg"} {
			got = append(got, slices.ContainsFunc(files, func(f file) bool { return f.name == name }))
		}
		return append(got, notes != nil)
	}
	short, all := drawn(Options{}), drawn(Options{AllFigures: true})
	s.Curves[0].Points[0].Result.Work.Packets = 1e8
	got := [][]bool{short, all, drawn(Options{})}
	if want := "[[true false false true true] [true true true true false] [true true false true true]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestManyCurvesLimitTheTrafficsThatAreDrawn(t *testing.T) {
	wide := traffic{Curves: make([]curveDetail, 400)}
	if drawn := worthDrawing([]traffic{wide, wide, wide}); len(drawn) != 2 {
		t.Errorf("%d traffics are drawn", len(drawn))
	}
}

func TestRanking(t *testing.T) {
	s := studytest.New(3, "@uniform") // they saturate at 0.09, 0.235 and 0.613
	s.Curves[2].Label = `=1+1 [a_b] \x{%}`
	s.Curves[0].Saturation = nil
	r := rank(s.Groups())
	rows, err := csv.NewReader(bytes.NewReader(r.csv())).ReadAll()
	check(t, err)
	cell := func(row int, column string) string { return rows[row][slices.Index(rows[0], column)] }
	got := []string{cell(1, "traffic"), cell(1, "curve"), cell(2, "crosspoints"), cell(3, "at_saturation"), cell(3, "throughput_per_crosspoint"), cell(3, "watts"), cell(3, "latency_ci95")}
	want := []string{"'@uniform", "'" + s.Curves[2].Label, "256", "false", "0.01125", "", ""} // 16 ports × 0.09 / 128
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, line := range []string{`{=1+1 [a\_b] \textbackslash{}x\{\%\}} & 0.613{\scriptsize$\pm$0.006} & 86 & 16 & 512 & 80 \\`, `& $\approx$0.09 &`} {
		if latex := string(r.latex()); !strings.Contains(latex, line) {
			t.Errorf("%s\nlacks %s", latex, line)
		}
	}
}

// checkRanking looks for some text in the LaTeX ranking of curves.
func checkRanking(t *testing.T, want string, curves ...study.Curve) {
	t.Helper()
	s := study.Study{Curves: curves}
	r := rank(s.Groups())
	if latex := string(r.latex()); !strings.Contains(latex, want) {
		t.Errorf("%s\nlacks %s", latex, want)
	}
}

// checkCSV compares some columns of a study's ranking.csv with the rows that are wanted. Spaces part both.
func checkCSV(t *testing.T, s *study.Study, columns string, want ...string) {
	t.Helper()
	r := rank(s.Groups())
	rows, err := csv.NewReader(bytes.NewReader(r.csv())).ReadAll()
	check(t, err)
	var got []string
	for _, row := range rows[1:] {
		var cells []string
		for _, column := range strings.Fields(columns) {
			cells = append(cells, row[slices.Index(rows[0], column)])
		}
		got = append(got, strings.Join(cells, " "))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", columns, got, want)
	}
}

func bracketed() *study.Study {
	return &study.Study{Curves: []study.Curve{{Label: "a", Saturation: &sim.Saturation{Load: 0.271, Low: 0.16, High: 0.3}}}}
}

func TestRankingGivesTheBracketOfSaturation(t *testing.T) {
	checkRanking(t, "0.271$^{+0.029}_{-0.11}$", bracketed().Curves...)
	checkRanking(t, "0.0625$^{+0}_{-0.004}$", study.Curve{Saturation: &sim.Saturation{Load: 0.0624999, Low: 0.0585, High: 0.0625}})
	checkCSV(t, bracketed(), "throughput_low throughput throughput_high", "0.16 0.271 0.3")
}

// measured returns a curve whose latency is 100 times each load.
func measured(label string, zeroLoad float64, loads ...float64) study.Curve {
	c := study.Curve{Label: label, ZeroLoadLatency: zeroLoad}
	for _, load := range loads {
		c.Points = append(c.Points, study.Point{Load: load, Result: sim.Result{Status: sim.OK, Accepted: load, Latency: &sim.Latency{Mean: 100 * load}}})
	}
	return c
}

func TestLatenciesAreComparedAtOneLoad(t *testing.T) {
	full := study.Curve{Label: "full", Points: []study.Point{{Load: 0.1, Result: sim.Result{Status: sim.Saturated}}}}
	for paper, c := range map[string]struct {
		other study.Curve
		want  []string
	}{
		"at load 0.25":      {measured("b", 0, 0.125, 0.25, 0.5), []string{"25 0.25 common_load", "25 0.25 common_load", "  common_load"}},
		"zero-load latency": {measured("b", 4, 0.125), []string{"3  zero_load", "4  zero_load", "  zero_load"}},
		"Latency & At load": {measured("b", 0, 0.125), []string{"25 0.25 lowest_load", "12.5 0.125 lowest_load", "  lowest_load"}},
	} {
		s := &study.Study{Curves: []study.Curve{measured("a", 3, 0.25, 0.5), c.other, full}}
		checkCSV(t, s, "latency latency_load latency_basis", c.want...)
		checkRanking(t, paper, s.Curves...)
	}
}

func TestASlowClockWinsNoRace(t *testing.T) {
	finished := func(label string, ticks int64, tickPS float64) study.Curve {
		return study.Curve{Label: label, Units: study.Units{TickPS: tickPS}, Points: []study.Point{{Result: sim.Result{Status: sim.OK, Completion: ticks}}}}
	}
	checkRanking(t, "Completion, ns & Crosspoints & Channels \\\\\n\\hline\n{quick} & 2 &", finished("slow", 10, 1000), finished("quick", 20, 100))
}

func TestWiderFlitsAreRankedInBits(t *testing.T) {
	carrying := func(label string, accepted float64, bits int) study.Curve {
		return study.Curve{Label: label, Units: study.Units{FlitBits: bits}, Points: []study.Point{{Result: sim.Result{Status: sim.OK, Accepted: accepted}}}}
	}
	checkRanking(t, "Bits per tick & Crosspoints & Channels \\\\\n\\hline\n{wide} & 100 &", carrying("narrow", 0.75, 100), carrying("wide", 0.5, 200))
}

func TestMixedUnitsAreNoted(t *testing.T) {
	s := race()
	s.Curves = s.Curves[1:]
	s.Curves[0].Units, s.Curves[1].Units, s.Curves[2].Units = study.Units{TickPS: 100, FlitBits: 8}, study.Units{FlitBits: 128}, study.Units{TickPS: 200}
	for _, want := range []string{"8 to 128 bits", `lack of tick\_ps: slow.`, `lack of flit\_bits: quick.`} {
		checkRanking(t, want, s.Curves...)
	}
}

func TestAnOpenBudgetIsInThePaper(t *testing.T) {
	c := measured("a", 0, 0.5)
	c.Points[0].Power = &study.Power{Devices: "today", Watts: 1, BudgetCloses: new(false)}
	checkRanking(t, "a [today (budget does not close)]", c)
}

func TestAValueIsRoundedWithinItsInterval(t *testing.T) {
	for c, want := range map[[2]float64]string{{12831.6, 4}: "12832", {6415.4, 0}: "6415", {13.668, 0.02}: "13.67", {13.668, 2}: "13.7", {0.61349, 0}: "0.613"} {
		if got := (&cell{study.Estimate{Mean: c[0], CI95: c[1]}}).rounded(); got != want {
			t.Errorf("%v is written %s", c, got)
		}
	}
}

func race() *study.Study {
	finished := func(label string, result sim.Result) study.Curve {
		return study.Curve{Label: label, Points: []study.Point{{Result: result}}}
	}
	return &study.Study{Curves: []study.Curve{
		finished("stuck", sim.Result{Status: sim.Deadlocked}),
		finished("broken", sim.Result{Status: sim.OK, Completion: 10, Delivered: 4, Unreachable: 5}),
		finished("slow", sim.Result{Status: sim.OK, Completion: 30, Delivered: 9}),
		finished("quick", sim.Result{Status: sim.OK, Completion: 20, Delivered: 9}),
	}}
}

func TestLosingPacketsWinsNoRace(t *testing.T) {
	var order []string
	for _, line := range rank(race().Groups()).Tables[0].Rows {
		order = append(order, line.Label)
	}
	if !slices.Equal(order, []string{"quick", "slow", "broken", "stuck"}) {
		t.Errorf("the order is %q", order)
	}
}

// typeset sets a folder's ranking and some more in a plain article, and fails on the lines of the log that begin with a fault.
// It needs pdflatex, which .ci/run installs.
func typeset(t *testing.T, dir, more, fault string) {
	t.Helper()
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip(err)
	}
	document := `\documentclass{article}\usepackage{graphicx}\begin{document}\input{ranking.tex}` + more + `\end{document}`
	check(t, os.WriteFile(filepath.Join(dir, "paper.tex"), []byte(document), 0o666))
	latex := exec.CommandContext(t.Context(), "pdflatex", "-draftmode", "-interaction=nonstopmode", "paper.tex")
	latex.Dir = dir
	log, err := latex.Output()
	if faults := regexp.MustCompile(`(?m)^(!|`+fault+`).*`).FindAll(log, 20); err != nil || faults != nil {
		t.Errorf("%v: %s", err, bytes.Join(faults, []byte("\n")))
	}
}

func TestLaTeXFitsThePage(t *testing.T) {
	names := []string{"a", "mesh, faults.random_channels=12, west-first", strings.Repeat("W", 60), "Двойная сеть", strings.Repeat("minimum width ", 9)}
	s := studytest.New(2, names...)
	for i := range s.Curves {
		c := &s.Curves[i]
		c.Label, c.Saturation.Low = fmt.Sprint(c.Traffic, i), 0.6*c.Saturation.Low
		c.Units, c.ZeroLoadLatency = study.Units{TickPS: float64(25 + i), FlitBits: 64}, 0
		c.Points[0].Result.GivenUp, c.Points[0].Power = 7, &study.Power{Watts: 12.5}
	}
	r, dir := rank(s.Groups()), t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, rankingLaTeX), r.latex(), 0o666))
	typeset(t, dir, "", "Overfull")
}

func TestABrokenWordKeepsItsSpace(t *testing.T) {
	if text, _ := paragraph("first.second. x", 50); text != `{first.\penalty50{}second.\penalty50{} \penalty50{}x}` {
		t.Errorf("got %s", text)
	}
}

func TestLaTeXCompiles(t *testing.T) {
	var letters []rune
	for _, block := range [][2]rune{{1, 0x460}, {0x1e00, 0x1f00}, {0x2000, 0x2280}, {0x65e5, 0x65e7}, {0x1f600, 0x1f602}} {
		for r := block[0]; r < block[1]; r++ {
			letters = append(letters, r)
		}
	}
	names := slices.Collect(slices.Chunk(letters, 8))
	s := studytest.New(len(names), `[a_b] \x{%}`)
	for i, name := range names {
		s.Curves[i].Label = fmt.Sprint("[", i, "] ", string(name))
	}
	dir, _ := write(t, s, Options{})
	paper, err := tables.Write("latex", nil)
	check(t, err)
	typeset(t, dir, `\includegraphics{latency-a-b-x.pdf}\includegraphics{latency-a-b-x.png}`+"\n"+string(paper), `Overfull \\vbox|LaTeX Warning: Float`)
}

func TestDetailsKeepEachCurvesBusiestPointFirst(t *testing.T) {
	const onePoint = 4 * (3*(20+2+16) + 32)
	for _, curve := range details(studytest.New(3, "uniform").Groups(), 3*onePoint)[0] {
		for i, point := range curve.Points {
			if kept := len(point.Channels) > 0; kept != (i == 8) || kept == point.Omitted {
				t.Errorf("%s, point %d: kept is %v", curve.Label, i, kept)
			}
		}
	}
}

// BenchmarkWrite writes every file of a study of 10,000 points.
func BenchmarkWrite(b *testing.B) {
	s := studytest.New(1000, "uniform")
	for b.Loop() {
		write(b, s, Options{})
	}
}
