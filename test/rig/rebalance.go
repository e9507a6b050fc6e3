package rig

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/rebalancebot/rebalancebot/test/strimzisim"
	"github.com/rebalancebot/rebalancebot/test/strimzisim/model"
)

// CreateRebalance creates a KafkaRebalance for the Kafka, from r's name, labels, annotations,
// finalizers and spec.
func (k *Kafka) CreateRebalance(ctx context.Context, r model.Rebalance) error {
	r.Labels = labels.Merge(r.Labels, labels.Set{model.ClusterLabel: k.Name})
	return k.createRebalance(ctx, r)
}

// CreateTemplate creates a template KafkaRebalance. It names a Kafka only if r's labels do.
func (k *Kafka) CreateTemplate(ctx context.Context, r model.Rebalance) error {
	r.Annotations = labels.Merge(r.Annotations, labels.Set{model.TemplateAnnotation: "true"})
	return k.createRebalance(ctx, r)
}

func (k *Kafka) createRebalance(ctx context.Context, r model.Rebalance) error {
	resource := k.manifest(Rebalances, "KafkaRebalance", r.Name, r.Labels, r.Spec)
	resource.SetAnnotations(r.Annotations)
	resource.SetFinalizers(r.Finalizers)
	if _, err := k.client(Rebalances).Create(ctx, resource, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict}); err != nil {
		return fmt.Errorf("create KafkaRebalance %s/%s: %w", k.Namespace, r.Name, err)
	}
	return nil
}

// Rebalance returns a KafkaRebalance in the Kafka's namespace.
func (k *Kafka) Rebalance(ctx context.Context, name string) (model.Rebalance, error) {
	resource, err := k.client(Rebalances).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return model.Rebalance{}, err
	}
	return strimzisim.DecodeRebalance(resource)
}

// Rebalances returns the KafkaRebalances whose label names the Kafka, by name.
func (k *Kafka) Rebalances(ctx context.Context) ([]model.Rebalance, error) {
	list, err := k.client(Rebalances).List(ctx, metav1.ListOptions{LabelSelector: model.ClusterLabel + "=" + k.Name})
	if err != nil {
		return nil, err
	}
	rebalances := make([]model.Rebalance, len(list.Items))
	for i := range list.Items {
		if rebalances[i], err = strimzisim.DecodeRebalance(&list.Items[i]); err != nil {
			return nil, err
		}
	}
	return rebalances, nil
}

// AnnotateRebalance sets an annotation, or removes it if the value is empty.
func (k *Kafka) AnnotateRebalance(ctx context.Context, name, key, value string) error {
	_, err := k.patch(ctx, Rebalances, name, annotation(key, value))
	return err
}

// EditRebalanceSpec changes a spec. A racing write makes it call edit again.
func (k *Kafka) EditRebalanceSpec(ctx context.Context, name string, edit func(*model.Spec)) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		resource, err := k.client(Rebalances).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		r, err := strimzisim.DecodeRebalance(resource)
		if err != nil {
			return err
		}
		edit(&r.Spec)
		resource.Object["spec"] = r.Spec
		_, err = k.client(Rebalances).Update(ctx, resource, metav1.UpdateOptions{})
		return err
	})
}

// SetRebalanceStatus replaces a status by hand.
func (k *Kafka) SetRebalanceStatus(ctx context.Context, name string, status model.Status) error {
	patch, err := json.Marshal([]object{{"op": "add", "path": "/status", "value": status}})
	if err != nil {
		return fmt.Errorf("encode the status of %s: %w", name, err)
	}
	_, err = k.client(Rebalances).Patch(ctx, name, types.JSONPatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

// DeleteRebalance asks for a deletion, which finalizers may hold.
func (k *Kafka) DeleteRebalance(ctx context.Context, name string) error {
	return k.client(Rebalances).Delete(ctx, name, metav1.DeleteOptions{})
}

// ForceDeleteRebalance deletes a KafkaRebalance and strips its finalizers. In that order, none can
// be put back.
func (k *Kafka) ForceDeleteRebalance(ctx context.Context, name string) error {
	if err := k.DeleteRebalance(ctx, name); err != nil {
		return err
	}
	_, err := k.patch(ctx, Rebalances, name, object{"metadata": object{"finalizers": nil}})
	return client.IgnoreNotFound(err)
}
