package rebalance

import (
	"slices"
	"strings"
	"time"
)

// Reason names a hold.
type Reason string

// The reasons, grouped by gate.
const (
	HoldIgnored         Reason = "ignored"
	HoldUnreadable      Reason = "unreadable_state"
	HoldWatchFailed     Reason = "watch_failed"
	HoldPaused          Reason = "paused"
	HoldNew             Reason = "kafka_new"
	HoldNotReady        Reason = "kafka_not_ready"
	HoldRolling         Reason = "rolling"
	HoldScaling         Reason = "scaling"
	HoldNoCruiseControl Reason = "no_cruise_control"
	HoldUnhealthy       Reason = "unhealthy"
	HoldReassigning     Reason = "reassigning"
	HoldOtherRebalance  Reason = "other_rebalance"
	HoldBadTemplate     Reason = "bad_template"

	HoldSettling    Reason = "settling"
	HoldUnconfirmed Reason = "unconfirmed"
	HoldRecovering  Reason = "recovering"
	HoldBackingOff  Reason = "backing_off"
	HoldHalted      Reason = "halted"
	HoldMaybeMoving Reason = "maybe_moving"

	HoldApproval      Reason = "approval_required"
	HoldPlanGrew      Reason = "plan_grew"
	HoldOverBudget    Reason = "over_budget"
	HoldUnfixable     Reason = "unfixable_goal"
	HoldUnknownLag    Reason = "unknown_lag_cause"
	HoldClientImpact  Reason = "client_impact"
	HoldAfterAbort    Reason = "after_abort"
	HoldStaleEvidence Reason = "stale_evidence"

	HoldOutsideWindow    Reason = "outside_window"
	HoldBadWindow        Reason = "bad_window"
	HoldFreeze           Reason = "freeze"
	HoldFleetLimit       Reason = "fleet_limit"
	HoldAlertsUnreadable Reason = "alerts_unreadable"

	HoldObserving   Reason = "observe_only"
	HoldWriteFailed Reason = "write_failed"
)

// Gate says what a hold blocks and who can lift it.
type Gate int

// The gates.
const (
	// GateSafety blocks proposing and starting, whoever asks.
	GateSafety Gate = iota
	// GateCooldown blocks both until a person asks or approves.
	GateCooldown
	// GateConsent blocks starting until a person approves.
	GateConsent
	// GateTiming blocks starting until a person approves "now".
	GateTiming
	// GateNone only explains why nothing happens.
	GateNone
)

// Gate returns the gate that the reason belongs to.
func (r Reason) Gate() Gate {
	switch r {
	case HoldSettling, HoldUnconfirmed, HoldRecovering, HoldBackingOff, HoldHalted, HoldMaybeMoving:
		return GateCooldown
	case HoldApproval, HoldPlanGrew, HoldOverBudget, HoldUnfixable, HoldUnknownLag, HoldClientImpact, HoldAfterAbort, HoldStaleEvidence:
		return GateConsent
	case HoldOutsideWindow, HoldBadWindow, HoldFreeze, HoldFleetLimit, HoldAlertsUnreadable:
		return GateTiming
	case HoldObserving, HoldWriteFailed:
		return GateNone
	default:
		return GateSafety
	}
}

// NeedsRepair tells whether the hold lasts until someone fixes its cause.
func (r Reason) NeedsRepair() bool {
	return r == HoldUnreadable || r == HoldWatchFailed || r == HoldNoCruiseControl || r == HoldBadTemplate || r == HoldBadWindow
}

