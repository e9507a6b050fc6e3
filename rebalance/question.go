package rebalance

import (
	"slices"
	"time"
)

// ask puts the question once for each answer that it needs.
func (m *machine) ask(consent, all []Hold) {
	// A repeat of the alert may well come before the other holds end.
	onlyStale := len(consent) == 1 && consent[0].Reason == HoldStaleEvidence
	if onlyStale && len(all) > 1 {
		m.evidenceWithin(m.policy.StaleAfter / 2)
		return
	}
	// An alert that comes and goes calls people again only once nothing else is in the way.
	mayPass := !slices.ContainsFunc(consent, func(h Hold) bool { return h.Alert == "" })
	waitsAnyway := len(all) > len(consent) || m.seen.FleetFull && !m.approvedNow()
	switch {
	case m.Run.Asked:
	case mayPass && waitsAnyway && m.questionLapsed():
		m.wakeAt(m.now.Add(time.Minute)) // a free slot wakes only the runs that could take it
	case !onlyStale || m.evidenceWithin(freshEvidence):
		m.question(details(consent))
	}
}

func (m *machine) question(why string) {
	m.Run.Asked = true
	m.Run.Revision++
	m.say(TopicQuestion, Urgent, "a person must decide: "+why)
}

// Approvable tells whether the current run lacks an approval that a person could give.
func (s *State) Approvable() bool {
	_, newImpact := s.impactBeyond(s.Run.Approval)
	return s.Run.Approval == nil || s.Run.Asked || newImpact
}

// LastQuestion returns the latest question about the current run, or the zero Notice.
func (s *State) LastQuestion() Notice {
	for _, n := range slices.Backward(s.Journal.Notices) {
		if n.Topic == TopicQuestion && s.Run != nil && n.Run == s.Run.Number {
			return n
		}
	}
	return Notice{}
}

// questionLapsed tells, while no question is open, whether the last one went unanswered.
func (m *machine) questionLapsed() bool {
	askedAt := m.LastQuestion().At
	return !askedAt.IsZero() && (m.Run.Approval == nil || m.Run.Approval.At.Before(askedAt))
}
