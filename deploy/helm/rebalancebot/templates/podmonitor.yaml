{{- if .Values.podMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "rebalancebot.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "rebalancebot.labelsWith" (list . .Values.monitoring.labels) | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "rebalancebot.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: web
      path: /metrics
      interval: 30s
      scheme: {{ include "rebalancebot.scheme" . }}
      {{- if .Values.tls.secretName }}
      tlsConfig: {{- include "rebalancebot.clientTLS" . | nindent 8 }}
      {{- end }}
{{- end }}
