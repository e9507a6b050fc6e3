package rebalance

import "time"

const (
	// approvalLifetime reaches the next opening of a weekly window.
	approvalLifetime = 8 * day
	// nowLifetime keeps an "approve now" that had to wait from firing much later, outside any window.
	nowLifetime = time.Hour
)

// abandon ends a run that has not started and is no longer wanted, and tells whether it did.
func (m *machine) abandon() bool {
	m.obeyFleetStop()
	m.ageApproval()
	run, r := m.Run, m.resource()
	_, firing := m.anomalyOf(run.Trigger)
	switch {
	case run.Stop != nil:
		m.endByStop()
	case m.Mode == ModeIgnore:
		m.end(OutcomeCancelled, Logged, "the mode is now ignore")
	case r != nil && r.tampered() != "":
		m.cancel("KafkaRebalance " + r.Name + " " + r.tampered())
	case r == nil && m.Phase == Proposed && run.Resource != 0 && m.seen.WatchErr == "":
		m.cancel("its KafkaRebalance was deleted")
	case run.Trigger.isAlert() && !firing && m.passed(m.SettlesAt):
		m.end(OutcomeUnneeded, Logged, "the alert ended or was silenced")
	case run.Approval != nil && !run.Asked:
		return false
	case !run.Trigger.isAlert() && run.Asked && m.passed(latest(run.PlannedAt, m.LastQuestion().At).Add(day)):
		m.end(OutcomeExpired, Logged, "no one answered within a day")
	default:
		return m.supersede()
	}
	return true
}

// supersede keeps a plan that waits for a person from hiding a weightier cause.
func (m *machine) supersede() bool {
	run := m.Run
	forgotten := run.Trigger == ByPerson && run.Plan != nil && m.passed(run.PlannedAt.Add(planLifetime))
	if run.Trigger == ByPerson && !forgotten || m.Phase == Yielding || m.Phase == Settling {
		return false
	}
	trigger, ok := m.due()
	if !ok || !trigger.outranks(run.Trigger) && (!forgotten || BySchedule.outranks(trigger)) {
		return false
	}
	m.end(OutcomeSuperseded, Logged, "replaced by a run for "+trigger.Describe())
	return true
}

func (m *machine) cancel(why string) {
	m.backOffLonger(OutcomeCancelled, why, permanentBackOff)
	m.end(OutcomeCancelled, Logged, why)
}

func (m *machine) ageApproval() {
	approval := m.Run.Approval
	if approval == nil {
		return
	}
	if approval.Now && m.passed(approval.At.Add(nowLifetime)) {
		approval.Now = false
		m.Run.Revision++
	}
	if m.passed(approval.At.Add(approvalLifetime)) {
		m.Run.Approval = nil
	}
}
