package config

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"dualnet/sim"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
	"dualnet/traffic/workload"
)

// outline is a document whose keys are known and whose sweeps are spelled out.
type outline struct {
	name      string
	seeds     []uint64
	loads     []float64 // nil for auto
	seed      *assignment
	load      axis     // as written, one for each of loads; nil if the config has none
	labelKeys []string // nil if the config has none
	networks  []networkSweep
	traffics  []sweep
	sections  sweep
}

// networkSweep is an entry of networks.
type networkSweep struct {
	sweep
	name string // empty if it has none
}

// outliner checks keys against the settings that exist.
type outliner struct {
	source     Source
	topologies catalog.Catalog
}

func (o outliner) outline(doc *document) (*outline, error) {
	var out outline
	sharedFields := Shared(Groups(o.topologies))
	shared, err := takeShared(doc.general, sharedFields)
	if err != nil {
		return nil, err
	}
	if err := o.checkKeys(doc.general, append(topFields(), sharedFields...), "a config", "networks", "traffic"); err != nil {
		return nil, err
	}
	if len(doc.networks) == 0 {
		return nil, doc.general.errorf("networks", "is missing; add one such as networks: [{topology: omega, ports: 64}]")
	}
	if err := o.readTop(doc.general, &out); err != nil {
		return nil, err
	}
	for _, e := range doc.networks {
		network, err := o.network(e, shared)
		if err != nil {
			return nil, err
		}
		out.networks = append(out.networks, network)
	}
	for _, a := range shared.assignments {
		if !slices.ContainsFunc(doc.networks, func(e *entry) bool { return e.find(a.key) == a }) {
			return nil, a.errorf(a.key, "has no effect, since every network entry has its own or takes none; remove it, or change it in an entry, as --set networks.NAME.%s=… does", a.key)
		}
	}
	for _, e := range doc.traffics {
		s, err := o.sweep(e, prefixed(trafficPrefix, setting.Of(&workload.Settings{})), "traffic")
		if err != nil {
			return nil, err
		}
		out.traffics = append(out.traffics, s)
	}
	if out.sections, err = o.sweep(doc.general, setting.Of(&sections{}), "a config"); err != nil {
		return nil, err
	}
	return &out, out.checkSize()
}

// takeShared removes the top-level assignments that stand for one in each network entry.
func takeShared(general *entry, fields setting.Fields) (*entry, error) {
	shared := &entry{}
	for _, a := range slices.Clone(general.assignments) {
		key := a.key
		if key == RunEngine {
			key = "engine"
		}
		if _, ok := fields.Find(key); ok {
			general.take(a.key).key = key
			if err := shared.add(a); err != nil {
				return nil, err
			}
		} else if emptied(key, fields) {
			general.take(key)
		}
	}
	return shared, nil
}

// emptied reports whether a key stands for a group of the fields that is written as {}.
func emptied(key string, fields setting.Fields) bool {
	return strings.HasSuffix(key, emptyGroup) && slices.ContainsFunc(fields, func(f setting.Field) bool { return strings.HasPrefix(f.Key, key) })
}

// checkKeys refuses the first key that is neither a field nor the name of an empty group.
func (o outliner) checkKeys(e *entry, fields setting.Fields, owner string, alsoKnown ...string) error {
	known := fields.Keys()
	for _, a := range e.assignments {
		if !emptied(a.key, fields) && !slices.Contains(known, a.key) {
			for _, key := range known {
				alsoKnown = appendNew(alsoKnown, key)
			}
			return unknownKey(a, alsoKnown, owner, Groups(o.topologies))
		}
	}
	return nil
}

func (o outliner) sweep(e *entry, fields setting.Fields, owner string) (sweep, error) {
	s := sweep{entry: e}
	if err := o.checkKeys(e, fields, owner); err != nil {
		return s, err
	}
	for _, a := range e.assignments {
		if field, ok := fields.Find(a.key); ok {
			choices, err := newAxis(a, field, o.source.Dir)
			if err != nil {
				return s, err
			}
			s.axes = append(s.axes, choices)
		}
	}
	return s, nil
}

// readTop takes the name, the seeds and the loads from an entry.
func (o outliner) readTop(e *entry, out *outline) (err error) {
	var t top
	fields := setting.Of(&t)
	each := func(a *assignment, keep func(choice)) error {
		field, _ := fields.Find(a.key)
		choices, err := newAxis(a, field, "")
		for i := 0; err == nil && i < len(choices); i++ {
			if err = choices[i].set(field); err == nil {
				keep(choices[i])
			}
		}
		return err
	}
	if out.name, err = takeName(e); err != nil {
		return err
	}
	if out.name == "" {
		out.name = strings.TrimSuffix(filepath.Base(o.source.File), filepath.Ext(o.source.File))
	}
	if out.seed = e.take("seed"); out.seed == nil {
		out.seed = &assignment{key: "seed", value: value{text: "1"}}
	}
	if err := each(out.seed, func(choice) { out.seeds = append(out.seeds, *t.Seed) }); err != nil {
		return err
	}
	if out.labelKeys, err = o.readLabelKeys(e.take(labelKeys)); err != nil {
		return err
	}
	load := e.take("load")
	if load == nil {
		return nil
	}
	seen := map[float64]bool{}
	if err := each(load, func(c choice) {
		if !seen[t.Load] {
			seen[t.Load], out.loads, out.load = true, append(out.loads, t.Load), append(out.load, c)
		}
	}); err != nil || !seen[0] {
		return err
	}
	if len(out.loads) > 1 {
		return load.errorf("load", "mixes auto with numbers; write one or the other")
	}
	out.loads = nil
	return nil
}

