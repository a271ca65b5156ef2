package direct

import (
	"dualnet/topology"
	"dualnet/topology/internal/graph"
	"dualnet/topology/setting"
)

// Listed is the setting that lets users give any direct network their own routes.
type Listed struct {
	Routes setting.Path `key:"routes" help:"CSV file. For routing table its columns are node,dst,next and optionally class; for routing source, src,dst,path. Without it, each pair has one shortest path."`

	routing string
}

// Ignores implements setting.Conditional.
func (l *Listed) Ignores(key string) string {
	if key == "routes" && l.routing != "table" && l.routing != "source" {
		return "applies only to routing table and source"
	}
	return ""
}

// network returns a wiring with the named routing. own is the wiring's own routing, if it has
// one, on which some others build.
func (l *Listed) network(kind string, wiring fabric, name string, own topology.Routing) (*topology.Network, error) {
	l.routing = name
	routing, err := l.choose(wiring, own)
	if err != nil {
		return nil, err
	}
	return assemble(kind, wiring, routing), nil
}

func (l *Listed) choose(wiring fabric, own topology.Routing) (topology.Routing, error) {
	geometric, isGeometric := wiring.(productive)
	switch {
	case own != nil && own.Traits().Name == l.routing:
		return own, nil
	case l.routing == "valiant" || l.routing == "ugal":
		return newValiant(l.routing, wiring.(measured), own)
	case l.routing == "adaptive" && isGeometric:
		return newEscaping(geometric, own), nil
	case !graph.Tabulable(wiring):
		remedy := "make the network smaller"
		if own != nil {
			remedy += ", or write " + own.Traits().Name
		}
		return nil, setting.Errorf("routing", "%s needs tables, which serve 16384 routers and %d links; %s", l.routing, graph.MostLinks, remedy)
	}
	g := graph.Of(wiring, nil)
	if l.routing == "dijkstra" {
		return topology.Steered{Name: l.routing, Steering: graph.NewDijkstra(g)}, nil
	}
	paths := shortestPaths{Shortest: graph.NewShortest(g)}
	switch l.routing {
	case "adaptive":
		escape := upDown{UpDown: graph.NewUpDown(g)}
		return &tabulatedEscaping{*newEscaping(paths.Shortest, escape), paths.Shortest, escape.UpDown}, nil
	case "up-down":
		return upDown{UpDown: graph.NewUpDown(g)}, nil
	case "table":
		return readTable(string(l.Routes), paths, nodesOf(wiring))
	case "source":
		return readSourceRoutes(string(l.Routes), paths, nodesOf(wiring))
	}
	return paths, nil
}
