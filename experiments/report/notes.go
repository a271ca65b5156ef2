package report

// notes says how to read a table, in each of its forms.
func (t *standings) notes() (notes []string) {
	if t.has(latency) {
		notes = append(notes, t.latency.note())
	}
	return notes
}
