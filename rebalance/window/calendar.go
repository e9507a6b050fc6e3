package window

import (
	"math/bits"
	"slices"
	"time"
)

// searchYears bounds the search for a day. The rarest pattern, a fifth Monday in
// February, recurs within 40 years, and a year field spans 230.
const searchYears = 250

// set holds small numbers, one bit each.
type set uint64

func setOf(values []int) set {
	var s set
	for _, v := range values {
		s |= 1 << v
	}
	return s
}

func (s set) has(v int) bool { return s&(1<<v) != 0 }
func (s set) size() int      { return bits.OnesCount64(uint64(s)) }

// from returns the least member that is at least v, or 64.
func (s set) from(v int) int { return bits.TrailingZeros64(uint64(s >> v << v)) }

// date is a day as its month sees it.
type date struct {
	day     int
	weekday time.Weekday
	last    int // the month's last day
}

// calendar is a pattern of days.
type calendar struct {
	years  []int // sorted; nil means every year
	months set
	day    func(date) bool // nil means every day
}

// span reports whether day matches, and the first later day for which that may differ.
func (c calendar) span(day int64) (matches bool, until int64) {
	daily := c.day == nil && c.months.size() == 12
	if daily && c.years == nil {
		return true, never
	}
	t := time.Unix(day*secondsPerDay, 0).UTC()
	year, month, dayOfMonth := t.Date()
	if c.years != nil {
		switch i, found := slices.BinarySearch(c.years, year); {
		case i == len(c.years):
			return false, never
		case !found:
			return false, firstDay(c.years[i], time.January)
		case daily:
			return true, firstDay(year+1, time.January)
		}
	}
	nextMonth := firstDay(year, month+1)
	if inMonth := c.months.has(int(month)); !inMonth || c.day == nil {
		return inMonth, nextMonth
	}
	return c.day(date{dayOfMonth, t.Weekday(), dayOfMonth + int(nextMonth-day) - 1}), day + 1
}

func (c calendar) has(day int64) bool {
	matches, _ := c.span(day)
	return matches
}

// find returns the first day from day on for which has returns want, or never.
func (c calendar) find(day int64, want bool) int64 {
	for limit := day + searchYears*366; day < limit; {
		matches, until := c.span(day)
		if matches == want {
			return day
		}
		day = until
	}
	return never
}

// empty reports whether no day since 1970 matches.
func (c calendar) empty() bool { return c.find(0, true) == never }

func firstDay(year int, month time.Month) int64 {
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
}

// splitDay returns the day of an instant and the second within it.
func splitDay(t int64) (day int64, second int) {
	rest := (t%secondsPerDay + secondsPerDay) % secondsPerDay
	return (t - rest) / secondsPerDay, int(rest)
}

// joinDay undoes splitDay.
func joinDay(day int64, second int) int64 {
	if day == never {
		return never
	}
	return day*secondsPerDay + int64(second)
}
