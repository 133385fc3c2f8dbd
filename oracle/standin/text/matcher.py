"""Matches a pattern in time linear in the line. The re module backtracks, and (a+)+$ would hang it."""

import string
from dataclasses import dataclass, field

from standin.text.pattern import Anchor, Chars, Choice, Node, Repeat, fold_case, parse_pattern

__all__ = ["Matcher"]

MAX_CACHED_MOVES = 20_000

_WORD = frozenset(string.ascii_letters + string.digits + "_")


@dataclass(eq=False)
class _Step:
    """A place in the pattern. One with no test leads on freely, and the last leads nowhere."""

    test: Chars | Anchor | None = None
    then: list["_Step"] = field(default_factory=list)


# The steps that wait for the next character, and a character of the same kind as the last one.
_State = tuple[frozenset[_Step], str]


class Matcher:
    def __init__(self, pattern: str, ignore_case: bool = False) -> None:
        self._ignore_case = ignore_case
        self._first = _compile(parse_pattern(pattern, ignore_case), _Step())
        self._moves: dict[tuple[_State, str], _State | None] = {}

    def search(self, line: str) -> bool:
        """Tells whether any part of the line matches."""
        state: _State = (frozenset(), "")
        for char in fold_case(line) if self._ignore_case else line:
            try:
                after = self._moves[state, char]
            except KeyError:
                if len(self._moves) > MAX_CACHED_MOVES:
                    self._moves.clear()
                after = self._moves[state, char] = self._move(state, char)
            if after is None:
                return True
            state = after
        return self._move(state, "") is None

    def _move(self, state: _State, char: str) -> _State | None:
        """Returns the state after char, which is "" at the end, or None if a match ends before it."""
        waiting, before = state
        edge = (before in _WORD) != (char in _WORD)
        holds = {"^": not before, "$": not char, "\\b": edge, "\\B": not edge}
        todo, seen, reached = [self._first, *waiting], set(), set()
        while todo:
            if (step := todo.pop()) in seen:
                continue
            seen.add(step)
            if not step.then:
                return None
            if isinstance(step.test, Chars):
                if char and any(a <= ord(char) <= b for a, b in step.test.ranges) != step.test.negated:
                    reached.update(step.then)
            elif step.test is None or holds[step.test.kind]:
                todo += step.then
        return frozenset(reached), "a" if char in _WORD else " "


def _compile(node: Node, then: _Step) -> _Step:
    if isinstance(node, Choice):
        fork = _Step()
        for branch in node.branches:
            start = then
            for item in reversed(branch):
                start = _compile(item, start)
            fork.then.append(start)
        return fork
    if isinstance(node, Repeat):
        return _compile_repeat(node, then)
    return _Step(node, [then])


def _compile_repeat(node: Repeat, then: _Step) -> _Step:
    if node.most is None:
        loop = _Step()
        body = _compile(node.item, loop)
        loop.then = [body, then]
        start, required = (body, node.least - 1) if node.least else (loop, 0)
    else:
        start, required = then, node.least
        for _ in range(node.most - node.least):
            start = _Step(None, [_compile(node.item, start), then])
    for _ in range(required):
        start = _compile(node.item, start)
    return start
