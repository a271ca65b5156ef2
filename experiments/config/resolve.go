package config

import (
	"errors"
	"slices"
	"strings"

	"dualnet/topology/setting"
)

// resolved is a setting that has an effect on a curve, with its final value.
type resolved struct {
	key   string
	texts []string // nil if it has no value, or a zero one
	zero  string   // how to write it if texts is nil; empty if it cannot be written
	list  bool
	file  bool
	kind  setting.Kind
}

// auto stands for the value of a setting whose default follows from others.
const auto = "auto"

// text returns the value as a user would write it.
func (r resolved) text() string {
	if r.texts == nil {
		return r.zero
	}
	return strings.Join(r.texts, ",")
}

// part is the completed settings of one struct.
type part struct {
	values  []resolved
	ignored []excuse
}

// excuse is why a key has no effect.
type excuse struct{ key, reason string }

func newPart(fields setting.Fields, ignores func(key string) string) part {
	return new(latestPart).update(fields, ignores)
}

// latestPart lets variants that follow each other share a part while it stays the same, and so keeps a large sweep small.
type latestPart struct{ made, draft part }

func (l *latestPart) update(fields setting.Fields, ignores func(key string) string) part {
	p := part{l.draft.values[:0], l.draft.ignored[:0]}
	for i := range fields {
		f := &fields[i]
		if reason := ignores(f.Key); reason != "" {
			p.ignored = append(p.ignored, excuse{f.Key, reason})
			continue
		}
		r := resolved{key: f.Key, texts: f.Values(), zero: f.Default, list: f.List, file: f.File, kind: f.Kind}
		if f.Derived != "" {
			r.zero = auto
		}
		p.values = append(p.values, r)
	}
	same := func(a, b resolved) bool { return a.key == b.key && a.zero == b.zero && slices.Equal(a.texts, b.texts) }
	if l.draft = p; !slices.EqualFunc(p.values, l.made.values, same) {
		l.made.values = slices.Clone(p.values)
	}
	if !slices.Equal(p.ignored, l.made.ignored) {
		l.made.ignored = slices.Clone(p.ignored)
	}
	return l.made
}

// parts is several parts, whose keys differ.
type parts []part

func (all parts) find(key string) (resolved, bool) {
	for r := range all.values {
		if r.key == key {
			return *r, true
		}
	}
	return resolved{}, false
}

func (all parts) values(yield func(*resolved) bool) {
	for _, p := range all {
		for i := range p.values {
			if !yield(&p.values[i]) {
				return
			}
		}
	}
}

// record notes which of a combination's keys have an effect, and why the others have none.
func (all parts) record(combo combination, topology string) {
	for _, c := range combo {
		if c.used {
			continue
		}
		if _, c.used = all.find(c.key); c.used || c.reason != "" {
			continue
		}
		for _, p := range all {
			if i := slices.IndexFunc(p.ignored, func(e excuse) bool { return e.key == c.key }); i >= 0 {
				c.reason += p.ignored[i].reason
			}
		}
		if c.reason == "" {
			c.reason = engineReason(c.key)
		}
		if c.reason == "" {
			c.reason = "is not a setting of " + topology
		}
	}
}

// locate gives a mistake the place of the choice that it names, or else the fallback, and says in
// which curve it arose.
func (combo combination) locate(err error, fallback place, curve string) error {
	mistake, ok := errors.AsType[*setting.Error](err)
	if !ok || mistake.File != "" {
		return err
	}
	at, key := fallback, mistake.Key
	for _, prefix := range []string{"", trafficPrefix, "run.", opticsPrefix} {
		if c, ok := combo.find(prefix + mistake.Key); ok {
			at, key = c.at, c.key
			break
		}
	}
	if curve != "" {
		return at.errorf(key, "%s (in %s)", mistake.Message, curve)
	}
	return at.errorf(key, "%s", mistake.Message)
}

// describe names a network with the choices of its sweeps: "Omega, switching=wormhole".
func (combo combination) describe(name string) string {
	for _, c := range combo {
		if c.swept && c.key != "topology" {
			name += ", " + strings.TrimPrefix(c.key, trafficPrefix) + "=" + strings.Join(c.texts, ",")
		}
	}
	return name
}
