package cases

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taidiff/cases/wire"
)

const (
	maxScriptRequests = 10_000   // the most requests that a script's replies may answer
	maxRepeatedBytes  = 64 << 20 // the most text that a script's repeats may add
)

var (
	repeatName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
)

// Validate returns the first fault of a script that is not yet expanded, with where it is and how to mend it.
func (s *Script) Validate() error {
	checks := []func() error{
		s.checkTurns, s.checkEnv, s.checkRepeats, s.checkFiles, s.checkReplies, s.checkPages, s.checkExpect,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Script) checkTurns() error {
	if len(s.Turns) == 0 {
		return errors.New(`no turns; put turns = ["a prompt"] above the first table`)
	}
	for i, turn := range s.Turns {
		switch turn.(type) {
		case string, wire.Object, map[string]any:
		default:
			return fmt.Errorf("turns[%d]: want a prompt in quotes, or a table that is a step", i)
		}
	}
	return nil
}

func (s *Script) checkEnv() error {
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if name == "" || strings.Contains(name, "=") || strings.ContainsRune(name+s.Env[name], 0) {
			return fmt.Errorf("env: %q cannot be set; "+
				"a name is not empty and has no =, and neither it nor its value has a NUL", name)
		}
	}
	return nil
}

func (s *Script) checkRepeats() error {
	total := 0.0 // A float cannot overflow here, as an int could.
	for _, name := range slices.Sorted(maps.Keys(s.Repeat)) {
		r := s.Repeat[name]
		if !repeatName.MatchString(name) || slices.Contains([]string{"url", "home", "workspace", "prompt", "n"}, name) {
			return fmt.Errorf("repeat.%s: that name is taken or is not a word; choose another", name)
		}
		if r.Text == "" || r.Times < 1 {
			return fmt.Errorf(`repeat.%s: give both, as in { text = "x", times = 1000 }`, name)
		}
		each := len(strings.ReplaceAll(r.Text, "{n}", strconv.Itoa(r.Times)))
		total += float64(each) * float64(r.Times) * float64(max(1, s.countUses(name)))
		if total > maxRepeatedBytes {
			return fmt.Errorf("repeat.%s: the repeats add more than the limit of %d MiB; lower times",
				name, maxRepeatedBytes>>20)
		}
	}
	return nil
}

// countUses returns how often the script holds a repeat's placeholder.
func (s *Script) countUses(repeat string) (n int) {
	s.rewrite(func(text string) string {
		n += strings.Count(text, "{"+repeat+"}")
		return text
	})
	return n
}

func (s *Script) checkReplies() error {
	if len(s.Replies) == 0 && !s.Loose {
		return errors.New("no replies; add a [[replies]] table")
	}
	lanes := s.Lanes()
	total := 0
	for i := range s.Replies {
		r := &s.Replies[i]
		if err := cmp.Or(r.checkTiming(lanes), r.checkSignal(), r.checkContent(), r.checkQuirks(), r.Response().check()); err != nil {
			return fmt.Errorf("replies[%d]: %w", i, err)
		}
		total += r.Count()
		if total > maxScriptRequests {
			return fmt.Errorf("replies[%d]: the script has more than the limit of %d replies; lower times",
				i, maxScriptRequests)
		}
	}
	return nil
}

func (r *Reply) checkTiming(lanes []string) error {
	switch {
	case r.LaneBy != "" && r.LaneBy != "user" && r.LaneBy != "body":
		return fmt.Errorf(`lane_by is %q; use "user" or "body"`, r.LaneBy)
	case r.LaneBy != "" && r.Lane == "":
		return errors.New("lane_by without a lane; add lane")
	case slices.Contains(r.Require, "") || slices.Contains(r.Forbid, ""):
		return errors.New("an empty text in require or forbid is in every request; remove it")
	case r.Hold == nil:
		return nil
	case r.Hold.Lane == r.Lane:
		return errors.New("hold waits for the reply's own lane; name another")
	case !slices.Contains(lanes, r.Hold.Lane):
		return fmt.Errorf("hold waits for the lane %q, which has no replies; %s",
			r.Hold.Lane, Suggest(r.Hold.Lane, lanes[1:]))
	case r.Hold.Request < 1:
		return errors.New("hold does not say which request it waits for; add request = 1 or more")
	}
	return nil
}

