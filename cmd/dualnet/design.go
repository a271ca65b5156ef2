package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"dualnet/photonic/design"
	"dualnet/topology/setting"
)

type designFlags struct {
	design.Demands
	platformFlags
	asJSON, asConfig bool
}

func newDesignCommand() *cobra.Command {
	var f designFlags
	cmd := &cobra.Command{
		Use:   "design --ports N",
		Short: "List the best networks for a number of ports, with their cost, verdict and loss",
		Example: `  dualnet design --ports 256
  dualnet design --ports 4096 --nonblocking --faults 1 --max-period 16 --max-loss 40
  dualnet design --ports 64 --nonblocking --config > designs.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.IntVar(&f.Ports, "ports", 0, "the network has `N` ports or more")
	flags.BoolVar(&f.Nonblocking, "nonblocking", false, "it is proved non-blocking")
	flags.IntVar(&f.Faults, "faults", 0, "each pair keeps a path when any `N` channels fail")
	flags.IntVar(&f.MaxPeriod, "max-period", 0, "its period is at most so many `TICKS`")
	flags.Float64Var(&f.MaxLossDB, "max-loss", 0, "its worst path loses at most so many `DB`")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	flags.BoolVar(&f.asConfig, "config", false, "print a config that simulates the designs")
	f.register(cmd)
	return cmd
}

func (f *designFlags) check(given func(flag string) bool) error {
	switch {
	case !given("ports"):
		return setting.Errorf("--ports", "is missing; add it, as in --ports 256")
	case given("max-period") && f.MaxPeriod < 1:
		return setting.Errorf("--max-period", "%d is too small; write 1 or more", f.MaxPeriod)
	case given("max-loss") && !(f.MaxLossDB > 0):
		return setting.Errorf("--max-loss", "%g is not a loss; write a positive number of dB", f.MaxLossDB)
	case f.asJSON && f.asConfig:
		return setting.Errorf("--config", "prints YAML, and so cannot go with --json; keep one")
	}
	return nil
}

func (f *designFlags) run(cmd *cobra.Command) error {
	if err := f.check(cmd.Flags().Changed); err != nil {
		return err
	}
	platform, err := f.platform()
	if err != nil {
		return err
	}
	designs, err := design.Search(f.Demands, platform)
	if err != nil {
		return err
	}
	if f.asJSON {
		return writeJSON(cmd.OutOrStdout(), designs)
	}
	text := design.Table(designs)
	if f.asConfig {
		if f.File != "" { // the config may be saved in any folder
			path, err := setting.Absolute(string(f.File))
			if err != nil {
				return err
			}
			f.File = setting.Path(path)
		}
		text = design.Config(designs, f.Ports, &f.Settings, platform.Units)
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}
