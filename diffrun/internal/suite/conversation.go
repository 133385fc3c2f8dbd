package suite

import (
	"context"
	"fmt"
	"iter"
	"math"
	"os"
	"strings"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/printable"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/shrink"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/stage"
)

var conversationPolicy = Policy{
	Work:     side.Conversations,
	MinBatch: 1, MaxBatch: 1,
	Waits: true, LeavesFiles: true,
	HurryAfter: math.MaxInt, MaxHangs: 5,
	Repeats: 3, OrderRepeats: 16,
	Tries:    120,
	HangCost: 10, CrashCost: 1, HangLimit: 2 * time.Second,
	Costly: true,
}

// conversation is a suite of scripts, written or generated.
type conversation struct {
	plan    Plan
	project *project.Project
	masks   []*compare.Mask
	draw    func(seed uint64, index int) *cases.Script // set by Prepare
}

// newConversation returns a suite with no MaskScope, because all conversation suites run the same two agents.
func newConversation(p *project.Project, name string) *conversation {
	plan := Plan{Name: name, Kind: "conversation", Policy: conversationPolicy}
	plan.Policy.Timeout = p.Conversation.Timeout.Duration()
	return &conversation{plan: plan, project: p, masks: masksOf(p, name)}
}

func (s *conversation) Plan() *Plan                    { return &s.plan }
func (s *conversation) Holds(c cases.Case) bool        { return c.Script != nil }
func (s *conversation) Binding(compare.Role) string    { return "" }
func (s *conversation) Misfit(side.Description) string { return "" }
func (s *conversation) Pin(compare.Answer) string      { return "" }

func (s *conversation) Sample() cases.Case {
	return cases.Case{Suite: s.plan.Name, Script: side.Probe}
}

func (s *conversation) probe(ctx context.Context, ref side.Side) (compare.Answer, error) {
	return side.PlayProbe(ctx, ref, s.plan.Policy.Timeout)
}

func (s *conversation) Prepare(ctx context.Context, ref side.Side, _ side.Description) error {
	if s.plan.Generated == 0 {
		return nil
	}
	answer, err := s.probe(ctx, ref)
	if err != nil {
		return err
	}
	if side.Trouble(answer) != "" { // The probe becomes the only case, so that the report shows the trouble.
		s.plan.Generated = 1
		s.draw = func(uint64, int) *cases.Script { return side.Probe }
		return nil
	}
	generator := s.project.Generator()
	generator.Schemas = side.Schemas(answer)
	generator.Lenient = s.project.Foreign
	s.addLiterals(ctx, ref, &generator)
	scripts, err := generator.Compile()
	if err != nil {
		return fmt.Errorf("%s: %w", s.project.Path, err)
	}
	s.draw = scripts.Case
	if absent := generator.Absent(); len(absent) > 0 {
		const note = "the reference has no schema for these listed tools, so they were not called: "
		s.plan.Notes = append(s.plan.Notes, note+strings.Join(absent, ", "))
	}
	for _, misfit := range generator.Misfits() {
		const note = "not called, as its entry does not fit the reference's schema: "
		s.plan.Notes = append(s.plan.Notes, note+misfit.Error())
	}
	return nil
}

func (s *conversation) Tools(ctx context.Context, ref side.Side) ([]string, error) {
	answer, err := s.probe(ctx, ref)
	var names []string
	for _, schema := range side.Schemas(answer) {
		if name := compare.ToolName(schema); name != "" {
			names = append(names, name)
		}
	}
	return names, err
}

func (s *conversation) Generate(seed uint64, index int) cases.Case {
	c := generatedCase(s.plan.Name, seed, index)
	c.Script = s.draw(seed, index)
	return c
}

func (s *conversation) Obstacle(c cases.Case) string {
	var missing []string
	for _, name := range stage.Missing(c.Script, os.Getenv("PATH")) {
		missing = append(missing, s.project.DescribeProgram(name))
	}
	if missing == nil {
		return ""
	}
	return "not on PATH: " + strings.Join(missing, ", ")
}

func (s *conversation) Run(ctx context.Context, on side.Side, _ compare.Role, batch []Encoded) side.Stream {
	return &playedScripts{ctx: ctx, side: on, left: batch}
}

// playedScripts plays each script only when its answer is asked for, because the sides take turns on one stage.
type playedScripts struct {
	ctx  context.Context
	side side.Side
	left []Encoded
}

func (s *playedScripts) Close() {}

func (s *playedScripts) Next(how side.Attempt) (compare.Answer, error) {
	how.Case, how.Input = &s.left[0].Case, s.left[0].Bytes
	s.left = s.left[1:]
	return s.side.Converse(s.ctx, how.Case.Script, how)
}

func (s *conversation) Compare(c Encoded, answers compare.Answers, countHits bool) []compare.Diff {
	settings := &s.project.Conversation
	options := compare.Options{Mode: settings.Compare, Masks: s.masks, Input: c.Bytes, CountHits: countHits}
	ref := answers.Ref.Value
	answers.Ref.Value = stage.SharedWaits(ref, answers.Port.Value)
	answers.Port.Value = stage.SharedWaits(answers.Port.Value, ref)
	diffs := options.Conversations(answers, settings.Off)
	compare.MarkParting(diffs, c.Script)
	return diffs
}

// Allows takes any script. It is safe to drop a script's parts, and nothing else is done to one.
func (s *conversation) Allows(cases.Case) bool { return true }

// Shrink drops whole turns, calls and files. It edits only free text, because `rm -r ./a/b` has dangerous substrings.
func (s *conversation) Shrink(start cases.Case, tries *int, test ShrinkTest) {
	free := s.project.Generator().Free
	smaller := func(script *cases.Script) iter.Seq[*cases.Script] { return script.Smaller(free) }
	// A candidate that was run before costs no try, so more candidates are offered than there are tries.
	shrink.Greedy(start.Script, *tries*4, smaller, func(script *cases.Script) bool {
		return test(cases.Case{Suite: start.Suite, Script: script}, shrink.Cut)
	})
}

func (s *conversation) ShowInput(c cases.Case) string {
	script, _ := c.Script.Value().(wire.Object)
	for _, key := range []string{"format", "loose", "description", "expect"} {
		script = script.Without(key)
	}
	return printable.Value(script, shownInputBytes)
}
