package figure

import (
	"fmt"
	"slices"
	"strings"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// deadlocks says which curves have points missing because they deadlock.
func (p *planner) deadlocks() (notes []string) {
	const mostNamed = 3
	for i := range p.series {
		if load, ok := p.series[i].FirstLoad(sim.Deadlocked); ok && load > 0 {
			notes = append(notes, fmt.Sprintf("Deadlock: %s at load %.6g.", p.series[i].Label, load))
		} else if ok {
			notes = append(notes, fmt.Sprintf("Deadlock: %s.", p.series[i].Label))
		}
	}
	if len(notes) > mostNamed {
		return []string{fmt.Sprintf("%d curves have points that deadlock.", len(notes))}
	}
	return notes
}

// unfinished says which workloads without a load have no times for another cause than a deadlock.
func (p *planner) unfinished() []string {
	const mostNamed = 4
	var labels []string
	for i := range p.series {
		s := &p.series[i]
		if _, timed := s.Busiest().Mean(study.MeanLatency); !timed && !s.Loaded() && !s.Busiest().Has(sim.Deadlocked) {
			labels = append(labels, s.Label)
		}
	}
	switch {
	case labels == nil:
		return nil
	case len(labels) > mostNamed:
		return []string{fmt.Sprintf("%d curves have no times, since their runs did not finish.", len(labels))}
	}
	return []string{"No times, since the run did not finish: " + strings.Join(labels, "; ") + "."}
}

// lostPackets says which curves owe their times to the packets that they do not deliver.
func (p *planner) lostPackets() []string {
	const mostNamed, noticeable = 4, 0.001
	var lossy []string
	for i := range p.series {
		if share := p.series[i].MostLost(); share >= noticeable {
			lossy = append(lossy, fmt.Sprintf("%.1f%% of the flits for %s", 100*share, p.series[i].Label))
		}
	}
	switch {
	case lossy == nil:
		return nil
	case len(lossy) > mostNamed:
		return []string{fmt.Sprintf("Times leave out the packets that %d curves lose.", len(lossy))}
	}
	return []string{"Times leave out lost packets: up to " + strings.Join(lossy, "; ") + "."}
}

// devicesNote names the device sets behind the watts, and the curves whose optical budget does not close.
func (p *planner) devicesNote() (notes []string) {
	const mostNamed = 6
	var sets, open []string
	for _, s := range p.series {
		devices, closes := s.Devices()
		if devices != "" && !slices.Contains(sets, devices) {
			sets = append(sets, devices)
		}
		if !closes {
			open = append(open, s.Label)
		}
	}
	if sets != nil {
		notes = append(notes, "Devices: "+strings.Join(sets, ", ")+".")
	}
	if len(open) > mostNamed {
		open = append(open[:mostNamed], "…")
	}
	if open != nil {
		notes = append(notes, "The optical budget does not close for: "+strings.Join(open, "; ")+".")
	}
	return notes
}
