package config

import (
	"fmt"
	"slices"
)

// side is a variant's network and sections, or its traffic.
type side struct {
	entry    *entry
	combo    combination
	settings parts
	rest     string // the same for variants that only this side could tell apart
}

func (v *variant) networkSide() side {
	rest := v.from.ofTraffic.describe(fmt.Sprintf("%p", v.from.traffic))
	return side{v.from.network.entry, slices.Concat(v.from.ofNetwork, v.from.ofSections), slices.Concat(v.ofNetwork, v.ofSections), rest}
}

func (v *variant) trafficSide() side {
	rest := v.from.ofNetwork.describe(fmt.Sprintf("%p %p %s", v.from.network, v.network, v.setup.Traffic.Name))
	return side{v.from.traffic.entry, v.from.ofTraffic, v.ofTraffic, rest}
}

func ofSeveralEntries(sides []side) bool {
	return slices.ContainsFunc(sides, func(s side) bool { return s.entry != sides[0].entry })
}

// plainlyChosen reports whether a key has two values, and no default that could have made them so.
func plainlyChosen(sides []side, key string) bool {
	derived := func(s side) bool { r, _ := s.settings.find(key); return r.zero == auto }
	return varies(sides, key) && (key == "switching" || !slices.ContainsFunc(sides, derived))
}

func resolvedKeys(sides []side) (keys []string) {
	for _, s := range sides {
		for r := range s.settings.values {
			keys = appendNew(keys, r.key)
		}
	}
	return keys
}

// parting returns those of some keys that tell sides apart: the chosen ones, buffers even if another key is the cause, and then
// as few others as it can. One that applies to only some sides comes last, since another's value is the cause of that.
func parting(sides []side, keys []string, chosen func(key string) bool) (found []string) {
	untold := slices.Clone(sides)
	buffers := func(key string) bool {
		return (key == "vcs" || key == "buffer_flits") && varies(sides, key) && splits(untold, key)
	}
	for _, wanted := range []func(string) bool{
		func(key string) bool { return chosen(key) || buffers(key) },
		func(key string) bool { return varies(sides, key) && splits(sides, key) },
		func(key string) bool { return splits(sides, key) },
	} {
		for _, key := range keys {
			if wanted(key) {
				found = append(found, key)
				tellApart(sides, key)
			}
		}
	}
	return found
}

func tellApart(sides []side, key string) {
	for i, s := range sides {
		sides[i].rest += s.text(key)
	}
}

func (s side) text(key string) string {
	r, _ := s.settings.find(key)
	if r.text() == auto { // which a label leaves out
		return "\x00"
	}
	return "\x00" + r.text()
}

// differs reports whether a key has two values, or applies to only some sides.
func differs(sides []side, key string) bool {
	return slices.ContainsFunc(sides, func(s side) bool { return s.text(key) != sides[0].text(key) })
}

// allDefault reports whether a key has its fixed default wherever it applies.
func allDefault(sides []side, key string) bool {
	return !slices.ContainsFunc(sides, func(s side) bool { r, _ := s.settings.find(key); return r.text() != r.zero })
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
	first := map[string]string{}
	for _, s := range sides {
		text := s.text(key)
		if earlier, ok := first[s.rest]; ok && earlier != text {
			return true
		}
		first[s.rest] = text
	}
	return false
}
