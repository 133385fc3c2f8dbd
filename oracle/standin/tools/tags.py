"""The tags of memories and records."""

from collections import Counter

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.text.tags import format_tags
from standin.tools import notes
from standin.vault.notes import list_notes, retag_note


def tags(call: Call, args: Args) -> str:
    tag = notes.tag_filter(call, args)
    found = list_notes(call.agent.store, tag=tag)
    if tag:
        lines = [notes.heading(note.ref, note.title, note.tags) for note in found]
        return notes.show_page(lines, args, "such memories or records")
    counts = Counter(name for note in found for name in note.tags)
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    return notes.show_page([f"#{name} {counts[name]}" for name in ranked], args, "tags")


def retag(call: Call, args: Args) -> str:
    kind = args["kind"]
    key = notes.key_argument(call, args, kind)
    add, remove = notes.tags_argument(call, args, "add"), notes.tags_argument(call, args, "remove")
    if not add and not remove:
        raise TaiError("give a tag in 'add' or in 'remove'")
    now = retag_note(call.agent.store, kind, key, add, remove)
    return f"{kind}:{key} now has {format_tags(now) or 'no tags'}"


TOOLS = [
    Tool(
        "tags",
        "Count the tags of memories and records, or list those that have one tag.",
        tags,
        optional={"tag": notes.TAG, "limit": notes.LIMIT, "offset": notes.OFFSET},
        tags=["tag", "label"],
    ),
    Tool(
        "retag",
        "Add tags to a memory or a record, or remove some.",
        retag,
        required={
            "kind": param("string", "What has the key.", enum=["memory", "record"]),
            "key": param("string", "Its short name."),
        },
        optional={"add": notes.TAGS, "remove": notes.TAGS},
        tags=["tag", "tags", "label"],
    ),
]
