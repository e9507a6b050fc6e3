# Just enough of Strimzi's API for tests. The rig replaces the version name.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinitionList
items:
  - metadata: {name: kafkas.kafka.strimzi.io}
    spec:
      group: kafka.strimzi.io
      scope: Namespaced
      names: {kind: Kafka, plural: kafkas}
      versions: &schemaless
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              required: [spec]
              properties:
                spec: &anyObject {type: object, x-kubernetes-preserve-unknown-fields: true}
                status: *anyObject
  - metadata: {name: kafkanodepools.kafka.strimzi.io}
    spec:
      group: kafka.strimzi.io
      scope: Namespaced
      names: {kind: KafkaNodePool, plural: kafkanodepools}
      versions: *schemaless
  - metadata: {name: strimzipodsets.core.strimzi.io}
    spec:
      group: core.strimzi.io
      scope: Namespaced
      names: {kind: StrimziPodSet, plural: strimzipodsets}
      versions: *schemaless
  # The bot writes this kind, so it has a schema that drops or rejects a wrong field.
  - metadata: {name: kafkarebalances.kafka.strimzi.io}
    spec:
      group: kafka.strimzi.io
      scope: Namespaced
      names: {kind: KafkaRebalance, plural: kafkarebalances}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema:
            openAPIV3Schema:
              type: object
              required: [spec]
              properties:
                spec:
                  type: object
                  properties:
                    mode: {type: string, enum: [full, add-brokers, remove-brokers, remove-disks]}
                    brokers: {type: array, items: {type: integer}}
                    moveReplicasOffVolumes: {type: array, items: *anyObject}
                    goals: &strings {type: array, items: {type: string}}
                    skipHardGoalCheck: {type: boolean}
                    rebalanceDisk: {type: boolean}
                    excludedTopics: {type: string}
                    concurrentPartitionMovementsPerBroker: &count {type: integer, minimum: 0}
                    concurrentIntraBrokerPartitionMovements: *count
                    concurrentLeaderMovements: *count
                    replicationThrottle: *count
                    replicaMovementStrategies: *strings
                status:
                  type: object
                  properties:
                    conditions:
                      type: array
                      items:
                        type: object
                        properties:
                          type: {type: string}
                          status: {type: string}
                          reason: {type: string}
                          message: {type: string}
                          lastTransitionTime: {type: string}
                    observedGeneration: {type: integer}
                    sessionId: {type: string}
                    optimizationResult: *anyObject
                    progress:
                      type: object
                      properties:
                        rebalanceProgressConfigMap: {type: string}
