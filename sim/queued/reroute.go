package queued

// stranded is a packet that has waited at a node for a link that has failed.
type stranded struct {
	packet *packet
	node   int32
}

// reroute finds new steps for the packets that wait for a link as it fails.
func (e *engine) reroute() {
	var all []stranded
	for c := range int32(len(e.channels)) {
		for i := range e.channels[c].queues {
			at := e.queueAt(c, i)
			if at == none {
				continue
			}
			if all = e.takeStranded(at, all); e.pooled(c) {
				e.setRequest(c, i, e.keepQueue(at))
			}
		}
	}
	for _, s := range all {
		e.route(s.packet, s.node)
	}
}

func (e *engine) takeStranded(at int32, all []stranded) []stranded {
	q := &e.queues[at]
	for range q.length {
		p := e.pop(q)
		if !e.fabric.Cut[p.link] {
			e.push(at, p)
			continue
		}
		if e.banks != nil {
			e.banks.close(p, at)
		}
		all = append(all, stranded{p, e.fabric.Channels[q.channel].Node})
	}
	return all
}
