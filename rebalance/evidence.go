package rebalance

import (
	"slices"
	"time"
)

const (
	// freshEvidence is how old a reading of Alertmanager may be at a start or a verdict.
	freshEvidence = 2 * time.Second
	// listingLag is how long after its start an alert may reach Alertmanager, and so miss a listing.
	listingLag = time.Minute
	// blockerRecheck finds the end of a blocker whose "resolved" was silenced.
	blockerRecheck = time.Minute
)

// Listing is what Alertmanager's API showed for one cluster.
type Listing struct {
	// Anomalies has one entry for each kind and cause.
	Anomalies []Anomaly
	// AskedAt precedes the request. What was heard since is newer than the listing.
	AskedAt time.Time
	// Complete is false while a restarted Alertmanager may still lack alerts.
	Complete bool
}

// Confirm brings the anomaly records in line with a listing.
func (s *State) Confirm(l Listing, staleAfter time.Duration) {
	for i := range s.Anomalies {
		a := &s.Anomalies[i]
		if a.Ended || !a.Listed || a.SeenAt.After(l.AskedAt) {
			continue
		}
		switch at := slices.IndexFunc(l.Anomalies, a.sameCause); {
		case at >= 0:
			listed := l.Anomalies[at]
			a.Doubted, a.Silenced = false, listed.Silenced
			a.LatestStart = latest(a.LatestStart, listed.LatestStart)
			if s.worthRefreshing(*a, listed, staleAfter) {
				a.SeenAt = listed.SeenAt
			}
		case l.Complete && a.LatestStart.Before(l.AskedAt.Add(-listingLag)):
			a.Ended, a.Doubted, a.SeenAt = true, false, l.AskedAt
		}
	}
	for _, listed := range l.Anomalies {
		known := slices.ContainsFunc(s.Anomalies, func(a Anomaly) bool {
			return a.Listed && a.sameCause(listed) && (!a.Ended || a.SeenAt.After(l.AskedAt))
		})
		if known {
			continue
		}
		listed.Group = listedGroup
		listed = s.place(listed)
		switch record := s.find(listed); {
		case record == nil:
			s.add(listed)
		case record.Ended:
			*record = listed
		}
	}
}

// evidenceWithin tells whether Alertmanager was asked recently enough, and
// otherwise has it asked.
func (m *machine) evidenceWithin(age time.Duration) bool {
	evidence := m.seen.Evidence
	if evidence == nil || m.now.Before(evidence.ReadAt.Add(age)) && !m.predatesPlan(evidence) {
		return true
	}
	m.decision.ReadAlerts = true
	return false
}

// predatesPlan tells whether a reading, perhaps made for another cluster, is too old to speak for this run.
func (m *machine) predatesPlan(evidence *Evidence) bool {
	return m.Run != nil && evidence.ReadAt.Before(m.Run.PlannedAt)
}

// watchEvidence keeps reading Alertmanager while a silence could hide something that matters.
func (m *machine) watchEvidence() {
	if m.seen.Evidence == nil {
		return
	}
	_, blocked := m.merged(func(a Anomaly) bool { return a.Listed && a.Kind.Blocks() })
	_, doubted := m.Hold(HoldAlertsUnreadable)
	interval := blockerRecheck
	switch {
	case m.Phase.Executing() || doubted:
		interval = m.policy.PollInterval
	case !blocked:
		return
	}
	if m.evidenceWithin(interval) {
		m.wakeAt(m.seen.Evidence.ReadAt.Add(interval))
	}
}
