package gen

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"taidiff/cases"
)

const (
	sceneEvery = 3   // One conversation in so many has a scene.
	maxChunks  = 200 // A text is streamed in about so many pieces at most.
)

// Scripts generates conversations. It is safe for concurrent use.
type Scripts struct {
	tools    []*tool
	scenes   []*scene
	literals *literals
}

// Case returns conversation i of a seed, as a valid, loose script.
func (g *Scripts) Case(seed uint64, i int) *cases.Script {
	return drawCase("conversation", seed, i, g.literals, g.draw)
}

// Generator returns a generator of conversations for rapid.Check.
func (g *Scripts) Generator() *rapid.Generator[*cases.Script] {
	return shrinkableGenerator(g.literals, g.draw)
}

// subject returns a case's scene, if it has one, and the number of the tool that it is mainly about. Tools take turns,
// and so do scenes.
func (g *Scripts) subject(index int) (sc *scene, focus int) {
	switch round := index / sceneEvery; {
	case len(g.scenes) == 0:
		return nil, index
	case index%sceneEvery == sceneEvery-1:
		return g.scenes[round%len(g.scenes)], round
	default:
		return nil, index - round
	}
}

func (g *Scripts) draw(s *source) *cases.Script {
	s.state = newScriptState(s)
	s.state.tools = g.tools
	sc, focus := g.subject(s.index)
	w := turnWriter{source: s, focus: focus}
	if sc != nil {
		if script, err := sc.draw(s); err == nil {
			return w.around(sc, script)
		}
	}
	script := &cases.Script{Loose: true}
	w.focusPending = true
	for range pick(s, []int{1, 1, 2, 2, 3}) {
		w.turn(script, true)
	}
	if s.oneIn(5) {
		script.Approve = new(false)
	}
	if script.Approve != nil || s.oneIn(2) {
		for range s.below(8) {
			script.Answers = append(script.Answers, drawAnswer(s))
		}
	}
	s.state.addTo(script)
	return script
}

// drawAnswer returns what a user types when asked for approval.
func drawAnswer(s *source) string {
	unusual := s.of("yes", "Y", "no", " y ", "a", "")
	return s.of("y", "y", "y", "n", "n", unusual, "no, "+pick(s, vocabulary), pick(s, foreignWords))
}

// turnWriter writes the generated turns of one conversation.
type turnWriter struct {
	*source
	focus        int  // The conversation is mainly about the tool of this number, modulo the number of tools.
	focusPending bool // That tool has yet to get a valid call.
}

// around returns a scene's script with a workspace, and with turns before or after it.
func (w *turnWriter) around(sc *scene, own *cases.Script) *cases.Script {
	if sc.alone && !sc.usesWorkspace {
		return own
	}
	script := *own
	script.Turns = nil
	script.Replies = nil
	if !sc.alone && !sc.mustBeFirst(own) && w.oneIn(2) {
		w.turn(&script, false)
	}
	script.Turns = append(script.Turns, own.Turns...)
	script.Replies = append(script.Replies, own.Replies...)
	if !sc.alone && w.oneIn(2) {
		w.turn(&script, true)
	}
	w.state.addTo(&script)
	if script.Validate() != nil {
		return own // The scene's files clash with the generated ones.
	}
	return &script
}

// turn adds a prompt and its replies. With mayFail, a reply may be empty or an HTTP error. An agent may then end
// the turn early or ask again, so that later replies fall into other turns.
func (w *turnWriter) turn(script *cases.Script, mayFail bool) {
	script.Turns = append(script.Turns, w.prompt())
	rounds := w.below(4)
	if w.focusPending {
		rounds = max(rounds, 2)
	}
	if len(w.state.tools) == 0 {
		rounds = max(0, w.between(-3, 1))
	}
	for round := range rounds + 1 {
		if mayFail && (!w.focusPending || len(w.state.tools) == 0) && w.oneIn(24) {
			script.Replies = append(script.Replies, w.failure())
		}
		var reply cases.Reply
		if round == rounds || w.oneIn(4) {
			reply.Text = w.message()
			if !mayFail {
				reply.Text += "."
			}
		}
		if round < rounds {
			for range pick(w.source, []int{1, 1, 1, 2, 2, 4}) {
				reply.Calls = append(reply.Calls, w.call())
			}
		}
		script.Replies = append(script.Replies, w.varyDelivery(reply))
	}
}

// prompt returns what the user says. It begins with a plain word, so it is neither an option nor a command of the
// agent. It is short and has no NUL, so it fits in argv.
func (w *turnWriter) prompt() string {
	text := w.message()
	if len(w.state.tools) > 0 && w.oneIn(3) {
		text = "use " + w.tool().name + " " + text
	}
	return w.of("please ", "now ", "Task: ") + prefix(strings.ReplaceAll(text, "\x00", ""), 20_000)
}

func (w *turnWriter) message() string {
	w.bytesLeft = valueBytes
	return pick(w.source, []textKind{proseText, proseText, markdownText, plainText}).within(w.source, unbounded)
}

func (w *turnWriter) failure() cases.Reply {
	reply := cases.Reply{Status: pick(w.source, []int{429, 429, 500, 500, 503})}
	if !w.oneIn(3) {
		reply.Headers = map[string]string{"Retry-After": w.of("0", "0", "1")}
	}
	return reply
}

// varyDelivery adds reasoning, usage and a chunk size to some replies.
func (w *turnWriter) varyDelivery(reply cases.Reply) cases.Reply {
	if w.oneIn(8) {
		reply.Reasoning = w.message()
	}
	if w.oneIn(4) {
		reply.Usage = &cases.Usage{Input: w.between(1, 900), Output: w.between(1, 90)}
	}
	if !w.oneIn(3) {
		size := len(reply.Text) + len(reply.Reasoning)
		for _, call := range reply.Calls {
			size += len(call.Arguments)
		}
		reply.Chunk = max(pick(w.source, []int{1, 2, 3, 7, 16, 64}), size/maxChunks)
	}
	return reply
}

// tool mostly returns the tool in focus or one listed near it, since those tend to work on the same things. Only the
// one in focus may need programs, so that a missing program costs few conversations.
func (w *turnWriter) tool() *tool {
	tools := w.state.tools
	focus := tools[w.focus%len(tools)]
	other := pick(w.source, tools)
	switch way := w.below(10); {
	case way < 3:
		return focus
	case way < 8:
		other = tools[(w.focus+2*len(tools)+w.between(-2, 2))%len(tools)]
	}
	if slices.ContainsFunc(other.needs, func(need string) bool { return !slices.Contains(focus.needs, need) }) {
		return focus
	}
	return other
}

func (w *turnWriter) call() cases.Call {
	tools := w.state.tools
	switch {
	case len(tools) == 0 || !w.focusPending && w.oneIn(30):
		return cases.Call{Name: w.of("no_such_tool", "No.Such-Tool", "outil_inconnu_é"), Arguments: "{}"}
	case w.focusPending:
		w.focusPending = false
		return tools[w.focus%len(tools)].validCall(w.source)
	case w.oneIn(4):
		return w.tool().invalidCall(w.source)
	}
	return w.tool().validCall(w.source)
}
