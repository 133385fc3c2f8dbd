package text

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/urlparse"
)

const (
	maxURLChars = 4096
	maxURLPort  = 65535
)

var (
	defaultPorts  = map[string]string{"http": "80", "https": "443"}
	authorityForm = regexp.MustCompile(`^((?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[0-9a-fA-F:.]+\])(?::(\d{0,5}))?$`)
	percentSign   = regexp.MustCompile(`%([0-9a-fA-F]{2})?`)
)

// NormalizeURL gives the ASCII URL to request, without its fragment. A relative one is joined to base.
func NormalizeURL(url, base string) (string, error) {
	joined, joinErr := urlparse.Join(base, py.Strip(url))
	parts, splitErr := urlparse.Split(joined)
	if joinErr != nil || splitErr != nil {
		return "", errors.New("the URL's host is malformed")
	}
	origin, err := originOf(parts)
	if err != nil {
		return "", err
	}
	target := cmp.Or(parts.Path, "/")
	if parts.Query != "" {
		target += "?" + parts.Query
	}
	target = percentSign.ReplaceAllStringFunc(target, func(escape string) string {
		if escape == "%" {
			return "%25"
		}
		return escape
	})
	whole := origin + urlparse.QuoteBytes([]byte(target), "%/?:@!$&'()*+,;=")
	if len(whole) > maxURLChars {
		return "", fmt.Errorf("the URL is longer than %d characters", maxURLChars)
	}
	return whole, nil
}

func originOf(parts urlparse.URL) (string, error) {
	usual, known := defaultPorts[parts.Scheme]
	authority := authorityForm.FindStringSubmatch(parts.Netloc)
	switch {
	case !known:
		return "", errors.New("the URL must begin with http:// or https://")
	case strings.Contains(parts.Netloc, "@"):
		return "", errors.New("the URL must not hold a user name or password")
	case authority == nil:
		return "", errors.New("the URL needs a host in ASCII, and a port in digits if it has one")
	}
	port, _ := strconv.Atoi(cmp.Or(authority[2], usual)) // five digits at most
	if port == 0 || port > maxURLPort {
		return "", fmt.Errorf("the URL's port must be from 1 to %d", maxURLPort)
	}
	return parts.Scheme + "://" + strings.ToLower(authority[1]) + strings.TrimSuffix(":"+strconv.Itoa(port), ":"+usual), nil
}

// URLOrigin gives the scheme, host and port.
func URLOrigin(url string) (string, error) {
	url, err := NormalizeURL(url, "")
	if err != nil {
		return "", err
	}
	return strings.Join(strings.Split(url, "/")[:3], "/"), nil
}

// SearchURL adds a SearXNG query to whatever parameters the endpoint has.
func SearchURL(endpoint, query string) (string, error) {
	url, err := NormalizeURL(endpoint, "")
	if err != nil {
		return "", err
	}
	separator := "?"
	if strings.Contains(url, "?") {
		separator = "&"
	}
	return url + separator + "q=" + urlparse.QuotePlusBytes([]byte(query), "") + "&format=json", nil
}
