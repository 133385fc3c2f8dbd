"""Records: documents with a title, found by a snippet and read by key."""

from standin.agent.tool import Args, Call, Tool, param
from standin.tools import notes
from standin.vault.notes import Note, delete_note, get_note, list_notes, save_note
from standin.vault.search import search_vault

MAX_RECORD = 64000


def record_save(call: Call, args: Args) -> str:
    note = Note(
        "record",
        notes.key_argument(call, args, "record"),
        notes.name_argument(call, args, "title"),
        notes.text_argument(call, args, "body", MAX_RECORD),
        notes.tags_argument(call, args, "tags"),
    )
    old = save_note(call.agent.store, note)
    saved = f"Saved {notes.heading(note.ref, note.title, note.tags)}"
    return f"{saved}\nIt replaces: {old.title}" if old else saved


def record_get(call: Call, args: Args) -> str:
    return notes.show_note(get_note(call.agent.store, "record", notes.key_argument(call, args, "record")))


def record_list(call: Call, args: Args) -> str:
    tag = notes.tag_filter(call, args)
    lines = [
        notes.heading(note.ref, note.title, note.tags) for note in list_notes(call.agent.store, "record", tag)
    ]
    return notes.show_page(lines, args, "such records" if tag else "records")


def record_search(call: Call, args: Args) -> str:
    limit, tag = args.get("limit", notes.DEFAULT_LIMIT), notes.tag_filter(call, args)
    return notes.show_hits(*search_vault(call.agent.store, args["query"], limit, "record", tag))


def record_delete(call: Call, args: Args) -> str:
    note = delete_note(call.agent.store, "record", notes.key_argument(call, args, "record"))
    return f"Deleted {note.ref}"


_KEY = param("string", "The record's short name.")
_TAGS = ["records", "document", "knowledge"]

TOOLS = [
    Tool(
        "record_save",
        "Keep a document for later sessions. It replaces the record that has the same key.",
        record_save,
        required={
            "key": _KEY,
            "title": param("string", "One line on what it holds."),
            "body": param("string", f"The text, in up to {MAX_RECORD} characters."),
        },
        optional={"tags": notes.TAGS},
        tags=_TAGS,
    ),
    Tool("record_get", "Read a whole record.", record_get, required={"key": _KEY}, tags=_TAGS),
    Tool(
        "record_list",
        "List the keys and titles of records.",
        record_list,
        optional={"tag": notes.TAG, "limit": notes.LIMIT, "offset": notes.OFFSET},
        tags=_TAGS,
    ),
    Tool(
        "record_search",
        "Find records by their words, and show a snippet of each.",
        record_search,
        required={"query": notes.QUERY},
        optional={"tag": notes.TAG, "limit": notes.LIMIT},
        tags=_TAGS,
    ),
    Tool("record_delete", "Delete a record.", record_delete, required={"key": _KEY}, tags=_TAGS),
]
