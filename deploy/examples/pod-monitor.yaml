# Scrapes the Kafka nodes, Cruise Control and Kafka Exporter in every namespace,
# with the labels that the rules need. Skip it if you use Strimzi's own PodMonitor.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: strimzi-kafkas
  labels:
    release: kube-prometheus-stack
spec:
  namespaceSelector:
    any: true
  selector:
    matchLabels:
      strimzi.io/kind: Kafka
  # They arrive as strimzi_io_cluster and strimzi_io_name.
  podTargetLabels: [strimzi.io/cluster, strimzi.io/name]
  podMetricsEndpoints:
    - port: tcp-prometheus
      interval: 30s
