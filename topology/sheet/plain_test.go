package sheet_test

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"dualnet/topology/sheet"
)

func nameOf(word []byte) (int64, bool) {
	if number, err := strconv.ParseUint(string(word), 10, 64); err == nil && len(word) <= 18 {
		return int64(number), true
	}
	stem := strings.TrimRight(string(word), "0123456789")
	digits := strings.TrimLeft(string(word[len(stem):]), "0")
	number, _ := strconv.Atoi(digits)
	return int64(number) - int64(crc32.ChecksumIEEE(word[:len(word)-len(digits)])), string(word) != "-"
}

// readMixed returns each row's number, name and list, and counts the rows that were taken as plain.
func readMixed(text string, quick, wordy bool) (rows string, plainRows int) {
	const number, name, blank, list = 0, 1, 2, 3
	r, err := sheet.New("f.csv", strings.NewReader(text), sheet.Layout{Columns: []sheet.Column{
		{Name: "number"}, {Name: "name", Text: true}, {Name: "blank", Optional: true}, {Name: "list", Optional: true, List: true},
	}})
	var p sheet.Part
	if err != nil || !r.Cut(&p) {
		return fmt.Sprint(err), 0
	}
	plain := p.Plain([]sheet.Field{{Kind: sheet.Number, Low: 1, High: 99}, {Kind: sheet.Name, Word: nameOf, Counts: !wordy, Wordy: wordy}, {Kind: sheet.Nothing}, {Kind: sheet.List, Word: nameOf, Counts: !wordy, Wordy: wordy}})
	for p.Next() {
		var items []int64
		for item := range p.Items(list) {
			if id, ok := nameOf(item); ok {
				items = append(items, id)
			}
		}
		id, _ := nameOf(p.Text(name))
		if rows += fmt.Sprintln(p.Int(number, 1, 99), id, items, p.Has(blank)); !quick || p.Err() != nil {
			continue
		}
		taken := plain.Take()
		items, bounds := plain.Items()
		for i := range taken {
			rows += fmt.Sprintln(plain.Values(number)[i], plain.Values(name)[i], items[bounds[i]:bounds[i+1]], false)
		}
		plainRows += taken
	}
	return rows + fmt.Sprint(p.Line(), p.Err()), plainRows
}

func TestPlainRowsReadAsAnyOthers(t *testing.T) {
	draw, plainRows := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(from ...string) string { return from[draw.IntN(len(from))] }
	cells := map[string][]string{
		"number": {"7", "42", `"7"`, " 7 ", "7.0"}, "name": {"5", "p5", "p71", "p08", "p", `"a-b"`, "1234567890123456789"}, "blank": {"", `""`},
		"list": {"", "5", "5 p5", "p12 p0 p03", `"[5, -; 6]"`, "-", "[]"}, "note": {"", "a 1", `"a,b"`},
	}
	for range 1000 {
		columns := strings.Fields(pick("number name blank list", "list name note number", "note number name", "name number list note", "number name list"))
		separator, end := pick(",", ";", "\t", "|", " "), pick("\n", "\r\n")
		text := strings.Join(columns, separator) + end
		for row := range 6 {
			for i, column := range columns {
				text += pick(cells[column]...)
				if row > 1 && draw.IntN(12) == 0 {
					text += pick(" ", "\t", ",", `"`, "0", "00", "x", ".0", "#", " #", "[", "-", "é", "\r", "\n", separator)
				}
				if i < len(columns)-1 {
					text += separator
				}
			}
			text += end
		}
		got, taken := readMixed(text, true, draw.IntN(3) == 0)
		if want, _ := readMixed(text, false, false); got != want {
			t.Fatalf("%q:\n%s\nwant\n%s", text, got, want)
		}
		plainRows += taken
	}
	if plainRows < 3000 {
		t.Errorf("only %d rows were plain", plainRows)
	}
}
