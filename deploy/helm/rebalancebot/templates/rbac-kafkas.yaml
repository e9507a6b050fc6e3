{{- $name := include "rebalancebot.name" . }}
{{- /* The empty namespace stands for the whole cluster. */}}
{{- range $namespace := (.Values.config).namespaces | default (list "") | uniq }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}-kafkas
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "rebalancebot.labels" $ | nindent 4 }}
rules:
  - apiGroups: [kafka.strimzi.io]
    resources: [kafkas]
    verbs: [get, list, watch]
  - apiGroups: [kafka.strimzi.io]
    resources: [kafkanodepools]
    verbs: [list, watch]
  - apiGroups: [core.strimzi.io]
    resources: [strimzipodsets]
    verbs: [list, watch]
  - apiGroups: [kafka.strimzi.io]
    resources: [kafkarebalances]
    verbs: [list, watch, create, patch, delete]
  # To make Strimzi follow a run that it has forgotten.
  - apiGroups: [kafka.strimzi.io]
    resources: [kafkarebalances/status]
    verbs: [patch]
  # Strimzi reports a rebalance's progress in a ConfigMap.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}-kafkas
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "rebalancebot.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}-kafkas}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote -}} }
{{- end }}
