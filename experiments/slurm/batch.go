package slurm

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rs/zerolog"

	"dualnet/experiments/config"
	"dualnet/experiments/runner"
	"dualnet/experiments/store"
	"dualnet/topology/catalog"
)

// A batch's folder is named as its job is, and holds these files and one log for each task.
const (
	batchPrefix = "dualnet-"
	batchFile   = "batch.json"
	scriptFile  = "job.sh"
	endedFile   = "ended" // no task is left, so that nobody need ask Slurm again
)

// script gets the program and the batch's folder as arguments, so that no text of the user's is ever shell code.
const script = `#!/bin/sh
exec "$1" task "$2" "$SLURM_ARRAY_TASK_ID"
`

// batch is one job array. It holds the config itself, which the user may edit while the tasks wait.
type batch struct {
	Source config.Source   `json:"source"`
	Dir    string          `json:"dir"` // the results folder
	Cores  int             `json:"cores"`
	Tasks  [][]runner.Unit `json:"tasks"`
}

// write makes a new folder for the batch under root, and returns its name.
func (b *batch) write(root string) (string, error) {
	name := batchPrefix + strings.ToLower(rand.Text()[:12])
	err := store.WriteFile(filepath.Join(root, name, batchFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(b) })
	if err != nil {
		return "", err
	}
	return name, os.WriteFile(filepath.Join(root, name, scriptFile), []byte(script), 0o666)
}

func readBatch(folder string) (*batch, error) {
	data, err := os.ReadFile(filepath.Join(folder, batchFile))
	if err != nil {
		return nil, err
	}
	var b batch
	return &b, json.Unmarshal(data, &b)
}

// RunTask runs one task of the batch in a folder. Slurm calls it, through 'dualnet task'.
func RunTask(ctx context.Context, folder, index string, log zerolog.Logger) error {
	b, err := readBatch(folder)
	if err != nil {
		return err
	}
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(b.Tasks) {
		return fmt.Errorf("the batch has no task %q", index)
	}
	experiment, err := config.Plan(b.Source, config.Options{Topologies: catalog.Builtin()})
	if err != nil {
		return err
	}
	r, err := runner.New(experiment, runner.Options{Dir: b.Dir, Jobs: b.Cores, LightestFirst: true, Log: log})
	if err != nil {
		return err
	}
	for _, u := range b.Tasks[i] {
		if !r.Owns(u) {
			return errors.New("the program, or a file that the config names, has changed since the job was submitted; submit it again")
		}
	}
	return r.Simulate(ctx, b.Tasks[i])
}
