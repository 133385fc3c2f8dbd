package toolreg

import (
	"regexp"
	"sync"
)

type hazard struct {
	warning string
	pattern *regexp.Regexp
}

var hazards = sync.OnceValue(func() []hazard {
	const intoShell = `[^|]{0,500}\| *(sudo +)?(ba|z|da)?sh\b`
	return []hazard{
		{"runs a download", regexp.MustCompile(`\b(curl|wget)\b` + intoShell + `|([$<]\(|\x60) *(curl|wget)\b`)},
		{"evaluates an expansion", regexp.MustCompile(`\beval +["']?[$\x60]`)},
		{"runs decoded text", regexp.MustCompile(`\bbase64 +(-d|-D|--decode)\b` + intoShell)},
		{"sets a variable that changes what programs load or trust", regexp.MustCompile(
			`\b(LD_PRELOAD|LD_LIBRARY_PATH|DYLD_INSERT_LIBRARIES|BASH_ENV|PYTHONSTARTUP|NODE_OPTIONS` +
				`|GIT_SSH_COMMAND|SSL_CERT_FILE|HTTPS?_PROXY|https?_proxy)=`)},
	}
})

// Hazards says why a command line deserves a second look. It is a hint for a reader, and no guard.
func Hazards(command string) (warnings []string) {
	for _, h := range hazards() {
		if h.pattern.MatchString(command) {
			warnings = append(warnings, h.warning)
		}
	}
	return warnings
}
