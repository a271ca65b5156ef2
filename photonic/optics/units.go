package optics

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// quantity is a kind of device value: its range in the unit of Devices, and the units that a file may use.
type quantity struct {
	low, high       float64
	limits, example string
	units           []unit
}

type unit struct {
	name    string
	convert func(float64) float64
}

func scaled(name string, factor float64) unit {
	return unit{name, func(x float64) float64 { return x * factor }}
}

func loss() quantity {
	return quantity{0, 100, "from 0 to 100 dB, since a loss is positive", "0.5 dB", []unit{scaled("dB", 1)}}
}

func halvingLoss() quantity {
	return quantity{3, 100, "from 3 to 100 dB, since it includes the 3 dB of halving; add those to an excess loss", "3.5 dB", loss().units}
}

func crosstalk() quantity {
	return quantity{-300, -1, "from -300 to -1 dB, since less light leaks than passes", "-25 dB", []unit{scaled("dB", 1)}}
}

func length() quantity {
	return quantity{0, 1e6, "from 0 to 1000 m", "0.1 mm", []unit{scaled("um", 1e-3), scaled("mm", 1), scaled("cm", 10), scaled("m", 1e3)}}
}

func attenuation() quantity {
	units := []unit{scaled("dB/um", 1e3), scaled("dB/mm", 1), scaled("dB/cm", 0.1), scaled("dB/m", 1e-3), scaled("dB/km", 1e-6)}
	return quantity{0, 100, "from 0 to 1000 dB/cm, since a loss is positive", "1.5 dB/cm", units}
}

func opticalPower() quantity {
	linear := func(name string, milliwatts float64) unit {
		return unit{name, func(x float64) float64 { return decibels(x * milliwatts) }}
	}
	return quantity{-100, 60, "from -100 to 60 dBm", "-20 dBm", []unit{scaled("dBm", 1), linear("uW", 1e-3), linear("mW", 1), linear("W", 1e3)}}
}

func electricalPower() quantity {
	return quantity{0, 100, "from 0 to 100 W", "40 uW", []unit{scaled("nW", 1e-9), scaled("uW", 1e-6), scaled("mW", 1e-3), scaled("W", 1)}}
}

func energy(per string) quantity {
	units := []unit{scaled("fJ"+per, 1e-15), scaled("pJ"+per, 1e-12), scaled("nJ"+per, 1e-9), scaled("J"+per, 1)}
	return quantity{0, 1e-3, "from 0 to 0.001 J" + per, "400 fJ" + per, units}
}

// parse reads a number and its unit.
func (q quantity) parse(text string) (float64, error) {
	plain := strings.NewReplacer("µ", "u", "μ", "u", "−", "-", "–", "-").Replace(strings.TrimSpace(text))
	rest := strings.TrimLeft(plain, "+-0123456789.,eE")
	x, err := strconv.ParseFloat(plain[:len(plain)-len(rest)], 64)
	if err != nil {
		return 0, fmt.Errorf("%q does not begin with a number; write one with a decimal point, as in %s", text, q.example)
	}
	written := strings.Join(strings.Fields(rest), "")
	var names []string
	for _, u := range q.units {
		if !strings.EqualFold(u.name, written) || inBytes(written) {
			names = append(names, u.name)
		} else if x = u.convert(x); q.low <= x && x <= q.high {
			return x, nil
		} else {
			return 0, fmt.Errorf("%s is out of range; write a value %s", text, q.limits)
		}
	}
	known := strings.Trim(strings.Join(names, ", "), ", ")
	switch {
	case known == "":
		return 0, fmt.Errorf("%q has a unit; write a plain number, as in %s", text, q.example)
	case written == "":
		return 0, fmt.Errorf("%q has no unit; add one (%s), as in %s", text, known, q.example)
	}
	return 0, fmt.Errorf("%q has the wrong unit; use %s, as in %s", text, known, q.example)
}

// inBytes reports whether a unit is a rate such as GB/s, which only its case tells from Gb/s.
func inBytes(unit string) bool {
	return strings.HasSuffix(unit, "B/s") || strings.HasSuffix(unit, "Bps")
}

func decibels(ratio float64) float64 { return 10 * math.Log10(ratio) }

func ratio(decibels float64) float64 { return math.Exp(decibels * (math.Ln10 / 10)) }
