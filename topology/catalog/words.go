package catalog

import (
	"strings"

	"dualnet/topology"
	"dualnet/topology/fault"
	"dualnet/topology/setting"
)

// Design is a network's settings.
type Design struct {
	Kind   topology.Kind
	Spec   topology.Spec
	Faults fault.Settings `key:"faults"`
}

// New returns a design of the named topology with no setting given.
func (c Catalog) New(name string) (*Design, error) {
	kind, err := c.Find(name)
	if err != nil {
		return nil, err
	}
	return &Design{Kind: kind, Spec: kind.New()}, nil
}

// Fields returns the design's settings.
func (d *Design) Fields() setting.Fields { return append(setting.Of(d.Spec), setting.Of(d)...) }

// Build completes the design's settings and returns its network.
func (d *Design) Build() (*topology.Network, error) {
	network, err := d.BuildWhole()
	if err != nil {
		return nil, err
	}
	return d.Faults.Apply(network)
}

// BuildWhole is Build without the faults.
func (d *Design) BuildWhole() (*topology.Network, error) {
	network, err := d.Spec.Build()
	if err != nil {
		return nil, err
	}
	if d.Kind.Untried {
		if err := network.Check(); err != nil {
			return nil, setting.Errorf("topology", "%s has a fault: %v", d.Kind.Name, err)
		}
	}
	return network, nil
}

// Ignores returns why a key has no effect on the built design, or "" if it has one.
func (d *Design) Ignores(key string) string {
	if strings.HasPrefix(key, "faults.") {
		return d.Faults.Ignores(key)
	}
	if conditional, ok := d.Spec.(setting.Conditional); ok {
		return conditional.Ignores(key)
	}
	return ""
}

// String returns the words that Parse reads as this design, without the settings that have their fixed default.
func (d *Design) String() string {
	words := []string{d.Kind.Name}
	for _, f := range d.Fields() {
		if value := strings.Join(f.Values(), ","); f.Given() && value != f.Default && d.Ignores(f.Key) == "" {
			words = append(words, f.Key+"="+value)
		}
	}
	return strings.Join(words, " ")
}

// Parse builds the network that a topology's name and KEY=VALUE words describe. They may all
// come in one string. Words whose keys are among extra set those fields instead.
func (c Catalog) Parse(words []string, extra ...setting.Field) (*topology.Network, *Design, error) {
	if len(words) == 1 {
		words = strings.Fields(words[0])
	}
	if len(words) == 0 {
		return nil, nil, setting.Errorf("", "no network is named; write one such as: dual p=4 stages=2")
	}
	design, err := c.New(words[0])
	if err != nil {
		return nil, nil, err
	}
	given, err := assign(append(design.Fields(), extra...), words[1:], design.Kind.Name)
	if err != nil {
		return nil, nil, err
	}
	network, err := design.Build()
	if err != nil {
		return nil, nil, err
	}
	for _, key := range given {
		if reason := design.Ignores(key); reason != "" {
			return nil, nil, setting.Errorf(key, "%s; remove it", reason)
		}
	}
	return network, design, nil
}

// assign sets a field for each word, and returns their keys.
func assign(fields setting.Fields, words []string, name string) ([]string, error) {
	var given []string
	for _, word := range words {
		key, value, found := strings.Cut(word, "=")
		if !found {
			return nil, setting.Errorf("", "%q is not a setting; write KEY=VALUE, as in ports=64", word)
		}
		key = strings.ToLower(key)
		field, found := fields.Find(key)
		if !found {
			return nil, setting.Errorf(key, "is not a setting of %s; %s", name, setting.Suggest(key, fields.Keys()))
		}
		if field.Given() {
			return nil, setting.Errorf(key, "is given twice; keep one")
		}
		if err := field.SetText(value); err != nil {
			return nil, err
		}
		given = append(given, key)
	}
	return given, nil
}
