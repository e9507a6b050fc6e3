package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	api "github.com/slack-go/slack"
)

const (
	// groupLifetime keeps within the 20 lookups a minute that Slack allows.
	groupLifetime = time.Minute
	// groupGrace is how long the last answer serves while Slack gives none.
	groupGrace    = time.Hour
	rosterRefresh = 10 * time.Minute
)

// person is who sent a command or clicked.
type person struct{ id, name, team string }

func (p person) String() string {
	if p.name == "" {
		return "Slack user " + p.id
	}
	return fmt.Sprintf("%s (Slack user %s)", p.name, p.id)
}

// roster caches what Slack said about the workspace and its user groups.
type roster struct {
	mu     sync.Mutex
	team   string
	groups map[string]group
}

type group struct {
	members []string
	readAt  time.Time
}

// authorize says why a person may not change anything, or returns nil.
func (b *Bot) authorize(ctx context.Context, who person) error {
	operators := b.settings().Operators
	if len(operators) == 0 {
		return fmt.Errorf("this bot is read-only in Slack. To change that, list user or user group IDs in slack.operators; yours is %s", who.id)
	}
	// Lookups get half of the time, which leaves the rest for storing the command.
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	// The user ID decides, so a stop does not fail with this lookup.
	if team, _ := b.workspace(ctx, false); team != "" && who.team != team {
		return errors.New("only members of the bot's own workspace may do that")
	}
	if who.id != "" && slices.Contains(operators, who.id) {
		return nil
	}
	refusal := fmt.Errorf("only operators may do that, and %s is not in slack.operators", who.id)
	for _, id := range b.settings().OperatorGroups() {
		members, err := b.members(ctx, id)
		if slices.Contains(members, who.id) {
			return nil
		}
		if err != nil {
			refusal = fmt.Errorf("user group %s could not be checked (%w), so use the command line. To mend it, %s", id, err, diagnose(err).fix)
		}
	}
	return refusal
}

// KeepRoster looks the operators up ahead of need, so that a slow Slack refuses no stop at night.
func (b *Bot) KeepRoster(ctx context.Context) {
	for ticks := time.Tick(rosterRefresh); ; {
		_, _ = b.workspace(ctx, false) // delivery reports a wrong token
		for _, id := range b.settings().OperatorGroups() {
			_, _ = b.members(ctx, id) // it logs its own failures
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func isGroup(id string) bool { return strings.HasPrefix(id, "S") }

// OperatorGroups returns the user groups among the operators.
func (s Settings) OperatorGroups() []string {
	return slices.DeleteFunc(slices.Clone(s.Operators), func(id string) bool { return !isGroup(id) })
}

// workspace returns the ID of the bot's team, which it asks for once unless told to again.
func (b *Bot) workspace(ctx context.Context, again bool) (string, error) {
	b.roster.mu.Lock()
	team := b.roster.team
	b.roster.mu.Unlock()
	if team != "" && !again {
		return team, nil
	}
	err := b.call("auth.test", func(client *api.Client) error {
		identity, err := client.AuthTestContext(ctx)
		if err == nil {
			team = identity.TeamID
		}
		return err
	})
	b.roster.mu.Lock()
	defer b.roster.mu.Unlock()
	b.roster.team = cmp.Or(team, b.roster.team)
	return team, err
}

func (b *Bot) members(ctx context.Context, id string) ([]string, error) {
	b.roster.mu.Lock()
	known := b.roster.groups[id]
	b.roster.mu.Unlock()
	if time.Since(known.readAt) < groupLifetime {
		return known.members, nil
	}
	fresh := group{readAt: time.Now()}
	err := b.call("usergroups.users.list", func(client *api.Client) (err error) {
		fresh.members, err = client.GetUserGroupMembersContext(ctx, id)
		return err
	})
	if err != nil {
		b.complain("user group "+id, err)
		if diagnose(err).class.passes() && time.Since(known.readAt) < groupGrace {
			return known.members, nil
		}
		return nil, err
	}
	b.recovered("user group " + id)
	b.roster.mu.Lock()
	defer b.roster.mu.Unlock()
	b.roster.groups[id] = fresh
	return fresh.members, nil
}
