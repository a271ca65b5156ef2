// Package route reads lists of flows, and reports what becomes of them.
package route

import (
	"io"
	"slices"

	"dualnet/photonic/bufferless"
	"dualnet/topology"
	"dualnet/topology/flows"
	"dualnet/topology/hot"
	"dualnet/topology/setting"
	"dualnet/topology/sheet"
)

// Most is the longest list that Read accepts.
const Most = 1 << 26

// Read returns the flows of a src,dst[,start,flits] table for a network. The path "-" stands for stdin.
func Read(path string, stdin io.Reader, size topology.Size) ([]bufferless.Flow, error) {
	r, err := open(path, stdin)
	if err != nil {
		return nil, err
	}
	defer r.Close()

	var list []bufferless.Flow
	var lines []int32
	listed := hot.Sparse{} // sources
	for r.Next() {
		f := bufferless.Flow{
			Src: r.Port(flows.SrcColumn, size.Sources), Dst: r.Port(flows.DstColumn, size.Sinks),
			Start: int32(r.IntOr(flows.StartColumn, 0, bufferless.LatestStart, 0)), Flits: int32(r.IntOr(flows.FlitsColumn, 1, bufferless.MostFlits, 1)),
		}
		if listed.Has(f.Src) {
			first := slices.IndexFunc(list, func(g bufferless.Flow) bool { return g.Src == f.Src })
			r.Failf("source %d is listed twice, first on line %d; give each source from 0 to %d at most one flow", f.Src, lines[first], size.Sources-1)
		}
		if len(list) == Most {
			r.Failf("there are more than %d flows; send fewer at once", Most)
		}
		listed.Add(f.Src)
		list, lines = append(list, f), append(lines, int32(r.Line()))
	}
	if r.Err() == nil && len(list) == 0 {
		return nil, setting.LineErrorf(path, 0, "has no flows; write one to a line, as in 0,5")
	}
	return list, r.Err()
}

func open(path string, stdin io.Reader) (*sheet.Reader, error) {
	layout := flows.Layout()
	if path == "-" {
		return sheet.New("standard input", stdin, layout)
	}
	return sheet.Open(path, layout)
}
