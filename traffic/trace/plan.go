// Package trace replays recorded packets, from CSV and netrace files of any length.
//
// A packet is created at its tick or, if that is later, when the last packet on which it depends
// arrives or is lost.
package trace

import (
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

// decoder reads one format.
type decoder interface {
	// fill adds packets to empty rows, until they are batchRows or the file ends.
	fill(*rows) error
	close()
}

// Plan is a checked trace. It is a [traffic.Plan].
type Plan struct {
	path    string
	profile traffic.Profile
	open    func() (decoder, error)
	packets int64 // in the file
	// gates[b] is a row such that every packet from batch b on depends on it or on a later one, or −1.
	// The batch need not be read before such a row has arrived, so that a long chain takes little memory.
	gates         []int32
	defaultLength bool
	memory        int // as memoryFor

	recorded atomic.Bool            // a reading has been asked to pack the trace
	packed   atomic.Pointer[packed] // nil until it has done so
}

// parse returns a parsing that records the trace, unless an earlier one was asked to.
func (p *Plan) parse(from decoder) *parsing {
	reading := &parsing{plan: p, decoder: from}
	if !p.recorded.Swap(true) {
		reading.recorder.done = p.packed.Store
	}
	return reading
}

func (p *Plan) read() (source, error) {
	if whole := p.packed.Load(); whole != nil {
		return &rereading{*whole}, nil
	}
	from, err := p.open()
	if err != nil {
		return nil, err
	}
	return p.parse(from), nil
}

func (p *Plan) changed() error {
	return setting.LineErrorf(p.path, 0, "has changed since it was checked; run again, from a file that stays as it is")
}

// Profile implements [traffic.Plan].
func (p *Plan) Profile() traffic.Profile { return p.profile }

// UsesDefaultLength reports whether a CSV trace gives its packets no lengths.
func (p *Plan) UsesDefaultLength() bool { return p.defaultLength }

// survey reads and checks the file, or so many of its first packets, and notes what a run must know.
func (p *Plan) survey(from *parsing, most int64) error {
	flits, shortest, longest := int64(0), int64(MaxFlits), int64(0)
	for r, b := &from.rows, new(block); ; {
		if err := from.step(b); err != nil {
			return err
		}
		for _, length := range r.flits {
			flits, shortest, longest = flits+length, min(shortest, length), max(longest, length)
		}
		p.gates, p.packets = append(p.gates, r.gate(int32(p.packets))), from.packets
		p.profile.Answers = p.profile.Answers || b.leads.shared|b.leads.mask != 0
		if b.last() {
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
	p.memory = memoryFor(p.packets, p.profile.Sources)
	p.profile.ShortestPacket, p.profile.LongestPacket, p.profile.MeanPacket = int(shortest), int(longest), float64(flits)/float64(p.packets)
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
	if p.profile.Answers {
		return newDependent(newReader(p, from)), nil
	}
	return newTimed(newReader(p, from)), nil
}
