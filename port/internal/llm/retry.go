package llm

import (
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	maxAttempts = 4
	maxDelay    = 60
)

var (
	numberForm = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
	dateForm   = regexp.MustCompile(`^(Mon|Tue|Wed|Thu|Fri|Sat|Sun), [0-9]{2} ` +
		`(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) [1-9][0-9]{3} [0-9]{2}:[0-9]{2}:[0-9]{2} GMT$`)
)

// RetryAfter holds the headers in which a server asks for a wait. Either may be empty.
type RetryAfter struct {
	Milliseconds  string // retry-after-ms
	SecondsOrDate string // Retry-After
}

// Delay gives the seconds to wait after a failed attempt, counted from 1.
func (r RetryAfter) Delay(attempt int, now float64) float64 {
	delay := math.Ldexp(1, attempt-1)
	value := strings.Trim(r.SecondsOrDate, " \t")
	if milliseconds, ok := parseNumber(strings.Trim(r.Milliseconds, " \t")); ok {
		delay = milliseconds / 1000
	} else if seconds, ok := parseNumber(value); ok {
		delay = seconds
	} else if date, err := time.Parse(http.TimeFormat, value); err == nil && dateForm.MatchString(value) {
		delay = max(0, float64(date.Unix())-now)
	}
	return min(delay, maxDelay)
}

func parseNumber(s string) (float64, bool) {
	number, _ := strconv.ParseFloat(s, 64) // A number that is out of range becomes an infinity.
	return number, numberForm.MatchString(s)
}

// retriesStatus follows OpenAI's SDKs, in which the header x-should-retry overrules the status.
func retriesStatus(status int, shouldRetry string) bool {
	if shouldRetry == "true" || shouldRetry == "false" {
		return shouldRetry == "true"
	}
	return status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}
