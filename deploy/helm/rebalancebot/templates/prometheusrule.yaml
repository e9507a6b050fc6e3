{{- if .Values.prometheusRule.enabled }}
{{- $groups := list }}
{{- range $path, $_ := .Files.Glob "_rules/*.yaml" }}
{{- $groups = concat $groups ($.Files.Get $path | fromYaml).groups }}
{{- end }}
{{- if not $groups }}
{{- fail "the chart's link _rules leads to no rules; use the chart in a whole clone, or the archive that `helm package` makes" }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "rebalancebot.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "rebalancebot.labelsWith" (list . .Values.monitoring.labels) | nindent 4 }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
