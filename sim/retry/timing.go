package retry

// Timing is what senders must know of their network.
type Timing struct {
	Period                 int64 // ticks
	RouterTicks, LinkTicks int64
	Lanes, PortsPerNode    int32
	Routers                int32 // on every path; 0 if that is not known

	// In periods:
	Header int32
	Slot   int32 // between the instants at which attempts can start
	Abort  int32 // after which a lost attempt ends, or 0 if it goes on to its end

	Slotted bool // no attempt is longer than a slot
}

// Periods returns how long a port takes to send so many flits.
func (t *Timing) Periods(flits int32) int32 {
	if t.Lanes > 1 {
		flits = (flits + t.Lanes - 1) / t.Lanes
	}
	return t.Header + flits
}

// Flight returns the ticks that a flit takes through so many routers, and links of so much length.
func (t *Timing) Flight(routers, links int64) int64 { return routers*t.RouterTicks + links*t.LinkTicks }

// SlotTicks returns the length of a slot.
func (t *Timing) SlotTicks() int64 { return int64(t.Slot) * t.Period }

// clock is the present slot, and the periods in one.
type clock struct {
	slot    int64
	perSlot uint64
}

// slotAfter returns the first slot that is at least so many periods after the present one.
func (c clock) slotAfter(periods int64) int64 {
	if c.perSlot > 1 {
		periods = int64((uint64(periods) + c.perSlot - 1) / c.perSlot)
	}
	return c.slot + periods
}
