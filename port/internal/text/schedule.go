package text

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"taidiff/port/py"
)

// Times are whole seconds since 1970. docs/tai/scheduler.md gives the grammar of a schedule.
const (
	secondsADay     = 86400
	maxDurationDays = 3660
	listingLength   = 80
	cronHorizon     = 8 * 366 // days; no 29 February is further from the next
	scheduleForms   = "'in 10m', 'every 1h30m', 'at 2030-01-31 09:00' or 'cron 0 9 * * 1-5'"
)

var (
	durationForm  = regexp.MustCompile(`^([0-9]{1,9}[smhdw])+$`)
	durationPart  = regexp.MustCompile(`([0-9]+)(.)`)
	durationUnits = map[string]int{"s": 1, "m": 60, "h": 3600, "d": secondsADay, "w": 7 * secondsADay}
	timeForm      = regexp.MustCompile(`^(19[7-9]|2[0-9]{2})[0-9]-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}$`)
	offsetForm    = regexp.MustCompile(`^([+-])(0[0-9]|1[0-4]):([0-5][0-9])$`)
	cronItem      = regexp.MustCompile(`^(?:([0-9]{1,2})|(?:\*|([0-9]{1,2})-([0-9]{1,2}))(?:/([1-9][0-9]?))?)$`)
)

var cronFields = [...]struct {
	name        string
	least, most int
}{{"minute", 0, 59}, {"hour", 0, 23}, {"day", 1, 31}, {"month", 1, 12}, {"weekday", 0, 7}}

// ParseDuration gives the seconds in a text such as 1h30m.
func ParseDuration(s string) (seconds int, err error) {
	if !durationForm.MatchString(s) {
		return 0, fmt.Errorf("%s is not a duration such as 90s, 10m, 1h30m, 2d or 1w", py.Repr(s))
	}
	const most = maxDurationDays * secondsADay
	for _, part := range durationPart.FindAllStringSubmatch(s, -1) {
		seconds = min(seconds+numberOr(part[1], 0)*durationUnits[part[2]], most+1)
	}
	if seconds < 1 || seconds > most {
		return 0, fmt.Errorf("a duration must be from 1s to %dd", maxDurationDays)
	}
	return seconds, nil
}

// FormatTime writes a time in UTC.
func FormatTime(seconds int) string {
	return time.Unix(int64(seconds), 0).UTC().Format(time.DateTime + " MST")
}

// OneLine shortens a prompt or a result for a listing.
func OneLine(s string) string {
	line := strings.Join(py.Fields(s), " ")
	if py.Len(line) <= listingLength {
		return line
	}
	return py.Slice(line, 0, listingLength-3) + "..."
}

// FirstDue gives the first time of a new schedule, which is after now.
func FirstDue(when string, now int) (int, error) {
	switch form, words := scheduleWords(when); {
	case (form == "in" || form == "every") && len(words) == 1:
		seconds, err := ParseDuration(words[0])
		return now + seconds, err
	case form == "at" && (len(words) == 2 || len(words) == 3):
		local, timeErr := parseTime(words[0] + " " + words[1])
		offset, offsetErr := parseOffset(words[2:])
		if err := cmp.Or(timeErr, offsetErr); err != nil {
			return 0, err
		}
		if local-offset <= now {
			return 0, fmt.Errorf("%s has passed; it is now %s", FormatTime(local-offset), FormatTime(now))
		}
		return local - offset, nil
	case form == "cron" && (len(words) == 5 || len(words) == 6):
		offset, err := parseOffset(words[5:])
		if err != nil {
			return 0, err
		}
		local, err := nextCron(words[:5], now+offset)
		return local - offset, err
	}
	return 0, fmt.Errorf("%s is not a schedule such as %s", py.Repr(when), scheduleForms)
}

// NextDue gives the time that follows due and now, or nil for a job that runs once. Missed ones are skipped.
func NextDue(when string, due, now int) (*int, error) {
	now = max(now, due)
	form, words := scheduleWords(when)
	if form == "in" || form == "at" {
		return nil, nil
	}
	if form == "every" && len(words) == 1 {
		interval, err := ParseDuration(words[0])
		if err != nil {
			return nil, err
		}
		return new(now + interval - (now-due)%interval), nil
	}
	next, err := FirstDue(when, now)
	return &next, err
}

func scheduleWords(when string) (form string, rest []string) {
	if words := py.Fields(py.Lower(when)); len(words) > 0 {
		return words[0], words[1:]
	}
	return "", nil
}

// numberOr reads a group of digits, which may have matched nothing.
func numberOr(digits string, otherwise int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return otherwise
}

func parseTime(s string) (int, error) {
	at, err := time.Parse("2006-01-02 15:04", s)
	if err != nil || !timeForm.MatchString(s) {
		return 0, fmt.Errorf("%s is not a time such as '2030-01-31 09:00', from 1970 to 2999", py.Repr(s))
	}
	return int(at.Unix()), nil
}

func parseOffset(zone []string) (int, error) {
	if len(zone) == 0 || zone[0] == "utc" {
		return 0, nil
	}
	parts := offsetForm.FindStringSubmatch(zone[0])
	if parts == nil {
		return 0, fmt.Errorf("%s is not an offset from UTC such as +02:00", py.Repr(zone[0]))
	}
	return numberOr(parts[1]+parts[2], 0)*3600 + numberOr(parts[1]+parts[3], 0)*60, nil
}

// cronSet says which values of one field match.
type cronSet [60]bool

func parseCronField(s string, least, most int) (set cronSet, ok bool) {
	for item := range strings.SplitSeq(s, ",") {
		parts := cronItem.FindStringSubmatch(item)
		if parts == nil {
			return set, false
		}
		low, high := numberOr(parts[1]+parts[2], least), numberOr(parts[1]+parts[3], most)
		if low < least || low > high || high > most {
			return set, false
		}
		for value := low; value <= high; value += numberOr(parts[4], 1) {
			set[value] = true
		}
	}
	return set, true
}

func nextCron(fields []string, after int) (int, error) {
	var sets [len(cronFields)]cronSet
	for i, field := range cronFields {
		var ok bool
		if sets[i], ok = parseCronField(fields[i], field.least, field.most); !ok {
			return 0, fmt.Errorf("%s is not a cron %s: use *, N, N-M, */S or N-M/S, from %d to %d",
				py.Repr(fields[i]), field.name, field.least, field.most)
		}
	}
	minutes, hours, days, months, weekdays := sets[0], sets[1], sets[2], sets[3], sets[4]
	weekdays[0] = weekdays[0] || weekdays[7]
	// As in crontab, a day and a weekday that are both restricted need not both match.
	either := !strings.HasPrefix(fields[2], "*") && !strings.HasPrefix(fields[4], "*")
	today := time.Unix(int64(after), 0).UTC().Truncate(24 * time.Hour)
	for number := range cronHorizon {
		date := today.AddDate(0, 0, number)
		day, weekday := days[date.Day()], weekdays[date.Weekday()]
		if months[date.Month()] && (day && weekday || either && (day || weekday)) {
			for minute := range 24 * 60 {
				if at := int(date.Unix()) + minute*60; at > after && hours[minute/60] && minutes[minute%60] {
					return at, nil
				}
			}
		}
	}
	return 0, errors.New("no day in the next 8 years matches this cron schedule")
}
