package window_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rebalancebot/rebalancebot/rebalance/window"
)

var zones = []*time.Location{
	time.UTC,
	must(time.LoadLocation("Europe/Berlin")),
	must(time.LoadLocation("Australia/Lord_Howe")), // shifts by half an hour
	must(time.LoadLocation("America/Santiago")),    // shifts at midnight
	must(time.LoadLocation("America/New_York")),
	must(time.LoadLocation("Asia/Kathmandu")),
	must(time.LoadLocation("Antarctica/Troll")), // shifts by two hours
}

// The oracle walks minute by minute through 2027 and a margin on both sides.
const (
	minutesPerDay = 24 * 60
	firstChecked  = 5 * minutesPerDay
	lastChecked   = firstChecked + 365*minutesPerDay
	minutes       = lastChecked + 40*minutesPerDay
)

var origin = at("2026-12-27T00:00:00Z")

func minute(i int) time.Time { return origin.Add(time.Duration(i) * time.Minute) }

// choice is a random field: its text and, independently of any parser, its values.
type choice struct {
	text string
	has  [60]bool
}

func choose(r *rand.Rand, low, high, starPercent int) choice {
	var c choice
	if r.IntN(100) < starPercent {
		c.text = "*"
		for v := low; v <= high; v++ {
			c.has[v] = true
		}
		return c
	}
	var items []string
	for range 1 + r.IntN(3) {
		// Low values come more often, as clocks change in the small hours.
		from := low + r.IntN(1+r.IntN(high-low+1))
		to, step := from, 1
		if r.IntN(2) == 0 {
			to, step = from+r.IntN(high-from+1), 1+r.IntN(3)
		}
		items = append(items, fmt.Sprintf("%d-%d/%d", from, to, step))
		for v := from; v <= to; v += step {
			c.has[v] = true
		}
	}
	c.text = strings.Join(items, ",")
	return c
}

// timeline is what the oracle knows of each minute.
type timeline struct {
	open, opens [minutes]bool
	scheduled   [minutes]int // the minute of the opening, or 0
}

func (l *timeline) addCron(r *rand.Rand, zone *time.Location) (window.Window, string) {
	m, h, dom, month, dow := choose(r, 0, 59, 20), choose(r, 0, 23, 20), choose(r, 1, 28, 0), choose(r, 1, 12, 85), choose(r, 0, 7, 70)
	anyDate := r.IntN(4) > 0
	if anyDate {
		dom.text = "*"
	}
	length, isScheduled := []int{1, 2, 20, 45, 60, 180, 480, 1440, 3000}[r.IntN(9)], r.IntN(2) == 0
	matches := func(wall time.Time) bool {
		if !m.has[wall.Minute()] || !h.has[wall.Hour()] || !month.has[wall.Month()] {
			return false
		}
		weekday := dow.has[wall.Weekday()] || wall.Weekday() == time.Sunday && dow.has[7]
		if anyDate {
			return weekday
		}
		return dom.has[wall.Day()] || dow.text != "*" && weekday
	}
	var shown time.Time // the latest wall time so far
	opened := -length
	for i := range minutes {
		_, offset := minute(i).In(zone).Zone()
		wall := minute(i).Add(time.Duration(offset) * time.Second)
		if i == 0 {
			shown = wall
		}
		for shown.Before(wall) {
			if shown = shown.Add(time.Minute); matches(shown) {
				l.opens[i], opened = true, i
			}
		}
		if i < opened+length {
			l.open[i] = true
			if isScheduled {
				l.scheduled[i] = max(l.scheduled[i], opened)
			}
		}
	}
	expression := strings.Join([]string{m.text, h.text, dom.text, month.text, dow.text}, " ")
	return must(window.Cron(expression, time.Duration(length)*time.Minute, zone, isScheduled)), fmt.Sprintf("%q for %dm in %s", expression, length, zone)
}

