# Chart values for a cluster with kube-prometheus-stack, and Slack in Socket Mode.
config:
  namespaces: [kafka]
  alertmanager:
    url: http://alertmanager-operated.monitoring:9093
  defaults:
    mode: approve
  slack:
    channel: "#kafka-ops"
    operators: [U012AB3CD]

secrets:
  slackBotToken: {name: rebalancebot-slack}
  slackAppToken: {name: rebalancebot-slack}

monitoring:
  labels:
    release: kube-prometheus-stack
podMonitor: {enabled: true}
prometheusRule: {enabled: true}
alertmanagerConfig: {enabled: true}
dashboard: {enabled: true}
