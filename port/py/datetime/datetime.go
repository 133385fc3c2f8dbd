// Package datetime reads and writes dates and times as Python's datetime module does, on Linux and in the C locale.
// A datetime is a time.Time, whose nanoseconds below a microsecond are never shown.
//
// A time.Time has only whole seconds in its offset from UTC. This package reads and writes a fraction too, but the
// methods of time.Time, such as Sub, leave it out.
//
// # Example
//
//	t, err := datetime.Strptime("5 mar 2024 7:08 Z", "%d %b %Y %H:%M %z")
//	fmt.Println(datetime.ISOFormat(t), err)
//	fmt.Println(datetime.Strftime(t.AddDate(0, 0, 1), "%A, %-d %B"))
//	t, err = datetime.FromISOFormat("20240305T0708")
//	fmt.Println(datetime.Str(t), t.Location() == datetime.Naive, err)
//	// Output:
//	// 2024-03-05T07:08:00+00:00 <nil>
//	// Wednesday, 6 March <nil>
//	// 2024-03-05 07:08:00 true <nil>
package datetime

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
	"taidiff/port/py/internal/naive"
)

const (
	minYear, maxYear = 1, 9999
	secondsPerDay    = 24 * 60 * 60
)

// Naive is the location of a time that stands for a datetime without tzinfo. It is the same as worker.Naive, and its
// offset is zero.
var Naive = naive.Location

// FromTimestamp is datetime.fromtimestamp(seconds, zone), which rounds to the nearest microsecond. With [Naive] for
// None, it gives what the local clock reads. A time outside the years 1 to 9999 is an error, which far outside may not
// be Python's.
func FromTimestamp(seconds float64, zone *time.Location) (time.Time, error) {
	switch {
	case math.IsNaN(seconds):
		return time.Time{}, py.Errorf("ValueError", "Invalid value NaN (not a number)")
	case math.Abs(seconds) >= 1<<56:
		return time.Time{}, py.Errorf("OverflowError", "timestamp out of range for platform time_t")
	}
	whole, fraction := math.Modf(seconds)
	t := time.Unix(int64(whole), int64(math.RoundToEven(fraction*1e6))*1000)
	if zone == Naive {
		t = withZone(t, Naive)
	}
	if err := checkYear(t.UTC().Year()); err != nil { // Python first makes the time in UTC, and then moves it.
		return time.Time{}, err
	}
	t = t.In(zone)
	if checkYear(t.Year()) != nil {
		return time.Time{}, py.Errorf("OverflowError", "date value out of range")
	}
	return t, nil
}

// withZone is t.replace(tzinfo=zone): the same reading of a clock, in another zone.
func withZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

// Str is str(t).
func Str(t time.Time) string {
	text, _ := ISOFormatWith(t, ' ', "auto") // only another timespec can fail
	return text
}

// ISOFormat is t.isoformat(). It has six digits of a fraction or none, and "+00:00" for UTC.
func ISOFormat(t time.Time) string {
	text, _ := ISOFormatWith(t, 'T', "auto") // only another timespec can fail
	return text
}

var timespecLayouts = map[string]string{
	"hours": "15", "minutes": "15:04", "seconds": "15:04:05",
	"milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
}

// ISOFormatWith is t.isoformat(sep, timespec).
func ISOFormatWith(t time.Time, sep rune, timespec string) (string, error) {
	if timespec == "auto" {
		timespec = "seconds"
		if microsecondOf(t) != 0 {
			timespec = "microseconds"
		}
	}
	layout, known := timespecLayouts[timespec]
	if !known {
		return "", py.Errorf("ValueError", "Unknown timespec value")
	}
	date := py.AppendRune(t.AppendFormat(nil, time.DateOnly), sep)
	return string(date) + t.Format(layout) + offsetOf(t, ":"), nil
}

func microsecondOf(t time.Time) int { return t.Nanosecond() / 1000 }

// offsetOf is "" for a naive time, and has seconds only if they are not 0.
func offsetOf(t time.Time, sep string) string {
	if t.Location() == Naive {
		return ""
	}
	_, seconds, microseconds := zoneOf(t)
	sign := "+"
	if seconds < 0 || microseconds < 0 {
		sign, seconds, microseconds = "-", -seconds, -microseconds
	}
	text := fmt.Sprintf("%s%02d%s%02d", sign, seconds/3600, sep, seconds/60%60)
	if seconds%60 != 0 || microseconds != 0 {
		text += fmt.Sprintf("%s%02d", sep, seconds%60)
	}
	if microseconds != 0 {
		text += fmt.Sprintf(".%06d", microseconds)
	}
	return text
}

