package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"dualnet/experiments/store"
	"dualnet/sim"
)

// packetLog returns the name of a point's packet log in the results folder, or "" if it has none.
// It follows from the point's key, so that no other point can replace the file.
func (r *Runner) packetLog(curve int, load float64) string {
	if !r.Experiment.Curves[curve].PacketLog || r.Options.Dir == "" {
		return ""
	}
	return fmt.Sprintf("packets/%.16s-%g.csv", r.manifest.Curves[curve].Key, load)
}

// storedLog is packetLog for a row of the results. One that a search has added has no log.
func (r *Runner) storedLog(curve int, load float64) string {
	name, planned := r.packetLog(curve, load), &r.manifest.Curves[curve]
	if name == "" || !r.Store.HasPoint(planned.Key, load) {
		return ""
	}
	if loads, _ := r.Store.Loads(planned); !slices.Contains(loads, load) { // they have been read once
		return ""
	}
	return name
}

// runLogged runs a curve's job, and writes its packet log if it has one. It fails, and leaves no log, if an input file has changed.
func (r *Runner) runLogged(ctx context.Context, curve int, job sim.Job) (result sim.Result, err error) {
	run := func(ctx context.Context) (err error) {
		result, err = sim.Run(ctx, job)
		return cmp.Or(err, r.Experiment.Curves[curve].CheckFiles())
	}
	name := r.packetLog(curve, job.Load)
	if name == "" {
		err = run(ctx)
		return result, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err = store.WriteOnce(filepath.Join(r.Options.Dir, name), func(w io.Writer) (err error) {
		line := []byte("fate,src,dst,flits,created,started,arrived,latency,hops,attempts,word\n")
		write := func() {
			if _, err := w.Write(line); err != nil {
				stop(err)
			}
		}
		write()
		job.Log = func(record sim.Record) {
			line = appendRecord(line[:0], &record)
			write()
		}
		if err = run(ctx); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	})
	return result, err
}

func appendRecord(line []byte, r *sim.Record) []byte {
	number := func(n int64, known bool) {
		if line = append(line, ','); known {
			line = strconv.AppendInt(line, n, 10)
		}
	}
	delivered := r.Fate == sim.Delivered
	line = append(line, r.Fate...)
	number(int64(r.Packet.Src), true)
	number(int64(r.Sink), r.Sink >= 0)
	number(int64(r.Packet.Flits), true)
	number(r.Packet.Created, true)
	number(r.Started, delivered)
	number(r.Arrived, delivered)
	number(r.Arrived-r.Packet.Created, delivered)
	number(int64(r.Hops), delivered)
	number(int64(r.Attempts), true)
	number(r.Word, delivered)
	return append(line, '\n')
}
