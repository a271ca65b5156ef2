package report

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"dualnet/experiments/internal/studytest"
	"dualnet/experiments/study"
	"dualnet/sim"
)

// open shows a study's report in headless Chromium, runs a script after the page's own, and returns the page's title.
func open(t testing.TB, s *study.Study, script string) string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not on PATH")
	}
	check(t, err)
	var page bytes.Buffer
	check(t, newPage(s, made("", func() []byte { return []byte(results) }).write).html(&page))
	dir := t.TempDir()
	path := filepath.Join(dir, PageName)
	check(t, os.WriteFile(path, append(page.Bytes(), "<script>"+script+"</script>"...), 0o666))

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--window-size=1200,900", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // or it will not start
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(args, "file://"+path)...).Output()
	check(t, err)
	title := regexp.MustCompile(`(?s)<title>(.*?)</title>`).FindSubmatch(dom)
	if title == nil {
		t.Fatalf("Chromium gave no page: %.200s", dom)
	}
	return string(title[1])
}

func TestInBrowser(t *testing.T) {
	type seen struct {
		Heading, Config, Name, Best, Quickest, Second, Tip, HeatTip string
		Traces, Toggled, Filtered, Fronts, Download, Injected       int
		Details                                                     []string
	}
	const name = `</script><img src=x>&amp;<!--σ`
	s := studytest.New(13, "uniform", name)
	s.Name, s.Config, s.Curves[0].Label = name, "name: "+name, name
	script, err := os.ReadFile("testdata/visit.js")
	check(t, err)
	title := open(t, s, string(script))
	var got seen
	if data, err := base64.StdEncoding.DecodeString(title); err != nil || json.Unmarshal(data, &got) != nil {
		t.Fatal(title)
	}
	want := seen{
		Heading: name, Config: s.Config, Name: name, Best: "net 1, variant 5", Quickest: name, Second: "Latency against load: " + name,
		Tip:     name + "\nOffered load (flits per port per tick): 0.0855\nMean latency (ticks): 69 ± 5.2",
		HeatTip: "Router 2, output 2\n0.0171 flits a tick",
		Traces:  13, Toggled: 12, Filtered: 1, Fronts: 2, Download: len(results),
		Details: []string{"Latency", "Attempts", "Accepted (solid) and offered (dashed), by source", "Latency by source", "Link loads"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestLongListsGrowOnAClick(t *testing.T) {
	const script = `figures[0].draw();
const lists = [document.querySelector('tbody'), figures[0].legend], lengths = () => lists.map(list => list.children.length), before = lengths();
lists.forEach(list => list.querySelector('.more').click());
document.title = [before, lengths(), lists[0].lastChild.firstChild.textContent]`
	if got, want := open(t, studytest.New(230, "uniform"), script), "201,201,230,230,230"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkOpen reports how long a report of 10,000 points takes from the start of loading until its first figure is laid out.
func BenchmarkOpen(b *testing.B) {
	s := studytest.New(1000, "uniform")
	for b.Loop() {
		took, err := time.ParseDuration(open(b, s, `figures[0].draw(); document.body.offsetHeight; document.title = performance.now() + 'ms'`))
		check(b, err)
		b.ReportMetric(took.Seconds(), "s/open")
	}
}

func TestHeatMapNamesRouters(t *testing.T) {
	s := studytest.New(1, "uniform")
	s.Curves[0].RouterNames = []string{"lab", "1", "core", "hall", "e", "f", "g", "h"}
	const script = `const map = document.querySelector('.heat canvas'), box = map.getBoundingClientRect();
map.dispatchEvent(new PointerEvent('pointermove', {clientX: box.x + 2, clientY: box.y + 2}));
document.title = [map.parentNode.textContent, byId('tip').textContent.split(',')[0]]`
	if got, want := open(t, s, script), "Routers lab to hall (stage 1),Router lab"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPageGivesTheBracketOfSaturation(t *testing.T) {
	if got, want := open(t, bracketed(), `document.title = document.querySelector('td:nth-child(3)').textContent`), "0.271 (0.16 to 0.3)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPageSaysWhatTheLatencyIs(t *testing.T) {
	s := &study.Study{Curves: []study.Curve{measured("a", 0, 0.25)}}
	if got := open(t, s, `document.title = byId('basis').textContent`); !strings.Contains(got, "at load 0.25") {
		t.Errorf("got %s", got)
	}
}

// rankedBy returns the rows' names after a click on a heading.
func rankedBy(t *testing.T, s *study.Study, heading string) string {
	t.Helper()
	return open(t, s, `[...document.querySelectorAll('th button')].find(button => button.textContent === '`+heading+`').click();
document.title = [...document.querySelectorAll('td:nth-child(2)')].map(cell => cell.textContent)`)
}

func TestAClickLetsNoLossyCurveWin(t *testing.T) {
	if got, want := rankedBy(t, race(), "Completion"), "quick,slow,broken,stuck"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoChannelsIsTheMostPerChannel(t *testing.T) {
	s := &study.Study{Curves: []study.Curve{measured("omega", 0, 0.5), measured("crossbar", 0, 0.25)}}
	s.Curves[0].Cost.Channels, s.Curves[1].Cost.Channels = big.NewInt(2), new(big.Int)
	checkCSV(t, s, "throughput_per_channel", "0.25", "inf")
	if got, want := rankedBy(t, s, "Per channel"), "crossbar,omega"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRunsThatDidNotEndAreMarked(t *testing.T) {
	s := race()
	s.Curves[1].Points[0].Result = sim.Result{Status: sim.Unconverged}
	checkCSV(t, s, "throughput_basis", "located", "located", "deadlock", "unfinished")
	if got, want := open(t, s, `document.title = [...document.querySelectorAll('td:nth-child(4)')].map(cell => cell.textContent)`), "–,–,†,?"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBarsHaveRoomForTheirNames(t *testing.T) {
	s := race()
	s.Curves[2].Label = "mesh, adaptive, vcs=2, buffer_flits=16, cut-through"
	s.Curves[3].Label = strings.Repeat("WIDE ", 30) + "name"
	const script = `const names = [...document.querySelectorAll('[data-kind=completion] .trace text')];
document.title = names.filter(name => name.getBBox().x >= 0).map(name => name.textContent).join('|')`
	if got, want := open(t, s, script), "broken|"+s.Curves[2].Label+"|"+s.Curves[3].Label; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBareLinesKeepTheirRings(t *testing.T) {
	s := studytest.New(200, "uniform")
	s.Curves[0].Points[3].Result.Status = sim.Unconverged
	const script = `figures[0].draw(); document.title = figures[0].charts.querySelectorAll('circle').length + ' ' + figures[0].more.textContent`
	if got := open(t, s, script); !strings.HasPrefix(got, "1 With so many points") {
		t.Errorf("got %s", got)
	}
}

func TestPageStaysReadable(t *testing.T) {
	s := studytest.New(2, "uniform")
	s.Curves[0].Label = strings.Repeat("a long name ", 20)
	s.Curves[0].LoadBound, s.Curves[0].Units = s.Curves[1].LoadBound, study.Units{TickPS: 10, FlitBits: 8}
	s.Curves[1].Units = study.Units{TickPS: 20, FlitBits: 8}
	s.Curves = append(s.Curves, s.Curves[1]) // a second seed
	const script = `const right = selector => document.querySelector(selector).getBoundingClientRect().right;
const bounds = [...figures[0].charts.querySelectorAll('.trace')].map(trace => trace.querySelectorAll('polygon')[2].getBBox());
document.title = [right('[aria-sort]') <= right('.scroll'), bounds[0].y - bounds[1].y > 5, document.querySelector('header p').textContent.split(' ·')[0]]`
	if got, want := open(t, s, script), "true,true,Curves: 2"; got != want {
		t.Errorf("the deciding column is seen, equal bounds are stacked, and the curves counted: got %s, want %s", got, want)
	}
}
