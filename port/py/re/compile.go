package re

import (
	"math"
	"unicode/utf8"
)

type opcode uint8

// An instruction that does not say otherwise goes on with the next, or fails.
const (
	opChar      opcode = iota // consume a code point of the node's set
	opRun                     // consume from min to max code points of set, as many as possible first
	opLazyRun                 // the same, as few as possible first
	opAnchor                  // test the node's anchor
	opFork                    // go on, and on failure go to target
	opJump                    // go to target
	opOpen                    // the node's group starts
	opClose                   // the node's group ends
	opLoopEnter               // start the count of rounds in register
	opLoopHead                // choose between another round and target
	opLoopRound               // note that a round starts that was not required
	opInner                   // run what follows up to its opInnerEnd, as the node says, and go to target
	opInnerEnd
	opReference // consume the text of the node's group
	opIfGroup   // go to target unless the node's group has matched
	opMatch
)

type instruction struct {
	op       opcode
	node     *node
	set      *charSet
	target   int
	register int // of a loop: its count of rounds, followed by the start of its last round that was not required
}

// program is a compiled pattern. Its registers are two offsets for each group, the last group closed, and two for
// each loop.
type program struct {
	code      []instruction
	registers int
	lastGroup int        // the register of the last group closed
	starts    *[256]bool // the bytes that a match can start with, or nil if it can be empty
}

// compile takes the number of groups with group 0.
func compile(tree *node, groups int) (p program, err error) {
	defer catch(&err)
	p = program{lastGroup: 2 * groups, registers: 2*groups + 1}
	p.emitNode(tree)
	p.emit(opMatch, nil)
	if starts := new([256]bool); !markStarts(tree, starts) {
		p.starts = starts
	}
	return p, nil
}

func (p *program) emit(op opcode, n *node) int {
	p.code = append(p.code, instruction{op: op, node: n})
	return len(p.code) - 1
}

// land makes the instruction at that index go to the next one emitted.
func (p *program) land(index int) { p.code[index].target = len(p.code) }

func (p *program) emitNode(n *node) {
	switch n.kind {
	case charNode:
		p.code = append(p.code, instruction{op: opChar, set: n.set})
	case anchorNode:
		p.emit(opAnchor, n)
	case referenceNode:
		p.emit(opReference, n)
	case sequenceNode:
		for _, part := range n.parts {
			p.emitNode(part)
		}
	case choiceNode:
		p.emitBranches(opFork, n)
	case conditionalNode:
		p.emitBranches(opIfGroup, n)
	case captureNode:
		p.emit(opOpen, n)
		p.emitNode(n.parts[0])
		p.emit(opClose, n)
	case repeatNode:
		p.emitRepeat(n)
	case atomicNode, lookNode:
		p.emitInner(n)
	}
}

// emitBranches puts the instruction that can skip a branch before each but the last.
func (p *program) emitBranches(skip opcode, n *node) {
	var jumps []int
	last := len(n.parts) - 1
	for _, part := range n.parts[:last] {
		test := p.emit(skip, n)
		p.emitNode(part)
		jumps = append(jumps, p.emit(opJump, nil))
		p.land(test)
	}
	p.emitNode(n.parts[last])
	for _, jump := range jumps {
		p.land(jump)
	}
}

func (p *program) emitRepeat(n *node) {
	if body := n.parts[0].unwrapped(); body.kind == charNode {
		op := opRun
		if n.lazy {
			op = opLazyRun
		}
		p.code = append(p.code, instruction{op: op, node: n, set: body.set})
		return
	}
	head := len(p.code) + 1
	for _, op := range []opcode{opLoopEnter, opLoopHead, opLoopRound} {
		p.code = append(p.code, instruction{op: op, node: n, register: p.registers})
	}
	p.registers += 2
	p.emitNode(n.parts[0])
	p.code = append(p.code, instruction{op: opJump, target: head})
	p.land(head)
}

func (p *program) emitInner(n *node) {
	switch w := n.parts[0].width; {
	case !n.behind:
	case int64(w.min) > math.MaxUint32:
		panic(patternError("looks too much behind"))
	case w.min != w.max:
		panic(patternError("look-behind requires fixed-width pattern"))
	}
	start := p.emit(opInner, n)
	p.emitNode(n.parts[0])
	p.emit(opInnerEnd, nil)
	p.land(start)
}

// markStarts marks at least the bytes that n can consume first, and reports whether it may consume none.
func markStarts(n *node, starts *[256]bool) (mayBeEmpty bool) {
	switch n.kind {
	case anchorNode, lookNode:
		return true
	case charNode, referenceNode:
		for c := range starts {
			starts[c] = starts[c] || n.kind == referenceNode || c >= utf8.RuneSelf || n.set.ascii[c/64]>>(c%64)&1 != 0
		}
		return n.kind == referenceNode
	case sequenceNode:
		for _, part := range n.parts {
			if !markStarts(part, starts) {
				return false
			}
		}
		return true
	}
	for _, part := range n.parts {
		mayBeEmpty = markStarts(part, starts) || mayBeEmpty
	}
	return mayBeEmpty || n.kind == repeatNode && n.min == 0
}
