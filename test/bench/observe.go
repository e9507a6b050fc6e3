package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rebalancebot/rebalancebot/rebalance"
	"github.com/rebalancebot/rebalancebot/test/rig"
	"github.com/rebalancebot/rebalancebot/test/strimzisim/model"
)

// sightings holds when a watch first showed each Kafka's KafkaRebalance with each command, or with none.
type sightings struct {
	mu    sync.Mutex
	times map[[2]string]time.Time
}

func (b *bench) watch() (*sightings, error) {
	watcher, err := b.Kubernetes.Resource(rig.Rebalances).Namespace(b.Namespace).Watch(b.ctx, metav1.ListOptions{ResourceVersion: "0", TimeoutSeconds: new(int64(3600))})
	if err != nil {
		return nil, err
	}
	s := &sightings{times: map[[2]string]time.Time{}}
	go func() {
		for event := range watcher.ResultChan() {
			if object, ok := event.Object.(metav1.Object); ok {
				key := [2]string{object.GetLabels()[model.ClusterLabel], object.GetAnnotations()[model.CommandAnnotation]}
				s.mu.Lock()
				if s.times[key].IsZero() {
					s.times[key] = time.Now()
				}
				s.mu.Unlock()
			}
		}
	}()
	return s, nil
}

func (b *bench) sighting(kafka, command string) (at time.Time, err error) {
	err = rig.WaitUntil(b.ctx, "the KafkaRebalance of "+kafka, func() bool {
		b.seen.mu.Lock()
		defer b.seen.mu.Unlock()
		at = b.seen.times[[2]string{kafka, command}]
		return !at.IsZero()
	})
	return at, err
}

func (b *bench) awaitPhase(phase rebalance.Phase, want int) error {
	pace := time.Tick(250 * time.Millisecond)
	return rig.WaitFor(b.ctx, "phase "+string(phase), func() error {
		<-pace
		series, err := b.bot.Metrics(b.ctx)
		got := 0
		for name := range series {
			if strings.HasSuffix(name, `phase="`+string(phase)+`"}`) {
				got++
			}
		}
		if err == nil && got < want {
			err = fmt.Errorf("%d of %d are", got, want)
		}
		return err
	})
}

var requestSeries = regexp.MustCompile(`(?m)^apiserver_request_total\{.*[,{]resource="(configmaps|leases|events|kafka\w*|strimzipodsets)".*verb="(\w+)".*\} (\S+)$`)

// requestsDuring counts the requests that the API server answered on the resources that the bot uses.
func (b *bench) requestsDuring(work func() error) (map[string]int, error) {
	counts := map[string]int{}
	add := func(sign int) error {
		text, err := b.Kubernetes.Client.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(b.ctx)
		for _, match := range requestSeries.FindAllStringSubmatch(string(text), -1) {
			value, _ := strconv.ParseFloat(match[3], 64)
			key := match[2] + " " + match[1]
			if counts[key] += sign * int(value); counts[key] == 0 {
				delete(counts, key)
			}
		}
		return err
	}
	if err := add(-1); err != nil {
		return nil, err
	}
	if err := work(); err != nil {
		return nil, err
	}
	return counts, add(1)
}

// clear removes the KafkaRebalances, which Strimzi would otherwise work on beside the next fleet.
func (b *bench) clear() error {
	for _, namespace := range []string{b.Namespace, b.floor.namespace} {
		client := b.Kubernetes.Resource(rig.Rebalances).Namespace(namespace)
		list, err := client.List(b.ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		var names []string
		for _, item := range list.Items {
			names = append(names, item.GetName())
		}
		if err := each(names, func(name string) error {
			if _, err := client.Patch(b.ctx, name, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{}); err != nil {
				return err
			}
			return client.Delete(b.ctx, name, metav1.DeleteOptions{})
		}); err != nil {
			return err
		}
	}
	return nil
}
