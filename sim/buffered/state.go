package buffered

import (
	"math"
	"unsafe"

	"dualnet/sim/internal/fabric"
	"dualnet/traffic"
)

const (
	mostVCs      = 128
	sourceBits   = 24
	sourceMask   = 1<<sourceBits - 1
	longestDelay = 1 << 20 // of a link
	mostSlots    = 1 << 16 // on a wheel, unless one tile needs more
	never        = math.MaxInt64
)

// table is a slice that hot loops index with at.
type table[I ~uint32 | ~int, T any] []T

// add appends to a table that is known to have room.
func (t *table[I, T]) add(value T) {
	*t.at(I(len(*t))) = value
	*t = (*t)[:len(*t)+1]
}

// Virtual channels are named by number, which keeps their state small and free of pointers.
type (
	inID  uint32
	outID uint32
)

// none is the inID or outID of no VC. It alone has the sign bit, which hot loops use in place of a branch.
const none = math.MaxUint32

// list is input VCs. Those of a tile and a worker have room for all the VCs of a tile and one
// more, so that a loop can write an entry before it knows whether to count it.
type list = table[int, inID]

// packet is what travels with a head. Flits are only counted.
type packet struct {
	// Packet is as the station gave it or, if there is a parcel, what one port sends in one lane.
	traffic.Packet
	parcel *fabric.Parcel
	next   *packet // behind it in a buffer
	// rank is the tick at which it left its source, and then sourceBits that break ties. The least goes first.
	rank             uint64
	state, nextState uint32 // of its trip, before and after the step that it asks for
	hops             int32
	need             int32 // while it is flexible, the credits that a VC of its step must have; or demanding
}

func (p *packet) trip() fabric.Trip { return fabric.Trip{Src: p.Src, Dst: p.Dst, State: p.state} }

// status says whether a flit's arrival puts an input VC on the active list. Hot loops compute with the values.
type status uint8

const (
	ordinary status = iota // it is there, or waits for an output VC, a credit or a timer
	starved                // it holds an output VC with a credit, and waits for a flit
	crossing               // it has won the switch by speculation, and must first send that flit
)

// phase is how far the front packet of an input VC has come.
type phase uint8

const (
	empty    phase = iota // there is none
	unrouted              // it has not yet chosen among its steps
	settled               // it asks for the VCs of one step
	flexible              // it chooses a step anew each time that it asks
	aimed                 // it is flexible, and has already chosen for its next bid
	draining              // it has no route, and its flits are thrown away
	granted               // it holds a VC, and its head is still here
	flowing               // its head has left
)

// The sides of a switch.
const (
	inputSide = iota
	outputSide
)

// inVC is the buffer of one virtual channel at a router's input. A source is one too.
// It fills one cache line, and two outVC fill another, since a large network fetches each from memory.
type inVC struct {
	out    outID     // the VC that the front packet holds, or the first that it asks for
	first  outID     // the first VC of that channel
	ends   [2]uint32 // by side: its own input, and that channel
	up     outID     // the sender's end; none at a source
	upPost uint32    // where credits go
	flits  int32     // in the buffer, of all its packets
	left   int32     // flits that the front packet has yet to send, once it is routed

	status  status
	phase   phase
	choices uint8 // the number of VCs, from out on, that the head asks for
	choice  uint8 // the one of them that it bids for
	turn    outID // BookSim: the round-robin position among output VCs

	line
	freeAt int64 // when a source or a whole packet may follow the last, or a paced flit; or see noteRouting

	node         int32
	firstChannel uint32 // of its node
}

func (vc *inVC) isSource() bool  { return vc.up == none }
func (vc *inVC) input() uint32   { return vc.ends[inputSide] }
func (vc *inVC) channel() uint32 { return vc.ends[outputSide] }
func (vc *inVC) chosen() outID   { return vc.out + outID(vc.choice) }

// line is the packets in an input VC. One stays there until its head leaves for another router, or its tail for a sink.
type line struct {
	last *packet // the end of a ring
}

func (l *line) front() *packet { return l.last.next }

func (l *line) enqueue(p *packet) {
	if last := l.last; last == nil {
		l.last, p.next = p, p
	} else {
		l.last, p.next, last.next = p, last.next, p
	}
}

func (l *line) dequeue() *packet {
	first := l.last.next
	if first == l.last {
		l.last = nil
	} else {
		l.last.next = first.next
	}
	return first
}

// outVC is the sender's end of a virtual channel.
type outVC struct {
	credits int32  // negative while a source owes some, whose alarm of 0 then rings
	alarm   int32  // the credits at which a sleeper must be woken, or 0; but see bidFor
	down    inID   // none at a sink
	post    uint32 // where flits go; for a sink, it names the sender's tile
	holder  inID

	// A channel's first VC keeps these for all.
	queued bool  // its queueOf is not 0
	next   uint8 // an outlet's round-robin position, counted from this VC

	word int64 // each kind of router has one use for it: rampEnd, turn or ready
}

// rampEnd serves packets that move whole. A packet's credits are counted when the first arrives,
// and the others follow one a period. A ramp ends at the tick of the last.
func (o *outVC) rampEnd() *int64 { return &o.word }

// turn is BookSim's round-robin position among the heads that bid for the VC.
func (o *outVC) turn() *inID { return (*inID)(unsafe.Pointer(&o.word)) }

// ready has a bit for each VC of an outlet whose holder can send.
func (o *outVC) ready() *uint64 { return (*uint64)(unsafe.Pointer(&o.word)) }

// negative is hot.One(n < 0), and quicker still.
func negative(n int32) int { return int(uint32(n) >> 31) }
