package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"taidiff/port/internal/ospath"
	"taidiff/port/py"
	"taidiff/port/py/fnmatch"
	"taidiff/port/py/posixpath"
)

const maxGlobs = 100

var globBraces = regexp.MustCompile(`\{([^{}]*,[^{}]*)\}`)

// globSet holds what is left to match of each alternative of a glob, with a slash after each segment.
type globSet map[string]bool

func parseGlob(whole string) (globSet, error) {
	globs := globSet{}
	for patterns, made := []string{whole}, 1; len(patterns) > 0; {
		pattern := patterns[len(patterns)-1]
		patterns = patterns[:len(patterns)-1]
		if at := globBraces.FindStringIndex(pattern); at != nil {
			choices := strings.Split(pattern[at[0]+1:at[1]-1], ",")
			made += len(choices) - 1
			if made > maxGlobs {
				return nil, fmt.Errorf("the braces of a glob may give at most %d alternatives", maxGlobs)
			}
			for _, choice := range choices {
				patterns = append(patterns, pattern[:at[0]]+choice+pattern[at[1]:])
			}
			continue
		}
		segments := strings.Split(pattern, "/")
		if strings.HasPrefix(pattern, "/") || slices.Contains(segments, "..") {
			return nil, errors.New("a glob cannot begin with / or hold ..; give the folder as path")
		}
		segments = slices.DeleteFunc(segments, func(segment string) bool { return segment == "" || segment == "." })
		globs[strings.Join(append(segments, ""), "/")] = true
	}
	return globs, nil
}

// advance gives what is left below a name, and whether the name itself matches.
func (g globSet) advance(name string) (below globSet, matched bool) {
	below = globSet{}
	for rest := range g {
		for strings.HasPrefix(rest, "**/") {
			below[rest] = true
			rest = rest[len("**/"):]
			matched = matched || rest == ""
		}
		if segment, after, ok := strings.Cut(rest, "/"); ok && fnmatch.MatchCase(name, segment) {
			below[after] = true
		}
	}
	matched = matched || below[""]
	delete(below, "")
	return below, matched
}

// walked is a match, with its name for the model.
type walked struct {
	name, path string
	kind       fs.FileMode
}

// walk gives the matches in byte order. It enters no link, .git, TAI_HOME or folder that cannot be read.
func (g globSet) walk(ctx context.Context, folder, prefix, home string) (found []walked, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, ospath.Error(err, folder)
	}
	for _, entry := range entries {
		if ctx.Err() != nil {
			break
		}
		name, path := py.DecodeReplace([]byte(entry.Name())), posixpath.Join(folder, entry.Name())
		below, matched := g.advance(name)
		if matched {
			found = append(found, walked{prefix + name, path, entry.Type()})
		}
		if len(below) > 0 && name != ".git" && entry.IsDir() && !sameFolder(path, home) {
			deeper, _ := below.walk(ctx, path, prefix+name+"/", home)
			found = append(found, deeper...)
		}
	}
	return found, context.Cause(ctx)
}

func sameFolder(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
