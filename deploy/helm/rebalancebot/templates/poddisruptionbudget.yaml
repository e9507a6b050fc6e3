apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "rebalancebot.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "rebalancebot.selector" . | nindent 6 }}
