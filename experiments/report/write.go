// Package report writes what a person reads of a study: its figures, a ranking, and one HTML
// file that holds them all and works offline.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"dualnet/experiments/figure"
	"dualnet/experiments/study"
	"dualnet/experiments/table"
)

// Options changes what [Write] writes.
type Options struct {
	// AllFigures draws the figures of every traffic in every format, however many there are.
	AllFigures bool
	// AwaitResults, if not nil, returns when results.csv is whole, so that the tables can be written meanwhile.
	AwaitResults func()
	// ResultsDir holds results.csv, if the folder that is written does not.
	ResultsDir string
}

// Written is what [Write] did.
type Written struct {
	Files []string // in the folder
	Notes []string // for the user
}

// PageName is the report's file.
const PageName = "report.html"

const (
	rankingCSV   = "ranking.csv"
	rankingLaTeX = "ranking.tex"
)

// Tables returns the names of the report's files that are tables.
func Tables() []string { return []string{rankingCSV, rankingLaTeX} }

// These keep drawing from outlasting the simulation of a wide sweep.
const mostTraffics, mostCurves = 24, 600

// worthDrawing returns the first traffics, up to those limits.
func worthDrawing(traffics []traffic) []traffic {
	curves := 0
	for i, t := range traffics {
		if i == mostTraffics || curves >= mostCurves {
			return traffics[:i]
		}
		curves += len(t.Curves)
	}
	return traffics
}

// inAllFormats returns how many traffics get more than an SVG file, which is by far the quickest to draw.
// Thousands of short points would otherwise be simulated in little longer than they are drawn.
func inAllFormats(s *study.Study) int {
	const manyPoints, packetsEach = 2000, 100_000_000
	points, packets := 0, int64(0)
	for _, curve := range s.Curves {
		for i := range curve.Points {
			points, packets = points+1, packets+curve.Points[i].Result.Work.Packets
		}
	}
	if points <= manyPoints {
		return mostTraffics
	}
	return int(min(mostTraffics, 1+packets/packetsEach))
}

// images returns the image files of a page, and a note if they are not all.
func (o Options) images(p *page, s *study.Study) (files []file, notes []string) {
	drawn, whole := p.Traffics, len(p.Traffics)
	if !o.AllFigures {
		drawn, whole = worthDrawing(drawn), inAllFormats(s)
	}
	for _, format := range figure.Formats() {
		for i, traffic := range drawn {
			for _, f := range traffic.Figures {
				if i < whole || format == figure.SVG {
					files = append(files, image(&f, format))
				}
			}
		}
	}
	const rest = "The report shows all, and `dualnet report --all-figures DIR` draws them."
	if whole < len(drawn) {
		notes = append(notes, fmt.Sprintf("Of %d traffics, SVG files cover the first %d, and PNG and PDF files the first %d. %s", len(p.Traffics), len(drawn), whole, rest))
	} else if len(drawn) < len(p.Traffics) {
		notes = append(notes, fmt.Sprintf("Image files cover the first %d of %d traffics. %s", len(drawn), len(p.Traffics), rest))
	}
	return files, notes
}

// file is one file of the folder, not yet made.
type file struct {
	name string
	fill func(io.Writer, *figure.Renderer) error
}

// image returns a figure's file.
func image(f *figure.Figure, format figure.Format) file {
	return file{f.Name + "." + string(format), func(w io.Writer, r *figure.Renderer) error {
		data, err := r.Render(f, format)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}}
}

// copyResults writes the results.csv of a folder, once that is whole.
func (o Options) copyResults(w io.Writer, dir string) error {
	if o.AwaitResults != nil {
		o.AwaitResults()
	}
	results, err := os.Open(filepath.Join(cmp.Or(o.ResultsDir, dir), table.ResultsFile))
	if err != nil {
		return err
	}
	_, err = io.Copy(w, results)
	return errors.Join(err, results.Close())
}

// Write puts the figures and the report into dir, which holds the study's results.csv.
func Write(ctx context.Context, dir string, s *study.Study, options Options) (Written, error) {
	p := newPage(s, func(w io.Writer) error { return options.copyResults(w, dir) })
	files := []file{{PageName, func(w io.Writer, _ *figure.Renderer) error { return p.html(w) }}}
	for _, d := range p.Downloads {
		if d.name == rankingCSV || d.name == rankingLaTeX {
			files = append(files, file{d.name, func(w io.Writer, _ *figure.Renderer) error { return d.write(w) }})
		}
	}
	images, notes := options.images(p, s)
	files = append(files, images...)
	written := Written{Notes: notes}
	for _, f := range files {
		written.Files = append(written.Files, f.name)
	}
	return written, writeAll(ctx, dir, files, renderersFor(s, len(files)))
}

// renderersFor returns how many are worth the time and memory that each takes to start.
func renderersFor(s *study.Study, files int) int {
	const filesEach, pointsEach = 30, 1000
	points := 0
	for i := range s.Curves {
		points += len(s.Curves[i].Points)
	}
	return min(runtime.GOMAXPROCS(0), files, 1+files/filesEach+points/pointsEach)
}

func writeAll(ctx context.Context, dir string, files []file, renderers int) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range renderers {
		group.Go(func() error {
			var renderer figure.Renderer
			for i := taken.Add(1) - 1; i < int64(len(files)); i = taken.Add(1) - 1 {
				if err := files[i].write(ctx, dir, &renderer); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (f file) write(ctx context.Context, dir string, renderer *figure.Renderer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	out, err := os.Create(filepath.Join(dir, f.name))
	if err != nil {
		return err
	}
	if err := errors.Join(f.fill(out, renderer), out.Close()); err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return nil
}
