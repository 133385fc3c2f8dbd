// Package ops covers the machine, speech, installing and releasing. docs/tai/ops.md specifies it.
package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"regexp"
	"strings"
	"time"

	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
	"taidiff/port/py/shlex"
)

const (
	timeoutSeconds = 600
	maxOutputBytes = 64 << 10
)

var threeNumbers = regexp.MustCompile(`^[0-9]{1,11}( [0-9]{1,11}){2}$`)

// Port is what the agent does with the machine's own programs.
type Port struct {
	shell       *host.Shell
	transcriber string
	redactor    func() text.Redactor
}

// NewPort runs programs as the shell tool does.
func NewPort(h *host.Host) (*Port, error) {
	shell, err := host.NewShell(h)
	return &Port{shell: shell, transcriber: h.Env["TAI_TRANSCRIBER"]}, err
}

// WithRedactor gives the copy that one agent uses, which hides its secrets in what programs print.
func (p *Port) WithRedactor(redactor func() text.Redactor) *Port {
	return &Port{p.shell, p.transcriber, redactor}
}

// Sysinfo describes the machine, a fact on each line.
func (p *Port) Sysinfo(ctx context.Context, now time.Time) (string, error) {
	system, err := p.run(ctx, "uname", "uname -srm")
	if err != nil {
		return "", err
	}
	facts, err := p.run(ctx, "getconf", "getconf _NPROCESSORS_ONLN && getconf _PHYS_PAGES && getconf PAGESIZE")
	if err != nil {
		return "", err
	}
	words := py.Fields(facts)
	if !threeNumbers.MatchString(strings.Join(words, " ")) {
		return "", fmt.Errorf("getconf gave %s, not three numbers", py.Repr(facts))
	}
	var cpus, memory, pageSize big.Int
	cpus.SetString(words[0], 10)
	memory.SetString(words[1], 10)
	pageSize.SetString(words[2], 10)
	memory.Mul(&memory, &pageSize).Rsh(&memory, 20)
	moment := now.UTC().Format(time.DateTime)
	return fmt.Sprintf("system: %s\ncpus: %d\nmemory: %d MiB\ntime: %s UTC", system, &cpus, &memory, moment), nil
}

// Speak gives a WAV file.
func (p *Port) Speak(ctx context.Context, words, voice string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "tai-speech-")
	if err != nil {
		return nil, ospath.Error(err, os.TempDir())
	}
	defer os.RemoveAll(folder)
	path := posixpath.Join(folder, "speech.wav")
	if _, err := p.run(ctx, "espeak-ng", commandLine("espeak-ng", "-b", "1", "-v", voice, "-w", path, "--", words)); err != nil {
		return nil, err
	}
	sound, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, errors.New("espeak-ng made no sound")
	}
	return sound, ospath.Error(err, path)
}

// Listen gives what the user's transcriber prints for a sound file.
func (p *Port) Listen(ctx context.Context, path string) (string, error) {
	command := py.Strip(p.transcriber)
	if command == "" {
		return "", errors.New("no transcriber: set TAI_TRANSCRIBER to a command that prints the words of a sound file")
	}
	if !strings.Contains(command, "{file}") {
		command += " {file}"
	}
	return p.run(ctx, "the transcriber", strings.ReplaceAll(command, "{file}", shlex.Quote(path)))
}

// Install replaces the target in one step, so that a copy that is running is not disturbed.
func (p *Port) Install(program, target string) error {
	if ospath.IsDir(target) {
		return fmt.Errorf("%s is a folder", ospath.Repr(target))
	}
	folder, _ := posixpath.Split(target)
	if err := ospath.MakeDirs(folder, 0o777); err != nil {
		return err
	}
	if err := place(program, folder, target); err != nil {
		return fmt.Errorf("cannot install %s: %w", ospath.Repr(target), py.OSError(err))
	}
	return nil
}

func place(program, folder, target string) error {
	staged, err := os.CreateTemp(folder, ".install-")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	source, err := os.Open(program)
	if err == nil {
		defer source.Close()
		_, err = io.Copy(staged, source)
	}
	if err := cmp.Or(err, staged.Chmod(0o755), staged.Close()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), target)
}

// run gives the start of a command's stdout. A failure bears the name and what the command said.
func (p *Port) run(ctx context.Context, name, command string) (string, error) {
	stdout, stderr := newOutput(p.redactor), newOutput(p.redactor)
	code, err := p.shell.Run(ctx, command, nil, timeoutSeconds*time.Second, stdout, stderr)
	ending := fmt.Sprintf("failed with code %d", code)
	switch {
	case errors.Is(err, host.ErrTimedOut):
		ending = fmt.Sprintf("was killed after %d s", timeoutSeconds)
	case err != nil:
		return "", err
	case code == 0:
		return stdout.text(), nil
	}
	return "", fmt.Errorf("%s %s: %s", name, ending, cmp.Or(stderr.text(), stdout.text(), "it said nothing"))
}

func commandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shlex.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// output keeps one byte more of a redacted stream than it shows, to know that there was more.
type output struct {
	*text.RedactingWriter
	kept []byte
}

func newOutput(redactor func() text.Redactor) *output {
	o := &output{}
	o.RedactingWriter = text.NewRedactingWriter(redactor, func(piece string) {
		o.kept = append(o.kept, piece[:min(len(piece), maxOutputBytes+1-len(o.kept))]...)
	})
	return o
}

func (o *output) text() string {
	o.Finish()
	shown := py.Strip(py.DecodeReplace(o.kept[:min(len(o.kept), maxOutputBytes)]))
	if len(o.kept) > maxOutputBytes {
		return fmt.Sprintf("%s\n[cut at %d bytes]", shown, maxOutputBytes)
	}
	return shown
}
