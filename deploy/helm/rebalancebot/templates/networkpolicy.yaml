{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "rebalancebot.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "rebalancebot.selector" . | nindent 6 }}
  # Egress stays open: Slack and the API server have no fixed addresses.
  policyTypes: [Ingress]
  ingress:
    - from: {{- toYaml .Values.networkPolicy.from | nindent 8 }}
      ports:
        - port: web
{{- end }}