// Hold is a reason not to act, with its evidence and its end.
type Hold struct {
	Reason Reason `json:"reason"`
	Detail string `json:"detail"`
	// Trigger limits the hold to runs of one trigger.
	Trigger Trigger `json:"trigger,omitempty"`
	// Alert is the kind of anomaly that the hold rests on, if any.
	Alert Kind      `json:"alert,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Until is zero if no clock ends the hold.
	Until time.Time `json:"until,omitzero"`
}

func (h Hold) concerns(t Trigger) bool { return h.Trigger == "" || h.Trigger == t }

func mayPropose(holds []Hold, t Trigger) bool {
	return !slices.ContainsFunc(holds, func(h Hold) bool {
		gate := h.Reason.Gate()
		return gate == GateSafety || gate == GateCooldown && t != ByPerson && h.concerns(t)
	})
}

// Hold returns the first stored hold with a reason.
func (s *State) Hold(reason Reason) (Hold, bool) {
	i := slices.IndexFunc(s.Holds, func(h Hold) bool { return h.Reason == reason })
	if i < 0 {
		return Hold{}, false
	}
	return s.Holds[i], true
}

// Blocking returns the stored holds that keep the wanted run, or any run, from starting.
func (s *State) Blocking() []Hold { return blockingStart(s.Holds, s.Wanted) }

func blockingStart(holds []Hold, t Trigger) []Hold {
	return where(holds, func(h Hold) bool { return h.Reason.Gate() != GateNone && h.concerns(t) })
}

// EarliestStart is when the clock will have ended all the given holds. It is
// not certain if one of them waits for something else.
func EarliestStart(holds []Hold) (at time.Time, certain bool) {
	certain = true
	for _, h := range holds {
		at = latest(at, h.Until)
		certain = certain && !h.Until.IsZero()
	}
	return at, certain
}

// Queued tells whether the run has a plan and nothing but the clock and the
// fleet limit in its way, and from when it could use a slot.
func (s *State) Queued() (from time.Time, ok bool) {
	if s.Phase != Proposed && s.Phase != Proposing || s.Run.Plan == nil {
		return time.Time{}, false
	}
	return EarliestStart(where(s.Blocking(), func(h Hold) bool { return h.Reason != HoldFleetLimit }))
}

func atGate(holds []Hold, gate Gate) []Hold {
	return where(holds, func(h Hold) bool { return h.Reason.Gate() == gate })
}

func details(holds []Hold) string {
	texts := make([]string, len(holds))
	for i, h := range holds {
		texts[i] = h.Detail
	}
	return strings.Join(texts, "; ")
}

func where[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// lastingHold is how long an outage may keep an alert waiting before people are told.
const lastingHold = 30 * time.Minute

// publishHolds stores the holds, and reports those that are in something's way.
func (m *machine) publishHolds() {
	previous, wasWanted := m.Holds, m.Wanted != ""
	m.Holds, m.Wanted = m.holds(), ""
	if m.Run != nil {
		m.Wanted = m.Run.Trigger
	} else if i := slices.IndexFunc(Triggers, m.calls); i >= 0 {
		m.Wanted = Triggers[i]
	}
	for i := range m.Holds {
		h := &m.Holds[i]
		old := slices.IndexFunc(previous, func(p Hold) bool { return p.Reason == h.Reason && p.Trigger == h.Trigger })
		if h.Since.IsZero() && old >= 0 {
			h.Since = previous[old].Since
		}
		if h.Since.IsZero() {
			h.Since = m.now
		}
		m.wakeAt(h.Until)
		if m.Wanted == "" || m.approvalSent() || !h.concerns(m.Wanted) {
			continue
		}
		if old < 0 || !wasWanted {
			m.decision.NewHolds = append(m.decision.NewHolds, *h)
		}
		m.tellOfHold(*h)
	}
}

func (m *machine) tellOfHold(h Hold) {
	notice := Notice{At: m.now, Topic: TopicHeld, Level: Urgent, Text: "a rebalance for " + m.Wanted.Describe() + " is held: " + h.Detail}
	switch h.Reason {
	case HoldNoCruiseControl, HoldBadTemplate, HoldBadWindow:
	case HoldNew, HoldNotReady, HoldRolling, HoldScaling, HoldUnhealthy, HoldReassigning, HoldOtherRebalance,
		HoldAlertsUnreadable, HoldWatchFailed, HoldWriteFailed:
		// What began during a rebalance, as its own reassigning alert does, has held nothing back until its end.
		if !m.passed(latest(h.Since, m.RebalanceFinishedAt).Add(lastingHold)) {
			return
		}
		notice.Level = Posted
	default:
		return
	}
	m.NoteDaily("hold:"+string(h.Reason), notice)
}
