package worker

import (
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"time"

	"taidiff/port/py/internal/naive"
)

// Naive is the location of a time.Time that stands for a datetime without tzinfo. Its offset is zero.
var Naive = naive.Location

// Date is a datetime.date. Only its year, month and day count.
type Date time.Time

// Decimal is a decimal.Decimal, as str spells it.
type Decimal string

// Path is a pathlib.Path, as str spells it.
type Path string

// Enum is a member of an enum.Enum. A member of an IntEnum, or of an Enum that is also a str, is its plain value.
type Enum struct {
	Class string
	Value any
}

// Tagged is any other value that travels as {"$py": Kind, "v": Value}, such as a "uuid".
type Tagged struct {
	Kind  string
	Value any
}

const (
	day            = 24 * time.Hour
	dateTimeLayout = "2006-01-02T15:04:05"
)

// fromLibraryTag decodes a tagged value of Python's library. It reports false for an unknown or malformed one.
func fromLibraryTag(kind string, content any) (any, bool) {
	text, isText := content.(string)
	items, _ := content.([]any)
	switch kind {
	case "datetime":
		return parseDateTime(text)
	case "date":
		t, err := time.ParseInLocation(time.DateOnly, text, Naive)
		return Date(t), err == nil
	case "timedelta":
		return parseTimedelta(items)
	case "decimal":
		return Decimal(text), isText
	case "path":
		return Path(text), isText
	case "time", "uuid":
		return Tagged{kind, text}, isText
	case "enum", "instance":
		if len(items) != 2 {
			return nil, false
		}
		class, isText := items[0].(string)
		if kind == "instance" {
			return items[1], isText
		}
		return Enum{class[strings.LastIndexByte(class, '.')+1:], items[1]}, isText
	}
	return nil, false
}

// parseDateTime reads what isoformat wrote. A time with an offset gets a fixed zone, and never the machine's.
func parseDateTime(text string) (time.Time, bool) {
	for _, zone := range []string{"-07:00", "-07:00:00"} {
		if t, err := time.ParseInLocation(dateTimeLayout+zone, text, time.UTC); err == nil {
			return t, true
		}
	}
	t, err := time.ParseInLocation(dateTimeLayout, text, Naive)
	return t, err == nil
}

// parseTimedelta reads days, seconds and microseconds. What is too long for a time.Duration stays Tagged.
func parseTimedelta(parts []any) (any, bool) {
	units := []time.Duration{day, time.Second, time.Microsecond}
	if len(parts) != len(units) {
		return nil, false
	}
	total := new(big.Int)
	for i, unit := range units {
		n, ok := parts[i].(*big.Int)
		if !ok {
			return nil, false
		}
		total.Add(total, new(big.Int).Mul(n, big.NewInt(int64(unit))))
	}
	if !total.IsInt64() {
		return Tagged{"timedelta", parts}, true
	}
	return time.Duration(total.Int64()), true
}

// asTagged returns the protocol's form of a value that stands for a type of Python's library.
// Nanoseconds, which Python lacks, are written out, so they show as a difference.
func asTagged(value any) (Tagged, bool) {
	switch v := value.(type) {
	case Tagged:
		return v, true
	case time.Time:
		return Tagged{"datetime", isoformat(v)}, true
	case Date:
		return Tagged{"date", time.Time(v).Format(time.DateOnly)}, true
	case time.Duration:
		days, rest := v/day, v%day
		if rest < 0 {
			days, rest = days-1, rest+day
		}
		var microseconds any = int(rest % time.Second / time.Microsecond)
		if rest%time.Microsecond != 0 {
			microseconds = float64(rest%time.Second) / float64(time.Microsecond)
		}
		return Tagged{"timedelta", []any{int(days), int(rest / time.Second), microseconds}}, true
	case Decimal:
		return Tagged{"decimal", string(v)}, true
	case Path:
		return Tagged{"path", string(v)}, true
	case Enum:
		return Tagged{"enum", []any{v.Class, v.Value}}, true
	}
	return Tagged{}, false
}

// isLibraryType reports whether asTagged knows the values of a type.
func isLibraryType(t reflect.Type) bool {
	_, known := asTagged(reflect.Zero(t).Interface())
	return known
}

func isoformat(t time.Time) string {
	text := t.Format(dateTimeLayout)
	switch nanoseconds := t.Nanosecond(); {
	case nanoseconds%1000 != 0:
		text += fmt.Sprintf(".%09d", nanoseconds)
	case nanoseconds != 0:
		text += fmt.Sprintf(".%06d", nanoseconds/1000)
	}
	switch _, offset := t.Zone(); {
	case t.Location() == Naive:
		return text
	case offset%60 != 0:
		return text + t.Format("-07:00:00")
	}
	return text + t.Format("-07:00")
}

// plainer returns what an argument becomes in a variable of another type than its own, such as a Path in a string.
func plainer(value any) (any, bool) {
	switch v := value.(type) {
	case Date:
		return time.Time(v), true
	case Decimal:
		return string(v), true
	case Path:
		return string(v), true
	case Enum:
		return v.Value, true
	case Tagged:
		return v.Value, true
	}
	return nil, false
}
