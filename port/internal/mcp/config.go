// Package mcp reaches the tools of other programs by the Model Context Protocol. docs/tai/mcp.md specifies it.
package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/shlex"
)

const namePattern = `[A-Za-z_][A-Za-z0-9_]*`

var (
	variableName = regexp.MustCompile(`^` + namePattern + `$`)
	variableUse  = regexp.MustCompile(`\$\{(` + namePattern + `)(:-[^}]*)?\}`)
)

// Server is a server as the file has it. Variables are expanded only at the start, so their values are not shown.
type Server struct {
	Name string
	Argv []string
	Env  *py.Dict // of strings
}

// CommandLine spells the server as a shell command.
func (s Server) CommandLine() string {
	var words []string
	for name, value := range s.Env.All() {
		words = append(words, name+"="+shlex.Quote(value.(string)))
	}
	for _, word := range s.Argv {
		words = append(words, shlex.Quote(word))
	}
	return strings.Join(words, " ")
}

// Entries gives each server's entry in a .mcp.json unchecked, so that a bad one does not spoil the others.
func Entries(content string) (*py.Dict, error) {
	config, err := text.LoadJSON(strings.TrimPrefix(content, "\ufeff"))
	if err != nil {
		return nil, fmt.Errorf(".mcp.json is not valid JSON: %w", err)
	}
	found := text.Member[*py.Dict](config, "mcpServers")
	if found == nil {
		return nil, errors.New(".mcp.json must hold an object 'mcpServers'")
	}
	entries := py.NewDict()
	for name, entry := range found.All() {
		entries.Set(text.WellFormed(name), entry)
	}
	return entries, nil
}

// NewServer checks one of Entries.
func NewServer(name string, entry any) (Server, error) {
	server := Server{Name: name, Env: py.NewDict()}
	if kind := text.Member[any](entry, "type"); kind != nil && kind != "stdio" || text.Member[any](entry, "url") != nil {
		return server, server.failure("is not a stdio server, the only kind that is supported")
	}
	command, ok := argument(text.Member[any](entry, "command"))
	if !ok || command == "" {
		return server, server.failure("needs a 'command'")
	}
	server.Argv = []string{command}
	args, ok := optional[[]any](entry.(*py.Dict), "args")
	for _, arg := range args {
		s, valid := argument(arg)
		server.Argv = append(server.Argv, s)
		ok = ok && valid
	}
	if !ok {
		return server, server.failure("needs 'args' to be a list of strings")
	}
	env, ok := optional[*py.Dict](entry.(*py.Dict), "env")
	for key, value := range env.All() {
		s, valid := argument(value)
		server.Env.Set(key, s)
		ok = ok && valid && variableName.MatchString(key)
	}
	if !ok {
		return server, server.failure("needs 'env' to map variable names to strings")
	}
	return server, nil
}

// ExpandVariables replaces ${NAME} and ${NAME:-default} in one pass.
func ExpandVariables(s string, env map[string]string) (string, error) {
	var err error
	expanded := variableUse.ReplaceAllStringFunc(s, func(use string) string {
		name, otherwise, hasDefault := strings.Cut(use[2:len(use)-1], ":-")
		value, set := env[name]
		if !set && !hasDefault && err == nil {
			err = fmt.Errorf(".mcp.json uses the variable %s, which is not set", name)
		}
		return cmp.Or(value, otherwise)
	})
	return expanded, err
}

func (s Server) failure(format string, args ...any) error {
	return fmt.Errorf("MCP server %s %s", py.Repr(s.Name), fmt.Sprintf(format, args...))
}

// optional gives a member, and whether it is either absent or a T.
func optional[T any](entry *py.Dict, key string) (T, bool) {
	value, present := entry.Get(key)
	typed, ok := value.(T)
	return typed, ok || !present
}

// argument gives a value as a string, and whether a program can be given it.
func argument(value any) (string, bool) {
	s, ok := value.(string)
	return text.WellFormed(s), ok && !strings.Contains(s, "\x00")
}
