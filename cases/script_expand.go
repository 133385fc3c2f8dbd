package cases

import (
	"maps"
	"strconv"
	"strings"
)

// Expand replaces each {name} that is in vars. It makes one pass, so what it puts in is not read again, and it leaves
// other braces alone.
func Expand(text string, vars map[string]string) string {
	var out strings.Builder
	done := 0  // text[:done] has been written to out
	open := -1 // the index of the last "{" that is not closed yet
	for i := range len(text) {
		switch {
		case text[i] == '{':
			open = i
		case text[i] == '}' && open >= 0:
			if value, ok := vars[text[open+1:i]]; ok {
				out.WriteString(text[done:open])
				out.WriteString(value)
				done = i + 1
			}
			open = -1
		}
	}
	if done == 0 {
		return text
	}
	out.WriteString(text[done:])
	return out.String()
}

// Expand returns a deep copy of s, with vars and the script's own repeats replaced in every string and key.
// So a file's path that began with {home} is now absolute, and any other is still relative to the workspace.
func (s *Script) Expand(vars map[string]string) *Script {
	all := map[string]string{}
	for name, r := range s.Repeat {
		all[name] = r.text(vars)
	}
	maps.Copy(all, vars)
	plain := *s
	plain.Repeat = nil
	return plain.rewrite(func(text string) string { return Expand(text, all) })
}

// text returns the repeated text, with vars and {n} replaced.
func (r Repeat) text(vars map[string]string) string {
	pieces := strings.Split(r.Text, "{n}")
	for i := range pieces {
		pieces[i] = Expand(pieces[i], vars)
	}
	if len(pieces) == 1 {
		return strings.Repeat(pieces[0], r.Times)
	}
	var out strings.Builder
	for n := range r.Times {
		out.WriteString(strings.Join(pieces, strconv.Itoa(n+1)))
	}
	return out.String()
}
