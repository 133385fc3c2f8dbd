package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py/posixpath"
)

const (
	maxGrepMatches   = 200
	maxGrepLineChars = 300
)

func glob(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	globs, err := parseGlob(args.Str("pattern"))
	if err != nil {
		return "", err
	}
	root, prefix, err := searchRoot(ctx, call, args)
	if err != nil {
		return "", err
	}
	found, err := globs.walk(ctx, root, prefix, homeOf(call))
	if err != nil {
		return "", err
	}
	lines := make([]string, len(found))
	for i, entry := range found {
		lines[i] = entry.name
		if entry.kind.IsDir() {
			lines[i] += "/"
		}
	}
	return spillResult(call, cmp.Or(text.TruncateLines(strings.Join(lines, "\n"), maxDirEntries), "[no matches]"))
}

// searchRoot gives where to look, and what to put before the names that are found there.
func searchRoot(ctx context.Context, call *agent.Call, args agent.Args) (root, prefix string, err error) {
	path := cmp.Or(args.Str("path"), ".")
	if path != "." {
		prefix = posixpath.Join(path, "")
	}
	root, err = readablePath(ctx, call, path)
	return root, prefix, err
}

func grep(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	matcher, err := text.NewMatcher(args.Str("pattern"), args.Bool("ignore_case"))
	if err != nil {
		return "", err
	}
	files, named, err := filesToGrep(ctx, call, args)
	if err != nil {
		return "", err
	}
	var lines []string
	skipped := 0
	for _, file := range files {
		content, err := readRegular(file.path)
		if err != nil && named || ctx.Err() != nil {
			return "", cmp.Or(err, ctx.Err())
		}
		if err != nil || bytes.Contains(content, []byte{0}) {
			skipped++
			continue
		}
		lines = appendMatches(lines, matcher, file.name, shownText(call, content))
		if len(lines) > maxGrepMatches {
			lines[maxGrepMatches] = fmt.Sprintf("[stopped at %d matches]", maxGrepMatches)
			return spillResult(call, strings.Join(lines, "\n"))
		}
	}
	result := cmp.Or(strings.Join(lines, "\n"), "[no matches]")
	if skipped > 0 {
		result += fmt.Sprintf("\n[binary, too large or unreadable files not searched: %d]", skipped)
	}
	return spillResult(call, result)
}

// appendMatches stops at one line more than grep shows.
func appendMatches(lines []string, matcher *text.Matcher, name, content string) []string {
	number := 0
	for line := range strings.Lines(content) {
		number++
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if matcher.Search(line) {
			lines = append(lines, fmt.Sprintf("%s:%d:%s", name, number, text.Truncate(line, maxGrepLineChars)))
		}
		if len(lines) > maxGrepMatches {
			break
		}
	}
	return lines
}

// filesToGrep also reports whether the call named one file.
func filesToGrep(ctx context.Context, call *agent.Call, args agent.Args) (files []walked, named bool, err error) {
	pattern := cmp.Or(args.Str("glob"), "*")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	globs, err := parseGlob(pattern)
	if err != nil {
		return nil, false, err
	}
	root, prefix, err := searchRoot(ctx, call, args)
	if err != nil {
		return nil, false, err
	}
	if !ospath.IsDir(root) {
		return []walked{{name: args.Str("path"), path: root}}, true, nil
	}
	files, err = globs.walk(ctx, root, prefix, homeOf(call))
	return slices.DeleteFunc(files, func(file walked) bool { return !file.kind.IsRegular() }), false, err
}
