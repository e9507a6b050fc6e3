# Signs that moving data is unsafe. The bot starts nothing, or stops its run.
groups:
  - name: rebalancebot-safety
    rules:
      # The brokers' own count ignores replicas that a reassignment is adding.
      # Kafka Exporter's does not, and would stop every rebalance.
      - alert: KafkaClusterUnhealthy
        expr: |
          sum by (namespace, strimzi_io_cluster, problem) (
            label_replace(kafka_server_replicamanager_underreplicatedpartitions, "problem", "under-replicated-partitions", "", "")
            or label_replace(kafka_server_replicamanager_underminisrpartitioncount, "problem", "partitions-under-min-isr", "", "")
            or label_replace(kafka_controller_kafkacontroller_offlinepartitionscount, "problem", "offline-partitions", "", "")
            or label_replace(kafka_log_logmanager_offlinelogdirectorycount, "problem", "offline-log-directories", "", "")
          ) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: 'Kafka {{ $labels.namespace }}/{{ $labels.strimzi_io_cluster }} is unhealthy: {{ $labels.problem }} ({{ $value }}).'
          runbook_url: https://github.com/rebalancebot/rebalancebot/blob/main/docs/alerts.md#kafkaclusterunhealthy

      # A fetch's total time includes its long poll, so only its time in the queue counts.
      - record: kafka_broker:client_latency_milliseconds:p99
        expr: |
          max by (namespace, strimzi_io_cluster, pod, request) (
            kafka_network_requestmetrics_totaltimems{request="Produce", quantile="0.99"}
            or kafka_network_requestmetrics_requestqueuetimems{request="FetchConsumer", quantile="0.99"}
          )

      # Each broker is compared with its own past: on a cluster that is always slow,
      # an alert that never ends could not tell when a rebalance hurts.
      - alert: KafkaClientImpact
        expr: |
          max by (namespace, strimzi_io_cluster) (
            kafka_broker:client_latency_milliseconds:p99 > 1000
            or kafka_broker:client_latency_milliseconds:p99 > 200
              > 3 * quantile_over_time(0.5, kafka_broker:client_latency_milliseconds:p99[6h])
          )
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: 'Clients of Kafka {{ $labels.namespace }}/{{ $labels.strimzi_io_cluster }} wait {{ printf "%.0f" $value }} ms at the 99th percentile.'
          runbook_url: https://github.com/rebalancebot/rebalancebot/blob/main/docs/alerts.md#kafkaclientimpact

      # The range bridges the pauses between Cruise Control's batches.
      - alert: KafkaReassignmentInProgress
        expr: |
          group by (namespace, strimzi_io_cluster) (
            max_over_time(kafka_server_replicamanager_reassigningpartitions[3m]) > 0
            or max_over_time(kafka_cruisecontrol_executor_ongoing_execution_non_kafka_assigner_value[3m]) > 0
          )
        labels:
          # kube-prometheus-stack inhibits "info", and the bot would never hear of it.
          severity: none
        annotations:
          summary: Partitions of Kafka {{ $labels.namespace }}/{{ $labels.strimzi_io_cluster }} are moving.
          runbook_url: https://github.com/rebalancebot/rebalancebot/blob/main/docs/alerts.md#kafkareassignmentinprogress
