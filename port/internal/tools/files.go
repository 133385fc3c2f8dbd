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

	"taidiff/port/internal/agent"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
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
	content = []byte(shownText(call, content))
	return filePage(slices.Collect(bytes.Lines(content)), max(args.Int("offset", 1), 1), args.Int("limit", math.MaxInt)), nil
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

func writeFile(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	path, content := args.Str("path"), args.Str("content")
	full, err := fullPath(call, path)
	if err != nil {
		return "", err
	}
	showChange(call, path, func([]byte) []byte { return []byte(content) })
	if err := call.Host.Approval.Require(ctx, fmt.Sprintf("writing %d bytes to %s", len(content), py.Repr(path))); err != nil {
		return "", err
	}
	if err := keepSecretsInFile(call, full, content); err != nil {
		return "", err
	}
	folder, _ := ospath.Split(full)
	if err := ospath.MakeDirs(folder, 0o777); err != nil {
		return "", err
	}
	return fmt.Sprintf("wrote %d bytes to %s", len(content), path), writeRegular(full, []byte(content))
}

func editFile(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	path, old := args.Str("path"), []byte(args.Str("old"))
	full, err := fullPath(call, path)
	if err != nil {
		return "", err
	}
	showChange(call, path, func(content []byte) []byte {
		if args.Bool("replace_all") || bytes.Count(content, old) == 1 {
			return bytes.ReplaceAll(content, old, []byte(args.Str("new")))
		}
		return content
	})
	if err := call.Host.Approval.Require(ctx, "editing "+py.Repr(path)); err != nil {
		return "", err
	}
	content, err := readRegular(full)
	if err != nil {
		return "", err
	}
	count := bytes.Count(content, old)
	if count == 0 {
		return "", fmt.Errorf("'old' does not occur in %s", path)
	}
	if count > 1 && !args.Bool("replace_all") {
		return "", fmt.Errorf("'old' occurs %d times in %s; give more of it, or set replace_all", count, path)
	}
	content = bytes.ReplaceAll(content, old, []byte(args.Str("new")))
	return fmt.Sprintf("replaced %d in %s", count, path), writeRegular(full, content)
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
		if ospath.IsDir(ospath.Join(full, entry.Name())) {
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
	return call.Agent.Store.RedactText(py.DecodeReplace(content))
}

// keepSecretsInFile refuses to write back a file as it was shown, which would put a mask where a value is.
func keepSecretsInFile(call *agent.Call, full, content string) error {
	known, err := call.Agent.Store.KnownSecrets()
	if info, statErr := os.Stat(full); err != nil || statErr != nil || !info.Mode().IsRegular() {
		return err
	}
	for _, secret := range known {
		if !strings.Contains(content, text.Mask(secret.Name)) {
			continue
		}
		old, err := readRegular(full)
		if err != nil {
			return err
		}
		if bytes.Contains(old, []byte(secret.Value)) {
			return fmt.Errorf("that would overwrite the secret %s with its mask; use edit_file around it", secret.Name)
		}
	}
	return nil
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

func writeRegular(full string, content []byte) error {
	if err := requireRegular(full); err != nil {
		return err
	}
	return ospath.Error(os.WriteFile(full, content, 0o666), full)
}
