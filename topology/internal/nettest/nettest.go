// Package nettest builds networks from words, and follows their routes, for tests.
package nettest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/setting"
)

// Build returns the network that words such as "mesh dims=4x4" describe.
func Build(tb testing.TB, words string) *topology.Network {
	tb.Helper()
	network, _, err := catalog.Builtin().Parse([]string{words})
	if err != nil {
		tb.Fatalf("%s: %v", words, err)
	}
	return network
}

// Refuses checks that words are bad input, with a text in the message.
func Refuses(tb testing.TB, words, text string) {
	tb.Helper()
	if _, _, err := catalog.Builtin().Parse([]string{words}); !setting.IsBadInput(err) || !strings.Contains(err.Error(), text) {
		tb.Errorf("%s: got %v, want a refusal with %q", words, err, text)
	}
}

// File saves lines as t.csv in a new folder, and returns its path.
func File(tb testing.TB, lines ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Paths lists the routers on each path that the final routing permits a trip, without its escape
// steps. A path that can be taken in several classes is listed for each.
func Paths(network *topology.Network, trip topology.Trip) (paths [][]int) {
	var follow func(at topology.Node, trip topology.Trip, passed []int)
	follow = func(at topology.Node, trip topology.Trip, passed []int) {
		for _, hop := range network.FinalRouting().Hops(at, trip, nil) {
			end := network.Wiring.Follow(hop.From(at))
			switch trip.State = hop.State; {
			case hop.Escape:
			case end.Router == topology.ToSink:
				paths = append(paths, passed)
			default:
				follow(topology.Node(end.Router), trip, append(passed[:len(passed):len(passed)], end.Router))
			}
		}
	}
	follow(topology.Source(trip.Src), trip, nil)
	return paths
}
