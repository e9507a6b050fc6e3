image:
  # Build it from deploy/Dockerfile and push it to your registry.
  repository: rebalancebot
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The bot's config file, as it is. The chart adds the paths of the `secrets` below.
# `namespaces` also sets the reach of RBAC: empty means the whole cluster.
config: {}

# Secrets that you make in the release's namespace. An empty name leaves one out.
secrets:
  webhookToken: {name: rebalancebot-webhook, key: token}
  slackBotToken: {name: "", key: bot-token}
  # For Socket Mode.
  slackAppToken: {name: "", key: app-token}
  # Or for signed HTTP, with `ingress`.
  slackSigningSecret: {name: "", key: signing-secret}

tls:
  # Serve HTTPS with this Secret's tls.crt and tls.key. The PodMonitor and the
  # AlertmanagerConfig trust its ca.crt, and expect the name <service>.<namespace>.svc.
  secretName: ""

log:
  level: info
  format: logfmt

# All replicas take webhooks; the one that holds the Lease acts.
replicas: 2

# About 64 MiB serves 500 clusters. The limit leaves room for very large payloads.
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 256Mi}

# On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}

# For a proxy, or for the files that config.alertmanager names.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# RBAC subjects who use the CLI, such as {kind: Group, name: kafka-team}.
cli:
  viewers: []
  operators: []

monitoring:
  # Put on the next three. kube-prometheus-stack selects its own release's name.
  labels:
    release: kube-prometheus-stack

podMonitor:
  enabled: false

prometheusRule:
  enabled: false

alertmanagerConfig:
  enabled: false
  # By default the Prometheus Operator gives an AlertmanagerConfig only the alerts
  # of its own namespace, so list the Kafkas' namespaces; each needs a copy of the
  # webhook Secret. Empty means config.namespaces, or else the release's namespace.
  namespaces: []

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

ingress:
  enabled: false
  className: ""
  annotations: {}
  host: ""
  tlsSecretName: ""
  # Add /webhook for an Alertmanager outside this cluster.
  paths: [/slack/commands, /slack/actions]

networkPolicy:
  enabled: false
  # Who may connect: Alertmanager, Prometheus and any ingress controller.
  from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
