// Package stage runs one conversation on one side, and observes it from outside.
//
// A Stage is a folder and a scripted model server. Each run lays out a fresh home and workspace at the same paths,
// serves the script at the same URL, lets the side act, and reads what it sent and what it left. So the two sides of
// a case run in turn on one Stage, and nothing has to be substituted before their bytes are compared.
// docs/conversations.md describes the channels.
package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/model"
)

const (
	defaultClock   = 1_700_000_000 // seconds since 1970
	defaultTimeout = 10 * time.Second
)

var (
	// ErrTimeout marks a command that was killed at its time limit.
	ErrTimeout = errors.New("timed out")
	// ErrFlood marks a command that wrote too much.
	ErrFlood = errors.New("too much output")
	// ErrUnsupported marks a script that cannot be given to this kind of side. It is no fault of the side.
	ErrUnsupported = errors.New("a command side cannot run this script")
)

// Config is what a project says about all its conversations.
type Config struct {
	Vars       map[string]string // expanded in one pass with {url}, {home}, {workspace} and, for commands, {prompt}
	Env        map[string]string // added for both sides; a command's env goes over it, and a script's over both
	Timeout    time.Duration     // for each run of a command
	Headers    []string          // request headers to compare exactly, even if clients set them
	Ignore     []string          // globs of paths, of "path:table" and of "header:name" that are not compared
	AuditTable string            // tables of this name go on the audit channel
	Bytecode   string            // a folder for the bytecode of Python commands, or "" to keep none
}

// Command is an unmodified program, started once for each turn unless it holds a Session. Its strings are templates.
type Command struct {
	Argv    []string
	Env     map[string]string
	Stdin   string
	Files   map[string]string // its own configuration, relative to the workspace or below {home}
	TTY     bool
	Timeout time.Duration // in place of the stage's, if not 0
	// Session starts one process for the whole conversation, and writes Stdin to it for each turn.
	Session bool
	// JoinTurns makes one text of the output of all turns, and keeps only the last exit code, as a session has them.
	JoinTurns bool
}

// Side is a worker or a command. Exactly one field is set.
type Side struct {
	// Converse sends $conversation and returns the reply's ok. It keeps its own time limit.
	Converse func(ctx context.Context, request wire.Object) (wire.Object, error)
	Command  *Command
}

// Observation is what one side did.
type Observation struct {
	// Channels holds the channels that this side has, in the order of cases.Channels.
	Channels wire.Object
	// Failures holds failed expectations and the server's problems, in words that do not vary between runs.
	Failures []string
	// Stderr is the end of what a command wrote there.
	Stderr string
	// Err is the side's own failure: the error of Converse, a wrapped ErrTimeout or ErrFlood, or the reason why a
	// later turn could not start.
	Err error
	// Crash names a signal that killed a command, and that the script did not send.
	Crash string
	// Blurred is set if a wait before a retry could not be judged, and another run may do better.
	Blurred bool
}

// An outcome is the part of an Observation that comes from the side itself.
type outcome struct {
	channels channelValues
	stderr   string
	failure  error
	crash    string
	blurred  bool
}

// A Stage is used by one goroutine at a time.
type Stage struct {
	dir      string
	config   Config
	server   *model.Server
	vars     map[string]string
	unexpand *strings.Replacer
}

// New returns a stage in dir, which must be new or empty, because every run clears it.
func New(dir string, c Config) (*Stage, error) {
	for _, glob := range c.Ignore {
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("ignore: %q is not a valid glob; check its brackets and braces", glob)
		}
	}
	dir, err := makeEmptyFolder(dir)
	if err != nil {
		return nil, err
	}
	server, err := model.Listen()
	if err != nil {
		return nil, err
	}
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	url := server.URL()
	home := filepath.Join(dir, homeFolder)
	workspace := filepath.Join(dir, workspaceFolder)
	vars := map[string]string{}
	maps.Copy(vars, c.Vars)
	maps.Copy(vars, map[string]string{"url": url, "home": home, "workspace": workspace})
	unexpand := strings.NewReplacer(url, "{url}", home, "{home}", workspace, "{workspace}")
	return &Stage{dir: dir, config: c, server: server, vars: vars, unexpand: unexpand}, nil
}

