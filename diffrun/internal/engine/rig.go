package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/stage"
	"taidiff/diffrun/internal/worker"
)

type side int

const (
	ref side = iota
	port
)

var bothSides = [2]side{ref, port}

func (s side) String() string { return [2]string{"ref", "port"}[s] }
func (s side) long() string   { return [2]string{"reference", "port"}[s] }

func (s *Session) side(which side) project.Side {
	return [2]project.Side{s.Project.Reference, s.Project.Port}[which]
}

// answer is what one side made of one case.
type answer struct {
	// value is a function's reply, or a conversation's channels.
	value    wire.Object
	unbound  string // why the side cannot run the case
	fault    *worker.Fault
	failures []string // of expectations
	stderr   string
}

func (a answer) returned() bool {
	return a.fault == nil && a.unbound == "" && a.value.Get("error") == nil
}

// rig is one job's pair of sides. Both have the same folder, so that a path in an answer is the same path.
type rig struct {
	*Session
	dir     string
	workers map[workerKey]*worker.Worker
	stage   *stage.Stage
}

// A twin above 0 is a further process of the same side, with another hash seed, to compare the side with itself.
type workerKey struct {
	side         side
	conversation bool
	twin         int
}

// rig returns the rig of a job. It is not safe for concurrent use.
func (s *Session) rig(job int) *rig {
	for len(s.rigs) <= job {
		dir := filepath.Join(s.scratch, fmt.Sprintf("%04d", len(s.rigs)))
		s.rigs = append(s.rigs, &rig{Session: s, dir: dir, workers: map[workerKey]*worker.Worker{}})
	}
	return s.rigs[job]
}

