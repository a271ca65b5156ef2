package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"dualnet/sim"
	"dualnet/topology/setting"
	"dualnet/traffic"
)

// identity digests the settings that affect the variant's results, and returns the files among them.
func (v *variant) identity(known inputs) (digest string, files []*input, err error) {
	text := make([]byte, 0, 1024)
	for r := range v.settings.values {
		if len(r.texts) == 0 || !v.affectsResult(r.key) {
			continue
		}
		text = append(append(text, '\n'), r.key...)
		for _, item := range r.texts {
			if r.file {
				file, err := known.read(item)
				if err != nil {
					return "", nil, v.locate(setting.Errorf(r.key, "cannot read %s: %v", item, cause(err)))
				}
				item, files = file.digest, append(files, file)
			}
			text = append(append(text, 0), item...)
		}
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:]), files, nil
}

// input is a file that a config names, as it was before anything was read from it.
type input struct {
	path   string
	info   fs.FileInfo
	digest string // empty until it is needed
}

func (file *input) changed() bool {
	now, err := os.Stat(file.path)
	return err != nil || now.Size() != file.info.Size() || !now.ModTime().Equal(file.info.ModTime())
}

// inputs holds each file by its path.
type inputs map[string]*input

func (out *outline) inputs() inputs {
	known := inputs{}
	for _, c := range slices.Concat(out.axes()...) {
		for _, file := range c.files {
			known[file.path] = file
		}
	}
	return known
}

// read returns a file with its digest, which is that of what the variants were planned from.
func (known inputs) read(path string) (*input, error) {
	in := known[path]
	if in == nil { // a design has named it
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		in = &input{path: path, info: info}
		known[path] = in
	} else if in.digest != "" {
		return in, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if in.digest, err = digestOf(file, in.info.Size()); err == nil && in.changed() {
		err = errors.New("it has changed meanwhile; start the run again")
	}
	return in, err
}

// digestOf hashes a file piece by piece on all cores, since a long trace takes little longer to check.
func digestOf(file *os.File, size int64) (string, error) {
	const piece = 16 << 20
	sums := make([]uint64, size/piece+1)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range sums {
		group.Go(func() error {
			hash := xxhash.New()
			_, err := io.Copy(hash, io.NewSectionReader(file, int64(i)*piece, piece))
			sums[i] = hash.Sum64()
			return err
		})
	}
	err := group.Wait()
	return fmt.Sprint(sums), err
}

// outlook is what a job's results depend on, but for the load.
type outlook struct {
	model      sim.Model
	traffic    traffic.Plan
	flow       sim.Flow
	seed       uint64
	length     sim.Length
	pointedTo  [3]int64 // by those two
	lastChange int64
}

func outlookOf(job *sim.Job) outlook {
	pointedTo := [3]int64{*cmp.Or(job.Length.WarmupTicks, new(int64)), int64(*cmp.Or(job.Flow.RouterTicks, new(int))), int64(*cmp.Or(job.Flow.LinkTicks, new(int)))}
	return outlook{job.Model, job.Traffic, job.Flow, job.Seed, job.Length, pointedTo, job.LastChange}
}

// Edited reports whether a program has changed the curve's Job, which its Identity then no longer describes.
func (c *Curve) Edited() bool { return outlookOf(&c.Job) != c.planned }

// CheckFiles returns an error if a file has changed since the curve's identity was taken, so that
// a result may not belong to that identity.
func (c *Curve) CheckFiles() error {
	for _, file := range c.files {
		if file.changed() {
			return fmt.Errorf("%s has changed during the run; start the run again", file.path)
		}
	}
	return nil
}

// Files returns the paths of the files on which the results depend.
func (e *Experiment) Files() []string {
	paths := map[string]bool{}
	for _, curve := range e.Curves {
		for _, file := range curve.files {
			paths[file.path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}
