package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	maxEditedBytes = 4 * maxFileBytes
	replacement    = "\ufffd" // what the model sees for bytes that are not UTF-8
)

func writeFile(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	file, err := fileTarget(call, args.Str("path"))
	if err != nil {
		return "", err
	}
	content := args.Str("content")
	old, err := readRegular(file.full)
	if err == nil || file.before == nil {
		showChange(call, file.path, string(old), content)
	} else {
		call.Host.UI.Note(py.Repr(file.path) + ": this replaces old bytes that cannot be shown")
	}
	result, warning := fmt.Sprintf("wrote %d bytes to %s", len(content), file.path), encodingWarning(string(old), content)
	if warning != "" {
		call.Host.UI.Note(py.Repr(file.path) + ": " + warning)
		result += "\n[" + warning + "]"
	}
	if err := file.approve(ctx, call, fmt.Sprintf("writing %d bytes to %s", len(content), file.label)); err != nil {
		return "", err
	}
	if err := refusePlaceholders(call, string(old), content); err != nil {
		return "", err
	}
	return result, file.write([]byte(content))
}

func encodingWarning(old, content string) string {
	switch {
	case !utf8.ValidString(old):
		return "the old bytes are not UTF-8, and the new ones are"
	case adds(old, content, replacement):
		return "the new text holds U+FFFD, which may stand for bytes that were not UTF-8"
	}
	return ""
}

// editFile tells the model nothing of the file before the edit is approved.
func editFile(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	file, err := fileTarget(call, args.Str("path"))
	if err != nil {
		return "", err
	}
	read, readErr := readRegular(file.full)
	content := string(read)
	from, to := inLineEnds(content, args.Str("old"), args.Str("new"))
	count := strings.Count(content, from)
	applies := count == 1 || count > 1 && args.Bool("replace_all")
	fits := len(content)+count*(len(to)-len(from)) <= maxEditedBytes
	changed := content
	if applies && fits {
		changed = strings.ReplaceAll(content, from, to)
	}
	damage := refuseDamage(call, content, changed, from)
	if applies && fits && damage == nil {
		if canDiff(content, changed) {
			showChange(call, file.path, content, changed)
		} else {
			showChange(call, file.path, from+"\n", to+"\n")
		}
	}
	if err := file.approve(ctx, call, "editing "+file.label); err != nil {
		return "", err
	}
	switch {
	case readErr != nil:
		return "", readErr
	case count == 0:
		return "", fmt.Errorf("'old' does not occur in %s", file.path)
	case !applies:
		return "", fmt.Errorf("'old' occurs %d times in %s; give more of it, or set replace_all", count, file.path)
	case !fits:
		return "", fmt.Errorf("that would make %s larger than %d bytes; use shell", file.path, maxEditedBytes)
	}
	if err := cmp.Or(refusePlaceholders(call, content, changed), damage); err != nil {
		return "", err
	}
	return fmt.Sprintf("replaced %d in %s", count, file.path), file.write([]byte(changed))
}

// inLineEnds turns the LF of an edit into CRLF where the file has that. An edit that names a CR is taken as it is.
func inLineEnds(content, from, to string) (string, string) {
	withCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace
	if strings.Contains(from, "\r") || !strings.Contains(content, withCRLF(from)) {
		return from, to
	}
	mostlyCRLF := 2*strings.Count(content, "\r\n") > strings.Count(content, "\n")
	if mostlyCRLF || !strings.Contains(content, from) {
		return withCRLF(from), withCRLF(to)
	}
	return from, to
}

// refuseDamage refuses an edit that would spoil bytes which the model has not seen as they are.
func refuseDamage(call *agent.Call, old, changed, replaced string) error {
	known, err := call.Agent.Store.KnownSecrets()
	if err != nil {
		return err
	}
	for _, secret := range known {
		if adds(changed, old, secret.Value) && !strings.Contains(replaced, secret.Value) {
			return fmt.Errorf("that would change a part of the secret %s; give more of the text around it", secret.Name)
		}
	}
	isASCII := func(r rune) bool { return r < utf8.RuneSelf }
	hasNoUTF8 := strings.TrimFunc(strings.ToValidUTF8(old, ""), isASCII) == ""
	if !utf8.ValidString(old) && hasNoUTF8 && strings.TrimFunc(strings.ToValidUTF8(changed, ""), isASCII) != "" {
		return errors.New("that would put UTF-8 into a file of another encoding; keep to ASCII, or use shell")
	}
	return nil
}

// refusePlaceholders refuses to write text as it was shown, with a mask for a secret or U+FFFD for a byte.
func refusePlaceholders(call *agent.Call, old, changed string) error {
	known, err := call.Agent.Store.KnownSecrets()
	if err != nil {
		return err
	}
	for _, secret := range append(known, text.Secret{Name: text.TypedName}) {
		mask := text.Mask(secret.Name)
		values := func(content string) int {
			return strings.Count(shownText(call, []byte(content)), mask) - strings.Count(content, mask)
		}
		// The old file may spell the mask out too, so that the number of masks alone proves nothing.
		if adds(old, changed, mask) || strings.Contains(changed, mask) && values(changed) < values(old) {
			return fmt.Errorf("that would overwrite the secret %s with its mask, or copy only the mask; "+
				"use edit_file around it, or shell", secret.Name)
		}
	}
	if !utf8.ValidString(old) && adds(old, changed, replacement) {
		return errors.New("that would put U+FFFD for bytes that are not UTF-8; use edit_file around them, or shell")
	}
	return nil
}

func adds(old, changed, piece string) bool {
	return strings.Count(changed, piece) > strings.Count(old, piece)
}