// makeEmptyFolder creates an empty folder, and returns its path as a side's getcwd will give it.
func makeEmptyFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	if len(entries) > 0 {
		return "", fmt.Errorf("the scratch folder %s is not empty", dir)
	}
	return filepath.EvalSymlinks(dir)
}

// URL returns the address of the scripted server.
func (s *Stage) URL() string { return s.server.URL() }

// Close stops the server and removes the stage's folder.
func (s *Stage) Close() error { return errors.Join(s.server.Close(), RemoveAll(s.dir)) }

// Run plays a valid, unexpanded script to a side. An error means that there is nothing to compare: the runner failed,
// ctx ended, a command cannot start, or ErrUnsupported. If keep is not empty, all that was compared is
// copied to that folder.
func (s *Stage) Run(ctx context.Context, side Side, script *cases.Script, keep string) (Observation, error) {
	if (side.Converse == nil) == (side.Command == nil) {
		return Observation{}, errors.New("a side is either a worker or a command")
	}
	// A process that outlived the last run may have written here since.
	if err := s.clear(); err != nil {
		return Observation{}, err
	}
	seen, err := s.observe(ctx, side, script.Expand(s.vars), keep)
	return seen, errors.Join(err, s.clear())
}

// observe does the work of Run in an empty folder, with an expanded script.
func (s *Stage) observe(ctx context.Context, side Side, script *cases.Script, keep string) (Observation, error) {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return Observation{}, err
	}
	defer root.Close()
	env, err := s.environment()
	if err != nil {
		return Observation{}, err
	}
	unscripted, err := s.layOut(root, script, side.Command)
	if err != nil {
		return Observation{}, err
	}

	session := s.server.Serve(script)
	result, err := s.runSide(ctx, side, script, env, session)
	record := session.Finish()
	seen := Observation{Stderr: result.stderr, Err: result.failure, Crash: result.crash, Blurred: result.blurred}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return seen, err
	}

	_ = os.Chmod(s.dir, 0o700) // If the side removed the folder, the snapshot shows that.
	snap, err := takeSnapshot(ctx, root, &s.config, soughtInFiles(script.Expect))
	if err != nil {
		return seen, fmt.Errorf("read what the side left: %w", err)
	}
	channels := s.observedChannels(record.Requests, snap, unscripted)
	maps.Copy(channels, result.channels)
	seen.Channels = channels.object()
	if script.Expect != nil && len(s.config.Headers) > 0 {
		channels[cases.Requests] = s.describeRequests(record.Requests, true)
	}
	check := checker{stage: s, channels: channels, record: record, snapshot: snap}
	for _, failure := range check.all(script.Expect) {
		seen.Failures = append(seen.Failures, s.unexpand.Replace(failure))
	}
	if keep == "" {
		return seen, nil
	}
	return seen, snap.keep(keep, record.Requests, seen.Channels)
}

// runSide lets the side act. The error is the runner's; the side's own failure is in the outcome.
func (s *Stage) runSide(
	ctx context.Context, side Side, script *cases.Script, env map[string]string, served *model.Session,
) (outcome, error) {
	if side.Command != nil {
		return s.runCommand(ctx, side.Command, script, env, served)
	}
	return s.runWorker(ctx, side, script, env)
}

// startTime returns what the side's clock shows when a script begins.
func startTime(script *cases.Script) time.Time {
	return time.Unix(int64(cmp.Or(script.Clock, defaultClock)), 0)
}

// environment returns the environment that both sides start from.
func (s *Stage) environment() (map[string]string, error) {
	env, err := Environment(s.dir)
	if err != nil {
		return nil, err
	}
	maps.Copy(env, model.Environment(s.vars["url"]))
	for name, value := range s.config.Env {
		env[name] = cases.Expand(value, s.vars)
	}
	return env, nil
}

// Unexpand returns v with this stage's paths and URL back as {home}, {workspace} and {url}. It can make different
// values equal, so it is for display and saving only.
func (s *Stage) Unexpand(v wire.Value) wire.Value {
	switch v := v.(type) {
	case string:
		return s.unexpand.Replace(v)
	case wire.Array:
		out := make(wire.Array, len(v))
		for i, item := range v {
			out[i] = s.Unexpand(item)
		}
		return out
	case wire.Object:
		out := make(wire.Object, len(v))
		for i, m := range v {
			out[i] = wire.Member{Key: s.unexpand.Replace(m.Key), Value: s.Unexpand(m.Value)}
		}
		return out
	}
	return v
}
