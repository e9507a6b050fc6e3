{{- /* Not a ConfigMap: CLI operators may edit those, and the config says where the tokens are sent. */ -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "rebalancebot.name" . }}-config
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "rebalancebot.labels" . | nindent 4 }}
data:
  config.yaml: {{ printf "%s\n" (include "rebalancebot.config" .) | b64enc }}
  {{- if .Values.tls.secretName }}
  web.yaml: {{ dict "tls_server_config" (dict "cert_file" "/etc/rebalancebot/tls/tls.crt" "key_file" "/etc/rebalancebot/tls/tls.key") | toYaml | b64enc }}
  {{- end }}
