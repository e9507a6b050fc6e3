{{- range $role, $verbs := dict "viewer" (list "get" "list") "operator" (list "get" "list" "create" "update") }}
{{- $name := printf "%s-%s" (include "rebalancebot.name" $) $role }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "rebalancebot.labels" $ | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: {{ toJson $verbs }}
  # To warn when no replica is there to act on a command.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [rebalancebot]
    verbs: [get]
{{- with get $.Values.cli (printf "%ss" $role) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "rebalancebot.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name -}} }
subjects: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
