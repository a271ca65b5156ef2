// Package optics works out what light loses in a network, whether enough of it arrives, and what
// the network costs in energy. One [Model] serves both the budget and the simulation.
package optics

import (
	"embed"
	"slices"

	"dualnet/topology/setting"
)

// Devices is a set of device values. Losses, gains and crosstalk are in dB, lengths in mm,
// optical powers in dBm, electrical ones in W, and energies in J.
type Devices struct {
	Name string

	CrossLoss, BarLoss           float64
	CrossCrosstalk, BarCrosstalk float64
	ElementLength                float64 // of waveguide that comes with each element

	WaveguideLoss                   float64 // for each mm
	WaveguidePitch                  float64
	RouterSpacing                   float64 // in a direct network
	GroupIndex                      float64
	CrossingLoss, CrossingCrosstalk float64
	CouplerLoss                     float64
	CombinerLoss                    float64 // of a passive 2×1 or 1×2, the halving included
	FilterPassLoss, FilterDropLoss  float64

	ModulatorLoss   float64
	LineRate        float64 // Gb/s on one wavelength
	Sensitivity     float64 // at which the bit error rate is SensitivityBER
	SensitivityBER  float64
	PowerLimit      float64 // of all wavelengths in a waveguide
	LaserEfficiency float64
	AmplifierGain   float64

	SwitchingEnergy                   float64 // to set one element
	ElementTuning, FilterTuning       float64
	AmplifierPower                    float64
	ModulationEnergy, DetectionEnergy float64 // for each bit
	BufferEnergy, RouterEnergy        float64 // for each bit in an electronic router
}

// value is one key of a device file.
type value struct {
	key  string
	to   *float64
	kind quantity
}

func (d *Devices) values() []value {
	return []value{
		{"cross_loss", &d.CrossLoss, loss()},
		{"bar_loss", &d.BarLoss, loss()},
		{"cross_crosstalk", &d.CrossCrosstalk, crosstalk()},
		{"bar_crosstalk", &d.BarCrosstalk, crosstalk()},
		{"element_length", &d.ElementLength, length()},
		{"waveguide_loss", &d.WaveguideLoss, attenuation()},
		{"waveguide_pitch", &d.WaveguidePitch, length()},
		{"router_spacing", &d.RouterSpacing, length()},
		{"group_index", &d.GroupIndex, quantity{1, 1000, "from 1 to 1000", "4.2", []unit{scaled("", 1)}}},
		{"crossing_loss", &d.CrossingLoss, loss()},
		{"crossing_crosstalk", &d.CrossingCrosstalk, crosstalk()},
		{"coupler_loss", &d.CouplerLoss, loss()},
		{"combiner_loss", &d.CombinerLoss, halvingLoss()},
		{"filter_pass_loss", &d.FilterPassLoss, loss()},
		{"filter_drop_loss", &d.FilterDropLoss, loss()},
		{"modulator_loss", &d.ModulatorLoss, loss()},
		{"line_rate", &d.LineRate, quantity{1e-3, 1e6, "from 1 Mb/s to 1000 Tb/s", "10 Gb/s", []unit{scaled("Gb/s", 1), scaled("Gbps", 1), scaled("Mb/s", 1e-3), scaled("Tb/s", 1e3)}}},
		{"receiver_sensitivity", &d.Sensitivity, opticalPower()},
		{"sensitivity_ber", &d.SensitivityBER, quantity{1e-15, 0.1, "from 1e-15 to 0.1", "1e-12", []unit{scaled("", 1)}}},
		{"power_limit", &d.PowerLimit, opticalPower()},
		{"laser_efficiency", &d.LaserEfficiency, quantity{1e-4, 1, "from 0.01 % to 100 %", "25 %", []unit{scaled("%", 0.01), scaled("", 1)}}},
		{"amplifier_gain", &d.AmplifierGain, quantity{0.1, 100, "from 0.1 to 100 dB", "15 dB", []unit{scaled("dB", 1)}}},
		{"switching_energy", &d.SwitchingEnergy, energy("")},
		{"element_tuning", &d.ElementTuning, electricalPower()},
		{"filter_tuning", &d.FilterTuning, electricalPower()},
		{"amplifier_power", &d.AmplifierPower, electricalPower()},
		{"modulation_energy", &d.ModulationEnergy, energy("/bit")},
		{"detection_energy", &d.DetectionEnergy, energy("/bit")},
		{"buffer_energy", &d.BufferEnergy, energy("/bit")},
		{"router_energy", &d.RouterEnergy, energy("/bit")},
	}
}

//go:embed sets
var sets embed.FS

// SetNames returns the names of the built-in device sets.
func SetNames() []string { return []string{"microring", "mach-zehnder"} }

// SetText returns a built-in device set as a file to start from.
func SetText(name string) ([]byte, error) {
	if !slices.Contains(SetNames(), setting.Normalize(name)) {
		return nil, setting.Errorf("devices", "%q is not a built-in set; %s", name, setting.Suggest(name, SetNames()))
	}
	return sets.ReadFile("sets/" + setting.Normalize(name) + ".yaml")
}

// Builtin returns a built-in device set.
func Builtin(name string) (*Devices, error) {
	text, err := SetText(name)
	if err != nil {
		return nil, err
	}
	return parseDevices(name, text)
}
