package datetime

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

const digits = "0123456789"

// FromISOFormat is datetime.fromisoformat(text). It takes a calendar or week date, with or without hyphens, and then
// any one character, a time and an offset. Digits past the microsecond are dropped.
func FromISOFormat(text string) (time.Time, error) {
	end := min(dateLength(text), len(text))
	day, ok := parseDate(text[:end])
	if !ok {
		return time.Time{}, invalidISO(text)
	}
	if end == len(text) {
		return day.at(clock{}, Naive)
	}
	sep, size := py.DecodeRune(text[end:])
	rest := text[end+size:]
	zoneStart := strings.IndexAny(rest, "Z+-")
	if zoneStart < 0 {
		zoneStart = len(rest)
	}
	c, ok := parseClock(rest[:zoneStart], zoneStart < len(rest))
	if !ok || hasSurrogate(rest) || utf16.IsSurrogate(sep) && end != 7 && end != 8 && end != 10 {
		return time.Time{}, invalidISO(text)
	}
	zone, err := parseZone(rest[zoneStart:], text)
	if err != nil {
		return time.Time{}, err
	}
	if c.hour == 24 && cpython.ISOTakesHour24.Made() && 1 <= day.month && day.month <= 12 && day.day <= day.lastDay() {
		if c != (clock{hour: 24}) {
			return time.Time{}, py.Errorf("ValueError", "minute, second, and microsecond must be 0 when hour is 24")
		}
		day, c = dateOf(day.midnight().AddDate(0, 0, 1)), clock{}
	}
	return day.at(c, zone)
}

// DateFromISOFormat is date.fromisoformat(text), as a naive midnight.
func DateFromISOFormat(text string) (time.Time, error) {
	day, ok := parseDate(text)
	if !ok || len(text) != 7 && len(text) != 8 && len(text) != 10 || hasSurrogate(text) {
		return time.Time{}, invalidISO(text)
	}
	return day.at(clock{}, Naive)
}

func invalidISO(text string) error {
	return py.Errorf("ValueError", "Invalid isoformat string: %s", py.Repr(text))
}

func hasSurrogate(text string) bool {
	_, err := py.Encode(text)
	return err != nil
}

// dateLength is where the date ends. As any character may follow, a week's day is told from it by the digits after.
func dateLength(text string) int {
	form := text[min(4, len(text)):]
	switch {
	case strings.HasPrefix(form, "-W"):
		if len(text) > 8 && text[8] == '-' && (len(text) <= 10 || countDigits(text[10:]) == 0) {
			return len("2024-W01-1")
		}
		return len("2024-W01")
	case strings.HasPrefix(form, "-"):
		return len("2024-01-01")
	case strings.HasPrefix(form, "W"):
		if n := countDigits(text[min(7, len(text)):]); n%2 == 0 && n != 0 || n == 1 {
			return len("2024W011")
		}
		return len("2024W01")
	}
	return len("20240101")
}

func countDigits(text string) int { return len(text) - len(strings.TrimLeft(text, digits)) }

// reader consumes text from the left, and remembers a failure.
type reader struct {
	rest   string
	failed bool
}

func (r *reader) accept(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *reader) require(prefix string) { r.failed = !r.accept(prefix) || r.failed }

func (r *reader) number(length int) int {
	if countDigits(r.rest) < length {
		r.failed = true
		return 0
	}
	n, _ := strconv.Atoi(r.rest[:length]) // a few digits, or none
	r.rest = r.rest[length:]
	return n
}

// parseDate does not check a calendar date's numbers, nor that the text ends after the date.
func parseDate(text string) (d date, ok bool) {
	r := reader{rest: text}
	d.year = r.number(4)
	hyphen := ""
	if r.accept("-") {
		hyphen = "-"
	}
	if !r.accept("W") {
		d.month = r.number(2)
		r.require(hyphen)
		d.day = r.number(2)
		return d, !r.failed
	}
	week, weekday := r.number(2), 1
	if r.rest != "" {
		r.require(hyphen)
		weekday = r.number(1)
	}
	day, exists := isoDate(d.year, week, weekday)
	if d.year < minYear {
		return date{year: minYear}, exists && !r.failed && !cpython.ISOChecksWeekYear.Made() // Python blames the month
	}
	return day, exists && !r.failed
}

// parseClock reads HH[:MM[:SS[.fraction]]], with or without colons. Before an offset, Python lets one more byte pass
// after a field, and anything after six digits of a fraction.
func parseClock(text string, beforeOffset bool) (c clock, ok bool) {
	r := reader{rest: text}
	colons := len(text) > 2 && text[2] == ':'
	for _, field := range []*int{&c.hour, &c.minute, &c.second} {
		*field = r.number(2)
		isPoint := strings.HasPrefix(r.rest, ".") || strings.HasPrefix(r.rest, ",")
		switch {
		case r.failed, isPoint && len(r.rest) == 1 && cpython.ISOFractionNeedsDigits.Made():
			return c, false
		case len(r.rest) <= 1:
			return c, r.rest == "" || r.rest == "\x00" || beforeOffset
		case cpython.ISOFractionNeedsSeconds.Made() && (field != &c.second && isPoint || field == &c.second && colons && !isPoint):
			return c, false
		case isPoint:
			return c.withFraction(r.rest[1:], beforeOffset)
		case colons:
			if !r.accept(":") {
				return c, false
			}
		}
	}
	c, ok = c.withFraction(r.rest, beforeOffset)
	return c, ok && !r.failed
}

func (c clock) withFraction(text string, beforeOffset bool) (result clock, ok bool) {
	r := reader{rest: py.LJust(text, 6, '0')}
	c.microsecond = r.number(6)
	after := strings.TrimLeft(r.rest, digits)
	return c, !r.failed && (after == "" || after[0] == 0 || beforeOffset)
}

// parseZone reads the end of whole, from its "Z" or sign on. It returns Naive for "".
func parseZone(text, whole string) (*time.Location, error) {
	switch {
	case text == "":
		return Naive, nil
	case text == "Z" || strings.HasPrefix(text, "Z\x00"):
		return time.UTC, nil
	}
	offset, ok := parseClock(text[1:], false)
	// Python checks the fields that it has read, even if what follows them is wrong.
	if err := offset.check(); err != nil && text[0] != 'Z' && cpython.ISOChecksOffsetFields.Made() {
		return nil, err
	}
	if !ok || text[0] == 'Z' {
		return nil, invalidISO(whole)
	}
	if offset == (clock{microsecond: offset.microsecond}) && !cpython.ISOKeepsOffsetBelowASecond.Made() {
		offset = clock{}
	}
	return offset.zone(text[0] == '-', "")
}
