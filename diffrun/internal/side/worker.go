package side

import (
	"context"
	"fmt"
	"iter"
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
}

func newWorkerSide(pair *Pair, role compare.Role, instance int, argv func(Work) []string) *workerSide {
	return &workerSide{
		pair: pair, role: role, instance: instance, config: pair.launcher.Project.Side(role),
		argv: argv, workers: map[Work]*worker.Worker{},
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
	dir := filepath.Join(s.pair.dir, "workers")
	env, err := stage.Environment(dir)
	if err != nil {
		return nil, err
	}
	env["PYTHONHASHSEED"] = strconv.Itoa(s.instance)
	limit := l.Project.Timeout
	if work == Conversations {
		limit = l.Project.Conversation.Timeout
	}
	name := "the " + s.role.Noun() + "'s worker"
	w := worker.New(worker.Spec{Name: name, Argv: s.argv(work), Env: l.environ(env, s.config.Env), Dir: dir}, limit.Duration())
	w.Memo = &s.pair.memo
	s.workers[work] = w
	return w, nil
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

func (s *workerSide) Call(ctx context.Context, function string, inputs [][]byte) Stream {
	w, err := s.worker(Calls)
	if err != nil {
		return &callStream{err: err, stop: func() {}}
	}
	calls := make([]worker.Call, len(inputs))
	for i, input := range inputs {
		calls[i] = worker.Call{Fn: function, Input: input}
	}
	w.Stderr() // What earlier calls printed must not show with a fault of these.
	next, stop := iter.Pull2(w.Run(ctx, calls))
	return &callStream{worker: w, next: next, stop: stop}
}

type callStream struct {
	worker *worker.Worker
	next   func() (worker.Reply, error, bool)
	stop   func()
	err    error
}

func (c *callStream) Close() { c.stop() }

func (c *callStream) Next(how Attempt) (compare.Answer, error) {
	if c.err != nil {
		return compare.Answer{}, c.err
	}
	c.worker.Limit = how.Limit
	var reply worker.Reply
	reply, c.err, _ = c.next()
	return answerOf(reply), c.err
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
