package preflight

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rebalancebot/rebalancebot/alerts"
	"github.com/rebalancebot/rebalancebot/rebalance"
)

const routeFix = "add the route and receiver of deploy/alertmanager.yaml, or correct alertmanager.receiver"

func (c *checker) checkAlertmanager(ctx context.Context, kafkas []rebalance.ClusterID) {
	const subject = "Alertmanager"
	source := c.config.Alertmanager
	if source == nil {
		c.warn(subject, "its route to the bot cannot be checked", "set alertmanager.url")
		return
	}
	status, err := source.Status(ctx)
	if err != nil {
		c.fail(subject, err.Error(), "correct alertmanager.url and its credentials")
		return
	}
	routing, err := alerts.ParseRouting(status.Config.Original)
	if err != nil {
		c.warn(subject, "its route to the bot cannot be checked: "+err.Error(), "try it with amtool config routes test")
		return
	}
	if len(kafkas) == 0 {
		kafkas = []rebalance.ClusterID{{Namespace: "kafka", Name: "my-cluster"}}
	}
	sound := true
	for _, kind := range rebalance.Kinds {
		// One finding for each kind is enough: the same route serves most clusters.
		for _, id := range kafkas {
			if finding, found := c.checkRoute(routing, kind, id); found {
				c.emit(finding)
				sound = false
				break
			}
		}
	}
	if sound {
		c.pass(subject, "it routes every kind of alert to the bot")
	}
}

func (c *checker) checkRoute(routing *alerts.Routing, kind rebalance.Kind, id rebalance.ClusterID) (Finding, bool) {
	finding := Finding{Grade: Warn, Subject: "Alertmanager"}
	labels, known := c.config.Alerts.Sample(kind, id)
	if !known {
		finding.Detail, finding.Fix = fmt.Sprintf("the route of %s alerts cannot be checked, as their matchers give no example", kind), "try it with amtool config routes test"
		return finding, true
	}
	deliveries := routing.Deliveries(labels)
	at := slices.IndexFunc(deliveries, func(d alerts.Delivery) bool { return c.config.Alertmanager.Receiver.MatchString(d.Receiver) })
	alert := fmt.Sprintf("a %s alert for %s", kind, id)
	staleAfter := c.config.Policy(id, nil).StaleAfter
	switch {
	case at < 0 || !deliveries[at].Webhook:
		finding.Grade, finding.Detail, finding.Fix = Fail, alert+" does not reach a webhook receiver of the bot's", routeFix
	case !deliveries[at].SendsResolved:
		finding.Detail, finding.Fix = alert+" is never reported resolved", "set send_resolved: true"
	case !kind.Blocks() && deliveries[at].RepeatInterval >= staleAfter:
		finding.Detail = fmt.Sprintf("%s is repeated every %s, which alerts.staleAfter does not outlast", alert, rebalance.Span(deliveries[at].RepeatInterval))
		finding.Fix = "set repeat_interval: 1m on the bot's route"
	case (kind == rebalance.Unhealthy || kind == rebalance.ClientImpact) && deliveries[at].GroupWait > 5*time.Second:
		finding.Detail = fmt.Sprintf("%s, which stops a run, first waits %s", alert, rebalance.Span(deliveries[at].GroupWait))
		finding.Fix = "set group_wait: 0s on its route"
	case kind == rebalance.Unhealthy && len(deliveries) == 1:
		finding.Detail, finding.Fix = alert+" reaches the bot and no person", "set continue: true on the bot's route, and follow it with a catch-all"
	default:
		return Finding{}, false
	}
	return finding, true
}
