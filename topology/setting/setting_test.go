package setting_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"dualnet/topology/setting"
)

type group struct {
	Window int `key:"window" min:"1" derived:"enough"`
}

type sample struct {
	Ports   int       `key:"ports" required:"true" min:"2" max:"1000000"`
	Seed    uint64    `key:"seed"`
	Mode    string    `key:"mode" default:"cut-through" choices:"cut-through|wormhole"`
	Slotted *bool     `key:"slotted" default:"true"`
	Shares  []float64 `key:"shares" min:"0"`
	Retry   group     `key:"retry"`
}

func set(s *sample, key, text string) error {
	field, _ := setting.Of(s).Find(key)
	return field.SetText(text)
}

func TestSetAndComplete(t *testing.T) {
	var got sample
	for _, word := range []string{"ports=1e3", "seed=18446744073709551615", "slotted=No", "shares=[0.5, 2]", "retry.window=3", "retry.window=auto"} {
		key, text, _ := strings.Cut(word, "=")
		if err := set(&got, key, text); err != nil {
			t.Fatal(err)
		}
	}
	want := sample{Ports: 1000, Seed: 1<<64 - 1, Mode: "cut-through", Slotted: new(false), Shares: []float64{0.5, 2}}
	if err := setting.Complete(&got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if keys := setting.Of(&got).Keys(); !slices.Equal(keys, []string{"ports", "seed", "mode", "slotted", "shares", "retry.window"}) {
		t.Errorf("keys %v", keys)
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct{ key, text, want string }{
		{"ports", "2.7", `ports: "2.7" is not a whole number`},
		{"ports", "0", "from 2 to 1000000"},
		{"seed", "-1", "out of range"},
		{"seed", "inf", "out of range"},
		{"mode", "Wormhol", `did you mean "wormhole"?`},
		{"slotted", "maybe", "neither true nor false"},
		{"shares", "1,NaN", "not a number"},
		{"retry.window", "0", "write 1 or more"},
	} {
		if err := set(new(sample), c.key, c.text); !setting.IsBadInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s=%s: got %v, want %q", c.key, c.text, err, c.want)
		}
	}
	for want, s := range map[string]*sample{"ports: is missing": {}, "ports: 1 is out of range": {Ports: 1}} {
		if err := setting.Complete(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNearest(t *testing.T) {
	known := []string{"vcs", "buffer_flits", "ports", "p", "outputs"}
	for word, want := range map[string]string{"buffer": "buffer_flits", "PROTS": "ports", "num_vcs": "vcs", "inputs": "ports"} {
		if got := setting.Nearest(word, known); got != want {
			t.Errorf("%s: got %s, want %s", word, got, want)
		}
	}
}
