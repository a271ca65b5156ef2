package experiments

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"dualnet/experiments/report"
	"dualnet/experiments/runner"
	"dualnet/experiments/store"
	"dualnet/experiments/table"
)

// Report writes the figures and the report of the study that was last begun in a results folder,
// and returns the folder that they are in. It simulates nothing.
func Report(ctx context.Context, dir string, options report.Options) (string, report.Written, error) {
	records, err := store.Open(dir)
	if err != nil {
		return "", report.Written{}, err
	}
	manifest, err := records.Manifest()
	if err != nil {
		return "", report.Written{}, err
	}
	s, err := records.Study(manifest)
	if err != nil {
		return "", report.Written{}, err
	}
	if published(dir, s) && !records.Superseded(manifest) && complete(records, manifest) {
		written, err := amend(ctx, records, dir, s, options)
		return dir, written, err
	}
	if unlock, locked := records.Lock(); locked { // or a run that ends would move the folder away meanwhile
		defer unlock()
	}
	earlier, err := records.ClaimUnfinished(manifest)
	if err != nil {
		return "", report.Written{}, err
	}
	dir, s.Name = filepath.Join(dir, store.UnfinishedFolder), s.Name+" (unfinished)"
	tables := table.Tables{Study: s, Swept: manifest.Columns}
	if err := store.WriteFile(filepath.Join(dir, table.ResultsFile), tables.WriteResults); err != nil {
		return "", report.Written{}, err
	}
	written, err := report.Write(ctx, dir, s, options)
	return dir, noting(earlier, written), err
}

// amend adds the figures and the report to a folder's published files.
func amend(ctx context.Context, records *store.Store, dir string, s *Study, options report.Options) (written report.Written, err error) {
	options.ResultsDir = dir
	earlier, err := records.Amend(func(stage string) (err error) {
		written, err = report.Write(ctx, stage, s, options)
		return err
	})
	return noting(earlier, written), err
}

// noting adds a note of the folder to which files were moved, if any were.
func noting(earlier string, written report.Written) report.Written {
	if earlier != "" {
		written.Notes = append(written.Notes, "The files that this replaces are in "+earlier+".")
	}
	return written
}

// published reports whether a folder's tables are those of the study's config.
func published(dir string, s *Study) bool {
	config, _ := os.ReadFile(filepath.Join(dir, runner.ResolvedFile)) // it is absent until a run ends
	_, err := os.Stat(filepath.Join(dir, table.ResultsFile))
	return err == nil && string(config) == s.Config
}

func complete(records *store.Store, manifest *store.Manifest) bool {
	for i := range manifest.Curves {
		planned := &manifest.Curves[i]
		loads, err := records.Loads(planned)
		lacking := func(load float64) bool {
			_, found, _ := records.Point(planned.Key, load) // it has been read once
			return !found
		}
		if err != nil || loads == nil || slices.ContainsFunc(loads, lacking) || planned.Loads == nil && !records.HasSearch(planned.Key) {
			return false
		}
	}
	return true
}
