"""Export the running Python's Unicode and HTML tables to the data files that port/py embeds.

A file starts with the line "format 1". Each further line is a name and its items, separated by
spaces, with code points in hexadecimal. A set's item is "first-last" or one code point. A
mapping's item is "from:to,to...". In the entity file the name is what follows "&", and the items
are the code points that it stands for.
"""

import argparse
import html
import html.entities
import itertools
import sys
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent / "port" / "py"
HEADER = "format 1"
SIGMA = "\N{GREEK CAPITAL LETTER SIGMA}"
FINAL_SIGMA = "\N{GREEK SMALL LETTER FINAL SIGMA}"
# Numeric references below this are exported; the port has a rule for those above.
FIRST_REGULAR_REFERENCE = 0xA0


def ends_word(text: str) -> bool:
    """Whether a sigma after text takes its final form, which shows properties that str hides."""
    return (text + SIGMA).lower().endswith(FINAL_SIGMA)


def is_case_ignorable(char: str) -> bool:
    return ends_word("A" + char) and not ends_word(char)


def hides_delimiter(char: str) -> bool:
    """Whether normalising char gives one of the characters that delimit a URL's host."""
    normal = unicodedata.normalize("NFKC", char)
    return normal != char and not set(normal).isdisjoint("/?#@:")


SETS: dict[str, Callable[[str], bool]] = {
    "space": str.isspace,
    "alpha": str.isalpha,
    "alnum": str.isalnum,
    "digit": str.isdigit,
    "decimal": str.isdecimal,
    "numeric": str.isnumeric,
    "printable": str.isprintable,
    "lowercase": str.islower,
    "uppercase": str.isupper,
    "titlecase": lambda char: char.istitle() and not char.isupper(),
    "cased": ends_word,
    "case-ignorable": is_case_ignorable,
    "identifier-start": str.isidentifier,
    "identifier-part": lambda char: ("a" + char).isidentifier(),
    "hides-delimiter": hides_delimiter,
}
MAPPINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "title": str.title,
    "casefold": str.casefold,
}


def in_hex(text: str) -> list[str]:
    return [f"{ord(char):x}" for char in text]


def spans(members: Iterable[str]) -> Iterable[str]:
    for _, run in itertools.groupby(enumerate(members), lambda pair: ord(pair[1]) - pair[0]):
        chars = [char for _, char in run]
        yield "-".join(in_hex(chars[0] + chars[-1] if len(chars) > 1 else chars[0]))


def unicode_lines() -> Iterable[list[str]]:
    chars = "".join(map(chr, range(sys.maxunicode + 1)))
    for name, holds in SETS.items():
        yield [name, *spans(filter(holds, chars))]
    for name, convert in MAPPINGS.items():
        changed = (char for char in chars if convert(char) != char)
        yield [name, *(f"{ord(char):x}:{','.join(in_hex(convert(char)))}" for char in changed)]


def entity_lines() -> Iterable[list[str]]:
    for number in range(FIRST_REGULAR_REFERENCE):
        yield [f"#{number}", *in_hex(html.unescape(f"&#{number};"))]
    for name, text in sorted(html.entities.html5.items()):
        yield [name, *in_hex(text)]


def render(lines: Iterable[list[str]]) -> bytes:
    return "\n".join([HEADER, *map(" ".join, lines), ""]).encode("ascii")


def main() -> int:
    parser = argparse.ArgumentParser(description="Export Python's Unicode and HTML tables.")
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a stale file")
    parser.add_argument("--out", type=Path, default=PACKAGE, help="the folder of package port/py")
    options = parser.parse_args()
    files = {
        options.out / "internal/ucd/data" / f"unicode-{unicodedata.unidata_version}.txt": unicode_lines(),
        options.out / "html" / "entities.txt": entity_lines(),
    }
    status = 0
    for path, lines in files.items():
        content = render(lines)
        if path.is_file() and path.read_bytes().splitlines() == content.splitlines():
            continue
        if options.check:
            cure = f"make data PYTHON={sys.executable}"
            print(f"{path} is missing or stale: run `{cure}`", file=sys.stderr)
            status = 1
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return status


if __name__ == "__main__":
    sys.exit(main())
