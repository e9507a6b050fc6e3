package rebalance

import (
	"slices"
	"time"
)

const (
	maxRecordsPerKind = 16
	// overflowGroup is shared by the groups past the limit. No single group can
	// speak for it, so it only expires.
	overflowGroup = "overflow"
	// listedGroup holds what only Alertmanager's API told.
	listedGroup = "alertmanager"
	// refreshInterval spaces out the writes that only advance SeenAt.
	refreshInterval = time.Minute
)

// Report is what one notification says about one record. A Count of zero means
// that all of its alerts are resolved.
type Report struct {
	Anomaly
	// EndsAt is when the last of the resolved alerts ended.
	EndsAt time.Time
	// Truncated means that the sender left out alerts, which may still fire.
	Truncated bool
}

// Merge folds in another report of the same record. What fires outweighs what is resolved.
func (r *Report) Merge(other Report) {
	switch {
	case r.Count == 0 && other.Count > 0:
		*r = other
	case r.Count == 0 || other.Count > 0:
		r.absorb(other.Anomaly)
		r.EndsAt = latest(r.EndsAt, other.EndsAt)
	}
}

// Record applies one notification's report.
func (s *State) Record(r Report) {
	switch {
	case r.Count > 0:
		s.recordFiring(r.Anomaly)
	case !r.Truncated:
		s.recordResolved(r)
	}
}

// Repeats tells whether a report only repeats a trigger that was heard a moment
// ago, so that storing it would change no decision.
func (s *State) Repeats(r Report, staleAfter time.Duration) bool {
	if r.Count == 0 || r.Kind.Blocks() {
		return false
	}
	known := s.find(s.place(r.Anomaly))
	return known != nil && known.Firing() && !r.LatestStart.After(known.LatestStart) &&
		!s.worthRefreshing(*known, r.Anomaly, staleAfter)
}

func (s *State) worthRefreshing(known, heard Anomaly, staleAfter time.Duration) bool {
	return heard.SeenAt.Sub(known.SeenAt) >= min(refreshInterval, staleAfter/2) ||
		s.counts(heard) && !s.counts(known)
}

func (s *State) recordFiring(heard Anomaly) {
	heard = s.place(heard)
	known := s.find(heard)
	if known == nil {
		s.forgetListed(heard)
		s.add(heard)
		return
	}
	// Alertmanager peers and retries can deliver "firing" after "resolved". A
	// false "resolved" looks the same, and is told apart by its repeats.
	sameEpisode := !heard.LatestStart.After(known.LatestStart)
	switch {
	case sameEpisode && known.Doubted && heard.SeenAt.Sub(known.SeenAt) < refreshInterval:
		return
	case known.Ended:
		heard.Doubted = sameEpisode
	default:
		heard.SeenAt = latest(heard.SeenAt, known.SeenAt)
	}
	heard.LatestStart = latest(heard.LatestStart, known.LatestStart)
	*known = heard
	if !heard.Doubted {
		s.forgetListed(heard)
	}
}

func (s *State) recordResolved(r Report) {
	r.Ended = true
	switch known := s.find(r.Anomaly); {
	case known == nil && s.full(r.Kind):
		return
	case known == nil:
		s.add(r.Anomaly)
	case !r.EndsAt.IsZero() && r.EndsAt.Before(known.LatestStart):
		return // the end of an earlier episode
	default:
		r.LatestStart = latest(r.LatestStart, known.LatestStart)
		*known = r.Anomaly
	}
	s.Anomalies = slices.DeleteFunc(s.Anomalies, func(a Anomaly) bool {
		return a.Group == listedGroup && a.sameCause(r.Anomaly) && !a.LatestStart.After(r.LatestStart)
	})
}

// forgetListed drops the API's stand-in for alerts that a group now speaks for.
func (s *State) forgetListed(heard Anomaly) {
	if heard.Group != listedGroup {
		s.Anomalies = slices.DeleteFunc(s.Anomalies, func(a Anomaly) bool { return a.Group == listedGroup && a.sameCause(heard) })
	}
}

// place moves an anomaly to the shared record if its kind has no room left.
func (s *State) place(a Anomaly) Anomaly {
	if s.find(a) != nil || !s.full(a.Kind) {
		return a
	}
	a.Group = overflowGroup
	if !curable(a.Cause) {
		a.Cause = "other"
	}
	return a
}

func (s *State) find(like Anomaly) *Anomaly {
	for i, a := range s.Anomalies {
		if a.sameCause(like) && a.Group == like.Group {
			return &s.Anomalies[i]
		}
	}
	return nil
}

func (s *State) full(kind Kind) bool {
	return count(s.Anomalies, func(a Anomaly) bool { return a.Kind == kind && !a.Ended }) >= maxRecordsPerKind
}

// add appends a record, at the cost of the oldest ended one if there are too many.
func (s *State) add(record Anomaly) {
	s.Anomalies = append(s.Anomalies, record)
	ended := func(a Anomaly) bool { return a.Kind == record.Kind && a.Ended }
	if count(s.Anomalies, func(a Anomaly) bool { return a.Kind == record.Kind }) > maxRecordsPerKind {
		if i := slices.IndexFunc(s.Anomalies, ended); i >= 0 {
			s.Anomalies = slices.Delete(s.Anomalies, i, i+1)
		}
	}
}

func count[T any](items []T, match func(T) bool) (n int) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}
