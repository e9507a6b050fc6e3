package rebalance

import (
	"slices"
	"time"
)

// Trigger is the reason for a run.
type Trigger string

// The triggers.
const (
	ByPerson        Trigger = "person"
	ByGoalViolation Trigger = "goalViolation"
	ByHotBroker     Trigger = "hotBroker"
	BySchedule      Trigger = "schedule"
	ByLag           Trigger = "consumerLag"
	ByUnfixableGoal Trigger = "unfixableGoal"
)

// Triggers lists every trigger by rank. Those that can run unattended outrank
// those that wait for a person, so chronic lag never hides a goal violation.
var Triggers = []Trigger{ByPerson, ByGoalViolation, ByHotBroker, BySchedule, ByLag, ByUnfixableGoal}

const causeHotBroker = "hot-broker"

// curable tells whether a rebalance may help against lag of this cause.
func curable(cause string) bool { return cause == "" || cause == causeHotBroker }

func (t Trigger) outranks(other Trigger) bool {
	return slices.Index(Triggers, t) < slices.Index(Triggers, other)
}

func (t Trigger) isAlert() bool { return t != ByPerson && t != BySchedule }

// Describe words the trigger.
func (t Trigger) Describe() string {
	switch t {
	case ByPerson:
		return "a person's request"
	case ByGoalViolation:
		return "goal violation"
	case ByHotBroker:
		return "lag on a hot broker"
	case BySchedule:
		return "scheduled window"
	case ByLag:
		return "lag of unknown cause"
	default:
		return "unfixable goal"
	}
}

func (t Trigger) raisedBy(a Anomaly) bool {
	switch t {
	case ByGoalViolation:
		return a.Kind == GoalViolation
	case ByHotBroker:
		return a.Kind == ConsumerLag && a.Cause == causeHotBroker
	case ByLag:
		return a.Kind == ConsumerLag && a.Cause == ""
	case ByUnfixableGoal:
		return a.Kind == UnfixableGoal
	default:
		return false
	}
}

// anomalyOf returns what fires for a trigger.
func (s *State) anomalyOf(t Trigger) (Anomaly, bool) { return s.merged(t.raisedBy) }

// calls tells whether a trigger asks for a run, whatever may hold that back.
func (m *machine) calls(t Trigger) bool {
	switch {
	case m.Mode == ModeIgnore:
		return false
	case t == ByPerson:
		return m.Request != nil
	case t == BySchedule:
		return m.windows.Scheduled.After(m.ScheduledAt)
	}
	_, firing := m.anomalyOf(t)
	return firing
}

// due returns the highest trigger that may have its proposal now.
func (m *machine) due() (Trigger, bool) {
	var holds []Hold
	for _, t := range Triggers {
		if !m.calls(t) {
			continue
		}
		if holds == nil {
			holds = m.holds()
		}
		if mayPropose(holds, t) {
			return t, true
		}
	}
	return "", false
}

func (m *machine) causeOf(t Trigger) string {
	switch t {
	case ByPerson:
		return "requested by " + m.Request.By
	case BySchedule:
		return "scheduled window of " + OpeningAt(m.windows.Scheduled).String()
	}
	anomaly, _ := m.anomalyOf(t)
	return t.Describe() + ": " + anomaly.Describe()
}

// useOpening spends the open window's proposal: on its own run, or on any that moves data.
func (m *machine) useOpening() {
	if opening := m.windows.Scheduled; opening.After(m.ScheduledAt) {
		m.ScheduledAt = opening.In(time.UTC)
	}
}
