package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"dualnet/experiments/study"
)

// labels tells variants apart by the settings that were chosen to differ, and not by what follows from those.
type labels struct {
	columns   []string
	byName    map[string][]string // the keys in which the variants of each network name differ
	ofTraffic []string
	folder    string // common to every file that the config names, with its last separator
}

func newLabels(variants []*variant) *labels {
	l := &labels{byName: map[string][]string{}, folder: commonFolder(variants)}
	var names []string
	groups := map[string][]*variant{}
	for _, v := range variants {
		if groups[v.name] == nil {
			names = append(names, v.name)
		}
		groups[v.name] = append(groups[v.name], v)
	}
	for _, name := range names {
		l.byName[name] = l.distinguish(groups[name], func(v *variant) side {
			return side{v.from.network.entry, slices.Concat(v.from.ofNetwork, v.from.ofSections), slices.Concat(v.ofNetwork, v.ofSections), v.from.ofTraffic.describe(fmt.Sprintf("%p", v.from.traffic)), ""}
		})
	}
	l.ofTraffic = l.distinguish(variants, func(v *variant) side {
		return side{v.from.traffic.entry, v.from.ofTraffic, v.ofTraffic, v.from.ofNetwork.describe(fmt.Sprintf("%p %p", v.from.network, v.network)), v.setup.Traffic.Name}
	})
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

// side is a variant's network and sections, or its traffic.
type side struct {
	entry    *entry
	combo    combination
	settings parts
	other    string // the same for variants that only this side could tell apart
	told     string // what a label says of it so far
}

// distinguish returns the swept keys whose values differ on one side of the variants, and the
// further keys that part those of different entries. It adds them to the columns.
func (l *labels) distinguish(variants []*variant, sideOf func(*variant) side) []string {
	sides := make([]side, len(variants))
	var swept, keys []string
	several := false
	for i, v := range variants {
		sides[i] = sideOf(v)
		several = several || sides[i].entry != sides[0].entry
		for _, c := range sides[i].combo {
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
	if !several && len(keys) == len(swept) {
		return keys
	}
	for _, key := range keys {
		tellApart(sides, key)
	}
	others := swept // one of which may apply with only one of its values
	if several {
		others = resolvedKeys(sides)
	}
	for _, key := range parting(sides, others) {
		keys, l.columns = appendNew(keys, key), appendNew(l.columns, key)
	}
	return keys
}

func resolvedKeys(sides []side) (keys []string) {
	for _, s := range sides {
		for r := range s.settings.values {
			keys = appendNew(keys, r.key)
		}
	}
	return keys
}

// parting returns those of some keys that tell sides apart: all that can differ only by the user's choice, and then
// as few others as it can. One that applies to only some sides comes last, since another's value is the cause of that.
func parting(sides []side, keys []string) (found []string) {
	atFirst, untold := slices.Clone(sides), slices.Clone(sides)
	for i := range untold {
		untold[i].told = ""
	}
	take := func(key string) {
		found = append(found, key)
		tellApart(sides, key)
	}
	for _, key := range keys {
		among := untold
		switch {
		case key == "vcs" || key == "buffer_flits": // worth naming even if another entry's switching is the cause
			among = atFirst
		case key == trafficPrefix+"pattern" || followsFromOthers(sides, key):
			among = sides
		}
		if varies(sides, key) && splits(among, key) {
			take(key)
		}
	}
	for _, key := range keys {
		if splits(sides, key) {
			take(key)
		}
	}
	return found
}

// followsFromOthers reports whether a key may differ only because another does.
func followsFromOthers(sides []side, key string) bool {
	derived, unset := false, false
	for _, s := range sides {
		r, _ := s.settings.find(key)
		derived, unset = derived || r.zero == auto, unset || r.text() == auto
	}
	return derived && !unset
}

func tellApart(sides []side, key string) {
	for i, s := range sides {
		sides[i].told += s.text(key)
	}
}

func (s side) text(key string) string {
	r, _ := s.settings.find(key)
	if r.text() == auto { // which a label leaves out
		return "\x00"
	}
	return "\x00" + r.text()
}

// varies reports whether a key has two values where it applies.
func varies(sides []side, key string) bool {
	var texts []string
	for _, s := range sides {
		if r, ok := s.settings.find(key); ok {
			if texts = appendNew(texts, r.text()); len(texts) > 1 {
				return true
			}
		}
	}
	return false
}

// splits reports whether a key differs between two sides that nothing has told apart yet.
func splits(sides []side, key string) bool {
	first := map[[2]string]string{}
	for _, s := range sides {
		text, alike := s.text(key), [2]string{s.other, s.told}
		if earlier, ok := first[alike]; ok && earlier != text {
			return true
		}
		first[alike] = text
	}
	return false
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
	for _, value := range values {
		switch key := strings.TrimPrefix(strings.TrimPrefix(value.Key, trafficPrefix), "run."); {
		case value.Text == name || value.Text == auto:
		case slices.Contains([]string{"topology", "switching", "queues", "routing", "base", "pattern", "trace", "matrix"}, key):
			words = append(words, value.Text)
		default:
			words = append(words, key+"="+value.Text)
		}
	}
	return strings.Join(words, ", ")
}
