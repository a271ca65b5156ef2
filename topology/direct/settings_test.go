package direct_test

import (
	"fmt"
	"strings"
	"testing"

	"dualnet/topology"
	"dualnet/topology/catalog"
	"dualnet/topology/internal/nettest"
)

func TestDerivedSettings(t *testing.T) {
	for words, want := range map[string]string{
		"mesh dims=8X1x4":                 "mesh dims=8x4",
		"hyperx ports=64":                 "hyperx ports=64 dims=8x8",
		"hyperx ports=13":                 "hyperx ports=13 dims=13",
		"hyperx ports=64 radix=4":         "hyperx ports=64 dims=4x4x4 radix=4",
		"hyperx dims=4x3 concentration=2": "hyperx ports=24 dims=4x3 concentration=2",
		"dragonfly ports=72":              "dragonfly ports=72 p=2 a=4 h=2 groups=9",
		"dragonfly ports=256":             "dragonfly ports=256 p=4 a=8 h=4 groups=8",
		"dragonfly h=4":                   "dragonfly ports=1056 p=4 a=8 h=4 groups=33",
		"chordal-ring ports=20":           "chordal-ring ports=20 chords=4 routing=adaptive",
		"chordal-ring ports=40000":        "chordal-ring ports=40000 chords=200 routing=greedy",
	} {
		if _, design, err := catalog.Builtin().Parse([]string{words}); err != nil || design.String() != want {
			t.Errorf("%s: got %v (%v), want %s", words, design, err, want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for words, text := range map[string]string{
		"mesh":                                        "dims: is missing",
		"mesh ports=32":                               "as in dims: 8x4",
		"torus dims=4x4 ports=32":                     "give 16, not 32",
		"mesh dims=8by8":                              "such as 8x8",
		"mesh dims=1x1":                               "single router",
		"torus dims=99999999x99999999":                "more than 2^48",
		"mesh dims=256x256 routing=table":             "or write dor",
		"mesh dims=4x4 routes=r.csv":                  "applies only to routing table and source",
		"hypercube ports=48":                          "write 32 or 64",
		"ccc ports=100":                               "write 64 or 160",
		"chordal-ring ports=16 chords=9":              "from 2 to 8",
		"chordal-ring ports=16 chords=3,3":            "twice",
		"hyperx ports=60 dims=8x8":                    "give 64, not 60",
		"hyperx ports=60 radix=4":                     "write 16 or 64",
		"hyperx ports=61 concentration=2":             "write 60 or 62",
		"dragonfly ports=101":                         "write 100 or 108",
		"dragonfly p=2 groups=10":                     "write 9 or fewer",
		"dragonfly ports=5 groups=1000":               "no balanced dragonfly",
		"custom":                                      "file: is missing",
		"custom edges=0-1,2-3":                        "no path leads from 0 to 2",
		"custom edges=0-1,1-2 direction=one-way":      "no path leads from 1 to 0",
		"custom edges=a-b,b-x nodes=a,b,c":            `from b to x: there is no node "x"`,
		"custom edges=a-b,b-a":                        "direction: one-way",
		"custom edges=a-a":                            "to itself",
		"custom edges=a-b/0":                          "from 1 to 10000",
		"custom edges=a->b":                           "is not an edge",
		"custom edges=a-b terminals=a,z":              `port 1: there is no node "z"`,
		"custom edges=a-b ports=3":                    "give 2, not 3",
		"nested levels=ring/4":                        "write 2 to 8",
		"nested levels=ring/4,hypercube/6":            "hypercube/6: ports: a hypercube has a power of two",
		"nested levels=ring/4,benes/8/scheduled":      "schedule",
		"nested levels=ring/4,crossbar/4/outputs=2":   "as many sinks as sources",
		"nested levels=ring/99999,ring/99999":         "more than 2^30",
		"nested levels=complete/4/ugal,fattree/4":     "ugal",
		"nested levels=ring/4,ring/4/table/routes=tt": "reads no files",
	} {
		nettest.Refuses(t, words, text)
	}
}

func TestEdgeFile(t *testing.T) {
	network := nettest.Build(t, "custom file="+nettest.File(t, "To;From;Latency;Count", "New-York;Oslo;7;2", "", "Lima;New-York;;"))
	if got := network.Wiring.Follow(topology.Link{From: 0, Output: 1}); got != (topology.End{Router: 1, Input: 1, Length: 7}) || network.Cost.Channels.Int64() != 6 {
		t.Errorf("the second link from Oslo ends at %+v, and there are %d channels", got, network.Cost.Channels)
	}
	nettest.Refuses(t, "custom file="+nettest.File(t, "0,1", "1,2", "7,8"), "t.csv:3: the network is disconnected: no path leads from 0 to 7")
	if ports := nettest.Build(t, "custom file="+nettest.File(t, "0 1.0", "1e0 02")).Cost.Ports; ports.Int64() != 3 {
		t.Errorf("three numbers give %d nodes", ports)
	}
	nettest.Refuses(t, "custom file="+nettest.File(t, "0,1", "1,2", "2,n/a"), `t.csv:3: the edge from 2 to n/a: "n/a" is no number`)
	nettest.Refuses(t, "custom file="+nettest.File(t, "Oslo,Lima", "Rome,oslo"), `t.csv:2: the edge from Rome to oslo: "oslo" is nearly the name of node "Oslo"`)
	nettest.Refuses(t, "custom ports=3 file="+nettest.File(t, "0,1", "1,7"), `t.csv:2: the edge from 1 to 7: there is no node "7"`)
	nettest.Refuses(t, "custom file="+nettest.File(t, "0,1", "1,2", "0,1"), "t.csv:3: the edge from 0 to 1 is on line 1 already")
}

func TestAFirstRowIsAnEdgeIfItCanBe(t *testing.T) {
	for rows, want := range map[string]int64{
		"A,B|B,C|C,D|D,A": 4, "B,C|A,B|C,D": 3, "a,b,3|b,c,1": 2, "node1 node2|node1 node3": 2, "u,v": 1, "A,B|A,B|B,C": 2, "name,from,to|# floor 1, 2, 3|x,a,b": 1, "0 1 {}|1 2 {}": 2,
		"A small network|from to delay|A B 1|B C 2": 2, "Source,a survey|nodes,3|from,to|1,2|2,3": 2, `"(0, 0)","(0, 1)"|"(0, 1)","(1, 1)"`: 2,
		"u,v|0,1|1,2": 2, "A,B|a,b|b,c": 2, "a,b,delay|a,b,2|b,c,1": 2, ",v,u,count,note|0,x,y,3,|1,y,z,1,": 4, "# u v count|0 1 3": 3,
	} {
		if got := nettest.Build(t, "custom file="+nettest.File(t, strings.Split(rows, "|")...)).Cost.Channels.Int64(); got != 2*want {
			t.Errorf("%s: %d channels, want %d", rows, got, 2*want)
		}
	}
	nettest.Refuses(t, "custom file="+nettest.File(t, "u,v,weight", "0,1,x"), `t.csv:2: delay "x" is not a number`)
	nettest.Refuses(t, "custom file="+nettest.File(t, "a,b,3", "b,c,x"), `t.csv:2: delay "x" is not a number`)
	nettest.Refuses(t, "custom file="+nettest.File(t, "x,y", "a,b", "b,c"), "the network is disconnected")
	nettest.Refuses(t, "custom file="+nettest.File(t, "a,core #1", "b,core #2"), `t.csv:1: "#1" may be a comment or part of a cell`)
	nettest.Refuses(t, "custom file="+nettest.File(t, "a,b #1", "b,c"), `t.csv:1: "#1" may be a comment`)
	nettest.Refuses(t, "custom file="+nettest.File(t, "name,from,to", "#1,a,c", "x,a,b"), `t.csv:2: "#1,a,c" may be a comment or a row`)
	nettest.Refuses(t, "custom file="+nettest.File(t, "0 1 {'weight': 3}"), "t.csv:1: has the data of an edge in braces")
	for rows, want := range map[string]string{
		"1 -- 2|2 -- 3|3 -- 1":                          `t.csv:1: has "--" in place of a node`,
		"a -> b|b -> c|c -> a":                          `t.csv:1: has "->" in place of a node`,
		"1 & 2|2 & 3|3 & 1":                             `t.csv:1: has "&" in place of a node`,
		"a,b;|a,c;|b,c;":                                `t.csv:3: the edge from b to c;: "b" is nearly the name of node "b;"`,
		"a,b|\ufeffb,c|c,a":                             `"\ufeffb" is nearly the name of node "b"`,
		"0-1,1|1-2,1|2-0,1":                             "t.csv:1: the edge from 0-1 to 1 may have both its nodes in one cell",
		"(0, 1)|(0, 2)|(1, 2)":                          `t.csv:1: "(0" has half a pair of brackets`,
		"h1,s1|s1,src|src,dst|dst,h3":                   "t.csv:2: may be an edge from s1 to src, but line 3 reads as the header",
		"x,y|y,w|from,to|w,q":                           "t.csv:2: may be an edge from y to w, but line 3 reads as the header",
		"Source,Target,Type|a,b,Directed":               "t.csv:2: the edge from a to b is of the type directed",
		"from,to,delay,count,direction|a,b,1,1,one-way": `t.csv:1: column "direction" cannot differ`,
	} {
		nettest.Refuses(t, "custom file="+nettest.File(t, strings.ReplaceAll(rows, "|", "\n")), want)
	}
}

func TestRoutingTable(t *testing.T) {
	const ring = "ring ports=3 routing=table routes="
	clockwise := func(last ...string) string {
		return ring + nettest.File(t, append([]string{"node,dst,next", "0,1,1", "0,2,1", "1,0,2", "2,0,0", "2,1,0"}, last...)...)
	}
	if got := fmt.Sprint(nettest.Paths(nettest.Build(t, clockwise("1,2,2", "0,2,2")), topology.Trip{Dst: 2})); got != "[[0 1 2] [0 2]]" {
		t.Errorf("got %s", got)
	}
	nettest.Refuses(t, clockwise(), "t.csv:3: the table has a hole: no row leads on from 1 to 2")
	nettest.Refuses(t, clockwise("1,2,0"), "t.csv:7: packets from 0 to 2 go round in a loop, 0 → 1 → 0")
	nettest.Refuses(t, clockwise("1,2,1"), "t.csv:7: from 1 to 2: no link leads from 1 to 1")
	nettest.Refuses(t, clockwise("1,2,5"), `t.csv:7: from 1 to 2: there is no node "5"`)
}

func TestSourceRoutes(t *testing.T) {
	const mesh = "mesh dims=3x3 routing=source routes="
	network := nettest.Build(t, mesh+nettest.File(t, "src,dst,path", "0,1,3-4", "0,2,0 1->2 -> 5 2", "4,5,"))
	for dst, want := range map[int]string{1: "[[0 3 4 1]]", 2: "[[0 1 2 5 2]]", 4: "[[0 1 4]]"} {
		if got := fmt.Sprint(nettest.Paths(network, topology.Trip{Dst: dst})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	nettest.Refuses(t, mesh+nettest.File(t, "0,1,1", "0,8,1 2 3"), "t.csv:2: the route from 0 to 8 leaves the graph: no link leads from 2 to 3")
	for _, path := range []string{"s-1->s-3->s-2", `"['s-1', 's-3', 's-2']"`, "(s-1 -- s-3 -- s-2)"} {
		network := nettest.Build(t, "custom file="+nettest.File(t, "s-1,s-2", "s-2,s-3", "s-3,s-1")+" routing=source routes="+nettest.File(t, "src,dst,path", "s-1,s-2,"+path))
		if got := fmt.Sprint(nettest.Paths(network, topology.Trip{Dst: 1})); got != "[[0 2 1]]" {
			t.Errorf("%s: got %s", path, got)
		}
	}
	nettest.Refuses(t, mesh+nettest.File(t, "src,dst,via,via2", "0,1,3,4"), `column "via2" would be skipped`)
	nettest.Refuses(t, mesh+nettest.File(t, "0,2,0 1 2 5"), "t.csv:1: the route from 0 to 2 passes one of its ends")
	nettest.Refuses(t, mesh+nettest.File(t, "0,2,3 0 1 2"), "t.csv:1: the route from 0 to 2 passes one of its ends")
	nettest.Refuses(t, "hypercube ports=16 routing=source routes="+nettest.File(t, "0010,0011,"), "node 0010 may be in binary")
	nettest.Refuses(t, mesh+nettest.File(t, "0,2,-1"), `there is no node "-1"`)
	nettest.Refuses(t, mesh+nettest.File(t, "0,8,1 9"), `t.csv:1: the route from 0 to 8: there is no node "9"`)
	nettest.Refuses(t, mesh+nettest.File(t, "0,1,1", "0,1,3 4"), "t.csv:2: the route from 0 to 1 is on line 1 already")
}
