package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"dualnet/experiments"
	"dualnet/experiments/report"
)

func newReportCommand() *cobra.Command {
	var options report.Options
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Write the figures and the HTML report of a results folder",
		Long: `Write the figures and the HTML report of a results folder, as run does when it ends.

The report is one file that works offline. A study that is still running, or was
interrupted, is shown as far as it has come, in DIR/unfinished.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, written, err := experiments.Report(cmd.Context(), args[0], options)
			if err != nil {
				return err
			}
			for _, note := range written.Notes {
				fmt.Fprintln(cmd.ErrOrStderr(), note)
			}
			fmt.Fprintln(cmd.OutOrStdout(), filepath.Join(dir, report.PageName))
			return nil
		},
	}
	cmd.Flags().BoolVar(&options.AllFigures, "all-figures", false, "write image files for every traffic and in every format, however many there are")
	return cmd
}
