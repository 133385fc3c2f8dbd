package gen

import (
	"slices"
	"strings"

	"taidiff/cases"
	"taidiff/cases/wire"
)

// aim is what a call is meant to meet. Chance alone would need hundreds of conversations to bring each tool to each
// kind of file, so a conversation opens with aimed calls to the tool that it is about.
type aim int

const (
	aimNothing aim = iota // The arguments are left to chance.
	aimSuccess
	aimFailure
	aimFolder
	aimSlow // The call ends after the others of its reply, if an agent runs them at once.
	aimLong // The text is longer than any limit that is known.
	aimLimit
	aimExecutable
	aimCRLF
	aimLink
	aimReadOnly
	aimLatin1
	aimBinary
	aimEmpty
)

// hardAims holds the aims of a tool's first conversation, its second, and so on.
var hardAims = [][]aim{
	{aimSlow, aimExecutable, aimLong, aimCRLF},
	{aimLink, aimReadOnly, aimLimit, aimLatin1},
	{aimEmpty, aimLimit, aimLimit, aimBinary},
}

// hardNumbers are those that Python and Go divide, round, print or hold differently, and zero, which Python finds false.
var hardNumbers = wire.Array{
	wire.Int("-7"), wire.Int("0"), wire.Int("9007199254740993"), wire.Int("9223372036854775809"), 2.5, -0.5, 1e16,
}

// numberCalls gives one numeric argument each of hardNumbers that it allows, in calls that should otherwise succeed.
// Each visit takes the next argument, because an agent may stop after a few steps.
func (w *turnWriter) numberCalls(t *tool, visit int) (calls []drawnCall) {
	numeric := slices.DeleteFunc(slices.Clone(t.params), func(p parameter) bool {
		return p.holdsString || !slices.ContainsFunc(hardNumbers, p.allows)
	})
	if visit >= len(numeric) {
		return nil
	}
	p := numeric[visit]
	for _, n := range hardNumbers {
		if p.allows(n) {
			calls = append(calls, w.drawCall(aimSuccess, func(s *source) cases.Call {
				return cases.Call{Name: t.name, Arguments: spell(s, t.arguments(s).With(p.key, n))}
			}))
		}
	}
	return calls
}

// uses reports whether the spec of any argument names one of these specs.
func (t *tool) uses(specs ...string) bool {
	return slices.ContainsFunc(t.params, func(p parameter) bool { return p.uses(specs...) })
}

func (p parameter) uses(specs ...string) bool {
	return slices.ContainsFunc(specs, func(name string) bool { return strings.Contains(p.specText, `"`+name+`"`) })
}

// canAim reports whether an aim changes the tool's arguments.
func (t *tool) canAim(at aim) bool {
	switch at {
	case aimSlow:
		return t.uses("command")
	case aimFolder:
		return t.uses("workspace-path")
	case aimFailure:
		return t.uses("command", "server-url", "workspace-path")
	case aimLong:
		return t.uses("command", "server-url", "workspace-path", "workspace-file")
	}
	return t.uses("command", "workspace-path", "workspace-file")
}

// opening adds the aimed calls of a tool's conversation of this number. Those that fail come last, since some agents
// end there.
func (w *turnWriter) opening(script *cases.Script, visit int) {
	t := w.focusTool()
	add := func(aims ...aim) {
		var calls []drawnCall
		for _, at := range aims {
			if at == aimSuccess || t.canAim(at) {
				calls = append(calls, w.drawCall(at, t.validCall))
			}
		}
		w.addCalls(script, "", calls)
	}
	add(aimSuccess)
	isAimed := visit < len(hardAims) || w.oneIn(3)
	if isAimed {
		add(hardAims[visit%len(hardAims)]...)
	}
	w.addCalls(script, "", w.numberCalls(t, visit))
	if !isAimed {
		return
	}
	if visit == 0 {
		add(aimFailure)
		add(aimFolder)
	}
	if visit > 0 || !t.canAim(aimFailure) {
		w.addCalls(script, "", []drawnCall{w.drawCall(aimNothing, t.refusedCall)})
	}
}
