package trace

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"dualnet/topology/setting"
	"dualnet/topology/sheet"
	"dualnet/traffic"
)

// The layout of a netrace file, version 1.0, as netrace.c reads it. All numbers are little-endian.
const (
	netraceMagic = 0x484A5455
	regionBytes  = 24
	recordBytes  = 21 // cycle (8), id (4), address (4), type, source, sink, node types, number of dependants

	controlBytes = 8
	dataBytes    = 72 // with a cache line
)

type netraceHeader struct {
	Magic               uint32
	Version             float32
	_                   [30]byte // the benchmark's name
	Nodes, _            uint8
	_, Packets          uint64
	NotesBytes, Regions uint32
	_                   [8]byte
}

// packetBytes returns the size of a type of packet, or 0 if there is no such type.
func packetBytes(kind byte) int {
	switch kind {
	case 1, 5, 13, 14, 15, 25, 27, 28, 29:
		return controlBytes
	case 2, 3, 4, 6, 16, 30:
		return dataBytes
	}
	return 0
}

// Netrace checks the header and the first packets of a netrace file; the rest is checked as it is
// replayed, since bzip2 is slow. A cycle is a tick. Its errors are of type *setting.Error.
func Netrace(path string, ports traffic.Ports, flitBytes int, dependencies bool) (*Plan, error) {
	const surveyed = 1 << 16
	p := newPlan("netrace", path, ports)
	first, err := openNetrace(path, flitBytes, dependencies)
	if err != nil {
		return nil, err
	}
	defer first.close()
	if nodes, have := int(first.header.Nodes), min(ports.Sources, ports.Sinks); have < nodes {
		return nil, setting.Errorf("netrace", "%s was recorded on %d nodes, but there are %d ports; use a network of %[2]d or more", path, nodes, have)
	}
	p.open = func() (decoder, error) {
		again, err := openNetrace(path, flitBytes, dependencies)
		if err == nil && again.header != first.header { // a run trusts the number of nodes
			again.close()
			return nil, p.changed()
		}
		return again, err
	}
	if err := p.survey(&parsing{decoder: first}, surveyed); err != nil {
		return nil, err
	}
	if p.packets < int64(first.header.Packets) {
		p.packets, p.profile.Answers = int64(first.header.Packets), dependencies
		p.profile.LongestPacket, p.profile.Sampled = first.flits(dataBytes), true
	}
	p.memory = memoryFor(p.packets, p.profile.Sources)
	return p, nil
}

type netraceDecoder struct {
	path         string
	file         *os.File
	in           *bufio.Reader
	header       netraceHeader
	flitBytes    int
	lengths      [256]int32 // in flits, by type of packet
	dependencies bool
	dependants   *multimap // by the id of a packet still to come: the rows that list it as a dependant
	rows         int32
	tick         int64
	lists        needLists // of the batch
}

