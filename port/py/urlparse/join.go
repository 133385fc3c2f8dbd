package urlparse

import (
	"slices"
	"strings"

	"taidiff/port/py/internal/cpython"
)

// resolvable holds the schemes in which Python resolves a relative URL. For each it says whether
// a ";" in the last segment starts parameters.
var resolvable = map[string]bool{
	"": true, "ftp": true, "http": true, "https": true, "imap": true, "mms": true, "prospero": true,
	"rtsp": true, "rtsps": true, "rtspu": true, "sftp": true, "shttp": true,
	"file": false, "gopher": false, "nntp": false, "svn": false, "svn+ssh": false, "wais": false,
	"ws": false, "wss": false,
}

// Join is urljoin(base, reference).
func Join(base, reference string) (string, error) { return JoinWith(base, reference, true) }

// JoinWith is urljoin(base, reference, allowFragments).
func JoinWith(base, reference string, allowFragments bool) (string, error) {
	if base == "" || reference == "" {
		return base + reference, nil
	}
	from, err := SplitWith(base, "", allowFragments)
	if err != nil {
		return "", err
	}
	to, err := SplitWith(reference, from.Scheme, allowFragments)
	if err != nil {
		return "", err
	}
	hasParams, known := resolvable[to.Scheme]
	if !known || to.Scheme != from.Scheme || to.Scheme == "rtsps" && !cpython.URLKnowsRTSPS.Made() {
		return reference, nil
	}
	if cpython.URLJoinKeepsEmptyParts.Made() {
		return from.resolve(to, "", "").text(), nil
	}

	// Earlier Pythons forget a delimiter with nothing after it, and keep parameters out of the path.
	from.hasQuery, from.hasFragment = from.Query != "", false
	to.hasQuery, to.hasFragment = to.Query != "", to.Fragment != ""
	var baseParams, params string
	if hasParams {
		from.Path, baseParams = cutParams(from.Path)
		to.Path, params = cutParams(to.Path)
	}
	joined := from.resolve(to, baseParams, params)
	joined.hasNetloc = joined.impliesNetloc()
	return joined.text(), nil
}

// cutParams gives the parameters with their ";", or none if they are empty.
func cutParams(path string) (rest, params string) {
	last := strings.LastIndex(path, "/") + 1
	name, params, _ := strings.Cut(path[last:], ";")
	if params != "" {
		params = ";" + params
	}
	return path[:last] + name, params
}

// resolve fills in what to leaves out. The parameters end the two paths, but take no part in merging them.
func (u URL) resolve(to URL, baseParams, params string) URL {
	if to.Netloc != "" {
		to.Path += params
		return to
	}
	to.Netloc, to.hasNetloc = u.Netloc, u.hasNetloc
	if to.Path != "" || params != "" {
		to.Path = mergePaths(u.Path, to.Path) + params
		return to
	}
	to.Path = u.Path + baseParams
	if !to.hasQuery {
		to.Query, to.hasQuery = u.Query, u.hasQuery
		if !to.hasFragment {
			to.Fragment, to.hasFragment = u.Fragment, u.hasFragment
		}
	}
	return to
}

// mergePaths departs from RFC 3986 as Python does: a relative path loses its empty segments and
// those of the base, and ".." can climb past the root.
func mergePaths(base, path string) string {
	relative := !strings.HasPrefix(path, "/")
	if base == "" && relative {
		base = "/"
	}
	if relative {
		path = base[:strings.LastIndex(base, "/")+1] + path
	}
	segments := strings.Split(path, "/")
	last := len(segments) - 1
	var kept []string
	for i, segment := range segments {
		switch {
		case segment == "..":
			kept = kept[:max(len(kept)-1, 0)]
		case segment == ".", segment == "" && relative && i > 0 && i < last:
		default:
			kept = append(kept, segment)
		}
	}
	if slices.Contains([]string{".", ".."}, segments[last]) {
		kept = append(kept, "")
	}
	if path = strings.Join(kept, "/"); path == "" {
		return "/"
	}
	return path
}

// impliesNetloc says whether a Python before 3.14 writes "//", for a resolvable scheme.
func (u URL) impliesNetloc() bool {
	switch {
	case u.Netloc != "":
		return true
	case strings.HasPrefix(u.Path, "//"):
		return false
	case cpython.URLKeepsPathRelative.Made():
		return u.Scheme != "" && (u.Path == "" || u.Path[0] == '/')
	}
	return u.Scheme != ""
}

func (u URL) text() string {
	var out strings.Builder
	if u.Scheme != "" {
		out.WriteString(u.Scheme + ":")
	}
	if u.hasNetloc || strings.HasPrefix(u.Path, "//") && cpython.URLKeepsLeadingSlashes.Made() {
		out.WriteString("//" + u.Netloc)
		if u.Path != "" && u.Path[0] != '/' {
			out.WriteString("/")
		}
	}
	out.WriteString(u.Path)
	if u.hasQuery {
		out.WriteString("?" + u.Query)
	}
	if u.hasFragment {
		out.WriteString("#" + u.Fragment)
	}
	return out.String()
}