// readLabelKeys returns nil unless there is a list, which may be empty.
func (o outliner) readLabelKeys(a *assignment) ([]string, error) {
	if a == nil || strings.EqualFold(a.value.text, auto) {
		return nil, nil
	}
	c, err := newChoice(a, a.value, setting.Field{List: true}, "")
	for _, key := range c.texts {
		known := func(g Group) bool {
			return slices.ContainsFunc(g.Fields, func(f setting.Field) bool { return strings.HasSuffix("."+key, "."+f.Key) })
		}
		if !slices.ContainsFunc(Groups(o.topologies), known) {
			return nil, a.errorf(labelKeys, "%q is no setting; write keys as --set takes them, as in traffic.arrivals or networks.NAME.vcs", key)
		}
	}
	return append([]string{}, c.texts...), err
}

// takeName removes and returns an entry's name, or "" if it has none.
func takeName(e *entry) (string, error) {
	const longest = 200
	a := e.take("name")
	switch {
	case a == nil:
		return "", nil
	case a.value.isList:
		return "", a.errorf("name", "cannot be swept; write one name, in quotes if it has brackets")
	case len(a.value.text) > longest:
		return "", a.errorf("name", "is longer than %d bytes; shorten it", longest)
	}
	return norm.NFC.String(strings.TrimSpace(a.value.text)), nil
}

func (o outliner) network(e, shared *entry) (n networkSweep, err error) {
	fields := slices.Concat(setting.Of(&heading{}), setting.Of(&sim.Flow{}), setting.Of(&use{}))
	a := e.find("topology")
	if a == nil {
		for _, other := range e.assignments {
			if setting.Nearest(other.key, fields.Keys()) == "topology" && homeOf(other.key, Groups(o.topologies)) == "" {
				return n, other.errorf(other.key, "is not a setting of a network; did you mean \"topology\"?")
			}
		}
		return n, e.errorf("topology", "is missing; add it, as in {topology: omega, ports: 64}")
	}
	kinds, err := newAxis(a, fields[1], "")
	if err != nil {
		return n, err
	}
	var own setting.Fields
	var names []string
	for _, c := range kinds {
		design, err := o.topologies.New(strings.Join(c.texts, " "))
		if err != nil {
			return n, combination{c}.locate(err, e.place, "")
		}
		own, names = append(own, design.Fields()...), append(names, design.Kind.Name)
	}
	fields = append(own, fields...)
	for _, engine := range engines() {
		fields = append(fields, setting.Of(engine.spec())...)
	}
	if n.name, err = takeName(e); err != nil {
		return n, err
	}
	for _, a := range shared.assignments {
		if _, ok := fields.Find(a.key); ok && e.find(a.key) == nil {
			e.assignments = append(e.assignments, a)
		}
	}
	n.sweep, err = o.sweep(e, fields, strings.Join(names, " or "))
	return n, err
}

// axes returns those of all entries.
func (out *outline) axes() (all []axis) {
	for _, n := range out.networks {
		all = append(all, n.axes...)
	}
	for _, t := range out.traffics {
		all = append(all, t.axes...)
	}
	return append(all, out.sections.axes...)
}

// count returns the number of combinations, seeds and loads apart, and of the choices that they are made of.
func (out *outline) count() (combinations, choices float64) {
	var networks, traffics float64
	for _, n := range out.networks {
		networks += n.size()
	}
	for _, t := range out.traffics {
		traffics += t.size()
	}
	for _, a := range out.axes() {
		choices += float64(len(a))
	}
	return networks * traffics * out.sections.size(), choices
}

// checkSize refuses a study past the limits, at its longest sweep.
func (out *outline) checkSize() error {
	longest, most := out.seed, len(out.seeds)
	for _, choices := range append(out.axes(), out.load) {
		if len(choices) > most {
			longest, most = choices[0].assignment, len(choices)
		}
	}
	combinations, _ := out.count()
	loads := AutoPoints
	if out.loads != nil {
		loads = len(out.loads)
	}
	at, key := longest.place, longest.key
	if most == 1 {
		at, key = out.networks[0].place, "networks"
	}
	const advice = "shorten the sweeps, or split the study in two"
	if points := combinations * float64(len(out.seeds)*loads); points > MaxPoints {
		return at.errorf(key, "makes %.7g points with the other sweeps, past the limit of %d; %s", points, MaxPoints, advice)
	}
	if combinations > MaxCombinations {
		return at.errorf(key, "makes %.7g combinations of settings with the other sweeps, past the limit of %d; %s", combinations, MaxCombinations, advice)
	}
	return nil
}
