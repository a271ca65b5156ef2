// Package table writes a study as CSV files, and as a summary for the terminal.
package table

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"dualnet/experiments/study"
)

// ResultsFile is the name of the table that has one row for each point.
const ResultsFile = "results.csv"

const replicationsFile = "replications.csv"

// Files returns the names of all the tables that a study can have.
func Files() []string {
	names := []string{ResultsFile, replicationsFile}
	for _, d := range details() {
		names = append(names, d.file)
	}
	return names
}

// Tables is a study with what its tables need besides.
type Tables struct {
	Study *study.Study
	Swept []string // the keys that get a column each
	// PacketLog, if not nil, names a point's packet log, or returns "".
	PacketLog func(curve int, load float64) string
	// AllDetails lifts DetailRows.
	AllDetails bool
}

// Write writes every table that has rows into a folder. Its notes say what it left out.
func (t Tables) Write(dir string) (notes []string, err error) {
	if err := create(dir, ResultsFile, t.WriteResults); err != nil {
		return nil, err
	}
	if rows := t.replications(); rows != nil {
		if err := create(dir, replicationsFile, func(w io.Writer) error { return writeCSV(w, t.replicationColumns(), rows) }); err != nil {
			return nil, err
		}
	}
	return t.writeDetails(dir)
}

func create(dir, name string, write func(io.Writer) error) error {
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// column is one column of a table whose rows are of type Row.
type column[Row any] struct {
	name     string
	cell     func(Row) string
	optional bool // left out if every cell is empty
}

// present returns the columns without the optional ones that are empty.
func present[Row any](columns []column[Row], rows []Row) []column[Row] {
	return slices.DeleteFunc(columns, func(c column[Row]) bool {
		return c.optional && !slices.ContainsFunc(rows, func(r Row) bool { return c.cell(r) != "" })
	})
}

func writeCSV[Row any](w io.Writer, columns []column[Row], rows []Row) error {
	columns = present(columns, rows)
	out, cells := csv.NewWriter(w), make([]string, len(columns))
	for i, c := range columns {
		cells[i] = c.name
	}
	_ = out.Write(cells) // Error reports it
	for _, r := range rows {
		for i, c := range columns {
			cells[i] = c.cell(r)
		}
		_ = out.Write(cells)
	}
	out.Flush()
	return out.Error()
}

// Text returns words so that a spreadsheet takes no part for a formula, even if it splits cells at semicolons or tabs.
func Text(words string) string {
	if digits, negative := strings.CutPrefix(words, "-"); negative && digits != "" && strings.Trim(digits, "0123456789.") == "" {
		return words
	}
	for i := len(words) - 1; i >= 0; i-- {
		if strings.IndexByte("=+-@\t\r", words[i]) >= 0 && (i == 0 || words[i-1] == ';' || words[i-1] == '\t') {
			words = words[:i] + "'" + words[i:]
		}
	}
	return words
}

func integer[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// exact returns the shortest decimal that reads back as x.
func exact(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// number rounds to six significant digits, or to a whole number if that has more.
func number(x float64) string { return rounded(x, 6) }

func rounded(x float64, digits int) string {
	if x == 0 {
		return "0"
	}
	scale := math.Pow10(max(0, digits-1-int(math.Floor(math.Log10(math.Abs(x))))))
	return exact(math.Round(x*scale) / scale)
}

// ticks rounds a mean time to four decimals, so that the parts of a latency can add up exactly.
func ticks(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// positive is number for a quantity whose zero means unknown.
func positive(x float64) string {
	if x <= 0 {
		return ""
	}
	return number(x)
}
