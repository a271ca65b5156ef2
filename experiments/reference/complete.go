package reference

import (
	"slices"
	"strings"

	"dualnet/experiments/config"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
)

// Word is something that a shell may offer. One that ends in = is to be typed on from.
type Word struct{ Text, Help string }

// CompleteNetwork returns what may follow the words of a NETWORK, for a word begun as typed.
func CompleteNetwork(topologies catalog.Catalog, words []string, typed string) (offers []Word) {
	if len(words) == 0 {
		for _, kind := range topologies {
			offers = append(offers, Word{kind.Name, kind.Summary})
		}
		return matching(offers, typed)
	}
	design, err := topologies.New(words[0])
	if err != nil {
		return nil
	}
	unset := slices.DeleteFunc(design.Fields(), func(f setting.Field) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, f.Key+"=") })
	})
	return assignments("", unset, typed)
}

// CompleteOverride returns the KEY=VALUE words of --set that begin as typed.
func CompleteOverride(topologies catalog.Catalog, typed string) (offers []Word) {
	entry, inNetworks := strings.CutPrefix(typed, "networks.")
	name, _, dotted := strings.Cut(entry, ".")
	if !inNetworks {
		offers = matching([]Word{{"networks.", "An entry's name, and then its key."}}, typed)
	}
	groups := config.Groups(topologies)
	offers = append(offers, assignments("", config.Shared(groups), typed)...)
	for _, group := range groups {
		switch {
		case group.Scope == config.TopLevel:
			offers = append(offers, assignments("", group.Fields, typed)...)
		case group.Scope == config.Traffic:
			offers = append(offers, assignments("traffic.", group.Fields, typed)...)
		case inNetworks && dotted:
			offers = append(offers, assignments("networks."+name+".", group.Fields, typed)...)
		}
	}
	slices.SortStableFunc(offers, func(a, b Word) int { return strings.Compare(a.Text, b.Text) })
	return slices.CompactFunc(offers, func(a, b Word) bool { return a.Text == b.Text })
}

// assignments offers the fields' keys or, once one is typed, its values.
func assignments(prefix string, fields setting.Fields, typed string) (offers []Word) {
	for _, f := range fields {
		key, choices := prefix+f.Key+"=", choicesOf(f)
		if !strings.HasPrefix(typed, key) {
			offers = append(offers, Word{key, f.Help})
			continue
		}
		if f.Kind == setting.Boolean {
			choices = []string{"true", "false"}
		}
		for _, choice := range choices {
			offers = append(offers, Word{Text: key + choice})
		}
	}
	return matching(offers, typed)
}

func matching(offers []Word, typed string) []Word {
	return slices.DeleteFunc(offers, func(w Word) bool { return !strings.HasPrefix(w.Text, typed) })
}
