// Package rebalance is the state machine. It is pure: Decide takes the time and
// all it observes as arguments, and describes the work for its caller to do.
package rebalance

import (
	"slices"
	"time"

	"github.com/rebalancebot/rebalancebot/rebalance/window"
)

const day = 24 * time.Hour

// Decision is what to store and then do. Deciding again from Next yields the
// effects that are still outstanding, so a crash in between loses nothing.
type Decision struct {
	Next    State
	Effects []Effect
	// ReadAlerts asks for a reading of Alertmanager's API, then another decision.
	ReadAlerts bool
	// WakeAt is when to decide again if nothing else happens. Zero means never.
	WakeAt time.Time

	// The rest is news for logs, Events and metrics.
	Notices  []Notice
	NewHolds []Hold
	Ended    []Run
	Judged   []Run
}

// machine is the working copy of one decision.
type machine struct {
	State
	policy   Policy
	seen     Observation
	now      time.Time
	windows  window.Status
	decision Decision
}

// Decide works out the next step for one cluster. It changes none of its arguments.
func Decide(p Policy, s State, seen Observation, now time.Time) Decision {
	m := &machine{State: s.Clone(), policy: p, seen: seen, now: now}
	m.identifyKafka()
	m.applyPolicy()
	m.expireAnomalies()
	m.expireRequests()
	m.noticeRecovery()
	m.noticeOtherRebalances()
	m.trackUnfixable()
	m.adopt()

	for phase, run := Phase(""), m.Run; m.Phase != phase || m.Run != run; {
		phase, run = m.Phase, m.Run
		m.step()
	}

	m.releaseLeftovers()
	m.warnOfUnfixable()
	m.adviseOnLag()
	m.publishHolds()
	m.watchEvidence()
	return m.finish()
}

// DecideFleet is Decide for the State of All.
func DecideFleet(s State, now time.Time) Decision {
	m := &machine{State: s.Clone(), now: now}
	m.expireRequests()
	return m.finish()
}

// DecideUnwatched is Decide for a cluster outside the watched namespaces. Its
// history and pause are kept for its return, and its run cannot be followed.
func DecideUnwatched(s State, now time.Time) Decision {
	const why = "its namespace is no longer in the config's namespaces"
	m := &machine{State: s.Clone(), now: now}
	m.expireAnomalies()
	m.expireRequests()
	if m.Phase.Executing() {
		m.lose(why)
	} else if m.Run != nil {
		m.end(OutcomeCancelled, Logged, why)
	}
	m.Mode, m.Phase, m.Wanted, m.Leftovers = ModeIgnore, Idle, "", false
	m.Holds = []Hold{{Reason: HoldIgnored, Detail: why}}
	return m.finish()
}

// step either moves to another phase or run, or asks for this phase's effects, never both.
func (m *machine) step() {
	if m.Phase.Executing() {
		m.follow()
		return
	}
	m.judge()
	if m.Run != nil && (m.takeOverApproval() || m.abandon()) || m.yield() {
		return
	}
	switch m.Phase {
	case Proposing:
		m.awaitPlan()
	case Proposed:
		m.awaitStart()
	default:
		m.rest()
	}
}

func (m *machine) finish() Decision {
	if m.Unreadable != "" {
		m.NoteDaily("unreadable", Notice{At: m.now, Topic: TopicUnreadable, Level: Urgent, Text: "nothing starts, and any run is stopped: " + m.Unreadable})
	}
	m.announce()
	m.decision.Next = m.State
	return m.decision
}

// identifyKafka starts clean for a new Kafka of an old name, keeping only the
// alerts that can be about the new one.
func (m *machine) identifyKafka() {
	kafka := m.seen.Kafka
	if m.KafkaUID != "" && m.KafkaUID != kafka.UID {
		anomalies := slices.DeleteFunc(m.Anomalies, func(a Anomaly) bool { return a.LatestStart.Before(kafka.CreatedAt) })
		m.State = NewState(m.Cluster)
		m.Anomalies = anomalies
	}
	m.KafkaUID = kafka.UID
}

func (m *machine) applyPolicy() {
	m.Mode, m.SlackChannel = m.policy.Mode, m.policy.SlackChannel
	m.setFinishedAt(m.RebalanceFinishedAt)
	// Windows that cannot be read are a hold of their own, and close nothing.
	m.windows = window.Status{Open: true}
	if windows, err := m.policy.WindowsFor(m.seen.Kafka); err == nil {
		m.windows = windows.At(m.now)
	}
	m.NextOpening = OpeningAt(m.windows.Next)
	m.wakeAt(m.windows.Recheck)
}

func (m *machine) setFinishedAt(at time.Time) {
	if !at.IsZero() {
		m.RebalanceFinishedAt, m.SettlesAt = at, at.Add(m.policy.Settle)
	}
}

// passed tells whether a deadline has come, and otherwise wakes the machine for it.
func (m *machine) passed(deadline time.Time) bool {
	m.wakeAt(deadline)
	return !m.now.Before(deadline)
}

func (m *machine) wakeAt(at time.Time) {
	if at.After(m.now) {
		m.decision.WakeAt = earliest(m.decision.WakeAt, at)
	}
}

// earliest takes the zero time as unknown.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
