package rig

import (
	"context"
	"slices"
	"time"
)

// Alertmanager is a real Alertmanager. A restart loses its alerts and keeps its silences.
type Alertmanager struct{ *Server }

// Alert is an alert as Prometheus pushes it.
type Alert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations,omitempty"`
	// StartsAt defaults to the time of the push.
	StartsAt time.Time `json:"startsAt,omitzero"`
	// EndsAt defaults to Alertmanager's resolve_timeout after the push.
	EndsAt time.Time `json:"endsAt,omitzero"`
}

// StartAlertmanager starts the alertmanager on the PATH, unclustered, and waits until it is ready.
// Paths in the config must be absolute.
func StartAlertmanager(ctx context.Context, config string) (*Alertmanager, error) {
	server, err := startServer(ctx, "alertmanager", config, "--storage.path=data", "--cluster.listen-address=")
	if err != nil {
		return nil, err
	}
	return &Alertmanager{server}, nil
}

// Push fires alerts, or renews them.
func (a *Alertmanager) Push(ctx context.Context, alerts ...Alert) error {
	return post(ctx, a.URL+"/api/v2/alerts", alerts)
}

// Resolve ends alerts now.
func (a *Alertmanager) Resolve(ctx context.Context, alerts ...Alert) error {
	alerts = slices.Clone(alerts)
	for i := range alerts {
		alerts[i].EndsAt = time.Now()
	}
	return a.Push(ctx, alerts...)
}

// Silence mutes the alerts that have all the given labels.
func (a *Alertmanager) Silence(ctx context.Context, labels map[string]string, duration time.Duration) error {
	var matchers []map[string]any
	for name, value := range labels {
		matchers = append(matchers, map[string]any{"name": name, "value": value, "isRegex": false, "isEqual": true})
	}
	now := time.Now()
	return post(ctx, a.URL+"/api/v2/silences", map[string]any{
		"matchers": matchers, "startsAt": now, "endsAt": now.Add(duration), "createdBy": "rig", "comment": "Set by the test rig",
	})
}
