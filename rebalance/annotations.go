package rebalance

import "time"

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
	began := r.moving() || r.RanAs != "" || r.State == ResourceReady || r.ran() && m.Phase == Proposed && !m.Run.Replanning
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
