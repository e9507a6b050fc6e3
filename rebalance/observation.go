package rebalance

import (
	"slices"
	"time"

	"github.com/rebalancebot/rebalancebot/rebalance/window"
)

// Observation is everything outside its own State that a decision rests on.
type Observation struct {
	Kafka Kafka
	// Own are the KafkaRebalances that this bot made for the Kafka, Others the rest.
	Own    []Resource
	Others []Resource
	// Template is the KafkaRebalance that the policy names, if it exists.
	Template *Resource
	// Fleet is the State of All.
	Fleet State
	// FleetFull means that every slot is taken, or due to a longer wait.
	FleetFull bool
	// Evidence is nil unless Alertmanager's API is configured.
	Evidence *Evidence
	// WatchErr is why some of the above may be out of date, or missing.
	WatchErr string
	// WriteErr is why the last effect failed, if it did.
	WriteErr string
}

// Evidence describes the last attempt to read Alertmanager's API.
type Evidence struct {
	ReadAt time.Time
	Err    string
	// Blank means that a just-restarted Alertmanager listed nothing for the cluster.
	Blank bool
}

// Kafka is the state of a Kafka resource and of what belongs to it.
type Kafka struct {
	UID       string
	CreatedAt time.Time
	// New means that Strimzi has reported nothing yet, which unlike NotReady is no outage.
	New bool
	// NotReady, Rolling and Scaling hold the evidence, or are empty.
	NotReady string
	Rolling  string
	Scaling  string
	// AutoRebalancedAt is when Strimzi's own rebalancing last became idle.
	AutoRebalancedAt time.Time
	HasCruiseControl bool
	// DetectedGoals are the short names of the goals that Cruise Control checks.
	DetectedGoals []string
	Windows       window.Set
	WindowsErr    error
}

// ResourceState is the state that Strimzi reports on a KafkaRebalance.
type ResourceState string

// Strimzi's states.
const (
	ResourceNew         ResourceState = "New"
	ResourcePending     ResourceState = "PendingProposal"
	ResourceProposed    ResourceState = "ProposalReady"
	ResourceRebalancing ResourceState = "Rebalancing"
	ResourceReady       ResourceState = "Ready"
	ResourceStopped     ResourceState = "Stopped"
	ResourceNotReady    ResourceState = "NotReady"
	ResourcePaused      ResourceState = "ReconciliationPaused"
)

// Command is a value of Strimzi's rebalance annotation.
type Command string

// Strimzi's commands.
const (
	CommandApprove Command = "approve"
	CommandStop    Command = "stop"
	CommandRefresh Command = "refresh"
)

// Resource is a KafkaRebalance.
type Resource struct {
	Name       string
	Version    string
	Generation int64
	Spec       Spec
	IsTemplate bool
	// Command is the pending command. Auto-approval reads as a standing approve.
	Command  Command
	Paused   bool
	Deleting bool

	State ResourceState
	// Since is when State last changed, by Strimzi's clock.
	Since time.Time
	// Unprocessed means that Strimzi has yet to react to an edit or a deletion.
	Unprocessed bool
	Message     string
	Session     string
	// RanAs is the last session that the watch showed in Rebalancing, however briefly.
	RanAs    string
	Plan     *Plan
	Progress *Progress

	// The rest is set on the bot's own resources only.
	Number   int
	Trigger  Trigger
	Marker   *Marker
	PolledAt time.Time
	// Inherited resources were made for an earlier Kafka of the same name.
	Inherited bool
}

// Marker is what the bot notes on a resource that it approved. It prevents a
// second approval, and is enough to rebuild a run whose state was lost.
type Marker struct {
	Approval   Approval  `json:"approval"`
	Session    string    `json:"session,omitempty"`
	StopSentAt time.Time `json:"stopSentAt,omitzero"`
}

// Spec is the part of a KafkaRebalance's spec that applies in mode "full".
type Spec struct {
	Goals                                   []string `json:"goals,omitempty"`
	SkipHardGoalCheck                       bool     `json:"skipHardGoalCheck,omitempty"`
	RebalanceDisk                           bool     `json:"rebalanceDisk,omitempty"`
	ExcludedTopics                          string   `json:"excludedTopics,omitempty"`
	ConcurrentPartitionMovementsPerBroker   int64    `json:"concurrentPartitionMovementsPerBroker,omitempty"`
	ConcurrentIntraBrokerPartitionMovements int64    `json:"concurrentIntraBrokerPartitionMovements,omitempty"`
	ConcurrentLeaderMovements               int64    `json:"concurrentLeaderMovements,omitempty"`
	ReplicationThrottle                     int64    `json:"replicationThrottle,omitempty"`
	ReplicaMovementStrategies               []string `json:"replicaMovementStrategies,omitempty"`
}

// moving tells whether the resource executes, or will as soon as Strimzi reads it.
func (r Resource) moving() bool {
	return r.State == ResourceRebalancing || r.State == ResourceProposed && r.Command == CommandApprove
}

// ran tells whether the resource shows the end of an execution.
func (r Resource) ran() bool {
	return r.State == ResourceReady || r.State == ResourceStopped || r.State == ResourceNotReady && r.Session != ""
}

// tampered tells whether someone else edited, paused or deleted one of the bot's resources.
func (r Resource) tampered() (how string) {
	switch {
	case r.Deleting:
		return "was deleted"
	case r.Generation > 1:
		return "was edited"
	case r.Paused:
		return "was paused, which by itself stops nothing"
	}
	return ""
}

// resource returns the KafkaRebalance of the current run, if it exists.
func (m *machine) resource() *Resource {
	if m.Run == nil {
		return nil
	}
	i := slices.IndexFunc(m.seen.Own, func(r Resource) bool { return r.Number == m.Run.Resource && !r.Inherited })
	if i < 0 {
		return nil
	}
	return &m.seen.Own[i]
}
