package rig

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rebalancebot/rebalancebot/test/strimzisim/model"
)

var nodeIDs = []int{0, 1, 2}

// PoolName is the name of the Kafka's one KafkaNodePool.
func (k *Kafka) PoolName() string { return k.Name + "-brokers" }

// PodSetName is the name of the StrimziPodSet of the Kafka's pool.
func (k *Kafka) PodSetName() string { return k.Name + "-" + k.PoolName() }

// SetRolling creates or updates the Kafka's StrimziPodSet of three pods. In a roll, one pod is not
// ready and two are out of date.
func (k *Kafka) SetRolling(ctx context.Context, rolling bool) error {
	labels := map[string]string{
		model.ClusterLabel:          k.Name,
		model.KindLabel:             "Kafka",
		"strimzi.io/name":           k.Name + "-kafka",
		"strimzi.io/component-type": "kafka",
		"strimzi.io/pool-name":      k.PoolName(),
	}
	var pods []object
	for _, id := range nodeIDs {
		pods = append(pods, object{"apiVersion": "v1", "kind": "Pod", "metadata": object{"name": fmt.Sprintf("%s-%d", k.PodSetName(), id)}})
	}
	status := object{"pods": len(pods), "readyPods": len(pods), "currentPods": len(pods)}
	if rolling {
		status["readyPods"], status["currentPods"] = len(pods)-1, len(pods)-2
	}
	spec := object{"selector": object{"matchLabels": labels}, "pods": pods}
	return k.apply(ctx, PodSets, k.manifest(PodSets, "StrimziPodSet", k.PodSetName(), labels, spec), status)
}

// SetScaling creates or updates the Kafka's KafkaNodePool of three nodes. While it is scaling, its
// spec asks for one node fewer, as when Strimzi holds back a scale-down.
func (k *Kafka) SetScaling(ctx context.Context, scaling bool) error {
	roles := []string{"broker", "controller"}
	spec := object{"replicas": len(nodeIDs), "roles": roles, "storage": object{"type": "ephemeral"}}
	if scaling {
		spec["replicas"] = len(nodeIDs) - 1
	}
	pool := k.manifest(NodePools, "KafkaNodePool", k.PoolName(), map[string]string{model.ClusterLabel: k.Name}, spec)
	return k.apply(ctx, NodePools, pool, object{"nodeIds": nodeIDs, "replicas": len(nodeIDs), "roles": roles})
}

func (k *Kafka) apply(ctx context.Context, resource schema.GroupResource, manifest *unstructured.Unstructured, status object) error {
	applied, err := k.client(resource).Apply(ctx, manifest.GetName(), manifest, metav1.ApplyOptions{FieldManager: "rig", Force: true})
	if err != nil {
		return fmt.Errorf("apply %s %s/%s: %w", resource, k.Namespace, manifest.GetName(), err)
	}
	return k.reconciled(ctx, resource, applied, status)
}
