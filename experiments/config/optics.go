package config

import (
	"cmp"
	"slices"
	"strings"

	"dualnet/experiments/study"
	"dualnet/photonic/optics"
	"dualnet/sim"
	"dualnet/topology/setting"
)

const opticsPrefix = "optics."

// opticsPlanner lays each network out once on each platform.
type opticsPlanner map[opticsKey]*laidOut

type opticsKey struct {
	network  *builtNetwork
	settings string
	units    optics.Units
}

type laidOut struct {
	settings optics.Settings // completed
	platform *optics.Platform
	model    *optics.Model // nil until a curve is all-optical
	light    *sim.Light
}

// newOpticsPlanner returns nil if the config has no optics section.
func newOpticsPlanner(out *outline) opticsPlanner {
	if slices.ContainsFunc(out.sections.assignments, func(a *assignment) bool { return strings.HasPrefix(a.key, opticsPrefix) }) {
		return opticsPlanner{}
	}
	return nil
}

// plan completes the section and the variant's units, and gives the variant its meter and its light.
func (p opticsPlanner) plan(v *variant, section *optics.RunSettings) (err error) {
	units := optics.Units{TickPS: v.use.TickPS, FlitBits: v.use.FlitBits}
	key := opticsKey{v.network, v.from.ofSections.signature(prefixed(opticsPrefix, setting.Of(&section.Settings))), units}
	laid := cmp.Or(p[key], &laidOut{settings: section.Settings})
	if laid.platform == nil {
		if laid.platform, err = laid.settings.Platform(units); err != nil {
			return err
		}
		p[key] = laid
	}
	section.Settings, v.use.TickPS, v.use.FlitBits = laid.settings, laid.platform.TickPS, laid.platform.FlitBits
	if v.setup.Flow.Switching.Buffered() {
		v.meter = laid.platform.ElectronicMeter(v.meterSetup())
		return nil
	}
	if laid.light == nil {
		laid.model = laid.platform.Model(v.setup.Network)
		if laid.light, err = laid.model.Light(); err != nil {
			return err
		}
	}
	v.setup.Light = new(*laid.light)
	if section.BitErrors {
		v.setup.Light.Corruption, err = laid.model.Corruption(v.setup.Traffic.LongestPacket)
	}
	v.meter = laid.model.Meter(v.meterSetup())
	return err
}

// meterSetup returns the setup without the routes round faults, which a meter would keep for nothing.
func (v *variant) meterSetup() sim.Setup {
	setup := v.setup
	setup.Network = v.network.Network
	return setup
}

// Devices returns the name of the curve's device set, or "" if the config has no optics section.
func (c *Curve) Devices() string {
	if c.meter == nil {
		return ""
	}
	return c.meter.Devices()
}

// Power returns what a result of the curve costs in energy, or nil if the config has no optics section.
func (c *Curve) Power(result *sim.Result) *study.Power {
	if c.meter == nil {
		return nil
	}
	read := c.meter.Read(result)
	return &study.Power{Devices: c.Devices(), Watts: read.Watts, EnergyPJ: read.Picojoules, BudgetCloses: read.Closes}
}
