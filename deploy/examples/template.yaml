# The settings for the bot's rebalances. Put it in the Kafka's namespace, and name
# it under `template` in the bot's config.
apiVersion: kafka.strimzi.io/v1
kind: KafkaRebalance
metadata:
  name: gentle
  annotations:
    # Without this, Strimzi takes it for a rebalance to run.
    strimzi.io/rebalance-template: "true"
spec:
  # No `goals`: Cruise Control's default goals cover all that it detects. A list
  # of your own must hold every hard goal and every detection goal.
  replicationThrottle: 31457280 # 30 MiB a second per broker
  concurrentPartitionMovementsPerBroker: 3
