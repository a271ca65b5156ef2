package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"dualnet/experiments/study"
	"dualnet/sim"
	"dualnet/topology/setting"
)

const manifestFile = "study.json"

// Manifest says which records make up a study, so that it opens without its config or its input files.
type Manifest struct {
	Format  int       `json:"format"`
	Model   string    `json:"model"`
	Name    string    `json:"name"`
	Config  string    `json:"config"`
	Columns []string  `json:"columns,omitempty"`
	Curves  []Planned `json:"curves"`

	written fs.FileInfo // nil until it is put
}

// Planned is a curve without its results.
type Planned struct {
	Key   string      `json:"key"`
	About study.Curve `json:"about"`
	Loads []float64   `json:"loads"`          // nil if a search chooses them
	Lead  string      `json:"lead,omitempty"` // the key of that search's curve, if it is another
	// Devices is the present name of the device set. A point may have been stored under that of another file with the same content.
	Devices string `json:"devices,omitempty"`
}

// PutManifest makes a study the folder's current one.
func (s *Store) PutManifest(m *Manifest) error {
	if s.dir == "" {
		return nil
	}
	path := s.Path(manifestFile)
	if info, err := os.Stat(path); err == nil && m.written != nil && os.SameFile(info, m.written) && info.ModTime().Equal(m.written.ModTime()) {
		return nil
	}
	m.Format = Format
	err := WriteFile(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(m) })
	if err == nil {
		m.written, err = os.Stat(path)
	}
	return err
}

// Manifest returns the folder's current study.
func (s *Store) Manifest() (*Manifest, error) {
	path := s.Path(manifestFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, setting.LineErrorf(s.dir, 0, "holds no study; name the folder that 'dualnet run' wrote")
	} else if err != nil {
		return nil, err
	}
	var m Manifest
	err = json.Unmarshal(data, &m)
	if m.Format > Format {
		return nil, newerFormat(path, m.Format)
	} else if err != nil {
		return nil, setting.LineErrorf(path, 0, "is damaged (%v); 'dualnet run' with the same config writes it again, and keeps the stored points", err)
	}
	return &m, nil
}

// Loads returns a curve's loads, or nil if the search that chooses them has not ended.
func (s *Store) Loads(curve *Planned) ([]float64, error) {
	r := reading{Store: s}
	defer r.end()
	return r.loads(curve)
}

func (r *reading) loads(curve *Planned) ([]float64, error) {
	if curve.Loads != nil {
		return curve.Loads, nil
	}
	search, _, err := r.search(cmp.Or(curve.Lead, curve.Key))
	return search.Loads, err
}

// Study returns a manifest's curves with those of their points that are stored.
func (s *Store) Study(m *Manifest) (*study.Study, error) {
	result := &study.Study{Name: m.Name, Config: m.Config, Curves: make([]study.Curve, len(m.Curves))}
	var group errgroup.Group // decoding is most of the time that a finished study takes to open
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() (err error) {
			r := reading{Store: s}
			defer r.end()
			for i := first; i < len(m.Curves) && err == nil; i += workers {
				result.Curves[i], err = r.curve(&m.Curves[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return result, nil
}

func (r *reading) curve(planned *Planned) (study.Curve, error) {
	curve := planned.About
	answers, _, err := get(r, r.answers, planned.Key+answersSuffix, decodeJSON)
	if err != nil {
		return curve, err
	}
	curve.ZeroLoadLatency, curve.LoadBound = answers.ZeroLoadLatency, answers.LoadBound
	loads, err := r.loads(planned)
	if err != nil {
		return curve, err
	}
	for _, load := range loads {
		point, found, err := r.point(planned.Key, load)
		if err != nil {
			return curve, err
		} else if found {
			if point.Power != nil && planned.Devices != "" {
				point.Power = new(*point.Power)
				point.Power.Devices = planned.Devices
			}
			curve.Points = append(slices.Grow(curve.Points, len(loads)-len(curve.Points)), point)
		}
	}
	if planned.Loads != nil {
		curve.Saturation = bracket(&curve)
		return curve, nil
	}
	search, _, err := r.search(planned.Key)
	if search.Saturation.High > 0 {
		curve.Saturation = bounded(search.Saturation, curve.LoadBound)
	}
	if halt := search.Saturation.Halt; halt != nil && !slices.Contains(loads, halt.Load) {
		at, _ := slices.BinarySearchFunc(curve.Points, halt.Load, func(p study.Point, load float64) int { return cmp.Compare(p.Load, load) })
		curve.Points = slices.Insert(curve.Points, at, study.Point{Load: halt.Load, Result: halt.Result})
	}
	refutes := func(p study.Point) bool {
		return p.Result.Status == sim.Deadlocked && p.Load < search.Saturation.High || p.Result.Status == sim.Saturated && p.Load < search.Saturation.Low
	}
	if slices.ContainsFunc(curve.Points, refutes) { // the search's runs were lucky, or too short
		curve.Saturation = bracket(&curve)
	}
	if collapsed := search.Saturation.Collapsed; collapsed > 0 && curve.Saturation != nil { // no run proves that a higher load lasts
		curve.Saturation.Low, curve.Saturation.Collapsed = min(curve.Saturation.Low, collapsed), collapsed
	}
	return curve, err
}

// bounded cuts a search's estimate and interval off at the computed bound. A bound below a load that
// was carried is 0 for unknown, or does not hold because packets are given up.
func bounded(found sim.Saturation, bound float64) *sim.Saturation {
	if bound > found.Low {
		found.Load, found.High = min(found.Load, bound), min(found.High, bound)
	}
	return &found
}

// bracket returns what the statuses of listed loads say of the saturation load, or nil if they do not enclose it.
func bracket(curve *study.Curve) *sim.Saturation {
	var found sim.Saturation
	const leastYield = 1e-9
	var first, steady *study.Point // at High, and at Low
	for i, p := range curve.Points {
		if status := p.Result.Status; (status == sim.Saturated || status == sim.Deadlocked) && (found.High == 0 || p.Load < found.High) {
			found.High, first = p.Load, &curve.Points[i]
		}
	}
	for i, p := range curve.Points {
		if p.Result.Status == sim.OK && p.Load < found.High && p.Load > found.Low {
			found.Low, steady = p.Load, &curve.Points[i]
		}
	}
	if found.Low == 0 {
		return nil
	}
	// What an overloaded network accepts is the best guess, unless overload has made it collapse.
	if found.Load = found.Low; first.Result.Status == sim.Saturated {
		guess := min(first.Result.Accepted/max(curve.Yield(steady), leastYield), found.High, curve.MostCarried(first), onset(curve.Points, first))
		found.Load = max(found.Low, guess)
	}
	return &found
}

// onset extends the backlog's growth at the first saturated point and the next to the load at which it is zero, or returns +Inf.
// It is for a throughput that clearly goes on rising, since only a few queues are overloaded.
func onset(points []study.Point, first *study.Point) float64 {
	growth := func(p *study.Point) float64 { return p.Result.Offered - p.Result.Accepted - p.Result.Lost }
	var next *study.Point
	for i, p := range points {
		if p.Result.Status == sim.Saturated && p.Load > first.Load && (next == nil || p.Load < next.Load) {
			next = &points[i]
		}
	}
	if next == nil || growth(first) <= 0 || growth(next) <= growth(first) {
		return math.Inf(1)
	}
	if a, b := &first.Result, &next.Result; b.Accepted-a.Accepted <= 2*(a.AcceptedCI95+b.AcceptedCI95) {
		return math.Inf(1)
	}
	return first.Load - growth(first)*(next.Load-first.Load)/(growth(next)-growth(first))
}
