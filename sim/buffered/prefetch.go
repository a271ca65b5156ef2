package buffered

// In a network too large for the cache, a tile's state comes from memory in every tick. These
// loops only read what the next ones will need. They are so short that the processor has many
// of their misses under way at once, where the loops that do the work would wait for each in turn.

// prefetchHeads reads the buffers of the heads that arrive. They have lain idle, so they are the first to leave the cache.
func (t *tile) prefetchHeads(s *slot) {
	var sum int32
	for _, h := range s.heads {
		sum += t.ins.at(h.vc).flits + t.lines.at(h.vc).node + h.packet.Flits
	}
	if t.whole {
		for _, h := range s.heads {
			sum += int32(*t.freeAt.at(h.vc))
		}
		for _, r := range s.refunds {
			sum += t.outs.at(r.vc).credits + int32(*t.rampEnds.at(r.vc))
		}
	}
	t.fetched += sum
}

// prefetchAsking reads the heads that have waited for a timer.
func (t *tile) prefetchAsking() {
	if !t.cold {
		return
	}
	var sum int32
	for _, id := range t.asking {
		sum += t.ins.at(id).flits + t.lines.at(id).node
	}
	for _, id := range t.asking {
		sum += t.lines.at(id).last.Flits
	}
	t.fetched += sum
}

// prefetchWanted reads the VCs that heads ask for, and their outputs.
func (t *tile) prefetchWanted() {
	var sum int32
	for _, id := range t.asking {
		if vc := t.ins.at(id); vc.phase == settled {
			if sum += t.outs.at(vc.out).credits; t.whole {
				sum += int32(*t.rampEnds.at(vc.out)) + int32(*t.busyUntil.at(vc.channel())) + int32(*t.queueOf.at(vc.channel()))
			}
		}
	}
	t.fetched += sum
}

// prefetchArrivals reads what flits and credits come to.
func (t *tile) prefetchArrivals(s *slot) {
	var sum int32
	for _, id := range s.flits {
		sum += t.ins.at(id).flits
	}
	for _, out := range s.credits {
		sum += t.outs.at(out).credits
	}
	t.fetched += sum
}

// prefetchActive reads what the switch needs.
func (t *tile) prefetchActive() {
	var sum int32
	for _, id := range t.active {
		sum += t.ins.at(id).flits
	}
	for _, id := range t.active {
		sum += t.outs.at(t.ins.at(id).out).credits + t.lines.at(id).node
	}
	t.fetched += sum
}
