package workload

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/pattern"
	"dualnet/traffic/trace"
)

// family is a kind of traffic: the settings that it reads besides its pattern's, and how it is planned.
type family struct {
	keys string
	plan func(*Settings, traffic.Ports) (traffic.Plan, error)
}

const drawnKeys = "packet_flits mix_flits mix_weights arrivals on_ticks off_ticks on_load batch_packets "

// families returns the traffic that is more than a pattern, by the name that the pattern setting gives it.
func families() map[string]family {
	const collectiveKeys = "packet_flits message_flits rounds "
	return map[string]family{
		"multicast":       {drawnKeys + "spread multicast_fraction multicast_sinks", (*Settings).planMulticast},
		"broadcast":       {drawnKeys + "spread multicast_fraction", (*Settings).planMulticast},
		ringAllgather:     {collectiveKeys, (*Settings).planCollective},
		ringAllreduce:     {collectiveKeys, (*Settings).planCollective},
		allToAll:          {collectiveKeys + "sink_order", (*Settings).planCollective},
		allToAllBroadcast: {collectiveKeys + "spread", (*Settings).planCollective},
		"trace":           {"trace dependencies packet_flits", (*Settings).planTrace},
		"netrace":         {"netrace dependencies flit_bytes", (*Settings).planNetrace},
	}
}

// Patterns returns the built-in values of pattern, but for those that join others.
func Patterns() (names []string) {
	for _, kind := range pattern.Builtin() {
		names = append(names, kind.Name)
	}
	return append(names, slices.Sorted(maps.Keys(families()))...)
}

func (s *Settings) family() family {
	if f, ok := families()[s.Pattern]; ok {
		return f
	}
	return family{drawnKeys + "message_flits outstanding reply_flits service_ticks think_ticks", (*Settings).planSynthetic}
}

// Plan completes the settings in place and checks them against the ports. It reads any file that they
// name. Its errors are of type *setting.Error.
func (s *Settings) Plan(ports traffic.Ports) (traffic.Plan, error) {
	if err := setting.Complete(s); err != nil {
		return nil, err
	}
	if err := s.settlePattern(); err != nil {
		return nil, err
	}
	if most := max(ports.Sources, ports.Sinks); s.ActivePorts > most {
		return nil, setting.Errorf("active_ports", "%d is more than the network has; write %d or less", s.ActivePorts, most)
	}
	if s.ActivePorts > 0 {
		ports.Sources, ports.Sinks = min(ports.Sources, s.ActivePorts), min(ports.Sinks, s.ActivePorts)
	}
	return s.family().plan(s, ports)
}

// settlePattern spells the pattern as the manual does, or infers it from the file that is named.
func (s *Settings) settlePattern() (err error) {
	s.Pattern = pattern.Canonical(s.Pattern)
	files := map[string]setting.Path{"trace": s.Trace, "netrace": s.Netrace, "matrix": s.Matrix, "permutation": s.Permutation}
	var given []string
	for _, key := range slices.Sorted(maps.Keys(files)) {
		if files[key] != "" {
			given = append(given, key)
		} else if slices.Contains(strings.Split(s.Pattern, "+"), key) {
			return setting.Errorf("pattern", "%s needs a file; add %[1]s: FILE", key)
		}
	}
	if s.Pattern == "" && len(given) > 1 {
		return setting.Errorf(given[1], "cannot be used with %s; keep one, or write pattern: [%[1]s, %s] to run both", given[0], given[1])
	}
	s.Pattern = cmp.Or(s.Pattern, strings.Join(given, ""), "uniform")
	others := families()
	if _, ok := others[s.Pattern]; ok {
		s.kinds = nil
		return nil
	}
	s.kinds, err = s.Kinds(slices.Sorted(maps.Keys(others))...)
	return err
}

// Ignores implements setting.Conditional.
func (s *Settings) Ignores(key string) string {
	switch {
	case key == "pattern" || key == "active_ports":
		return ""
	case slices.ContainsFunc(s.kinds, func(k pattern.Kind) bool { return slices.Contains(k.Keys, key) }):
		return ""
	case !slices.Contains(strings.Fields(s.family().keys), key):
		return "does not apply to pattern: " + s.Pattern
	}
	return s.overridden(key)
}

// overridden returns why other settings leave one of the family's without effect, or "".
func (s *Settings) overridden(key string) string {
	unless := func(applies bool, reason string) string {
		if applies {
			return ""
		}
		return reason
	}
	switch key {
	case "on_ticks", "off_ticks", "on_load":
		return unless(s.Arrivals == OnOff, "applies only to arrivals: on-off")
	case "batch_packets":
		return unless(s.Arrivals == Batch || s.Arrivals == ClosedLoop, "applies only to arrivals: batch and closed-loop")
	case "outstanding", "reply_flits", "service_ticks", "think_ticks":
		return unless(s.Arrivals == ClosedLoop, "applies only to arrivals: closed-loop")
	case "message_flits":
		return unless(s.Arrivals != ClosedLoop || s.Ignores("arrivals") != "", "does not apply to arrivals: closed-loop, whose requests are single packets")
	case "mix_flits":
		return unless(s.MessageFlits == 0 || s.Ignores("message_flits") != "", "does not apply to messages, which are cut into packets of packet_flits")
	case "mix_weights":
		return unless(s.mixed(), "applies only with mix_flits")
	case "packet_flits":
		return cmp.Or(unless(!s.mixed(), "is replaced by mix_flits"),
			unless(s.Pattern != "trace" || !s.traceHasLengths, "does not apply to a trace that gives each packet's flits"))
	}
	return ""
}

func (s *Settings) planTrace(ports traffic.Ports) (traffic.Plan, error) {
	plan, err := trace.CSV(string(s.Trace), ports, s.PacketFlits, *s.Dependencies)
	if err != nil {
		return nil, err
	}
	s.traceHasLengths = !plan.UsesDefaultLength()
	return plan, nil
}

func (s *Settings) planNetrace(ports traffic.Ports) (traffic.Plan, error) {
	plan, err := trace.Netrace(string(s.Netrace), ports, s.FlitBytes, *s.Dependencies)
	if err != nil {
		return nil, err
	}
	return plan, nil
}

// checkPeers refuses ports that cannot all answer each other, or are fewer than least.
func checkPeers(key, value string, ports traffic.Ports, least int) error {
	if ports.Sources != ports.Sinks {
		return setting.Errorf(key, "%s needs as many sinks as sources, but there are %d sources and %d sinks; write active_ports: %d",
			value, ports.Sources, ports.Sinks, min(ports.Sources, ports.Sinks))
	}
	if ports.Sources < least {
		return setting.Errorf(key, "%s needs at least %d ports, not %d; use more", value, least, ports.Sources)
	}
	return nil
}
