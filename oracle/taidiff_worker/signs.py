"""What the operators, methods and functions of Python's library say about the values that they are given."""

from __future__ import annotations

import ast
from datetime import datetime, timedelta
from typing import Any

from .uses import Use

DATA_TYPES = (type(None), bool, int, float, str, bytes, list, tuple, set, frozenset, dict)

# A value of the type that each function returns.
RESULTS: dict[str, object] = {
    **dict.fromkeys(("len", "int", "ord"), 0),
    **dict.fromkeys(("str", "repr", "chr"), ""),
    **dict.fromkeys(("float", "time.time"), 0.0),
    **dict.fromkeys(("datetime.datetime", "datetime.now", "datetime.fromisoformat"), datetime.min),
    "datetime.timedelta": timedelta(),
}

_KIND_OF_CLASS = {
    "str": "string",
    "bytes": "bytes",
    "bytearray": "bytes",
    "bool": "boolean",
    "int": "integer",
    "float": "number",
    "Number": "number",
    "Real": "number",
    "list": "array",
    "tuple": "array",
    "Sequence": "array",
    "Iterable": "array",
    "set": "set",
    "dict": "object",
    "Mapping": "object",
    "MutableMapping": "object",
    "datetime": "datetime",
    "date": "date",
    "timedelta": "timedelta",
    "Decimal": "decimal",
    "Path": "pathlib-path",
}


def _table(**words_of_kind: str) -> dict[str, str]:
    return {word: kind.replace("_", "-") for kind, words in words_of_kind.items() for word in words.split()}


_KIND_OF_METHOD = _table(
    string="""capitalize casefold center encode endswith expandtabs find format isidentifier islower isupper
        join ljust lower lstrip partition removeprefix removesuffix rfind rjust rpartition rsplit rstrip split
        splitlines startswith strip swapcase title translate upper zfill""",
    character="isalnum isalpha isascii isdecimal isdigit isnumeric isprintable isspace",
    bytes="decode",
    sequence="count index replace",
    datetime="""astimezone date isocalendar isoformat isoweekday strftime timestamp timetuple toordinal
        utcoffset weekday""",
    timedelta="total_seconds",
    decimal="quantize",
    integer="bit_length to_bytes",
    number="is_integer",
    set="difference intersection issubset union",
    pathlib_path="as_posix exists is_absolute is_dir is_file joinpath read_text relative_to with_suffix",
)
_KIND_OF_ATTRIBUTE = _table(
    datetime="day hour microsecond minute month second tzinfo year",
    timedelta="days microseconds",
    pathlib_path="stem suffixes",
)
# These return text that is nearly the same, so what is done with the result shows what the text should be.
_TIDYING = ("casefold", "lower", "lstrip", "rstrip", "strip")

_KIND_OF_ARGUMENTS = _table(
    integer="bin chr divmod hex oct range",
    number="abs round math.ceil math.exp math.floor math.isfinite math.isnan math.log math.log10 math.sqrt",
    sequence="len",
    iterable="all any frozenset collections.Counter",
    character="ord unicodedata.category unicodedata.east_asian_width",
)
# The generator of the text that a function parses.
_TEXT_OF_ARGUMENT = _table(
    json="json.loads",
    url="urllib.parse.urlparse urllib.parse.urlsplit urllib.parse.urljoin",
    percent_text="urllib.parse.unquote urllib.parse.parse_qs urllib.parse.parse_qsl",
    shell="shlex.split",
    html="html.unescape",
    datetime_text="datetime.fromisoformat date.fromisoformat",
    path="open io.open _io.open pathlib.Path pathlib.PurePath pathlib.PurePosixPath",
)
_PATTERN_METHODS = ("findall", "finditer", "fullmatch", "match", "search", "split", "sub", "subn")


def library_name(callee: Any) -> str:
    """A name such as "len", "json.loads", "datetime.now" or "Pattern.match", or "" for what has none."""
    name = getattr(callee, "__qualname__", None) if callable(callee) else None
    if not isinstance(name, str):
        return ""
    module = str(getattr(callee, "__module__", None) or "builtins").partition("._")[0]
    return name if module == "builtins" else f"{module}.{name}"


def kinds_of_classes(classes: object) -> list[str]:
    if isinstance(classes, tuple):
        return [kind for cls in classes for kind in kinds_of_classes(cls)]
    kind = _KIND_OF_CLASS.get(str(getattr(classes, "__name__", "")))
    return [kind] if kind else []


def kinds_of_format(spec: str) -> list[str]:
    """What the last part of an f-string's format asks for."""
    if "%" in spec[:-1]:
        return ["datetime"]
    return (
        ["number"] if spec.endswith(tuple("efg%")) else ["integer"] if spec.endswith(tuple("dxXb,")) else []
    )


