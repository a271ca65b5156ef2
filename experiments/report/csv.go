package report

import (
	"bytes"
	"encoding/csv"
	"math"
	"strconv"
	"strings"

	"dualnet/experiments/study"
	"dualnet/experiments/table"
)

const csvDigits = 6

func (r *ranking) csv() []byte {
	header := []string{"traffic", "rank", "curve", "at_saturation"}
	for i, c := range r.Columns {
		if header = append(header, c.Key); i < lost {
			header = append(header, c.Key+"_ci95")
		}
	}
	records := [][]string{append(header, "devices", "throughput_basis", "throughput_low", "throughput_high", "latency_basis", "notes")}
	for _, t := range r.Tables {
		notes := table.Text(strings.Join(t.Notes, " "))
		for i, line := range t.Rows {
			record := []string{table.Text(t.traffic), strconv.Itoa(i + 1), table.Text(line.Label), strconv.FormatBool(line.basis == study.Located)}
			for i, value := range line.Cells {
				if record = append(record, value.field()); i < lost {
					halfWidth, _, _ := value.intervalFields()
					record = append(record, halfWidth)
				}
			}
			_, low, high := line.Cells[throughput].intervalFields()
			records = append(records, append(record, table.Text(line.Optics), marks()[line.basis].name, low, high, t.latency.kind, notes))
			notes = "" // once is enough
		}
	}
	var file bytes.Buffer
	_ = csv.NewWriter(&file).WriteAll(records) // a buffer takes any write
	return file.Bytes()
}

func (c *cell) field() string {
	switch {
	case c == nil:
		return ""
	case math.IsInf(c.Mean, 1):
		return "inf"
	}
	return decimal(c.Mean, csvDigits)
}

// intervalFields are empty if there is no interval.
func (c *cell) intervalFields() (halfWidth, low, high string) {
	if c == nil || c.CI95 == 0 {
		return "", "", ""
	}
	from, to := c.Range()
	return decimal(c.CI95, csvDigits), decimal(from, csvDigits), decimal(to, csvDigits)
}
