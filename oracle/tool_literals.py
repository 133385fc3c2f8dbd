"""Finds the literals of an agent's tools by reading its source. It runs none of it.

Usage: tool_literals.py REQUEST OUT. REQUEST is JSON: "files" are where the agent starts, "modules" are names
that it is started by, "path" holds further folders to import from, and "tools" are the tools' names. The file
OUT gets {"tools": {name: {"strings", "numbers"}}, "limits": [number], "files": [path]}.
"""

from __future__ import annotations

import ast
import json
import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

MAX_SOURCE_BYTES = 4 << 20
MAX_STRING_LENGTH = 40
MAX_LITERALS = 24  # of each kind, for each tool
MAX_DEPTH = 2  # Names are followed so many steps from a tool's own code.
MAX_NAMESAKES = 3  # A name with more definitions, such as `run`, is not followed.

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# What these hold is mostly wording and keys, which no argument is tested against.
WORDING = (ast.JoinedStr, ast.Raise, ast.Dict)


def imported(node: ast.AST, file: Path, roots: list[Path]) -> Iterator[Path]:
    """The files and packages below the roots that a statement imports."""
    names = []
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        roots = list(file.parents)[node.level - 1 : node.level] if node.level else roots
    for name in names:
        for root in roots:
            yield from module_files(root, name)


def module_files(root: Path, name: str) -> Iterator[Path]:
    """A package counts whole, since an agent may load its tools by listing a folder."""
    for part in filter(None, name.split(".")):
        root /= part
        if (root / "__init__.py").is_file():
            yield root
            return
        if root.with_suffix(".py").is_file():
            yield root.with_suffix(".py")


def read_sources(
    files: list[Path], modules: list[str], path: list[str]
) -> tuple[list[ast.Module], set[Path]]:
    """Parses the agent's own files, the nearest first. Other installed packages are left out."""
    roots = [file.parent for file in files] + [Path(folder) for folder in path]
    queue = list(files)
    for name in modules:
        if spec := PathFinder.find_spec(name.partition(".")[0], path + sys.path):
            queue += map(Path, spec.submodule_search_locations or [str(spec.origin)])
    trees, seen, size = [], set(), 0
    for file in queue:
        if file in seen:
            continue
        seen.add(file)
        if file.is_dir():
            queue += sorted(file.rglob("*.py"))
        elif file.is_file() and size + file.stat().st_size <= MAX_SOURCE_BYTES:
            size += file.stat().st_size
            with suppress(SyntaxError, ValueError):  # The agent cannot import such a file either.
                trees.append(ast.parse(file.read_bytes()))
                queue += [found for node in ast.walk(trees[-1]) for found in imported(node, file, roots)]
    return trees, seen


def words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", name)}


def number(node: ast.AST) -> int | None:
    """The value of a whole number, or of a product such as `64 * 1024`."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return node.value
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return math.prod(number(factor) or 0 for factor in (node.left, node.right)) or None
    return None


def name_in(node: ast.AST) -> str:
    """The name that a node reads. A plain attribute such as `.get` is taken to be a library's."""
    if isinstance(node, ast.Attribute):
        is_own = getattr(node.value, "id", "") in ("self", "cls") or "_" in node.attr or node.attr.isupper()
        return node.attr if is_own else ""
    return node.id if isinstance(node, ast.Name) else ""


def mentions(node: ast.AST | None, text: str) -> bool:
    return node is not None and any(isinstance(n, ast.Constant) and n.value == text for n in ast.walk(node))


