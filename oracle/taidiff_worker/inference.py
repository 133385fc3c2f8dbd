"""Finds the schema of a value from what code does with it."""

from __future__ import annotations

from collections.abc import Iterator

from .schemas import GUESS, NULL, Schema, union
from .uses import Use, Uses

_MAX_DEPTH = 9
_MAX_NODES = 120  # of one parameter's schema; past it, optional keys with parts of their own are left out

# The kinds that a use can show, the most telling first. The weak ones are allowed by many types.
_KINDS = (
    *("object", "record", "datetime", "date", "timedelta", "decimal", "pathlib-path", "set", "array"),
    *("string", "bytes", "number", "integer", "boolean"),
)
_WEAK_KINDS = ("mapping", "iterable", "sequence")
_FORMATS = ("bytes", "date", "datetime", "decimal", "pathlib-path", "timedelta")
_TEXT_NAMES = ("chars", "content", "data", "input", "line", "name", "s", "source", "string", "text", "word")


def refine(declared: Schema, use: Use, name: str) -> Schema:
    """Fills in what an annotation leaves open, such as the keys of a bare dict."""
    return _Builder().refine(declared, Uses([use]), name, 0)


class _Builder:
    def __init__(self) -> None:
        self._nodes = 0
        self._open: list[list[str]] = []  # the keys of each dict that is being built

    def refine(self, declared: Schema, uses: Uses, name: str, depth: int) -> Schema:
        self._nodes += 1
        if not uses.all or depth > _MAX_DEPTH or self._nodes > 3 * _MAX_NODES:
            return declared
        if "class" in declared or "maxItems" in declared:
            return declared
        if not declared or declared == GUESS:
            return self._infer(uses, name, depth) or declared
        if "anyOf" in declared:
            return {"anyOf": [self.refine(choice, uses, name, depth) for choice in declared["anyOf"]]}
        match declared.get("type"):
            case "object" if "properties" in declared:
                fields = declared["properties"].items()
                refined = {key: self.refine(s, uses.part("key", key), key, depth + 1) for key, s in fields}
                return {**declared, "properties": refined}
            case "object" if "propertyNames" not in declared:
                return self._dict(declared.get("additionalProperties", {}), uses, depth)
            case "array":
                items = self.refine(
                    declared.get("items", {}), _items(uses), name.removesuffix("s"), depth + 1
                )
                return {**declared, "items": items}
            case "string" if declared == {"type": "string"}:
                return self._string(uses, depth)
        return declared

    def _infer(self, uses: Uses, name: str, depth: int) -> Schema:
        passed_as = next((use.declared for use in uses.all if use.declared), None)
        if passed_as is not None and "unknown" not in passed_as:
            choices = [self.refine(passed_as, uses, name, depth)]
        else:
            kinds = _kinds(uses, name)
            # Code that asks whether it was given a list or a dict mostly does its real work on text.
            if depth == 0 and uses.tested and {*kinds} <= {"object", "array", "set"}:
                kinds.append("string")
            choices = [self._of_kind(kind, uses, name, depth) for kind in kinds]
        if "null" in uses.kinds or (depth > 0 and len(choices) == 1 and uses.tested):
            return union([*(choices or [GUESS]), NULL])
        return union(choices)

    def _of_kind(self, kind: str, uses: Uses, name: str, depth: int) -> Schema:
        match kind:
            case "object":
                return self._dict({}, uses, depth)
            case "record":
                return self._record(uses, name, depth)
            case "array" | "set":
                return self._array(uses, name, depth, unique=kind == "set")
            case "string":
                return self._string(uses, depth)
            case "opaque":
                return {"unknown": "a function or an object"}
        return {"type": "string", "format": kind} if kind in _FORMATS else {"type": kind}

    def _string(self, uses: Uses, depth: int) -> Schema:
        schema: Schema = {"type": "string"}
        text = next((use.text for use in uses.all if use.text), "")
        parsed = self.refine({}, uses.part("parsed"), "", depth + 1)
        is_keyword = not uses.kinds & {"processed", *_WEAK_KINDS}  # Nothing looks inside it.
        examples = [example for example in uses.examples(str) if example and is_keyword]
        return {
            **schema,
            **({"text": text} if text else {}),
            **({"contentSchema": parsed} if parsed and "unknown" not in parsed else {}),
            **({"examples": examples} if examples else {}),
        }

    def _array(self, uses: Uses, name: str, depth: int, unique: bool) -> Schema:
        positions = uses.names("position")
        if "unpacked" in uses.kinds and positions:
            parts = [uses.part("position", i) for i in range(max(positions) + 1)]
            return {"type": "array", "prefixItems": [self._known(part, "", depth + 1) for part in parts]}
        if depth >= _MAX_DEPTH:
            return {"type": "array", "maxItems": 0}
        recurs = depth > 0 and not set(_items(uses).all).isdisjoint(uses.all)
        items = {} if recurs else self._known(_items(uses), name.removesuffix("s"), depth + 1)
        return {"type": "array", "items": items, **({"uniqueItems": True} if unique else {})}

    def _known(self, uses: Uses, name: str, depth: int) -> Schema:
        schema = self.refine(GUESS, uses, name, depth)
        return GUESS if "unknown" in schema else schema

    def _dict(self, values: Schema, uses: Uses, depth: int) -> Schema:
        if depth >= _MAX_DEPTH:
            return {"type": "object", "maxItems": 0}
        any_value = uses.part("value")
        recurs = not set(any_value.all).isdisjoint(uses.all)
        others = values if recurs else self.refine(values, any_value, "", depth + 1)
        schema: Schema = {"type": "object", "additionalProperties": {} if "unknown" in others else others}
        properties, required = {}, []
        keys = uses.names("key")
        is_deep = (
            keys in self._open or depth >= _MAX_DEPTH - 1
        )  # Recursive code asks for the same keys again.
        self._open.append(keys)
        for key in keys:
            of_key = uses.part("key", key)
            is_nested = any(use.parts for use in of_key.all)
            if of_key.is_required():
                required.append(key)
            elif is_nested and (is_deep or self._nodes > _MAX_NODES):
                continue
            below = _MAX_DEPTH if is_deep and is_nested else depth + 1
            both = Uses([*of_key.all, *any_value.all])
            properties[key] = (
                self.refine(values, both, key, below) if values else self._known(both, key, below)
            )
        self._open.pop()
        if not properties:
            return schema
        if not (any_value.all or any(use.has_other_keys for use in uses.all)):
            del schema["additionalProperties"]
        return {**schema, "properties": properties, "required": required, "inferred": True}

    def _record(self, uses: Uses, name: str, depth: int) -> Schema:
        """A value of which only attributes are read. The worker makes a dataclass for it."""
        fields = {
            key: self._known(uses.part("attribute", key), key, depth + 1) for key in uses.names("attribute")
        }
        class_name = "Some" + name.title().replace("_", "")
        return {"type": "object", "properties": fields, "required": list(fields), "class": class_name}


