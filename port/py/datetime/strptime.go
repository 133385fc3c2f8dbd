package datetime

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

// Strptime is datetime.strptime(text, format). Unlike time.Parse it takes numbers with no leading zero, names in any
// case, and any white space for a space.
//
// The modifiers E and O are always refused. A format that reads one field twice gives Python's error, but with
// another position in its message.
func Strptime(text, format string) (time.Time, error) {
	pattern, err := compileFormat(format)
	if err != nil {
		return time.Time{}, err
	}
	match, err := pattern.Match(text)
	switch {
	case err != nil:
		return time.Time{}, err
	case match == nil:
		return time.Time{}, py.Errorf("ValueError", "time data %s does not match format %s", py.Repr(text), py.Repr(format))
	case match.Group(0) != text:
		return time.Time{}, py.Errorf("ValueError", "unconverted data remains: %s", text[len(match.Group(0)):])
	}
	r := reading{year: absent, month: 1, day: 1, yearDay: absent, week: absent, weekday: absent, isoYear: absent, isoWeek: absent}
	for field, value := range match.GroupDict().All() {
		if err := r.set(field, value.(string)); err != nil {
			return time.Time{}, err
		}
	}
	return r.resolve()
}

const absent = -1

// reading holds the fields of a text. Of two directives for the same thing, the later one counts.
type reading struct {
	clock
	twelveHour, afternoon bool
	year, month, day      int
	yearDay               int
	week                  int
	weekStart             time.Weekday
	weekday               int // from 0 for Monday
	isoYear, isoWeek      int
	offset                *clock
	behindUTC             bool
	zoneName              string
}

func (r *reading) set(field, text string) error {
	n, _ := number(text) // only the fields that are numbers use it
	switch field {
	case "Y":
		r.year = n
	case "y":
		r.year = 1969 + py.Mod(n-69, 100)
	case "G":
		r.isoYear = n
	case "m":
		r.month = n
	case "b", "B":
		r.month = indexOfName(monthNames, text) + 1
	case "d":
		r.day = n
	case "j":
		r.yearDay = n
	case "U":
		r.week, r.weekStart = n, time.Sunday
	case "W":
		r.week, r.weekStart = n, time.Monday
	case "V":
		r.isoWeek = n
	case "a", "A":
		r.weekday = indexOfName(dayNames, text)
	case "w", "u":
		r.weekday = (n + 6) % 7
	case "H", "I":
		r.hour, r.twelveHour = n, field == "I"
	case "p":
		r.afternoon = py.Lower(text) == "pm"
	case "M":
		r.minute = n
	case "S":
		r.second = n
	case "f":
		r.microsecond, _ = number(py.LJust(text, 6, '0'))
	case "Z":
		r.zoneName = text
	default:
		return r.setOffset(text)
	}
	return nil
}

// number reads a few digits of any script.
func number(text string) (int, error) {
	n, err := py.Int(text)
	if err != nil {
		return 0, err
	}
	return int(n.Int64()), nil
}

func indexOfName(names []string, text string) int {
	return slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(py.Upper(name), py.Upper(text)) })
}

func (r *reading) setOffset(text string) error {
	if text == "" {
		return nil
	}
	r.offset, r.behindUTC = &clock{}, text[0] == '-'
	whole, fraction, _ := strings.Cut(text[1:], ".")
	switch colons := strings.Count(whole, ":"); {
	case colons == 1 && py.Slice(whole, 2, 3) != ":":
		_, err := number(py.Slice(whole, 4, 6))
		return err
	case colons == 1 && py.Len(whole) > len("00:00"):
		return py.Errorf("ValueError", "Inconsistent use of : in %s", text)
	}
	whole = strings.ReplaceAll(whole, ":", "")
	for i, field := range []*int{&r.offset.hour, &r.offset.minute, &r.offset.second} {
		*field, _ = number(py.Slice(whole, 2*i, 2*i+2)) // 0 for a part that is left out
	}
	r.offset.microsecond, _ = number(py.LJust(fraction, 6, '0'))
	return nil
}

