package figure

import (
	"fmt"
	"slices"
	"strings"

	"dualnet/sim"
)

// deadlocks says which curves have points missing because they deadlock.
func (p *planner) deadlocks() (notes []string) {
	const mostNamed = 3
	for i := range p.series {
		if load, ok := p.series[i].FirstLoad(sim.Deadlocked); ok && load > 0 {
			notes = append(notes, fmt.Sprintf("Deadlock: %s at load %.6g.", p.series[i].Label, load))
		}
	}
	if len(notes) > mostNamed {
		return []string{fmt.Sprintf("%d curves deadlock at some loads.", len(notes))}
	}
	return notes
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