func (r *Reply) checkContent() error {
	hasAnswer := r.Text != "" || r.Reasoning != "" || len(r.Calls) > 0
	hasOptions := r.Finish != "" || r.Usage != nil || r.Chunk != 0
	hasBody := r.Body != nil || len(r.Raw) > 0
	switch {
	case r.Body != nil && len(r.Raw) > 0:
		return errors.New("body and raw conflict; keep one")
	case hasBody && (hasAnswer || hasOptions || len(r.Deltas) > 0 || r.Error != ""):
		return errors.New("body or raw is the whole response; " +
			"remove text, reasoning, calls, deltas, finish, usage, chunk and error")
	case len(r.Deltas) > 0 && (hasAnswer || r.Chunk != 0):
		return errors.New("deltas is all that the model says; remove text, reasoning, calls and chunk")
	case r.Status >= 300 && (hasAnswer || hasOptions || len(r.Deltas) > 0):
		return fmt.Errorf("status %d carries no answer; give its message as error or body", r.Status)
	case (r.Drop == Before || r.Stall == Before) && (hasAnswer || hasOptions || hasBody || len(r.Deltas) > 0 || r.Error != ""):
		return errors.New(`with "before" nothing is sent; use "after", or remove the content`)
	}
	return nil
}

func (p Page) check() error {
	for _, moment := range []string{p.Drop, p.Stall} {
		if moment != "" && moment != Before && moment != After {
			return fmt.Errorf("drop or stall is %q; use %q or %q", moment, Before, After)
		}
	}
	hasContent := p.Status != 0 || len(p.Headers)+len(p.Raw) > 0 || p.Body+p.BodyBase64+p.Redirect != ""
	switch {
	case p.Status != 0 && (p.Status < 200 || p.Status > 599):
		return fmt.Errorf("status is %d; use one from 200 to 599", p.Status)
	case p.Raw != nil && len(p.Raw) == 0:
		return errors.New(`raw has no writes; for an empty response use body = ""`)
	case p.Drop != "" && p.Stall != "", p.Endless && p.Drop+p.Stall != "":
		return errors.New("drop, stall and endless conflict; keep one")
	case p.Endless && len(p.Raw) == 0:
		return errors.New("endless repeats the last write of raw; add raw")
	case (p.Drop == Before || p.Stall == Before) && hasContent:
		return errors.New(`with "before" nothing is sent; use "after", or remove the content`)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Headers)) {
		if !headerName.MatchString(name) || strings.ContainsAny(p.Headers[name], "\r\n") {
			return fmt.Errorf("header %q cannot be sent; use a name without spaces, and a value of one line", name)
		}
	}
	return nil
}

func (s *Script) checkPages() error {
	for i, p := range s.Pages {
		err := p.check()
		if _, bad := decodeBase64(p.BodyBase64); bad != nil {
			err = fmt.Errorf("body_base64: %w; give text as body", bad)
		}
		switch {
		case !strings.HasPrefix(p.Path, "/"):
			err = fmt.Errorf("path is %q; begin it with /", p.Path)
		case p.Body != "" && p.BodyBase64 != "", p.Body+p.BodyBase64 != "" && len(p.Raw) > 0:
			err = errors.New("body, body_base64 and raw conflict; keep one")
		}
		if err != nil {
			return fmt.Errorf("pages[%d]: %w", i, err)
		}
	}
	return nil
}

// searchableChannels returns the names that `contains` and `lacks` take, in alphabetical order.
func searchableChannels() []string {
	names := []string{"any"}
	for _, channel := range Channels() {
		if channel.Searchable() {
			names = append(names, string(channel))
		}
	}
	slices.Sort(names)
	return names
}

func (s *Script) checkExpect() error {
	e := s.Expect
	if e == nil {
		return nil
	}
	for _, name := range append(slices.Sorted(maps.Keys(e.Files)), e.FilesAbsent...) {
		if err := s.checkPath(name); err != nil {
			return fmt.Errorf("expect: %w", err)
		}
	}
	texts := slices.Concat(e.AnswerContains, e.ResultsContain)
	for _, table := range []map[string][]string{e.Contains, e.Lacks} {
		for _, channel := range slices.Sorted(maps.Keys(table)) {
			if known := searchableChannels(); !slices.Contains(known, channel) {
				return fmt.Errorf("expect: unknown channel %q; %s", channel, Suggest(channel, known))
			}
			texts = append(texts, table[channel]...)
		}
	}
	if slices.Contains(texts, "") {
		return errors.New("expect: an empty text is in everything; remove it")
	}
	return nil
}
