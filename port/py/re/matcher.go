package re

import (
	"slices"
	"unicode/utf8"

	"taidiff/port/py"
	"taidiff/port/py/internal/cpython"
)

// The limits that ErrLimit states.
const (
	baseSteps, stepsPerByte   = 100_000_000, 1000
	baseFrames, framesPerByte = 4_000_000, 16
)

// matcher is the state of one call. Its positions are byte offsets.
type matcher struct {
	*Pattern
	text         string // cut at endpos
	from         int    // where the next search starts
	position     int    // from, in code points
	afterEmpty   bool   // an empty match lies at from, so another may not
	mustReachEnd bool
	values       []int // of the registers, -1 if unset
	stack        []frame
	steps        int64 // how many are left; negative once a limit is met
	maxFrames    int
}

type frameKind uint8

const (
	undoFrame    frameKind = iota // the register index had the value at
	choiceFrame                   // go on at the instruction index and the offset at
	shorterFrame                  // the run at index ended at at, and may shrink down to the offset limit
	longerFrame                   // the lazy run at index ended at at, and may take limit more code points
)

// frame is a place to go back to, or a change to undo on the way there.
type frame struct {
	kind      frameKind
	index     int32
	at, limit int
}

func newMatcher(p *Pattern, text string, bounds []int) *matcher {
	if len(bounds) > 2 {
		panic("re: a search takes at most two bounds, pos and endpos")
	}
	m := &matcher{
		Pattern: p, text: text, values: make([]int, p.registers),
		steps:     baseSteps + stepsPerByte*int64(len(text)),
		maxFrames: baseFrames + framesPerByte*len(text),
	}
	if len(bounds) > 0 {
		skipped := py.Slice(text, 0, max(bounds[0], 0))
		m.from, m.position = len(skipped), py.Len(skipped)
	}
	if len(bounds) > 1 {
		m.text = py.Slice(text, 0, max(bounds[1], 0))
	}
	m.reset()
	return m
}

func (m *matcher) reset() {
	m.stack = m.stack[:0]
	for i := range m.values {
		m.values[i] = -1
	}
}

// result returns the match that was just found, and readies m to look for the next.
func (m *matcher) result(found bool) (*Match, error) {
	if m.steps < 0 {
		return nil, ErrLimit
	}
	if !found {
		return nil, nil
	}
	match := &Match{
		pattern: m.Pattern, text: m.text,
		offsets: slices.Clone(m.values[:m.lastGroup]), lastIndex: max(m.values[m.lastGroup], 0),
	}
	start, end := match.offsets[0], match.offsets[1]
	match.start = m.position + py.Len(m.text[m.from:start])
	m.from, m.position, m.afterEmpty = end, match.End(0), start == end
	m.reset()
	return match, nil
}

func (m *matcher) search() bool {
	for at := m.from; at <= len(m.text) && m.steps >= 0; {
		if m.starts != nil {
			for at < len(m.text) && !m.starts[m.text[at]] {
				at++
			}
		}
		if m.matchAt(at) {
			return true
		}
		_, size := py.DecodeRune(m.text[at:])
		at += max(size, 1)
	}
	return false
}

func (m *matcher) matchAt(start int) bool {
	if start > len(m.text) {
		return false
	}
	end, found := m.run(0, start)
	m.values[0], m.values[1] = start, end
	return found
}

// run matches from an instruction to opMatch or opInnerEnd. If it fails, it leaves the stack and the registers as
// they were.
func (m *matcher) run(pc, at int) (end int, found bool) {
	base := len(m.stack)
	for m.steps >= 0 {
		m.steps--
		in := &m.code[pc]
		pc++
		ok := true
		switch in.op {
		case opChar:
			size := in.set.width(m.text[at:])
			at, ok = at+size, size > 0
		case opRun, opLazyRun:
			at, ok = m.startRun(pc-1, at)
		case opAnchor:
			ok = m.anchorHolds(in.node, at)
		case opFork:
			m.push(choiceFrame, in.target, at, 0)
		case opJump:
			pc = in.target
		case opOpen:
			m.set(2*in.node.group, at)
		case opClose:
			m.set(2*in.node.group+1, at)
			m.set(m.lastGroup, in.node.group)
		case opLoopEnter:
			m.set(in.register, 0)
			m.set(in.register+1, -1)
		case opLoopHead:
			pc = m.chooseRound(pc-1, at)
		case opLoopRound:
			m.set(in.register, m.values[in.register]+1)
			m.set(in.register+1, at)
		case opInner:
			at, ok = m.inner(in.node, pc, at)
			pc = in.target
		case opInnerEnd:
			return at, true
		case opReference:
			at, ok = m.reference(in.node, at)
		case opIfGroup:
			if _, matched := m.captured(in.node.group); !matched {
				pc = in.target
			}
		case opMatch:
			if (!m.mustReachEnd || at == len(m.text)) && (!m.afterEmpty || at != m.from) {
				return at, true
			}
			ok = false
		}
		if !ok {
			if pc, at, ok = m.backtrack(base); !ok {
				break
			}
		}
	}
	return 0, false
}

func (m *matcher) push(kind frameKind, index, at, limit int) {
	if len(m.stack) >= m.maxFrames {
		m.steps = -1
		return
	}
	m.stack = append(m.stack, frame{kind, int32(index), at, limit})
}

