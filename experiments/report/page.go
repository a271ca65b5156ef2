package report

import (
	"bufio"
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"io"
	"strings"
	"sync"

	"dualnet/experiments/figure"
	"dualnet/experiments/study"
	"dualnet/experiments/table"
	"dualnet/sim"
)

var (
	//go:embed assets/report.html
	skeleton string
	//go:embed assets/report.css
	style string
	//go:embed assets/chart.js
	chartScript string
	//go:embed assets/detail.js
	detailScript string
	//go:embed assets/page.js
	pageScript string
)

// page is what the report shows.
type page struct {
	Name, Config, Summary string
	Traffics              []traffic
	Ranking               ranking // its tables are in the order of Traffics
	Markers               [][][2]float64
	Downloads             []download
}

type traffic struct {
	Name    string
	Figures []figure.Figure
	Curves  []curveDetail
}

type download struct {
	name  string
	write func(io.Writer) error
}

// made returns a download whose content is made when it is first needed.
func made(name string, content func() []byte) download {
	content = sync.OnceValue(content)
	return download{name, func(w io.Writer) error {
		_, err := w.Write(content())
		return err
	}}
}

// newPage returns a study's page, which has another function write its results.csv.
func newPage(s *study.Study, results func(io.Writer) error) *page {
	groups := s.Groups()
	p := &page{Name: s.Name, Config: s.Config, Summary: summary(s, groups), Ranking: rank(groups), Markers: figure.Markers()}
	figures := map[string][]figure.Figure{}
	for _, f := range figure.Plan(s) {
		figures[f.Traffic] = append(figures[f.Traffic], f)
	}
	for i, curves := range details(groups, detailBytes) {
		name := groups[i].Traffic
		p.Traffics = append(p.Traffics, traffic{name, figures[name], curves})
	}
	p.Downloads = []download{
		{table.ResultsFile, results}, made(rankingCSV, p.Ranking.csv), made(rankingLaTeX, p.Ranking.latex),
		made("resolved.yaml", func() []byte { return []byte(s.Config) }),
	}
	return p
}

// summary counts the curves, whatever their seeds, and the points of each status.
func summary(s *study.Study, groups []study.Group) string {
	counts := map[sim.Status]int{}
	curves, points := 0, 0
	for _, group := range groups {
		curves += len(group.Series)
	}
	for _, curve := range s.Curves {
		for i := range curve.Points {
			counts[curve.Points[i].Result.Status]++
			points++
		}
	}
	text := fmt.Sprintf("Curves: %d · points: %d", curves, points)
	for _, status := range []sim.Status{sim.OK, sim.Saturated, sim.Unconverged, sim.Deadlocked, sim.Failed} {
		if counts[status] > 0 {
			text += fmt.Sprintf(" · %s: %d", status, counts[status])
		}
	}
	return text
}

// html fills in the skeleton. It does without html/template, which would cost every run megabytes of program.
func (p *page) html(w io.Writer) error {
	blanks := strings.NewReplacer(
		"{{Name}}", html.EscapeString(p.Name), "{{Summary}}", html.EscapeString(p.Summary), "{{Config}}", html.EscapeString(p.Config),
		"{{Style}}", style, "{{Script}}", chartScript+detailScript+pageScript)
	before, after, _ := strings.Cut(skeleton, "{{Data}}")
	out := bufio.NewWriterSize(w, 1<<18)
	_, _ = blanks.WriteString(out, before) // Flush reports errors
	err := p.writeData(out)
	_, _ = blanks.WriteString(out, after)
	return cmp.Or(err, out.Flush())
}
