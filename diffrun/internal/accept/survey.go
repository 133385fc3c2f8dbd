package accept

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/engine"
	"taidiff/diffrun/internal/fingerprint"
	"taidiff/diffrun/internal/gate"
	"taidiff/diffrun/internal/suite"
	"taidiff/diffrun/internal/triage"
)

const (
	// RoundSeeds is the number of seeds in a round of the survey. A form that they all miss shows in few runs.
	RoundSeeds      = 20
	firstSurveySeed = 1 << 32

	// By default it takes so long for each suite, and so long for conversations.
	surveyPerSuite      = 15 * time.Second
	surveyConversations = 35 * time.Second

	// Examining may take that time divided by examineShare afterwards, and at least minExamine.
	examineShare = 3
	minExamine   = 5 * time.Second

	// maxSampled bounds the matching inputs that the survey keeps of a suite.
	maxSampled = 8192
	// A rule pins the pinnedShortest shortest inputs that have its needs, and pinnedInAll with those.
	pinnedShortest = 40
	pinnedInAll    = 400
)

// survey runs more seeds, and adds the forms that it meets to the chosen findings. Conversations are slow, and are
// run only if all findings are to be accepted. They get their own time, or the cheap suites would see few seeds.
// It returns some inputs that matched, by suite. If all findings are to be accepted, it fills in a.met.
func (a *acceptor) survey(ctx context.Context, chosen, others []*target) (map[string]*triage.Sample, error) {
	matching := map[string]*triage.Sample{}
	converses := false
	for _, t := range chosen {
		if !t.suite.Plan().Policy.Costly {
			matching[t.trial.Suite] = &triage.Sample{Limit: maxSampled}
		}
		converses = converses || a.All && t.trial.Suite == cases.GeneratedSuite
	}
	o := a.Options
	o.Only = slices.Sorted(maps.Keys(matching))
	o.Time = cmp.Or(a.Time, surveyPerSuite*time.Duration(len(matching)))
	if err := a.settle(ctx, o, chosen, others, matching); err != nil || !converses {
		return matching, err
	}
	o.Only = []string{cases.GeneratedSuite}
	o.Time = cmp.Or(a.Time, surveyConversations)
	return matching, a.settle(ctx, o, chosen, others, nil)
}

// settle surveys the suites of o in rounds, until they show nothing new or the time is up.
func (a *acceptor) settle(
	ctx context.Context, o engine.Options, chosen, others []*target, matching map[string]*triage.Sample,
) (err error) {
	deadline := time.Now().Add(o.Time)
	o.LastSeed = firstSurveySeed - 1
	unsettled := untilQuiet(o.Only, func(names []string) (gained []string, whole bool) {
		if o.Time <= 0 {
			return nil, false
		}
		o.Only, o.Seed, o.LastSeed = names, o.LastSeed+1, o.LastSeed+RoundSeeds
		before := formsBySuite(slices.Concat(chosen, a.met))
		whole, err = a.round(ctx, o, chosen, others, matching)
		after := formsBySuite(slices.Concat(chosen, a.met))
		o.Time = time.Until(deadline)
		isQuiet := func(name string) bool { return wire.Equal(before[name], after[name]) }
		return slices.DeleteFunc(slices.Clone(names), isQuiet), whole && o.Recording == nil
	})
	if o.Recording == nil { // A recording has no more seeds after one round.
		a.Unsettled = append(a.Unsettled, unsettled...)
	}
	return err
}

// untilQuiet runs rounds until one of all the suites gains no form. Suites that gained one first go on alone.
// A quiet round for each is not enough, as one rare form in any of many suites makes a run red.
// It stops at a round that is not whole, and returns the suites that have had no quiet round since their last gain.
func untilQuiet(all []string, round func(names []string) (gained []string, whole bool)) (unsettled []string) {
	unsettled = all
	for names := all; len(names) > 0; {
		gained, whole := round(names)
		if !whole {
			break
		}
		unsettled = gained
		if len(gained) == 0 && len(names) < len(all) {
			names = all
		} else {
			names = gained
		}
	}
	return unsettled
}

func formsBySuite(targets []*target) map[string]wire.Array {
	forms := map[string]wire.Array{}
	for _, t := range targets {
		forms[t.trial.Suite] = append(forms[t.trial.Suite], fingerprint.Encode(t.forms)...)
	}
	return forms
}

