package optics

import (
	"math"

	"dualnet/sim"
	"dualnet/topology/setting"
)

// RunSettings is the optics section of a config.
type RunSettings struct {
	Settings
	BitErrors bool `key:"bit_errors" default:"false" help:"Lose an attempt that arrives with a wrong bit, so that it is sent again. The chance follows from the loss that it met."`
}

// Ignores returns why a key has no effect under a kind of switching, or "" if it has one.
func (*RunSettings) Ignores(key string, switching sim.Switching) string {
	if key == "bit_errors" && switching.Buffered() {
		return "applies only to bufferless, circuit and deflection switching, which resend"
	}
	return ""
}

// Light returns what an all-optical engine needs to follow each packet's loss.
func (m *Model) Light() (*sim.Light, error) {
	const most = math.MaxInt32 / 2
	if worst := m.paths.worst; worst.total() > most {
		return nil, setting.Errorf("devices", "the worst path loses %.0f dB, and a run can follow %d; see 'dualnet budget', and shorten the tick or the paths", worst.decibels(), most/perDecibel)
	}
	source := m.source.light()
	light := &sim.Light{Fixed: int32(m.ends.total()) + source.In[0], Source: source.Branch}
	for i := range m.stages {
		light.Stages = append(light.Stages, m.stages[i].light())
	}
	return light, nil
}

// Corruption returns a sim.Light's Corruption, for packets of at most so many flits.
// Each packet has its own loss, and the worst path's crosstalk.
func (m *Model) Corruption(longest int) (func(loss, flits int32) float64, error) {
	const flawlessQ, hopeless = 9, 0.999 // at Q = 9, one bit in 10^19 is wrong
	worst := m.paths.worst
	l, open, bits := m.link(worst), opening(worst), float64(m.FlitBits)
	flawless := decibels(l.q(0, open)/flawlessQ) * perDecibel
	chance := func(loss, flits int32) float64 {
		if float64(loss) < flawless {
			return 0
		}
		return -math.Expm1(float64(flits) * bits * math.Log1p(-bitErrorRate(l.q(float64(loss)/perDecibel, open))))
	}
	const guessing = 0.25 // a receiver in the dark gets half its bits right, and so some short packets
	if chance(int32(worst.total()), int32(longest)) > hopeless || bitErrorRate(l.q(worst.decibels(), open)) > guessing {
		return nil, setting.Errorf("bit_errors", "the worst path loses %.1f dB, which leaves its receiver too little signal to read a packet; "+
			"see 'dualnet budget', and raise launch_dbm, choose better devices or write bit_errors: false", worst.decibels())
	}
	return chance, nil
}
