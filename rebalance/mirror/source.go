package mirror

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/rebalancebot/rebalancebot/rebalance"
)

// reconnect replaces client-go's back-off of up to a minute, for which a stop
// would go unseen after the API server returns.
var reconnect = wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 4, Cap: time.Second}

// lastingFailure outlasts the hiccups of a restarting API server.
const lastingFailure = 10 * time.Second

// Object is a Kubernetes object, typed or unstructured.
type Object interface {
	metav1.Object
	runtime.Object
}

// Source is one resource in one namespace, or in all, and how to read its objects.
type Source[O Object, T any] struct {
	Mirror    *Mirror[T]
	Resource  string
	Namespace string
	Selector  string
	// Example is an empty object of the type that List and Watch yield.
	Example O
	List    func(context.Context, metav1.ListOptions) (runtime.Object, error)
	Watch   func(context.Context, metav1.ListOptions) (watch.Interface, error)
	Convert func(O) (rebalance.ClusterID, T)
	// Health, if set, hears of a failure that lasts, and nil whenever a watch
	// begins. Such a failure also counts as synced, so that it holds up no other source.
	Health func(error)
}

// Item converts an object.
func (s Source[O, T]) Item(object O) Item[T] {
	group, value := s.Convert(object)
	return Item[T]{Name: nameOf(object), Version: object.GetResourceVersion(), Group: group, Value: value}
}

func nameOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// Load implements Feed.
func (s Source[O, T]) Load(ctx context.Context) error {
	list, err := s.list(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("list %s: %w", s.Resource, err)
	}
	var items []Item[T]
	err = meta.EachListItem(list, func(object runtime.Object) error {
		items = append(items, s.Item(object.(O)))
		return nil
	})
	if err != nil {
		return err
	}
	s.Mirror.replace(s.Namespace, items, list.(metav1.ListInterface).GetResourceVersion())
	return nil
}

func (s Source[O, T]) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	// A list from a lagging cache could show a new leader the past.
	options.LabelSelector, options.ResourceVersion = s.Selector, ""
	return s.List(ctx, options)
}

// Follow implements Feed.
func (s Source[O, T]) Follow(ctx context.Context, synced func()) {
	var failingSince time.Time // the reflector makes one request at a time
	failed := func(err error) {
		if failingSince.IsZero() {
			failingSince = time.Now()
		}
		if s.Health != nil && time.Since(failingSince) > lastingFailure {
			s.Health(fmt.Errorf("%s cannot be watched: %w", s.Resource, err))
			synced()
		}
	}
	listWatch := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := s.list(ctx, options)
			if err != nil {
				failed(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = s.Selector
			watcher, err := s.Watch(ctx, options)
			switch streamed := options.SendInitialEvents != nil; {
			case err != nil && !streamed: // where a list cannot be streamed, a plain one follows
				failed(err)
			case err == nil:
				if failingSince = (time.Time{}); s.Health != nil {
					s.Health(nil)
				}
			}
			return watcher, err
		},
	}
	options := cache.ReflectorOptions{Name: s.Resource, TypeDescription: s.Resource, Backoff: new(reconnect)}
	cache.NewReflectorWithOptions(listWatch, s.Example, sink[O, T]{s, synced}, options).RunWithContext(ctx)
}

// sink adapts a mirror to what a reflector fills.
type sink[O Object, T any] struct {
	source Source[O, T]
	synced func()
}

// converted lets the reflector gather a streamed list without keeping whole objects.
type converted[T any] struct {
	metav1.ObjectMeta
	item Item[T]
}

func (s sink[O, T]) Transformer() cache.TransformFunc {
	return func(object any) (any, error) {
		item := s.item(object)
		return &converted[T]{metav1.ObjectMeta{Namespace: item.Name.Namespace, Name: item.Name.Name}, item}, nil
	}
}

func (s sink[O, T]) item(object any) Item[T] {
	if done, ok := object.(*converted[T]); ok {
		return done.item
	}
	return s.source.Item(object.(O))
}

func (s sink[O, T]) Add(object any) error { return s.Update(object) }

func (s sink[O, T]) Update(object any) error {
	changed := object.(O)
	// The answer to an own write usually arrives first.
	if known, ok := s.source.Mirror.Get(changed.GetNamespace(), changed.GetName()); !ok || later(changed.GetResourceVersion(), known.Version) {
		s.source.Mirror.Put(s.source.Item(changed))
	}
	return nil
}

func (s sink[O, T]) Delete(object any) error {
	s.source.Mirror.Drop(nameOf(object.(O)), object.(O).GetResourceVersion())
	return nil
}

func (s sink[O, T]) Replace(objects []any, version string) error {
	items := make([]Item[T], len(objects))
	for i, object := range objects {
		items[i] = s.item(object)
	}
	s.source.Mirror.replace(s.source.Namespace, items, version)
	s.synced()
	return nil
}

func (sink[O, T]) Resync() error { return nil }
