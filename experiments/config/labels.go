package config

import (
	"path/filepath"
	"slices"
	"strings"

	"dualnet/experiments/study"
)

const labelKeys = "label_keys"

// labels tells variants apart by the settings that were chosen to differ, and not by what follows from those.
type labels struct {
	chosen    []string // as label_keys; nil unless some entries must be told apart
	columns   []string
	byName    map[string][]string // the keys in which the variants of each network name differ
	ofTraffic []string
	folder    string // common to every file that the config names, with its last separator
}

// newLabels takes label_keys, or nil if the config has none.
func newLabels(variants []*variant, given []string) *labels {
	l := &labels{byName: map[string][]string{}, folder: commonFolder(variants)}
	var names []string
	groups, traffics := map[string][]side{}, make([]side, len(variants))
	for i, v := range variants {
		if groups[v.name] == nil {
			names = append(names, v.name)
		}
		groups[v.name], traffics[i] = append(groups[v.name], v.networkSide()), v.trafficSide()
	}
	if l.chosen = given; given == nil {
		for _, name := range names {
			l.choose(groups[name], networkPrefix(name), differs)
		}
		l.choose(traffics, "", varies) // a traffic's name says which keys apply to it
	}
	for _, name := range names {
		l.byName[name] = l.distinguish(groups[name], networkPrefix(name))
	}
	l.ofTraffic = l.distinguish(traffics, "")
	for _, v := range variants {
		if v.use.ActivePorts > 0 {
			l.columns = appendNew(l.columns, "active_ports")
		}
		if r, _ := v.ofTraffic.find(trafficPrefix + "active_ports"); r.texts != nil {
			l.columns = appendNew(l.columns, r.key)
		}
	}
	return l
}

// networkPrefix begins the keys of the entries with a name, as --set has them.
func networkPrefix(name string) string { return "networks." + name + "." }

// choose notes the keys that the entries of some sides write differently, to an effect that a test confirms, unless their values show that.
func (l *labels) choose(sides []side, prefix string, tells func([]side, string) bool) {
	if !ofSeveralEntries(sides) {
		return
	}
	if l.chosen == nil {
		l.chosen = []string{}
	}
	for _, key := range resolvedKeys(sides) {
		first, _ := sides[0].combo.find(key)
		unlike := func(s side) bool { c, _ := s.combo.find(key); return !slices.Equal(c.texts, first.texts) }
		if key != trafficPrefix+"pattern" && slices.ContainsFunc(sides, unlike) && tells(sides, key) && !plainlyChosen(sides, key) && !allDefault(sides, key) {
			l.chosen = append(l.chosen, prefix+key)
		}
	}
}

// distinguish returns the swept keys whose values differ among some sides, and the
// further keys that part those of different entries. It adds them to the columns.
func (l *labels) distinguish(sides []side, prefix string) []string {
	var swept, keys []string
	for _, s := range sides {
		for _, c := range s.combo {
			if c.swept {
				swept = appendNew(swept, c.key)
			}
		}
	}
	for _, key := range swept {
		if !slices.ContainsFunc(sides, func(s side) bool { _, applies := s.settings.find(key); return applies }) {
			continue
		}
		if l.columns = appendNew(l.columns, key); varies(sides, key) {
			keys = append(keys, key)
		}
	}
	if varies(sides, "queues") { // some traffic changes the default
		l.columns = appendNew(l.columns, "queues")
	}
	others, several := swept, ofSeveralEntries(sides) // one of which may apply with only one of its values
	chosen := func(key string) bool {
		listed := slices.Contains(l.chosen, key) || slices.Contains(l.chosen, prefix+key)
		return several && (listed && differs(sides, key) || plainlyChosen(sides, key))
	}
	if several {
		others = resolvedKeys(sides)
	} else if len(keys) == len(swept) {
		return keys
	}
	for _, key := range keys {
		tellApart(sides, key)
	}
	for _, key := range parting(sides, others, chosen) {
		keys, l.columns = appendNew(keys, key), appendNew(l.columns, key)
	}
	return keys
}

func appendNew(words []string, word string) []string {
	if slices.Contains(words, word) {
		return words
	}
	return append(words, word)
}

func commonFolder(variants []*variant) string {
	var paths []string
	for _, v := range variants {
		for _, p := range v.settings {
			for _, r := range p.values {
				if r.file {
					paths = append(paths, r.texts...)
				}
			}
		}
	}
	if paths == nil {
		return ""
	}
	folder, _ := filepath.Split(slices.Min(paths))
	for last := slices.Max(paths); !strings.HasPrefix(last, folder); {
		folder, _ = filepath.Split(folder[:len(folder)-1])
	}
	return folder
}

// values returns those of the keys that apply to a variant. They do not depend on where the config lies.
func (l *labels) values(v *variant, keys []string) (values []study.Value) {
	settings := v.settings
	for _, key := range keys {
		r, ok := settings.find(key)
		text := r.text()
		if ok && text == "" { // a zero, if it was chosen
			c, _ := slices.Concat(v.from.ofNetwork, v.from.ofTraffic, v.from.ofSections).find(key)
			text = strings.Join(c.texts, ",")
		}
		if r.file {
			text = filepath.ToSlash(strings.TrimPrefix(text, l.folder))
		}
		if text != "" {
			values = append(values, study.Value{Key: key, Text: text})
		}
	}
	return values
}

func (l *labels) swept(v *variant) []study.Value { return l.values(v, l.columns) }

func (l *labels) label(v *variant) string { return join(v.name, l.values(v, l.byName[v.name])) }

func (l *labels) traffic(v *variant) string {
	return join(v.setup.Traffic.Name, l.values(v, l.ofTraffic))
}

// join follows a name with the values that are set, and leaves out the keys of those that speak for themselves.
func join(name string, values []study.Value) string {
	words := []string{name}
	isFault := func(v study.Value) bool { return strings.HasPrefix(v.Key, "faults.") }
	faulty := slices.ContainsFunc(values, func(v study.Value) bool { return isFault(v) && v.Text != "0" })
	for _, value := range values {
		switch key := strings.TrimPrefix(strings.TrimPrefix(value.Key, trafficPrefix), "run."); {
		case value.Text == name || value.Text == auto || faulty && isFault(value) && value.Text == "0" && key != "faults.seed":
		case slices.Contains([]string{"topology", "switching", "queues", "routing", "base", "pattern", "trace", "matrix"}, key):
			words = append(words, value.Text)
		default:
			words = append(words, key+"="+value.Text)
		}
	}
	return strings.Join(words, ", ")
}
