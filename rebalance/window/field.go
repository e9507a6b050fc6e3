package window

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var (
	monthNames   = strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	weekdayNames = strings.Fields("SUN MON TUE WED THU FRI SAT")
)

// field describes one position in an expression.
type field struct {
	name      string
	low, high int
	cycle     int      // after how many values it starts again; 0 if ranges cannot wrap
	names     []string // for the values from low on
}

// parse expands an upper-case list of values, ranges and steps.
func (f field) parse(text string) ([]int, error) {
	var values []int
	for item := range strings.SplitSeq(text, ",") {
		from, to, step, err := f.item(item)
		if err != nil {
			return nil, err
		}
		for v := from; v <= to; v += step {
			if f.cycle == 0 {
				values = append(values, v)
			} else {
				values = append(values, f.low+(v-f.low)%f.cycle)
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values), nil
}

func (f field) item(text string) (from, to, step int, err error) {
	span, stepText, stepped := strings.Cut(text, "/")
	step = 1
	if stepped {
		if step, err = strconv.Atoi(stepText); err != nil || step < 1 || step > f.high {
			return 0, 0, 0, fmt.Errorf("%s has the step %q; use 1 to %d", f.name, stepText, f.high)
		}
	}
	if span == "*" || span == "" && stepped {
		return f.low, f.high, step, nil
	}
	first, last, ranged := strings.Cut(span, "-")
	if from, err = f.value(first); err != nil {
		return 0, 0, 0, err
	}
	switch {
	case ranged:
		to, err = f.value(last)
	case stepped:
		to = f.high
	default:
		to = from
	}
	if to < from {
		to += f.cycle
	}
	if err == nil && to < from {
		err = fmt.Errorf("%s range %q runs backwards; put the lower value first", f.name, span)
	}
	return from, to, step, err
}

func (f field) value(text string) (int, error) {
	if i := slices.Index(f.names, text); i >= 0 {
		return f.low + i, nil
	}
	if v, err := strconv.Atoi(text); err == nil && f.low <= v && v <= f.high {
		return v, nil
	}
	names := ""
	if f.names != nil {
		names = fmt.Sprintf(" or %s to %s", f.names[0], f.names[len(f.names)-1])
	}
	return 0, fmt.Errorf("%s is %q; use %d to %d%s", f.name, text, f.low, f.high, names)
}
