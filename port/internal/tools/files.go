package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

const (
	maxFileBytes     = 16 << 20
	maxFilePageBytes = 64 << 10
	maxDirEntries    = 1000
)

func readFile(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	full, err := readablePath(ctx, call, args.Str("path"))
	if err != nil {
		return "", err
	}
	content, err := readRegular(full)
	if err != nil {
		return "", err
	}
	lines := slices.Collect(bytes.Lines([]byte(shownText(call, content))))
	page := filePage(lines, max(args.Int("offset", 1), 1), args.Int("limit", math.MaxInt))
	if !utf8.Valid(content) && strings.Contains(page, replacement) {
		page = text.EndLine(page) + "[the file is not UTF-8: U+FFFD stands for other bytes, which edit_file keeps]"
	}
	return page, nil
}

func filePage(lines [][]byte, first, limit int) string {
	if first > max(len(lines), 1) {
		return fmt.Sprintf("[no line %d: the file has %d]", first, len(lines))
	}
	var page []byte
	last := first - 1
	for i, line := range lines[first-1:] {
		if i == limit || i > 0 && len(page)+len(line) > maxFilePageBytes {
			break
		}
		page = append(page, line...)
		last++
	}
	shown := py.DecodeReplace(page[:min(len(page), maxFilePageBytes)])
	if len(page) > maxFilePageBytes {
		shown += fmt.Sprintf("\n[line %d is cut at %d of %d bytes]\n", last, maxFilePageBytes, len(page))
	}
	if last < len(lines) {
		shown += fmt.Sprintf("[lines %d-%d of %d; go on with offset %d]", first, last, len(lines), last+1)
	}
	return shown
}

func listDir(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	full, err := readablePath(ctx, call, cmp.Or(args.Str("path"), "."))
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(full)
	if err != nil {
		return "", ospath.Error(err, full)
	}
	var lines []string
	for _, entry := range entries[:min(len(entries), maxDirEntries)] {
		line := py.DecodeReplace([]byte(entry.Name()))
		if ospath.IsDir(posixpath.Join(full, entry.Name())) {
			line += "/"
		}
		lines = append(lines, line)
	}
	if len(entries) > maxDirEntries {
		lines = append(lines, fmt.Sprintf("[and %d more]", len(entries)-maxDirEntries))
	}
	return cmp.Or(strings.Join(lines, "\n"), "[empty]"), nil
}

// shownText decodes and redacts a whole file, before a page or a line can cut a secret in two.
func shownText(call *agent.Call, content []byte) string {
	return call.Agent.Store.Redact(py.DecodeReplace(content))
}

func readRegular(full string) ([]byte, error) {
	if err := requireRegular(full); err != nil {
		return nil, err
	}
	file, err := os.Open(full)
	if err != nil {
		return nil, ospath.Error(err, full)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d bytes; use shell", ospath.Repr(full), maxFileBytes)
	}
	return content, ospath.Error(err, full)
}
