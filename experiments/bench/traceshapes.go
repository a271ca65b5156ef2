//go:build unix

package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"

	"dualnet/topology/random"
)

const traceFile = "trace"

// traceShape is a kind of trace.
type traceShape struct {
	name    string
	reach   int                   // three packets in four wait for one or two of so many before them
	id      func(row int) string  // nil for no column of ids
	atOnce  bool                  // every tick is 0
	like    func(each int) string // the keys of like traffic with so many packets from each port; nil for Bernoulli traffic
	gzipped bool
	netrace bool
}

func traceShapes() []traceShape {
	const near, far = 100, math.MaxInt32
	batch := func(each int) string { return fmt.Sprintf("arrivals: batch, batch_packets: %d", each) }
	loop := func(each int) string { // with enough outstanding to fill the network
		return fmt.Sprintf("arrivals: closed-loop, outstanding: 16, batch_packets: %d, reply_flits: %d", (each+1)/2, traceFlits)
	}
	return []traceShape{
		{name: "plain"},
		{name: "gzipped", gzipped: true},
		{name: "dependencies", reach: near},
		{name: "netrace", reach: near, netrace: true},
		{name: "ids as p7", reach: near, id: func(row int) string { return "p" + strconv.Itoa(row) }},
		{name: "random ids", reach: near, id: func(row int) string { return fmt.Sprintf("%016x", random.Mix(uint64(row))) }},
		{name: "tick 0", atOnce: true, like: batch},
		{name: "near, batch", reach: near, atOnce: true, like: batch},
		{name: "near, loop", reach: near, atOnce: true, like: loop},
		{name: "far, batch", reach: far, atOnce: true, like: batch},
		{name: "far, loop", reach: far, atOnce: true, like: loop},
	}
}

func (s traceShape) config(network string) string {
	traffic := "trace: " + traceFile
	if s.netrace {
		traffic = fmt.Sprintf("netrace: %s, flit_bytes: %d", traceFile, 72/traceFlits) // all carry data
	}
	return fmt.Sprintf("networks: [{%s}]\ntraffic: {%s}\n", network, traffic)
}

type traceRow struct {
	tick, src, dst int
	back           []int // how far before it are the rows that it needs
}

// rows draws a trace as it is written, since a child's peak memory counts from that of this process.
func (s traceShape) rows(packets int) iter.Seq2[int, traceRow] {
	const load = 0.1 // which both networks carry
	return func(yield func(int, traceRow) bool) {
		draw, time, r := random.New(1, "trace"), 0.0, traceRow{}
		for i := range packets {
			if !s.atOnce {
				time -= math.Log(1-draw.Float64()) * traceFlits / (load * tracePorts)
			}
			r = traceRow{int(time), draw.IntN(tracePorts), draw.IntN(tracePorts), r.back[:0]}
			if reach := min(s.reach, i); reach > 0 && draw.IntN(4) > 0 {
				for range 1 + draw.IntN(2) {
					r.back = append(r.back, 1+draw.IntN(reach))
				}
			}
			if !yield(i, r) {
				return
			}
		}
	}
}

func (s traceShape) save(path string, packets int) error {
	write := s.writeCSV
	if s.netrace {
		write = s.writeNetrace
	}
	return stream(path, s.gzipped, func(w io.Writer) { write(w, packets) })
}

func (s traceShape) writeCSV(w io.Writer, packets int) {
	columns, name := "tick,src,dst,flits", strconv.Itoa
	if s.id != nil {
		columns, name = columns+",id", s.id
	}
	if s.reach > 0 {
		columns += ",dependencies"
	}
	fmt.Fprintln(w, columns)
	var needs []string
	for i, r := range s.rows(packets) {
		fmt.Fprintf(w, "%d,%d,%d,%d", r.tick, r.src, r.dst, traceFlits)
		if s.id != nil {
			fmt.Fprint(w, ",", name(i))
		}
		needs = needs[:0]
		for _, back := range r.back {
			needs = append(needs, name(i-back))
		}
		if s.reach > 0 {
			fmt.Fprint(w, ",", strings.Join(needs, " "))
		}
		fmt.Fprintln(w)
	}
}

// writeNetrace turns the distances forward, since that format lists a packet's dependants.
func (s traceShape) writeNetrace(w io.Writer, packets int) {
	const magicAndVersion, readResponse = "UTJH\x00\x00\x80\x3f", 2
	order := binary.LittleEndian
	data := make([]byte, 72)
	copy(data, magicAndVersion)
	data[38] = tracePorts
	order.PutUint64(data[48:], uint64(packets))
	_, _ = w.Write(data)
	for i, r := range s.rows(packets) {
		data = order.AppendUint32(order.AppendUint32(order.AppendUint64(data[:0], uint64(r.tick)), uint32(i)), 0)
		data = append(data, readResponse, byte(r.src), byte(r.dst), 0, byte(len(r.back)))
		for _, ahead := range r.back {
			data = order.AppendUint32(data, uint32(i+ahead))
		}
		_, _ = w.Write(data)
	}
}
