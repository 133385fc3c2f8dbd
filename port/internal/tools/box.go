package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/terminal"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

// Files go in and out by commands inside the box, so a link there leads to nothing outside.
const (
	boxPutScript   = `mkdir -p -- "$(dirname -- "$1")" && cp -RTf -- /source "$1"`
	boxGetScript   = `test -f "$1" || { echo "it is not a regular file" >&2; exit 1; }; head -c "$2" < "$1"`
	boxResetScript = `chmod -R u+rwX /box; find /box -mindepth 1 -delete`
)

var errBoxNUL = errors.New("a command or a path cannot hold a NUL character")

type boxCall struct {
	*agent.Call
	args agent.Args
	box  *terminal.Box
}

// inBox makes a handler that tries the sandbox first, since its own failure would look like that of a command.
func inBox(handle func(boxCall, context.Context) (string, error)) agent.Handler {
	return func(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
		box, err := terminal.BoxPort.Of(call.Host)
		if err != nil {
			return "", err
		}
		if err := box.Prepare(); err != nil {
			return "", err
		}
		c := boxCall{call, args, box}
		if !box.Works.Load() {
			if _, err := c.quietly(ctx, box.Command("", ":"), "the box cannot start, so nothing was run"); err != nil {
				return "", err
			}
			box.Works.Store(true)
		}
		return handle(c, ctx)
	}
}

func (c boxCall) run(ctx context.Context) (string, error) {
	command := c.args.Str("command")
	if strings.Contains(command, "\x00") {
		return "", errBoxNUL
	}
	done, err := runLive(ctx, c.Call,
		commandSpec{line: c.box.Command("", command), timeout: c.args.Int("timeout", 0)}, nil, "")
	return done.envelope, err
}

func (c boxCall) put(ctx context.Context) (string, error) {
	path := c.args.Str("path")
	source, err := readablePath(ctx, c.Call, path)
	if err != nil {
		return "", err
	}
	if home := homeOf(c.Call); holdsPath(source, home) || holdsPath(home, source) {
		return "", errors.New("tai's own folder, with the vault, stays out of the box")
	}
	_, name := posixpath.Split(strings.TrimRight(path, "/"))
	copied := cmp.Or(c.args.Str("to"), name)
	if strings.Contains(copied, "\x00") {
		return "", errBoxNUL
	}
	_, err = c.quietly(ctx, c.box.Command(source, boxPutScript, copied), "cannot copy to "+py.Repr(copied)+" in the box")
	return fmt.Sprintf("copied %s to %s in the box", path, copied), err
}

func (c boxCall) get(ctx context.Context) (string, error) {
	path, to := c.args.Str("path"), c.args.Str("to")
	if strings.Contains(path, "\x00") {
		return "", errBoxNUL
	}
	file, err := fileTarget(c.Call, to)
	if err != nil {
		return "", err
	}
	content, err := c.quietly(ctx, c.box.Command("", boxGetScript, path, strconv.Itoa(maxFileBytes+1)),
		"cannot read "+py.Repr(path)+" in the box")
	if err != nil {
		return "", err
	}
	if len(content) > maxFileBytes {
		return "", fmt.Errorf("%s is larger than %d bytes", py.Repr(path), maxFileBytes)
	}
	action := fmt.Sprintf("writing %d bytes from the box to %s", len(content), file.label)
	if err := file.approve(ctx, c.Call, action); err != nil {
		return "", err
	}
	return fmt.Sprintf("wrote %d bytes to %s", len(content), to), file.write(content)
}

func (c boxCall) reset(ctx context.Context) (string, error) {
	_, err := c.quietly(ctx, c.box.Command("", boxResetScript), "cannot empty the box")
	return "the box is empty", err
}

// quietly gives the output of a command of our own.
func (c boxCall) quietly(ctx context.Context, line, failure string) ([]byte, error) {
	shell, err := shellPort.Of(c.Host)
	if err != nil {
		return nil, err
	}
	var stdout, stderr bytes.Buffer
	code, err := shell.Run(ctx, line, nil, defaultShellTimeout*time.Second, &stdout, &stderr)
	if code != 0 || errors.Is(err, host.ErrTimedOut) {
		reason, _, _ := strings.Cut(py.DecodeReplace(stderr.Bytes()), "\n")
		return nil, fmt.Errorf("%s: %s", failure, cmp.Or(reason, "it failed or ran out of time"))
	}
	return stdout.Bytes(), err
}
