// Package credential tells which parts of a request or an environment are secret.
package credential

import (
	"regexp"
	"strings"
)

var (
	secretName = regexp.MustCompile(
		`(?i)((^|[-_])(authorization|auth|cookie|(api)?key|(api|access)?token|secret|pat|credentials?|signature)` +
			`|password|passwd)([-_]?\d+)?$`)
	authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token|digest|negotiate|api-?key|key|aws4-hmac-sha256)( +|$)`)
	parameter  = regexp.MustCompile(`[?&][^?&=]+=[^&]*`)
)

// Split cuts the value of a header or a variable into a scheme, such as "Bearer ", and a secret.
// The secret is empty if the name is not that of a credential.
func Split(name, value string) (scheme, secret string) {
	if !secretName.MatchString(name) {
		return value, ""
	}
	scheme = authScheme.FindString(value)
	return scheme, value[len(scheme):]
}

// ReplaceInQuery replaces each secret among the parameters of a path, as in "/v1/x?key=SECRET".
func ReplaceInQuery(path string, replace func(secret string) string) string {
	return parameter.ReplaceAllStringFunc(path, func(pair string) string {
		name, value, _ := strings.Cut(pair, "=")
		if scheme, secret := Split(name[1:], value); secret != "" {
			return name + "=" + scheme + replace(secret)
		}
		return pair
	})
}
