// Package store keeps an experiment's results in its folder, so that no finished point is lost
// or run twice.
//
// Each process appends to a journal of its own and reads all the others. So any number of runs,
// on any number of machines, can share a folder without a lock, and folders merge by copying.
package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"dualnet/experiments/study"
	"dualnet/sim"
	"dualnet/topology/setting"
)

// Format is the version of the files that this release writes. It reads this one and all before.
const Format = 3

// Folder is the store's name inside a results folder.
const Folder = "dualnet-store"

func newerFormat(path string, format int) error {
	return setting.LineErrorf(path, 0, "is in format %d, and this release reads up to %d; use a newer dualnet, or another folder", format, Format)
}

// Store is the records of one results folder. It is safe for concurrent use.
type Store struct {
	dir string // the results folder; empty if records are kept only in memory

	lines sync.Pool // of *bytes.Buffer

	mu       sync.Mutex
	index    map[string]location
	scanned  map[string]int64 // bytes read of each journal
	journal  *journal         // nil until the first record is put
	points   map[string]*study.Point
	searches map[string]*Search
	answers  map[string]*Answers

	failedLately map[string]bool // since Open
}

// Search is what load: auto found for a curve.
type Search struct {
	Saturation sim.Saturation `json:"saturation"`
	Loads      []float64      `json:"loads"`
}

// Answers is what is computed for a curve without simulation. A field is 0 if it is unknown.
type Answers struct {
	ZeroLoadLatency float64 `json:"zero_load_latency"`
	LoadBound       float64 `json:"load_bound"`
}

// Open reads the store of a results folder, which need not exist yet. It writes nothing.
// If dir is empty, the store keeps its records in memory.
func Open(dir string) (*Store, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() || errors.Is(err, syscall.ENOTDIR) {
		return nil, setting.LineErrorf(dir, 0, "is a file, or lies in one; name a folder for the results")
	}
	s := &Store{
		dir: dir, index: map[string]location{}, scanned: map[string]int64{}, failedLately: map[string]bool{},
		points: map[string]*study.Point{}, searches: map[string]*Search{}, answers: map[string]*Answers{},
	}
	s.lines.New = func() any { return new(bytes.Buffer) }
	err := s.Refresh()
	clear(s.failedLately)
	return s, err
}

// Path returns the path of a file inside the store.
func (s *Store) Path(names ...string) string {
	return filepath.Join(s.dir, Folder, filepath.Join(names...))
}

// Refresh reads the records that other processes have added.
func (s *Store) Refresh() error {
	if s.dir == "" {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	files, err := os.ReadDir(s.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for i := 0; err == nil && i < len(files); i++ {
		path := s.Path(files[i].Name())
		if !strings.HasSuffix(path, journalSuffix) || s.journal != nil && path == s.journal.file.Name() {
			continue
		}
		s.scanned[path], err = scan(path, s.scanned[path], func(key string, at location) {
			s.index[key] = at
			s.note(key)
		})
	}
	return err
}

// Close writes the records through to the disk. The store can still be used.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journal == nil {
		return nil
	}
	path, err := s.journal.file.Name(), s.journal.close()
	if info, statErr := os.Stat(path); statErr == nil {
		s.scanned[path] = info.Size()
	}
	s.journal = nil
	return err
}

func pointKey(curve string, load float64) string {
	return curve + "/" + strconv.FormatFloat(load, 'g', -1, 64)
}

// failedSuffix ends the key of a point whose status is failed.
const failedSuffix = "/failed"

// HasPoint reports whether a point need not be run. One that failed before the store was opened
// must, since the cause may have passed. A curve's key is a word without spaces.
func (s *Store) HasPoint(curve string, load float64) bool {
	return has(s, s.points, pointKey(curve, load))
}

// Point returns a stored point.
func (s *Store) Point(curve string, load float64) (study.Point, bool, error) {
	r := reading{Store: s}
	defer r.end()
	return r.point(curve, load)
}

func (r *reading) point(curve string, load float64) (study.Point, bool, error) {
	point, found, err := get(r, r.points, pointKey(curve, load), decodePoint)
	if found || err != nil {
		return point, found, err
	}
	return get(r, r.points, pointKey(curve, load)+failedSuffix, decodePoint)
}

// PutPoint stores a point.
func (s *Store) PutPoint(curve string, point study.Point) error {
	key := pointKey(curve, point.Load)
	if point.Result.Status == sim.Failed {
		key += failedSuffix
	}
	return put(s, s.points, key, point, encodePoint)
}

// note remembers a record's key if it is a failure's.
func (s *Store) note(key string) {
	if strings.HasSuffix(key, failedSuffix) {
		s.failedLately[key] = true
	}
}

const searchSuffix, answersSuffix = "/search", "/answers"

func (r *reading) search(curve string) (Search, bool, error) {
	return get(r, r.searches, curve+searchSuffix, decodeJSON)
}

// HasSearch reports whether a curve's search is stored.
func (s *Store) HasSearch(curve string) bool { return has(s, s.searches, curve+searchSuffix) }

// PutSearch stores a curve's search.
func (s *Store) PutSearch(curve string, search Search) error {
	return put(s, s.searches, curve+searchSuffix, search, encodeJSON)
}

// HasAnswers reports whether a curve's answers are stored.
func (s *Store) HasAnswers(curve string) bool { return has(s, s.answers, curve+answersSuffix) }

// PutAnswers stores a curve's answers.
func (s *Store) PutAnswers(curve string, answers Answers) error {
	return put(s, s.answers, curve+answersSuffix, answers, encodeJSON)
}

func has[T any](s *Store, held map[string]*T, key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, found := held[key]
	_, written := s.index[key]
	return found || written || len(s.failedLately) > 0 && s.failedLately[key+failedSuffix]
}

func get[T any](r *reading, held map[string]*T, key string, decode func([]byte, *T) error) (none T, _ bool, _ error) {
	r.mu.Lock()
	known, found := held[key]
	at, written := r.index[key]
	r.mu.Unlock()
	if found {
		return *known, true, nil
	} else if !written {
		return none, false, nil
	}
	var value T
	data, err := r.read(at)
	if err == nil {
		err = decode(data, &value)
	}
	if err != nil {
		return none, false, fmt.Errorf("reading a result from %s: %w", at.path, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	held[key] = &value
	return value, true, nil
}

func put[T any](s *Store, held map[string]*T, key string, value T, encode func(*bytes.Buffer, *T) error) error {
	if s.dir != "" {
		line := s.lines.Get().(*bytes.Buffer)
		defer s.lines.Put(line)
		line.Reset()
		err := encodeLine(line, key, &value, encode)
		if err == nil {
			err = s.write(line.Bytes())
		}
		if err != nil {
			return fmt.Errorf("storing a result: %w", err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	held[key] = &value
	s.note(key)
	return nil
}

func (s *Store) write(line []byte) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journal == nil {
		if s.journal, err = newJournal(s.Path()); err != nil {
			return err
		}
	}
	return s.journal.append(line)
}

// Len returns the number of records that were read from the folder.
func (s *Store) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.index)
}
