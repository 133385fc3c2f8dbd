"""Plants one bug at a time in a loaded module, and says which calls expose it."""

from __future__ import annotations

import ast
import copy
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from itertools import islice
from pathlib import Path
from random import Random
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from subjects import Call

sys.path.append(str(Path(__file__).resolve().parents[2] / "oracle"))
from taidiff_worker.encode import encode  # noqa: E402

# A mutant is rare if some test calls expose it, but no more than this part of them, or than 2.
RARE_SHARE = 0.05
MAX_RARE = 20  # of one module
MAX_AT_LINE = 2
HANG_SECONDS = 0.25
HUNG = "no answer"

Subject = Callable[..., Any]

_COMPARISONS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE],
    ast.LtE: [ast.Lt],
    ast.Gt: [ast.GtE],
    ast.GtE: [ast.Gt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.FloorDiv: ast.Mult,
    ast.LShift: ast.RShift,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_QUANTIFIER = re.compile(r"(?<![\\(+*?])[+*?]")


class Mutant(NamedTuple):
    statement: int  # the index of a statement of the module
    node: int  # the index of a node in ast.walk of that statement
    variant: int
    line: int
    kind: str
    change: str


def _with(node: ast.AST, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _variants(node: ast.AST, parent: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if getattr(parent, "test", None) is node and isinstance(parent, (ast.If, ast.IfExp)):
        yield "branch", ast.Constant(False)
        yield "branch", ast.Constant(True)
    if isinstance(node, ast.Compare):
        for i, op in enumerate(node.ops):
            for other in _COMPARISONS.get(type(op), ()):
                yield "operator", _with(node, ops=[*node.ops[:i], other(), *node.ops[i + 1 :]])
    elif isinstance(node, (ast.BinOp, ast.BoolOp, ast.AugAssign)) and type(node.op) in _OPERATORS:
        yield "operator", _with(node, op=_OPERATORS[type(node.op)]())
    if isinstance(node, ast.BoolOp):
        for i in range(len(node.values)):
            rest = node.values[:i] + node.values[i + 1 :]
            yield "branch", rest[0] if len(rest) == 1 else _with(node, values=rest)
    elif isinstance(node, ast.Constant) and not isinstance(parent, (ast.Expr, ast.JoinedStr)):
        yield from (("constant", ast.Constant(value)) for value in _near(node.value))


def _near(value: Any) -> Iterator[int | str | bytes]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield from (value + 1, value - 1)
    elif isinstance(value, (str, bytes)) and 0 < len(value) <= 8:
        yield value[:-1]
    if isinstance(value, str) and re.search(r"\\[dsw]|\[.+\]|\(.+\)", value):  # It looks like a pattern.
        for match in _QUANTIFIER.finditer(value):
            yield value[: match.start()] + {"+": "", "*": "+", "?": ""}[match[0]] + value[match.end() :]


def _nodes(statement: ast.AST) -> list[tuple[Any, ast.AST]]:
    """Each node with its parent."""
    return [(child, parent) for parent in ast.walk(statement) for child in ast.iter_child_nodes(parent)]


def _replace(parent: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for name, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, name, new)
        elif isinstance(value, list):
            value[:] = [new if item is old else item for item in value]


class _Hang(BaseException):
    pass


def _raise_hang(*_: object) -> None:
    raise _Hang


signal.signal(signal.SIGPROF, _raise_hang)


class Planter:
    """Each mutant gets a fresh namespace, in which the whole module runs again with one statement changed."""

    def __init__(self, module: ModuleType, function: str) -> None:
        self._module = module
        self._function = function
        self._path = str(module.__file__)
        self._body = ast.parse(Path(self._path).read_bytes()).body
        self._future = [s for s in self._body if isinstance(s, ast.ImportFrom) and s.module == "__future__"]
        warnings.simplefilter("ignore")
        self._codes = [self._compile(statement) for statement in self._body]

    def _compile(self, statement: ast.stmt) -> CodeType:
        module = ast.fix_missing_locations(ast.Module([*self._future, statement], []))
        return compile(module, self._path, "exec", dont_inherit=True)

    def _load(self, codes: list[CodeType]) -> Subject:
        scope = {name: value for name, value in vars(self._module).items() if name.startswith("__")}
        for code in codes:
            exec(code, scope)
        function: Subject = scope[self._function]
        return function

    def planted(self, mutant: Mutant) -> Subject:
        statement = self._body[mutant.statement]
        node, parent = _nodes(statement)[mutant.node]
        new = list(_variants(node, parent))[mutant.variant][1]
        codes = self._codes.copy()
        _replace(parent, node, ast.copy_location(new, node))
        try:
            codes[mutant.statement] = self._compile(statement)
        finally:
            _replace(parent, new, node)
        return self._load(codes)

    def source_with(self, mutants: list[Mutant]) -> str:
        """The module's text with several mutants, which stand on different lines."""
        tree = ast.parse(Path(self._path).read_bytes())
        found = [(mutant, *_nodes(tree.body[mutant.statement])[mutant.node]) for mutant in mutants]
        for mutant, node, parent in sorted(found, key=lambda item: -item[0].node):  # the innermost first
            _replace(parent, node, list(_variants(node, parent))[mutant.variant][1])
        return ast.unparse(tree)

    def answers(self, calls: list[Call]) -> dict[int, str]:
        """The answer to each distinct call, by its index. A call is left out unless two loads agree on it."""
        first: dict[str, int] = {}
        for index, call in enumerate(calls):
            first.setdefault(repr(call), index)
        one, other = self._load(self._codes), self._load(self._codes)
        answers = {index: answer_of(one, calls[index]) for index in first.values()}
        return {i: answer for i, answer in answers.items() if HUNG != answer == answer_of(other, calls[i])}

    def _run_lines(self, calls: list[Call]) -> tuple[set[int], set[str]]:
        """The lines that some calls execute, and the names in their functions."""
        lines: set[int] = set()
        names: set[str] = set()

        def trace(frame: Any, event: str, _: object) -> Any:
            if frame.f_code.co_filename != self._path:
                return None
            lines.add(frame.f_lineno)
            if event == "call":
                names.update(frame.f_code.co_names)
            return trace

        function = self._load(self._codes)
        sys.settrace(trace)
        for call in calls:
            answer_of(function, call)
        sys.settrace(None)
        return lines, names

    def candidates(self, tests: list[Call]) -> Iterator[Mutant]:
        """The mutants in the lines that the tests execute, and in the constants that those depend on."""
        lines, names = self._run_lines(tests)
        for at, statement in reversed(list(enumerate(self._body))):
            named = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
            is_needed = isinstance(statement, (ast.Assign, ast.AnnAssign)) and any(
                isinstance(node.ctx, ast.Store) and node.id in names for node in named
            )
            if is_needed:
                names.update(node.id for node in named)
            for index, (node, parent) in enumerate(_nodes(statement)):
                if hasattr(node, "lineno") and (is_needed or node.lineno in lines):
                    for variant, (kind, new) in enumerate(_variants(node, parent)):
                        yield Mutant(at, index, variant, node.lineno, kind, _difference(node, new))

    def rare(self, tests: list[Call]) -> list[Mutant]:
        """A seeded sample of the rare mutants."""
        expected = self.answers(tests)
        most = max(2, int(RARE_SHARE * len(expected)))
        candidates = list(self.candidates(tests))
        Random(1).shuffle(candidates)
        found: list[Mutant] = []
        for mutant in candidates:
            if len(found) == MAX_RARE:
                break
            if sum(other.line == mutant.line for other in found) == MAX_AT_LINE:
                continue
            try:
                function = self.planted(mutant)
            except Exception:  # The module would not import with it.
                continue
            if 0 < len(list(islice(exposing(function, tests, expected), most + 1))) <= most:
                found.append(mutant)
        return sorted(found)

    def first_exposing(self, mutants: list[Mutant], calls: list[Call]) -> list[int | None]:
        """For each mutant, the index of the first call that exposes it."""
        expected = self.answers(calls)
        return [next(exposing(self.planted(mutant), calls, expected), None) for mutant in mutants]


def exposing(function: Subject, calls: list[Call], expected: dict[int, str]) -> Iterator[int]:
    return (index for index, answer in expected.items() if answer_of(function, calls[index]) != answer)


def answer_of(function: Subject, call: Call) -> str:
    """What diffrun would compare: the result, or the exception's type and message."""
    args, kwargs = copy.deepcopy(call) if any(type(arg) in (list, dict) for arg in call[0]) else call
    try:
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS, HANG_SECONDS)
        try:
            with redirect_stdout(None):  # A mutant may turn on a module's debugging.
                return str(encode(function(*args, **kwargs)))
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except _Hang:
        return HUNG
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _difference(old: ast.AST, new: ast.AST) -> str:
    before, after = ast.unparse(old), ast.unparse(new)
    same = next((i for i, pair in enumerate(zip(before, after, strict=False)) if len(set(pair)) > 1), 0)
    start = max(0, same - 30)
    return f"{before[start : start + 60]}  ->  {after[start : start + 60]}"
