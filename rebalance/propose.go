package rebalance

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"
)

const (
	proposalTimeout = 20 * time.Minute
	planLifetime    = 15 * time.Minute
	// approvalLifetime reaches the next opening of a weekly window.
	approvalLifetime = 8 * day
	// nowLifetime keeps an "approve now" that had to wait from firing much later, outside any window.
	nowLifetime = time.Hour
)

// propose asks for a fresh plan, by a new KafkaRebalance.
func (m *machine) propose() {
	m.Serial++
	m.Run.Resource, m.Run.Spec, m.Run.ProposedAt = m.Serial, m.wantedSpec(), m.now
	m.Run.Execution, m.Run.Detail = nil, ""
	m.Phase = Proposing
}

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
	case run.Approval != nil:
		return false
	case !run.Trigger.isAlert() && run.Asked && m.passed(run.PlannedAt.Add(day)):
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

// awaitPlan handles the phase Proposing.
func (m *machine) awaitPlan() {
	run, r := m.Run, m.resource()
	deadline := run.ProposedAt.Add(proposalTimeout)
	switch {
	case r != nil && r.State == ResourceProposed && r.Plan != nil:
		run.Plan, run.PlannedAt = r.Plan, earliest(m.now, deadline)
		run.Revision++
		m.price()
	case r != nil && r.State == ResourceNotReady && !classify(r.Message).retriedByStrimzi():
		m.fail(r.Message)
	case m.passed(deadline):
		m.timeOut(r)
	case r == nil:
		m.do(Create, Resource{Number: run.Resource, Trigger: run.Trigger, Spec: run.Spec})
	case r.Command != "" && r.Command != CommandRefresh:
		m.do(Clear, *r)
	case r.State != ResourceNew && r.Command == "":
		m.poll(*r, run.ProposedAt)
	}
}

func (m *machine) timeOut(r *Resource) {
	var why string
	switch {
	case r == nil:
		why = "the KafkaRebalance could not be created" + because(m.seen.WriteErr)
	case r.State == ResourceNew:
		why = "Strimzi did not answer; check that its cluster operator runs and watches this namespace"
	case r.State == ResourcePending && r.Session == "":
		why = "Cruise Control lacks metric windows; check its metrics reporter and its log"
	default:
		why = cmp.Or(classify(r.Message).text, "Cruise Control is still computing")
	}
	why = fmt.Sprintf("no plan within %s: %s", Span(proposalTimeout), why)
	m.backOffLonger(OutcomeTimedOut, why, permanentBackOff)
	m.end(OutcomeTimedOut, Posted, why)
}

// price decides whether a fresh plan is worth keeping.
func (m *machine) price() {
	m.goalsWereMet()
	switch run := m.Run; {
	case run.Trigger == ByUnfixableGoal:
		m.end(OutcomeUnneeded, Logged, "the dry run met every hard goal, so it names none")
	case run.Plan.gains() || run.Trigger == ByPerson:
		m.Phase = Proposed
	default:
		const why = "Cruise Control finds nothing to gain with its goals"
		m.backOffLonger(OutcomeNoGain, why, permanentBackOff)
		m.end(OutcomeNoGain, Logged, why)
	}
}

// awaitStart handles the phase Proposed.
func (m *machine) awaitStart() {
	run, r := m.Run, m.resource()
	usable := r != nil && r.State == ResourceProposed && r.Plan != nil
	if usable {
		if m.updatePlan(r.Plan); m.Run == nil {
			return
		}
	}
	holds := blockingStart(m.holds(), run.Trigger)
	consent := atGate(holds, GateConsent)
	mayPlan := !slices.ContainsFunc(holds, func(h Hold) bool { return h.blocksProposal(run.Trigger) })

	switch {
	case m.Mode == ModeObserve:
		m.observe(holds)
	case r != nil && r.Command != "" && r.Command != CommandRefresh:
		m.do(Clear, *r)
	case len(consent) > 0 && run.Resource == 0 && !run.Asked:
		if mayPlan {
			m.propose() // no one is asked about an outdated plan
		}
	case len(consent) > 0:
		m.ask(consent, holds)
	case len(holds) > 0:
	case !usable || m.passed(run.PlannedAt.Add(planLifetime)) || !reflect.DeepEqual(run.Spec, m.wantedSpec()):
		m.propose()
	case r.Command == "" && m.evidenceWithin(freshEvidence):
		m.start(*r, m.permission())
	}
}

// updatePlan follows a plan that Strimzi made anew, and loads that came late.
func (m *machine) updatePlan(plan *Plan) {
	changed := plan.String() != m.Run.Plan.String()
	if m.Run.Plan = plan; changed {
		m.Run.Revision++
		m.price()
	}
}

// ask puts the question once for each answer that it needs.
func (m *machine) ask(consent, all []Hold) {
	// A repeat of the alert may well come before the other holds end.
	onlyStale := len(consent) == 1 && consent[0].Reason == HoldStaleEvidence
	if onlyStale && len(all) > 1 {
		m.evidenceWithin(m.policy.StaleAfter / 2)
		return
	}
	if m.Run.Asked || onlyStale && !m.evidenceWithin(freshEvidence) {
		return
	}
	m.question(details(consent))
}

func (m *machine) question(why string) {
	m.Run.Asked = true
	m.Run.Revision++
	m.say(TopicQuestion, Urgent, "a person must decide: "+why)
}

// permission is a person's approval or, without one, the policy's.
func (m *machine) permission() Approval {
	if m.Run.Approval != nil {
		return *m.Run.Approval
	}
	return Approval{At: m.now, Bytes: m.allowance()}
}

func (m *machine) observe(holds []Hold) {
	would := "started at once"
	if consent := atGate(holds, GateConsent); len(consent) > 0 {
		would = "asked a person: " + details(consent)
	} else if len(holds) > 0 {
		would = "waited: " + details(holds)
	}
	m.backOff(OutcomeObserved, "mode observe prices an episode once a day", m.now.Add(day))
	m.end(OutcomeObserved, Logged, "in mode auto the bot would have "+would)
}
