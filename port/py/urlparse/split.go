package urlparse

import (
	"net/netip"
	"strings"
	"unicode/utf8"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

// URL is Python's SplitResult. Nothing in it is unescaped.
type URL struct {
	Scheme, Netloc, Path, Query, Fragment string

	// Whether the delimiter was there, even with nothing after it.
	hasNetloc, hasQuery, hasFragment bool
}

var lineBreakRemover = strings.NewReplacer("\t", "", "\r", "", "\n", "")

// Split is urlsplit(text).
func Split(text string) (URL, error) { return SplitWith(text, "", true) }

// SplitWith is urlsplit(text, scheme, allowFragments).
func SplitWith(text, scheme string, allowFragments bool) (URL, error) {
	if cpython.URLStripsLeadingSpace.Made() {
		isBlank := func(r rune) bool { return r <= ' ' }
		text, scheme = strings.TrimLeftFunc(text, isBlank), strings.TrimFunc(scheme, isBlank)
	}
	text = lineBreakRemover.Replace(text)
	u := URL{Scheme: lineBreakRemover.Replace(scheme)}
	if name, rest, ok := strings.Cut(text, ":"); ok && isScheme(name) {
		u.Scheme, text = strings.ToLower(name), rest
	}
	if text, u.hasNetloc = strings.CutPrefix(text, "//"); u.hasNetloc {
		end := strings.IndexAny(text+"/", "/?#")
		u.Netloc, text = text[:end], text[end:]
	}
	if allowFragments {
		text, u.Fragment, u.hasFragment = strings.Cut(text, "#")
	}
	u.Path, u.Query, u.hasQuery = strings.Cut(text, "?")

	if err := checkBrackets(u.Netloc); err != nil {
		return URL{}, err
	}
	if strings.ContainsFunc(u.Netloc, py.HidesDelimiter) {
		return URL{}, py.Errorf("ValueError", "netloc '%s' contains invalid characters under NFKC normalization", u.Netloc)
	}
	return u, nil
}

func isScheme(name string) bool {
	allowed := func(r rune) bool { return r < utf8.RuneSelf && py.IsAlnum(r) || r == '+' || r == '-' || r == '.' }
	return py.Every(name, allowed) && (py.IsAlpha(rune(name[0])) || !cpython.URLSchemeStartsWithLetter.Made())
}

func checkBrackets(netloc string) error {
	opens, closes := strings.Contains(netloc, "["), strings.Contains(netloc, "]")
	if !opens && !closes {
		return nil
	}
	host, ok := bracketedHost(netloc)
	if opens != closes || !ok {
		return py.Errorf("ValueError", "Invalid IPv6 URL")
	}
	if !cpython.URLChecksBracketedHost.Made() {
		return nil
	}
	if strings.HasPrefix(host, "v") || strings.HasPrefix(host, "V") && cpython.URLTakesCapitalV.Made() {
		version, address, _ := strings.Cut(host[1:], ".")
		if version == "" || address == "" || strings.Trim(version, "0123456789abcdefABCDEF") != "" {
			return py.Errorf("ValueError", "IPvFuture address is invalid")
		}
		return nil
	}
	address, err := netip.ParseAddr(host)
	if err != nil || strings.Contains(address.Zone(), "%") {
		return py.Errorf("ValueError", "%s does not appear to be an IPv4 or IPv6 address", py.Repr(host))
	}
	if address.Is4() {
		return py.Errorf("ValueError", "An IPv4 address cannot be in brackets")
	}
	return nil
}

// bracketedHost finds the text that must be an address, and says whether what surrounds it may.
func bracketedHost(netloc string) (host string, ok bool) {
	strict := cpython.URLChecksAroundBrackets.Made()
	if strict {
		netloc = netloc[strings.LastIndex(netloc, "@")+1:]
	}
	before, inside, found := strings.Cut(netloc, "[")
	if !found {
		host, _, _ = strings.Cut(netloc, ":")
		return host, true
	}
	host, after, _ := strings.Cut(inside, "]")
	return host, !strict || before == "" && (after == "" || after[0] == ':')
}
