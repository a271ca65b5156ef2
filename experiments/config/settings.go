package config

import (
	"fmt"
	"slices"
	"strings"

	"dualnet/photonic/optics"
	"dualnet/sim"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
	"dualnet/traffic/workload"
)

const trafficPrefix = "traffic."

// top is the keys that concern the experiment as a whole.
type top struct {
	Name      string   `key:"name" derived:"the file's name" help:"Title of the experiment, and the name of its folder under results/."`
	Seed      *uint64  `key:"seed" default:"1" min:"0" help:"Seed of every random stream. A list gives replications."`
	Load      float64  `key:"load" min:"0.000000001" derived:"found by a search for saturation" help:"Offered flits per port per tick."`
	LabelKeys []string `key:"label_keys" derived:"those that the entries set differently" help:"Keys with a derived default that labels and results.csv name where traffic entries, or networks of one name, differ in them."`
}

// sections is the top-level groups of settings. A field added here can be swept and overridden,
// counts in the key of a stored result, and appears in the resolved config, the schema and the reference.
type sections struct {
	Run    runSection         `key:"run"`
	Optics optics.RunSettings `key:"optics"`
}

type runSection struct {
	sim.Length
	PacketLog bool `key:"packet_log" default:"false" help:"Write every packet of each point to a CSV file under packets/."`
}

// ignores returns why a key of the completed sections has no effect on a curve, or "" if it has one.
func (s *sections) ignores(key string, v *variant) string {
	if key, ok := strings.CutPrefix(key, opticsPrefix); ok {
		if v.meter == nil {
			return "applies only with an optics section"
		}
		return s.Optics.Ignores(key, v.setup.Flow.Switching)
	}
	if key, ok := strings.CutPrefix(key, "run."); ok && key != "packet_log" {
		return s.Run.Ignores(key, v.setup.Traffic)
	}
	return ""
}

// use is the keys of a network entry that neither its topology nor its engine reads.
type use struct {
	ActivePorts int     `key:"active_ports" min:"1" help:"Use only the network's first so many ports."`
	TickPS      float64 `key:"tick_ps" min:"0.001" max:"1000000000" help:"Length of a tick in picoseconds. Latencies then also come in ns."`
	FlitBits    int     `key:"flit_bits" min:"1" max:"1000000" help:"Bits in a flit. With tick_ps, throughput then also comes in Gb/s."`
}

// heading is the keys of a network entry that say what it is.
type heading struct {
	Name     string `key:"name" derived:"the topology" help:"What results and figures call the network."`
	Topology string `key:"topology" required:"true" help:"The network's family."`
}

// affectsResult reports whether a key can change a stored point.
func (v *variant) affectsResult(key string) bool {
	if key == "tick_ps" || key == "flit_bits" {
		return v.meter != nil
	}
	return key != "run.packet_log"
}

// Group is a set of settings, as the reference and the schema present them.
type Group struct {
	Scope   Scope
	Title   string
	Summary string
	Fields  setting.Fields
}

// Scope is where in a config a group's keys stand.
type Scope int

// The scopes.
const (
	TopLevel    Scope = iota // dotted keys stand in sections
	AnyNetwork               // in every network entry
	OneTopology              // in entries whose topology is the group's title
	Traffic
)

// Groups returns every setting that a config can have.
func Groups(topologies catalog.Catalog) []Group {
	names := make([]string, len(topologies))
	for i, kind := range topologies {
		names[i] = kind.Name
	}
	entry := slices.Concat(setting.Of(&heading{}), setting.Of(&sim.Flow{}), setting.Of(&use{}))
	entry[1].Choices = names
	groups := []Group{
		{TopLevel, "Top level", "The keys of every network, of faults and of the engines, and `routing`, may stand here too, for each entry that lacks them.", topFields()},
		{Traffic, "Traffic", "These stand under `traffic`.", setting.Of(&workload.Settings{})},
		{AnyNetwork, "Every network", "These stand in an entry of `networks`.", entry},
	}
	faults := setting.Of(&catalog.Design{})
	groups = append(groups, Group{AnyNetwork, "Faults", "These stand in an entry of `networks`.", faults})
	for _, e := range engines() {
		groups = append(groups, Group{AnyNetwork, e.title, "These stand in a network entry with " + e.when + ".", setting.Of(e.spec())})
	}
	for _, kind := range topologies {
		groups = append(groups, Group{OneTopology, kind.Name, kind.Summary, setting.Of(kind.New())})
	}
	return groups
}

