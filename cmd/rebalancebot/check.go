package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rebalancebot/rebalancebot/cmd/kube"
	"github.com/rebalancebot/rebalancebot/cmd/preflight"
)

const checkTimeout = time.Minute

func newCheck(flags *kube.Flags) *cobra.Command {
	options := preflight.Options{Connect: func() (*kube.Clients, error) { return connect(flags) }}
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find what would keep the bot from working, with the fix for each",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), checkTimeout)
			defer cancel()
			var err error
			preflight.Run(ctx, options, func(finding preflight.Finding) {
				fmt.Fprintln(cmd.OutOrStdout(), finding)
				if finding.Grade == preflight.Fail {
					err = errors.New("the check failed")
				}
			})
			return err
		},
	}
	cmd.Flags().StringVar(&options.ConfigFile, "config.file", "", "config file (default: every default)")
	cmd.Flags().BoolVar(&options.Offline, "offline", false, "check the config alone")
	return cmd
}
