package rebalance

import (
	"fmt"
	"slices"
	"time"
)

const (
	// relapseWindow is how soon an anomaly must count again to make its run useless.
	relapseWindow = 6 * time.Hour
	haltAfter     = 2
)

// Track is how one trigger has fared lately. It outlives the alert, so that
// resolving and firing again resets nothing.
type Track struct {
	// Failures counts the attempts in a row that came to nothing.
	Failures int       `json:"failures,omitzero"`
	RetryAt  time.Time `json:"retryAt,omitzero"`
	// After and Why tell what caused the back-off.
	After Outcome `json:"after,omitempty"`
	Why   string  `json:"why,omitempty"`

	// TreatedAt is the end of a finished run that has yet to prove useful.
	TreatedAt time.Time `json:"treatedAt,omitzero"`
	Useless   int       `json:"useless,omitzero"`
	HaltedAt  time.Time `json:"haltedAt,omitzero"`
	// QuietSince is zero while the trigger's alert fires.
	QuietSince time.Time `json:"quietSince,omitzero"`
}

func (s *State) setTrack(t Trigger, track Track) {
	if s.Tracks == nil {
		s.Tracks = map[Trigger]Track{}
	}
	s.Tracks[t] = track
}

// backOff delays the run's trigger, and the lesser ones that now call for the same plan.
func (m *machine) backOff(after Outcome, why string, until time.Time) {
	for _, t := range Triggers {
		affected := t == m.Run.Trigger || m.Run.Trigger.outranks(t) && m.calls(t)
		switch t {
		case ByPerson:
			affected = false
		case BySchedule: // it comes once per opening anyway
			affected = after == OutcomeRejected
		}
		if track := m.Tracks[t]; affected && until.After(track.RetryAt) {
			track.RetryAt, track.After, track.Why = until, after, why
			m.setTrack(t, track)
		}
	}
}

// backOffLonger doubles the delay with each attempt in a row that came to nothing, up to a day.
func (m *machine) backOffLonger(after Outcome, why string, first time.Duration) (attempts int) {
	track := m.Tracks[m.Run.Trigger]
	track.Failures++
	if m.Run.Trigger.isAlert() {
		m.setTrack(m.Run.Trigger, track)
	}
	m.backOff(after, why, m.now.Add(min(first<<min(track.Failures-1, 10), day)))
	return track.Failures
}

// endBackOffs lifts the back-offs that one outcome caused. The dry run that only names an unfixable goal stays daily.
func (s *State) endBackOffs(after Outcome) {
	for t, track := range s.Tracks {
		if track.After == after && t != ByUnfixableGoal {
			s.Tracks[t] = track.withoutBackOff()
		}
	}
}

func (t Track) withoutBackOff() Track {
	t.RetryAt, t.After, t.Why = time.Time{}, "", ""
	return t
}

// judge finds out whether past runs helped.
func (m *machine) judge() {
	if m.Phase != Yielding {
		m.giveVerdict()
	}
	if m.Mode != ModeObserve {
		m.endBackOffs(OutcomeObserved)
	}
	for _, t := range Triggers {
		if track, ok := m.Tracks[t]; ok {
			m.review(t, track)
		}
	}
}

func (m *machine) review(t Trigger, track Track) {
	anomaly, firing := m.anomalyOf(t)
	if firing {
		track.QuietSince = time.Time{}
	} else if track.QuietSince.IsZero() {
		track.QuietSince = m.now
	}

	switch {
	case track.TreatedAt.IsZero():
	case firing && m.counts(anomaly) && anomaly.SeenAt.Before(track.TreatedAt.Add(relapseWindow)):
		track.TreatedAt = time.Time{}
		if track.Useless++; track.Useless >= haltAfter && track.HaltedAt.IsZero() {
			track.HaltedAt = m.now
			m.note(Notice{At: m.now, Topic: TopicHalted, Level: Urgent, Text: haltDetail(t, track)})
		}
	case m.passed(track.TreatedAt.Add(relapseWindow)):
		track.TreatedAt, track.Useless, track.HaltedAt = time.Time{}, 0, time.Time{}
	}

	// Mode observe prices each episode, but a flap is no new episode.
	if !firing && track.After == OutcomeObserved && m.passed(track.QuietSince.Add(m.policy.Settle)) {
		track = track.withoutBackOff()
	}
	m.Tracks[t] = track
	if !firing && m.passed(latest(track.QuietSince.Add(day), track.RetryAt)) {
		delete(m.Tracks, t)
	}
}

func haltDetail(t Trigger, track Track) string {
	return fmt.Sprintf("halted for %s: it came back after each of the last %d rebalances. "+
		"Find the cause, then resume; a day without the alert also ends the halt", t.Describe(), track.Useless)
}

// Verdict says whether a finished run cured its anomaly.
type Verdict string

// The verdicts.
const (
	VerdictPending  Verdict = "pending"
	VerdictCleared  Verdict = "cleared"
	VerdictPersists Verdict = "persists"
)

func (m *machine) giveVerdict() {
	i := slices.IndexFunc(m.History, func(r Run) bool { return r.Verdict == VerdictPending })
	if i < 0 || !m.passed(m.SettlesAt) || !m.evidenceWithin(freshEvidence) {
		return
	}
	run := &m.History[i]
	run.Verdict = VerdictCleared
	text := "the alert has cleared"
	// A silenced alert starts nothing, but is not cured either.
	if slices.ContainsFunc(m.Anomalies, func(a Anomaly) bool { return run.Trigger.raisedBy(a) && !a.Ended && !a.Doubted }) {
		run.Verdict, text = VerdictPersists, "the alert has not cleared"
	}
	m.note(Notice{At: m.now, Topic: TopicVerdict, Level: Logged, Run: run.Number, Text: text})
	m.decision.Judged = append(m.decision.Judged, *run)
}
