package reference_test

import (
	"encoding/json"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"dualnet/experiments/config"
	"dualnet/experiments/examples"
	"dualnet/experiments/reference"
	"dualnet/topology/catalog"
)

func TestSchemaTakesWhatTheProgramTakes(t *testing.T) {
	var printed jsonschema.Schema
	text, err := json.Marshal(reference.Schema(catalog.Builtin()))
	if err == nil {
		err = json.Unmarshal(text, &printed)
	}
	if err != nil {
		t.Fatal(err)
	}
	schema, err := printed.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		var document map[string]any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(document)
	}
	for _, example := range examples.All() {
		experiment, err := config.Plan(config.Source{File: example.Name, Text: example.Text}, config.Options{Topologies: catalog.Builtin()})
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{example.Text, experiment.Resolved} {
			if err := validate(text); err != nil {
				t.Errorf("%s: %v", example.Name, err)
			}
		}
	}
	const good = "networks: [{topology: omega, ports: 16, retry: {window: [1, auto]}, faults: [{}, {random_channels: 1}]}]\nseed: {from: 1, to: 3}\nvcs: [1, 2]\nrun.engine: tick\n"
	if err := validate(good + "traffic: {pattern: [tornado, broadcast, shuffle + exchange]}"); err != nil {
		t.Error(err)
	}
	for _, bad := range []string{
		"load: 0.1", good + "lod: 1", good + "engine: slow", good + "ports: 4", good + "load: fast", good + "traffic: {packet_flits: 0}", good + "run: {precision: [2]}",
		good + "traffic: {pattern: hurricane}", good + "traffic: {pattern: shuffle+x}",
		"networks: [{topology: omega}]", "networks: [{topology: omega, ports: 16, dims: 4x4}]", "networks: [{topology: omega, ports: 16, routing: dor}]",
		"networks: [{topology: omega, ports: 2.5}]", "networks: [{topology: omega, ports: 4, retry: {windw: 1}}]",
	} {
		if validate(bad) == nil {
			t.Errorf("the schema takes %s", bad)
		}
	}
}
