package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rebalancebot/rebalancebot/test/fakeslack"
	"github.com/rebalancebot/rebalancebot/test/rig"
	"github.com/rebalancebot/rebalancebot/test/strimzisim/model"
)

func (d *demo) play(ctx context.Context) error {
	orders := rig.Alert(d.Alert("KafkaGoalViolation", "orders"))
	fire := func(alerts ...rig.Alert) func() error {
		return func() error {
			for i := range alerts {
				alerts[i].StartsAt, alerts[i].EndsAt = time.Now(), time.Now().Add(time.Hour)
			}
			return d.alertmanager.Push(ctx, alerts...)
		}
	}
	alert := func(name, kafka string) rig.Alert { return rig.Alert(d.Alert(name, kafka)) }
	ask := func(text string) func() error { return func() error { return d.command(ctx, text) } }

	// Each step is done, and then the next waits until Slack shows the words.
	steps := []struct {
		narration, cluster, words string
		do                        func() error
	}{
		{"1. KafkaGoalViolation fires for orders. Alertmanager repeats it every second; the bot acts once.", "orders", "finished", fire(orders)},
		{"The cluster is back in balance, so the alert resolves.", "orders", "the alert has cleared", func() error { return d.alertmanager.Resolve(ctx, orders) }},
		{"2. The same alert fires for payments.", "payments", "is running", fire(alert("KafkaGoalViolation", "payments"))},
		{"Producers slow down, and KafkaClientImpact fires.", "payments", "stopped by the brake", fire(alert("KafkaClientImpact", "payments"))},
		{"The violation still fires, but the next attempt needs a person.", "payments", "needs approval", func() error { return nil }},
		{"3. search has too few racks, and KafkaUnfixableGoal fires.", "search", "RackAwareGoal", func() error {
			d.Strimzi.CruiseControl(d.Namespace, "search", func(cc *model.CruiseControl) { cc.FailProposals(model.TooFewRacks) })
			return fire(alert("KafkaUnfixableGoal", "search"))()
		}},
		{"4. Someone types: /rebalance status", "", "", ask("status")},
		{"And then: /rebalance why payments", "", "", ask("why payments")},
	}
	for _, step := range steps {
		narrate(step.narration)
		if err := step.do(); err != nil {
			return err
		}
		shown := func(m fakeslack.Message) bool {
			return strings.Contains(m.Text, step.cluster) && strings.Contains(m.String(), step.words)
		}
		if err := rig.WaitUntil(ctx, "Slack to say "+step.words, func() bool { return slices.ContainsFunc(d.Slack.Messages(), shown) }); err != nil {
			return err
		}
	}
	return nil
}
