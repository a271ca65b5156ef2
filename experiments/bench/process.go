//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// sample is what one process did and what it took.
type sample struct {
	flitHops, attempts float64
	ticks, ports       float64
	completion         float64 // ticks, if the workload ends
	saturated          bool
	cpu, wall          time.Duration
	peakMB             float64
}

// rate returns millions of flit-hops a CPU second.
func (s sample) rate() float64 { return s.flitHops / s.cpu.Seconds() / 1e6 }

// taken returns the time of a run: by the clock if it used several cores, and else, since other
// work on the machine disturbs that less, its CPU time.
func (s sample) taken() time.Duration { return min(s.cpu, s.wall) }

// timed runs a program, and returns its standard output. If last is not "", it ends the program
// at the first line that contains it.
func timed(cmd *exec.Cmd, last string) (sample, string, error) {
	var output, complaints bytes.Buffer
	cmd.Stderr = &complaints
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return sample{}, "", err
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return sample{}, "", err
	}
	for lines := bufio.NewReader(pipe); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		if output.WriteString(line); last != "" && strings.Contains(line, last) {
			_ = cmd.Process.Kill() // it may have ended by itself
			break
		}
	}
	if err = cmd.Wait(); err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, &complaints)
	}
	state := cmd.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" { // which alone counts bytes
		peak *= 1024
	}
	return sample{cpu: state.UserTime() + state.SystemTime(), wall: time.Since(start), peakMB: peak / 1e6}, output.String(), err
}

// best saves a config, and returns the fastest of the runs that once makes of it.
func (b *bench) best(name, config string, once func(path string) (sample, error)) (sample, error) {
	path := filepath.Join(b.dir, name)
	if err := os.WriteFile(path, []byte(config), 0o666); err != nil {
		return sample{}, err
	}
	var best sample
	for i := range b.repeat {
		s, err := once(path)
		if err != nil {
			return sample{}, err
		}
		if i == 0 || s.taken() < best.taken() {
			best = s
		}
	}
	return best, nil
}

// runDualnet runs a config of one point on so many cores. The name's extension tells its language.
func (b *bench) runDualnet(ctx context.Context, name, config string, cores int) (sample, error) {
	return b.best(name, config, func(path string) (sample, error) {
		out, err := os.MkdirTemp(b.dir, "results") // a new one, or the stored point would be reused
		if err != nil {
			return sample{}, err
		}
		cmd := exec.CommandContext(ctx, b.dualnet, "run", path, "--out", out, "--jobs", strconv.Itoa(cores))
		cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(cores))
		s, _, err := timed(cmd, "")
		if err != nil {
			return s, err
		}
		return s, s.readResults(filepath.Join(out, "results.csv"))
	})
}

func (s *sample) readResults(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(rows) != 2 {
		return fmt.Errorf("%s does not hold one point", path)
	}
	cell := func(column string) string { return rows[1][slices.Index(rows[0], column)] }
	if status := cell("status"); status == "failed" || status == "deadlock" {
		return fmt.Errorf("status %s: %s", status, cell("reason"))
	}
	s.saturated = cell("status") == "saturated"
	figures := map[string]*float64{"flit_hops": &s.flitHops, "attempts": &s.attempts, "ticks": &s.ticks, "ports": &s.ports}
	if slices.Contains(rows[0], "completion_ticks") {
		figures["completion_ticks"] = &s.completion
	}
	for column, figure := range figures {
		if *figure, err = strconv.ParseFloat(cell(column), 64); err != nil {
			return err
		}
	}
	return nil
}

// runBookSim counts flit-hops as accepted load × ports × cycles × routers passed.
func (b *bench) runBookSim(ctx context.Context, config string, ports, cycles int) (sample, error) {
	return b.best("peer.cfg", config, func(path string) (sample, error) {
		s, output, exit := timed(exec.CommandContext(ctx, b.booksim, path), "") // it exits with 255 on success
		_, overall, _ := strings.Cut(output, "Overall Traffic Statistics")
		figures, ok := figuresAfter(overall, "Accepted flit rate average =", "Hops average =")
		if !ok {
			return s, unreadable("BOOKSIM", output, exit)
		}
		s.flitHops = figures[0] * float64(ports*cycles) * figures[1]
		return s, nil
	})
}

// runCNSim stops CNSim after its first load, since it would go on to saturation. It warms up for
// half as many cycles as it measures, and its hops are the links between routers.
func (b *bench) runCNSim(ctx context.Context, config string, ports, cycles int) (sample, error) {
	return b.best("peer.ini", config, func(path string) (sample, error) {
		s, output, exit := timed(exec.CommandContext(ctx, b.cnsim, path), "Internal Hops:")
		figures, ok := figuresAfter(output, "Average receiving rate:", "Internal Hops:", "Parallel Hops:", "Serial Hops:", "Other Hops:")
		if !ok {
			return s, unreadable("CNSIM", output, exit)
		}
		s.flitHops = figures[0] * float64(ports*(cycles+cycles/2)) * (1 + figures[1] + figures[2] + figures[3] + figures[4])
		return s, nil
	})
}

// figuresAfter returns the number that follows each label.
func figuresAfter(output string, labels ...string) ([]float64, bool) {
	var figures []float64
	for _, label := range labels {
		match := regexp.MustCompile(regexp.QuoteMeta(label) + `\s*([0-9.e+-]+)`).FindStringSubmatch(output)
		if match == nil {
			return nil, false
		}
		figure, err := strconv.ParseFloat(match[1], 64)
		if err != nil {
			return nil, false
		}
		figures = append(figures, figure)
	}
	return figures, true
}

func unreadable(variable, output string, exit error) error {
	if exit == nil {
		exit = fmt.Errorf("its output ends with %q", output[max(0, len(output)-200):])
	}
	return fmt.Errorf("the program that $%s names gave no results: %w", variable, exit)
}
