package window

import "time"

// A wall time is what a zone's clocks show, counted in seconds like a Unix time.

// wallReached returns the latest wall time that the zone's clocks have shown by t.
// It stands still while they repeat an hour, so no wall time is reached twice.
func wallReached(zone *time.Location, t int64) int64 {
	offset, start, _ := offsetAt(zone, t)
	if start <= t-secondsPerDay {
		return t + offset
	}
	before, _, _ := offsetAt(zone, start-1)
	return max(t+offset, start-1+before)
}

// firstReaching returns the first instant at which the zone's clocks show wall or later:
// the first occurrence of a repeated time, and the end of the gap for a skipped one.
func firstReaching(zone *time.Location, wall int64) int64 {
	// No zone is a whole day ahead of UTC.
	for t := wall - secondsPerDay; ; {
		offset, _, end := offsetAt(zone, t)
		if at := max(t, wall-offset); at < end {
			return at
		}
		t = end
	}
}

// offsetAt returns the zone's offset at t, and an interval around t in which it holds.
func offsetAt(zone *time.Location, t int64) (offset, start, end int64) {
	local := time.Unix(t, 0).In(zone)
	_, seconds := local.Zone()
	from, until := local.ZoneBounds()
	switch {
	case until.IsZero():
		end = never
	case until.Unix() <= t:
		// Past a zone's table of transitions, ZoneBounds ends a leap year a day early.
		end = until.Unix() + secondsPerDay
	default:
		end = until.Unix()
	}
	return int64(seconds), from.Unix(), end
}
