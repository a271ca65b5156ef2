package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"

	"dualnet/sim"
)

// DetailRows is the most rows that a table of detail has, unless all are asked for.
const DetailRows = 250_000

// detail is a table with several rows for each point.
type detail struct {
	file, header string
	size         func(row) int
	write        func(row, *lines)
}

func details() []detail {
	return []detail{
		{"sources.csv", "source,offered,accepted,latency_mean", func(r row) int { return len(r.Result.Sources) }, writeSources},
		{"links.csv", "router,stage,output,flits_per_tick", func(r row) int { return len(r.Result.ChannelLoads) }, writeLinks},
		bars("latencies.csv", "from_ticks,to_ticks,packets", func(r row) []sim.Count {
			if r.Result.Latency == nil {
				return nil
			}
			return r.Result.Latency.Histogram
		}),
		bars("attempts.csv", "from_attempts,to_attempts,packets", func(r row) []sim.Count {
			if r.Switching.Buffered() { // every packet takes one
				return nil
			}
			return r.Result.Attempts
		}),
		{"losses.csv", "stage,layer,cause,attempts", func(r row) int { return len(r.Result.Counters.Losses) }, writeLosses},
		{"deadlocks.csv", "src,dst,router,output,vc", func(r row) int { return len(r.Result.Deadlock) }, writeDeadlock},
	}
}

func (t Tables) writeDetails(dir string) (notes []string, err error) {
	rows := t.rows()
	for _, d := range details() {
		size := 0
		for _, r := range rows {
			size += d.size(r)
		}
		if size > DetailRows && !t.AllDetails {
			notes = append(notes, fmt.Sprintf("%s would have %d rows; the same command with --details writes it from the stored points", d.file, size))
		} else if size > 0 {
			if err := create(dir, d.file, func(w io.Writer) error { return d.writeAll(w, rows) }); err != nil {
				return nil, err
			}
		}
	}
	return notes, nil
}

func (d detail) writeAll(w io.Writer, rows []row) error {
	out := &lines{Writer: bufio.NewWriterSize(w, 1<<16)}
	_, _ = fmt.Fprintf(out, "point,curve,traffic,load,seed,%s\n", d.header) // Flush reports errors
	out.quoter = csv.NewWriter(&out.quoted)
	for i, r := range rows {
		if d.size(r) > 0 {
			out.point = append(out.point[:0], out.quote(integer(i+1), Text(r.Label), Text(r.Traffic), load(r.Load), strconv.FormatUint(r.Seed, 10))...)
			d.write(r, out)
		}
	}
	return out.Flush()
}

// lines writes rows that begin with the same cells, without allocating.
type lines struct {
	*bufio.Writer
	point, line []byte
	quoter      *csv.Writer // into quoted
	quoted      bytes.Buffer
}

func (l *lines) begin(cells ...int64) {
	l.line = append(l.line[:0], l.point...)
	l.integers(cells...)
}

func (l *lines) integers(cells ...int64) {
	for _, n := range cells {
		l.line = strconv.AppendInt(append(l.line, ','), n, 10)
	}
}

func (l *lines) float(x float32) {
	l.line = strconv.AppendFloat(append(l.line, ','), float64(x), 'f', -1, 32)
}

func (l *lines) word(word string) { l.line = append(append(l.line, ','), word...) }

// router writes a router's name or, if it has none, its number.
func (l *lines) router(r row, router int) {
	if r.RouterNames == nil {
		l.integers(int64(router))
		return
	}
	l.line = append(append(l.line, ','), l.quote(Text(r.RouterName(router)))...)
}

// quote returns cells as part of a line, which lasts until the next call.
func (l *lines) quote(cells ...string) []byte {
	l.quoted.Reset()
	_ = l.quoter.WriteAll([][]string{cells}) // to memory
	return bytes.TrimSuffix(l.quoted.Bytes(), []byte("\n"))
}

func (l *lines) end() {
	l.line = append(l.line, '\n')
	_, _ = l.Write(l.line)
}

func writeSources(r row, out *lines) {
	for i, source := range r.Result.Sources {
		out.begin(int64(i))
		out.float(source.Offered)
		out.float(source.Accepted)
		if source.LatencyMean > 0 {
			out.float(source.LatencyMean)
		} else {
			out.word("")
		}
		out.end()
	}
}

func writeLinks(r row, out *lines) {
	loads, router := r.Result.ChannelLoads, 0
	for _, run := range r.Routers {
		for range run.Count {
			for output := 0; output < run.Outputs && len(loads) > 0; output++ {
				out.begin()
				out.router(r, router)
				out.integers(int64(run.Stage+1), int64(output))
				out.float(loads[0])
				out.end()
				loads = loads[1:]
			}
			router++
		}
	}
}

func bars(file, header string, of func(row) []sim.Count) detail {
	return detail{file, header, func(r row) int { return len(of(r)) }, func(r row, out *lines) {
		for _, bar := range of(r) {
			out.begin(bar.From, bar.To, bar.Count)
			out.end()
		}
	}}
}

func writeLosses(r row, out *lines) {
	for _, loss := range r.Result.Counters.Losses {
		out.begin()
		out.word(positive(float64(loss.Stage)))
		out.word(positive(float64(loss.Layer)))
		out.word(loss.Cause)
		out.word(integer(loss.Count))
		out.end()
	}
}

func writeDeadlock(r row, out *lines) {
	for _, w := range r.Result.Deadlock {
		out.begin(int64(w.Src), int64(w.Dst))
		out.router(r, w.Router)
		out.integers(int64(w.Output), int64(w.VC))
		out.end()
	}
}
