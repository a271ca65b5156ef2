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

// missing says which curves or points a figure in some unit lacks.
func (p *planner) missing(in unit) []string {
	return append(p.deadlocks(), study.Naming(p.series, "Left out for lack of "+in.needs, func(s *study.Series) bool { return in.factor(s.Units) == 0 })...)
}

// missingTimes is missing for a figure of times, which a curve has only if a run ends well and delivers something.
func (p *planner) missingTimes() []string {
	return slices.Concat(p.missing(p.units.time),
		study.Naming(p.series, "No times, since the run did not finish or settle", (*study.Series).Untimed),
		study.Naming(p.series, "No latency, since nothing was delivered", (*study.Series).DeliversNothing))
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
