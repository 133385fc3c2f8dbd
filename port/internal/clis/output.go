// Package clis runs other agents' command-line programs, headless. docs/tai/cli-runners.md specifies it.
package clis

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const (
	noEnding     = "its output has no final event"
	noReason     = "it gave no reason"
	maxCountBits = 32
)

// identifier is a session id or a model's name. It goes on a command line, where it must not pass for an option.
var identifier = regexp.MustCompile(`^[A-Za-z0-9][!-~]{0,199}$`)

// Output is what a program printed. The run succeeded if Error is empty. InputTokens includes cached ones.
type Output struct {
	Text, Session, Error      string
	InputTokens, OutputTokens int64
}

func (o *Output) noteSession(found string) {
	if identifier.MatchString(found) {
		o.Session = found
	}
}

// fail takes the first reason that is not empty.
func (o *Output) fail(reasons ...string) { o.Error = cmp.Or(cmp.Or(reasons...), noReason) }

// events gives the one object that is the whole output, or else each line that is an object.
func events(stdout string) []*py.Dict {
	if whole := object(stdout); whole != nil {
		return []*py.Dict{whole}
	}
	var found []*py.Dict
	for line := range strings.Lines(stdout) {
		if event := object(line); event != nil {
			found = append(found, event)
		}
	}
	return found
}

func object(s string) *py.Dict {
	if !strings.HasPrefix(strings.TrimLeft(s, " \t\r\n"), "{") {
		return nil
	}
	value, err := text.LoadJSON(s)
	if err != nil {
		return nil
	}
	return value.(*py.Dict)
}

// member follows keys that are joined by dots, and gives the zero T if one is missing or it finds no T.
func member[T any](value any, path string) T {
	for key := range strings.SplitSeq(path, ".") {
		value = text.Member[any](value, key)
	}
	typed, _ := value.(T)
	return typed
}

func str(value any, path string) string { return member[string](value, path) }

// count adds up those members that are plausible counts.
func count(value any, paths ...string) (sum int64) {
	for _, path := range paths {
		if n := member[*big.Int](value, path); n != nil && n.Sign() >= 0 && n.BitLen() <= maxCountBits {
			sum += n.Int64()
		}
	}
	return sum
}
