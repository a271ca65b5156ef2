//go:build unix

// Command bench times the dualnet program as users build it, beside the BookSim and CNSim
// programs that $BOOKSIM and $CNSIM name. Each run is a process of its own, timed whole.
//
//	go run ./experiments/bench [-tables peers,cut-through|all] [-only REGEXP] [-ports N] [-repeat N] [-work X]
//
// With -profile FILE it times nothing, and writes a CPU profile of the workloads.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// bench is one invocation.
type bench struct {
	dualnet, booksim, cnsim string         // programs; a peer may be ""
	dir                     string         // for configs and results
	only                    *regexp.Regexp // what a workload's name must contain
	ports                   int            // the one size of the features, or 0 for all
	repeat                  int            // runs, of which the fastest counts
	work                    float64        // scales the length of every run
	out                     io.Writer
}

type table struct {
	name, title string
	print       func(*bench, context.Context) error
}

func tables() []table {
	return []table{
		{"peers", "BookSim's router, on one core", (*bench).againstBookSim},
		{"cut-through", "Cut-through, on one core", (*bench).againstCNSim},
		{"scaling", "Million flit-hops a CPU second by size, and the cost of one at the largest: radix-4 Omega, on one core", (*bench).scaling},
		{"cores", "One run of 16,384 ports, by wall time", (*bench).cores},
		{"dual", "The dual engine, on one core, and on all by wall time", (*bench).dual},
		{"features", "Each feature against the plain wormhole mesh, on one core", (*bench).features},
		{"traces", "Traces of 10 million packets against like synthetic traffic, on 64 ports", (*bench).traces},
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	b := &bench{booksim: os.Getenv("BOOKSIM"), cnsim: os.Getenv("CNSIM"), out: out}
	var names []string
	for _, t := range tables() {
		names = append(names, t.name)
	}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	wanted := flags.String("tables", "peers,cut-through", "all, or some of "+strings.Join(names, ","))
	flags.Func("only", "run only the workloads whose names contain this `regexp`", func(text string) (err error) {
		b.only, err = regexp.Compile(text)
		return err
	})
	flags.IntVar(&b.ports, "ports", 0, "run the features at one size only: 64, 1024 or 4096")
	flags.IntVar(&b.repeat, "repeat", 1, "take the fastest of so many runs")
	flags.Float64Var(&b.work, "work", 1, "multiply the length of every run by this; BookSim's are never shortened")
	flags.StringVar(&b.dualnet, "dualnet", "", "time this `program` instead of building one")
	profilePath := flags.String("profile", "", "time nothing, and write a CPU profile of the workloads to this `file`")
	if err := flags.Parse(args); err != nil {
		return err
	}
	chosen := strings.Split(*wanted, ",")
	if *wanted == "all" {
		chosen = names
	}
	if flags.NArg() > 0 || b.repeat < 1 || !(b.work > 0) || slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }) {
		flags.Usage()
		return errors.New("name only these flags and tables, and give -repeat and -work positive values")
	}
	if b.ports != 0 && !slices.ContainsFunc(scales(), func(s scale) bool { return s.ports() == b.ports }) {
		return errors.New("give -ports 64, 1024 or 4096")
	}

	var err error
	if b.dir, err = os.MkdirTemp("", "dualnet-bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	if *profilePath != "" {
		return b.record(ctx, *profilePath)
	}
	if err := b.build(ctx); err != nil {
		return err
	}
	for _, t := range tables() {
		if !slices.Contains(chosen, t.name) {
			continue
		}
		fmt.Fprintf(out, "\n### %s\n\n", t.title)
		if err := t.print(b, ctx); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) build(ctx context.Context) error {
	if b.dualnet != "" {
		return nil
	}
	b.dualnet = filepath.Join(b.dir, "dualnet")
	cmd := exec.CommandContext(ctx, "go", "build", "-o", b.dualnet, "dualnet/cmd/dualnet")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // as make build has it
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
}

func (b *bench) skips(name string) bool { return b.only != nil && !b.only.MatchString(name) }

// ticks scales a run's length.
func (b *bench) ticks(n int) int { return max(1, int(b.work*float64(n))) }

// heading and row print a Markdown table as its figures come in.
func (b *bench) heading(titles ...string) {
	b.row(titles...)
	b.row(slices.Repeat([]string{"---"}, len(titles))...)
}

func (b *bench) row(cells ...string) {
	fmt.Fprintf(b.out, "| %-22s |", cells[0])
	for _, cell := range cells[1:] {
		fmt.Fprintf(b.out, " %11s |", cell)
	}
	fmt.Fprintln(b.out)
}
