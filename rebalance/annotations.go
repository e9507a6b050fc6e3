package rebalance

import (
	"slices"
	"time"
)

// annotator stands for whoever used Strimzi's own annotation. Kubernetes does not say who.
const annotator = "someone by annotation"

// takeOverApproval records what people did with Strimzi's annotation on a
// resource that the bot has not approved, and tells whether that began an execution.
func (m *machine) takeOverApproval() bool {
	r := m.resource()
	if r == nil {
		return false
	}
	// A failed proposal can look like a failed execution, but had no plan to approve.
	began := r.moving() || r.State == ResourceReady || r.ran() && m.Phase == Proposed
	switch {
	case began && m.Run.Plan == nil && r.Plan == nil:
		m.Run.Plan = &Plan{}
		m.approveByAnnotation(m.policy.Budget.PerRun)
	case began:
		if r.Plan != nil && (m.Phase == Proposing || r.State == ResourceProposed) {
			m.Run.Plan = r.Plan
		}
		m.approveByAnnotation(m.Run.Plan.Bytes)
	case r.Command == CommandStop || r.State == ResourceStopped:
		if m.Run.Stop == nil {
			m.stopByAnnotation()
		}
	case r.Command == CommandApprove && (m.Run.Approval == nil || m.Run.Approval.By != annotator):
		m.approveByAnnotation(m.policy.Budget.PerRun) // a plan unseen is approved up to the budget
	}
	if began {
		m.startedByHand(*r)
	}
	return began
}

func (m *machine) approveByAnnotation(bytes int64) {
	m.approve(Approval{By: annotator, At: m.now, Now: true, Bytes: bytes})
}

func (m *machine) startedByHand(r Resource) {
	approval := m.Run.Approval
	if r.State == ResourceRebalancing && approval.KnownImpact.After(r.Since) {
		approval.KnownImpact = time.Time{} // the bot saw the start late, and the impact came after it
	}
	m.start(r, *approval)
	m.Run.Execution.Sent = true
}

func (m *machine) stopByAnnotation() { m.Stop(Request{By: annotator, At: m.now}, "") }

// adopt makes a run of a resource that may be moving data although the state
// has no execution: the state was lost, or someone approved a leftover.
func (m *machine) adopt() {
	known := m.Serial
	for _, r := range m.seen.Own {
		m.Serial = max(m.Serial, r.Number)
		orphan := !r.Inherited && (m.Run == nil || r.Number != m.Run.Resource)
		if !orphan || m.Phase.Executing() || !r.moving() && (r.Marker == nil || r.Number <= known) {
			continue
		}
		if m.Run != nil {
			m.end(OutcomeSuperseded, Logged, "KafkaRebalance "+r.Name+" is under way")
		}
		trigger := r.Trigger
		if !slices.Contains(Triggers, trigger) {
			trigger = ByPerson
		}
		m.begin(trigger, r.Number, "KafkaRebalance "+r.Name+" was found under way")
		m.Run.Resource, m.Run.Spec, m.Run.Plan = r.Number, r.Spec, r.Plan
		if r.Plan == nil {
			m.Run.Plan = &Plan{}
		}
		if r.Marker == nil {
			m.approveByAnnotation(max(m.Run.Plan.Bytes, m.policy.Budget.PerRun))
			m.startedByHand(r)
			continue
		}
		m.resumeFromMarker(r)
		if r.Number <= known {
			m.stop(Stop{Reason: StopTampered, Detail: "a leftover annotation began an execution that no one allowed"})
		}
	}
}

func (m *machine) resumeFromMarker(r Resource) {
	marker := *r.Marker
	if marker.Approval.By != "" {
		m.Run.Approval = &marker.Approval
	}
	m.start(r, marker.Approval)
	m.Run.Execution.Session, m.Run.Execution.ProgressedAt = marker.Session, m.now
	if !marker.StopSentAt.IsZero() {
		m.stop(Stop{Reason: StopGaveWay, Detail: "it was being stopped when the state was lost"})
	}
	if last := m.seen.Fleet.LastStop; last.At.After(marker.Approval.At) {
		m.Run.AfterFleetStop = marker.Approval.At
	}
}

// releaseLeftovers deletes the resources that no run needs. Kept, they would
// come back to life the next time that the Kafka is briefly not ready.
func (m *machine) releaseLeftovers() {
	m.Leftovers = false
	for _, r := range m.seen.Own {
		if r.Inherited || m.Run == nil || r.Number != m.Run.Resource {
			m.Leftovers = true
			if r.Inherited || !r.moving() {
				m.do(Delete, r)
			}
		}
	}
}
