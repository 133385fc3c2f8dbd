package gen

import (
	"slices"
	"strings"

	"taidiff/cases"
)

const (
	sceneEvery = 3   // one conversation in so many has a scene
	maxChunks  = 200 // the most pieces in which a text is streamed
)

// Scripts generates conversations. It is safe for concurrent use.
type Scripts struct {
	tools  []*tool
	scenes []*scene
	hints  *hints
}

// Case returns conversation i of a seed, as a valid, loose script.
func (g *Scripts) Case(seed uint64, i int) *cases.Script {
	return example("conversation", seed, i, g.hints, g.draw)
}

// subject returns what a case is about. Tools take turns, and so do scenes.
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
	s.world = newWorld(s)
	s.world.tools = g.tools
	sc, focus := g.subject(s.index)
	a := author{source: s, focus: focus}
	if sc != nil {
		if script, err := sc.draw(s); err == nil {
			return a.around(sc, script)
		}
	}
	script := &cases.Script{Loose: true}
	a.owed = true
	for range pick(s, []int{1, 1, 2, 2, 3}) {
		a.turn(script, true)
	}
	if s.oneIn(5) {
		script.Approve = new(false)
	}
	if script.Approve != nil || s.oneIn(2) {
		for range s.below(8) {
			script.Answers = append(script.Answers,
				s.of("y", "y", "y", "n", "n", s.of("yes", "Y", "no", " y ", "a", ""), "no, "+pick(s, vocabulary), pick(s, foreignWords)))
		}
	}
	s.world.furnish(script)
	return script
}

// author writes the generated turns of one conversation.
type author struct {
	*source
	focus int  // counts round the tools
	owed  bool // the tool in focus has yet to get a valid call
}

// around returns a scene's script with a workspace, and with turns before or after it.
func (a *author) around(sc *scene, own *cases.Script) *cases.Script {
	if sc.alone && !sc.furnished {
		return own
	}
	script := *own
	script.Turns, script.Replies = nil, nil
	if !sc.alone && !sc.mustLead(own) && a.oneIn(2) {
		a.turn(&script, false)
	}
	script.Turns, script.Replies = append(script.Turns, own.Turns...), append(script.Replies, own.Replies...)
	if !sc.alone && a.oneIn(2) {
		a.turn(&script, true)
	}
	if a.world.furnish(&script); script.Validate() != nil {
		return own // its files clash with the generated ones
	}
	return &script
}

// turn adds a prompt and its replies. With rough, they may be ones after which an agent ends the turn early or asks
// again, so that later replies fall into other turns.
func (a *author) turn(script *cases.Script, rough bool) {
	script.Turns = append(script.Turns, a.prompt())
	rounds := a.below(4)
	if a.owed {
		rounds = max(rounds, 2)
	}
	if len(a.world.tools) == 0 {
		rounds = max(0, a.between(-3, 1))
	}
	for round := range rounds + 1 {
		if rough && (!a.owed || len(a.world.tools) == 0) && a.oneIn(24) {
			script.Replies = append(script.Replies, a.failure())
		}
		var reply cases.Reply
		if round == rounds || a.oneIn(4) {
			if reply.Text = a.speech(); !rough {
				reply.Text += "."
			}
		}
		if round < rounds {
			for range pick(a.source, []int{1, 1, 1, 2, 2, 4}) {
				reply.Calls = append(reply.Calls, a.call())
			}
		}
		script.Replies = append(script.Replies, a.shape(reply))
	}
}

// prompt begins with a plain word and has no NUL, so that it is neither an option nor an agent's own command, and fits in argv.
func (a *author) prompt() string {
	text := a.speech()
	if len(a.world.tools) > 0 && a.oneIn(3) {
		text = "use " + a.tool().name + " " + text
	}
	return a.of("please ", "now ", "Task: ") + prefix(strings.ReplaceAll(text, "\x00", ""), 20_000)
}

func (a *author) speech() string {
	a.room = caseRoom
	return textKinds[a.of("prose", "prose", "markdown", "text")].within(a.source, unbounded)
}

func (a *author) failure() cases.Reply {
	reply := cases.Reply{Status: pick(a.source, []int{429, 429, 500, 500, 503})}
	if !a.oneIn(3) {
		reply.Headers = map[string]string{"Retry-After": a.of("0", "0", "1")}
	}
	return reply
}

// shape varies how a reply is sent.
func (a *author) shape(reply cases.Reply) cases.Reply {
	if a.oneIn(8) {
		reply.Reasoning = a.speech()
	}
	if a.oneIn(4) {
		reply.Usage = &cases.Usage{Input: a.between(1, 900), Output: a.between(1, 90)}
	}
	if !a.oneIn(3) {
		size := len(reply.Text) + len(reply.Reasoning)
		for _, call := range reply.Calls {
			size += len(call.Arguments)
		}
		reply.Chunk = max(pick(a.source, []int{1, 2, 3, 7, 16, 64}), size/maxChunks)
	}
	return reply
}

// tool mostly returns the tool in focus or one listed near it, since those tend to work on the same things. Only the
// one in focus may need programs, so that a missing program costs few conversations.
func (a *author) tool() *tool {
	tools := a.world.tools
	focus := tools[a.focus%len(tools)]
	other := pick(a.source, tools)
	switch way := a.below(10); {
	case way < 3:
		return focus
	case way < 8:
		other = tools[(a.focus+2*len(tools)+a.between(-2, 2))%len(tools)]
	}
	if slices.ContainsFunc(other.needs, func(need string) bool { return !slices.Contains(focus.needs, need) }) {
		return focus
	}
	return other
}

func (a *author) call() cases.Call {
	tools := a.world.tools
	switch {
	case len(tools) == 0 || !a.owed && a.oneIn(30):
		return cases.Call{Name: a.of("no_such_tool", "No.Such-Tool", "outil_inconnu_é"), Arguments: "{}"}
	case a.owed:
		a.owed = false
		return tools[a.focus%len(tools)].validCall(a.source)
	case a.oneIn(4):
		return a.tool().oddCall(a.source)
	}
	return a.tool().validCall(a.source)
}
