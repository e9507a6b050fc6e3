// Command rebalancebot rebalances Strimzi Kafka clusters when alerts call for
// it, and lets people watch and overrule it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rebalancebot/rebalancebot/cmd/kube"
	"github.com/rebalancebot/rebalancebot/handler/command"
)

// version is set by the linker in released builds.
var version string

// The exit codes.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitRefused  = 3
	exitTimedOut = 4
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRoot().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "rebalancebot:", err)
		os.Exit(exitCode(err))
	}
}

func exitCode(err error) int {
	switch {
	case errors.As(err, new(command.UsageError)):
		return exitUsage
	case errors.As(err, new(command.RefusalError)):
		return exitRefused
	case errors.Is(err, errStillRunning):
		return exitTimedOut
	}
	return exitFailed
}

func newRoot() *cobra.Command {
	cobra.EnableCaseInsensitive, cobra.EnableCommandSorting = true, false
	root := &cobra.Command{
		Use:   "rebalancebot",
		Short: "Rebalance Strimzi Kafka clusters from Prometheus alerts, with people in charge",
		Long: "Rebalance Strimzi Kafka clusters from Prometheus alerts, with people in charge.\n\n" +
			"CLUSTER is namespace/name, or the name alone if only one Kafka has it.\n" +
			"Exit codes: 0 done, 1 failed, 2 not understood, 3 refused, 4 --wait ran out.",
		Version:       release(),
		SilenceUsage:  true,
		SilenceErrors: true,
		Args:          noArguments,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return command.UsageError(err.Error()) })

	flags := new(kube.Flags)
	root.PersistentFlags().StringVar(&flags.Kubeconfig, "kubeconfig", "", "kubeconfig file (default: as kubectl finds it, or the pod's credentials)")
	root.PersistentFlags().StringVar(&flags.Context, "context", "", "kubeconfig context")
	root.PersistentFlags().StringVarP(&flags.Namespace, "namespace", "n", "", "where the bot keeps its state (default: the pod's or the context's)")

	for _, syntax := range command.Syntaxes {
		if syntax.Verb != command.Help {
			root.AddCommand(newVerb(syntax, flags))
		}
	}
	root.AddCommand(newServe(flags), newCheck(flags), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  noArguments,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "rebalancebot", release()) },
	})
	return root
}

func noArguments(cmd *cobra.Command, args []string) error {
	if err := cobra.NoArgs(cmd, args); err != nil {
		return command.UsageError(err.Error() + "; see --help")
	}
	return nil
}

func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func connect(flags *kube.Flags) (*kube.Clients, error) {
	return flags.Connect("rebalancebot/" + release())
}
