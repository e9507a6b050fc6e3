apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "rebalancebot.name" . }}-config
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "rebalancebot.labels" . | nindent 4 }}
data:
  config.yaml: | {{- include "rebalancebot.config" . | nindent 4 }}
  {{- if .Values.tls.secretName }}
  web.yaml: |
    tls_server_config:
      cert_file: /etc/rebalancebot/tls/tls.crt
      key_file: /etc/rebalancebot/tls/tls.key
  {{- end }}
