package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/rebalancebot/rebalancebot/cmd/kube"
	"github.com/rebalancebot/rebalancebot/handler/command"
	"github.com/rebalancebot/rebalancebot/rebalance"
)

const requestTimeout = 20 * time.Second

// verb runs one of the commands that Slack also has, with the caller's own Kubernetes rights.
type verb struct {
	syntax    command.Syntax
	kube      *kube.Flags
	output    string
	wait      bool
	timeout   time.Duration
	missingOK bool
}

func newVerb(syntax command.Syntax, flags *kube.Flags) *cobra.Command {
	v := &verb{syntax: syntax, kube: flags}
	cmd := &cobra.Command{Use: syntax.String(), Short: syntax.Summary, Args: cobra.ArbitraryArgs, RunE: v.run, ValidArgsFunction: v.complete}
	cmd.Flags().StringVarP(&v.output, "output", "o", "text", "text or json")
	if syntax.Verb == command.Stop {
		cmd.Flags().BoolVar(&v.wait, "wait", false, "return once the runs have ended and their KafkaRebalances are gone")
		cmd.Flags().DurationVar(&v.timeout, "timeout", 10*time.Minute, "how long --wait waits")
		cmd.Flags().BoolVar(&v.missingOK, "missing-ok", false, "succeed if no bot has run in the namespace")
	}
	return cmd
}

func (v *verb) run(cmd *cobra.Command, args []string) error {
	c, err := command.Parse(string(v.syntax.Verb) + " " + strings.Join(args, " "))
	if err != nil {
		return err
	}
	if v.output = strings.ToLower(v.output); v.output != "text" && v.output != "json" {
		return command.UsageError(fmt.Sprintf("--output is %q; use text or json", v.output))
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), requestTimeout)
	defer cancel()
	session, err := open(ctx, v.kube, c)
	if errors.Is(err, errNoBot) && v.missingOK {
		return nil
	} else if err != nil {
		return err
	}
	result, err := command.Run(ctx, session.states, c, rebalance.Request{By: session.user, At: time.Now().UTC()})
	if err != nil {
		return err
	}
	if session.leaderless {
		fmt.Fprintln(cmd.ErrOrStderr(), command.NoLeader)
	}
	if err := v.print(cmd.OutOrStdout(), result); err != nil || !v.wait {
		return err
	}
	id, err := command.Resolve(session.states, c.Cluster)
	if err != nil {
		return err
	}
	ctx, cancel = context.WithTimeout(cmd.Context(), v.timeout)
	defer cancel()
	return session.awaitStop(ctx, id)
}

func (v *verb) print(out io.Writer, result command.Result) error {
	if v.output == "json" {
		return json.MarshalEncode(jsontext.NewEncoder(out, jsontext.WithIndent("  ")), result)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, line := range result.Lines {
		fmt.Fprintln(table, line)
	}
	return table.Flush()
}

func (v *verb) complete(cmd *cobra.Command, args []string, _ string) (words []string, _ cobra.ShellCompDirective) {
	if len(args) == 1 && v.syntax.Verb == command.Approve {
		words = append(words, "now")
	}
	if len(args) > 0 {
		return words, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
	defer cancel()
	session, err := open(ctx, v.kube, command.Command{})
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	if v.syntax.TakesAll() {
		words = append(words, rebalance.All.String())
	}
	for _, state := range session.states.Clusters() {
		words = append(words, state.Cluster.String())
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}