// round runs the seeds and suites of o, and examines the differences that no form covers yet.
// It reports whether the time was enough for all the seeds.
func (a *acceptor) round(
	ctx context.Context, o engine.Options, chosen, others []*target, matching map[string]*triage.Sample,
) (whole bool, err error) {
	suites, err := suite.Select(a.launcher.Project, o.Selection, nil)
	if err != nil {
		return false, err
	}
	suites = slices.DeleteFunc(suites, func(s suite.Suite) bool { return !slices.Contains(o.Only, s.Plan().Name) })
	if o.Recording != nil { // It has no seeds but its own.
		o.Seed, o.LastSeed = o.Recording.Seed, o.Recording.LastSeed
		if err := o.Recording.Supply(suites, nil); err != nil {
			return false, err
		}
	}
	hits := map[string]*triage.Hits{}
	for _, s := range suites {
		hits[s.Plan().Name] = triage.NewHits(s.Plan().Policy.Costly)
	}
	accepted := slices.Concat(chosen, a.met)
	surveyed, err := engine.Survey(ctx, o, a.launcher, a.gate, suites, func(t *gate.Trial) {
		if t.NotRun != "" || t.Origin.Source == cases.Saved {
			return
		}
		hits[t.Suite].Compared(t)
		switch {
		case hits[t.Suite].Costly:
			hits[t.Suite].Add(t)
		case len(t.All) == 0:
			matching[t.Suite].Add(t.Bytes)
		case slices.ContainsFunc(t.Open, func(d compare.Diff) bool { return !anyAccepts(accepted, t, d) }):
			hits[t.Suite].Add(t)
		}
	})
	if err != nil {
		return false, err
	}
	suites = slices.DeleteFunc(suites, func(s suite.Suite) bool { return hits[s.Plan().Name].Empty() })
	deadline := time.Now().Add(max(o.Time/examineShare, minExamine))
	for i, s := range suites {
		examiner := triage.NewExaminer([]suite.Suite{s}, a.gate, a.batches)
		examiner.NoShrink = o.Recording != nil
		examiner.Probes = surveyed.Probes(s)
		examiner.Deadline = time.Now().Add(time.Until(deadline) / time.Duration(len(suites)-i))
		if found := hits[s.Plan().Name]; found.Costly {
			a.addConversations(examiner.Group(found), s, slices.Concat(chosen, a.met))
		} else {
			a.widen(examiner, found, s, chosen, others)
		}
		if examiner.Err != nil {
			return false, examiner.Err
		}
	}
	return surveyed.Whole, nil
}

// anyAccepts reports whether a rule for one of the targets would cover a difference of a trial.
func anyAccepts(targets []*target, t *gate.Trial, d compare.Diff) bool {
	return slices.ContainsFunc(targets, func(known *target) bool { return known.accepts(t, d) })
}

// widen groups a survey's mismatches around the known findings of one suite, and gives the chosen their new forms.
func (a *acceptor) widen(examiner *triage.Examiner, hits *triage.Hits, s suite.Suite, chosen, others []*target) {
	known := slices.DeleteFunc(slices.Concat(chosen, others), func(t *target) bool { return t.trial.Suite != s.Plan().Name })
	for _, t := range known {
		t.trial.Origin = cases.Origin{Source: cases.Saved, Path: t.path} // It is then looked at first, and as it is.
		hits.Add(&t.trial)
	}
	for _, f := range examiner.Group(hits) {
		explained := slices.DeleteFunc(slices.Clone(known), func(t *target) bool { return !f.Explains(t.path, t.covered) })
		if len(explained) == 0 && a.All && f.Unstable == "" {
			// Each cause is to be accepted, so a rule with the same look may stand for this one too.
			explained = slices.DeleteFunc(slices.Concat(known, a.met), func(t *target) bool {
				return t.trial.Suite != s.Plan().Name || !fingerprint.LookAlike(t.forms, f.Forms)
			})
		}
		if len(explained) == 0 {
			a.meet(f, s, fingerprint.Widen(nil, f.Forms))
		}
		if f.Unstable != "" || slices.ContainsFunc(explained, func(t *target) bool { return slices.Contains(others, t) }) {
			continue
		}
		for _, t := range explained[:min(1, len(explained))] {
			t.forms = fingerprint.Widen(t.forms, f.Forms)
		}
	}
}

// addConversations gives each finding of a survey to a chosen one that has the same forms in all but detail.
func (a *acceptor) addConversations(findings []*triage.Finding, s suite.Suite, chosen []*target) {
	for _, f := range findings {
		joined := func(t *target) []fingerprint.Fingerprint { return fingerprint.Merge(slices.Concat(t.forms, f.Forms)) }
		i := slices.IndexFunc(chosen, func(t *target) bool {
			return t.suite.Plan().Policy.Costly && (t.id == f.ID || len(joined(t)) == len(t.forms))
		})
		if i >= 0 && f.Unstable == "" {
			chosen[i].forms = joined(chosen[i])
		} else {
			a.meet(f, s, f.Forms)
		}
	}
}

// meet takes a finding that only the survey has shown. It is left alone unless all findings are to be accepted.
func (a *acceptor) meet(f *triage.Finding, s suite.Suite, forms []fingerprint.Fingerprint) {
	if a.All && f.Unstable == "" {
		trial, err := a.gate.Try(s, a.runner(s), suite.Encode(f.Case), 0)
		t := &target{id: f.ID, suite: s, trial: trial, forms: forms}
		if err == nil && slices.ContainsFunc(trial.Open, t.covered) {
			a.met = append(a.met, t)
			return
		}
	}
	a.Unseen[f.ID] = true
}

// needing returns some of a sample's inputs that have all the needs of one of the forms. A nil sample has none.
func needing(sample *triage.Sample, suiteName string, forms []fingerprint.Fingerprint) []gate.Pin {
	if sample == nil {
		return nil
	}
	var fitting []suite.Encoded
	for _, input := range sample.Inputs() {
		c, _ := suite.Decode(suiteName, input) // The runner encoded it.
		traits := fingerprint.TraitsOf(c)
		if slices.ContainsFunc(forms, func(f fingerprint.Fingerprint) bool { return traits.HasAll(f.Needs) }) {
			fitting = append(fitting, suite.Encoded{Case: c, Bytes: input})
		}
	}
	shortest := slices.Clone(fitting)
	slices.SortStableFunc(shortest, func(a, b suite.Encoded) int { return cmp.Compare(len(a.Bytes), len(b.Bytes)) })
	var pinned []gate.Pin
	for _, c := range slices.Concat(shortest[:min(len(shortest), pinnedShortest)], fitting) {
		if len(pinned) < pinnedInAll {
			pinned = append(pinned, gate.Pin{Case: c.Case})
		}
	}
	return pinned
}
