"""What the tools on memories, records, tags and the graph share: reading arguments, and listing results."""

from collections.abc import Sequence

from standin.agent.tool import Args, Call, param
from standin.errors import TaiError
from standin.text.query import excerpt
from standin.text.tags import format_tags, normalize_tags
from standin.text.unicode import printable
from standin.vault.notes import Note
from standin.vault.search import Hit

MAX_NAME = 200
DEFAULT_LIMIT = 20
EXCERPT_LENGTH = 300

QUERY = param("string", 'Words and "quoted phrases". The best matches come first.', minLength=1)
LIMIT = param("integer", f"The most results; {DEFAULT_LIMIT} by default.", minimum=1, maximum=100)
OFFSET = param("integer", "How many results to skip.", minimum=0)
TAG = param("string", "Only those with this tag.")
TAGS = param("array", "Short labels.", items={"type": "string"})


def text_argument(call: Call, args: Args, name: str, limit: int) -> str:
    """Redacts first: once trimmed or put in lower case, a secret would no longer be known."""
    text: str = call.agent.store.redact(args[name])
    if not text.strip():
        raise TaiError(f"argument {name!r} is blank")
    if len(text) > limit:
        raise TaiError(f"argument {name!r} has {len(text)} characters; use at most {limit}")
    return text


def name_argument(call: Call, args: Args, name: str) -> str:
    """Reads a key, a title or a node: one line, with single spaces."""
    return printable(" ".join(text_argument(call, args, name, MAX_NAME).split()))


def key_argument(call: Call, args: Args, kind: str) -> str:
    """Takes a key by itself, or as results show it."""
    return name_argument(call, args, "key").removeprefix(f"{kind}:")


def tags_argument(call: Call, args: Args, name: str) -> list[str]:
    return normalize_tags(call.agent.store.redact(args.get(name, [])))


def tag_filter(call: Call, args: Args) -> str:
    return normalize_tags([call.agent.store.redact(args["tag"])])[0] if args.get("tag") else ""


def heading(ref: str, label: str, tags: list[str]) -> str:
    return " ".join(part for part in (ref, label and f"({label})", format_tags(tags)) if part)


def show_note(note: Note) -> str:
    return f"{heading(note.ref, note.title, note.tags)}\n{note.body}"


def show_hits(hits: Sequence[Hit], total: int, unindexed: int, texts: Sequence[str] = ()) -> str:
    """Shows texts, if given, in place of the snippets."""
    if not hits:
        return "Nothing matches. Try other words." + unindexed_note(unindexed, "messages")
    texts = texts or [excerpt(hit.snippet, EXCERPT_LENGTH) for hit in hits]
    blocks = [
        f"{heading(hit.ref, hit.label, hit.tags)} [score {hit.score:.6f}]\n{text}"
        for hit, text in zip(hits, texts, strict=True)
    ]
    if total > len(hits):
        blocks.append(f"[the best {len(hits)} of {total}]")
    return "\n\n".join(blocks) + unindexed_note(unindexed, "messages")


def unindexed_note(count: int, noun: str) -> str:
    if not count:
        return ""
    return f"\n\n[{count} older {noun} are not indexed yet, so a match may be missing; each search adds more]"


def show_page(items: Sequence[str], args: Args, noun: str, separator: str = "\n") -> str:
    """Shows the items that the arguments offset and limit select."""
    if not items:
        return f"There are no {noun}."
    start = args.get("offset", 0)
    if start >= len(items):
        raise TaiError(f"offset {start} is past the end; there are {len(items)} in all")
    end = start + args.get("limit", DEFAULT_LIMIT)
    more = [f"[{len(items) - end} more; go on with offset {end}]"] if end < len(items) else []
    return separator.join([*items[start:end], *more])
