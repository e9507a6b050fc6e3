package model

import (
	"maps"
	"strconv"
)

// The keys of the progress ConfigMap.
const (
	BrokerLoadKey    = "brokerLoad.json"
	PercentKey       = "completedByteMovementPercentage"
	MinutesLeftKey   = "estimatedTimeToCompletionInMinutes"
	ExecutorStateKey = "executorState.json"
)

// ConfigMap is the progress ConfigMap, which has the name and namespace of its KafkaRebalance.
type ConfigMap struct {
	Labels map[string]string
	Data   map[string]string
}

func (c *ConfigMap) equal(other *ConfigMap) bool {
	return other != nil && maps.Equal(c.Labels, other.Labels) && maps.Equal(c.Data, other.Data)
}

// nextConfigMap returns nil until there has been a plan. Moving is nil if no progress can be told.
func nextConfigMap(r Rebalance, old *ConfigMap, v verdict, moving *Execution) *ConfigMap {
	var data map[string]string
	switch {
	case old != nil:
		data = cloneMap(old.Data)
	case v.plan != nil:
		data = map[string]string{BrokerLoadKey: v.plan.brokerLoad()}
	default:
		return nil
	}

	reset := func() { data = map[string]string{BrokerLoadKey: data[BrokerLoadKey]} }
	switch v.state {
	case ProposalReady:
		reset()
		data[PercentKey] = "0"
	case Ready:
		reset()
		data[PercentKey], data[MinutesLeftKey] = "100", "0"
	case Stopped, NotReady:
		delete(data, MinutesLeftKey)
	case Rebalancing:
		if moving != nil {
			data[PercentKey] = strconv.Itoa(moving.Percent)
			data[MinutesLeftKey] = strconv.Itoa(int(moving.TimeLeft.Minutes()))
			data[ExecutorStateKey] = moving.executorState()
		} else if data[ExecutorStateKey] == "" {
			reset()
		}
	default:
		reset()
	}

	labels := cloneMap(r.Labels)
	labels[KindLabel], labels[ClusterLabel] = "KafkaRebalance", r.Name
	return &ConfigMap{Labels: labels, Data: data}
}

func (e Execution) executorState() string {
	const batch = 5
	finished := e.Plan.ReplicaMoves * e.Percent / 100
	inProgress := min(batch, e.Plan.ReplicaMoves-finished)
	return mustJSON(map[string]any{
		"state":                           movingReplicas,
		"triggeredUserTaskId":             e.SessionID,
		"finishedDataMovement":            e.Plan.DataMB * int64(e.Percent) / 100,
		"totalDataToMove":                 e.Plan.DataMB,
		"numTotalPartitionMovements":      e.Plan.ReplicaMoves,
		"numFinishedPartitionMovements":   finished,
		"numInProgressPartitionMovements": inProgress,
		"numPendingPartitionMovements":    e.Plan.ReplicaMoves - finished - inProgress,
	})
}
