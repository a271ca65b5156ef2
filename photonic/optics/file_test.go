package optics_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"dualnet/photonic/optics"
	"dualnet/topology/setting"
)

func readText(t *testing.T, text string) (*optics.Devices, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return optics.ReadDevices(path)
}

func TestBuiltinSetsNameTheirSourcesAndReadBack(t *testing.T) {
	sourced := regexp.MustCompile(`^(#.*|name: .*|\w+: \{value: .+, source: .+\}|)$`)
	for _, name := range optics.SetNames() {
		text, _ := optics.SetText(name)
		for line := range strings.SplitSeq(string(text), "\n") {
			if !sourced.MatchString(line) {
				t.Errorf("%s: no source in %q", name, line)
			}
		}
		builtin, _ := optics.Builtin(name)
		if same, err := readText(t, string(text)); err != nil || *same != *builtin {
			t.Errorf("%s reads back as %+v, %v", name, same, err)
		}
		if edited, err := readText(t, strings.Replace(string(text), "1.5 dB/cm", "2 dB/cm", 1)); err != nil || edited.Name != name+" (edited)" {
			t.Errorf("an edited %s reads as %+v, %v", name, edited, err)
		}
	}
}

func TestUnitsAreConverted(t *testing.T) {
	d, err := readText(t, "\ufeffBase: Mach_Zehnder\r\nWaveguide Loss: 30dB/m\r\npower_limit: 1 W\r\nelement_length: 50 µm\r\nbar_crosstalk: −15 DB\r\nlaser_efficiency: 0.1\r\n")
	if err != nil {
		t.Fatal(err)
	}
	near(t, "waveguide_loss", d.WaveguideLoss, 0.03, 1e-12)
	near(t, "power_limit", d.PowerLimit, 30, 1e-12)
	near(t, "element_length", d.ElementLength, 0.05, 1e-12)
	near(t, "bar_crosstalk", d.BarCrosstalk, -15, 0)
	near(t, "laser_efficiency", d.LaserEfficiency, 0.1, 0)
	near(t, "the base's bar_loss", d.BarLoss, 1.627, 0)
	if d.Name != "mine" {
		t.Errorf("the name is %q", d.Name)
	}
}

func TestMistakesNameTheValue(t *testing.T) {
	const base = "base: microring\n"
	for text, want := range map[string]string{
		base + "bar_loss: -1 dB":                ":2: bar_loss: -1 dB is out of range",
		base + "combiner_loss: 0.2 dB":          "the 3 dB of halving",
		base + "bar_loss: 1 mW":                 ":2: bar_loss: \"1 mW\" has the wrong unit; use dB",
		base + "line_rate: 10 GB/s":             "has the wrong unit",
		base + "bar_loss: 1":                    "has no unit",
		base + "bar_loss: 0,5 dB":               "decimal point",
		base + "bar_loss: {value: 0,5 dB}":      "decimal point",
		base + "bar_loss: {source: me}":         "bar_loss: has no value",
		base + "bar_loss:":                      "bar_loss: has no value",
		base + "bar_los: 1 dB":                  `did you mean "bar_loss"`,
		base + "bar_loss: 1 dB\nbar_loss: 2 dB": ":3: bar_loss: is given twice",
		base + "bar_crosstalk: 20 dB":           "less light leaks",
		base + "power_limit: -1 mW":             "power_limit: -1 mW is out of range",
		base + "laser_efficiency: 25":           "out of range",
		base + "group_index: 4 dB":              "plain number",
		base + "---\n" + base:                   "not one set",
		base + "bar_loss: {value: 1 dB":         "not valid YAML",
		"base: rings":                           ":1: base: is not a built-in set",
		"cross_loss: 1 dB":                      "bar_loss: is missing",
		"":                                      "not one set",
	} {
		if _, err := readText(t, text); !setting.IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
