package config

import (
	"slices"

	"dualnet/topology/dual"
)

// networkPart returns the network's settings, less those that the variant's switching leaves without effect.
func (v *variant) networkPart() part {
	layout, ok := dual.Of(v.network.Network)
	switching, p := v.setup.Flow.Switching, v.network.part
	if !ok || !switching.Buffered() {
		return p
	}
	p = p.without("control", "does not apply to buffered switching, whose routers read the packet itself")
	if !layout.Settings.LinesSetPeriod() {
		p = p.without("delay_lines", "applies only to bufferless and circuit switching, unless stretched lengthens the period")
	}
	return p
}

// without returns a copy of the part in which a key, if it has that one, has no effect.
func (p part) without(key, reason string) part {
	i := slices.IndexFunc(p.values, func(r resolved) bool { return r.key == key })
	if i < 0 {
		return p
	}
	return part{slices.Concat(p.values[:i], p.values[i+1:]), append(slices.Clip(p.ignored), excuse{key, reason})}
}

// wavelengths returns the frequencies on one fibre. Buffered routers need none for control.
func (v *variant) wavelengths() int {
	if v.setup.Flow.Switching.Buffered() {
		return min(1, v.network.Cost.Wavelengths)
	}
	return v.network.Cost.Wavelengths
}