func (m *matcher) set(register, value int) {
	m.push(undoFrame, register, m.values[register], 0)
	m.values[register] = value
}

// backtrack returns the latest place above base that has not been tried.
func (m *matcher) backtrack(base int) (pc, at int, ok bool) {
	for len(m.stack) > base {
		top := &m.stack[len(m.stack)-1]
		pc = int(top.index)
		switch top.kind {
		case undoFrame:
			m.values[top.index] = top.at
		case choiceFrame:
			m.stack = m.stack[:len(m.stack)-1]
			return pc, top.at, true
		case shorterFrame:
			if top.at > top.limit {
				_, size := lastRune(m.text[top.limit:top.at])
				top.at -= size
				return pc + 1, top.at, true
			}
		case longerFrame:
			if size := m.code[pc].set.width(m.text[top.at:]); size > 0 && top.limit > 0 {
				top.at, top.limit = top.at+size, top.limit-1
				return pc + 1, top.at, true
			}
		}
		m.stack = m.stack[:len(m.stack)-1]
	}
	return 0, 0, false
}

// startRun takes the first choice of a repeat of one code point. One frame stands for all the others.
func (m *matcher) startRun(pc, at int) (end int, ok bool) {
	set, repeat := m.code[pc].set, m.code[pc].node
	least, count := m.consume(set, at, repeat.min)
	if count < repeat.min {
		return 0, false
	}
	if repeat.lazy {
		m.push(longerFrame, pc, least, repeat.max-count)
		return least, true
	}
	end, _ = m.consume(set, least, repeat.max-count)
	if end > least {
		m.push(shorterFrame, pc, end, least)
	}
	return end, true
}

func (m *matcher) consume(set *charSet, at, most int) (end, count int) {
	for ; count < most; count++ {
		size := set.width(m.text[at:])
		if size == 0 {
			break
		}
		at += size
	}
	m.steps -= int64(count)
	return at, count
}

// chooseRound returns where to go from the head of a loop. A round that was not required may be empty, and is then
// the last.
func (m *matcher) chooseRound(head, at int) (pc int) {
	in := &m.code[head]
	rounds, lastStart := m.values[in.register], m.values[in.register+1]
	switch {
	case rounds < in.node.min:
		m.set(in.register, rounds+1)
		return head + 2
	case rounds == in.node.max || at == lastStart:
		return in.target
	case in.node.lazy:
		m.push(choiceFrame, head+1, at, 0)
		return in.target
	}
	m.push(choiceFrame, in.target, at, 0)
	return head + 1
}

// inner runs an atomic group or a look-around. What it captured stays, and its other choices are dropped.
func (m *matcher) inner(n *node, pc, at int) (end int, ok bool) {
	start := at
	if n.behind {
		for range n.parts[0].width.min {
			if start == 0 {
				return at, n.negated
			}
			_, size := lastRune(m.text[:start])
			start -= size
			m.steps--
		}
	}
	base := len(m.stack)
	end, found := m.run(pc, start)
	kept := slices.DeleteFunc(m.stack[base:], func(f frame) bool { return f.kind != undoFrame })
	m.stack = m.stack[:base+len(kept)]
	if n.kind == lookNode {
		end = at
	}
	return end, found != n.negated
}

// captured returns a group's text. A group that has opened again past its old end has none.
func (m *matcher) captured(group int) (text string, matched bool) {
	start, end := m.values[2*group], m.values[2*group+1]
	if start < 0 || end < start {
		return "", false
	}
	return m.text[start:end], true
}

func (m *matcher) reference(n *node, at int) (end int, ok bool) {
	text, ok := m.captured(n.group)
	asciiOnly := n.flags&ASCII != 0
	for _, want := range py.Runes(text) {
		got, size := py.DecodeRune(m.text[at:])
		if n.flags&IgnoreCase != 0 {
			got, want = lower(got, asciiOnly), lower(want, asciiOnly)
		}
		if size == 0 || got != want {
			return 0, false
		}
		at += size
		m.steps--
	}
	return at, ok
}

func (m *matcher) anchorHolds(n *node, at int) bool {
	before, after := m.text[:at], m.text[at:]
	switch n.anchor {
	case textStart:
		return before == ""
	case textEnd:
		return after == ""
	case lastLineEnd:
		return after == "" || after == "\n"
	case lineStart:
		return before == "" || before[at-1] == '\n'
	case lineEnd:
		return after == "" || after[0] == '\n'
	}
	if m.text == "" && !cpython.RegexEmptyTextIsNoEdge.Made() {
		return false
	}
	left, _ := lastRune(before)
	right, _ := py.DecodeRune(after)
	asciiOnly := n.flags&ASCII != 0
	isEdge := inClass('w', left, asciiOnly) != inClass('w', right, asciiOnly)
	return isEdge == (n.anchor == wordEdge)
}

// lastRune is utf8.DecodeLastRuneInString, but also knows surrogates.
func lastRune(s string) (r rune, size int) {
	r, size = utf8.DecodeLastRuneInString(s)
	if r == utf8.RuneError && len(s) >= 3 {
		if surrogate, size := py.DecodeRune(s[len(s)-3:]); size == 3 {
			return surrogate, size
		}
	}
	return r, size
}
