package embed

import (
	"math/bits"
	"slices"
	"strconv"

	"dualnet/topology"
	"dualnet/topology/fault"
	"dualnet/topology/setting"
	"dualnet/topology/sheet"
)

// readMapping reads a table of guest and host routers, with one row for each of the guest's.
func readMapping(path string, guestNetwork, host *topology.Network) ([]int, error) {
	guest := guestNetwork.Wiring
	guestColumn, readGuest := routerColumn(guestNetwork, 0, "guest", "src", "from", "node")
	hostColumn, readHost := routerColumn(host, 1, "host", "dst", "to")
	r, err := sheet.Open(path, sheet.Layout{Columns: []sheet.Column{guestColumn, hostColumn}})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	mapping, lines := make([]int, guest.Size().Routers), make([]int, guest.Size().Routers)
	for r.Next() {
		router := readGuest(r)
		if lines[router] != 0 {
			r.Failf("guest %s is on line %d already; keep one", fault.RouterName(guest, router), lines[router])
		}
		mapping[router], lines[router] = readHost(r), r.Line()
	}
	if missing := slices.Index(lines, 0); r.Err() == nil && missing >= 0 {
		return nil, setting.LineErrorf(path, 0, "guest %s has no host; add a row for it", fault.RouterName(guest, missing))
	}
	return mapping, r.Err()
}

// routerColumn returns a column of a wiring's routers, and a function that reads it.
func routerColumn(network *topology.Network, index int, name string, aliases ...string) (sheet.Column, func(*sheet.Reader) int) {
	named, hasNames := network.Wiring.(fault.Named)
	column := sheet.Column{Name: name, Aliases: aliases, Text: hasNames}
	if !hasNames {
		return column, func(r *sheet.Reader) int { return readNumber(r, index, network) }
	}
	names := named.Names()
	return column, func(r *sheet.Reader) int {
		router, known := named.Find(string(r.Text(index)))
		if !known {
			r.Failf("the %s has no node %q; write a name from %s to %s", name, r.Text(index), names[0], names[len(names)-1])
		}
		return int(router)
	}
}

// readNumber also takes a hypercube's router by all its bits.
func readNumber(r *sheet.Reader, column int, network *topology.Network) int {
	routers, text := network.Wiring.Size().Routers, string(r.Text(column))
	if number, err := strconv.ParseUint(text, 2, 31); err == nil && network.Topology == "hypercube" {
		width := bits.Len(uint(routers - 1))
		if len(text) == width {
			return int(number)
		}
		if text[0] == '0' && number > 1 {
			r.Failf("%s may be binary or decimal; write all %d bits, or a number without leading zeros", text, width)
		}
	}
	return r.Int(column, 0, routers-1)
}
