package gen

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"taidiff/cases/wire"
)

// The specs here give values of Python's library and instances of the user's classes. Each allows only the spelling
// that Python itself would send back, so a side that returns its argument matches one that converts it first.

var (
	datetimeSpec    = taggedText("datetime", drawDateTime, isDateTime)
	dateSpec        = taggedText("date", drawDate, isDate)
	timeSpec        = taggedText("time", drawTime, isTime)
	decimalSpec     = taggedText("decimal", drawDecimal, isDecimal)
	uuidSpec        = taggedText("uuid", drawUUID, uuidForm.MatchString)
	pathlibPathSpec = taggedText("path", drawCleanPath, isCleanPath)

	timeForm    = regexp.MustCompile(`^([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{6})?([-+]([01]\d|2[0-3]):[0-5]\d)?$`)
	decimalForm = regexp.MustCompile(`^-?((0|[1-9]\d*)(\.\d+)?|[1-9]E\+[1-9]\d?|[1-9](\.\d+)?E-([7-9]|[1-9]\d))$`)
	uuidForm    = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

func taggedText(tag string, draw func(*source) string, valid func(string) bool) spec {
	return taggedSpec{tag, textSpec{textKind{inBulk(draw), valid}, unbounded}}
}

// drawDate often gives the end of a month or of a year, and days that are near each other.
func drawDate(s *source) string {
	year := pick(s, []int{2024, 2024, 2024, 2025, s.between(1965, 2045), s.between(1965, 2045)})
	if s.oneIn(16) {
		year = pick(s, []int{1, 99, 999, 1582, 1677, 1900, 1969, 1970, 2000, 2038, 2100, 2263, 9999})
	}
	month := time.Month(pick(s, []int{1, 2, 3, 12, s.between(1, 12), s.between(1, 12)}))
	last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return fmt.Sprintf("%04d-%02d-%02d", year, month, pick(s, []int{1, last, s.between(1, last), s.between(1, last)}))
}

func isDate(text string) bool {
	t, err := time.Parse(time.DateOnly, text)
	return err == nil && t.Year() > 0
}

// drawTime gives most cases only naive times or only aware ones, since Python refuses to compare the two.
func drawTime(s *source) string {
	text := s.of("00:00:00", "12:00:00", "23:59:59")
	if !s.oneIn(3) {
		text = fmt.Sprintf("%02d:%02d:%02d", s.below(24), s.below(60), s.below(60))
	}
	if s.oneIn(2) {
		text += fmt.Sprintf(".%06d", pick(s, []int{1, 500_000, 999_999, 1000 * s.between(1, 999), s.between(1, 999_999)}))
	}
	if way := s.index % 5; way < 2 || way == 2 && s.oneIn(2) {
		return text
	}
	return text + s.of("+00:00", "+00:00", "+00:00", "+01:00", "-08:00", "+05:30", "-03:30", "+05:45", "+14:00", "-12:00")
}

func isTime(text string) bool {
	return timeForm.MatchString(text) && !strings.Contains(text, ".000000") && !strings.HasSuffix(text, "-00:00")
}

func drawDateTime(s *source) string { return drawDate(s) + "T" + drawTime(s) }

func isDateTime(text string) bool {
	date, clock, _ := strings.Cut(text, "T")
	return isDate(date) && isTime(clock)
}

// drawDateTimeText gives ISO 8601 in its usual spellings, whole and broken.
func drawDateTimeText(s *source) string {
	text := drawDateTime(s)
	for s.oneIn(2) {
		switch s.below(7) {
		case 0, 1:
			text = strings.Replace(text, "+00:00", s.of("Z", "Z", "z", "+0000", "+00", "-00:00"), 1)
		case 2:
			text = strings.Replace(text, "T", s.of(" ", "t"), 1)
		case 3:
			text = prefix(text, pick(s, []int{7, 10, 10, 13, 16, 19, 21, 23}))
		case 4:
			text = strings.NewReplacer("-", "", ":", "").Replace(text)
		default:
			text = s.damage(text, []string{"0", "9", "-", ":", ",", "Z", "W", " ", "123"})
		}
	}
	return text
}

// maxTimedeltaDays keeps a timedelta, and the sum of two, within Go's time.Duration.
const maxTimedeltaDays = 40_000

// timedeltaSpec gives a timedelta as Python stores it: only the days can be negative.
type timedeltaSpec struct{}

func (timedeltaSpec) draw(s *source) wire.Value {
	const day = 24 * time.Hour
	unit := pick(s, []time.Duration{time.Second, time.Minute, time.Hour, day, time.Millisecond, time.Microsecond})
	count, ok := smallInt(s.literalNumber())
	if !ok || count < 0 || count >= maxTimedeltaDays {
		count = pick(s, []int{s.below(3), s.below(100), s.below(1000), s.below(maxTimedeltaDays)})
	}
	span := time.Duration(count) * unit
	if s.oneIn(3) {
		span += time.Duration(s.between(-999, 999)) * pick(s, []time.Duration{time.Second, time.Millisecond, time.Microsecond})
	}
	if s.oneIn(5) {
		span = -span
	}
	days, rest := span/day, span%day
	if rest < 0 {
		days, rest = days-1, rest+day
	}
	seconds, microseconds := rest/time.Second, rest%time.Second/time.Microsecond
	return wire.Tagged("timedelta", wire.Array{
		wire.IntOf(int64(days)), wire.IntOf(int64(seconds)), wire.IntOf(int64(microseconds)),
	})
}

func (timedeltaSpec) allows(v wire.Value) bool {
	tag, content := wire.Tag(v)
	parts, _ := content.(wire.Array)
	ranges := []bounds{{-maxTimedeltaDays - 1, maxTimedeltaDays}, {0, 86_399}, {0, 999_999}}
	return tag == "timedelta" && slices.EqualFunc(ranges, parts, func(b bounds, part wire.Value) bool {
		n, ok := smallInt(part)
		return ok && b.has(n)
	})
}

// drawDecimal favours amounts of money, ties in rounding, and more digits than a float64 has.
func drawDecimal(s *source) string {
	text := s.of("0", s.chars("123456789", 1)+s.chars(digits, pick(s, []int{0, 0, 1, 1, 2, 3, 6, 18})))
	switch s.below(12) {
	case 0, 1:
	case 2:
		text = s.chars("123456789", 1) + s.of("E+1", "E+3", "E+21", "E-7", ".5E-10")
	case 3, 4, 5:
		text += "." + s.chars(digits, s.below(4)) + "5"
	case 6:
		text += "." + s.chars("123456789", 1) + s.chars(digits, s.between(3, 30))
	default:
		text += "." + s.chars(digits, 1) + s.of("0", s.chars(digits, 1))
	}
	return s.maybe(5, "-") + text
}

func isDecimal(text string) bool {
	const tiny = "0.000000" // Python writes anything that goes on from here with an exponent.
	rest, isTiny := strings.CutPrefix(strings.TrimPrefix(text, "-"), tiny)
	return decimalForm.MatchString(text) && (!isTiny || rest == "")
}

func drawUUID(s *source) string {
	hex := s.chars(s.of("0123456789abcdef", "0123456789abcdef", "0123456789abcdef", "0", "f"), 32)
	return strings.Join([]string{hex[:8], hex[8:12], hex[12:16], hex[16:20], hex[20:]}, "-")
}

func drawCleanPath(s *source) string { return path.Clean(drawPath(s)) }

func isCleanPath(text string) bool { return isInnerPath(text) && path.Clean(text) == text }

// instanceSpec gives instances of a class that each side has under this name.
type instanceSpec struct {
	tag, class string
	value      spec
}

func (i instanceSpec) draw(s *source) wire.Value {
	return wire.Tagged(i.tag, wire.Array{i.class, i.value.draw(s)})
}

func (i instanceSpec) allows(v wire.Value) bool {
	tag, content := wire.Tag(v)
	parts, _ := content.(wire.Array)
	return tag == i.tag && len(parts) == 2 && parts[0] == i.class && i.value.allows(parts[1])
}

func (c compiler) instance(t table) (spec, error) { return c.ofClass(t, "instance") }

func (c compiler) enum(t table) (spec, error) { return c.ofClass(t, "enum") }

func (c compiler) ofClass(t table, tag string) (spec, error) {
	class, err := t.text(tag)
	if err != nil {
		return nil, err
	}
	if !t.has("of") {
		return nil, t.errorf(tag, `say what it is made of, such as of = { object = [["x", "int"]] }`)
	}
	value, err := c.inner(t, "of")
	return instanceSpec{tag, class, value}, err
}

// pairsSpec gives lists of a key and a value, in which no key is repeated. They make a dict whose keys are no strings.
type pairsSpec struct{ pairs listSpec }

func (p pairsSpec) draw(s *source) wire.Value { return withDistinctKeys(p.pairs.draw(s).(wire.Array)) }

func (p pairsSpec) allows(v wire.Value) bool {
	return p.pairs.allows(v) && len(withDistinctKeys(v.(wire.Array))) == sizeOf(v)
}

func withDistinctKeys(pairs wire.Array) wire.Array {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(pairs), func(pair wire.Value) bool {
		key := string(wire.Encode(pair.(wire.Array)[0]))
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
