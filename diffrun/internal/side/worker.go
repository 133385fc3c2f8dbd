package side

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/stage"
	"taidiff/diffrun/internal/worker"
)

// reservedErrors are the error types in which a worker reports its own trouble. They are not the function's answer.
var reservedErrors = []string{"GuardRefusal", "Untransportable", "WorkerError"}

// workerSide is a program that speaks the worker protocol. It has one process for each kind of work.
type workerSide struct {
	opaque
	pair     *Pair
	role     compare.Role
	instance int
	config   project.Side
	argv     func(Work) []string
	workers  map[Work]*worker.Worker

	// These are about the process for Calls.
	folder        *stage.Folder
	hasEffects    map[string]knowledge        // by function
	beforeRestart func(context.Context) error // optional
}

func newWorkerSide(pair *Pair, role compare.Role, instance int, argv func(Work) []string) *workerSide {
	return &workerSide{
		pair: pair, role: role, instance: instance, config: pair.launcher.Project.Side(role),
		argv: argv, workers: map[Work]*worker.Worker{}, hasEffects: map[string]knowledge{},
	}
}

func (s *workerSide) Close() {
	for _, w := range s.workers {
		w.Close()
	}
}

func (s *workerSide) worker(work Work) (*worker.Worker, error) {
	if w := s.workers[work]; w != nil {
		return w, nil
	}
	l := s.pair.launcher
	dir := s.pair.workerFolder(s.role, s.instance, work)
	env, err := stage.Environment(dir)
	if err != nil {
		return nil, err
	}
	env["PYTHONHASHSEED"] = strconv.Itoa(s.instance)
	limit := l.Project.Timeout
	if work == Conversations {
		limit = l.Project.Conversation.Timeout
	}
	folder := stage.NewFolder(dir)
	spec := worker.Spec{
		Name: "the " + s.role.Noun() + "'s worker", Argv: s.argv(work), Env: l.environ(env, s.config.Env),
		Dir: folder.Workspace(), Own: filepath.Base(dir), Alias: workerFolderAlias, BeforeStart: folder.Clear,
	}
	if work == Calls {
		s.folder = folder
		spec.AfterStart = folder.Adopt
		spec.OfferStdout = true
	}
	w := worker.New(spec, limit.Duration())
	w.Memo = &s.pair.memo
	s.workers[work] = w
	return w, nil
}

// workerFolderAlias stands for the name of a worker's folder in all that the worker gives. The sides need folders of
// their own, or one would read the other's files, and yet a path in an answer must be the same on each.
const workerFolderAlias = "diffrun-side-0000"

// workerFolder returns the folder of one process. Its name is as long as workerFolderAlias.
func (p *Pair) workerFolder(role compare.Role, instance int, work Work) string {
	return filepath.Join(p.dir, fmt.Sprintf("diffrun-side-%c%d%02d", role[0], work, instance))
}

func (s *workerSide) Identify(ctx context.Context, work Work) (Identity, error) {
	id, err := s.hello(ctx, work, s.pair.launcher.identifyProgram(s.config.Worker))
	id.Programs = slices.Concat(id.Sources, id.Programs) // The files that it names may have been built here too.
	id.Sources = nil
	return id, err
}

// hello starts a process, and adds what it says of itself to id.
func (s *workerSide) hello(ctx context.Context, work Work, id Identity) (Identity, error) {
	w, err := s.worker(work)
	if err != nil {
		return id, err
	}
	hello, err := w.Hello(ctx)
	id.Python = text(hello, "python")
	id.SQLite = text(hello, "sqlite")
	id.Notice = text(hello, "notice")
	id.Sources = texts(array(hello, "files"))
	return id, err
}

func answerOf(reply worker.Reply) compare.Answer {
	a := compare.Answer{Value: reply.Body}
	kind, message := reply.Error()
	switch {
	case reply.Fault != nil:
		a.Fault = workerFault(reply.Fault)
	case reply.Unbound:
		a.Refusal = &compare.Refusal{What: "unbound", Why: reply.Why}
	case slices.Contains(reservedErrors, kind):
		a.Fault = newFault("stopped the call: "+message, "")
	}
	return a
}

func (s *workerSide) Converse(ctx context.Context, script *cases.Script, how Attempt) (compare.Answer, error) {
	w, err := s.worker(Conversations)
	if err != nil {
		return compare.Answer{}, err
	}
	w.Limit = how.Limit
	w.Stderr() // What earlier conversations printed must not show with a fault of this one.
	var reply compare.Answer
	converse := func(ctx context.Context, request wire.Object) (wire.Object, error) {
		var err error
		reply, err = s.requestConversation(ctx, w, request)
		result, _ := reply.Value.Get("ok").(wire.Object)
		return result, err
	}
	a, seen, err := s.pair.play(ctx, s.role, stage.Side{Converse: converse}, script, how.Keep)
	if err == nil {
		err = seen.Err // The worker cannot start.
	}
	if reply.Refusal != nil {
		return compare.Answer{Refusal: reply.Refusal}, err
	}
	a.Fault = reply.Fault
	a.Unobserved = cases.CommandChannels()
	return a, err
}

// requestConversation sends $conversation. Any reply but an object becomes the answer's Fault or Refusal.
func (s *workerSide) requestConversation(ctx context.Context, w *worker.Worker, request wire.Object) (compare.Answer, error) {
	reply, err := w.Call(ctx, worker.NewCall("$conversation", s.withOwnEnv(request)))
	a := answerOf(reply)
	_, isObject := a.Value.Get("ok").(wire.Object)
	kind, message := reply.Error()
	switch {
	case err != nil || a.Fault != nil:
	case a.Refusal != nil:
		a.Refusal.What = "$conversation is unbound"
	case kind != "":
		a.Fault = newFault(fmt.Sprintf("raised %s: %s", kind, message), w.Stderr())
	case !isObject:
		a.Fault = newFault("answered $conversation with something that is no object", "")
	}
	return a, err
}

// withOwnEnv adds the side's own variables to a request, because the request's env replaces that of the process.
func (s *workerSide) withOwnEnv(request wire.Object) wire.Object {
	vars := maps.Clone(s.pair.launcher.vars)
	for _, name := range []string{"url", "home", "workspace"} {
		vars[name] = text(request, name)
	}
	env, _ := request.Get("env").(wire.Object)
	for name, value := range s.config.Env {
		env = env.With(name, cases.Expand(value, vars))
	}
	return request.With("env", env)
}
