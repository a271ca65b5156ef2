//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"dualnet/experiments"
	"dualnet/experiments/booksim"
)

// drill is a workload's part in a profile. The compiler tunes what is hot in the whole, so each gets a set time.
type drill struct {
	name, config string
	dir          string // of the files that the config names
	allowed      time.Duration
}

// endless is more ticks than any drill has time for.
const endless = 1 << 28

// record runs the workloads of the tables in this process, and writes the CPU profile that guides the compiler.
func (b *bench) record(ctx context.Context, path string) error {
	var drills []drill
	for _, prepare := range []func() ([]drill, error){b.targetDrills, b.featureDrills, b.traceDrills} {
		more, err := prepare()
		if err != nil {
			return err
		}
		drills = append(drills, more...)
	}
	var samples bytes.Buffer
	if err := pprof.StartCPUProfile(&samples); err != nil {
		return err
	}
	err := b.runDrills(ctx, drills)
	if pprof.StopCPUProfile(); err != nil {
		return err
	}
	return saveProfile(path, &samples)
}

// saveProfile leaves out the addresses and files of this program, which the compiler does not read.
func saveProfile(path string, samples io.Reader) error {
	p, err := profile.Parse(samples)
	if err != nil {
		return err
	}
	p.Mapping = nil
	for _, location := range p.Location {
		location.Mapping, location.Address = nil, 0
	}
	var saved bytes.Buffer
	if err := p.Compact().Write(&saved); err != nil {
		return err
	}
	return os.WriteFile(path, saved.Bytes(), 0o666)
}

func (b *bench) targetDrills() ([]drill, error) {
	const each = 2 * time.Second
	var drills []drill
	for _, w := range workloads() {
		imported, err := booksim.Import(w.name, []byte(w.bookSimConfig(endless)), booksim.Options{})
		if err != nil {
			return nil, err
		}
		drills = append(drills, drill{w.name, string(imported.Config), b.dir, each})
		if w.cnsimCycles > 0 {
			drills = append(drills, drill{w.name, w.cutThrough().config(endless), b.dir, each})
		}
	}
	for _, router := range scaledRouters() {
		for _, load := range scaledLoads() {
			drills = append(drills, drill{router, omega(65536, router, load).config(endless), b.dir, each})
		}
	}
	for _, c := range cascades() {
		drills = append(drills, drill{c.name, c.point().config(endless), b.dir, 3 * each})
	}
	return drills, nil
}

func (b *bench) featureDrills() ([]drill, error) {
	var drills []drill
	for _, f := range slices.Concat(featureList(), overloads()) {
		for _, s := range scales() {
			if !f.fits(s) || b.skips(f.name) {
				continue
			}
			p, err := f.at(s, b.dir)
			if err != nil {
				return nil, err
			}
			drills = append(drills, drill{f.name, p.config(endless), b.dir, 400 * time.Millisecond})
		}
	}
	return drills, nil
}

func (b *bench) traceDrills() ([]drill, error) {
	var drills []drill
	for _, shape := range traceShapes() {
		if b.skips(shape.name) {
			continue
		}
		dir, err := os.MkdirTemp(b.dir, "trace")
		if err == nil {
			err = shape.save(filepath.Join(dir, traceFile), b.ticks(4_000_000))
		}
		if err != nil {
			return nil, err
		}
		drills = append(drills, drill{shape.name, shape.config(tracedDual), dir, 2 * time.Second})
	}
	return drills, nil
}

// runDrills runs each on one core, until it ends or its time is up.
func (b *bench) runDrills(ctx context.Context, drills []drill) error {
	for _, d := range drills {
		if b.skips(d.name) {
			continue
		}
		path := filepath.Join(d.dir, "own.yaml")
		if err := os.WriteFile(path, []byte(d.config), 0o666); err != nil {
			return err
		}
		experiment, err := experiments.Load(path)
		if err == nil {
			limited, stop := context.WithTimeout(ctx, time.Duration(b.work*float64(d.allowed)))
			_, err = experiments.Run(limited, experiment, experiments.Options{Jobs: 1})
			stop()
		}
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("%s: %w", d.name, err)
		}
	}
	return nil
}
