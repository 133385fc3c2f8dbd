package recorder

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
	"taidiff/port/py/porttest/recorded"
)

// Judge answers each recorded.Question on in with a recorded.Verdict on out, by the project's comparison and rules.
func Judge(ctx context.Context, job Job, in io.Reader, out io.Writer) error {
	if job.Recording == nil {
		return errors.New("name the recording with --recorded")
	}
	questions := json.NewDecoder(bufio.NewReader(in))
	for {
		var q recorded.Question
		err := questions.Decode(&q)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		verdict, err := judge(ctx, job, q)
		if err != nil {
			verdict.Failure = err.Error()
		}
		verdict.Failure = printable.Lines(verdict.Failure)
		if err := json.NewEncoder(out).Encode(verdict); err != nil {
			return err
		}
	}
}

func judge(ctx context.Context, job Job, q recorded.Question) (recorded.Verdict, error) {
	if q.Suite == "" {
		return recorded.Verdict{}, CheckFresh(ctx, job)
	}
	p := job.Launcher.Project
	s := suite.Named(p, q.Suite)
	if s == nil {
		return recorded.Verdict{}, fmt.Errorf("%s has no suite %q; record again", p.Path, q.Suite)
	}
	if err := job.Recording.CheckSettings(q.Suite); err != nil {
		return recorded.Verdict{}, err
	}
	c, errCase := suite.Decode(q.Suite, q.Case.Input)
	pair := job.Launcher.Pair(0)
	ref, errRef := pair.Thaw(q.Case, false)
	port, errPort := side.AnswerInTest(q)
	if err := errors.Join(errCase, errRef, errPort); err != nil {
		return recorded.Verdict{}, err
	}
	encoded := suite.Encode(c)
	answers := compare.Answers{Ref: ref, Port: port}
	t := job.Gate.Judge(s, encoded, answers)
	var verdict recorded.Verdict
	var failures []string
	if t.NotRun != "" {
		failures = append(failures, "nothing was compared: "+t.NotRun)
	}
	for _, d := range compare.Leading(t.Open) {
		failures = append(failures, showChange(s, encoded, d, ref, port, "ref", "port"))
	}
	for _, rule := range t.Rules {
		verdict.Accepted = append(verdict.Accepted, job.Gate.Rules[rule].Reason)
	}
	stale, err := staleRules(job.Gate, encoded, answers)
	for _, rule := range stale {
		const problem = "stale rule: its witness no longer differs in that way; delete it from %s (%s)"
		failures = append(failures, fmt.Sprintf(problem, p.Rules, rule.Reason))
	}
	verdict.Failure = strings.Join(failures, "\n")
	return verdict, err
}

// staleRules returns the rules that have a case as their witness, and whose difference the answers do not show.
func staleRules(g *gate.Gate, c suite.Encoded, answers compare.Answers) ([]gate.Rule, error) {
	given := func(suite.Suite) suite.RunFunc {
		return func(_ suite.Encoded, role compare.Role, _ int, _ time.Duration) (compare.Answer, error) {
			return *answers.Of(role), nil
		}
	}
	var found []gate.Rule
	for i, witness := range g.Witnesses() {
		if witness.Suite != c.Suite || !bytes.Equal(suite.Encode(witness).Bytes, c.Bytes) {
			continue
		}
		stale, err := g.Stale(g.Rules[i], given)
		if err != nil {
			return nil, err
		}
		if stale {
			found = append(found, g.Rules[i])
		}
	}
	return found, nil
}
