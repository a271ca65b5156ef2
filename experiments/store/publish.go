package store

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// EarlierFolder is where Publish keeps the files that it replaces, in a numbered folder each time.
const EarlierFolder = "earlier"

// UnfinishedFolder takes the report of a study that has not ended, which must not mix with an earlier study's files.
// Publish counts it among those that it replaces.
const UnfinishedFolder = "unfinished"

const (
	publishedFile       = "published.txt"
	stampFile           = "published.sum"
	unfinishedStampFile = "unfinished.sum"
	stagePrefix         = "stage-"
)

// Publish calls write with an empty folder, and moves a study's files from there into the results
// folder. It destroys nothing: a different file of the same name goes to a new folder, which it
// returns ("" if there is none), and with it those that an earlier call published and this one does not.
func (s *Store) Publish(m *Manifest, write func(dir string) error) (earlier string, err error) {
	return s.stage(write, func(stage string, names []string) (earlier string, err error) {
		if earlier, err = s.replace(stage, names, true); err == nil {
			err = writeText(s.Path(stampFile), m.stamp())
		}
		return earlier, err
	})
}

// Amend is like Publish for more files of the study that was last published, whose others stay.
func (s *Store) Amend(write func(dir string) error) (earlier string, err error) {
	return s.stage(write, func(stage string, names []string) (string, error) { return s.replace(stage, names, false) })
}

// Superseded reports whether the files that were last published are known to come from other records than a study's.
func (s *Store) Superseded(m *Manifest) bool {
	stamp, err := os.ReadFile(s.Path(stampFile))
	return err == nil && string(stamp) != m.stamp()
}

// ClaimUnfinished readies UnfinishedFolder for a study. It moves another study's to a new folder, which it returns.
func (s *Store) ClaimUnfinished(m *Manifest) (earlier string, err error) {
	stamp, path := m.stamp()+"\n"+m.Config, s.Path(unfinishedStampFile)
	if claimed, _ := os.ReadFile(path); string(claimed) == stamp { // none is there the first time
		return "", nil
	}
	keeper := keeper{dir: s.dir}
	if err := keeper.keepOne(UnfinishedFolder); err != nil {
		return keeper.earlier, err
	}
	return keeper.earlier, writeText(path, stamp)
}

// stamp digests the keys, which cover the model and the input files.
func (m *Manifest) stamp() string {
	hash := sha256.New()
	for i := range m.Curves {
		hash.Write([]byte(m.Curves[i].Key))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Lock keeps other processes from publishing. Some cluster file systems have no locks; each file still appears whole there.
func (s *Store) Lock() (unlock func(), locked bool) {
	unlock, err := lockedfile.MutexAt(s.Path("lock")).Lock()
	return unlock, err == nil
}

// stage has files written to a new folder and then installed, while no other process does so.
func (s *Store) stage(write func(dir string) error, install func(stage string, names []string) (string, error)) (earlier string, err error) {
	if err := os.MkdirAll(s.Path(), 0o777); err != nil {
		return "", err
	}
	if unlock, locked := s.Lock(); locked {
		defer unlock()
		s.removeStages()
	}
	stage := s.Path(stagePrefix + rand.Text())
	if err := os.Mkdir(stage, 0o777); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	if err := write(stage); err != nil {
		return "", err
	}
	names, err := fileNames(stage)
	if err != nil {
		return "", err
	}
	return install(stage, names)
}

// replace moves out all that is stale before it moves anything in, so that a kill never leaves two studies' files mixed.
// If the files are a whole study's and any has changed, all earlier ones are stale.
func (s *Store) replace(stage string, names []string, whole bool) (earlier string, err error) {
	fresh := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return sameContent(filepath.Join(stage, name), filepath.Join(s.dir, name))
	})
	before, _ := os.ReadFile(s.Path(publishedFile)) // none is there the first time
	listed := strings.Split(string(before), "\n")
	missed := slices.ContainsFunc(fresh, func(name string) bool { return slices.Contains(listed, name) }) // it may have been removed
	dropped := slices.DeleteFunc(listed, func(name string) bool {
		return !filepath.IsLocal(name) || slices.Contains(names, name)
	})
	keeper := keeper{dir: s.dir}
	if err := keeper.keep(fresh); err != nil {
		return keeper.earlier, err
	}
	if keeper.earlier == "" && !missed || !whole {
		names = append(names, dropped...)
	} else if err := keeper.keep(dropped); err != nil {
		return keeper.earlier, err
	}
	if err := keeper.keepOne(UnfinishedFolder); err != nil {
		return keeper.earlier, err
	}
	err = writeText(s.Path(publishedFile), strings.Join(names, "\n"))
	for i := 0; err == nil && i < len(fresh); i++ {
		err = move(filepath.Join(stage, fresh[i]), filepath.Join(s.dir, fresh[i]))
	}
	return keeper.earlier, err
}

// removeStages removes what a killed Publish left.
func (s *Store) removeStages() {
	entries, _ := os.ReadDir(s.Path())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagePrefix) {
			_ = os.RemoveAll(s.Path(entry.Name()))
		}
	}
}

func fileNames(dir string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func sameContent(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil || infoA.Size() != infoB.Size() {
		return false
	}
	dataA, errA := os.ReadFile(a)
	dataB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(dataA, dataB)
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// keeper moves files of a results folder out of the way.
type keeper struct{ dir, earlier string }

func (k *keeper) keep(names []string) (err error) {
	for i := 0; err == nil && i < len(names); i++ {
		err = k.keepOne(names[i])
	}
	return err
}

func (k *keeper) keepOne(name string) error {
	path := filepath.Join(k.dir, name)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(k.dir, EarlierFolder), 0o777); err != nil {
		return err
	}
	for n := 1; k.earlier == ""; n++ {
		folder := filepath.Join(k.dir, EarlierFolder, strconv.Itoa(n))
		if err := os.Mkdir(folder, 0o777); err == nil {
			k.earlier = folder
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return move(path, filepath.Join(k.earlier, name))
}
