package gen

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"taidiff/cases"
)

const (
	sceneEvery      = 3   // One conversation in so many has a scene.
	faultEvery      = 3   // Of the others, one in so many is about a fault, until each fault has had its turn.
	laterFaultEvery = 8   // From then on it is one in so many.
	quirkEvery      = 2   // Of those about a tool, one in so many ends with a quirk.
	maxChunks       = 200 // A text is streamed in about so many pieces at most.
)

// Scripts generates conversations. It is safe for concurrent use.
type Scripts struct {
	tools    []*tool
	scenes   []*scene
	settings []setting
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

// subject is what a conversation is about: a scene, a fault of the server, or else a tool. Each kind takes turns.
type subject struct {
	scene  *scene
	fault  bool
	number int // So many earlier conversations were about this kind.
}

func (g *Scripts) subject(index int) subject {
	if len(g.scenes) > 0 {
		round := index / sceneEvery
		if index%sceneEvery == sceneEvery-1 {
			return subject{scene: g.scenes[round%len(g.scenes)], number: round}
		}
		index -= round
	}
	early := min(index, faultEvery*len(faults))
	late := index - early
	earlierFaults := (early+1)/faultEvery + late/laterFaultEvery
	if late%laterFaultEvery == laterFaultEvery-1 || late == 0 && early%faultEvery == 1 {
		return subject{fault: true, number: earlierFaults}
	}
	return subject{number: index - earlierFaults}
}

func (g *Scripts) draw(s *source) *cases.Script {
	s.state = newScriptState(s)
	s.state.tools = g.tools
	about := g.subject(s.index)
	w := turnWriter{source: s, focus: about.number}
	if about.scene != nil {
		if script, err := about.scene.draw(s); err == nil {
			return w.around(about.scene, script)
		}
	}
	script := &cases.Script{Loose: true}
	addSettings(s, script, g.settings)
	if about.fault {
		w.faultTurn(script, about.number)
	} else {
		w.toolTurns(script)
	}
	if s.oneIn(5) && !w.isFirstVisit() {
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
	focus int // The conversation is mainly about the tool of this number, modulo the number of tools.
}

func (w *turnWriter) focusTool() *tool { return w.state.tools[w.focus%len(w.state.tools)] }

func (w *turnWriter) isFirstVisit() bool { return w.focus < len(w.state.tools) }

// toolTurns adds the turns of a conversation about a tool.
func (w *turnWriter) toolTurns(script *cases.Script) {
	script.Turns = append(script.Turns, w.prompt())
	if count := len(w.state.tools); count > 0 {
		w.opening(script, w.focus/count)
	}
	w.rounds(script, w.below(3), true)
	for range pick(w.source, []int{0, 0, 1, 1, 2}) {
		w.turn(script, true)
	}
	if w.focus%quirkEvery == 1 {
		w.endWithQuirk(script, w.focus/quirkEvery)
	}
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

// turn adds a prompt and its replies.
func (w *turnWriter) turn(script *cases.Script, mayFail bool) {
	script.Turns = append(script.Turns, w.prompt())
	w.rounds(script, w.below(4), mayFail)
}

// rounds adds so many rounds of calls, and a last reply. With mayFail, a reply may be empty or an HTTP error. An agent
// may then end the turn early or ask again, so that later replies fall into other turns.
func (w *turnWriter) rounds(script *cases.Script, count int, mayFail bool) {
	if len(w.state.tools) == 0 {
		count = max(0, w.between(-3, 1))
	}
	for round := range count + 1 {
		if mayFail && w.oneIn(40) {
			script.Replies = append(script.Replies, w.failure())
		}
		text := ""
		if round == count || w.oneIn(4) {
			text = w.message()
			if !mayFail {
				text += "."
			}
		}
		if round == count {
			script.Replies = append(script.Replies, w.varyDelivery(cases.Reply{Text: text}))
			return
		}
		var calls []drawnCall
		for range pick(w.source, []int{1, 1, 1, 2, 2, 4}) {
			calls = append(calls, w.call())
		}
		w.addCalls(script, text, calls)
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
	focus := w.focusTool()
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

func (w *turnWriter) call() drawnCall {
	switch {
	case len(w.state.tools) == 0 || w.oneIn(30):
		return w.unknownCall()
	case w.oneIn(4):
		return w.drawCall(aimNothing, w.tool().invalidCall)
	}
	return w.drawCall(aimNothing, w.tool().validCall)
}

// unknownCall names no tool, so it can share a reply with any call.
func (w *turnWriter) unknownCall() drawnCall {
	return drawnCall{Call: cases.Call{Name: w.of("no_such_tool", "No.Such-Tool", "outil_inconnu_é"), Arguments: "{}"}}
}