func (r *reading) resolve() (time.Time, error) {
	if err := r.checkISOFields(); err != nil {
		return time.Time{}, err
	}
	day, err := r.date()
	if err != nil {
		return time.Time{}, err
	}
	if r.twelveHour {
		r.hour %= 12
		if r.afternoon {
			r.hour += 12
		}
	}
	zone := Naive
	if r.offset != nil {
		if zone, err = r.offset.zone(r.behindUTC, r.zoneName); err != nil {
			return time.Time{}, err
		}
	}
	return day.at(r.clock, zone)
}

func (r *reading) checkISOFields() error {
	const andWeekday = " and a weekday directive ('%A', '%a', '%w', or '%u')."
	early := cpython.StrptimeChecksISOFirst.Made()
	incomplete := r.isoWeek == absent || r.weekday == absent
	message := ""
	switch {
	case r.isoYear != absent && (early || r.year == absent):
		if r.yearDay != absent && (early || !incomplete) {
			message = "Day of the year directive '%j' is not compatible with ISO year directive '%G'. Use '%Y' instead."
		} else if incomplete {
			message = "ISO year directive '%G' must be used with the ISO week directive '%V'" + andWeekday
		}
	case r.isoWeek == absent || !early && r.week != absent:
	case r.weekday == absent || early && r.year == absent:
		message = "ISO week directive '%V' must be used with the ISO year directive '%G'" + andWeekday
	default:
		message = "ISO week directive '%V' is incompatible with the year directive '%Y'. Use the ISO year '%G' instead."
	}
	if message == "" {
		return nil
	}
	return &py.Error{Type: "ValueError", Message: message}
}

// date prefers the day of the year, then a week and its day, then the month and its day.
func (r *reading) date() (day date, err error) {
	const usualYear, leapYear = 1900, 1904
	day = date{r.year, r.month, r.day}
	// With no year, Python counts in a leap year if it has read 29 February, and then puts the result in 1900.
	borrowsYear := r.year == absent && r.month == 2 && r.day == 29
	if borrowsYear {
		day.year = leapYear
	} else if r.year == absent {
		day.year = usualYear
	}
	switch {
	case r.yearDay != absent:
		day, err = dayOfYear(day.year, r.yearDay)
	case r.weekday != absent && r.week != absent:
		day, err = dayOfYear(day.year, r.dayByWeek(day.year))
	case r.weekday != absent && r.isoYear != absent && r.isoWeek != absent:
		day, err = r.dayByISOWeek()
	}
	err = cmp.Or(err, day.check())
	if borrowsYear {
		day.year = usualYear
	}
	return day, err
}

// dayOfYear counts from 1, and may run into the year before or after.
func dayOfYear(year, day int) (date, error) {
	return dateOf(date{year, 1, day}.midnight()), checkYear(year)
}

// dayByWeek is the day of the year. Week 1 starts on the first weekStart, and week 0 is the one with 1 January.
func (r *reading) dayByWeek(year int) int {
	newYear := py.Mod(int(date{year, 1, 1}.midnight().Weekday()-r.weekStart), 7)
	inWeek := py.Mod(r.weekday+1-int(r.weekStart), 7)
	if r.week == 0 {
		return 1 - newYear + inWeek
	}
	return 1 + (7-newYear)%7 + 7*(r.week-1) + inWeek
}

func (r *reading) dayByISOWeek() (date, error) {
	day, exists := isoDate(r.isoYear, r.isoWeek, r.weekday+1)
	switch {
	case !cpython.StrptimeChecksISOWeek.Made():
	case r.isoYear < minYear && !cpython.DateErrorsNameValue.Made():
		return day, py.Errorf("ValueError", "Year is out of range: %d", r.isoYear)
	case r.isoYear >= minYear && !exists:
		return day, py.Errorf("ValueError", "Invalid week: %d", r.isoWeek)
	}
	return day, checkYear(r.isoYear)
}
