// Package report writes what a person reads of a study: its figures, a ranking, and one HTML
// file that holds them all and works offline.
package report

import (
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
)

// Options changes what [Write] writes.
type Options struct {
	// AllFigures draws the figures of every traffic, however many there are.
	AllFigures bool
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

// file is one file of the folder, not yet made.
type file struct {
	name string
	fill func(io.Writer, *figure.Renderer) error
}

// holding returns a file whose content is made whole.
func holding(name string, content func(*figure.Renderer) ([]byte, error)) file {
	return file{name, func(w io.Writer, r *figure.Renderer) error {
		data, err := content(r)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	}}
}

// Write puts the figures and the report into dir, which holds the study's results.csv.
func Write(ctx context.Context, dir string, s *study.Study, options Options) (Written, error) {
	results, err := os.ReadFile(filepath.Join(dir, "results.csv"))
	if err != nil {
		return Written{}, err
	}
	p := newPage(s, results)
	files := []file{{PageName, func(w io.Writer, _ *figure.Renderer) error { return p.html(w) }}}
	for _, d := range p.Downloads {
		if d.Name == rankingCSV || d.Name == rankingLaTeX {
			files = append(files, holding(d.Name, func(*figure.Renderer) ([]byte, error) { return d.Data, nil }))
		}
	}
	var written Written
	drawn := p.Traffics
	if !options.AllFigures {
		drawn = worthDrawing(drawn)
	}
	if len(drawn) < len(p.Traffics) {
		written.Notes = append(written.Notes, fmt.Sprintf(
			"Image files cover the first %d of %d traffics. The report shows all, and `dualnet report --all-figures DIR` draws them.", len(drawn), len(p.Traffics)))
	}
	for _, traffic := range drawn {
		for _, f := range traffic.Figures {
			for _, format := range figure.Formats() {
				files = append(files, holding(f.Name+"."+string(format), func(r *figure.Renderer) ([]byte, error) { return r.Render(&f, format) }))
			}
		}
	}
	for _, f := range files {
		written.Files = append(written.Files, f.name)
	}
	return written, writeAll(ctx, dir, files)
}

func writeAll(ctx context.Context, dir string, files []file) error {
	const worthACore = 30 // files, since each core's renderer takes time and memory to start
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), 1+len(files)/worthACore) {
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