def _items(uses: Uses) -> Uses:
    indexed = (use for i in uses.names("position") for use in uses.part("position", i).all)
    return Uses([*uses.part("item").all, *indexed])


def _kinds(uses: Uses, name: str) -> list[str]:
    """Every type that isinstance asks about, and the one that the other uses suggest."""
    tested = [kind for kind in _KINDS if kind in uses.tested]
    used = next(_used_as(uses, name), None)
    if used is None and tested == ["bytes"]:
        used = "string"
    covered = used in ("record", "opaque") or (used == "integer" and "number" in tested)
    return tested if used is None or used in tested or (tested and covered) else [used, *tested]


def _used_as(uses: Uses, name: str) -> Iterator[str]:
    kinds = uses.kinds
    for kind in _KINDS:
        if kind in kinds and not (kind == "record" and (kinds & {"opaque", "string", "array", "datetime"})):
            yield kind
    if "opaque" in kinds:
        yield "opaque"
    if "unpacked" in kinds:
        yield "array"
    if kinds.intersection(_WEAK_KINDS):
        yield _container_kind(uses, name)
    if uses.is_flag():
        yield "boolean"


def _container_kind(uses: Uses, name: str) -> str:
    """Decides between text, a list and a dict for a value that is only measured, indexed or iterated."""
    items = _items(uses)
    characters = items.examples(str)
    if "mapping" in uses.kinds and "sequence" not in uses.kinds:
        return "object"
    if "character" in items.kinds or (characters and all(len(text) == 1 for text in characters)):
        return "string"
    if items.kinds - {"null"} or items.tested:
        return "array"
    last_word = name.rpartition("_")[2].lower()
    is_plural = last_word.endswith("s") and len(last_word) > 3
    return "array" if last_word not in _TEXT_NAMES and (is_plural or "iterable" in uses.kinds) else "string"
