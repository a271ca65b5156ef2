package embed_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"dualnet/topology/embed"
	"dualnet/topology/internal/nettest"
	"dualnet/topology/setting"
)

func mustEmbed(t *testing.T, guest, host, path string) *embed.Embedding {
	t.Helper()
	e, err := embed.Embed(nettest.Build(t, guest), nettest.Build(t, host), path)
	if err != nil {
		t.Fatalf("%s into %s: %v", guest, host, err)
	}
	return e
}

func TestRingFollowsTheReflectedGrayCode(t *testing.T) {
	if e := mustEmbed(t, "ring ports=8", "hypercube ports=8", ""); !slices.Equal(e.Mapping, []int{0, 1, 3, 2, 6, 7, 5, 4}) {
		t.Errorf("got %v", e.Mapping)
	}
}

func TestGridsFitAHypercube(t *testing.T) {
	for guest, dilation := range map[string]int{"mesh dims=8x8": 1, "mesh dims=3x5": 1, "mesh dims=4x2x8": 1, "torus dims=6x4": 1, "torus dims=5x4": 2} {
		if e := mustEmbed(t, guest, "hypercube ports=64", ""); e.Dilation != dilation || e.Load != 1 {
			t.Errorf("%s: got %+v", guest, e)
		}
	}
}

// Meshes and hypercubes have no odd cycles, so an odd ring needs dilation 2.
func TestEveryRingHasTheLeastDilation(t *testing.T) {
	for _, host := range []string{"hypercube ports=32", "mesh dims=4x4", "mesh dims=5x4", "mesh dims=2x7", "mesh dims=7x5", "mesh dims=3x7", "mesh dims=3x3x3", "mesh dims=3x4x3"} {
		routers := nettest.Build(t, host).Wiring.Size().Routers
		for ports := 2; ports <= routers; ports++ {
			e := mustEmbed(t, fmt.Sprint("ring ports=", ports), host, "")
			if e.Dilation != 1+ports%2 || e.Load != 1 || len(e.Mapping) != ports || slices.Max(e.Mapping) >= routers {
				t.Errorf("%d into %s: got %+v", ports, host, e)
			}
		}
	}
}

func TestARingGoesRoundAnyTorus(t *testing.T) {
	for dims, ports := range map[string]int{"6": 6, "7": 7, "3x3": 9, "5x3": 15, "3x5x3": 45, "4x3": 12} {
		if e := mustEmbed(t, fmt.Sprint("ring ports=", ports), "torus dims="+dims, ""); e.Dilation != 1 || e.Load != 1 {
			t.Errorf("%s: got %+v", dims, e)
		}
	}
}

func TestAHypercubesRoutersMayBeWrittenInBits(t *testing.T) {
	if e := mustEmbed(t, "ring ports=4", "hypercube ports=16", nettest.File(t, "0,0000", "1,0001", "2,0011", "3,10")); !slices.Equal(e.Mapping, []int{0, 1, 3, 10}) {
		t.Errorf("got %v", e.Mapping)
	}
}

func TestMappingFromAFile(t *testing.T) {
	e := mustEmbed(t, "ring ports=4", "custom edges=a-b,b-c,c-d,d-e,e-f,f-g,g-h", nettest.File(t, "host,guest", "a,0", "a,1", "c,2", "d,3"))
	if got := fmt.Sprint(e.Dilation, e.MeanDilation, e.Worst, e.Load, e.Expansion); got != "3 1.5 [0 3] 2 2" {
		t.Errorf("got %s", got)
	}
}

func TestBadEmbeddings(t *testing.T) {
	for _, c := range [][4]string{
		{"mesh dims=3x3x3", "hypercube ports=32", "", "needs a hypercube of 64"},
		{"ring ports=10", "mesh dims=3x3", "", "does not fit"},
		{"tree ports=7", "mesh dims=3x3", "", "--map FILE"},
		{"ring ports=4", "omega ports=4", "", "direct networks"},
		{"ring ports=3", "ring ports=4", nettest.File(t, "0,0", "1,4"), "t.csv:2:"},
		{"ring ports=3", "hypercube ports=16", nettest.File(t, "0,000", "1,011"), "t.csv:2: 011 may be binary or decimal"},
		{"ring ports=3", "ring ports=4", nettest.File(t, "0,0", "0,1"), "t.csv:2: guest 0 is on line 1 already"},
		{"ring ports=3", "ring ports=4", nettest.File(t, "0,0", "2,1"), "guest 1 has no host"},
		{"ring ports=2", "nested levels=crossbar/2,omega/4", nettest.File(t, "0,3", "1,7"), "link from 0 to 1 has no path in the host"},
	} {
		if _, err := embed.Embed(nettest.Build(t, c[0]), nettest.Build(t, c[1]), c[2]); !setting.IsBadInput(err) || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%v: got %v", c, err)
		}
	}
}
