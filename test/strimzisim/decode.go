package strimzisim

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rebalancebot/rebalancebot/test/strimzisim/model"
)

// Group is the API group of Kafka and KafkaRebalance.
const Group = "kafka.strimzi.io"

// DecodeRebalance reads a KafkaRebalance of either version.
func DecodeRebalance(object *unstructured.Unstructured) (model.Rebalance, error) {
	var body struct {
		Spec   model.Spec   `json:"spec"`
		Status model.Status `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &body); err != nil {
		return model.Rebalance{}, fmt.Errorf("decode KafkaRebalance %s: %w", object.GetName(), err)
	}
	return model.Rebalance{
		Namespace:       object.GetNamespace(),
		Name:            object.GetName(),
		Labels:          object.GetLabels(),
		Annotations:     object.GetAnnotations(),
		Finalizers:      object.GetFinalizers(),
		Deleting:        object.GetDeletionTimestamp() != nil,
		Generation:      object.GetGeneration(),
		ResourceVersion: object.GetResourceVersion(),
		Spec:            body.Spec,
		Status:          body.Status,
	}, nil
}

func decodeKafka(object *unstructured.Unstructured) (*model.Kafka, error) {
	var body struct {
		Spec struct {
			CruiseControl *struct{} `json:"cruiseControl"`
		} `json:"spec"`
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &body); err != nil {
		return nil, fmt.Errorf("decode Kafka %s: %w", object.GetName(), err)
	}
	return &model.Kafka{
		Ready:            meta.IsStatusConditionTrue(body.Status.Conditions, "Ready"),
		HasCruiseControl: body.Spec.CruiseControl != nil,
	}, nil
}
