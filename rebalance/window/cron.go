package window

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	cronForm = `write minute, hour, day of month, month and weekday, such as "0 2 * * MON-FRI"`
	// cronStar is the bit with which robfig/cron marks a field written as * or ?.
	cronStar = 63
)

var cronWeekday = field{name: "the weekday", low: 0, high: 7, cycle: 7, names: weekdayNames}

// Cron returns a window that opens at each wall time in zone that matches the crontab
// expression, and stays open for length, rounded up to a second. A wall time that daylight
// saving skips opens when the gap ends, and a repeated one at its first occurrence.
// Openings of a scheduled window show in [Status.Scheduled].
func Cron(expression string, length time.Duration, zone *time.Location, scheduled bool) (Window, error) {
	if length <= 0 {
		return Window{}, fmt.Errorf("the duration is %s; use a positive one, such as 3h", length)
	}
	if zone == nil {
		return Window{}, errors.New("the time zone is missing; use an IANA name, such as Europe/Berlin")
	}
	spec, err := parseCron(expression)
	if err != nil {
		return Window{}, fmt.Errorf("cron expression %q: %w", expression, err)
	}
	c := newCrontab(spec, int64((length-1)/time.Second)+1, zone)
	if len(c.starts) == 0 || c.days.empty() {
		return Window{}, fmt.Errorf("cron expression %q never matches; give each field a value, and choose a day that the month has", expression)
	}
	w := Window{schedule: c, zone: zone}
	if scheduled {
		w.scheduled = c
	}
	return w, nil
}

func parseCron(expression string) (*cron.SpecSchedule, error) {
	fields := strings.Fields(strings.ToUpper(expression))
	switch {
	case strings.Contains(strings.ToUpper(expression), "TZ="):
		return nil, errors.New("a zone prefix is not supported; remove it and set the window's timezone")
	case len(fields) > 0 && fields[0] == "@EVERY":
		return nil, errors.New(`@every has no fixed opening time; name the times, such as "0 */6 * * *"`)
	case len(fields) == 1 && strings.HasPrefix(fields[0], "@"):
	case len(fields) == 6 || len(fields) == 7:
		return nil, fmt.Errorf("it has %d fields, not 5; leave out seconds and year, and %s", len(fields), cronForm)
	case len(fields) != 5:
		return nil, fmt.Errorf("it has %d fields, not 5; %s", len(fields), cronForm)
	default:
		var err error
		if fields[4], err = plainWeekdays(fields[4]); err != nil {
			return nil, err
		}
	}
	parsed, err := cron.ParseStandard(strings.ToLower(strings.Join(fields, " ")))
	if err != nil {
		if strings.Contains(err.Error(), "beyond end of range") {
			return nil, fmt.Errorf("%w; split a range that wraps, such as 22-23,0-2", err)
		}
		return nil, fmt.Errorf("%w; %s", err, cronForm)
	}
	// Only @every, refused above, parses to another type.
	return parsed.(*cron.SpecSchedule), nil
}

// plainWeekdays spells out the weekday field, as robfig/cron knows neither 7 nor FRI-MON.
func plainWeekdays(text string) (string, error) {
	if text == "*" || text == "?" || text == "*/1" {
		return text, nil
	}
	days, err := cronWeekday.parse(text)
	list := make([]string, len(days))
	for i, day := range days {
		list[i] = strconv.Itoa(day)
	}
	return strings.Join(list, ","), err
}

// crontab finds openings itself: robfig/cron's Next skips or doubles them on
// daylight-saving days, and cannot look back.
type crontab struct {
	days    calendar
	starts  []int // the seconds of the day at which it opens, ascending
	runEnds []int // the starts whose stretch does not reach the day's next start
	length  int64
	zone    *time.Location
}

func newCrontab(spec *cron.SpecSchedule, length int64, zone *time.Location) *crontab {
	c := &crontab{days: calendar{months: set(spec.Month) &^ (1 << cronStar)}, length: length, zone: zone}
	days, weekdays := set(spec.Dom), set(spec.Dow)
	c.days.day = func(d date) bool {
		if days.has(cronStar) || weekdays.has(cronStar) {
			return days.has(d.day) && weekdays.has(int(d.weekday))
		}
		return days.has(d.day) || weekdays.has(int(d.weekday))
	}
	if days.has(cronStar) && weekdays.has(cronStar) {
		c.days.day = nil
	}
	for minute := range 24 * 60 {
		if set(spec.Hour).has(minute/60) && set(spec.Minute).has(minute%60) {
			c.starts = append(c.starts, minute*60)
		}
	}
	for i, start := range c.starts {
		if i == len(c.starts)-1 || int64(c.starts[i+1]-start) > length {
			c.runEnds = append(c.runEnds, start)
		}
	}
	return c
}

func (c *crontab) opensAfter(t int64) int64 {
	day, second := splitDay(wallReached(c.zone, t))
	i, _ := slices.BinarySearch(c.starts, second+1)
	if i == len(c.starts) || !c.days.has(day) {
		day, i = c.days.find(day+1, true), 0
	}
	return firstReaching(c.zone, joinDay(day, c.starts[i]))
}

// openedAt returns the latest opening at or before t, if it is still open.
func (c *crontab) openedAt(t int64) (at int64, open bool) {
	day, second := splitDay(wallReached(c.zone, t))
	i, _ := slices.BinarySearch(c.starts, second+1)
	for earliest := day - c.length/secondsPerDay - 2; day >= earliest; day, i = day-1, len(c.starts) {
		if i > 0 && c.days.has(day) {
			at = firstReaching(c.zone, joinDay(day, c.starts[i-1]))
			return at, t < at+c.length
		}
	}
	return 0, false
}

func (c *crontab) openUntil(t int64) int64 {
	at, open := c.openedAt(t)
	if !open {
		return t
	}
	// Skip to the last of the day's touching openings, so that "* * * * *" costs one step
	// a day. A change of offset may tear them apart, so the skip ends there.
	offset, _, offsetEnds := offsetAt(c.zone, at)
	day, second := splitDay(at + offset)
	if _, onTime := slices.BinarySearch(c.starts, second); onTime && c.days.has(day) {
		run, _ := slices.BinarySearch(c.runEnds, second)
		if last := joinDay(day, c.runEnds[run]) - offset; last < offsetEnds {
			at = last
		} else {
			at, _ = c.openedAt(offsetEnds - 1)
		}
	}
	return at + c.length
}
