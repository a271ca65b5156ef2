package report

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
)

// jsonWriter writes JSON piece by piece, since a large page's would take longer to gather in memory than to encode.
type jsonWriter struct {
	*bufio.Writer // which keeps its first error for Flush
	values        *json.Encoder
	err           error
}

// writeData writes what the report's scripts read. The encoder escapes <, so no name can end the script.
func (p *page) writeData(to *bufio.Writer) error {
	w := &jsonWriter{Writer: to, values: json.NewEncoder(to)}
	writeList(w, `{"traffics":`, p.Traffics, func(t *traffic) {
		writeValue(w, `{"name":`, &t.Name)
		writeValues(w, `,"figures":`, t.Figures)
		writeValues(w, `,"curves":`, t.Curves)
		w.text("}")
	})
	writeValue(w, `,"ranking":`, &p.Ranking)
	writeValue(w, `,"markers":`, &p.Markers)
	writeList(w, `,"downloads":`, p.Downloads, func(d *download) {
		writeValue(w, `{"name":`, &d.name)
		w.text(`,"data":"`)
		data := base64.NewEncoder(base64.StdEncoding, w)
		w.err = cmp.Or(w.err, d.write(data), data.Close())
		w.text(`"}`)
	})
	w.text("}")
	return w.err
}

func (w *jsonWriter) text(text string) { _, _ = io.WriteString(w, text) }

func writeValue[T any](w *jsonWriter, before string, value *T) {
	w.text(before)
	w.err = cmp.Or(w.err, w.values.Encode(value))
}

func writeValues[T any](w *jsonWriter, before string, values []T) {
	writeList(w, before, values, func(value *T) { writeValue(w, "", value) })
}

func writeList[T any](w *jsonWriter, before string, items []T, write func(*T)) {
	w.text(before + "[")
	for i := range items {
		if i > 0 {
			w.text(",")
		}
		write(&items[i])
	}
	w.text("]")
}
