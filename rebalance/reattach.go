package rebalance

import "time"

const (
	// reattachProof is how long a re-attached resource must stay Rebalancing before it is sent a stop.
	reattachProof = 2 * time.Second
	// reattachHeld is how long it must stay so to have held: Strimzi answers an unknown task with a dry run, which is slow.
	reattachHeld = time.Minute
	// One fall-back may be Strimzi overwriting the status in a race. Two are not.
	maxFallbacks = 2
)

// reattach makes Strimzi follow an execution that it has forgotten. Until then
// data may be moving, whatever the resource says, and no stop can reach it.
func (m *machine) reattach(r Resource) {
	exec := m.Run.Execution
	exec.Detached = true
	if m.seen.WriteErr != "" || m.seen.Kafka.NotReady != "" {
		exec.Overwritten = "" // what Strimzi writes next says nothing about the task
	}
	if exec.Overwritten != "" && exec.Overwritten != statusOf(r) {
		exec.Overwritten = ""
		if r.State == ResourceProposed || r.State == ResourcePending || classify(r.Message).ofDryRun {
			exec.Fallbacks++
		} else {
			exec.Fallbacks = 0
		}
	}
	switch {
	case r.Unprocessed && !r.Paused:
		// Strimzi answers an edit or a deletion with a refresh, and would put it back.
	case r.Command != "" || r.Paused:
		m.do(Clear, r)
	case exec.Fallbacks >= maxFallbacks:
		m.interrupted("Cruise Control restarted")
	case m.seen.Kafka.NotReady != "" || m.seen.Kafka.New:
	case exec.OverwrittenVersion == r.Version:
		m.do(Reattach, r) // the write has not landed, or has not been seen to
	case m.passed(exec.ReattachedAt.Add(m.policy.PollInterval)):
		exec.ReattachedAt, exec.Overwritten, exec.OverwrittenVersion = m.now, statusOf(r), r.Version
		m.do(Reattach, r)
	}
}

// statusOf tells one of Strimzi's answers from the next, since the Rebalancing
// between them may never be observed.
func statusOf(r Resource) string {
	if r.Session != "" {
		return r.Session
	}
	return string(r.State) + " " + r.Since.Format(time.RFC3339Nano)
}

// trustsStopped tells whether Stopped must have come from Rebalancing. A stop
// that lingers also gives Stopped on a pending proposal, and then stops nothing.
func (m *machine) trustsStopped() bool {
	exec := m.Run.Execution
	watched := exec.StopSentAt.IsZero() || m.now.Before(exec.StopSentAt.Add(stopTimeout))
	return exec.Session == "" || !exec.Detached && watched
}
