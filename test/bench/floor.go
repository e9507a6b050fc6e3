package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rebalancebot/rebalancebot/test/rig"
)

// floor makes the least that an alert costs: two ConfigMap updates, for the
// record and the decision, and one KafkaRebalance.
type floor struct {
	ctx        context.Context
	kubernetes *rig.Kubernetes
	namespace  string
	state      *corev1.ConfigMap
	serial     int
}

func (b *bench) newFloor() (f *floor, err error) {
	f = &floor{ctx: b.ctx, kubernetes: b.Kubernetes, namespace: b.Namespace + "-floor"}
	if err := b.Kubernetes.CreateNamespace(b.ctx, f.namespace); err != nil {
		return nil, err
	}
	state := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "state"}}
	f.state, err = b.Kubernetes.Client.CoreV1().ConfigMaps(f.namespace).Create(b.ctx, state, metav1.CreateOptions{})
	return f, err
}

func (f *floor) sample() (elapsed time.Duration, err error) {
	f.serial++
	began := time.Now()
	for _, step := range []string{"record", "decision"} {
		f.state.Data = map[string]string{"state.json": fmt.Sprint(step, f.serial, strings.Repeat(" ", 1000))}
		if f.state, err = f.kubernetes.Client.CoreV1().ConfigMaps(f.namespace).Update(f.ctx, f.state, metav1.UpdateOptions{}); err != nil {
			return 0, err
		}
	}
	resource := &unstructured.Unstructured{}
	resource.SetAPIVersion(rig.Rebalances.Group + "/" + f.kubernetes.Version)
	resource.SetKind("KafkaRebalance")
	resource.SetName(fmt.Sprint("floor-", f.serial))
	if err := unstructured.SetNestedField(resource.Object, "full", "spec", "mode"); err != nil {
		return 0, err
	}
	_, err = f.kubernetes.Resource(rig.Rebalances).Namespace(f.namespace).Create(f.ctx, resource, metav1.CreateOptions{})
	return time.Since(began), err
}

// paired times some work on each cluster, in turns with the floor and at one pace.
// The work's time ends when a watch shows the command; the floor's, at its last answer.
func (b *bench) paired(names []string, command string, work func(kafka string) error) (bot, floor samples, err error) {
	for _, name := range names {
		time.Sleep(pace)
		elapsed, err := b.floor.sample()
		if err != nil {
			return nil, nil, err
		}
		time.Sleep(pace)
		began := time.Now()
		if err := work(name); err != nil {
			return nil, nil, err
		}
		at, err := b.sighting(name, command)
		if err != nil {
			return nil, nil, err
		}
		bot, floor = append(bot, at.Sub(began)), append(floor, elapsed)
	}
	return bot, floor, nil
}