def defaults_to(value: Use, constant: object) -> None:
    value.kinds.update(kinds_of_classes(type(constant)))


def falls_back_to(value: Use, constant: object) -> None:
    """`value or constant`"""
    if type(constant) in DATA_TYPES:
        value.kinds.update(["null", *kinds_of_classes(type(constant))])


def compared(value: Use, constant: object) -> None:
    value.kinds.update(["null"] if constant is None else kinds_of_classes(type(constant)))
    if isinstance(constant, str):
        value.examples.append(constant)


def searched_for(container: Use, constant: object) -> None:
    """`constant in container`. The key counts only if other uses show that the container is a dict."""
    container.kinds.add("sequence" if isinstance(constant, str) else "iterable")
    if isinstance(constant, str):
        container.part("key", constant).asked = True


def copied(value: Use | None) -> Use | None:
    if value is not None:
        value.kinds.add("object")
        value.has_other_keys = True
    return value


def all_values(value: Use) -> Use:
    copied(value)
    return value.part("value")


def operands(
    operator: ast.operator, left: Use | None, left_is: object, right: Use | None, right_is: object
) -> None:
    """left_is and right_is are values of the types that the operands plainly have, if they do."""
    for value, other in ((left, right_is), (right, left_is)):
        if value is not None:
            value.kinds.update(_operand_kinds(operator, other))


def _operand_kinds(operator: ast.operator, other: object) -> list[str]:
    if isinstance(other, (datetime, timedelta)):
        return ["datetime"] if isinstance(operator, (ast.Add, ast.Sub)) else []
    if isinstance(operator, ast.Add) or isinstance(other, float):
        return kinds_of_classes(type(other))
    if isinstance(operator, ast.Mod) and isinstance(other, (str, bytes)):
        return []
    if isinstance(operator, (ast.Mult, ast.Mod, ast.BitOr)) and not isinstance(other, (int, str, list)):
        return ["integer"] if isinstance(operator, ast.Mult) else []
    return ["integer"]


def looks_like_index(node: ast.expr) -> bool:
    """Whether the subscript of `container[node]` is more likely a position than a key."""
    if isinstance(node, ast.Name):
        return node.id in ("i", "j", "n") or node.id.endswith(("idx", "index", "pos"))
    return isinstance(node, (ast.BinOp, ast.UnaryOp))


def attribute(value: Use | None, name: str) -> Use | None:
    if value is None or name.startswith("__"):
        return None
    if value.instance_of is None and name in _KIND_OF_ATTRIBUTE:
        value.kinds.add(_KIND_OF_ATTRIBUTE[name])
        return None
    value.kinds.add("record")
    return value.part("attribute", name)


def method(value: Use, name: str) -> Use | None:
    kind = _KIND_OF_METHOD.get(name, "opaque")
    value.kinds.update(("string", kind) if kind == "character" else (kind,))
    if name in _TIDYING:
        return value
    value.kinds.add("processed")
    return None


def passed_to_method(name: str, args: list[Use | None]) -> None:
    """A method whose owner may be any text or pattern."""
    first = args[0] if args else None
    if first is None:
        return
    if name == "join":
        first.kinds.add("iterable")
        first.part("item").kinds.add("string")
    elif name in ("center", "ljust", "rjust", "zfill"):
        first.kinds.add("integer")
    elif name in (
        "endswith",
        "find",
        "partition",
        "replace",
        "split",
        "startswith",
        "strip",
        *_PATTERN_METHODS,
    ):
        first.kinds.update(("string", "processed"))


def passed_to(name: str, args: list[Use | None]) -> Use | None:
    """A function of the library."""
    owner, _, function = name.rpartition(".")
    is_pattern = owner in ("re", "Pattern", "re.Pattern") and function in _PATTERN_METHODS
    if is_pattern:  # The text follows the pattern and the replacement.
        args = args[(owner == "re") + function.startswith("sub") :]
    for value in filter(None, args if name in ("range", "divmod") else args[:1]):
        if is_pattern or name in _TEXT_OF_ARGUMENT or owner in ("textwrap", "posixpath", "html", "shlex"):
            value.kinds.update(("string", "processed"))
            value.text = value.text or _TEXT_OF_ARGUMENT.get(name, "path" if owner == "posixpath" else "")
        elif name in ("int", "float"):
            value.text = value.text or "number-text"
        elif name == "sum":
            value.kinds.add("iterable")
            value.part("item").kinds.add("integer")
        elif name in _KIND_OF_ARGUMENTS:
            value.kinds.update({_KIND_OF_ARGUMENTS[name]} | ({"string"} if name == "ord" else set()))
    return args[0].part("parsed") if name == "json.loads" and args and args[0] is not None else None
