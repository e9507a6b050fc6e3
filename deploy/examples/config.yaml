# Every key is optional. docs/configuration.md describes them all.
# Test a file with: rebalancebot check --offline --config.file=config.yaml
site: prod-eu

webhook:
  tokenFile: /etc/rebalancebot/secrets/webhook-token

# Lets the bot see silences, and confirm that an alert still fires before it starts.
alertmanager:
  url: http://alertmanager-operated.monitoring:9093

defaults:
  mode: approve
  throttle: 50Mi
  windows:
    - {cron: "0 2 * * MON-FRI", duration: 3h, timezone: Europe/Berlin}
  freezes:
    - {from: 2027-11-25T00:00:00+01:00, until: 2027-11-30T00:00:00+01:00, reason: sale}

# The first entry that matches a Kafka applies, over the defaults.
clusters:
  - namespace: payments
    name: ledger
    throttle: 20Mi
    slackChannel: "#payments-ops"
  - selector: env in (dev, staging)
    mode: auto
    budget: {perRun: 250Gi}
    windows: []

fleet:
  maxConcurrent: 2

slack:
  botTokenFile: /etc/rebalancebot/secrets/slack-bot-token
  appTokenFile: /etc/rebalancebot/secrets/slack-app-token
  channel: "#kafka-ops"
  mention: [S012AB3CD]
  operators: [S012AB3CD, U012AB3CD]