func openNetrace(path string, flitBytes int, dependencies bool) (*netraceDecoder, error) {
	file, err := sheet.OpenFile(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	d := &netraceDecoder{path: path, file: file, flitBytes: flitBytes, dependencies: dependencies, dependants: newMultimap()}
	for kind := range d.lengths {
		d.lengths[kind] = int32(d.flits(packetBytes(byte(kind))))
	}
	if err := d.readHeader(); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *netraceDecoder) close() { _ = d.file.Close() } // it was only read

func (d *netraceDecoder) readHeader() error {
	plain, err := sheet.Unpack(d.path, d.file)
	if err != nil {
		return err
	}
	d.in = bufio.NewReaderSize(plain, 1<<16)
	h := &d.header
	const mostNotes, mostRegions = 8191, 100 // netrace's own limits
	switch err := binary.Read(d.in, binary.LittleEndian, h); {
	case err != nil || h.Magic != netraceMagic:
		return setting.LineErrorf(d.path, 0, "is not a netrace file, or is cut short; for a CSV file write trace: FILE")
	case h.Version != 1:
		return setting.LineErrorf(d.path, 0, "is of netrace version %g; only version 1 can be read", h.Version)
	case h.Packets > MaxPackets:
		return setting.LineErrorf(d.path, 0, "has %d packets, and the limit is %d; use a part of it", h.Packets, MaxPackets)
	case h.NotesBytes > mostNotes || h.Regions > mostRegions:
		return d.damaged("its header has %d bytes of notes and %d regions", h.NotesBytes, h.Regions)
	}
	if _, err := d.in.Discard(int(h.NotesBytes + h.Regions*regionBytes)); err != nil {
		return d.damaged("its header is cut short")
	}
	return nil
}

func (d *netraceDecoder) damaged(format string, args ...any) error {
	return setting.LineErrorf(d.path, 0, "is damaged: %s; get a whole copy", fmt.Sprintf(format, args...))
}

func (d *netraceDecoder) flits(bytes int) int { return (bytes + d.flitBytes - 1) / d.flitBytes }

func (d *netraceDecoder) fill(r *rows) error {
	firstRow := d.rows
	d.lists.reset()
	r.resize(batchRows)
	err := d.read(r)
	if r.resize(int(d.rows - firstRow)); d.dependencies {
		r.depend(int64(firstRow), &d.lists)
	}
	return err
}

// read sets the packets of a batch, or of as much as the file has left.
func (d *netraceDecoder) read(r *rows) error {
	for end := d.rows + batchRows; d.rows < end; {
		_, err := d.in.Peek(recordBytes + 4*math.MaxUint8) // the longest record, unless the file ends
		data, _ := d.in.Peek(d.in.Buffered())
		if len(data) == 0 && uint64(d.rows) == d.header.Packets && errors.Is(err, io.EOF) {
			return nil
		}
		if recordLength(data) == 0 {
			return d.damaged("it ends or cannot be read after %d of its %d packets (%v)", d.rows, d.header.Packets, err)
		}
		for length := recordLength(data); length > 0 && d.rows < end; length = recordLength(data) {
			if err := d.add(r, (*[recordBytes]byte)(data), data[recordBytes:length]); err != nil {
				return err
			}
			data = data[length:]
		}
		_, _ = d.in.Discard(d.in.Buffered() - len(data)) // what is buffered is there
	}
	return nil
}

// recordLength returns the length of the first record with its dependants, or 0 if that is not whole.
func recordLength(data []byte) int {
	if len(data) < recordBytes || len(data) < recordBytes+4*int(data[recordBytes-1]) {
		return 0
	}
	return recordBytes + 4*int(data[recordBytes-1])
}

func (d *netraceDecoder) add(r *rows, record *[recordBytes]byte, dependants []byte) error {
	cycle, id := binary.LittleEndian.Uint64(record[:]), binary.LittleEndian.Uint32(record[8:])
	kind, src, dst := record[16], record[17], record[18]
	switch {
	case uint64(d.rows) == d.header.Packets:
		return d.damaged("it has more than the %d packets that its header counts", d.rows)
	case d.lengths[kind] == 0:
		return d.damaged("packet %d is of the unknown type %d", id, kind)
	case src >= d.header.Nodes || dst >= d.header.Nodes:
		return d.damaged("packet %d goes from node %d to node %d, but there are %d nodes", id, src, dst, d.header.Nodes)
	case cycle > MaxTick || int64(cycle) < d.tick:
		return d.damaged("packet %d is at cycle %d, after one at cycle %d", id, cycle, d.tick)
	}
	d.tick = int64(cycle)
	r.set(int(uint32(d.rows)%batchRows), d.tick, int64(src), int64(dst), int64(d.lengths[kind]))
	if d.dependencies {
		d.lists.needs = d.dependants.take(id, d.lists.needs)
		d.lists.endList()
		for ; len(dependants) > 0; dependants = dependants[4:] {
			d.dependants.add(binary.LittleEndian.Uint32(dependants), d.rows)
		}
	}
	d.rows++
	return nil
}
