package rebalance

import (
	"reflect"
	"time"
)

const planLifetime = 15 * time.Minute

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
	if run.Asked && len(consent) == 0 {
		run.Asked = false
		run.Revision++
	}
	if r != nil && r.State != ResourceNotReady {
		run.Replanning = r.State == ResourcePending
	}

	switch {
	case m.Mode == ModeObserve:
		m.observe(holds)
	case r != nil && r.Command != "" && r.Command != CommandRefresh:
		m.do(Clear, *r)
	case len(consent) > 0 && run.Resource == 0 && !run.Asked:
		if mayPropose(holds, run.Trigger) {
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