// fractionMark stands in a zone's name before the microseconds of its offset, for which a time.Location has no room.
const fractionMark = "\x00"

func zoneOf(t time.Time) (name string, seconds, microseconds int) {
	name, seconds = t.Zone()
	name, fraction, _ := strings.Cut(name, fractionMark)
	microseconds, _ = strconv.Atoi(fraction) // 0 if there is none
	return name, seconds, microseconds
}

// zoneNameOf is t.tzname(), or "" for None.
func zoneNameOf(t time.Time) string {
	switch name, seconds, microseconds := zoneOf(t); {
	case t.Location() == Naive:
		return ""
	case name != "":
		return name
	case seconds == 0 && microseconds == 0:
		return "UTC"
	}
	return "UTC" + offsetOf(t, ":")
}

// clock is a time of day, or an offset from UTC, as a parser found it.
type clock struct{ hour, minute, second, microsecond int }

func (c clock) check() error {
	return cmp.Or(checkRange("hour", c.hour, 0, 23), checkRange("minute", c.minute, 0, 59),
		checkRange("second", c.second, 0, 59))
}

// zone makes the fixed zone that is c ahead of UTC, or behind it.
func (c clock) zone(behind bool, name string) (*time.Location, error) {
	seconds, microseconds := c.hour*3600+c.minute*60+c.second, c.microsecond
	if behind {
		seconds, microseconds = -seconds, -microseconds
	}
	if -secondsPerDay < seconds && seconds < secondsPerDay {
		if microseconds != 0 {
			name += fractionMark + strconv.Itoa(microseconds)
		}
		return time.FixedZone(name, seconds), nil
	}
	if microseconds < 0 { // In a timedelta, only the days are negative.
		seconds, microseconds = seconds-1, microseconds+1e6
	}
	delta := fmt.Sprintf("days=%d", py.FloorDiv(seconds, secondsPerDay))
	if rest := py.Mod(seconds, secondsPerDay); rest != 0 {
		delta += fmt.Sprintf(", seconds=%d", rest)
	}
	if microseconds != 0 {
		delta += fmt.Sprintf(", microseconds=%d", microseconds)
	}
	stop := "."
	if cpython.DateErrorsNameValue.Made() {
		stop = ""
	}
	return nil, py.Errorf("ValueError", "offset must be a timedelta strictly between -timedelta(hours=24) and "+
		"timedelta(hours=24), not datetime.timedelta(%s)%s", delta, stop)
}

// date is a day as a parser found it.
type date struct{ year, month, day int }

func dateOf(t time.Time) date { return date{t.Year(), int(t.Month()), t.Day()} }

// midnight takes a day past the month's end for one in a later month.
func (d date) midnight() time.Time {
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
}

// isoDate is the day of an ISO week, from 1 for Monday, and whether the year has that week and day.
func isoDate(year, week, weekday int) (d date, exists bool) {
	monday := 4 - daysSinceMonday(date{year, 1, 4}.midnight())
	t := date{year, 1, monday + 7*(week-1) + weekday - 1}.midnight()
	_, gotWeek := t.ISOWeek()
	return dateOf(t), gotWeek == week && 1 <= weekday && weekday <= 7
}

func daysSinceMonday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

func (d date) lastDay() int { return date{d.year, d.month + 1, 0}.midnight().Day() }

func (d date) check() error {
	if err := cmp.Or(checkYear(d.year), checkRange("month", d.month, 1, 12)); err != nil {
		return err
	}
	switch last := d.lastDay(); {
	case 1 <= d.day && d.day <= last:
		return nil
	case cpython.DateErrorsNameValue.Made():
		return py.Errorf("ValueError", "day %d must be in range 1..%d for month %d in year %d", d.day, last, d.month, d.year)
	}
	return py.Errorf("ValueError", "day is out of range for month")
}

// at joins a date and a time of day.
func (d date) at(c clock, zone *time.Location) (time.Time, error) {
	if err := cmp.Or(d.check(), c.check()); err != nil {
		return time.Time{}, err
	}
	return time.Date(d.year, time.Month(d.month), d.day, c.hour, c.minute, c.second, c.microsecond*1000, zone), nil
}

func checkYear(year int) error {
	err := checkRange("year", year, minYear, maxYear)
	if err != nil && !cpython.DateErrorsNameValue.Made() {
		return py.Errorf("ValueError", "year %d is out of range", year)
	}
	return err
}

func checkRange(name string, value, least, most int) error {
	switch {
	case least <= value && value <= most:
		return nil
	case cpython.DateErrorsNameValue.Made():
		return py.Errorf("ValueError", "%s must be in %d..%d, not %d", name, least, most, value)
	}
	return py.Errorf("ValueError", "%s must be in %d..%d", name, least, most)
}
