apiVersion: v1
kind: Service
metadata: {{- include "rebalancebot.metadata" . | nindent 2 }}
spec:
  selector: {{- include "rebalancebot.selector" . | nindent 4 }}
  ports:
    - {name: web, port: 8080, targetPort: web}
