"""What code does with a value. usage.py reads the code, and inference.py makes a schema of what it found."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .schemas import Schema

_MAX_EXAMPLES = 24
_MAX_WRAPPINGS = 2  # A value is followed through so many containers around it.
_MAX_REACHED = (10, 20, 80)  # uses of the outer container, of the inner one, and of the value


class Use:
    """All that one function does with one value."""

    def __init__(self, whole: Use | None = None, place: tuple[str, object] = ("", None)) -> None:
        self.whole = whole  # the value of which it is a part,
        self.place = place  # and its key in that value's parts
        self.kinds: set[str] = set()  # what it is used as; "null" if it is compared with None
        self.tested: set[str] = set()  # what isinstance asks about
        self.examples: list[object] = []  # the constants that it is compared with
        self.text = ""  # the generator that suits it if it is text
        self.declared: Schema = {}  # from the annotation of a parameter that it is passed to
        self.also: list[Use] = []  # the places to which it is passed on
        # Its parts, by a kind and a name: ("key", "role"), ("attribute", "x"), ("position", 0),
        # and with no name "item", "value" and "parsed", the last for JSON text.
        self.parts: dict[tuple[str, object], Use] = {}
        self.needed = False  # As a key, it is read in a way that fails if it is missing.
        self.asked = False  # As a key, it is tested with `in`, or read with get.
        self.has_other_keys = False  # It is copied, or all its keys are read.
        self.reads = 0
        self.truth_tests = 0
        self.instance_of: type | None = None

    def part(self, kind: str, name: object = None) -> Use:
        if (kind, name) not in self.parts:
            self.parts[kind, name] = Use(self, (kind, name))
        return self.parts[kind, name]

    def flows_to(self, other: Use | None) -> None:
        if other is not None and other is not self and other not in self.also:
            self.also.append(other)


class Uses:
    """The uses of one value in all the places that it is passed to."""

    def __init__(self, start: Iterable[Use]) -> None:
        self.all = _reached(start, _MAX_WRAPPINGS)
        self.kinds = {kind for use in self.all for kind in use.kinds}
        self.tested = {kind for use in self.all for kind in use.tested}

    def part(self, kind: str, name: object = None) -> Uses:
        return Uses(use.parts[kind, name] for use in self.all if (kind, name) in use.parts)

    def names(self, kind: str) -> list[Any]:
        return list(dict.fromkeys(name for use in self.all for of, name in use.parts if of == kind))

    def examples(self, cls: type) -> list[Any]:
        found = (example for use in self.all for example in use.examples if type(example) is cls)
        return list(dict.fromkeys(found))[:_MAX_EXAMPLES]

    def is_required(self) -> bool:
        return any(use.needed for use in self.all) and not any(use.asked for use in self.all)

    def is_flag(self) -> bool:
        tests = sum(use.truth_tests for use in self.all)
        return tests > 0 and sum(use.reads - len(use.also) for use in self.all) <= tests


def _reached(start: Iterable[Use], wrappings: int) -> list[Use]:
    """The nearest uses. A value that is put into a container is used wherever that part of it is."""
    found = list(dict.fromkeys(start))
    given = len(found) if wrappings == _MAX_WRAPPINGS else 0  # The caller has followed their containers.
    seen = set(found)
    for i, use in enumerate(found):
        if len(found) >= _MAX_REACHED[wrappings]:
            break
        further = list(use.also)
        if use.whole is not None and wrappings and i >= given:
            wholes = _reached([use.whole], wrappings - 1)
            further += (whole.parts[use.place] for whole in wholes if use.place in whole.parts)
        found += (other for other in dict.fromkeys(further) if other not in seen)
        seen.update(further)
    return found


def flow(value: Use | None, to: Use | None) -> None:
    if value is not None:
        value.flows_to(to)


def mark(value: Use | None, *kinds: str) -> None:
    if value is not None:
        value.kinds.update(kinds)


def either(*values: Use | None) -> Use | None:
    """A value that may be any of several. What is done with it is done with each."""
    known = [value for value in dict.fromkeys(values) if value is not None]
    if len(known) < 2:
        return known[0] if known else None
    joined = Use()
    for value in known:
        value.flows_to(joined)
    return joined


def holding(item: Use | None) -> Use:
    """A new list of such items."""
    container = Use()
    flow(item, container.part("item"))
    return container


def tuple_of(parts: Iterable[Use | None]) -> Use:
    whole = Use()
    for i, part in enumerate(parts):
        flow(part, whole.part("position", i))
    return whole


def item_of(container: Use | None) -> Use | None:
    mark(container, "iterable")
    return None if container is None else container.part("item")
