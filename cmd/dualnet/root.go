package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"
)

func newRoot() *cobra.Command {
	var version bool
	root := &cobra.Command{
		Use:           "dualnet",
		Short:         "A cycle-accurate simulator of dual photonic networks and the classic ones",
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !version {
				return cmd.Help()
			}
			_, err := io.WriteString(cmd.OutOrStdout(), describeBuild())
			return err
		},
	}
	// Cobra's own flag needs a template for this text. With text/template in a program, the linker
	// keeps every method of every library, which costs each run megabytes.
	root.Flags().BoolVarP(&version, "version", "v", false, "print the version")
	addGroup(root, "Simulate", newRunCommand(), newExampleCommand(), newReportCommand(), newImportCommand(), newSchemaCommand(), newTaskCommand())
	addGroup(root, "Examine a network", newInfoCommand(), newVerifyCommand(), newRouteCommand(), newTraceCommand(),
		newDrawCommand(), newSwitchesCommand(), newEmbedCommand(), newTablesCommand())
	addGroup(root, "Judge cost and optics", newBudgetCommand(), newDevicesCommand(), newDesignCommand())
	completeNetworks(root)
	return root
}

// addGroup adds commands under a heading of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// writeJSON prints what a command's --json flag asks for.
func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