class Source:
    def __init__(self, trees: list[ast.Module]) -> None:
        self.nodes = [node for tree in trees for node in ast.walk(tree)]
        self.definitions: dict[str, list[ast.AST]] = defaultdict(list)
        self.branches = [n for n in self.nodes if isinstance(n, ast.If) and isinstance(n.test, ast.Compare)]
        for node in self.nodes:
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                self.definitions[node.name].append(node)
            if isinstance(node, (ast.Module, ast.ClassDef)):
                self._add_constants(node.body)
        self.callables = {
            name: words(name)
            for name, nodes in self.definitions.items()
            if isinstance(nodes[0], (*FUNCTIONS, ast.ClassDef))
        }

    def _add_constants(self, body: list[ast.stmt]) -> None:
        for node in body:
            if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    if isinstance(target, ast.Name):
                        self.definitions[target.id].append(node.value)

    def code_of(self, tool: str) -> list[ast.AST]:
        """The definitions that are named most like a tool, and the branches that test for its name."""
        wanted = words(tool)
        extra = {name: len(own - wanted - {"tool"}) for name, own in self.callables.items() if wanted <= own}
        fewest = min(extra.values(), default=0)
        code = [node for name in extra if extra[name] == fewest for node in self.definitions[name]]
        return code + [
            node for branch in self.branches if mentions(branch.test, tool) for node in branch.body
        ]

    def literals(self, code: Iterable[ast.AST]) -> tuple[list[str], list[int]]:
        """The strings and numbers in some code and in what it names, the nearest first."""
        found: dict[str | int, None] = {}
        queue = [(node, 0) for node in code]
        followed = set()
        for root, depth in queue:
            for node in behaviour(root):
                value = number(node)
                name = name_in(node)
                if value is not None:
                    found[value] = None
                elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                    found[node.value] = None
                elif depth < MAX_DEPTH and name not in followed:
                    followed.add(name)
                    if len(self.definitions.get(name, ())) <= MAX_NAMESAKES:
                        queue += [(definition, depth + 1) for definition in self.definitions.get(name, ())]
        strings = [
            s for s in found if isinstance(s, str) and 0 < len(s) <= MAX_STRING_LENGTH and s.isprintable()
        ]
        return strings[:MAX_LITERALS], [n for n in found if isinstance(n, int) and n > 1][:MAX_LITERALS]

    def limits(self) -> list[int]:
        """The numbers that bound a slice, or that a length is compared with, anywhere in the agent."""
        bounds: list[ast.AST] = []
        for node in self.nodes:
            if isinstance(node, ast.Slice):
                bounds += filter(None, (node.lower, node.upper))
            elif isinstance(node, ast.Compare) and any(getattr(n, "id", "") == "len" for n in ast.walk(node)):
                bounds += node.comparators
        names = {name_in(node) for bound in bounds for node in ast.walk(bound)}
        bounds += [value for name in names for value in self.definitions.get(name, ()) if number(value)]
        return sorted({n for bound in bounds for node in behaviour(bound) if (n := number(node))})


def behaviour(node: ast.AST) -> Iterator[ast.AST]:
    """A node and those below it, in the order of the source, without wording, keys and annotations."""
    is_text = isinstance(node, (ast.Expr, ast.Return, ast.keyword)) and isinstance(node.value, ast.Constant)
    if isinstance(node, WORDING) or (is_text and number(getattr(node, "value", node)) is None):
        return
    yield node
    if number(node) is not None:
        return
    for field, value in ast.iter_fields(node):
        is_key = field == "slice" and isinstance(value, ast.Constant)
        if not is_key and field not in ("annotation", "decorator_list", "returns"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from behaviour(child)


def main() -> None:
    request = defaultdict(list, json.loads(sys.argv[1]))
    trees, seen = read_sources([Path(file) for file in request["files"]], request["modules"], request["path"])
    source = Source(trees)
    tools = {}
    for tool in request["tools"]:
        strings, numbers = source.literals(source.code_of(tool))
        tools[tool] = {"strings": strings, "numbers": [n for n in numbers if n < 2**53]}
    limits = [n for n in source.limits() if n < 2**31]
    found = {"tools": tools, "limits": limits, "files": sorted(str(file) for file in seen if file.is_file())}
    Path(sys.argv[2]).write_text(json.dumps(found), encoding="ascii")


if __name__ == "__main__":
    main()
