package runner

import (
	"os"
	"path/filepath"
	"slices"

	"dualnet/experiments/report"
	"dualnet/experiments/table"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/workload"
)

// checkInputs refuses a results folder in which the study's files would displace one that the config names.
func (r *Runner) checkInputs() error {
	inputs := r.Experiment.Files()
	if r.Options.Dir == "" || len(inputs) == 0 {
		return nil
	}
	for _, name := range slices.Concat(table.Files(), report.Tables()) {
		output, err := os.Lstat(filepath.Join(r.Options.Dir, name))
		if err != nil {
			continue
		}
		for _, path := range inputs {
			for _, stat := range []func(string) (os.FileInfo, error){os.Lstat, os.Stat} { // a link, and the file behind it
				if input, err := stat(path); err == nil && os.SameFile(input, output) {
					return setting.LineErrorf(path, 0, "the results would take this file's place; rename it, or choose another folder with --out")
				}
			}
		}
	}
	return nil
}

// warn points out the settings whose effect would pass for a topology's fault. Of buffers that hold back a link it names the worst.
func (r *Runner) warn() {
	var cautions []string
	worst, least := "", 1.0
	seen := map[traffic.Plan]bool{}
	for _, curve := range r.Experiment.Curves {
		if plan := curve.Job.Traffic; !seen[plan] {
			if seen[plan] = true; staysHome(plan, curve.Job.Seed) {
				r.Options.Log.Warn().Str("network", curve.About.Label).Str("traffic", curve.About.Traffic).Msg("with so many ports this pattern sends each one to itself")
			}
		}
		facts := curve.Job.Model.Facts()
		if facts.LinkShare > 0 && facts.LinkShare < least {
			worst, least = curve.About.Label, facts.LinkShare
		}
		if facts.Caution != "" && !slices.Contains(cautions, facts.Caution) {
			cautions = append(cautions, facts.Caution)
			r.Options.Log.Warn().Str("network", curve.About.Label).Msg(facts.Caution)
		}
	}
	if worst != "" {
		r.Options.Log.Warn().Str("network", worst).Msgf("the buffers are shorter than the credit loop, so some links carry at most %.3g of their rate; raise buffer_flits, unless that is meant", least)
	}
}

// staysHome reports whether traffic that has another name is the identity, as a sub-shuffle of one digit is.
func staysHome(plan traffic.Plan, seed uint64) bool {
	const mostPorts = 1 << 20 // so that the table is quick to make
	if profile := plan.Profile(); profile.Name == "identity" || profile.Sources > mostPorts {
		return false
	}
	sinks := workload.Permutation(plan, seed)
	for src, sink := range sinks {
		if sink != src {
			return false
		}
	}
	return len(sinks) > 1
}
