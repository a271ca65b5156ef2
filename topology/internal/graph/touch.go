package graph

import (
	"encoding/binary"

	"dualnet/topology"
)

// reader brings what toward will need into the cache. It gathers the words first and reads them
// in a loop of their own, so that more misses overlap.
type reader struct {
	words [64]*[8]byte
	count uint
	sum   uint64 // keeps the compiler from dropping the reads
}

// add notes a vertex and a sink, unless its page is not yet filled.
func (r *reader) add(c *chart, vertex, sink int32) {
	if row := c.rows[sink].Load(); row != nil {
		r.words[r.count%64] = word(row, uint(c.spots[vertex].first))
		if r.count++; r.count == uint(len(r.words)) {
			r.read()
		}
	} else if c.places[sink] != None {
		if p, target := c.pageOf(int(sink)); p.ready.Load() && p.starts != nil {
			r.sum += uint64(p.lists[p.starts[uint(vertex)*pageSize+target]])
		}
	}
}

func (r *reader) addShortest(s *Shortest, stop *topology.Stop) {
	if !s.round {
		r.add(s.chart, stop.Router, stop.Dst)
	}
}

func (r *reader) read() int {
	sum := r.sum
	for _, word := range r.words[:r.count] {
		sum += binary.LittleEndian.Uint64(word[:])
	}
	r.sum, r.count = sum, 0
	return int(sum)
}

// Touch implements topology.Tabulated.
func (s *Shortest) Touch(stops []topology.Stop) int {
	var r reader
	for i := range stops {
		r.addShortest(s, &stops[i])
	}
	return r.read()
}

// Touch implements topology.Tabulated.
func (u *UpDown) Touch(stops []topology.Stop) int {
	var r reader
	for i := range stops {
		r.add(u.chart, vertexOf(&stops[i]), stops[i].Dst)
	}
	return r.read()
}

func vertexOf(stop *topology.Stop) int32 {
	return 2*stop.Router + int32(stop.State&Descending/Descending)
}

// TouchBoth is Touch for packets that take shortest paths, and escape to up*/down* ones. Those
// whose State has a bit of confined keep to the latter.
func TouchBoth(s *Shortest, u *UpDown, confined uint32, stops []topology.Stop) int {
	var r reader
	for i := range stops {
		stop := &stops[i]
		if stop.State&confined == 0 {
			if r.addShortest(s, stop); !stop.Blocked {
				continue
			}
		}
		r.add(u.chart, vertexOf(stop), stop.Dst)
	}
	return r.read()
}
