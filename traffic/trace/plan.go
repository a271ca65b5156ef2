// Package trace replays recorded packets, from CSV and netrace files of any length.
//
// A packet is created at its tick or, if that is later, when the last packet on which it depends
// arrives or is lost.
package trace

import (
	"math"
	"sync/atomic"

	"dualnet/topology/setting"
	"dualnet/traffic"
)

// The limits of a trace.
const (
	MaxPackets = 2_000_000_000
	MaxTick    = 1_000_000_000_000
	MaxFlits   = 1_000_000
	MaxBytes   = 256 << 30
)

// batchRows is the number of packets that are read at once.
const batchRows = 4096

// batch is consecutive packets of a file. Each one's Tag is its row: its number in the file, from 0.
type batch struct {
	packets []traffic.Packet
	needs   []need // in order of row
	flits   int64  // of all its packets
	longest int32
	last    bool
	err     error
}

// need is a row's dependency on an earlier one.
type need struct{ row, earlier int32 }

func (b *batch) add(tick int64, src, dst, flits, row int32) {
	b.packets = append(b.packets, traffic.Packet{})
	p := &b.packets[len(b.packets)-1] // in place, since a copy would be several times slower
	p.Created, p.Src, p.Dst, p.Flits, p.Tag = tick, src, dst, flits, uint32(row)
	b.flits, b.longest = b.flits+int64(flits), max(b.longest, flits)
}

// gate returns a row such that each packet depends on it or on a later one, or −1.
func (b *batch) gate() int32 {
	gate, needs := int32(math.MaxInt32), b.needs
	for i := 0; i < len(b.packets) && gate >= 0; i++ {
		latest := int32(-1)
		for ; len(needs) > 0 && needs[0].row == int32(b.packets[i].Tag); needs = needs[1:] {
			latest = max(latest, needs[0].earlier)
		}
		gate = min(gate, latest)
	}
	return gate
}

// decoder reads one format.
type decoder interface {
	// fill adds packets to an empty batch, until it has batchRows or the file ends.
	fill(*batch) error
	close()
}

func (b *batch) refill(from decoder) {
	*b = batch{packets: b.packets[:0], needs: b.needs[:0]}
	b.err = from.fill(b)
	b.last = len(b.packets) < batchRows
}

// Plan is a checked trace. It is a [traffic.Plan].
type Plan struct {
	path      string
	profile   traffic.Profile
	open      func() (decoder, error)
	packets   int64 // in the file
	dependent bool  // some packet may depend on another
	// gates[b] is a row such that every packet from batch b on depends on it or on a later one, or −1.
	// The batch need not be read before such a row has arrived, so that a long chain takes little memory.
	gates         []int32
	defaultLength bool

	recorded atomic.Bool            // a reading has been asked to pack the trace
	packed   atomic.Pointer[packed] // nil until it has done so
}

// recording returns a decoder that packs the trace, unless an earlier one was asked to.
func (p *Plan) recording(from decoder) decoder {
	if p.recorded.Swap(true) {
		return from
	}
	return &recorder{decoder: from, done: p.packed.Store}
}

func (p *Plan) read() (decoder, error) {
	if whole := p.packed.Load(); whole != nil {
		return &unpacker{packed: whole}, nil
	}
	from, err := p.open()
	if err != nil {
		return nil, err
	}
	return p.recording(from), nil
}

// Profile implements [traffic.Plan].
func (p *Plan) Profile() traffic.Profile { return p.profile }

// UsesDefaultLength reports whether a CSV trace gives its packets no lengths.
func (p *Plan) UsesDefaultLength() bool { return p.defaultLength }

// survey reads and checks the file, or so many of its first packets, and notes what a run must know.
func (p *Plan) survey(from decoder, most int64) error {
	var b batch
	flits, longest := int64(0), int32(0)
	for {
		if b.refill(from); b.err != nil {
			return b.err
		}
		flits, longest = flits+b.flits, max(longest, b.longest)
		p.packets, p.gates = p.packets+int64(len(b.packets)), append(p.gates, b.gate())
		p.dependent = p.dependent || len(b.needs) > 0
		if b.last {
			break
		}
		if p.packets >= most {
			p.gates = append(p.gates, -1) // nothing is known of the rest
			break
		}
	}
	if p.packets == 0 {
		return setting.LineErrorf(p.path, 0, "has no packets; a trace needs at least one")
	}
	for i := len(p.gates) - 2; i >= 0; i-- {
		p.gates[i] = min(p.gates[i], p.gates[i+1])
	}
	p.profile.LongestPacket, p.profile.MeanPacket = int(longest), float64(flits)/float64(p.packets)
	return nil
}

func newPlan(name, path string, ports traffic.Ports) *Plan {
	return &Plan{path: path, profile: traffic.Profile{Name: name, Sources: ports.Sources, Sinks: ports.Sinks, Finite: true}}
}

// Start implements [traffic.Plan]. The workload must be closed.
func (p *Plan) Start(float64, uint64) (traffic.Workload, error) {
	from, err := p.read()
	if err != nil {
		return nil, err
	}
	if p.dependent {
		return newDependent(newReader(p, from)), nil
	}
	return newTimed(newReader(p, from)), nil
}