func (r *rig) close() error {
	for _, w := range r.workers {
		w.Close()
	}
	if r.stage == nil {
		return nil
	}
	return r.stage.Close()
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// limit is the project's time for one case.
func (s *Session) limit(conversation bool) time.Duration {
	if conversation {
		return seconds(s.Project.Conversation.Timeout)
	}
	return seconds(s.Project.Timeout)
}

func (r *rig) worker(which side, conversation bool, twin int) (*worker.Worker, error) {
	key := workerKey{which, conversation, twin}
	if w := r.workers[key]; w != nil {
		return w, nil
	}
	config, dir := r.side(which), filepath.Join(r.dir, "workers")
	env, err := stage.Environment(dir)
	if err != nil {
		return nil, err
	}
	env["PYTHONHASHSEED"] = strconv.Itoa(twin)
	spec := worker.Spec{Name: "the " + which.long() + "'s worker", Env: r.environ(env, config.Env), Dir: dir}
	if config.BuiltIn() {
		settings, err := json.Marshal(map[string]any{
			"module": config.Module, "adapter": config.Adapter, "allow": append([]string{}, config.Allow...),
			"scratch": r.dir, "cache": filepath.Join(r.scratch, "cache"), "conversations": conversation, "cover": r.Cover && which == ref && twin == 0,
		})
		if err != nil {
			return nil, err
		}
		spec.Argv = []string{r.pythons[which], "-s", "-B", project.WorkerScript(r.scratch), string(settings)}
	} else {
		spec.Argv = r.argv(config.Worker)
	}
	r.workers[key] = worker.New(spec, r.limit(conversation))
	return r.workers[key], nil
}

// attempt says how to run a case on one side.
type attempt struct {
	twin  int
	limit time.Duration // 0 for the project's
	keep  string        // a folder for both sides' files, or ""
}

// both runs one case on each side in turn.
func (r *rig) both(ctx context.Context, su *suite, c cases.Case, how attempt) (answers [2]answer, err error) {
	for _, which := range bothSides {
		if answers[which], err = r.one(ctx, su, c, which, how); err != nil {
			break
		}
	}
	return answers, err
}

func (r *rig) one(ctx context.Context, su *suite, c cases.Case, which side, how attempt) (answer, error) {
	var w *worker.Worker
	if r.side(which).Command == nil {
		var err error
		if w, err = r.worker(which, c.Script != nil, how.twin); err != nil {
			return answer{}, err
		}
		if w.Limit = r.limit(c.Script != nil); how.limit > 0 {
			w.Limit = min(w.Limit, how.limit)
		}
		w.Stderr()
	}
	if c.Script != nil {
		return r.converse(ctx, w, c.Script, which, how)
	}
	reply, err := w.Call(ctx, worker.Call{Fn: su.fn(which), Input: wire.Encode(c.Input())})
	return answerOf(reply, c), err
}

// workerErrors are error types that the built-in worker gives for itself. They are no answer of the function's.
var workerErrors = []string{"GuardRefusal", "Untransportable", "WorkerError"}

func answerOf(reply worker.Reply, c cases.Case) answer {
	a := answer{value: reply.Body, fault: reply.Fault}
	switch kind, message := reply.Error(); {
	case reply.Unbound && reply.Why != "":
		a.unbound = "unbound: " + reply.Why
	case reply.Unbound:
		a.unbound = "unbound"
	case slices.Contains(workerErrors, kind):
		a.fault = &worker.Fault{What: "stopped the call: " + message}
	case c.Want != nil && a.fault == nil && !wire.Equal(c.Want, reply.Body.Without("args").Without("kwargs")):
		a.failures = []string{fmt.Sprintf("want %.200s, got %.200s", wire.Indent(c.Want, 0), wire.Indent(reply.Body, 0))}
	}
	return a
}

type unboundError string

func (e unboundError) Error() string { return string(e) }

func (r *rig) converse(ctx context.Context, w *worker.Worker, script *cases.Script, which side, how attempt) (answer, error) {
	if r.stage == nil {
		c := r.Project.Conversation
		var err error
		r.stage, err = stage.New(filepath.Join(r.dir, "stage"), stage.Config{
			Vars: r.vars, Env: c.Env, Timeout: r.limit(true), Headers: c.Headers, Ignore: c.Ignore, AuditTable: c.AuditTable,
		})
		if err != nil {
			return answer{}, err
		}
	}
	var actor stage.Side
	if config := r.side(which); w == nil {
		argv := append([]string{r.program(config.Command[0])}, config.Command[1:]...)
		actor.Command = &stage.Command{Argv: argv, Env: config.Env, Stdin: config.Stdin, Files: config.Files, TTY: config.TTY, Timeout: how.limit}
	} else {
		actor.Converse = func(ctx context.Context, request wire.Object) (wire.Object, error) {
			return r.ask(ctx, w, request, config.Env)
		}
	}
	keep := how.keep
	if keep != "" {
		keep = filepath.Join(keep, which.String())
	}
	seen, err := r.stage.Run(ctx, actor, script, keep)
	a := answer{value: seen.Channels, failures: seen.Failures, stderr: seen.Stderr}
	unbound, isUnbound := errors.AsType[unboundError](seen.Err)
	switch {
	case errors.Is(err, stage.ErrUnsupported):
		return answer{unbound: err.Error()}, nil
	case err != nil:
		return a, fmt.Errorf("the %s: %w", which.long(), err)
	case isUnbound:
		return answer{unbound: string(unbound)}, nil
	case seen.Err != nil && w == nil:
		a.fault = &worker.Fault{Timeout: errors.Is(seen.Err, stage.ErrTimeout), What: "was stopped: " + seen.Err.Error(), Stderr: seen.Stderr}
	case w == nil:
		for _, exit := range array(seen.Channels, "exit") {
			if signal, killed := exit.(string); killed {
				a.fault = &worker.Fault{What: "ended: " + signal, Stderr: seen.Stderr}
			}
		}
	case seen.Err != nil:
		// A worker that cannot start wraps a Fault too, but ends the run.
		if a.fault, _ = seen.Err.(*worker.Fault); a.fault == nil { //nolint:errorlint
			return a, seen.Err
		}
	}
	return a, ctx.Err()
}

// ask sends $conversation. Its env replaces the worker's, so the side's own settings go into it.
func (r *rig) ask(ctx context.Context, w *worker.Worker, request wire.Object, own map[string]string) (wire.Object, error) {
	env, _ := request.Get("env").(wire.Object)
	vars := map[string]string{}
	for _, name := range []string{"url", "home", "workspace"} {
		vars[name], _ = request.Get(name).(string)
	}
	for name, value := range r.vars {
		vars[name] = value
	}
	for name, value := range own {
		env = env.With(name, cases.Expand(value, vars))
	}
	reply, err := w.Call(ctx, worker.NewCall("$conversation", request.With("env", env)))
	a := answerOf(reply, cases.Case{})
	ok, isObject := a.value.Get("ok").(wire.Object)
	switch kind, message := reply.Error(); {
	case err != nil:
		return nil, err
	case a.fault != nil:
		return nil, a.fault
	case a.unbound != "":
		return nil, unboundError("$conversation is " + a.unbound)
	case kind != "":
		time.Sleep(10 * time.Millisecond) // The traceback is still on its way.
		return nil, &worker.Fault{What: fmt.Sprintf("raised %s: %s", kind, message), Stderr: w.Stderr()}
	case !isObject:
		return nil, &worker.Fault{What: "answered $conversation with something that is no object"}
	}
	return ok, nil
}
