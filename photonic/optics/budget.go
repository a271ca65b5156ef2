package optics

import (
	"math"
	"math/big"
)

// Budget says whether light gets through a network. Powers are those of one port in one lane,
// unless a field says otherwise. A pointer is nil where the figure would be infinite.
type Budget struct {
	Network  string   `json:"network"`
	Devices  string   `json:"devices"`
	Ports    *big.Int `json:"ports"`
	TickPS   float64  `json:"tick_ps"`
	FlitBits int      `json:"flit_bits"`

	Items       []Item  `json:"items"`
	BestLossDB  float64 `json:"best_loss_db"`
	MeanLossDB  float64 `json:"mean_loss_db"`
	WorstLossDB float64 `json:"worst_loss_db"`
	// Sampled is true if the paths' lengths come from a sample of a large network's routes.
	Sampled bool `json:"routes_sampled,omitempty"`

	// These concern the worst path.
	CrosstalkDB *float64 `json:"crosstalk_db"`
	PenaltyDB   *float64 `json:"crosstalk_penalty_db"`
	AvailableDB float64  `json:"available_db"` // the most launch power allowed, over the sensitivity
	MarginDB    *float64 `json:"margin_db"`
	Closes      bool     `json:"closes"`
	Amplifiers  *float64 `json:"amplifiers"` // a whole number
	NeededDBm   *float64 `json:"needed_launch_dbm"`
	LaunchDBm   float64  `json:"launch_dbm"`
	SNRDB       *float64 `json:"snr_db"` // electrical: 20·log10 of the Q factor
	BER         float64  `json:"ber"`

	// These are electrical, and for the whole network.
	LaserWatts  float64 `json:"laser_watts"`
	TuningWatts float64 `json:"tuning_watts"`
}

// Item is one cause of loss, on the best, the mean and the worst path.
type Item struct {
	Name       string  `json:"name"`
	Unit       string  `json:"unit,omitempty"` // of the counts
	BestCount  float64 `json:"best_count"`
	MeanCount  float64 `json:"mean_count"`
	WorstCount float64 `json:"worst_count"`
	BestDB     float64 `json:"best_db"`
	MeanDB     float64 `json:"mean_db"`
	WorstDB    float64 `json:"worst_db"`
}

// Budget returns the budget of the model's network, which has the given name.
func (m *Model) Budget(name string) *Budget {
	best, mean, worst := m.paths.best, m.paths.mean, m.paths.worst
	l := m.link(worst)
	q, penalty := l.q(worst.decibels(), opening(worst)), decibels(1/opening(worst))
	b := &Budget{
		Network: name, Devices: m.Name, Ports: m.network.Cost.Ports, TickPS: m.TickPS, FlitBits: m.FlitBits,
		BestLossDB: best.decibels(), MeanLossDB: tidy(mean.decibels()), WorstLossDB: worst.decibels(), Sampled: m.sampled,
		CrosstalkDB: finite(decibels(worst.leak)), PenaltyDB: finite(penalty),
		AvailableDB: tidy(l.spareDB + worst.decibels()), MarginDB: finite(l.marginDB), Closes: l.closes(),
		Amplifiers: finite(m.amplifiers(l)),
		NeededDBm:  finite(m.Sensitivity + worst.decibels() + penalty), LaunchDBm: tidy(l.launchDBm),
		SNRDB: finite(2 * (decibels(l.losslessQ) - worst.decibels() - penalty)), BER: bitErrorRate(q),
		LaserWatts: m.transmitters() * m.laserWatts(l), TuningWatts: m.tuningWatts(),
	}
	for i := range items {
		if best.count[i]+mean.count[i]+worst.count[i] == 0 {
			continue
		}
		name, unit := i.describe()
		b.Items = append(b.Items, Item{
			name, unit, tidy(best.count[i]), tidy(mean.count[i]), tidy(worst.count[i]),
			best.steps[i] / perDecibel, tidy(mean.steps[i] / perDecibel), worst.steps[i] / perDecibel,
		})
	}
	return b
}

// transmitters counts the ports of all lanes.
func (m *Model) transmitters() float64 {
	return approximate(m.network.Cost.Ports) * float64(max(1, m.network.Pace.Lanes))
}

func (m *Model) tuningWatts() float64 {
	receivers := m.transmitters()
	if size := m.network.Wiring.Size(); !size.Vast {
		receivers *= float64(size.Sinks) / float64(size.Sources)
	}
	return m.elements*m.ElementTuning + (m.control.filters+receivers*m.dataWavelengths())*m.FilterTuning
}

// tidy drops the digits that only rounding made.
func tidy(x float64) float64 { return math.Round(x*1e9) / 1e9 }

func finite(x float64) *float64 {
	if math.IsInf(x, 0) {
		return nil
	}
	return new(tidy(x))
}
