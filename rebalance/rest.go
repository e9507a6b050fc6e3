package rebalance

import (
	"slices"
	"time"
)

// echo is how long the reassigning alert may outlast the rebalance that raised it.
const echo = 6 * time.Minute

// rest handles the phases in which the bot has no KafkaRebalance.
func (m *machine) rest() {
	if m.Run != nil {
		settling := slices.ContainsFunc(m.cooldownHolds(), func(h Hold) bool { return h.Reason == HoldSettling })
		if !settling {
			m.Phase = Proposed
		}
		return
	}
	if trigger, ok := m.due(); ok {
		m.begin(trigger, m.Serial+1, m.causeOf(trigger))
		m.Run.Request, m.Request = m.Request, nil
		m.say(TopicProposing, Logged, "asking Cruise Control for a plan; "+m.Run.Cause)
		m.propose()
		return
	}
	m.Phase = m.restingPhase()
}

func (m *machine) restingPhase() Phase {
	if m.passed(m.SettlesAt) {
		return Idle
	}
	return Settling
}

func (m *machine) begin(trigger Trigger, number int, cause string) {
	m.Run = &Run{Number: number, Trigger: trigger, Cause: cause, CreatedAt: m.now, AfterFleetStop: m.seen.Fleet.LastStop.At}
}

// yield waits for whoever else rebalances or scales, and tells whether there is someone.
func (m *machine) yield() bool {
	_, reassigning := m.Firing(Reassigning)
	reassigning = reassigning && (m.Phase == Yielding || m.passed(m.RebalanceFinishedAt.Add(min(echo, m.policy.Settle))))

	switch {
	case reassigning || m.seen.Kafka.Scaling != "" || m.otherRebalance() != "":
		m.makeWay()
		m.Phase = Yielding
		return true
	case m.Phase == Yielding:
		m.setFinishedAt(m.now)
		m.Phase = Settling
		return true
	}
	return false
}

// makeWay gives up the run's KafkaRebalance, whose plan another rebalance outdates.
func (m *machine) makeWay() {
	switch {
	case m.Run == nil || m.Run.Resource == 0:
	case m.Run.Plan != nil:
		m.park("another rebalance came first")
	default:
		m.Request = m.Run.Request
		m.end(OutcomeSuperseded, Logged, "another rebalance came first")
	}
}

func (m *machine) otherRebalance() string {
	for _, r := range m.seen.Others {
		switch {
		case r.moving():
			return "KafkaRebalance " + r.Name + " is under way"
		case r.Command == CommandApprove && (r.State == ResourceNew || r.State == ResourcePending):
			return "KafkaRebalance " + r.Name + " is approved, and runs once it has a proposal"
		}
	}
	return ""
}

// noticeOtherRebalances accounts for those that began and ended unobserved.
func (m *machine) noticeOtherRebalances() {
	ends := m.seen.Kafka.AutoRebalancedAt
	for _, r := range m.seen.Others {
		if r.ran() {
			ends = latest(ends, r.Since)
		}
	}
	if !ends.After(m.RebalanceFinishedAt) || !m.passed(ends) {
		return
	}
	m.setFinishedAt(ends)
	if m.Phase == Proposed && ends.After(m.Run.PlannedAt) {
		m.makeWay()
		m.Phase = Settling
	}
}
