package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/ops"
	"taidiff/port/internal/ospath"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

const maxSpeechChars = 10_000

var (
	opsPort      = host.Port[*ops.Port]{Name: "ops", Wire: ops.NewPort}
	versionFiles = []string{"VERSION", "pyproject.toml", "package.json", "Cargo.toml"}
)

func withOps(handler func(context.Context, *ops.Port, *agent.Call, agent.Args) (string, error)) agent.Handler {
	return withPort(opsPort, func(ctx context.Context, port *ops.Port, call *agent.Call, args agent.Args) (string, error) {
		return handler(ctx, port.WithRedactor(call.Agent.Store.Redactor), call, args)
	})
}

func sysinfo(ctx context.Context, port *ops.Port, call *agent.Call, _ agent.Args) (string, error) {
	facts, err := port.Sysinfo(ctx, call.Host.Clock.Now())
	return facts + "\nworkspace: " + py.FSDecode(call.Host.Workspace), err
}

func speak(ctx context.Context, port *ops.Port, call *agent.Call, args agent.Args) (string, error) {
	words, voice, path := args.Str("text"), cmp.Or(args.Str("voice"), "en"), cmp.Or(args.Str("path"), "speech.wav")
	file, err := fileTarget(call, path)
	if err != nil {
		return "", err
	}
	if strings.Contains(words+voice, "\x00") || py.Len(words+voice) > maxSpeechChars {
		return "", fmt.Errorf("text and voice may have %d characters together, and no NUL", maxSpeechChars)
	}
	if err := file.approve(ctx, call, "writing speech to "+file.label); err != nil {
		return "", err
	}
	sound, err := port.Speak(ctx, words, voice)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("wrote %d bytes of speech to %s", len(sound), path), file.write(sound)
}

func listen(ctx context.Context, port *ops.Port, call *agent.Call, args agent.Args) (string, error) {
	full, err := existingFile(readablePath(ctx, call, args.Str("path")))
	if err != nil {
		return "", err
	}
	words, err := port.Listen(ctx, full)
	return cmp.Or(words, "[no speech]"), err
}

func install(ctx context.Context, port *ops.Port, call *agent.Call, args agent.Args) (string, error) {
	program, err := existingFile(fullPath(call, args.Str("path")))
	if err != nil {
		return "", err
	}
	_, ownName := posixpath.Split(program)
	name := cmp.Or(args.Str("name"), ownName)
	if strings.Contains(name, "/") || name == "." || name == ".." {
		return "", fmt.Errorf("%s is not a file name", py.Repr(name))
	}
	if !args.Has("prefix") && call.Host.Env["HOME"] == "" {
		return "", errors.New("HOME is not set; give a prefix")
	}
	prefix := cmp.Or(args.Str("prefix"), posixpath.Join(call.Host.Env["HOME"], ".local"))
	full, err := fullPath(call, posixpath.Join(prefix, "bin/"+name))
	if err != nil {
		return "", err
	}
	entry, err := entryTarget(call, full, full)
	if err != nil {
		return "", err
	}
	verb := "as"
	if entry.before != nil {
		verb = "over"
	}
	label, err := sourceLabel(call, args.Str("path"), program)
	if err != nil {
		return "", err
	}
	action := fmt.Sprintf("installing %s %s %s", label, verb, entry.label)
	if err := entry.approve(ctx, call, action); err != nil {
		return "", err
	}
	return "installed " + py.FSDecode(full), port.Install(program, full)
}

func release(ctx context.Context, port *ops.Port, call *agent.Call, args agent.Args) (string, error) {
	path := args.Str("file")
	if path == "" {
		first := slices.IndexFunc(versionFiles, func(name string) bool {
			_, err := existingFile(fullPath(call, name))
			return err == nil
		})
		if first < 0 {
			return "", fmt.Errorf("the workspace has none of %s; give a file", strings.Join(versionFiles, ", "))
		}
		path = versionFiles[first]
	}
	full, err := existingFile(readablePath(ctx, call, path))
	if err != nil {
		return "", err
	}
	file, err := fileTarget(call, path)
	if err != nil {
		return "", err
	}
	bump, err := bumpFile(full, args.Str("bump"))
	if err != nil {
		return "", err
	}
	action := fmt.Sprintf("releasing %s: changing %s, committing and tagging", bump.New, file.label)
	if err := file.approve(ctx, call, action); err != nil {
		return "", err
	}
	commit, err := port.Release(ctx, full, bump, call.Host.Clock.Now(), call.Host.UI.Note)
	return fmt.Sprintf("released %s, after %s: commit %s, tag v%[1]s. Nothing was pushed.", bump.New, bump.Old, commit), err
}

func bumpFile(full, part string) (ops.Bump, error) {
	content, err := os.ReadFile(full)
	if err != nil {
		return ops.Bump{}, ospath.Error(err, full)
	}
	decoded, err := py.Decode(content)
	if err != nil {
		return ops.Bump{}, err
	}
	return ops.BumpVersion(decoded, part)
}

// existingFile passes on a path from fullPath or readablePath, if it is that of a regular file.
func existingFile(full string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	info, err := os.Stat(full)
	if err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", ospath.Repr(full))
	}
	return full, ospath.Error(err, full)
}
