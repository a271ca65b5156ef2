package report

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"strings"

	"dualnet/experiments/figure"
	"dualnet/experiments/study"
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

// page is the data that the report's scripts read.
type page struct {
	Name      string         `json:"-"`
	Config    string         `json:"-"`
	Summary   string         `json:"-"`
	Traffics  []traffic      `json:"traffics"`
	Ranking   ranking        `json:"ranking"` // its tables are in the order of Traffics
	Markers   [][][2]float64 `json:"markers"`
	Downloads []download     `json:"downloads"`
}

type traffic struct {
	Name    string          `json:"name"`
	Figures []figure.Figure `json:"figures"`
	Curves  []curveDetail   `json:"curves"`
}

type download struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

func newPage(s *study.Study, results []byte) *page {
	groups := s.Groups()
	p := &page{Name: s.Name, Config: s.Config, Summary: summary(s), Ranking: rank(groups), Markers: figure.Markers()}
	figures := map[string][]figure.Figure{}
	for _, f := range figure.Plan(s) {
		figures[f.Traffic] = append(figures[f.Traffic], f)
	}
	for i, curves := range details(groups, detailBytes) {
		name := groups[i].Traffic
		p.Traffics = append(p.Traffics, traffic{name, figures[name], curves})
	}
	p.Downloads = []download{
		{"results.csv", results}, {rankingCSV, p.Ranking.csv()}, {rankingLaTeX, p.Ranking.latex()}, {"resolved.yaml", []byte(s.Config)},
	}
	return p
}

// summary counts the points of each status.
func summary(s *study.Study) string {
	counts := map[sim.Status]int{}
	points := 0
	for _, curve := range s.Curves {
		for i := range curve.Points {
			counts[curve.Points[i].Result.Status]++
			points++
		}
	}
	text := fmt.Sprintf("Curves: %d · points: %d", len(s.Curves), points)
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
	_, errBefore := io.WriteString(w, blanks.Replace(before))
	errData := json.NewEncoder(w).Encode(p) // it escapes <, so no name can end the script
	_, errAfter := io.WriteString(w, blanks.Replace(after))
	return cmp.Or(errBefore, errData, errAfter)
}
