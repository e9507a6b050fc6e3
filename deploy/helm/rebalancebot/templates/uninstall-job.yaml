# Runs while the replicas are still there to stop their runs and remove their finalizers.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "rebalancebot.name" . }}-stop
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "rebalancebot.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    metadata:
      labels: {{- merge (dict "app.kubernetes.io/component" "uninstall") (include "rebalancebot.instanceLabels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
    spec:
      {{- include "rebalancebot.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{ include "rebalancebot.container" . | indent 10 | trim }}
          args: [stop, all, --wait, --timeout=10m, --missing-ok]
