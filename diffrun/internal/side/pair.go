package side

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/scratch"
	"taidiff/diffrun/internal/stage"
	"taidiff/diffrun/internal/worker"
)

// Pair holds one job's sides. They share a stage, so a path or a URL in an answer is the same on each.
type Pair struct {
	launcher *Launcher
	dir      string
	sides    map[instanceKey]Side
	stage    *stage.Stage
	memo     worker.Memo
	marked   []place         // see places
	folder   *scratch.Folder // nil unless the pair has a scratch folder of its own
}

type instanceKey struct {
	role     compare.Role
	instance int
}

// Pair returns the pair of a job, counted from 0. It is not safe for concurrent use.
func (l *Launcher) Pair(job int) *Pair {
	for len(l.pairs) <= job {
		dir := filepath.Join(l.scratch, fmt.Sprintf("%04d", len(l.pairs)))
		l.pairs = append(l.pairs, &Pair{launcher: l, dir: dir, sides: map[instanceKey]Side{}})
	}
	return l.pairs[job]
}

// Coverage returns what the reference has reached in every job.
func (l *Launcher) Coverage(ctx context.Context) ([]FileCoverage, error) {
	var all []FileCoverage
	for _, pair := range l.pairs {
		files, err := pair.Side(compare.Ref).Coverage(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

// Side returns the reference or the port.
func (p *Pair) Side(role compare.Role) Side { return p.Instance(role, 0) }

// Instance returns one of several copies of a side, so that the side can be compared with itself.
// Each copy has its own processes and its own hash seed. Copy 0 is the side itself.
func (p *Pair) Instance(role compare.Role, instance int) Side {
	key := instanceKey{role, instance}
	if p.sides[key] == nil {
		p.sides[key] = p.newSide(role, instance)
	}
	return p.sides[key]
}

// newSide is the one place that asks which kind of side the project file describes.
func (p *Pair) newSide(role compare.Role, instance int) Side {
	config := p.launcher.Project.Side(role)
	switch {
	case role == compare.Ref && p.launcher.recording != nil:
		return recordedSide{pair: p, recording: p.launcher.recording}
	case !p.launcher.runs(role):
		return recordedSide{}
	case config.Command != nil:
		return newCommandSide(p, role, instance)
	case config.Worker != nil:
		return newWorkerSide(p, role, instance, func(Work) []string { return p.launcher.argv(config.Worker) })
	}
	return newPythonSide(p, role, instance)
}

// Identify starts both sides for one kind of work, and returns what is known of them.
func (p *Pair) Identify(ctx context.Context, work Work) (compare.Both[Identity], error) {
	var both compare.Both[Identity]
	for _, role := range compare.Roles {
		id, err := p.Side(role).Identify(ctx, work)
		*both.Of(role) = id
		if err != nil {
			return both, err
		}
	}
	return both, nil
}

func (p *Pair) close() error {
	for _, s := range p.sides {
		s.Close()
	}
	var err error
	if p.stage != nil {
		err = p.stage.Close()
	}
	if p.folder != nil {
		err = errors.Join(err, p.folder.Close())
	}
	return err
}

// play runs a script on the pair's stage. It returns the answer so far, and all that the stage saw.
func (p *Pair) play(
	ctx context.Context, role compare.Role, actor stage.Side, script *cases.Script, keep string,
) (a compare.Answer, seen stage.Observation, err error) {
	if err := p.openStage(); err != nil {
		return a, seen, err
	}
	if keep != "" {
		keep = filepath.Join(keep, string(role))
	}
	seen, err = p.stage.Run(ctx, actor, script, keep)
	if errors.Is(err, stage.ErrUnsupported) {
		return compare.Answer{Refusal: &compare.Refusal{What: err.Error()}}, seen, nil
	}
	if err != nil {
		return a, seen, fmt.Errorf("the %s: %w", role.Noun(), err)
	}
	a = compare.Answer{Value: seen.Channels, Missed: seen.Failures, Stderr: seen.Stderr, Unexpand: p.stage.Unexpand}
	return a, seen, ctx.Err()
}

func (p *Pair) openStage() error {
	if p.stage != nil {
		return nil
	}
	c := p.launcher.Project.Conversation
	config := stage.Config{
		Vars: p.launcher.vars, Env: c.Env, Timeout: c.Timeout.Duration(),
		Headers: c.Headers, Ignore: c.Ignore, AuditTable: c.AuditTable, Bytecode: p.launcher.bytecodeFolder(),
	}
	p.marked = nil
	var err error
	p.stage, err = stage.New(filepath.Join(p.dir, "stage"), config)
	return err
}
