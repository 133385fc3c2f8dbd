package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

const captureFormat = 1

// recordAndCut writes the record of two redacted streams, and gives them as the model should see them.
func recordAndCut(
	call *agent.Call, started time.Time, code int, stdout, stderr string,
) (cutOut, cutErr string, err error) {
	record, err := writeCapture(call, py.NewDict(
		"format", captureFormat,
		"stdout", stdout,
		"stderr", stderr,
		"exit_code", code,
		"started_at", started.UTC().Format(time.RFC3339),
		"ended_at", call.Host.Clock.Now().UTC().Format(time.RFC3339),
	))
	if err != nil {
		return "", "", fmt.Errorf("it ended with code %d, but its output cannot be recorded: %w", code, err)
	}
	return text.SpillCut(stdout, "stdout", record, text.HeadBytes, text.TailBytes),
		text.SpillCut(stderr, "stderr", record, text.HeadBytes, text.TailBytes), nil
}

// spillResult gives a tool's result, redacted. A long one is recorded and cut as a command's stdout is.
func spillResult(call *agent.Call, result string) (string, error) {
	result = call.Agent.Store.Redact(text.WellFormed(result))
	if len(result) <= text.HeadBytes+text.TailBytes {
		return result, nil
	}
	result, _, err := recordAndCut(call, call.Host.Clock.Now(), 0, result, "")
	return result, err
}

func writeCapture(call *agent.Call, fields *py.Dict) (record string, err error) {
	home, err := call.Host.Home()
	if err != nil {
		return "", err
	}
	folder, err := newCaptureFolder(call, home)
	if err != nil {
		return "", err
	}
	body, err := py.Encoder{Unicode: true}.Dumps(fields)
	if err != nil {
		return "", err
	}
	record = folder + "/output.json"
	path := posixpath.Join(home, record)
	if err := os.WriteFile(path+".tmp", []byte(body+"\n"), 0o600); err != nil {
		return "", ospath.Error(err, path+".tmp")
	}
	return record, ospath.Error(os.Rename(path+".tmp", path), path)
}

// newCaptureFolder makes a folder that no other capture has, even if the call's id or the call itself repeats.
func newCaptureFolder(call *agent.Call, home string) (string, error) {
	parent := ""
	for _, segment := range []string{"steps", text.SpillSegment(call.Agent.ID), fmt.Sprintf("%03d", call.Step), "tools"} {
		parent += segment + "/"
		if err := os.Mkdir(posixpath.Join(home, parent), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", ospath.Error(err, posixpath.Join(home, parent))
		}
	}
	first := parent + text.SpillSegment(call.Agent.Store.Redact(call.ID))
	for folder, n := first, 2; ; folder, n = fmt.Sprintf("%s+%d", first, n), n+1 {
		if err := os.Mkdir(posixpath.Join(home, folder), 0o700); !errors.Is(err, fs.ErrExist) {
			return folder, ospath.Error(err, posixpath.Join(home, folder))
		}
	}
}

func readToolOutput(_ context.Context, call *agent.Call, args agent.Args) (string, error) {
	address, err := text.SpillAddress(args.Str("address"))
	if err != nil {
		return "", err
	}
	if ours := text.SpillSegment(call.Agent.ID); address.AgentID != ours {
		return "", fmt.Errorf("that capture belongs to agent %s; %s can read only its own",
			py.Repr(address.AgentID), py.Repr(ours))
	}
	home, err := call.Host.Home()
	if err != nil {
		return "", err
	}
	stream, err := readCapturedStream(posixpath.Join(home, address.Record), address.Stream)
	if err != nil {
		return "", err
	}
	// A secret may have been stored since, and the edge of a page could cut it in two.
	page, banner, err := text.SpillPage(call.Agent.Store.Redact(stream), address)
	return text.Envelope(0, page, banner), err
}

func readCapturedStream(path, name string) (string, error) {
	if strings.Contains(path, "\x00") {
		return "", fmt.Errorf("no capture record can be read at %s: the path holds a NUL character", ospath.Repr(path))
	}
	if err := requireRegular(path); err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("no capture record can be read: %w", ospath.Error(err, path))
	}
	var record any
	body, err := py.Decode(data)
	if err == nil {
		record, err = text.LoadJSON(body)
	}
	if err != nil {
		return "", fmt.Errorf("%s is not a capture record: %w", ospath.Repr(path), err)
	}
	stream, ok := text.Member[any](record, name).(string)
	if !ok {
		return "", fmt.Errorf("%s is not a capture record: it has no %s", ospath.Repr(path), name)
	}
	if version, given := record.(*py.Dict).Get("format"); given && py.Dumps(version) != py.Dumps(captureFormat) {
		return "", fmt.Errorf("%s has format %s, and this tai knows only %d",
			ospath.Repr(path), py.Dumps(version), captureFormat)
	}
	return text.WellFormed(stream), nil
}
