package rebalance

import "time"

const (
	// sendTimeout is how long a decision to start stays good, if its write fails or the bot dies.
	sendTimeout = 2 * time.Minute
	// answerTimeout spans two of Strimzi's periodic reconciliations.
	answerTimeout = 5 * time.Minute
	// recallTimeout is how long Strimzi may still act on an approval that it has already read.
	recallTimeout = 30 * time.Second
)

func (m *machine) start(r Resource, allowed Approval) {
	m.Run.Execution = &Execution{Allowed: allowed, Since: m.now, Proposal: r.Session}
	m.Run.Asked = false
	m.Phase = Starting
	m.useOpening()
	// Once data moves again, the alert no longer tells about the previous run.
	for i := range m.History {
		if m.History[i].Verdict == VerdictPending {
			m.History[i].Verdict = ""
		}
	}
}

// sendApproval approves a resource that was never approved. If the start is no
// longer right, it deletes the resource instead. Both writes are conditional,
// so whichever lands first is the truth.
func (m *machine) sendApproval(r Resource) {
	exec := m.Run.Execution
	overdue := m.passed(exec.Since.Add(sendTimeout))
	if overdue && !exec.Withdrawn {
		exec.WriteErr = m.seen.WriteErr
	}
	stillRight := m.Run.Stop == nil && !m.startBlocked() && !overdue &&
		r.State == ResourceProposed && r.Session == exec.Proposal && r.Command == "" && r.tampered() == ""
	if exec.Withdrawn = exec.Withdrawn || !stillRight; exec.Withdrawn {
		m.do(Delete, r)
	} else {
		m.do(Approve, r)
	}
}

// approvalSent is the point from which a hold no longer prevents the run. Until then, every hold does.
func (m *machine) approvalSent() bool { return m.Phase.Executing() && m.Run.Execution.Sent }

// withdrawn handles a start whose resource was deleted before it was approved.
func (m *machine) withdrawn() {
	if refusal := m.Run.Execution.WriteErr; refusal != "" && m.Run.Stop == nil {
		why := "the approval could not be written: " + refusal
		m.backOffLonger(OutcomeFailed, why, permanentBackOff)
		m.end(OutcomeFailed, Urgent, why)
		return
	}
	m.park("the start was withdrawn before Strimzi saw it")
	m.Run.Execution, m.Phase = nil, Proposed
}

func (m *machine) startBlocked() bool {
	return m.Mode == ModeObserve || len(blockingStart(m.holds(), m.Run.Trigger)) > 0
}

// awaitExecution waits for Strimzi's answer to the approval.
func (m *machine) awaitExecution(r Resource) {
	exec := m.Run.Execution
	recalled := !exec.RecalledAt.IsZero()
	deadline := exec.Since.Add(answerTimeout)
	switch {
	case r.Command == CommandApprove:
		// Left on, it would fire with the next proposal, or whenever Strimzi returns.
		if recalled || r.State != ResourceProposed || m.Run.Stop != nil || m.passed(deadline) {
			exec.RecalledAt = earliest(exec.RecalledAt, m.now)
			m.do(Clear, r)
		}
	case r.State == ResourceProposed && r.Session == exec.Proposal:
		// Strimzi removes the annotation before it changes the state.
		if recalled && m.passed(exec.RecalledAt.Add(recallTimeout)) {
			m.refused("Strimzi did not answer the approval; check that its cluster operator runs")
		} else if !recalled && m.passed(deadline) {
			m.lose("Strimzi took the approval and reported nothing")
		}
	case r.State == ResourcePending && r.Session == "":
		m.refused("Cruise Control lacks metric windows")
	case recalled || r.State == ResourceNotReady && classify(r.Message).refusal():
		m.refused(r.Message)
	default:
		m.lose("Strimzi forgot the execution before the bot saw its session")
	}
}

// refused ends a run whose approval started nothing.
func (m *machine) refused(message string) {
	m.setFinishedAt(m.now)
	if m.Run.Stop != nil {
		m.endByStop()
		return
	}
	m.fail(message)
}
