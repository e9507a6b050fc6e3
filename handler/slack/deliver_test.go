package slack

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	rb "github.com/rebalancebot/rebalancebot/rebalance"
	"github.com/rebalancebot/rebalancebot/test/fakeslack"
	"github.com/rebalancebot/rebalancebot/test/rig"
)

func workspace(t *testing.T, states memory, trouble fakeslack.Trouble) (*fakeslack.Server, *Bot) {
	t.Parallel()
	server, dir := fakeslack.Start(), t.TempDir()
	t.Cleanup(server.Close)
	server.SetTrouble(trouble)
	s := Settings{BotTokenFile: filepath.Join(dir, "bot"), AppTokenFile: filepath.Join(dir, "app"), Channel: fakeslack.Channel, APIURL: server.APIURL()}
	if err := errors.Join(os.WriteFile(s.BotTokenFile, []byte(fakeslack.BotToken), 0o600), os.WriteFile(s.AppTokenFile, []byte(fakeslack.AppToken), 0o600)); err != nil {
		t.Fatal(err)
	}
	return server, New(func() Settings { return s }, states, states, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
}

// deliverUntil is one term of leadership.
func deliverUntil(t *testing.T, bot *Bot, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var term sync.WaitGroup
	term.Go(func() { bot.Deliver(ctx) })
	err := rig.WaitUntil(ctx, what, done)
	cancel()
	if term.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestAnUnknownErrorHoldsUpNoOtherChannel(t *testing.T) {
	first, second := withRun(rb.Proposed, 0), withRun(rb.Proposed, 0)
	second.Cluster.Name, second.SlackChannel, second.Run.CreatedAt = "payments", fakeslack.OtherChannel, noon.Add(time.Hour)
	server, bot := workspace(t, memory{first.Cluster: first, second.Cluster: second}, fakeslack.Trouble{Refuse: func(_, channel string) string {
		return map[string]string{fakeslack.Channel: "some_new_error"}[channel]
	}})
	deliverUntil(t, bot, "the other channel's post", func() bool { return len(server.Messages()) == 1 })
}

func TestAMessageThatCannotBeEditedIsPostedAnewOnce(t *testing.T) {
	state := withRun(rb.Proposed, 0)
	server, bot := workspace(t, memory{orders: state}, fakeslack.Trouble{Refuse: func(method, _ string) string {
		return map[string]string{updateMethod: "edit_window_closed"}[method]
	}})
	deliverUntil(t, bot, "the post", func() bool { return len(server.Messages()) == 1 })
	state.Run.Asked = true
	deliverUntil(t, bot, "its replacement", func() bool { return len(server.Messages()) == 2 })
	if edits := server.Calls(updateMethod); edits > 1 {
		t.Errorf("the edit was tried %d times", edits)
	}
}

func TestALostPostIsSearchedForMoreThanOnce(t *testing.T) {
	searches := 0
	server, bot := workspace(t, memory{orders: withRun(rb.Proposed, 0)}, fakeslack.Trouble{LoseAnswers: true, Refuse: func(method, _ string) string {
		if method == "conversations.history" {
			if searches++; searches == 2 {
				return "service_unavailable"
			}
		}
		return ""
	}})
	deliverUntil(t, bot, "the edit of the post that was found", func() bool { return server.Calls(updateMethod) > 0 })
	if posts := len(server.Messages()); posts != 1 {
		t.Errorf("there are %d posts", posts)
	}
}

func TestWithoutTheHistoryScopeItPostsAllTheSame(t *testing.T) {
	server, bot := workspace(t, memory{orders: withRun(rb.Proposed, 0)}, fakeslack.Trouble{Refuse: func(method, _ string) string {
		return map[string]string{"conversations.history": "missing_scope"}[method]
	}})
	deliverUntil(t, bot, "the post", func() bool { return len(server.Messages()) == 1 })
}

func TestASocketThatClosesAtOnceIsLeftToTheBackOff(t *testing.T) {
	_, bot := workspace(t, memory{}, fakeslack.Trouble{HangUp: true})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := bot.dial(ctx, prometheus.NewGauge(prometheus.GaugeOpts{Name: "connected"})); !strings.Contains(err.Error(), "closed at once") {
		t.Errorf("dialling ended with %v", err)
	}
}
