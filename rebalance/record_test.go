package rebalance_test

import (
	"fmt"
	"testing"
	"time"

	rb "github.com/rebalancebot/rebalancebot/rebalance"
)

// report is about alerts that began at one minute, heard at another.
func report(kind rb.Kind, group string, began, heard int) rb.Report {
	start := minute(began)
	return rb.Report{Anomaly: rb.Anomaly{Kind: kind, Group: group, Count: 1, StartsAt: start, LatestStart: start, SeenAt: minute(heard)}}
}

func minute(n int) time.Time { return epoch.Add(time.Duration(n) * time.Minute) }

func resolved(r rb.Report, ended int) rb.Report {
	r.Count, r.EndsAt = 0, minute(ended)
	return r
}

func TestRecordsWhateverTheOrder(t *testing.T) {
	const trigger, blocker = rb.GoalViolation, rb.Unhealthy
	truncated := resolved(report(trigger, "a", 0, 2), 2)
	truncated.Truncated = true
	for name, c := range map[string]struct {
		reports []rb.Report
		fires   bool
	}{
		"resolved":                        {[]rb.Report{report(trigger, "a", 0, 1), resolved(report(trigger, "a", 0, 2), 2)}, false},
		"resolved but truncated":          {[]rb.Report{report(trigger, "a", 0, 1), truncated}, true},
		"resolved in another group":       {[]rb.Report{report(trigger, "a", 0, 1), resolved(report(trigger, "b", 0, 2), 2)}, true},
		"resolved overtakes firing":       {[]rb.Report{resolved(report(trigger, "a", 0, 2), 2), report(trigger, "a", 0, 3)}, false},
		"the same, but a blocker":         {[]rb.Report{resolved(report(blocker, "a", 0, 2), 2), report(blocker, "a", 0, 3)}, true},
		"a new episode":                   {[]rb.Report{resolved(report(trigger, "a", 0, 2), 2), report(trigger, "a", 3, 3)}, true},
		"the old episode's end is late":   {[]rb.Report{report(blocker, "a", 3, 3), resolved(report(blocker, "a", 0, 4), 2)}, true},
		"the whole old episode, too late": {[]rb.Report{report(blocker, "a", 3, 3), report(blocker, "a", 0, 4), resolved(report(blocker, "a", 0, 4), 2)}, true},
	} {
		state := rb.NewState(cluster)
		for _, r := range c.reports {
			state.Record(r)
		}
		if _, fires := state.Firing(c.reports[0].Kind); fires != c.fires {
			t.Errorf("%s: it fires: %t, want %t", name, fires, c.fires)
		}
	}
}

func TestGroupsPastTheLimitShareARecordThatOnlyExpires(t *testing.T) {
	state := rb.NewState(cluster)
	for i := range 1000 {
		lag := report(rb.ConsumerLag, fmt.Sprint(i), 0, 1)
		lag.Cause = fmt.Sprint("cause-", i)
		state.Record(lag)
		state.Record(report(rb.Unhealthy, fmt.Sprint(i), 0, 1))
	}
	for i := range 1000 {
		state.Record(resolved(report(rb.Unhealthy, fmt.Sprint(i), 0, 2), 2))
	}
	if _, fires := state.Firing(rb.Unhealthy); !fires || len(state.Anomalies) > 40 {
		t.Errorf("there are %d records, and the blocker fires: %t", len(state.Anomalies), fires)
	}
}

func TestOnlyARepeatedTriggerMaySkipItsWrite(t *testing.T) {
	state := rb.NewState(cluster)
	state.Record(report(rb.GoalViolation, "a", 0, 1))
	state.Record(report(rb.Unhealthy, "a", 0, 1))
	soon := func(r rb.Report) rb.Report {
		r.SeenAt = minute(1).Add(30 * time.Second)
		return r
	}
	repeat := soon(report(rb.GoalViolation, "a", 0, 0))
	if !state.Repeats(repeat, time.Hour) {
		t.Error("a repeat within the minute is written")
	}
	settled := state
	settled.SettlesAt = minute(1).Add(time.Second)
	for name, skips := range map[string]bool{
		"a blocker":                     state.Repeats(soon(report(rb.Unhealthy, "a", 0, 0)), time.Hour),
		"a resolved":                    state.Repeats(resolved(repeat, 1), time.Hour),
		"a new alert in the group":      state.Repeats(soon(report(rb.GoalViolation, "a", 1, 0)), time.Hour),
		"a repeat after a minute":       state.Repeats(report(rb.GoalViolation, "a", 0, 2), time.Hour),
		"a repeat that keeps it fresh":  state.Repeats(repeat, 40*time.Second),
		"the first repeat after settle": settled.Repeats(repeat, time.Hour),
	} {
		if skips {
			t.Errorf("%s is not written", name)
		}
	}
}
