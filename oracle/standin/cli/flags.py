"""Flags in the GNU style. argparse takes no --yes=true, and its rules change with Python's version."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from standin.errors import TaiError

_TRUE = ("1", "t", "T", "true", "TRUE", "True")
_FALSE = ("0", "f", "F", "false", "FALSE", "False")


class UsageError(TaiError):
    """The command line is wrong."""


class HelpWanted(Exception):
    """Ends a command before it has begun. The message is its help."""


@dataclass(frozen=True)
class Flag:
    """kind is bool, int or str."""

    name: str
    help: str
    kind: type = bool
    letter: str = ""

    def read(self, value: str) -> Any:
        if self.kind is str:
            return value
        if self.kind is bool and value in _TRUE + _FALSE:
            return value in _TRUE
        if self.kind is int and re.fullmatch("[-+]?[0-9]{1,99}", value) and abs(int(value)) < 2**63:
            return int(value)
        raise UsageError(f"--{self.name} cannot be {value!r}")


_COMMON = (Flag("help", "show this help", letter="h"), Flag("yes", "approve every action", letter="y"))


def parse(usage: str, own: Sequence[Flag], argv: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Returns the flags that were given, by name, and the other words. Every command takes --yes."""
    flags = [*own, *_COMMON]
    given: dict[str, Any] = {}
    words, rest = [], argv[::-1]
    while rest and (word := rest.pop()) != "--":
        if word.startswith(("---", "--=")):
            raise UsageError(f"bad flag syntax: {word}")
        if word.startswith("--"):
            spelt, equals, value = word.partition("=")
            flag = _find(flags, spelt)
            given[flag.name] = flag.read(value if equals else _value(flag, spelt, rest))
        elif word.startswith("-") and word != "-":
            given |= _letters(flags, word[1:], rest)
        else:
            words.append(word)
    if given.get("help"):
        lines = [f"  {flag.letter and f'-{flag.letter},':4}--{flag.name:8} {flag.help}" for flag in flags]
        raise HelpWanted("\n".join([f"Usage: tai {usage}", "", *lines]))
    return given, words + rest[::-1]


def _letters(flags: list[Flag], letters: str, rest: list[str]) -> dict[str, Any]:
    """Reads a word such as -ry, -k5 or -y=false."""
    given = {}
    while letters:
        spelt, letters = "-" + letters[0], letters[1:]
        flag = _find(flags, spelt)
        if letters.startswith("=") and letters != "=":
            value, letters = letters[1:], ""
        elif letters and flag.kind is not bool:
            value, letters = letters, ""
        else:
            value = _value(flag, spelt, rest)
        given[flag.name] = flag.read(value)
    return given


def _find(flags: list[Flag], spelt: str) -> Flag:
    for flag in flags:
        if spelt in (f"--{flag.name}", f"-{flag.letter}"):
            return flag
    raise UsageError(f"unknown flag: {spelt}")


def _value(flag: Flag, spelt: str, rest: list[str]) -> str:
    if flag.kind is bool:
        return "true"
    if not rest:
        raise UsageError(f"{spelt} needs a value")
    return rest.pop()