func topFields() setting.Fields {
	return slices.Concat(setting.Of(&top{}), setting.Of(&sections{}))
}

// RunEngine is another spelling of the top-level key engine.
const RunEngine = "run.engine"

// Shared returns those of the groups' network settings that may also stand at the top level.
func Shared(groups []Group) (fields setting.Fields) {
	for _, g := range groups {
		for _, f := range g.Fields {
			if g.Scope == AnyNetwork && f.Key != "name" && f.Key != "topology" || g.Scope == OneTopology && f.Key == "routing" {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// prefixed returns fields whose keys begin with prefix.
func prefixed(prefix string, fields setting.Fields) setting.Fields {
	for i := range fields {
		fields[i].Key = prefix + fields[i].Key
	}
	return fields
}

// unknownKey explains a key that is not among known, which are the keys of the named owner.
func unknownKey(a *assignment, known []string, owner string, groups []Group) error {
	key := strings.TrimSuffix(a.key, emptyGroup)
	for _, k := range known {
		if strings.HasPrefix(a.key, k+".") {
			return a.errorf(k, "takes a value, a list, or a range such as {from: 1, to: 8, step: 1}, not a mapping")
		}
	}
	if slices.Contains([]string{"replications", "repeats", "repetitions", "runs", "trials"}, lastWord(key)) {
		return a.errorf(key, "is not a setting; each seed is a replication, so write seed: {from: 1, to: 5} at the top level")
	}
	var members, near []string
	for _, k := range known {
		if member, ok := strings.CutPrefix(k, key+"."); ok {
			members = append(members, member)
		}
		if group(k) == group(key) {
			near = append(near, k)
		}
	}
	if members != nil {
		return a.errorf(key, "is a group of settings; write %s: {%s: …} (known: %s)", key, members[0], strings.Join(members, ", "))
	}
	if near == nil || group(key) == "" {
		near = known
	}
	home := homeOf(key, groups)
	if home != "" && !strings.HasSuffix(setting.Nearest(key, near), lastWord(key)) { // it is misplaced, not misspelt
		return a.errorf(key, "is not a setting of %s%s; move or remove it (known here: %s)", owner, home, strings.Join(near, ", "))
	}
	return a.errorf(key, "is not a setting of %s%s; %s", owner, home, setting.Suggest(key, near))
}

// group returns the part of a key before its last dot.
func group(key string) string { return key[:max(0, strings.LastIndex(key, "."))] }

func lastWord(key string) string { return key[strings.LastIndex(key, ".")+1:] }

// homeOf says where a misplaced key belongs, in brackets, or returns "".
func homeOf(key string, groups []Group) string {
	word := lastWord(key)
	var topologies []string
	for _, g := range groups {
		i := slices.IndexFunc(g.Fields, func(f setting.Field) bool { return f.Key == word || strings.HasSuffix(f.Key, "."+word) })
		switch {
		case i < 0:
		case g.Scope == OneTopology:
			topologies = append(topologies, g.Title)
		case g.Scope == Traffic:
			return " (it belongs under traffic)"
		case group(g.Fields[i].Key) != "":
			return fmt.Sprintf(" (it belongs under %s)", group(g.Fields[i].Key))
		case g.Scope == TopLevel:
			return " (it belongs at the top level)"
		default:
			return " (it belongs in a network entry)"
		}
	}
	if topologies == nil {
		return ""
	}
	return fmt.Sprintf(" (it belongs in an entry whose topology is %s)", strings.Join(topologies, ", "))
}
