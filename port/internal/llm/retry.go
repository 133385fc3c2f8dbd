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
	secondsForm = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?$`)
	dateForm    = regexp.MustCompile(`^(Mon|Tue|Wed|Thu|Fri|Sat|Sun), [0-9]{2} (Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)` +
		` [1-9][0-9]{3} [0-9]{2}:[0-9]{2}:[0-9]{2} GMT$`)
)

// RetryDelay gives the seconds to wait after a failed attempt, counted from 1, given its Retry-After header.
func RetryDelay(retryAfter string, attempt int, now float64) float64 {
	delay := math.Ldexp(1, attempt-1)
	value := strings.Trim(retryAfter, " \t")
	if secondsForm.MatchString(value) {
		delay, _ = strconv.ParseFloat(value, 64) // out of range, it gives an infinity
	} else if date, err := time.Parse(http.TimeFormat, value); err == nil && dateForm.MatchString(value) {
		delay = max(0, float64(date.Unix())-now)
	}
	return min(delay, maxDelay)
}