func (l *timeline) addQuartz(r *rand.Rand) (window.Window, string) {
	m, h, month, dow := choose(r, 0, 59, 70), choose(r, 0, 23, 30), choose(r, 1, 12, 70), choose(r, 1, 7, 30)
	before := false
	for i := range minutes {
		t := minute(i)
		open := m.has[t.Minute()] && h.has[t.Hour()] && month.has[t.Month()] && dow.has[t.Weekday()+1]
		l.open[i] = l.open[i] || open
		l.opens[i] = l.opens[i] || open && !before
		before = open
	}
	expression := strings.Join([]string{"*", m.text, h.text, "?", month.text, dow.text}, " ")
	return quartz(expression), expression
}

func TestAgainstOracle(t *testing.T) {
	for seed := range 5 * len(zones) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			r, zone, l := rand.New(rand.NewPCG(uint64(seed), 0)), zones[seed%len(zones)], new(timeline)
			var set window.Set
			add := func(w window.Window, description string) {
				set = append(set, w)
				t.Log(description)
			}
			add(l.addCron(r, zone))
			switch r.IntN(4) {
			case 0:
				add(l.addCron(r, zones[r.IntN(len(zones))]))
			case 1:
				add(l.addQuartz(r))
			}
			l.check(t, set)
		})
	}
}

func TestQuartzAgainstOracle(t *testing.T) {
	for seed := range 12 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			l := new(timeline)
			w, description := l.addQuartz(rand.New(rand.NewPCG(uint64(seed), 1)))
			t.Log(description)
			l.check(t, window.Set{w})
		})
	}
}

// check asks the set again only when Recheck says to, and compares every minute. A
// Recheck that comes too late thus shows as a stale answer.
func (l *timeline) check(t *testing.T, set window.Set) {
	var got window.Status
	next, closes := 0, 0
	for i := firstChecked; i < lastChecked; i++ {
		now := minute(i)
		if i == firstChecked || i%97 == 0 || !got.Recheck.IsZero() && !now.Before(got.Recheck) {
			got = set.At(now.Add(time.Duration(i%60) * time.Second))
		}
		for next <= i || next < minutes && !l.opens[next] {
			next++
		}
		for closes < i || closes < minutes && l.open[closes] {
			closes++
		}
		var wrong string
		switch {
		case got.Open != l.open[i]:
			wrong = "Open"
		case next < minutes && !got.Next.Equal(minute(next)),
			next == minutes && !got.Next.IsZero() && got.Next.Before(minute(next)):
			wrong = "Next"
		case got.Closes.IsZero() && got.Open && closes-i <= 32*minutesPerDay,
			!got.Closes.IsZero() && (!got.Open || !got.Closes.Equal(minute(closes))):
			wrong = "Closes"
		case got.Scheduled.IsZero() != (l.scheduled[i] == 0),
			!got.Scheduled.IsZero() && !got.Scheduled.Equal(minute(l.scheduled[i])):
			wrong = "Scheduled"
		case !got.Recheck.IsZero() && !got.Recheck.After(now):
			wrong = "Recheck"
		default:
			continue
		}
		t.Fatalf("at %s, %s is wrong in %+v; the oracle opens at %s and closes at %s", now, wrong, got, minute(next), minute(closes))
	}
}

func TestQuartzSecondBySecond(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		s, m, h := choose(r, 0, 59, 0), choose(r, 0, 59, 50), choose(r, 0, 23, 50)
		expression := strings.Join([]string{s.text, m.text, h.text, "* * ?"}, " ")
		matches := func(t time.Time) bool { return s.has[t.Second()] && m.has[t.Minute()] && h.has[t.Hour()] }
		set := window.Set{quartz(expression)}
		before := set.At(origin.Add(-time.Second))
		for now := origin; now.Before(minute(minutesPerDay + 1)); now = now.Add(time.Second) {
			got := set.At(now)
			if got.Open != matches(now) ||
				before.Next.Equal(now) != (got.Open && !before.Open) ||
				before.Closes.Equal(now) != (before.Open && !got.Open) {
				t.Fatalf("%q at %s: %+v after %+v", expression, now, got, before)
			}
			before = got
		}
	}
}
